package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/moves"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// A record may move from one iteration or parent to another, so the order of reading does not say which of a key's
// records is the latest. Where there are no tombstones and ClickHouse can compare the incremental column, the plan's
// EditedAt does. Otherwise a moves.Tracker does.

// keysCanMove reports whether one row may come from several iterations or parents in turn.
func keysCanMove(p config.Pipeline) bool {
	if !p.MatchesByKey() || len(p.ReplaceBy) > 0 {
		return false
	}
	namesItsRead := func(name string) bool {
		from := convert.Settings(p, name).From
		return from == config.FromParameter || (from == config.FromParent && p.Explode == "")
	}
	// Iterations that are read whole rank in the order in which they are written. Of incremental ones even a single one
	// counts, since others may be added later.
	hasSeveralReads := len(p.Parents) > 0 || (len(p.Iterations) > 0 && p.Incremental != nil)
	return hasSeveralReads && !slices.ContainsFunc(p.Key, namesItsRead)
}

func hasSeveralPlaces(p config.Pipeline) bool { return len(p.Iterations) > 1 || len(p.Parents) > 0 }

// editColumn returns the incremental column if it says when each record was edited, or else -1.
func (r *run) editColumn() int {
	p := &r.pipeline
	if p.Incremental == nil {
		return -1
	}
	i := convert.ColumnIndex(r.mapping.Columns, p.Incremental.Column)
	ranksByOther := p.LatestBy != "" && p.LatestBy != p.Incremental.Column
	if i < 0 || r.mapping.Inputs[i].From != config.FromRecord || ranksByOther {
		return -1
	}
	return i
}

// editedAtColumn returns the plan's EditedAt.
func (r *run) editedAtColumn() *int {
	p := &r.pipeline
	if !keysCanMove(*p) || !hasSeveralPlaces(*p) || p.RemovesKeys() {
		return nil
	}
	// A lookback may read a record whose date was set back, and only its place tells that from an outdated copy.
	i := r.editColumn()
	if i < 0 || p.Incremental.Lookback != "" || !r.mapping.Columns[i].Type.Required().IsRanked() {
		return nil
	}
	return &i
}

func (r *run) tracksMoves() bool {
	if !keysCanMove(r.pipeline) || isProvisional(r.mapping.Columns) || r.plan.EditedAt != nil || r.source.Trial {
		return false
	}
	return r.plan.Tombstones || (hasSeveralPlaces(r.pipeline) && r.editColumn() >= 0)
}

// storedKeyEntries returns those that the run builds on. A read from initial has every record, and must be able to
// correct what is stored.
func (r *run) storedKeyEntries() warehouse.KeyEntries {
	startsAfresh := r.plan.Fresh || r.plan.Complete
	if r.pipeline.Incremental == nil {
		// Only the parts of one load build on each other.
		startsAfresh = r.loadSoFar().ID == ""
	}
	restartIsPending := r.memory.restart != "" && !r.memory.restartIsCommitted
	if startsAfresh || restartIsPending || !r.tracksMoves() {
		return warehouse.KeyEntries{}
	}
	return r.client.KeyEntries(r.table)
}

// errKeyRetyped ends a read whose stored entries would not be found, since they go by the key's bytes.
var errKeyRetyped = errors.New("a column of the key has a new type")

// retypesKey reports whether the last commit wrote a column of the key with another type.
func (r *run) retypesKey() bool {
	return slices.ContainsFunc(r.plan.Pick(r.plan.Key), func(c record.Column) bool {
		stamped, _ := r.stampedColumn(c.Name)
		return stamped.Type != c.Type.String()
	})
}

// namesThePresent matches an initial from which a feed gives only what happens later.
var namesThePresent = regexp.MustCompile(`(?i)(^|=)(now|latest)($|&)`)

// convertTracked is runConversion, with a tracker between the converters and the sinks.
func (r *run) convertTracked(ctx context.Context, conversion convert.Conversion, feed extract.Feed) error {
	options := moves.Options{
		Plan: r.plan, Hashed: conversion.Hashed, NewSink: conversion.NewSink, Stored: r.storedKeyEntries(),
		ReadsEverything: r.pipeline.Incremental == nil && r.source.Segments == nil,
	}
	if len(options.Stored.Batches()) > 0 && r.retypesKey() {
		return errKeyRetyped
	}
	if i := r.pipeline.Incremental; i != nil && !namesThePresent.MatchString(i.Initial) {
		options.ReadAgain = r.readPlaces
	}
	r.tracker = moves.NewTracker(options)
	conversion.Hashed, conversion.NewSink = false, r.tracker.NewSink
	if err := r.runConversion(ctx, conversion, feed); err != nil {
		return err
	}
	totals, err := r.tracker.Finish(ctx)
	r.decidedByOrder = totals.ByOrder
	r.stats.Superseded = r.stats.Rows - totals.Rows
	r.stats.Rows, r.stats.Sum = totals.Rows, totals.Sum
	return err
}

// orderWarning tells of the keys whose fate the source left open.
func (r *run) orderWarning() []Warning {
	if r.decidedByOrder == 0 {
		return nil
	}
	return []Warning{{
		Summary: "The order of the iterations decided between records and deletions",
		Detail: fmt.Sprintf("For %d keys, one iteration gave a record, and one that has never had a row gave a "+
			"deletion. If that one lists deleted records, write it last in iterations. If records move out of it, "+
			"write it first. After changing the order, give incremental.reset a new text.", r.decidedByOrder),
	}}
}

// readPlaces reads some iterations or parents from initial. It moves no watermark, and rejects no record.
func (r *run) readPlaces(
	ctx context.Context, places map[uint64]bool, newSink func(context.Context) convert.Sink,
) error {
	// The reads that wait for the next part may hold all the service's connections. They go on as after a failure.
	r.source.Segments.Close()
	r.source.Meter.OnWait(fmt.Sprintf("reading %d iterations or parents from initial, to tell a move from a deletion",
		len(places)))
	options := r.watermarkOptions()
	// Nothing could make up for a gap between the windows of this read.
	options.Overlaps = true
	watermarks, err := watermark.NewSet(options)
	if err != nil {
		return err
	}
	defer watermarks.Close()
	if _, hasColumn := r.pipeline.WatermarkColumn(); hasColumn {
		column := r.mapping.Columns[convert.ColumnIndex(r.mapping.Columns, r.pipeline.Incremental.Column)]
		if err := watermarks.Retype(r.watermarkColumn(column.Type)); err != nil {
			return err
		}
	}
	rejects := convert.NewRejects(math.MaxInt64, r.secrets)
	defer rejects.Close()
	source := r.source
	source.Watermarks, source.OnlyPlaces, source.Records = watermarks, places, new(atomic.Int64)
	source.Segments, source.Run, source.NeedsEveryRecord = nil, nil, true
	conversion := convert.Conversion{
		Mapping: r.mapping, Plan: r.plan, Watermarks: watermarks, Rejects: rejects, NewSink: newSink,
	}
	_, err = conversion.Run(ctx, func(ctx context.Context, newWorker extract.NewWorker) error {
		summary, err := source.Extract(ctx, r.mapping.Layout(), newWorker)
		if err == nil && (summary.Held || summary.CutOff != "") {
			return errors.New("the read was cut short by max_pages, or its pages kept shifting. " +
				"Remove max_pages, or run again when the source is quieter")
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("reading from initial, to tell whether a record has moved or is deleted: %w\n"+
			"If the API no longer goes back that far, set incremental.initial to a value that it takes", err)
	}
	return nil
}
