package warehouse

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// Stored reads a table's rows as a plan would see them. It writes nothing.
type Stored struct {
	conn     *chclient.Client
	table    chsql.TableName
	plan     Plan
	digester *Digester
	change   schema.Change
	relation string
}

// Stored returns a reader of a table's rows.
func (c *Client) Stored(table *catalog.Table, plan Plan) *Stored {
	change := plan.change(table, catalog.Database{Name: table.Name.Database})
	relation := plan.currentRows(plan.storedRows(table.Name, change))
	return &Stored{
		conn: c.conn, table: table.Name, plan: plan, digester: plan.NewDigester(), change: change, relation: relation,
	}
}

// Holds reports whether the table is known to hold exactly the rows with this sum, byte for byte.
func (s *Stored) Holds(ctx context.Context, sum Sum) (bool, error) {
	if len(s.digester.json) > 0 {
		return false, nil
	}
	var stored Sum
	sql := "SELECT count(), sum(xxh3(" + chsql.RowBinary(s.plan.Pick(s.digester.plain)) + ")) FROM " + s.relation
	err := s.conn.QueryRow(ctx, sql, &stored.Rows, &stored.Bytes)
	return stored.Rows == sum.Rows && stored.Bytes == sum.Bytes, err
}

// Selection picks the rows whose values in some columns are among Values, which are in the RowBinary format.
type Selection struct {
	Columns []int
	Values  []byte
}

// StoredRow is valid during its visit only. Key and Scope are in the RowBinary format.
type StoredRow struct {
	Key, Scope []byte
	// EditedAt is the rank of the plan's column of that name, if IsRanked is set.
	EditedAt uint64
	IsRanked bool
	// Value is that of RowHash. Checksum leaves out any JSON columns.
	Value, Checksum uint64
}

// Each visits at least the rows that any of the selections picks, or every row if there is no selection.
func (s *Stored) Each(ctx context.Context, selections []Selection, visit func(StoredRow) error) error {
	return s.eachWhere(ctx, s.whereClause(selections), visit)
}

func (s *Stored) eachWhere(ctx context.Context, where string, visit func(StoredRow) error) error {
	decoder := newRowDecoder(s.digester, s.plan.Pick(s.digester.json))
	var packed []byte
	if s.plan.StoredCounts {
		decoder.editedAt = s.plan.editedAtType()
	}
	visitPacked := func() error { return visit(decoder.decode(packed)) }
	return s.querySelected(ctx, s.packedRowsQuery(), where, visitPacked, &packed)
}

// querySelected runs a query with a WHERE clause or, if the server would not take that, on all the rows.
// The targets are the driver's, as in chclient's Query.
func (s *Stored) querySelected(ctx context.Context, sql, where string, visit func() error, targets ...any) error {
	if where != "" && s.conn.Accepts(where) {
		err := s.conn.Query(ctx, sql+where, visit, targets...)
		// A selection needs a grant that is optional.
		if !chclient.HasCode(err, chclient.CodeAccessDenied) {
			return err
		}
	}
	return s.conn.Query(ctx, sql, visit, targets...)
}

// packedRowsQuery gives each row as one string, because the driver is slow to scan columns. The string has the plain
// hash, the checksum and then, each after its length, the key, the scope, EditedAt and the text of every JSON column.
func (s *Stored) packedRowsQuery() string {
	key := chsql.RowBinary(s.plan.Pick(s.plan.Key))
	scope := chsql.RowBinary(s.plan.Pick(s.plan.Scope))
	editedAt := "''"
	if s.plan.StoredCounts {
		editedAt = chsql.Pack(s.plan.storedEditedAt())
	}
	fields := []string{"xxh3(" + s.digester.comparison.sql() + ")", s.checksumSQL(), key, scope, editedAt}
	for _, c := range s.plan.Pick(s.digester.json) {
		fields = append(fields, "ifNull(toJSONString("+chsql.QuoteIdent(c.Name)+"), 'null')")
	}
	return "SELECT " + chsql.Pack(strings.Join(fields, ", ")) + " FROM " + s.relation
}

func (s *Stored) whereClause(selections []Selection) string {
	if len(selections) == 0 {
		return ""
	}
	var conditions []string
	for _, selection := range selections {
		condition := "false"
		if len(selection.Values) > 0 {
			columns := s.plan.Pick(selection.Columns)
			condition = chsql.GlobalIn(columns, chsql.LiteralRows(columns, selection.Values))
		}
		conditions = append(conditions, condition)
	}
	return " WHERE " + strings.Join(conditions, " OR ")
}

// rowDecoder reads the strings of packedRowsQuery.
type rowDecoder struct {
	digester *Digester
	// editedAt is the type of that field, or nil if it is empty.
	editedAt *record.Type
	// block converts the JSON columns, all of which are listed in jsonColumns.
	block       *record.Block
	jsonColumns []int
	fields      [][]byte
}

func newRowDecoder(digester *Digester, jsonColumns []record.Column) *rowDecoder {
	d := &rowDecoder{digester: digester, fields: make([][]byte, 3+len(jsonColumns))}
	var bare []record.Column
	for i, c := range jsonColumns {
		d.jsonColumns = append(d.jsonColumns, i)
		bare = append(bare, record.Column{Name: c.Name, Type: c.Type})
	}
	d.block = record.NewBlock(bare)
	return d
}

func (d *rowDecoder) decode(packed []byte) StoredRow {
	rest := packed[16:]
	for i := range d.fields {
		size, start := binary.Uvarint(rest)
		end := start + int(size)
		d.fields[i] = rest[start:end]
		rest = rest[end:]
	}
	row := StoredRow{Key: d.fields[0], Scope: d.fields[1]}
	row.Value = binary.LittleEndian.Uint64(packed)
	row.Checksum = binary.LittleEndian.Uint64(packed[8:])
	if d.editedAt != nil {
		row.EditedAt, row.IsRanked = d.editedAt.Rank(d.fields[2])
	}
	documents := d.fields[3:]
	if len(documents) == 0 || slices.ContainsFunc(documents, invalidJSON) {
		return row
	}
	// The converter has one spelling for a JSON value. A row that it refuses equals no row of the source.
	d.block.Reset()
	if d.block.Add(documents) == nil {
		row.Value = d.digester.addJSON(row.Value, d.block, 0, d.jsonColumns)
	}
	return row
}

func invalidJSON(text []byte) bool { return !jsonpath.Valid(text) }

// KeyTexts spells keys, given in the RowBinary format, for people.
func (s *Stored) KeyTexts(ctx context.Context, keys [][]byte) ([]string, error) {
	columns := s.plan.Pick(s.plan.Key)
	// In parentheses, several columns are a tuple and one is itself.
	sql := "SELECT groupArray(toString((" + chsql.ColumnNames(columns) + "))) FROM " +
		chsql.LiteralRows(columns, slices.Concat(keys...))
	var texts []string
	err := s.conn.QueryRow(ctx, sql, &texts)
	if chclient.HasCode(err, chclient.CodeAccessDenied) {
		return []string{"(shown with the grant CREATE TEMPORARY TABLE)"}, nil
	}
	return texts, err
}
