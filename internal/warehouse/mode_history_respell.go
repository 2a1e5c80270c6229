package warehouse

import (
	"context"
	"fmt"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// When a time or a fraction becomes text, the stored rows get ClickHouse's spelling and the rows read keep the
// source's. A row that differs in nothing else is no new version: its current version takes the source's spelling.

// respellingSQL writes the SQL of a history's run that turns such columns into text. Its methods are pure.
type respellingSQL struct {
	merge   mergeSQL
	change  schema.Change
	columns []record.Column
}

func newRespellingSQL(merge mergeSQL, change schema.Change) respellingSQL {
	r := respellingSQL{merge: merge, change: change}
	for _, column := range change.Retyped {
		if change.Respells(column) && column.Type.IsString() && !slices.Contains(change.Hashed, column.Name) {
			r.columns = append(r.columns, column)
		}
	}
	return r
}

// rows is a relation with the keys of the changed rows that are only spelt otherwise.
func (r respellingSQL) rows() string {
	m := r.merge
	spellings := chsql.List(r.columns, func(column record.Column) string {
		return r.change.OneSpelling(column) + " AS " + chsql.QuoteIdent(column.Name)
	})
	inOneSpelling := func(relation string) string {
		return "(SELECT * REPLACE (" + spellings + ") FROM " + relation + ")"
	}
	return fmt.Sprintf("(SELECT * FROM %s WHERE %s IN (SELECT %[2]s FROM %s))",
		inOneSpelling(m.changes), m.rowHash(), inOneSpelling("(SELECT * FROM "+m.storedWithReadKeys()+")"))
}

func (r respellingSQL) isRespelt() string { return r.merge.in(r.merge.plan.Key, r.rows()) }

// inserts adds the closed versions, the new ones, and the current ones in the source's spelling.
func (r respellingSQL) inserts(table chsql.TableName) []string {
	m := r.merge
	others := m
	others.stored = "(SELECT * FROM " + m.stored + " WHERE NOT " + r.isRespelt() + ")"
	return []string{
		others.closeVersionsSQL(table, r.change.After.Insertable()),
		m.openVersionsSQL(table, m.changes+" WHERE NOT "+r.isRespelt()),
		r.keepVersionsSQL(table),
	}
}

// keepVersionsSQL keeps all else of a stored row: its start, and the columns that users added.
func (r respellingSQL) keepVersionsSQL(table chsql.TableName) string {
	m := r.merge
	isFilledAnew := func(name string) bool {
		isRespelt := slices.ContainsFunc(r.columns, func(c record.Column) bool { return c.Name == name })
		isStale := slices.ContainsFunc(r.change.Derived, func(d schema.Derived) bool { return d.Column.Name == name })
		return isRespelt || isStale
	}
	kept := chsql.List(slices.DeleteFunc(r.change.After.Insertable(), isFilledAnew), chsql.QuoteIdent)
	return fmt.Sprintf(`INSERT INTO %[1]s (%[2]s, %[3]s) SELECT %[2]s, %[3]s
		FROM (SELECT %[2]s, %[4]s AS _pagehouse_key FROM %[5]s WHERE %[6]s) AS _pagehouse_stored
		JOIN (SELECT %[3]s, %[4]s AS _pagehouse_key FROM %[7]s) AS _pagehouse_read USING (_pagehouse_key)`,
		table.SQL(), kept, chsql.ColumnNames(r.columns), chsql.RowBinary(m.plan.Pick(m.plan.Key)),
		m.stored, m.plan.ofCurrentRows(r.isRespelt()), m.changes)
}

// countRespelt returns how many of the changed rows are only spelt otherwise.
func (l *Load) countRespelt(ctx context.Context, sql respellingSQL) (int64, error) {
	if len(sql.columns) == 0 {
		return 0, nil
	}
	return l.conn.Count(ctx, sql.rows())
}
