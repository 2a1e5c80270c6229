package warehouse

import (
	"context"
	"fmt"
	"strings"
)

// uniqueRows keeps one row of each key. It is right only if conflictQuery finds nothing.
func (m mergeSQL) uniqueRows() string { return m.delta + " LIMIT 1 BY " + m.keyList() }

// conflictQuery gives the text of a key that different rows of the delta have, or no row.
func (m mergeSQL) conflictQuery() string {
	return fmt.Sprintf("SELECT toString(tuple%[1]s) FROM %[2]s GROUP BY %[1]s HAVING min(%[3]s) != max(%[3]s) LIMIT 1",
		m.key(), m.delta, m.rowHash())
}

// checkConflicts fails if the delta has different rows with one key.
func (l *Load) checkConflicts(ctx context.Context, sql mergeSQL) error {
	var key string
	if err := l.conn.QueryRow(ctx, sql.conflictQuery(), &key); err != nil || key == "" {
		return err
	}
	return KeyConflict(l.plan.keyNames(), key)
}

// KeyConflict is the error for two different records with one key.
func KeyConflict(key []string, value string) error {
	return fmt.Errorf("two different records have the key (%s) = %.200s. Add the column that tells them apart to key, "+
		`or set mode = "upsert" to keep the last one read`, strings.Join(key, ", "), value)
}
