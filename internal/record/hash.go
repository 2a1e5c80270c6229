package record

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// HashLength is the number of hex digits in a hashed value.
const HashLength = 2 * sha256.Size

// hashingBuffer gives another buffer the SHA-256 of each value, in lower-case hex. What is hashed is the text that a
// String column would hold, with the members of each object sorted, since their order is no part of the value.
type hashingBuffer struct {
	buffer
	plain          stringBuffer
	sorted, quoted []byte
}

func (b *hashingBuffer) add(value []byte) error {
	if value[0] == 'n' {
		return b.buffer.add(value)
	}
	if value[0] == '{' || value[0] == '[' {
		b.sorted = jsonpath.AppendSorted(b.sorted[:0], value)
		value = b.sorted
	}
	b.plain.truncate(0)
	if err := b.plain.add(value); err != nil {
		return err
	}
	_, lengthSize := binary.Uvarint(b.plain.data)
	sum := sha256.Sum256(b.plain.data[lengthSize:])
	b.quoted = append(hex.AppendEncode(append(b.quoted[:0], '"'), sum[:]), '"')
	return b.buffer.add(b.quoted)
}

// HoldsHash reports whether a column of this type gives a hash back as it was stored.
func (t *Type) HoldsHash() bool {
	s := t.scalar()
	return s.kind == kindString || (s.kind == kindFixedString && s.size == HashLength)
}
