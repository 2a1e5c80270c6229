package schema

import (
	"cmp"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// Wanted is what a pipeline asks of its table.
type Wanted struct {
	Columns []record.Column
	Derived []Derived
	Renames []Rename
	Layout  Layout
	// Database is the table's, and DefaultEngine is its engine if the layout names none.
	Database, DefaultEngine string
	// Reorder puts the pipeline's columns in their order here, as a first run would.
	Reorder bool
}

// all lists the pipeline's columns, with the derived ones in their places.
func (w Wanted) all() []record.Column {
	all := slices.Clone(w.Columns)
	for _, d := range w.Derived {
		all = slices.Insert(all, min(d.Position, len(all)), d.Column)
	}
	return all
}

func (w Wanted) has(column string) bool {
	return slices.ContainsFunc(w.Columns, func(c record.Column) bool { return c.Name == column }) ||
		slices.ContainsFunc(w.Derived, func(d Derived) bool { return d.Column.Name == column })
}

// Applied is what the last run asked of a table. Whatever else the table has, its users added.
type Applied struct {
	Columns []string
	// Hashed names the columns that hold hashes, and SQL has the expression of each derived one.
	Hashed []string
	SQL    map[string]string
	Layout Layout
	// Final is set if the run left rows for the engine to replace.
	Final bool
}

// Change leads from a table as it is to the table that a pipeline needs.
type Change struct {
	// Before is the zero Definition if there is no table.
	Before, After Definition

	Added, Retyped []record.Column
	Dropped        []string
	// Renamed comes first: the other fields have the new names.
	Renamed []Rename
	// Hashed names the retyped columns whose stored values must be hashed, and Unhashed those that stop being hashed.
	Hashed, Unhashed []string
	// TakenAsHashed names the columns that must hold hashes, and whose stored values no run wrote.
	TakenAsHashed []string
	// Derived holds the derived columns that must be computed for the stored rows.
	Derived []Derived
	// Redefined names the stored columns that get, change or lose an expression.
	// Overwritten names those among them that held loaded values.
	Redefined, Overwritten []string
	// NewLayout is set if the engine, a key or the order of the columns changes.
	NewLayout bool
	// HoldsReplacedRows is set if the table from before has rows that only FINAL hides.
	HoldsReplacedRows bool
}

// NewTable is the change that creates a table.
func NewTable(wanted Wanted) Change {
	c := Change{After: Definition{clauses: map[string]string{}}}
	c.applyLayout(wanted, nil)
	c.applyColumns(wanted.Columns)
	c.applyDerived(wanted, Applied{})
	c.reorderColumns(wanted)
	c.allowNullableKey(wanted.all())
	return c
}

// NewChange changes what the pipeline changed, and keeps all that users added. last is nil if no run wrote the table.
func NewChange(table Definition, last *Applied, wanted Wanted) Change {
	c := Change{Before: table, After: table.clone()}
	applied := c.applyRenames(wanted.Renames, *cmp.Or(last, &Applied{}))
	c.applyColumns(wanted.Columns)
	c.applyHashes(wanted.Columns, applied)
	c.applyDerived(wanted, applied)
	if last != nil {
		c.HoldsReplacedRows = last.Final
		c.dropColumns(applied.Columns, wanted)
		c.applyLayout(wanted, &applied.Layout)
		sameName := func(c record.Column, name string) bool { return c.Name == name }
		if wanted.Reorder && !slices.EqualFunc(wanted.all(), applied.Columns, sameName) {
			c.reorderColumns(wanted)
		}
	}
	c.allowNullableKey(wanted.all())
	return c
}

// IsEmpty reports whether the table is as the pipeline needs it.
func (c Change) IsEmpty() bool {
	columns := len(c.Added) + len(c.Retyped) + len(c.Dropped) + len(c.Renamed) + len(c.Derived) + len(c.Redefined)
	return columns == 0 && !c.NewLayout
}

func (c *Change) applyColumns(columns []record.Column) {
	for _, wanted := range columns {
		column := Column{Name: wanted.Name, Type: wanted.Type.String()}
		switch i := c.After.columnIndex(wanted.Name); {
		case i < 0:
			c.Added = append(c.Added, wanted)
			c.After.columns = append(c.After.columns, column)
		case c.After.columns[i].Computed:
			c.Retyped = append(c.Retyped, wanted)
			c.After.columns[i] = column
		case !c.After.Has(wanted):
			c.Retyped = append(c.Retyped, wanted)
			c.After.columns[i].Type = column.Type
		}
	}
}

// dropColumns removes those of the last run's columns that the pipeline has given up.
func (c *Change) dropColumns(last []string, wanted Wanted) {
	for _, name := range last {
		if i := c.After.columnIndex(name); i >= 0 && !wanted.has(name) {
			c.Dropped = append(c.Dropped, name)
			c.After.columns = slices.Delete(c.After.columns, i, i+1)
		}
	}
}

// reorderColumns puts the pipeline's columns in the wanted order. Those that users added keep their places.
func (c *Change) reorderColumns(wanted Wanted) {
	reordered := slices.Clone(c.After.columns)
	all, next := wanted.all(), 0
	for i, column := range c.After.columns {
		if wanted.has(column.Name) {
			reordered[i] = c.After.Column(all[next].Name)
			next++
		}
	}
	c.After.columns = reordered
	c.NewLayout = true
}

// Alter returns the statement that changes a table's columns in place. It cannot hash or redefine one.
func (c Change) Alter(table chsql.TableName) string {
	var commands []string
	for _, rename := range c.Renamed {
		commands = append(commands, "RENAME COLUMN "+chsql.QuoteIdent(rename.From)+" TO "+chsql.QuoteIdent(rename.To))
	}
	for _, column := range c.Added {
		command := "ADD COLUMN " + chsql.ColumnDefinition(column)
		if value := column.DefaultSQL(); value != "" {
			command += " DEFAULT " + value
		}
		commands = append(commands, command)
	}
	for _, column := range c.Retyped {
		commands = append(commands, "MODIFY COLUMN "+chsql.ColumnDefinition(column))
	}
	for _, d := range c.Derived {
		commands = append(commands, "ADD COLUMN "+d.definition())
	}
	for _, name := range c.dropOrder() {
		commands = append(commands, "DROP COLUMN "+chsql.QuoteIdent(name))
	}
	return chsql.AlterTable(table, commands...)
}

// Convert turns a relation with the columns from before the change into one with the columns from after it.
// It passes on the further columns that are named.
func (c Change) Convert(relation string, further ...string) string {
	relation = c.WithNewNames(relation)
	if len(c.Added)+len(c.Retyped)+len(c.Derived) == 0 {
		return relation
	}
	loaded := append(slices.DeleteFunc(c.After.Insertable(), c.derives), further...)
	return c.addDerived("(SELECT " + chsql.List(loaded, c.convertColumn) + " FROM " + relation + ")")
}

func (c Change) convertColumn(name string) string {
	quoted := chsql.QuoteIdent(name)
	named := func(column record.Column) bool { return column.Name == name }
	if i := slices.IndexFunc(c.Added, named); i >= 0 {
		return cmp.Or(c.Added[i].DefaultSQL(), chsql.DefaultOf(c.Added[i].Type.String())) + " AS " + quoted
	}
	if i := slices.IndexFunc(c.Retyped, named); i >= 0 {
		return c.Conversion(c.Retyped[i]).Value + " AS " + quoted
	}
	return quoted
}
