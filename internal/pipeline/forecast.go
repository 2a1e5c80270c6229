package pipeline

import (
	"context"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/diff"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// forecast works out what a run would do with the rows that the scan has read.
func (s *scanner) forecast(ctx context.Context, read outcome) (f Forecast, err error) {
	table, plan := s.run.table, s.run.plan
	if table != nil {
		f.Rows = table.Rows
		f.Reshapes = slices.ContainsFunc(plan.Columns, func(c record.Column) bool { return !table.Has(c) })
	}
	leavesHistory := s.run.stamp.IsHistory() && plan.Write != warehouse.History
	if f.Reshapes || leavesHistory {
		// Reading the table in its new shape fails less clearly than this does.
		if err := s.client.Check(ctx, table.Name, table, plan); err != nil {
			return f, err
		}
	}
	changes, err := s.compare(ctx, read)
	if err != nil {
		return f, err
	}
	f.Diff = Diff{Added: changes.Added.Count, Changed: changes.Changed.Count, Removed: changes.Removed.Count}
	if err := s.run.checkShrink(f.Diff); err != nil {
		return f, err
	}
	f.Rows += plan.Write.Growth(f.Diff.Added, f.Diff.Changed, f.Diff.Removed)
	changesTable := table != nil && !f.Diff.Empty()
	if changesTable && !f.Reshapes {
		if err := s.client.Check(ctx, table.Name, table, plan); err != nil {
			return f, err
		}
	}

	f.SavesRereading = s.run.commitSavesRereading()
	if f.NeedsRun() {
		f.KeptReadKey = s.keepIfPossible(read, f.Diff)
	}
	if changesTable && len(plan.Key) > 0 {
		warning, err := s.describeChanges(ctx, changes, f.KeptReadKey)
		if err != nil {
			return f, err
		}
		f.Warnings = append(f.Warnings, warning)
	}
	rejected := read.rejectedWarning("would be put aside")
	f.Warnings = slices.Concat(f.Warnings, s.run.fieldDrift(), read.Warnings, rejected)
	return f, nil
}

// keepIfPossible returns the key of the kept read, or nil if the apply must read the source again.
func (s *scanner) keepIfPossible(read outcome, found Diff) []byte {
	if s.kept == nil {
		return nil
	}
	key, err := s.keep(read, found)
	if err != nil {
		s.run.source.Meter.OnWait("the apply will read the source again, since the rows were not kept: " + err.Error())
	}
	return key
}

// compare reads as little of the table as it can: nothing, the sum of its rows, or the rows' hashes.
func (s *scanner) compare(ctx context.Context, read outcome) (diff.Result, error) {
	r := s.run
	lossy := r.table != nil && r.table.Lossy()
	comparesSums := r.appendsSnapshots() || lossy
	switch {
	case comparesSums && r.sameAsLastRun(read.Sum):
		return diff.Result{}, nil
	case r.appendsSnapshots():
		return diff.Result{Added: diff.Rows{Count: read.Rows}}, nil
	case r.table == nil:
		return s.differ.Count()
	}

	stored := s.client.Stored(r.table, r.plan)
	if same, err := s.equalsBySum(ctx, stored, read); err != nil || same {
		return diff.Result{}, err
	}
	if err := s.addStored(ctx, stored); err != nil {
		return diff.Result{}, err
	}
	changes, err := s.differ.Count()
	if err != nil || changes.Conflict == nil {
		return changes, err
	}
	texts, err := stored.KeyTexts(ctx, [][]byte{changes.Conflict})
	if err != nil {
		return diff.Result{}, err
	}
	return diff.Result{}, warehouse.KeyConflict(r.pipeline.Key, texts[0])
}

// equalsBySum reports whether the table is known to hold exactly the rows that were read.
func (s *scanner) equalsBySum(ctx context.Context, stored *warehouse.Stored, read outcome) (bool, error) {
	r := s.run
	if s.storedRows != nil {
		return false, nil // The rows were not summed. If they all matched, addStored reads nothing.
	}
	// The sum counts bare keys too, and with any it cannot be the table's.
	sameCount := read.Rows == r.currentRows() && uint64(read.Rows) == read.Sum.Rows
	if !sameCount || r.plan.Write == warehouse.AddUnseen || r.plan.Versioned {
		return false, nil
	}
	return stored.Holds(ctx, read.Sum)
}

func (s *scanner) addStored(ctx context.Context, stored *warehouse.Stored) error {
	if s.storedRows == nil {
		return s.differ.AddStored(ctx, stored)
	}
	if s.kept != nil && s.patches() {
		s.differ.OnGone = s.kept.AddTombstone
	}
	return s.differ.AddUnmatched(ctx, stored, s.storedRows, s.newUnfilteredSink())
}
