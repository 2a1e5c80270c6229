package record

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// Column says how JSON values become one column.
type Column struct {
	Name   string
	Type   *Type
	Format string
	// Default stands in for a value that is missing or null.
	Default *string
	NullIf  []string
	// XML is set if the values were XML, where one element and a list of one look alike.
	XML bool
	// CSV says how the values are written if they were cells.
	CSV CSVStyle
	// Hashed is set if the column holds the SHA-256 of each value in its place.
	Hashed bool
	// Matched is set if stored rows are found by the value, which then cannot be NaN.
	Matched bool
	// Field holds the names that lead to an inferred column's value, if a record has shown them.
	Field []string
}

// Refusal says which value of a row does not fit its column.
type Refusal struct {
	Column int
	Reason error
}

// IsNull reports whether the value was missing or null.
func (r *Refusal) IsNull() bool {
	return r.Reason == errNull //nolint:errorlint // A wrapped one is about a null inside the value.
}

// Block is rows on their way to a table. It serves one goroutine.
type Block struct {
	fields []field
	rows   int
}

type field struct {
	column Column
	buffer buffer
	// substitutes is set if the column has a default or null_if.
	substitutes bool
	// fallback stands in for a value that is missing or means null.
	fallback []byte
}

// NewBlock returns an empty block.
func NewBlock(columns []Column) *Block {
	b := &Block{fields: make([]field, len(columns))}
	for i, c := range columns {
		f := field{column: c, buffer: newBuffer(c.Type, dialect{c.Format, c.XML, c.Matched}), fallback: null}
		if c.Hashed {
			f.buffer = &hashingBuffer{buffer: f.buffer}
		}
		f.substitutes = c.Default != nil || len(c.NullIf) > 0
		if c.Default != nil {
			f.fallback = Literal(c.Type, *c.Default)
		}
		f.readCells()
		b.fields[i] = f
	}
	return b
}

// Literal is the JSON value that text from a configuration stands for in a column of this type.
func Literal(t *Type, text string) []byte {
	if t.IsComposite() && jsonpath.Valid([]byte(text)) {
		return jsonpath.AppendCompact(nil, []byte(text))
	}
	return jsonpath.AppendQuoted(nil, []byte(text))
}

// CheckText reports whether a column's value or default fits its type.
func CheckText(t *Type, format, text string) error {
	if err := newBuffer(t, dialect{format: format}).add(Literal(t, text)); err != nil {
		if errors.Is(err, errNull) {
			err = errNull
		}
		return fmt.Errorf("%q does not fit %s: %w", text, t, err)
	}
	return nil
}

// Add appends a row of valid JSON values, nil for a missing one. A refused row leaves no trace.
func (b *Block) Add(values [][]byte) *Refusal {
	fields := b.fields
	for i, value := range values[:len(fields)] {
		f := &fields[i]
		if value == nil || f.meansNull(value) {
			value = f.fallback
		}
		if err := f.buffer.add(value); err != nil {
			b.truncate(b.rows)
			return &Refusal{Column: i, Reason: err}
		}
	}
	b.rows++
	return nil
}

// meansNull is kept small enough to inline, since most columns substitute nothing.
func (f *field) meansNull(value []byte) bool { return f.substitutes && f.column.meansNull(value) }

func (c *Column) meansNull(value []byte) bool {
	blankIsNull := isBlank(value) && !c.Type.holdsBlank()
	if value[0] == 'n' || blankIsNull {
		return true
	}
	if len(c.NullIf) == 0 {
		return false
	}
	text, err := scalarText(value)
	if err != nil {
		text = jsonpath.AppendCompact(nil, value)
	}
	return slices.Contains(c.NullIf, string(text))
}

// Rows counts the rows.
func (b *Block) Rows() int { return b.rows }

// Reset empties the block and keeps its memory.
func (b *Block) Reset() { b.truncate(0) }

func (b *Block) truncate(rows int) {
	for i := range b.fields {
		b.fields[i].buffer.truncate(rows)
	}
	b.rows = rows
}

// AppendRow appends some columns of a row in ClickHouse's RowBinary format, JSON as a String.
func (b *Block) AppendRow(dst []byte, row int, columns []int) []byte {
	for _, i := range columns {
		dst = b.fields[i].buffer.appendRow(dst, row)
	}
	return dst
}

// Input is the block as ch-go sends it. It follows the block's contents.
func (b *Block) Input() proto.Input {
	input := make(proto.Input, len(b.fields))
	for i := range b.fields {
		f := &b.fields[i]
		data := &wireColumn{block: b, field: f, name: proto.ColumnType(f.column.Type.wireName())}
		input[i] = proto.InputColumn{Name: f.column.Name, Data: data}
	}
	return input
}

// wireColumn lets ch-go send a field's buffer as it is.
type wireColumn struct {
	block *Block
	field *field
	name  proto.ColumnType
}

func (c *wireColumn) Type() proto.ColumnType { return c.name }
func (c *wireColumn) Rows() int              { return c.block.rows }

func (c *wireColumn) EncodeState(b *proto.Buffer) { c.field.column.Type.encodeState(b) }

// encodeState announces that each JSON value comes as text.
func (t *Type) encodeState(b *proto.Buffer) {
	if t.kind == kindJSON {
		b.PutUInt64(proto.JSONStringSerializationVersion)
	}
	for _, inner := range t.inner {
		inner.encodeState(b)
	}
}

func (c *wireColumn) EncodeColumn(b *proto.Buffer) {
	for _, chunk := range c.field.buffer.chunks(nil) {
		b.PutRaw(chunk)
	}
}

func (c *wireColumn) WriteColumn(w *proto.Writer) {
	for _, chunk := range c.field.buffer.chunks(nil) {
		w.ChainWrite(chunk)
	}
}
