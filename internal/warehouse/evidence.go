package warehouse

import (
	"context"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// A stamp of format 1 lacks some facts that a run needs. These queries find them out from the table's rows.

// LacksBothEnds reports whether a table has neither a row of its first part nor one whose column is at a watermark.
// Retention takes only the oldest rows, so this is the sign of a truncation where the stamp has no NextBlock.
func (c *Client) LacksBothEnds(
	ctx context.Context, table *catalog.Table, column record.Column, mark catalog.Watermark,
) (bool, error) {
	if table.Expires() || !showsBlocks(table.Definition) {
		return false, nil
	}
	name, value := chsql.QuoteIdent(column.Name), chsql.QuoteString(mark.Value)
	atMark := fmt.Sprintf("toString(%s) IN (%s, %s)", name, chsql.QuoteString(mark.Text), value)
	if column.Type.IsTime() {
		atMark = name + " = " + timeOf(mark, column.Type)
	}
	found, err := c.conn.Count(ctx,
		fmt.Sprintf("(SELECT 1 FROM %s WHERE %s <= 1 OR %s LIMIT 1)", table.Name.SQL(), firstBlockOfPart, atMark))
	return found == 0, err
}

// timeOf is a watermark as a column of a time type would store it.
func timeOf(mark catalog.Watermark, t *record.Type) string {
	return chsql.Cast("parseDateTime64BestEffortOrZero("+chsql.QuoteString(mark.Value)+", 9, 'UTC')", t.String())
}

// EmptyInOldestRow lists those of some columns that hold their type's default in the row that is least by another.
// Every column that was added after the table's first load is among them.
func (c *Client) EmptyInOldestRow(
	ctx context.Context, table *catalog.Table, columns []string, by string,
) (empty []string, err error) {
	nameIfEmpty := func(name string) string {
		return fmt.Sprintf("if(%s = %s, [%s], [])", chsql.AsText(chsql.QuoteIdent(name)),
			chsql.AsText(chsql.DefaultOf(table.TypeOf(name))), chsql.QuoteString(name))
	}
	sql := fmt.Sprintf("SELECT arrayConcat(%s) FROM (SELECT * FROM %s ORDER BY %s LIMIT 1)",
		chsql.List(columns, nameIfEmpty), table.Name.SQL(), chsql.QuoteIdent(by))
	err = c.conn.QueryRow(ctx, sql, &empty)
	return empty, err
}
