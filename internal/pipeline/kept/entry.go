package kept

import (
	"encoding/binary"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// A chunk is a list of entries, each of which starts with one of these.
const (
	// A tag and a row in the RowBinary format follow each of the first three.
	rowEntry byte = iota
	scopeEntry
	bareKeyEntry
	// A length and a message follow each of the others.
	stateEntry
	keyStateEntry
	rejectionEntry
)

// chunkBytes is about the size at which entries that no sink flushes are written.
const chunkBytes = 1 << 20

// appendTag appends where a row was read.
func appendTag(dst []byte, at record.Position, origin chclient.Origin) []byte {
	for _, n := range [...]uint64{at.Read, at.Row, uint64(origin.Iteration), uint64(origin.Window)} {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

func cutTag(src []byte) (at record.Position, origin chclient.Origin, rest []byte) {
	var numbers [4]uint64
	for i := range numbers {
		n, size := binary.Uvarint(src)
		numbers[i], src = n, src[size:]
	}
	at = record.Position{Read: numbers[0], Row: numbers[1]}
	origin = chclient.Origin{Iteration: uint32(numbers[2]), Window: uint32(numbers[3])}
	return at, origin, src
}

func appendMessage(dst, message []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(message))), message...)
}

func cutMessage(src []byte) (message, rest []byte) {
	length, start := binary.Uvarint(src)
	end := start + int(length)
	return src[start:end], src[end:]
}
