package warehouse

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// A history is an upsert of its current rows: each row that the upsert deletes is put back with its end.

const (
	validFrom = "_valid_from"
	validTo   = "_valid_to"

	validFromType = "DateTime64(3, 'UTC')"
	validToType   = "Nullable(" + validFromType + ")"

	// isCurrent is true of the latest version of a key that still exists.
	isCurrent = "isNull(" + validTo + ")"
)

// validityColumns returns the two columns that a history adds. Rows stored without them get since as their start.
func validityColumns(since time.Time) []record.Column {
	from := fixedColumn(validFrom, validFromType)
	from.Default = new(since.UTC().Format(time.RFC3339Nano))
	return []record.Column{from, fixedColumn(validTo, validToType)}
}

// tableColumns returns all the columns that the plan asks of a table, which may be nil.
func (p Plan) tableColumns(table *catalog.Table) []record.Column {
	if p.Write != History {
		return p.Columns
	}
	return slices.Concat(p.Columns, validityColumns(p.lastRunTime(table)))
}

// lastRunTime is when the last run into a table began. For one that no run wrote, it is just before this run.
func (p Plan) lastRunTime(table *catalog.Table) time.Time {
	justBefore := p.StartedAt.Truncate(time.Millisecond).Add(-time.Millisecond)
	if table == nil || table.Stamp == nil {
		return justBefore
	}
	if table.Stamp.IsHistory() {
		return table.Stamp.ValidAt
	}
	id, err := uuid.Parse(table.Stamp.Run)
	if err != nil || id.Version() != 7 {
		return justBefore
	}
	return time.Unix(id.Time().UnixTime()).Truncate(time.Millisecond)
}

// validAt is when the run's versions begin and those that they replace end. It is the run's start, unless that would
// put versions out of order, as a slow clock or a wait for the lock can.
func (l *Load) validAt() time.Time {
	start := l.plan.StartedAt.Truncate(time.Millisecond)
	if earliest := l.plan.lastRunTime(l.target.table).Add(time.Millisecond); start.Before(earliest) {
		return earliest.UTC()
	}
	return start.UTC()
}

func timeLiteral(t time.Time) string {
	return fmt.Sprintf("toDateTime64('%s', 3, 'UTC')", t.UTC().Format("2006-01-02 15:04:05.000"))
}

// stampHistory notes in a stamp that the table is a history.
func stampHistory(stamp *catalog.Stamp, at time.Time) {
	stamp.ValidAt = at
	stamp.Columns = slices.Clip(stamp.Columns)
	for _, c := range validityColumns(at) {
		stamp.Columns = append(stamp.Columns, catalog.StampedColumn{Name: c.Name, Type: c.Type.String()})
	}
}

// currentRows narrows a relation of the table's rows to those that the plan compares with the source.
func (p Plan) currentRows(relation string) string {
	if p.Write != History {
		return relation
	}
	return "(SELECT * FROM " + relation + " WHERE " + isCurrent + ")"
}

// ofCurrentRows narrows a condition on the table's rows in the same way.
func (p Plan) ofCurrentRows(condition string) string {
	if p.Write != History {
		return condition
	}
	return "(" + isCurrent + " AND " + condition + ")"
}

// addVersions gives the stage the versions that end, which keepStored has left out, and those that begin.
// It returns how many of the changed rows are only spelt otherwise, and so get no new version.
func (l *Load) addVersions(ctx context.Context, sql mergeSQL, ending, beginning int64) (respelt int64, err error) {
	stage := l.helpers.name(catalog.RoleStage)
	respelling := newRespellingSQL(sql, l.change)
	respelt, err = l.countRespelt(ctx, respelling)
	if err != nil {
		return 0, err
	}
	if respelt > 0 {
		return respelt, l.conn.Exec(ctx, respelling.inserts(stage)...)
	}
	var inserts []string
	if ending > 0 {
		inserts = append(inserts, sql.closeVersionsSQL(stage, l.change.After.Insertable()))
	}
	if beginning > 0 {
		inserts = append(inserts, sql.openVersionsSQL(stage, sql.changes))
	}
	return 0, l.conn.Exec(ctx, inserts...)
}

// openVersionsSQL adds the rows of a relation as current versions.
func (m mergeSQL) openVersionsSQL(table chsql.TableName, relation string) string {
	return fmt.Sprintf("INSERT INTO %s (%s, %s) SELECT %[2]s, %[4]s FROM %s",
		table.SQL(), chsql.ColumnNames(m.plan.Columns), validFrom, timeLiteral(m.validAt), relation)
}

// closeVersionsSQL adds, with their end, the stored rows that meet the delete condition. columns are all the table's.
func (m mergeSQL) closeVersionsSQL(table chsql.TableName, columns []string) string {
	filledAnew := append(m.plan.derivedFromEnd(), validTo)
	isFilledAnew := func(name string) bool { return slices.Contains(filledAnew, name) }
	others := slices.DeleteFunc(slices.Clone(columns), isFilledAnew)
	return fmt.Sprintf("INSERT INTO %s (%s, %s) SELECT %[2]s, %[4]s FROM %s WHERE %s",
		table.SQL(), chsql.List(others, chsql.QuoteIdent), validTo, timeLiteral(m.validAt), m.stored,
		m.deleteCondition())
}

// derivedFromEnd names the derived columns whose SQL mentions a version's end, or another such column.
func (p Plan) derivedFromEnd() []string {
	names := []string{validTo}
	for i := 0; i < len(names); i++ {
		for _, d := range p.Derived {
			if strings.Contains(d.SQL, names[i]) && !slices.Contains(names, d.Column.Name) {
				names = append(names, d.Column.Name)
			}
		}
	}
	return names[1:]
}

// The first rows of a history go straight into the stage, and get their start from a default that is then removed.
func setStartCommand(at time.Time) string {
	return "MODIFY COLUMN " + validFrom + " DEFAULT " + timeLiteral(at)
}

const unsetStartCommand = "MODIFY COLUMN " + validFrom + " REMOVE DEFAULT"

// checkHistory refuses a plan that would lose versions. The table may be nil.
func checkHistory(table *catalog.Table, plan Plan, wanted schema.Definition) error {
	if plan.Write == History && wanted.CombinesRows() {
		return fmt.Errorf(`the engine %s merges the rows that share a sort key, and mode "history" keeps `+
			"every version of a row. Give the table a plain MergeTree engine", wanted.Engine())
	}
	if !leavesHistory(table, plan) || table.CurrentRows == table.Rows {
		return nil
	}
	return fmt.Errorf(`%s holds %d earlier versions of its rows, which only mode "history" keeps. `+
		"Put the mode back, or let them go with DELETE FROM %s WHERE %s IS NOT NULL",
		table.Name, table.Rows-table.CurrentRows, table.Name.SQL(), validTo)
}

func leavesHistory(table *catalog.Table, plan Plan) bool {
	return table != nil && table.Stamp.IsHistory() && plan.Write != History
}
