package diff

import (
	"bytes"
	"encoding/binary"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// A rowRef is one row as the differ spills it: where it was seen, and its hash. One made by withPosition goes on to
// say at which position and in which iteration and window it was read.
type rowRef []byte

// Where a row was seen.
const (
	inSource = iota
	inTable
	// inTableReplaced is a stored row that goes unless the source has it.
	inTableReplaced
	// passedOver is a stored row that the source has too, and that a RowSet kept from the sinks.
	passedOver
	// parentRead is no row: the rows of a parent follow it.
	parentRead
	// tombstone and rejected are the two kinds of bare key.
	tombstone
	rejected
)

// The offsets at which the parts of a rowRef end.
const (
	whereEnd     = 1
	hashEnd      = whereEnd + 8
	positionEnd  = hashEnd + 16
	iterationEnd = positionEnd + 4
	windowEnd    = iterationEnd + 4
)

// reuse returns a new reference in this one's memory.
func (r rowRef) reuse(where byte, hash uint64) rowRef {
	return binary.BigEndian.AppendUint64(append(r[:0], where), hash)
}

func (r rowRef) withPosition(at record.Position, origin chclient.Origin) rowRef {
	r = binary.BigEndian.AppendUint64(r, at.Read)
	r = binary.BigEndian.AppendUint64(r, at.Row)
	r = binary.BigEndian.AppendUint32(r, origin.Iteration)
	return binary.BigEndian.AppendUint32(r, origin.Window)
}

// withRank ends a reference with the row's value in the plan's LatestBy or EditedAt, if it has one.
func (r rowRef) withRank(rank uint64, ranked bool) rowRef {
	if !ranked {
		return r
	}
	return binary.BigEndian.AppendUint64(r, rank)
}

// rank is empty if the row has none. Ranks compare as bytes.
func (r rowRef) rank() []byte {
	switch r.where() {
	case inSource:
		return r[windowEnd:]
	case inTable, inTableReplaced:
		return r[hashEnd:]
	}
	return nil
}

// withSlot adds the place of a passed-over row in its RowSet, after its hash.
func (r rowRef) withSlot(slot int) rowRef { return binary.BigEndian.AppendUint32(r, uint32(slot)) }

func (r rowRef) slot() int { return int(binary.BigEndian.Uint32(r[hashEnd:])) }

// compareRanked orders rows by their rank, and then by their position.
func compareRanked(a, b rowRef) int {
	if order := bytes.Compare(a.rank(), b.rank()); order != 0 {
		return order
	}
	return comparePositions(a, b)
}

// comparePositions orders rows as they were read.
func comparePositions(a, b rowRef) int {
	return bytes.Compare(a[hashEnd:positionEnd], b[hashEnd:positionEnd])
}

func (r rowRef) where() byte { return r[0] }

func (r rowRef) markReplaced() { r[0] = inTableReplaced }

func (r rowRef) hash() []byte { return r[whereEnd:hashEnd] }

func (r rowRef) sameRow(other rowRef) bool { return bytes.Equal(r.hash(), other.hash()) }

// after reports whether this row was read later than the other.
func (r rowRef) after(other rowRef) bool { return comparePositions(r, other) > 0 }

func (r rowRef) position() record.Position {
	return record.Position{Read: binary.BigEndian.Uint64(r[hashEnd:]), Row: binary.BigEndian.Uint64(r[hashEnd+8:])}
}

func (r rowRef) iteration() uint32 { return binary.BigEndian.Uint32(r[positionEnd:]) }

func (r rowRef) origin() chclient.Origin {
	return chclient.Origin{Iteration: r.iteration(), Window: binary.BigEndian.Uint32(r[iterationEnd:])}
}
