package warehouse

import (
	"context"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// firstBlockOfPart reads a part's name, which is partition_first_last_level. Each insert gets a higher block number
// than any before it, and merges and mutations keep the first.
const firstBlockOfPart = "toInt64OrZero(splitByChar('_', _part)[2])"

// partColumn is the virtual column that has that name.
const partColumn = "_part"

// showsBlocks reports whether firstBlockOfPart can be read from a table.
func showsBlocks(table schema.Definition) bool {
	return table.IsMergeTree() && table.TypeOf(partColumn) == ""
}

// noteRowsLeft lets a later run tell whether any of the rows that a commit leaves in a table are still there.
// That matters to a pipeline that remembers how far it has read, and to a table that may be empty by its TTL.
func (l *Load) noteRowsLeft(ctx context.Context, table chsql.TableName, stamp *catalog.Stamp) error {
	matters := stamp.State != nil || l.change.After.Expires()
	if !matters || stamp.Rows == 0 || l.change.After.KeepsNothing() {
		return nil
	}
	if err := l.noteWitnesses(ctx, table, stamp); err != nil || !showsBlocks(l.change.After) {
		return err
	}
	return l.noteNextBlock(ctx, table, stamp)
}

func (l *Load) noteNextBlock(ctx context.Context, table chsql.TableName, stamp *catalog.Stamp) error {
	if l.note.LastBlock > 0 {
		stamp.NextBlock = l.note.LastBlock + 1
		return nil
	}
	sql := "SELECT max(" + firstBlockOfPart + ") + 1 FROM (SELECT _part FROM " + table.SQL() + " GROUP BY _part)"
	return l.conn.QueryRow(ctx, sql, &stamp.NextBlock)
}

// detectTruncation sets Truncated if none of the rows that the last run left are there, whatever was added since.
func detectTruncation(ctx context.Context, conn *chclient.Client, table *catalog.Table) error {
	if table.Stamp == nil || table.Stamp.Rows == 0 {
		return nil
	}
	if gone, err := rowsAreGone(ctx, conn, table); err != nil || !gone {
		return err
	}
	expired, err := hasExpired(ctx, conn, table)
	table.Truncated = err == nil && !expired
	return err
}

func rowsAreGone(ctx context.Context, conn *chclient.Client, table *catalog.Table) (bool, error) {
	condition := mayBeOurs(table)
	if table.Rows == 0 || condition == "" {
		return table.Rows == 0, nil
	}
	old, err := conn.Count(ctx, fmt.Sprintf("(SELECT 1 FROM %s WHERE %s LIMIT 1)", table.Name.SQL(), condition))
	return old == 0, err
}
