package warehouse

import (
	"context"
	"errors"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// merge fills the stage with the stored rows, which are in the base, and with what the delta changes.
func (l *Load) merge(ctx context.Context, sql mergeSQL) (Counts, error) {
	sql.stored = l.plan.storedRows(l.helpers.name(catalog.RoleBase), l.change)
	changes, err := l.collectChanges(ctx, sql)
	if err != nil {
		return Counts{}, err
	}
	gone, err := l.collectGone(ctx, sql)
	if err != nil {
		return Counts{}, err
	}
	var deleted, replaced int64
	mayDelete := changes > 0 || gone > 0 || len(l.plan.Scope) > 0
	if l.plan.Write.Replaces() && mayDelete {
		if err := l.conn.QueryRow(ctx, sql.deleteCountsQuery(), &deleted, &replaced); err != nil {
			return Counts{}, err
		}
	}
	deleteCondition := ""
	if deleted > 0 {
		deleteCondition = sql.deleteCondition()
	}
	if err := l.keepStored(ctx, deleteCondition); err != nil {
		return Counts{}, err
	}
	counts := Counts{Added: changes - replaced, Changed: replaced, Removed: deleted - replaced}
	switch {
	case l.plan.Write == History:
		counts.respelt, err = l.addVersions(ctx, sql, deleted, changes)
	case changes > 0:
		err = l.copyRows(ctx, l.helpers.name(catalog.RoleStage), sql.changes)
	}
	if err != nil {
		return Counts{}, err
	}
	return counts, l.checkStageHasRowsRead(ctx, sql)
}

// checkStageHasRowsRead compares the stage with the delta. The counts of a merge come from its own statements, so
// they would agree with each other even if the server had cut one of those short.
func (l *Load) checkStageHasRowsRead(ctx context.Context, sql mergeSQL) error {
	if len(l.plan.Key) == 0 || l.Lossy() {
		return nil
	}
	var agree bool
	err := l.conn.QueryRow(ctx, sql.hasRowsReadQuery(l.helpers.name(catalog.RoleStage).SQL()), &agree)
	if err != nil || agree {
		return err
	}
	return errors.New("the staged table does not hold the rows that were read. " +
		"Look in the ClickHouse user's profile for a setting that cuts results short, and for a row policy")
}

// hasRowsReadQuery gives whether a table has every key read and, if the mode replaces rows, just the row read for it.
func (m mergeSQL) hasRowsReadQuery(table string) string {
	read, summary := m.delta, "uniqExact"+m.key()
	if m.plan.Write.Replaces() {
		read = m.oneRowPerKey("max")
		summary = "(count(), sum(xxh3(" + m.plan.newComparison(m.plan.Compared).sql() + ")))"
	}
	return fmt.Sprintf(
		"SELECT toBool(assumeNotNull((SELECT %[1]s FROM %[2]s) = (SELECT %[1]s FROM %[3]s WHERE %[4]s)))",
		summary, read, table, m.plan.ofCurrentRows(m.in(m.plan.Key, read)))
}

// keepStored gives the stage the rows of the base, except those that meet a condition, which may be "". It links the
// base's parts where it can, so that the cost is that of the change.
func (l *Load) keepStored(ctx context.Context, deleteCondition string) error {
	stage := l.helpers.name(catalog.RoleStage)
	base := l.helpers.name(catalog.RoleBase)
	deletes := deleteCondition != ""
	cannotDelete := deletes && l.change.After.HasProjection()
	if !l.change.IsEmpty() || cannotDelete || l.plan.readsFinal(l.change) {
		kept := l.plan.storedRows(base, l.change)
		if deletes {
			kept += " WHERE NOT " + deleteCondition
		}
		columns := chsql.List(l.change.After.Insertable(), chsql.QuoteIdent)
		return l.conn.Exec(ctx, chsql.InsertSelect(stage, columns, kept))
	}
	if !deletes {
		return l.conn.Exec(ctx, chsql.AttachAll(stage, base))
	}
	return l.linkAndDelete(ctx, deleteCondition)
}
