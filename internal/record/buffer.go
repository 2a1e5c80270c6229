package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// A buffer holds one column's values as ClickHouse's Native format lays them out.
type buffer interface {
	// add appends one valid JSON value. After an error the buffer must be truncated.
	add(value []byte) error
	// addZero appends the filler that lies beneath a null.
	addZero()
	truncate(rows int)
	// appendRow appends one value in the RowBinary format.
	appendRow(dst []byte, row int) []byte
	// readRow adds the value that appendRow wrote at the start of src, and returns the rest.
	readRow(src []byte) []byte
	addHashes(weightedSums)
	// chunks appends the pieces of the Native encoding, which stay the buffer's own.
	chunks(dst [][]byte) [][]byte
}

// dialect is how a column's values are spelt.
type dialect struct {
	format string
	xml    bool
	// refusesNaN is set for a value that must equal itself.
	refusesNaN bool
}

var (
	errNull      = errors.New("the type is not Nullable")
	errSurrogate = errors.New("it holds half of a UTF-16 surrogate pair, which UTF-8 cannot hold")
	null         = []byte("null")
)

func newBuffer(t *Type, d dialect) buffer {
	switch t.kind {
	case kindString:
		return &stringBuffer{}
	case kindJSON:
		return &jsonBuffer{}
	case kindLowCardinality:
		// The server builds the dictionary.
		return newBuffer(t.inner[0], d)
	case kindNullable:
		return &nullableBuffer{inner: newBuffer(t.inner[0], d), blankIsNull: !t.holdsBlank()}
	case kindArray:
		return &arrayBuffer{inner: newBuffer(t.inner[0], d), xml: d.xml}
	case kindMap:
		return &mapBuffer{keys: newBuffer(t.inner[0], d), values: newBuffer(t.inner[1], d), xml: d.xml}
	case kindTuple:
		b := &tupleBuffer{names: t.names, values: make([][]byte, len(t.inner))}
		for _, inner := range t.inner {
			b.elements = append(b.elements, newBuffer(inner, d))
		}
		return b
	}
	return newFixedBuffer(t, d)
}

func newFixedBuffer(t *Type, d dialect) *fixedBuffer {
	b := &fixedBuffer{size: t.size, put: t.encoder(d.format), xml: d.xml, zero: make([]byte, t.size)}
	if t.kind == kindFloat && d.refusesNaN {
		b.put = putComparableFloat
	}
	b.verbatim = t.kind == kindFixedString || t.kind == kindEnum
	if t.kind == kindEnum {
		// Zero may be no member, and would break later reads.
		name, _, _ := CutQuoted(t.arguments[0])
		putInteger(b.zero, uint64(t.enum[name]))
	}
	return b
}

// fixedBuffer holds values of one width.
type fixedBuffer struct {
	data []byte
	size int
	put  encoder
	// verbatim is set where any text can be a value, so that escapes and space must be dealt with first.
	verbatim bool
	xml      bool
	zero     []byte
}

func (b *fixedBuffer) add(value []byte) error {
	start := len(b.data)
	b.data = slices.Grow(b.data, b.size)[:start+b.size]
	dst, text := b.data[start:], value
	if value[0] == '"' {
		text = value[1 : len(value)-1]
	}
	// Most values need no unescaping or trimming, so the text is tried as it is first.
	if !b.verbatim && b.put(dst, text) == nil {
		return nil
	}
	text, err := ScalarText(value, b.xml)
	if err != nil {
		return err
	}
	if !b.verbatim {
		text = bytes.TrimSpace(text)
	}
	return b.put(dst, text)
}

var xmlText, xmlOwnText = jsonpath.Field(jsonpath.XMLText), jsonpath.Field(jsonpath.XMLOwnText)

