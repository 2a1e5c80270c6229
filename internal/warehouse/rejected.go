package warehouse

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// Rejection is a record that did not fit, and why.
type Rejection struct {
	Request      string
	Page, Record int
	Column       string
	Reason       string
	Raw          string
}

// rejectedComment tells our tables of rejected records from someone else's table of that name.
const rejectedComment = "Records that pagehouse could not load."

var rejectedColumns = []record.Column{
	fixedColumn("format_version", "UInt8"),
	fixedColumn("run_id", "String"),
	fixedColumn("started_at", "DateTime64(3, 'UTC')"),
	fixedColumn("request", "String"),
	fixedColumn("page", "UInt32"),
	fixedColumn("record", "UInt32"),
	fixedColumn("column", "String"),
	fixedColumn("reason", "String"),
	fixedColumn("raw", "String"),
}

// row returns the JSON value of each of rejectedColumns.
func (r Rejection) row(run string, startedAt time.Time) [][]byte {
	texts := []string{
		strconv.Itoa(logFormat), run, startedAt.Format(time.RFC3339Nano),
		r.Request, strconv.Itoa(r.Page), strconv.Itoa(r.Record), r.Column, r.Reason, r.Raw,
	}
	row := make([][]byte, len(texts))
	for i, text := range texts {
		row[i] = jsonpath.AppendQuoted(nil, []byte(text))
	}
	return row
}

func rejectedName(table chsql.TableName) chsql.TableName {
	return table.Sibling(table.Table + "_rejected")
}

// rejectedTable is the place for a table's rejected records.
type rejectedTable struct {
	name         chsql.TableName
	exists, ours bool
}

func findRejectedTable(ctx context.Context, conn *chclient.Client, of chsql.TableName) (rejectedTable, error) {
	found := rejectedTable{name: rejectedName(of)}
	snapshot, err := catalog.Read(ctx, conn, found.name)
	if err != nil {
		return found, err
	}
	found.exists = snapshot.Target != nil
	found.ours = found.exists && snapshot.Target.Comment == rejectedComment
	return found, nil
}

// Reject adds records to <table>_rejected, and returns the name that this will have after the run.
// finalName is what the lease's table will be called by then.
func (l *Lease) Reject(
	ctx context.Context, finalName chsql.TableName, run RunEntry, rejections iter.Seq2[Rejection, error],
) (chsql.TableName, error) {
	table, err := l.openRejectedTable(ctx, finalName)
	if err != nil {
		return table, err
	}
	writer := l.conn.NewWriter(ctx, chclient.Insert{Table: table, Columns: rejectedColumns, ListColumns: true})
	writeErr := writeRejections(writer, run.ID, run.StartedAt, rejections)
	closeErr := writer.Close()
	if writeErr != nil {
		return table, writeErr
	}
	return rejectedName(finalName), closeErr
}

// openRejectedTable returns the table to write rejected records to, creating it if need be.
func (l *Lease) openRejectedTable(ctx context.Context, finalName chsql.TableName) (chsql.TableName, error) {
	table, err := findRejectedTable(ctx, l.conn, finalName)
	if err == nil && !table.exists && finalName != l.name {
		// Rename brings along what is written under the table's present name.
		table, err = findRejectedTable(ctx, l.conn, l.name)
	}
	switch {
	case err != nil || table.ours:
		return table.name, err
	case table.exists:
		return table.name, fmt.Errorf("rejected records go to %s, and that is someone else's table. "+
			"Rename it, or the pipeline's table", table.name)
	}
	log := logTable{
		name:    table.name,
		columns: chsql.ColumnDefinitions(rejectedColumns),
		orderBy: "(started_at, run_id)",
		comment: rejectedComment,
	}
	return table.name, log.ensure(ctx, l.conn)
}

func writeRejections(
	writer *chclient.Writer, run string, startedAt time.Time, rejections iter.Seq2[Rejection, error],
) error {
	for rejection, err := range rejections {
		if err != nil {
			return err
		}
		if err := writeRejection(writer, rejection.row(run, startedAt)); err != nil {
			return err
		}
	}
	return writer.Flush()
}

func writeRejection(writer *chclient.Writer, row [][]byte) error {
	const blockRows = 1000
	if refusal := writer.Block.Add(row); refusal != nil {
		return refusal.Reason
	}
	if writer.Block.Rows() < blockRows {
		return nil
	}
	return writer.Flush()
}
