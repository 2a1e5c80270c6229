package warehouse

import (
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// readInSeveralWindows is an aggregate that is true if a row comes from a time window after the first.
const readInSeveralWindows = "max(toUInt32(" + chsql.OriginColumn + ")) > 0"

// unseenRows keeps the copies of each row that exceed those stored.
//
// A row that occurs once, in the delta and the table together, is kept. For any other, each iteration counts the
// copies in the window that had the most, since windows overlap. Those copies are put in read order, and as many are
// skipped as the table holds, less those that earlier parts of the load account for.
func (m mergeSQL) unseenRows() string {
	storedHashes := m.storedHashes()
	repeatedHashes := fmt.Sprintf(
		"(SELECT _pagehouse_hash FROM (%s UNION ALL SELECT %s FROM %s) GROUP BY _pagehouse_hash HAVING count() > 1)",
		storedHashes, m.rowHash(), m.delta)
	copiesByWindow := fmt.Sprintf(`SELECT %[1]s AS _pagehouse_hash, %[2]s, groupArray(%[3]s) AS _pagehouse_orders
		FROM %[4]s WHERE _pagehouse_hash IN %[5]s GROUP BY _pagehouse_hash, %[2]s`,
		m.rowHash(), chsql.OriginColumn, chsql.OrderColumn, m.delta, repeatedHashes)
	copiesByIteration := fmt.Sprintf(`SELECT _pagehouse_hash,
		argMax(_pagehouse_orders, length(_pagehouse_orders)) AS _pagehouse_read, toInt64(0) AS _pagehouse_stored
		FROM (%s) GROUP BY _pagehouse_hash, bitShiftRight(%s, 32)`,
		copiesByWindow, chsql.OriginColumn)
	storedCopies := "SELECT _pagehouse_hash, [], toInt64(count()) FROM (" + storedHashes + ") GROUP BY _pagehouse_hash"
	copies, skipped := copiesByIteration+" UNION ALL "+storedCopies, "sum(_pagehouse_stored)"
	if m.journal != nil {
		copies += " UNION ALL " + m.copiesInLoad(repeatedHashes)
		skipped = "greatest(0, sum(_pagehouse_stored) + toInt64(sum(length(_pagehouse_read))))"
	}
	excessCopies := fmt.Sprintf(
		`SELECT arrayJoin(arraySlice(arraySort(groupArrayArray(_pagehouse_read)), 1 + %s))
		FROM (%s) GROUP BY _pagehouse_hash`,
		skipped, copies)
	return fmt.Sprintf("%s WHERE %s NOT IN %s OR %s IN (%s)",
		m.delta, m.rowHash(), repeatedHashes, chsql.OrderColumn, excessCopies)
}

// copiesInLoad is a query that counts the copies in all the parts so far, the delta's included, in the same way as
// those in the delta. It gives them as negative numbers of stored copies.
func (m mergeSQL) copiesInLoad(hashes string) string {
	return fmt.Sprintf(`SELECT _pagehouse_hash, [], -toInt64(max(_pagehouse_copies))
		FROM (SELECT _pagehouse_hash, %[1]s, count() AS _pagehouse_copies FROM %[2]s GROUP BY _pagehouse_hash, %[1]s)
		GROUP BY _pagehouse_hash, bitShiftRight(%[1]s, 32)`,
		chsql.OriginColumn, m.journal.entriesFor(hashes))
}

// storedHashes is a query for the hashes of the stored rows that may equal a row read.
func (m mergeSQL) storedHashes() string {
	query := "SELECT " + m.rowHash() + " AS _pagehouse_hash FROM "
	switch {
	case m.stored == "", m.plan.AllNew:
		return query + m.delta + " WHERE false"
	case len(m.plan.Near) == 0:
		return query + m.stored
	}
	return query + m.stored + " WHERE " + m.in(m.plan.Near, m.delta)
}
