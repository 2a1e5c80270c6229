package pipeline

import (
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// newPlan says what the run does with the rows of its mapping.
func (r *run) newPlan() warehouse.Plan {
	p, columns := &r.pipeline, r.mapping.Columns
	if isProvisional(columns) {
		return provisionalPlan(columns, p.Publish == config.Insert)
	}
	plan := warehouse.Plan{
		Columns: columns,
		Derived: derivedColumns(*p),
		Renames: renamedColumns(*p),
		Layout:  schema.Layout{Engine: p.TableEngine(), OrderBy: p.SortKey(), PartitionBy: p.PartitionBy},
		Write:   writeOf(*p),
		Fresh:   r.discardsRows(),
		Insert:  p.Publish == config.Insert,
		Key:     columnIndexes(columns, p.Key),
		Scope:   columnIndexes(columns, p.ReplaceBy),
	}
	// An insert cannot change the engine or the keys of a provisional table.
	plan.Recreates = plan.Insert && r.table != nil && r.awaitsFirstRows()
	plan.Tombstones = p.RemovesKeys()
	if r.reshaped() {
		plan.Hidden = r.mapping.HiddenMembers()
	}
	if p.Mode == config.History {
		plan.Complete = r.closesAbsentKeys()
		plan.KeepsRejected = p.MaxRejectedRows > 0
		plan.StartedAt = r.started
	}
	if p.LatestBy != "" {
		plan.LatestBy = new(convert.ColumnIndex(columns, p.LatestBy))
	}
	plan.EditedAt = r.editedAtColumn()
	// A read from initial has every copy, and must be able to correct the stored values.
	plan.StoredCounts = plan.EditedAt != nil && !plan.Fresh && r.memory.restart == ""
	plan.Versioned = len(plan.Scope) > 0 && p.Explode != "" && len(p.Parents) == 0
	for i := range columns {
		if !r.isIncidental(i) {
			plan.Compared = append(plan.Compared, i)
		}
	}
	if plan.Write != warehouse.AddUnseen {
		return plan
	}
	plan.AllNew = r.expectsOnlyNewRows()
	unreliable := func(i int) bool { return r.mayDifferFromStored(columns[i]) }
	if reliable := slices.DeleteFunc(slices.Clone(plan.Compared), unreliable); len(reliable) > 0 {
		plan.Compared = reliable
	}
	if i := convert.ColumnIndex(columns, p.Incremental.Column); slices.Contains(plan.Compared, i) {
		plan.Near = []int{i}
	}
	return plan
}

func columnIndexes(columns []record.Column, names []string) (indexes []int) {
	for _, name := range names {
		indexes = append(indexes, convert.ColumnIndex(columns, name))
	}
	return indexes
}

// writeOf says what becomes of a pipeline's rows.
func writeOf(p config.Pipeline) warehouse.WriteMode {
	keyed := len(p.Key) > 0
	switch {
	case p.Mode == config.History:
		return warehouse.History
	case p.Mode == config.Upsert:
		return warehouse.Upsert
	case p.Mode == config.Append && keyed:
		return warehouse.AddNewKeys
	case p.Incremental != nil:
		return warehouse.AddUnseen
	case keyed:
		return warehouse.AddUnique
	}
	return warehouse.AddAll
}
