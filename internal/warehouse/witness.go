package warehouse

import (
	"context"
	"fmt"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// witnessesAtEachEnd is how many of the newest rows are witnesses, and how many of those that are stored first.
// Under a TTL, the newest are those that expire last. Retention leaves the former, and a deletion of recent rows the
// latter.
const witnessesAtEachEnd = 4

func witnessHash(columns []record.Column) string {
	return "sipHash64(" + chsql.RowBinary(columns) + ")"
}

// noteWitnesses names some of the rows that a commit leaves in a table, and says how long its TTL keeps any.
func (l *Load) noteWitnesses(ctx context.Context, table chsql.TableName, stamp *catalog.Stamp) error {
	w := &catalog.Witnesses{}
	stamp.Witnesses = w
	if err := l.noteExpiry(ctx, table, w); err != nil {
		return err
	}
	age := l.ageColumn(stamp)
	// Others may update any column but these, and the rows must still be known.
	identity, names := l.plan.Pick(l.plan.Key), l.plan.keyNames()
	if len(identity) == 0 {
		identity, names = []record.Column{age}, []string{age.Name}
	}
	// A merge may combine the very columns that a row would be known by.
	mergesChangeAge := len(l.plan.Key) == 0 && l.change.After.CombinesRows()
	if mergesChangeAge || l.change.After.RollsUp() {
		return nil
	}
	order := chsql.QuoteIdent(age.Name)
	if age.Type.HoldsJSON() {
		order = "toString(" + order + ")"
	}
	if w.ExpireAt > 0 {
		order = w.Expiry + " DESC, " + order
	}
	query := fmt.Sprintf(`SELECT toInt64(now()), arraySort(groupUniqArray(%s)) FROM (
		(SELECT %[2]s FROM %[3]s ORDER BY %[4]s DESC LIMIT %[5]d) UNION ALL (SELECT %[2]s FROM %[3]s LIMIT %[5]d))`,
		witnessHash(identity), chsql.ColumnNames(identity), table.SQL(), order, witnessesAtEachEnd)
	w.Columns = names
	return l.conn.QueryRow(ctx, query, &w.ChosenAt, &w.Hashes)
}

// noteExpiry says when the table's TTL, if it has one, takes the last of its rows.
func (l *Load) noteExpiry(ctx context.Context, table chsql.TableName, w *catalog.Witnesses) error {
	w.Expiry = l.change.After.Expiry()
	if w.Expiry == "" {
		return nil
	}
	query := fmt.Sprintf("SELECT toInt64(ifNull(max(%s), 0)) FROM %s", w.Expiry, table.SQL())
	err := l.conn.QueryRow(ctx, query, &w.ExpireAt)
	if chclient.IsServerError(err) {
		// The TTL cannot be worked out, and so may take any row at any time.
		return nil
	}
	return err
}

// hasExpired reports whether a table's TTL explains why it has none of the rows that the last run left.
func hasExpired(ctx context.Context, conn *chclient.Client, table *catalog.Table) (expired bool, err error) {
	w := table.Stamp.Witnesses
	switch {
	case !table.Expires():
		return false, nil
	case w == nil || w.Expiry != table.Definition.Expiry():
		// The rows are gone, so the new TTL cannot be tried on them. It takes again those that it took, if they are
		// loaded again, but a view would count them twice.
		return len(table.Views) > 0, nil
	}
	err = conn.QueryRow(ctx, fmt.Sprintf("SELECT toBool(now() >= %d)", w.ExpireAt), &expired)
	return expired, err
}

// ageColumn is the one most likely to be greatest in the newest rows.
func (l *Load) ageColumn(stamp *catalog.Stamp) record.Column {
	columns := l.plan.Columns
	for _, stamped := range stamp.Columns {
		i := slices.IndexFunc(columns, func(c record.Column) bool { return c.Name == stamped.Name })
		if stamped.WatermarkName != "" && i >= 0 {
			return columns[i]
		}
	}
	if i := slices.IndexFunc(columns, func(c record.Column) bool { return c.Type.IsTime() }); i >= 0 {
		return columns[i]
	}
	if len(l.plan.Key) > 0 {
		return columns[l.plan.Key[0]]
	}
	return columns[0]
}

// isWitness is true of the rows that a table's stamp names. It is true of all if their columns have been altered.
func isWitness(table *catalog.Table) string {
	w := table.Stamp.Witnesses
	var columns []record.Column
	for _, name := range w.Columns {
		isUnaltered := slices.ContainsFunc(table.Stamp.Columns, func(c catalog.StampedColumn) bool {
			return c.Name == name && c.Type == table.TypeOf(name)
		})
		t, err := record.ParseType(table.TypeOf(name))
		if err != nil || !isUnaltered {
			return "true"
		}
		columns = append(columns, record.Column{Name: name, Type: t})
	}
	return witnessHash(columns) + " IN " + chsql.Tuple(w.Hashes, chsql.Uint)
}

// mayBeOurs is true of a row that the last commit may have left, as far as the table's stamp can tell.
func mayBeOurs(table *catalog.Table) string {
	stamp := table.Stamp
	hasWitnesses := stamp.Witnesses != nil && len(stamp.Witnesses.Hashes) > 0
	hasBlocks := stamp.NextBlock > 0 && showsBlocks(table.Definition)
	inOldBlock := fmt.Sprintf("%s < %d", firstBlockOfPart, stamp.NextBlock)
	switch {
	case hasBlocks && hasWitnesses:
		// A server that starts with an empty table numbers its blocks from 1 again.
		ranSince := fmt.Sprintf("toInt64(now()) - uptime() < %d", stamp.Witnesses.ChosenAt-1)
		return fmt.Sprintf("%s AND (%s OR %s)", inOldBlock, ranSince, isWitness(table))
	case hasBlocks:
		return inOldBlock
	case hasWitnesses:
		return isWitness(table)
	}
	return ""
}
