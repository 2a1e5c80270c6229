package moves

import (
	"encoding/binary"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// The first byte of each value in a key's group says what it is.
const (
	rowKind byte = iota
	// deletedKind and droppedKind are the tombstones, of deleted_when and of a filter.
	deletedKind
	droppedKind
	// rejectedKind is the bare key of a record that does not fit.
	rejectedKind
	// entryKind is no event, but the key's entry.
	entryKind
	// doubtedKind is a tombstone that holds unless the key is found in a second read.
	doubtedKind
)

// An event is what one record said of a key.
type event struct {
	kind   byte
	place  extract.Place
	edit   watermark.Edit
	at     record.Position
	origin chclient.Origin
	// row is the whole row or bare key, in the RowBinary format.
	row []byte
}

func (e event) appendTo(dst []byte) []byte {
	isKnown := uint64(0)
	if e.edit.IsKnown {
		isKnown = 1
	}
	dst = append(dst, e.kind)
	for _, number := range [...]uint64{
		e.place.Iteration, e.place.ID, isKnown, uint64(e.edit.Whole), uint64(e.edit.Nanos),
		e.at.Read, e.at.Row, uint64(e.origin.Iteration), uint64(e.origin.Window),
	} {
		dst = binary.AppendUvarint(dst, number)
	}
	return append(dst, e.row...)
}

// decodeEvent undoes appendTo. The event's row points into encoded.
func decodeEvent(encoded []byte) event {
	rest := encoded[1:]
	next := func() uint64 {
		number, size := binary.Uvarint(rest)
		rest = rest[size:]
		return number
	}
	e := event{kind: encoded[0], place: extract.Place{Iteration: next(), ID: next()}}
	e.edit = watermark.Edit{IsKnown: next() == 1, Whole: int64(next()), Nanos: int(next())}
	e.at = record.Position{Read: next(), Row: next()}
	e.origin = chclient.Origin{Iteration: uint32(next()), Window: uint32(next())}
	e.row = rest
	return e
}
