package warehouse

import (
	"context"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// fillStage makes the stage what the table is to hold.
func (l *Load) fillStage(ctx context.Context, sent int64) (Counts, error) {
	sql, err := l.closeIntake(ctx, sent)
	if err != nil {
		return Counts{}, err
	}
	if l.keepsStored() {
		return l.fillFromStored(ctx, sql, sent)
	}
	rows, err := l.fillFresh(ctx, sql, sent)
	counts := Counts{Rows: rows, Added: rows}
	if l.target.table != nil {
		counts.Removed = l.target.table.Rows
	}
	return counts, err
}

// fillFromStored gives the stage the stored rows and the changes, and checks its count.
func (l *Load) fillFromStored(ctx context.Context, sql mergeSQL, sent int64) (Counts, error) {
	before, err := l.clone(ctx)
	if err != nil {
		return Counts{}, err
	}
	counts := Counts{Added: sent}
	if l.intake == catalog.RoleStage {
		err = l.keepStored(ctx, "")
	} else {
		counts, err = l.merge(ctx, sql)
	}
	if err != nil {
		return Counts{}, err
	}
	counts.Rows, err = l.countStage(ctx)
	if err != nil {
		return Counts{}, err
	}
	wanted := before + l.plan.Write.Growth(counts.Added, counts.Changed-counts.respelt, counts.Removed)
	if counts.Rows != wanted && !l.Lossy() {
		return Counts{}, fmt.Errorf("the staged table should have %d rows, and has %d", wanted, counts.Rows)
	}
	return counts, l.checkHidden(ctx, l.helpers.name(catalog.RoleStage).SQL())
}

// maxMutatedPartitions is where copying a new stage's rows becomes quicker than dropping its bookkeeping columns,
// which the server does part by part.
const maxMutatedPartitions = 100

// fillFresh leaves the stage with the rows read and no others, and returns how many they are.
func (l *Load) fillFresh(ctx context.Context, sql mergeSQL, sent int64) (int64, error) {
	if sql.hasRepeats || l.intake == catalog.RoleDelta {
		return l.deduplicate(ctx, sql)
	}
	if !l.plan.NeedsReadOrder() {
		return sent, nil
	}
	stage := l.helpers.name(catalog.RoleStage)
	if l.change.After.PartitionKey() != "" {
		parts, _, err := readParts(ctx, l.conn, stage)
		if err != nil {
			return 0, err
		}
		if len(parts) > maxMutatedPartitions {
			return l.deduplicate(ctx, sql)
		}
	}
	commands := []string{"DROP COLUMN " + chsql.OrderColumn, "DROP COLUMN " + chsql.OriginColumn}
	if l.plan.Write == History {
		commands = append(commands, unsetStartCommand)
	}
	return sent, mutate(ctx, l.conn, stage, chsql.AlterTable(stage, commands...))
}

// deduplicate fills an empty stage with the rows that the write mode keeps, and returns how many they are.
func (l *Load) deduplicate(ctx context.Context, sql mergeSQL) (int64, error) {
	stage := l.helpers.name(catalog.RoleStage)
	if l.intake == catalog.RoleStage {
		// The rows went straight into the stage, which must serve as the delta after all.
		rename := chsql.RenameTable(stage, l.helpers.name(catalog.RoleDelta))
		if err := l.helpers.create(ctx, catalog.RoleDelta, rename); err != nil {
			return 0, err
		}
		if err := l.createStage(ctx); err != nil {
			return 0, err
		}
	}
	if l.plan.Write == AddUnique {
		if err := l.checkConflicts(ctx, sql); err != nil {
			return 0, err
		}
	}
	if err := l.conn.Exec(ctx, sql.addRowsSQL(stage, sql.changedRows())); err != nil {
		return 0, err
	}
	return l.conn.Count(ctx, stage.SQL())
}
