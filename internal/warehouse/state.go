package warehouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// A table's state table holds what its pipeline remembers, as entries that mean nothing to this package.
// Each batch is a partition, so that it can be dropped without a mutation.

const (
	// maxStateBatches bounds the batches that a stamp names. A commit that would pass it writes all entries anew.
	maxStateBatches = 32
	// maxObsoleteBatches is how many may pile up before a commit spends statements on dropping them.
	maxObsoleteBatches = 8
)

var stateColumns = []record.Column{
	fixedColumn("batch", "String"),
	fixedColumn("id", "UInt64"),
	fixedColumn("value", "String"),
}

// ErrStateLost says that the state table lacks entries that the stamp names.
var ErrStateLost = errors.New("entries are missing from the state table")

// EachEntry visits entries by their ids. A value is valid during its visit only.
type EachEntry func(visit func(id uint64, value []byte) error) error

// ReadState visits a table's committed entries in the order of their ids. It writes nothing.
func (c *Client) ReadState(ctx context.Context, table *catalog.Table, visit func(uint64, []byte) error) error {
	if table.Stamp == nil || table.Stamp.State == nil {
		return nil
	}
	missing := countEntries(table.Stamp.State.Batches)
	var id, copies uint64
	var value []byte
	err := c.conn.Query(ctx, readStateSQL(table.Name, table.Stamp.State.Batches), func() error {
		missing -= int64(copies)
		return visit(id, value)
	}, &id, &value, &copies)
	if chclient.HasCode(err, chclient.CodeUnknownTable) || (err == nil && missing != 0) {
		return ErrStateLost
	}
	return err
}

func countEntries(batches []catalog.StateBatch) (entries int64) {
	for _, batch := range batches {
		entries += batch.Entries
	}
	return entries
}

// batchList is an array of the batches' ids.
func batchList(batches []catalog.StateBatch) string {
	return "[" + chsql.List(batches, func(b catalog.StateBatch) string { return chsql.QuoteString(b.ID) }) + "]"
}

func readStateSQL(table chsql.TableName, batches []catalog.StateBatch) string {
	return fmt.Sprintf("SELECT id, argMax(value, indexOf(%[1]s, batch)), uniqExact(batch) FROM %[2]s "+
		"WHERE has(%[1]s, batch) GROUP BY id ORDER BY id", batchList(batches), catalog.StateName(table).SQL())
}

// StateChange is what a commit does to the entries.
type StateChange struct {
	// Base holds the committed batches that stay.
	Base []catalog.StateBatch
	// Entries go on top of them. It is nil if there are none.
	Entries EachEntry `json:"-"`
	// KeyBase and KeyEntries are the same for the entries about single keys.
	KeyBase    []catalog.StateBatch
	KeyEntries EachEntry `json:"-"`
	// Journal is nil unless the commit is of one of several parts that depend on each other.
	Journal *Journal
	// Keys is that of the new catalog.State.
	Keys map[string]string
}

// KeepsBatches reports whether a commit should add to a state's batches, and not write all its entries anew.
func KeepsBatches(batches []catalog.StateBatch, changed, unchanged int64) bool {
	return changed == 0 || (changed < unchanged && len(batches) < maxStateBatches)
}

