package warehouse

import (
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// Each iteration and each parent has a watermark of its own. When a record moves from one to another, the first may go
// on sending its last copy. The order of reading cannot tell that this is outdated, and EditedAt can.

// editedAtType can be null, whatever the column's type.
func (p Plan) editedAtType() *record.Type { return p.Columns[*p.EditedAt].Type.OrNull() }

func (p Plan) editedAt() string {
	return chsql.Cast(chsql.QuoteIdent(p.Columns[*p.EditedAt].Name), p.editedAtType().String())
}

// storedEditedAt is null for a time in the future, so that the source can correct it.
func (p Plan) storedEditedAt() string {
	if !p.Columns[*p.EditedAt].Type.IsTime() {
		return p.editedAt()
	}
	return fmt.Sprintf("if(%[1]s <= now(), %[1]s, NULL)", p.editedAt())
}

func (m mergeSQL) storedMayOutdate() bool { return m.plan.StoredCounts && m.stored != "" }

// lastNotOutdated gives, for each key, the position of the last row that no other outdates.
func (m mergeSQL) lastNotOutdated() string {
	const version = "SELECT %s, %s AS _pagehouse_at, %s AS _pagehouse_edit FROM %s"
	versions := fmt.Sprintf(version, m.keyList(), chsql.OrderColumn, m.plan.editedAt(), m.delta)
	if m.storedMayOutdate() {
		stored := fmt.Sprintf(version, m.keyList(), "NULL", m.plan.storedEditedAt(), m.storedWithReadKeys())
		versions += " UNION ALL " + stored
	}
	return fmt.Sprintf(`SELECT assumeNotNull(max(_pagehouse_at)) FROM (
		SELECT *, max(_pagehouse_edit) OVER (PARTITION BY %[1]s) AS _pagehouse_newest FROM (%[2]s))
	WHERE _pagehouse_at IS NOT NULL AND NOT ifNull(_pagehouse_edit < _pagehouse_newest, false) GROUP BY %[1]s`,
		m.keyList(), versions)
}
