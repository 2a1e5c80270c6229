package warehouse

import (
	"context"
	"errors"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// Load is rows being staged for a table.
type Load struct {
	conn    *chclient.Client
	lock    *lock
	helpers *helperTables

	target target
	plan   Plan
	change schema.Change
	// intake is the helper that takes the rows read: the stage if as a rule they all belong there, else the delta.
	intake catalog.Role
	// cloned are the table's parts that are in the base.
	cloned partList
	note   swapNote
}

// Begin checks the plan and makes the tables that take the rows.
func (l *Lease) Begin(ctx context.Context, plan Plan) (*Load, error) {
	to := plan.target(l.name, l.database, l.Table)
	askedToInsert := plan.Insert
	plan, change, err := resolvePlan(ctx, l.conn, to, plan)
	if err != nil {
		return nil, err
	}
	if askedToInsert && !plan.Insert {
		// Preflight did not expect a swap.
		if err := l.checkDatabasesSwap(ctx); err != nil {
			return nil, err
		}
	}
	load := &Load{conn: l.conn, lock: l.lock, helpers: l.helpers, target: to, plan: plan, change: change}
	load.intake = load.chooseIntake()
	if err := load.createHelpers(ctx); err != nil {
		return nil, err
	}
	return load, nil
}

func (l *Load) chooseIntake() catalog.Role {
	mayDropRows := l.keepsStored() || l.change.After.Lossy() || l.plan.Versioned
	needsDelta := l.plan.NeedsReadOrder() && mayDropRows
	// Of the rows with one sort key the engine keeps the last to arrive, so the stored ones must come first.
	followsStored := l.keepsStored() && l.change.After.CombinesRows()
	if l.plan.Insert || needsDelta || followsStored {
		return catalog.RoleDelta
	}
	return catalog.RoleStage
}

func (l *Load) createHelpers(ctx context.Context) error {
	if !l.plan.Insert {
		if err := l.createStage(ctx); err != nil {
			return err
		}
	}
	if err := l.prepareIntake(ctx); err != nil {
		return err
	}
	if l.plan.HasBareKeys() {
		columns := taggedDefinitions(l.plan.BareKeyColumns())
		if err := l.helpers.createScratch(ctx, catalog.RoleBareKeys, columns); err != nil {
			return err
		}
	}
	if len(l.plan.Scope) == 0 {
		return nil
	}
	return l.helpers.createScratch(ctx, catalog.RoleScope, taggedDefinitions(l.plan.Pick(l.plan.Scope)))
}

// prepareIntake gives the rows read a table, with the bookkeeping columns if they are needed.
func (l *Load) prepareIntake(ctx context.Context) error {
	switch {
	case l.intake == catalog.RoleDelta:
		return l.helpers.createScratch(ctx, catalog.RoleDelta, taggedDefinitions(l.plan.Columns))
	case l.plan.NeedsReadOrder():
		commands := []string{"ADD COLUMN " + chsql.OrderDefinition, "ADD COLUMN " + chsql.OriginDefinition}
		if l.plan.Write == History {
			commands = append(commands, setStartCommand(l.validAt()))
		}
		return l.conn.Exec(ctx, chsql.AlterTable(l.helpers.name(catalog.RoleStage), commands...))
	}
	return nil
}

func taggedDefinitions(columns []record.Column) string {
	return chsql.ColumnDefinitions(columns) + ", " + chsql.OrderDefinition + ", " + chsql.OriginDefinition
}

func (l *Load) createStage(ctx context.Context) error {
	stage := l.helpers.name(catalog.RoleStage)
	comment := catalog.StageComment(l.lock.note.Run)
	if l.target.table != nil && l.change.IsEmpty() {
		return l.helpers.create(ctx, catalog.RoleStage, chsql.CreateTableAs(stage, l.target.name, comment))
	}
	return withLayoutAdvice(l.helpers.create(ctx, catalog.RoleStage, l.change.After.Create(stage, comment)))
}

// withLayoutAdvice adds advice to the server's refusal to create a table.
func withLayoutAdvice(err error) error {
	if !chclient.IsServerError(err) || chclient.HasCode(err, chclient.CodeAccessDenied) {
		return err
	}
	return fmt.Errorf("%w\nCheck engine, order_by, partition_by and any column's sql, "+
		"and any index, projection or TTL that uses a column that changes", err)
}

func (l *Load) keepsStored() bool { return l.target.table != nil && !l.plan.Fresh }

// Lossy reports whether the table's engine or TTL may make its rows differ from those loaded.
func (l *Load) Lossy() bool { return l.change.After.Lossy() }

// NewRowWriter returns a writer of the rows read. Several may work concurrently.
func (l *Load) NewRowWriter(ctx context.Context) *chclient.Writer {
	hasUsersColumns := len(l.change.After.Insertable()) > len(l.plan.Columns)
	return l.conn.NewWriter(ctx, chclient.Insert{
		Table:       l.helpers.name(l.intake),
		Columns:     l.plan.Columns,
		Tagged:      l.intake == catalog.RoleDelta || l.plan.NeedsReadOrder(),
		ListColumns: l.intake == catalog.RoleStage && hasUsersColumns,
	})
}

// NewScopeWriter returns a writer of the parents read, in the plan's Scope columns.
// Each is tagged with the position just before its first row.
func (l *Load) NewScopeWriter(ctx context.Context) *chclient.Writer {
	return l.conn.NewWriter(ctx, chclient.Insert{
		Table:   l.helpers.name(catalog.RoleScope),
		Columns: l.plan.Pick(l.plan.Scope),
		Tagged:  true,
	})
}

// Commit is what a load needs to know to publish.
type Commit struct {
	// Stamp gets its layout, its epoch and its count from the load.
	Stamp catalog.Stamp
	// Sent counts the rows that the row writers took.
	Sent int64
	// Last runs when nothing is left to do but publish, and is told what that will change. Its error ends the run.
	Last func(Counts) error
}

// Counts is what a commit did.
type Counts struct {
	// Rows is what the table holds after it.
	Rows                    int64
	Added, Changed, Removed int64
	// respelt counts the changed rows of a history that got no new version.
	respelt int64
}

// ErrUnsure is wrapped by an error after which the table may have changed.
var ErrUnsure = errors.New("the table may have changed")

// UnfinishedError is an error after the rows were committed. The next run does the rest.
type UnfinishedError struct{ error }

// Commit publishes what the writers, which must be closed, have staged.
func (l *Load) Commit(ctx context.Context, commit Commit) (Counts, error) {
	commit.Stamp.Epoch = l.lock.epoch
	commit.Stamp.Layout = l.plan.Layout
	commit.Stamp.Final = l.plan.upsertsByInsert()
	commit.Stamp.Columns = stampDerived(commit.Stamp.Columns, l.plan.Derived)
	if l.plan.Write.Replaces() || l.plan.Write == AddUnique {
		commit.Stamp.UniqueBy = l.plan.keyNames()
	}
	if l.plan.Write == History {
		stampHistory(&commit.Stamp, l.validAt())
	}
	if l.plan.Insert {
		return l.publishByInsert(ctx, commit)
	}
	return l.publishBySwap(ctx, commit)
}