// WriteState writes a change's entries, and returns what the stamp must say for them to count. That is nil if
// there are no entries at all.
func (l *Lease) WriteState(ctx context.Context, change StateChange) (*catalog.State, error) {
	var committed catalog.State
	if l.Table != nil && l.Table.Stamp != nil && l.Table.Stamp.State != nil {
		committed = *l.Table.Stamp.State
	}
	state := &catalog.State{Batches: slices.Clone(change.Base), Obsolete: committed.Obsolete, Keys: change.Keys}
	if change.Entries != nil {
		batch, err := l.writeBatch(ctx, change.Entries, len(change.Base) > 0)
		if err != nil {
			return nil, fmt.Errorf("writing the watermarks of %s: %w", l.name, err)
		}
		state.Batches = append(state.Batches, batch)
	}
	var err error
	state.KeyBatches, err = l.writeKeyEntries(ctx, change)
	if err != nil {
		return nil, fmt.Errorf("writing where the keys of %s are listed: %w", l.name, err)
	}
	named := slices.Concat(state.Batches, state.KeyBatches)
	wereNamed := slices.Concat(committed.Batches, committed.KeyBatches)
	if len(named) == 0 {
		return nil, nil
	}
	if state.Obsolete >= maxObsoleteBatches {
		state.Obsolete = 0
		journal := []catalog.StateBatch{{ID: l.Table.Stamp.Journal()}}
		if err := l.sweepState(ctx, slices.Concat(wereNamed, named, journal)); err != nil {
			return nil, err
		}
	}
	for _, batch := range wereNamed {
		if !slices.Contains(named, batch) {
			state.Obsolete++
		}
	}
	return state, nil
}

func newBatch() catalog.StateBatch {
	id := uuid.New()
	return catalog.StateBatch{ID: fmt.Sprintf("%x", id[10:])}
}

func (l *Lease) writeBatch(ctx context.Context, entries EachEntry, tableExists bool) (catalog.StateBatch, error) {
	const blockRows = 10_000
	batch := newBatch()
	if !tableExists {
		if err := l.conn.Exec(ctx, createStateSQL(l.name, l.database.DefaultEngine())); err != nil {
			return batch, err
		}
	}
	writer := l.conn.NewWriter(ctx, chclient.Insert{Table: catalog.StateName(l.name), Columns: stateColumns})
	row := [][]byte{jsonpath.AppendQuoted(nil, []byte(batch.ID)), nil, nil}
	err := entries(func(id uint64, value []byte) error {
		row[1] = strconv.AppendUint(row[1][:0], id, 10)
		row[2] = jsonpath.AppendQuoted(row[2][:0], value)
		if refusal := writer.Block.Add(row); refusal != nil {
			return refusal.Reason
		}
		batch.Entries++
		if writer.Block.Rows() < blockRows {
			return nil
		}
		return writer.Flush()
	})
	if err == nil {
		err = writer.Flush()
	}
	closeErr := writer.Close()
	if err != nil {
		return batch, err
	}
	return batch, closeErr
}

func createStateSQL(table chsql.TableName, engine string) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = %s PARTITION BY batch ORDER BY id COMMENT %s",
		catalog.StateName(table).SQL(), chsql.ColumnDefinitions(stateColumns), engine,
		chsql.QuoteString("The watermarks of a pagehouse pipeline."))
}

// sweepState drops all batches but some, those of failed runs included.
func (l *Lease) sweepState(ctx context.Context, keep []catalog.StateBatch) error {
	table := catalog.StateName(l.name)
	var found []string
	if err := l.conn.QueryRow(ctx, "SELECT groupUniqArray(batch) FROM "+table.SQL(), &found); err != nil {
		return err
	}
	// With the lock held after the list was made, none of them is a later run's.
	if _, err := l.lock.confirm(ctx); err != nil {
		return err
	}
	var commands []string
	for _, id := range found {
		if !slices.ContainsFunc(keep, func(b catalog.StateBatch) bool { return b.ID == id }) {
			commands = append(commands, "DROP PARTITION "+chsql.QuoteString(id))
		}
	}
	if len(commands) == 0 {
		return nil
	}
	return l.conn.Exec(ctx, chsql.AlterTable(table, commands...))
}

// moveState takes the state table along when its table has been renamed. If that fails, the entries count as lost,
// and the next run reads from initial.
func (l *Lease) moveState(ctx context.Context, to chsql.TableName) {
	from, destination := catalog.StateName(l.name), catalog.StateName(to)
	if chclient.HasCode(l.conn.Exec(ctx, chsql.RenameTable(from, destination)), chclient.CodeTableExists) {
		// It is left from a table of that name that someone dropped.
		_ = l.conn.Exec(ctx, chsql.DropTableSync(destination), chsql.RenameTable(from, destination))
	}
}
