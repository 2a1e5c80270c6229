package schema

import (
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// Derived is a column that ClickHouse computes from the others when a row is inserted. Its expression is the column's
// DEFAULT, because SELECT * leaves out a MATERIALIZED column.
type Derived struct {
	Column record.Column
	SQL    string
	// Position is its index among all the pipeline's columns.
	Position int
}

// expression is the SQL, closed off from what follows even if it ends in a comment.
func (d Derived) expression() string {
	value := "(" + d.SQL + "\n)"
	if d.Column.Type.IsInteger() {
		// A plain cast would wrap a number that is too large, and cut off a fraction.
		return "accurateCast(" + value + ", " + chsql.QuoteString(d.Column.Type.String()) + ")"
	}
	return value
}

func (d Derived) definition() string {
	return chsql.ColumnDefinition(d.Column) + " DEFAULT " + d.expression()
}

// applyDerived adds the derived columns, and redefines those whose values would no longer be right.
func (c *Change) applyDerived(wanted Wanted, last Applied) {
	for _, column := range wanted.Columns {
		if i := c.After.columnIndex(column.Name); last.SQL[column.Name] != "" {
			c.After.columns[i].modifiers = withoutDefault(c.After.columns[i].modifiers)
			c.Redefined = append(c.Redefined, column.Name)
		}
	}
	// Redefining one column may make another stale.
	for more := true; more; {
		more = false
		for _, d := range wanted.Derived {
			if !c.derives(d.Column.Name) && c.isStale(d, last) {
				c.derive(d)
				more = true
			}
		}
	}
}

func (c Change) derives(name string) bool {
	return slices.ContainsFunc(c.Derived, func(d Derived) bool { return d.Column.Name == name })
}

// isStale reports whether the table lacks a derived column, or its expression, its type or an input changes.
func (c Change) isStale(d Derived, last Applied) bool {
	if last.SQL[d.Column.Name] != d.SQL || !c.After.Has(d.Column) {
		return true
	}
	isInput := func(column record.Column) bool { return mentions(d.SQL, column.Name) }
	isDerivedInput := func(other Derived) bool { return isInput(other.Column) }
	return slices.ContainsFunc(c.Retyped, isInput) || slices.ContainsFunc(c.Derived, isDerivedInput)
}

func (c *Change) derive(d Derived) {
	c.Derived = append(c.Derived, d)
	column := Column{Name: d.Column.Name, Type: d.Column.Type.String(), modifiers: []string{"DEFAULT", d.expression()}}
	i := c.After.columnIndex(column.Name)
	if i < 0 {
		c.After.columns = append(c.After.columns, column)
		return
	}
	stored := c.After.columns[i].modifiers
	others := withoutDefault(stored)
	if wasLoaded := len(others) == len(stored); wasLoaded {
		c.Overwritten = append(c.Overwritten, column.Name)
	}
	column.modifiers = append(column.modifiers, others...)
	c.After.columns[i] = column
	c.Redefined = append(c.Redefined, column.Name)
}

// withoutDefault returns a column's modifiers after its default expression, which the server prints first.
func withoutDefault(modifiers []string) []string {
	end := slices.IndexFunc(modifiers, afterDefault.MatchString)
	if end < 0 {
		return nil
	}
	return modifiers[end:]
}

// addDerived turns a relation without the columns in c.Derived into one with all the columns from after the change.
func (c Change) addDerived(relation string) string {
	if len(c.Derived) == 0 {
		return relation
	}
	values := chsql.List(c.Derived, func(d Derived) string {
		return chsql.Cast(d.expression(), d.Column.Type.String()) + " AS " + chsql.QuoteIdent(d.Column.Name)
	})
	return "(SELECT *, " + values + " FROM " + relation + ")"
}

// WithFilledColumns adds to a relation of some loaded columns those that the server would compute from them.
// It leaves out a column that needs anything else, such as the time of the insert.
func (d Definition) WithFilledColumns(relation string, loaded []record.Column) string {
	values := []string{chsql.ColumnNames(loaded)}
	unknown := slices.DeleteFunc(slices.Clone(d.columns), func(column Column) bool {
		return slices.ContainsFunc(loaded, func(c record.Column) bool { return c.Name == column.Name })
	})
	canCompute := func(column Column) bool {
		expression := column.filledBy()
		isInput := func(other Column) bool { return mentions(expression, other.Name) }
		return expression != "" && !IsVolatile(expression) && !slices.ContainsFunc(unknown, isInput)
	}
	for {
		i := slices.IndexFunc(unknown, canCompute)
		if i < 0 {
			return "(SELECT " + strings.Join(values, ", ") + " FROM " + relation + ")"
		}
		column := unknown[i]
		values = append(values, chsql.Cast(column.filledBy(), column.Type)+" AS "+chsql.QuoteIdent(column.Name))
		unknown = slices.Delete(unknown, i, i+1)
	}
}

// filledBy returns the expression by which the server fills the column at an insert, or "".
func (c Column) filledBy() string { return c.expressionAfter("DEFAULT", "MATERIALIZED") }

// dropOrder lists the dropped columns so that each comes before those that its default uses, as the server requires.
func (c Change) dropOrder() []string {
	var order []string
	for rest := slices.Clone(c.Dropped); len(rest) > 0; {
		isUnused := func(name string) bool {
			return !slices.ContainsFunc(rest, func(other string) bool {
				return mentions(strings.Join(c.Before.Column(other).modifiers, " "), name)
			})
		}
		next := max(slices.IndexFunc(rest, isUnused), 0)
		order = append(order, rest[next])
		rest = slices.Delete(rest, next, next+1)
	}
	return order
}
