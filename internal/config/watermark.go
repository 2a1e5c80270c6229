package config

import (
	"cmp"
	"slices"
)

// The datasets of a pipeline have depths: 0 for the outermost parent, and len(Parents) for its own.

func (p Pipeline) datasetAt(depth int) Dataset {
	if depth < len(p.Parents) {
		return p.Parents[depth].Dataset
	}
	return p.Dataset
}

// HasWatermarkAt reports whether each read of the dataset at a depth has a watermark of its own, which it has if it
// sends one. A window or a token that an outer dataset sends is passed on to those within it instead.
func (p Pipeline) HasWatermarkAt(depth int) bool {
	i := p.Incremental
	if i == nil {
		return false
	}
	sends := func(depth int) bool {
		parameters := p.datasetAt(depth).Parameters
		_, sendsStart := parameters[i.Parameter]
		_, sendsEnd := parameters[i.EndParameter]
		return sendsStart || sendsEnd
	}
	if i.Step != "" || i.TokenPath != "" {
		for outer := range depth {
			if sends(outer) {
				return false
			}
		}
	}
	stopsAtWatermark := i.Order == NewestFirst && depth == p.WatermarkValueDepth()
	return sends(depth) || stopsAtWatermark
}

// WatermarkColumn returns the incremental column's block, or the one that inference stands for.
func (p Pipeline) WatermarkColumn() (Column, bool) {
	if p.Incremental == nil || p.Incremental.Column == "" {
		return Column{}, false
	}
	name := p.Incremental.Column
	if i := slices.IndexFunc(p.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return p.Columns[i], true
	}
	return Column{Name: name}, true
}

// WatermarkValueDepth is the depth of the dataset whose records hold the incremental column, or -1 if none does.
func (p Pipeline) WatermarkValueDepth() int {
	column, ok := p.WatermarkColumn()
	switch from := cmp.Or(column.From, FromRecord); {
	case !ok:
		return -1
	case from == FromParent && p.Explode == "":
		return len(p.Parents) - 1
	case from == FromRecord || from == FromParent:
		return len(p.Parents)
	}
	return -1
}

// FirstRecordWins reports whether, of one read's records with a key, the first decides. It does where that one is
// the newest.
func (p Pipeline) FirstRecordWins() bool {
	newestFirst := p.Incremental != nil && p.Incremental.Order == NewestFirst
	return newestFirst && p.MatchesByKey() && p.WatermarkValueDepth() == len(p.Parents)
}

// ReplacesByRead reports whether each read of the pipeline's own dataset replaces the stored rows of its parent.
func (p Pipeline) ReplacesByRead() bool { return len(p.ReplaceBy) > 0 && p.Explode == "" }

// CommitsWholeReads reports whether the rows of one read must be committed together, since they may share a parent
// under replace_by.
func (p Pipeline) CommitsWholeReads() bool { return len(p.ReplaceBy) > 0 && len(p.Parents) > 0 }
