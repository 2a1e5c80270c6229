package warehouse

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// rejectionHash tells a rejected record from its redacted copy, without naming its text in a statement.
const rejectionHash = "sipHash64(request, reason, raw)"

// RedactRejected replaces each row of <table>_rejected that redact changes. The copies are written before the
// originals are deleted, so a failure in between loses none. redact must leave its own results as they are.
func (l *Lease) RedactRejected(ctx context.Context, redact func(Rejection) Rejection) error {
	const hashesInStatement = 5000
	table, err := findRejectedTable(ctx, l.conn, l.name)
	if err != nil || !table.ours {
		return err
	}
	writer := l.conn.NewWriter(ctx, chclient.Insert{Table: table.name, Columns: rejectedColumns, ListColumns: true})
	originals, err := l.copyRedacted(ctx, table.name, redact, writer)
	if closeErr := writer.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return err
	}
	for hashes := range slices.Chunk(originals, hashesInStatement) {
		command := "DELETE WHERE " + rejectionHash + " IN " + chsql.Tuple(hashes, chsql.Uint)
		if err := mutate(ctx, l.conn, table.name, chsql.AlterTable(table.name, command)); err != nil {
			return err
		}
	}
	return nil
}

// copyRedacted writes the rows that redact changes, and returns the hashes of their originals.
func (l *Lease) copyRedacted(
	ctx context.Context, table chsql.TableName, redact func(Rejection) Rejection, writer *chclient.Writer,
) (originals []uint64, err error) {
	var (
		stored       Rejection
		hash         uint64
		run          string
		startedAt    time.Time
		page, record uint32
	)
	sql := "SELECT " + rejectionHash + ", run_id, started_at, request, page, record, column, reason, raw FROM " +
		table.SQL()
	err = l.conn.Query(ctx, sql, func() error {
		stored.Page, stored.Record = int(page), int(record)
		redacted := redact(stored)
		if redacted == stored {
			return nil
		}
		originals = append(originals, hash)
		return writeRejection(writer, redacted.row(run, startedAt))
	}, &hash, &run, &startedAt, &stored.Request, &page, &record, &stored.Column, &stored.Reason, &stored.Raw)
	if err != nil {
		return nil, err
	}
	return originals, writer.Flush()
}

// ReplaceLoggedErrors puts a text in place of the error of each failed run that the run log has for the table.
func (l *Lease) ReplaceLoggedErrors(ctx context.Context, text string) error {
	log := runLogName(l.name)
	condition := fmt.Sprintf("table = %s AND error NOT IN ('', %s)",
		chsql.QuoteString(l.name.Table), chsql.QuoteString(text))
	failed, err := l.conn.Count(ctx, log.SQL()+" WHERE "+condition)
	if chclient.HasCode(err, chclient.CodeUnknownTable) {
		return nil
	}
	if err != nil || failed == 0 {
		return err
	}
	command := "UPDATE error = " + chsql.QuoteString(text) + " WHERE " + condition
	return mutate(ctx, l.conn, log, chsql.AlterTable(log, command))
}
