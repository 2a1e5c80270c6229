package warehouse

import (
	"context"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// AsPatch returns the plan that brings a table to the same rows as this one would, given only the records of the keys
// that may change, and a tombstone for each key that is gone.
func (p Plan) AsPatch() Plan {
	if p.Write == AddUnique {
		p.Write = Upsert
	}
	p.Tombstones = p.Tombstones || p.Fresh || p.Complete
	p.Fresh, p.Complete = false, false
	return p
}

// CanPatch reports whether AsPatch may stand in for the plan: the table keeps its definition, and the run would leave
// a stored row as it is if the source has one with its hash.
func (s *Stored) CanPatch() bool {
	p := &s.plan
	holdsJSON := slices.ContainsFunc(p.Columns, func(c record.Column) bool { return c.Type.HoldsJSON() })
	keepsRowsAsGiven := s.change.After.IsMergeTree() && !s.change.After.Lossy()
	if holdsJSON || !keepsRowsAsGiven || !s.change.IsEmpty() {
		return false
	}
	if p.Write == AddUnique {
		// A replace writes anew the columns that are not compared.
		return len(p.Compared) == len(p.Columns)
	}
	return p.Write.Replaces() && !p.Fresh && len(p.Scope) == 0
}

// Version changes whenever the table's rows do, and when its parts are merged. It is "" if the server does not tell.
func (s *Stored) Version(ctx context.Context) (string, error) {
	parts, complete, err := readParts(ctx, s.conn, s.table)
	if !complete {
		return "", err
	}
	return parts.digest(), nil
}

// IsUnchanged reports whether the table has the checksum that it had at some Version. It reads the rows only if that
// version is over.
func (s *Stored) IsUnchanged(ctx context.Context, then TableChecksum, version string) (bool, error) {
	current, err := s.Version(ctx)
	if err != nil {
		return false, err
	}
	if version == "" || current != version {
		var now TableChecksum
		err := s.conn.QueryRow(ctx, "SELECT count(), sum("+s.checksumSQL()+") FROM "+s.relation, &now.Rows, &now.Sum)
		return now == then, err
	}
	// A row policy may have hidden rows from the user who summed them.
	rows, err := s.conn.Count(ctx, s.relation)
	return uint64(rows) == then.Rows, err
}

// EachChecksum visits the checksum of every row.
func (s *Stored) EachChecksum(ctx context.Context, visit func(checksum uint64)) error {
	var checksum uint64
	return s.conn.Query(ctx, "SELECT "+s.checksumSQL()+" FROM "+s.relation, func() error {
		visit(checksum)
		return nil
	}, &checksum)
}

// EachWithHash visits at least the rows whose checksum is among the hashes, or every row if there are none.
func (s *Stored) EachWithHash(ctx context.Context, hashes []uint64, visit func(StoredRow) error) error {
	return s.eachWhere(ctx, s.whereHashIn(hashes), visit)
}

// EachWholeRow is EachWithHash for all the plan's columns, in the RowBinary format. They must hold no JSON.
func (s *Stored) EachWholeRow(ctx context.Context, hashes []uint64, visit func(hash uint64, row []byte) error) error {
	sql := "SELECT " + s.checksumSQL() + ", " + chsql.RowBinary(s.plan.Columns) + " FROM " + s.relation
	var hash uint64
	var row []byte
	return s.querySelected(ctx, sql, s.whereHashIn(hashes), func() error { return visit(hash, row) }, &hash, &row)
}

func (s *Stored) whereHashIn(hashes []uint64) string {
	if len(hashes) == 0 {
		return ""
	}
	return " WHERE " + s.checksumSQL() + " IN " + chsql.Tuple(hashes, chsql.Uint)
}

// EachWithRepeatedKey visits at least the rows that share their key with another.
func (s *Stored) EachWithRepeatedKey(ctx context.Context, visit func(StoredRow) error) error {
	key := s.plan.Pick(s.plan.Key)
	names := chsql.ColumnNames(key)
	// As a rule there are none, and counting the keys takes the server less time and memory than grouping them.
	var unique bool
	err := s.conn.QueryRow(ctx, "SELECT toBool(uniqExact("+names+") = count()) FROM "+s.relation, &unique)
	if err != nil || unique {
		return err
	}
	repeated := s.relation + " GROUP BY " + names + " HAVING count() > 1"
	return s.eachWhere(ctx, " WHERE "+chsql.In(key, repeated), visit)
}

// HashableColumns lists the compared columns that EachColumnHash covers.
func (s *Stored) HashableColumns() []int { return s.digester.plain }

// EachColumnHash visits at least the rows with these keys, which are in the RowBinary format. For each of the
// HashableColumns it gives the RowHash.Value of that column alone.
func (s *Stored) EachColumnHash(ctx context.Context, keys [][]byte, visit func(key []byte, hashes []uint64)) error {
	var fields []string
	for _, column := range s.digester.plain {
		fields = append(fields, "xxh3("+s.plan.newComparison([]int{column}).sql()+")")
	}
	sql := "SELECT " + chsql.RowBinary(s.plan.Pick(s.plan.Key)) + ", [" + strings.Join(fields, ", ") + "]" +
		" FROM " + s.relation
	where := s.whereClause([]Selection{{Columns: s.plan.Key, Values: slices.Concat(keys...)}})
	var key []byte
	var hashes []uint64
	return s.querySelected(ctx, sql, where, func() error {
		visit(key, hashes)
		return nil
	}, &key, &hashes)
}
