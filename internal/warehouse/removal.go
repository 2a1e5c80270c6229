package warehouse

import (
	"context"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// A bare key stands for a record that gives no row. It is either a tombstone, which removes the key unless a later
// record has it, or says only that the source still has the key.

// tombstoneColumn tells the two kinds of bare key apart.
const tombstoneColumn = chsql.Prefix + "tombstone"

// HasBareKeys reports whether the run may read bare keys.
func (p Plan) HasBareKeys() bool { return p.Tombstones || p.KeepsRejected }

// BareKeyColumns returns the key's columns, and after them a Bool that is true for a tombstone.
func (p Plan) BareKeyColumns() []record.Column {
	return append(p.Pick(p.Key), fixedColumn(tombstoneColumn, "Bool"))
}

// NewBareKeyWriter returns a writer of bare keys, each tagged with its record's position.
func (l *Load) NewBareKeyWriter(ctx context.Context) *chclient.Writer {
	return l.conn.NewWriter(ctx, chclient.Insert{
		Table:   l.helpers.name(catalog.RoleBareKeys),
		Columns: l.plan.BareKeyColumns(),
		Tagged:  true,
	})
}

// collectGone puts the stored keys that the run removes into a helper of their own, and counts them. They are few
// as a rule, whereas the keys read, by which they are found, may be as many as the table's.
func (l *Load) collectGone(ctx context.Context, sql mergeSQL) (int64, error) {
	if !l.plan.removesKeys() {
		return 0, nil
	}
	key := l.plan.Pick(l.plan.Key)
	if err := l.helpers.createScratch(ctx, catalog.RoleGone, chsql.ColumnDefinitions(key)); err != nil {
		return 0, err
	}
	insert := chsql.InsertSelect(l.helpers.name(catalog.RoleGone), sql.keyList(), sql.goneRows())
	if err := l.conn.Exec(ctx, insert); err != nil {
		return 0, err
	}
	return l.conn.Count(ctx, sql.gone)
}

func (p Plan) removesKeys() bool { return p.Tombstones || p.Complete }

// goneRows is a relation of the stored rows whose key was last read as a tombstone, or is missing from a complete read.
func (m mergeSQL) goneRows() string {
	removed, missing := "false", "false"
	if m.plan.Tombstones {
		removed = m.in(m.plan.Key, m.lastTombstones())
	}
	if m.plan.Complete {
		missing = m.keyWasNotRead()
	}
	return m.stored + " WHERE " + m.plan.ofCurrentRows("("+removed+" OR "+missing+")")
}

// keyWasNotRead is true of a stored row whose key no record had.
func (m mergeSQL) keyWasNotRead() string {
	condition := "NOT " + m.in(m.plan.Key, m.delta)
	if m.plan.HasBareKeys() {
		condition += " AND NOT " + m.in(m.plan.Key, m.bareKeys)
	}
	return condition
}

// tombstones is a relation that ends in a WHERE clause.
func (m mergeSQL) tombstones() string { return m.bareKeys + " WHERE " + tombstoneColumn }

// lastTombstones is a relation of the tombstones that no row with their key follows.
func (m mergeSQL) lastTombstones() string {
	if !m.mustChoose() {
		return m.tombstones()
	}
	return m.tombstones() + " AND " + m.isChosen("max")
}

// rowsAndTombstones is a relation with the key and the position of each row and tombstone read.
func (m mergeSQL) rowsAndTombstones() string {
	if !m.plan.Tombstones {
		return m.delta
	}
	return fmt.Sprintf("(SELECT %[1]s, %[2]s FROM %[3]s UNION ALL SELECT %[1]s, %[2]s FROM %[4]s)",
		m.keyList(), chsql.OrderColumn, m.delta, m.tombstones())
}
