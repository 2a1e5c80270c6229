package warehouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// Check reports why a plan cannot be carried out on the table of a name, which is nil if there is none yet.
// It writes nothing.
func (c *Client) Check(ctx context.Context, name chsql.TableName, table *catalog.Table, plan Plan) error {
	snapshot, err := catalog.Read(ctx, c.conn, name)
	if err != nil {
		return err
	}
	_, _, err = resolvePlan(ctx, c.conn, plan.target(name, snapshot.Database, table), plan)
	return err
}

// CheckExpressions reports whether the server can resolve the SQL that a plan adds to a table, which may be nil.
// It writes nothing. An error that a function or a dictionary would mend is the server's own.
func (c *Client) CheckExpressions(ctx context.Context, table *catalog.Table, plan Plan) error {
	query := plan.change(table, catalog.Database{}).ExpressionsQuery(plan.Layout)
	if query == "" {
		return nil
	}
	err := c.conn.Query(ctx, query, func() error { return nil })
	if chclient.IsExpressionError(err) {
		return fmt.Errorf("order_by, partition_by or a column's sql is wrong: %s", err.Error())
	}
	return err
}

// target is where a plan is to be carried out.
type target struct {
	name     chsql.TableName
	database catalog.Database
	// table is nil if there is none yet.
	table *catalog.Table
}

func (p Plan) target(name chsql.TableName, database catalog.Database, table *catalog.Table) target {
	if p.Recreates {
		table = nil
	}
	return target{name: name, database: database, table: table}
}

// resolvePlan returns the plan as it will be carried out and the change to the table, or why it cannot be.
// An insert becomes a swap if the run needs a new table, and a swap is safe.
func resolvePlan(ctx context.Context, conn *chclient.Client, to target, plan Plan) (Plan, schema.Change, error) {
	change := plan.change(to.table, to.database)
	if plan.upsertsByInsert() {
		var err error
		plan.replacing, err = findReplacingTable(ctx, conn, to.name, plan, change.After)
		if err != nil {
			return plan, change, err
		}
	}
	swapErr := checkSwap(to, plan, change.After)
	insertErr := checkInsert(to.table, plan, change)
	swapIsUnsafe := swapErr != nil
	// An ALTER converts values by ClickHouse's own rules, so a swap is the better way to change a type.
	insertSuffices := insertErr == nil && len(change.Retyped) == 0
	plan.Insert = plan.Insert && (swapIsUnsafe || insertSuffices)

	refusal := swapErr
	if plan.Insert {
		refusal = insertErr
	}
	if refusal != nil {
		return plan, change, refusal
	}
	if err := checkColumnNames(plan, change.After); err != nil {
		return plan, change, err
	}
	return plan, change, checkStoredRows(ctx, conn, to.table, plan, change)
}

const useInsertInstead = `Use publish = "insert", with mode "append" or "upsert"`

// checkSwap refuses a table that a swap would harm, as it is or as it is wanted.
func checkSwap(to target, plan Plan, wanted schema.Definition) error {
	if err := checkSwapDatabase(to.database); err != nil {
		return err
	}
	if to.table != nil && len(to.table.Views) > 0 {
		return fmt.Errorf("a swap would not feed the materialized view %s, which reads %s. %s, "+
			"or make the view refreshable", strings.Join(to.table.Views, " and "), to.name, useInsertInstead)
	}
	if err := checkSwapEngine(to, plan, wanted); err != nil || to.table == nil {
		return err
	}
	return checkSwapEngine(to, plan, to.table.Definition)
}

func checkSwapEngine(to target, plan Plan, definition schema.Definition) error {
	engine := definition.Engine()
	// A table of these engines cannot be cloned, but a run that discards its rows can replace it.
	replaceable := plan.Fresh && slices.Contains([]string{"Memory", "Log", "TinyLog", "StripeLog"}, engine)
	switch {
	case definition.IsReplicated() && !to.database.IsReplicated():
		return fmt.Errorf("%s has the engine %s in a database that is not Replicated, "+
			"so a swap would reach one replica only. %s", to.name, engine, useInsertInstead)
	case definition.CombinesRows() && !definition.IsReplacing() && !plan.Fresh:
		return fmt.Errorf("%s has the engine %s, whose merges would hide rows that others insert during a swap. %s",
			to.name, engine, useInsertInstead)
	case !definition.IsMergeTree() && !replaceable:
		return fmt.Errorf("%s has the engine %s, which cannot be staged and swapped. %s, or a MergeTree engine",
			to.name, engine, useInsertInstead)
	}
	return checkSwapReplicas(to, definition)
}

// checkInsert refuses a change that needs a new table, which an insert cannot give.
func checkInsert(table *catalog.Table, plan Plan, change schema.Change) error {
	const noSwap = "its engine or a materialized view rules out a swap"
	if table == nil {
		return nil
	}
	if plan.Fresh && table.Rows > 0 {
		return fmt.Errorf(`publish = "insert" cannot reload %s whole, and %s. TRUNCATE it yourself, and run again`,
			table.Name, noSwap)
	}
	if change.NewLayout {
		return fmt.Errorf(`publish = "insert" cannot change the engine, order_by or partition_by of %s, and %s. `+
			"Put them back", table.Name, noSwap)
	}
	if rewritten := slices.Concat(change.Hashed, change.Redefined); len(rewritten) > 0 {
		return fmt.Errorf(`publish = "insert" cannot apply a new hash or sql to the stored values of column %q, `+
			"and %s. Put the setting back, and add a column with another name", rewritten[0], noSwap)
	}
	for _, column := range change.Retyped {
		if change.Stored(column.Name).InKey && !column.Type.IsEnum() {
			return fmt.Errorf(`publish = "insert" cannot change the type of %q, by which %s is sorted or partitioned, `+
				"and %s. Keep the type, or change it in the table yourself", column.Name, table.Name, noSwap)
		}
	}
	if !change.IsEmpty() && !table.Definition.IsMergeTree() {
		return fmt.Errorf("%s has the engine %s, so its columns must change together with the tables behind it. "+
			"Run this on them all, and run again: %s", table.Name, table.Definition.Engine(), change.Alter(table.Name))
	}
	return nil
}
