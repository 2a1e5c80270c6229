package warehouse

import (
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// Plan is what a run means to do to a table. Its lists of numbers are indexes into Columns.
type Plan struct {
	// Columns are those that the run fills. The table also has the Derived ones.
	Columns []record.Column
	Derived []schema.Derived
	Renames []schema.Rename
	Layout  schema.Layout
	Write   WriteMode
	// Fresh discards the stored rows.
	Fresh bool
	// Insert publishes with INSERT rather than by a swap.
	Insert bool
	// Recreates, with Insert, takes the table for absent and drops it at the commit. It must have no rows.
	Recreates bool
	Key       []int
	// Compared are the columns in which two rows must agree to be the same.
	Compared []int
	// Scope, under Upsert or History, names parents: a stored row of a parent that was read goes unless it was read.
	Scope []int
	// Versioned, with Scope, keeps only the last rows of a parent that one iteration read several times.
	Versioned bool
	// LatestBy, under Upsert, may name a column. A key's row is then the last of those with its greatest value.
	LatestBy *int
	// EditedAt, under Upsert or History, and without Tombstones, may name a ranked column that says when a record was
	// edited. A row is then passed over if one of its key was edited later: one that was read or, if StoredCounts is
	// set, the stored one.
	EditedAt     *int
	StoredCounts bool
	// Tombstones, under Upsert or History, is set if a record may remove its key.
	Tombstones bool
	// Complete, under History, is set if the whole source is read, so that a key which is not read is closed.
	Complete bool
	// KeepsRejected, under History, is set if a record may be rejected. Its key is not closed for that.
	KeepsRejected bool
	// StartedAt, under History, is when the run began.
	StartedAt time.Time
	// Near, under AddUnseen, may hold compared columns that narrow the search for equal stored rows.
	Near []int
	// AllNew, under AddUnseen, is set if no row that is read is a stored one, whatever its values.
	AllNew bool
	// Hidden holds the members that no row may have after the run, although stored rows may have had them.
	Hidden []Member

	// replacing is the table that stores the rows of an upsert by insert. resolvePlan sets it.
	replacing *schema.Definition
	// journal is nil unless KeepJournal has set it.
	journal *Journal
}

// Pick returns some of the columns.
func (p Plan) Pick(indexes []int) []record.Column {
	picked := make([]record.Column, len(indexes))
	for i, index := range indexes {
		picked[i] = p.Columns[index]
	}
	return picked
}

func (p Plan) keyNames() []string {
	var names []string
	for _, column := range p.Pick(p.Key) {
		names = append(names, column.Name)
	}
	return names
}

// NeedsReadOrder reports whether a row's fate depends on the stored rows, and on those read before it.
func (p Plan) NeedsReadOrder() bool { return p.Write != AddAll && p.Write != AddUnique }

// change returns what the plan makes of a table, which may be nil.
func (p Plan) change(table *catalog.Table, database catalog.Database) schema.Change {
	wanted := schema.Wanted{
		Columns:       p.tableColumns(table),
		Derived:       p.Derived,
		Renames:       p.Renames,
		Layout:        p.Layout,
		Database:      database.Name,
		DefaultEngine: database.DefaultEngine(),
		Reorder:       p.Fresh && !p.Insert,
	}
	if table == nil {
		return schema.NewTable(wanted)
	}
	return schema.NewChange(table.Definition, table.Stamp.Applied(), wanted)
}

// fixedColumn is a column of our own, whose type is a constant.
func fixedColumn(name, typeName string) record.Column {
	return record.Column{Name: name, Type: record.MustParseType(typeName)}
}
