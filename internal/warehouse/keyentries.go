package warehouse

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// A pipeline may remember an entry for each key of its table. These are too many to read in each run, so they have
// batches of their own in the state table, and are looked up.

// maxKeyBatches bounds the batches that a stamp names for them. A commit that would pass it merges them.
const maxKeyBatches = 16

// KeyHash stands for a key. Its first half is the entry's id, and the second starts the value, in hexadecimal.
type KeyHash [16]byte

// hashDigits is the length of that second half in a value.
const hashDigits = 16

func (h KeyHash) id() uint64 { return binary.BigEndian.Uint64(h[:]) }

// Entry returns a key's entry as the state table has it.
func (h KeyHash) Entry(text []byte) (id uint64, value []byte) {
	return h.id(), append(hex.AppendEncode(nil, h[8:]), text...)
}

// parseKeyEntry undoes KeyHash.Entry. The text is a part of the value.
func parseKeyEntry(id uint64, value []byte) (key KeyHash, text []byte, ok bool) {
	if len(value) < hashDigits {
		return KeyHash{}, nil, false
	}
	binary.BigEndian.PutUint64(key[:], id)
	_, err := hex.Decode(key[8:], value[:hashDigits])
	return key, value[hashDigits:], err == nil
}

// KeyEntries is the entries in some batches. The zero value has none.
type KeyEntries struct {
	conn    *chclient.Client
	table   chsql.TableName
	batches []catalog.StateBatch
}

// KeyEntries returns those that a table's last commit left. The table may be nil.
func (c *Client) KeyEntries(table *catalog.Table) KeyEntries {
	if table == nil || table.Stamp == nil || table.Stamp.State == nil {
		return KeyEntries{}
	}
	return KeyEntries{conn: c.conn, table: table.Name, batches: table.Stamp.State.KeyBatches}
}

// Batches returns what a StateChange must name to keep the entries.
func (k KeyEntries) Batches() []catalog.StateBatch { return k.batches }

// Each visits the entries of some keys or, if keys is nil, of all. A text is valid during its visit only.
func (k KeyEntries) Each(ctx context.Context, keys []KeyHash, visit func(key KeyHash, text []byte) error) error {
	if len(k.batches) == 0 {
		return nil
	}
	condition := "true"
	if keys != nil {
		condition = "id IN " + chsql.Tuple(keys, func(key KeyHash) string { return chsql.Uint(key.id()) })
	}
	var id uint64
	var value []byte
	return k.conn.Query(ctx, latestKeyEntriesSQL(k.table, k.batches, condition), func() error {
		key, text, ok := parseKeyEntry(id, value)
		if !ok {
			return fmt.Errorf("%s has a damaged entry. Drop it, and the next run reads from initial",
				catalog.StateName(k.table))
		}
		return visit(key, text)
	}, &id, &value)
}

// latestKeyEntriesSQL gives the id and the latest value of each key whose id meets a condition.
func latestKeyEntriesSQL(table chsql.TableName, batches []catalog.StateBatch, condition string) string {
	return fmt.Sprintf("SELECT id, argMax(value, indexOf(%[1]s, batch)) AS latest FROM %[2]s "+
		"WHERE has(%[1]s, batch) AND %[3]s GROUP BY id, substring(value, 1, %[4]d)",
		batchList(batches), catalog.StateName(table).SQL(), condition, hashDigits)
}

// writeKeyEntries returns the batches that hold a change's entries for keys.
func (l *Lease) writeKeyEntries(ctx context.Context, change StateChange) ([]catalog.StateBatch, error) {
	if change.KeyEntries == nil {
		return change.KeyBase, nil
	}
	batch, err := l.writeBatch(ctx, change.KeyEntries, len(change.KeyBase) > 0)
	batches := append(slices.Clone(change.KeyBase), batch)
	if err != nil || len(batches) <= maxKeyBatches {
		return batches, err
	}
	// The first batch as a rule has a whole load, and stays until the others have outgrown it.
	kept := 0
	if countEntries(batches[1:]) < batches[0].Entries {
		kept = 1
	}
	merged, err := l.mergeKeyBatches(ctx, batches[kept:])
	return append(batches[:kept], merged), err
}

// mergeKeyBatches writes a batch with the latest entry of each key in some others.
func (l *Lease) mergeKeyBatches(ctx context.Context, batches []catalog.StateBatch) (catalog.StateBatch, error) {
	merged := newBatch()
	table, id := catalog.StateName(l.name).SQL(), chsql.QuoteString(merged.ID)
	err := l.conn.Exec(ctx, fmt.Sprintf("INSERT INTO %s (batch, id, value) SELECT %s, id, latest FROM (%s)",
		table, id, latestKeyEntriesSQL(l.name, batches, "true")))
	if err != nil {
		return merged, err
	}
	merged.Entries, err = l.conn.Count(ctx, table+" WHERE batch = "+id)
	return merged, err
}
