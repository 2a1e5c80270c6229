package config

import "cmp"

// Fingerprint changes exactly when a setting changes that calls for a run. It is never stored.
func (p Pipeline) Fingerprint() string {
	var h hasher
	h.text("shape", p.ShapeFingerprint())
	h.text("triggers", p.TriggersFingerprint())
	h.iterations(p.Iterations)
	h.text("mode", cmp.Or(p.Mode, Replace))
	h.texts("table", p.Database, p.Table, p.TableEngine(), p.PartitionBy)
	h.texts("order_by", p.SortKey()...)
	if i := p.Incremental; i != nil {
		h.texts("incremental", i.Lookback, i.Step, i.EndParameter, i.End, i.Format, i.TimeZone, i.Reset, i.Order)
		h.number("max_records", i.MaxRecords)
	}
	return h.sum()
}

// SourceFingerprint covers what is asked of the source. A table stamped with it holds this pipeline's rows.
func (p Pipeline) SourceFingerprint() string { return p.hashSource(hasher{}) }

// ShapeFingerprint covers all that affects the rows of any one iteration.
func (p Pipeline) ShapeFingerprint() string { return p.hashShape(hasher{}) }

// SelectionFingerprint covers what decides which records of any one iteration become rows.
func (p Pipeline) SelectionFingerprint() string {
	var h hasher
	h.source(p)
	h.texts("key", p.Key...)
	h.conditions("keep_when", p.KeepWhen)
	h.conditions("skip_when", p.SkipWhen)
	return h.sum()
}

// TriggersFingerprint covers the triggers.
func (p Pipeline) TriggersFingerprint() string {
	var h hasher
	h.pairs("triggers", p.Triggers)
	return h.sum()
}

// MigrateFingerprint takes a source or shape fingerprint from a stamp of format 1. If it is this
// pipeline's, it returns the one that the pipeline has today. Any other comes back as it is.
func (p Pipeline) MigrateFingerprint(stored string) string {
	switch stored {
	case p.hashSource(hasher{format1: true}):
		return p.SourceFingerprint()
	case p.hashShape(hasher{format1: true}):
		return p.ShapeFingerprint()
	}
	return stored
}

func (p Pipeline) hashSource(h hasher) string {
	h.source(p)
	h.iterations(p.Iterations)
	return h.sum()
}

func (p Pipeline) hashShape(h hasher) string {
	h.source(p)
	for _, c := range p.Columns {
		h.column(c)
	}
	h.infer(p)
	h.texts("key", p.Key...)
	h.texts("replace_by", p.ReplaceBy...)
	h.text("latest_by", p.LatestBy)
	h.conditions("keep_when", p.KeepWhen)
	h.conditions("skip_when", p.SkipWhen)
	h.conditions("deleted_when", p.DeletedWhen)
	if i := p.Incremental; i != nil {
		h.texts("incremental", i.Column, i.Parameter, i.Initial)
		h.text("token_path", i.TokenPath)
	}
	return h.sum()
}

// Fingerprint covers how a column finds its value, whatever its type.
func (c Column) Fingerprint() string {
	var h hasher
	c.Type = ""
	h.column(c)
	return h.sum()
}

// WatermarkID names the watermark of the reads that have these parameters.
func WatermarkID(column string, parameters map[string]string) string {
	var h hasher
	h.text("column", column)
	h.pairs("parameters", parameters)
	return h.sum()
}