// ScalarText is the text of a string, or the spelling of a number or a boolean.
// That of an XML element does not depend on whether it has attributes or elements beside it.
func ScalarText(value []byte, xml bool) ([]byte, error) {
	if xml && value[0] == '{' {
		if own := jsonpath.Raw(xmlOwnText.Get(value)); own != nil {
			value = own
		} else if inner := jsonpath.Raw(xmlText.Get(value)); inner != nil {
			value = inner
		}
	}
	return scalarText(value)
}

func scalarText(value []byte) ([]byte, error) {
	switch value[0] {
	case 'n':
		return nil, errNull
	case '{':
		return nil, errors.New("it is an object. A String column holds its JSON text")
	case '[':
		return nil, errors.New("it is an array. Use an Array type, or a String for its JSON text")
	case '"':
		if bytes.IndexByte(value, '\\') < 0 {
			return value[1 : len(value)-1], nil
		}
		text, exact := jsonpath.AppendText(nil, value)
		if !exact {
			return nil, errSurrogate
		}
		return text, nil
	}
	return value, nil
}

func (b *fixedBuffer) addZero()          { b.data = append(b.data, b.zero...) }
func (b *fixedBuffer) truncate(rows int) { b.data = b.data[:rows*b.size] }

func (b *fixedBuffer) appendRow(dst []byte, row int) []byte {
	return append(dst, b.data[row*b.size:(row+1)*b.size]...)
}

func (b *fixedBuffer) chunks(dst [][]byte) [][]byte { return append(dst, b.data) }

// stringBuffer holds texts, each after its length.
type stringBuffer struct {
	data    []byte
	ends    ends
	scratch []byte
}

func (b *stringBuffer) add(value []byte) error {
	switch value[0] {
	case '"':
		if bytes.IndexByte(value, '\\') < 0 {
			value = value[1 : len(value)-1]
			break
		}
		var exact bool
		b.scratch, exact = jsonpath.AppendText(b.scratch[:0], value)
		if !exact {
			return errSurrogate
		}
		value = b.scratch
	case 'n':
		return errNull
	case '{', '[':
		b.scratch = jsonpath.AppendCompact(b.scratch[:0], value)
		value = b.scratch
	}
	b.addText(value)
	return nil
}

func (b *stringBuffer) addText(text []byte) {
	b.data = append(binary.AppendUvarint(b.data, uint64(len(text))), text...)
	b.ends = append(b.ends, len(b.data))
}

func (b *stringBuffer) addZero() { b.addText(nil) }

func (b *stringBuffer) truncate(rows int) {
	b.data, b.ends = b.data[:b.ends.start(rows)], b.ends[:rows]
}

func (b *stringBuffer) appendRow(dst []byte, row int) []byte {
	return append(dst, b.data[b.ends.start(row):b.ends[row]]...)
}

func (b *stringBuffer) chunks(dst [][]byte) [][]byte { return append(dst, b.data) }

// ends holds where each row ends.
type ends []int

func (e ends) start(row int) int {
	if row == 0 {
		return 0
	}
	return e[row-1]
}

type nullableBuffer struct {
	nulls       []byte
	inner       buffer
	blankIsNull bool
}

func isBlank(value []byte) bool { return len(value) == 2 && value[0] == '"' }

func (b *nullableBuffer) add(value []byte) error {
	blankNull := b.blankIsNull && isBlank(value)
	if value[0] == 'n' || blankNull {
		b.addZero()
		return nil
	}
	b.nulls = append(b.nulls, 0)
	return b.inner.add(value)
}

func (b *nullableBuffer) addZero() {
	b.nulls = append(b.nulls, 1)
	b.inner.addZero()
}

func (b *nullableBuffer) truncate(rows int) {
	b.nulls = b.nulls[:rows]
	b.inner.truncate(rows)
}

func (b *nullableBuffer) appendRow(dst []byte, row int) []byte {
	dst = append(dst, b.nulls[row])
	if b.nulls[row] == 1 {
		return dst
	}
	return b.inner.appendRow(dst, row)
}

func (b *nullableBuffer) chunks(dst [][]byte) [][]byte { return b.inner.chunks(append(dst, b.nulls)) }
