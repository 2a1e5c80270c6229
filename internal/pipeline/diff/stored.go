package diff

import (
	"context"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/spill"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// filter holds values that the source had, in the RowBinary format: of the filter columns, and of the parents.
type filter struct{ rows, parents []byte }

func (f *filter) reset() { f.rows, f.parents = f.rows[:0], f.parents[:0] }

// maxFilterBytes bounds those values. Past it, reading all the stored rows is as quick.
const maxFilterBytes = 2 << 20

// filterColumns returns the columns by which a stored row is known to be of no concern, if there are any.
func (d *Differ) filterColumns() []int {
	switch {
	case d.filtered:
		return d.plan.Key
	case d.plan.Fresh, d.plan.Complete:
		return nil
	case len(d.plan.Key) > 0:
		return d.plan.Key
	}
	return d.plan.Near
}

func (d *Differ) widenFilter(more filter) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f := &d.filter
	f.rows = append(f.rows, more.rows...)
	f.parents = append(f.parents, more.parents...)
	if len(f.rows)+len(f.parents) > maxFilterBytes {
		d.filterTooLarge = true
	}
	if d.filterTooLarge {
		f.reset()
	}
}

// selections picks the stored rows that matter. With none, they all do.
func (d *Differ) selections() []warehouse.Selection {
	columns := d.filterColumns()
	if len(columns) == 0 || d.filterTooLarge {
		return nil
	}
	return []warehouse.Selection{
		{Columns: columns, Values: d.filter.rows},
		{Columns: d.plan.Scope, Values: d.filter.parents},
	}
}

// storedBatchBytes is how much of the stored rows' references is gathered before it is grouped.
const storedBatchBytes = 1 << 20

func addIfFull(groups *spill.Groups, entries *spill.Entries) error {
	if len(*entries) < storedBatchBytes {
		return nil
	}
	return groups.Add(entries)
}

// whereStored says whether a stored row goes unless the source has it.
func (d *Differ) whereStored() byte {
	if d.plan.Fresh || d.plan.Complete {
		return inTableReplaced
	}
	return inTable
}

// AddStored reads the table's rows, once the sinks are closed.
func (d *Differ) AddStored(ctx context.Context, stored *warehouse.Stored) error {
	if d.plan.AllNew {
		return nil
	}
	where := d.whereStored()
	var entries spill.Entries
	var ref rowRef
	err := stored.Each(ctx, d.selections(), func(row warehouse.StoredRow) error {
		ref = ref.reuse(where, row.Value)
		switch {
		case len(d.plan.Scope) > 0:
			ref = append(ref.withPosition(record.Position{}, chclient.Origin{}), row.Key...)
			entries.Add(row.Scope, ref)
		case len(d.plan.Key) == 0:
			entries.Add(ref.hash(), ref)
		default:
			ref = ref.withRank(row.EditedAt, row.IsRanked)
			entries.Add(row.Key, ref)
		}
		return addIfFull(d.intake(), &entries)
	})
	if err != nil {
		return err
	}
	return d.intake().Add(&entries)
}
