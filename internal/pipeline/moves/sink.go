package moves

import (
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/spill"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// heldEvents is what the sinks of one read of the source were given.
type heldEvents struct {
	// byKey goes by the hash of each key.
	byKey spill.Groups
	count atomic.Int64
}

// sink is a convert.PlaceSink that holds one worker's rows and bare keys back.
type sink struct {
	convert.Discard
	held       *heldEvents
	iterations *iterations
	// rowKey indexes the key's columns in a row, and bareKey in a bare key.
	rowKey, bareKey []int

	// next is the record at hand.
	next      event
	isDeleted bool
	// noted is what iterations has been told of the iteration of the last record.
	noted   given
	entries spill.Entries
	count   int64
	// key and value are scratch space.
	key, value []byte
}

func newSink(plan warehouse.Plan, held *heldEvents, all *iterations) *sink {
	s := &sink{Discard: convert.NewDiscard(plan), held: held, iterations: all, rowKey: plan.Key}
	for i := range plan.Key {
		s.bareKey = append(s.bareKey, i)
	}
	return s
}

func (s *sink) Describe(d convert.Description) {
	if d.Place.Iteration != s.next.place.Iteration {
		s.noted = 0
	}
	s.next.place, s.next.edit, s.isDeleted = d.Place, d.Edit, d.IsDeleted
}

func (s *sink) note(kind given) {
	if s.noted&kind == 0 {
		s.noted |= kind
		s.iterations.note(s.next.place.Iteration, kind)
	}
}

func (s *sink) Added(_ warehouse.RowHash, at record.Position, origin chclient.Origin) {
	s.note(gaveRows)
	rows, _ := s.Blocks()
	s.next.kind, s.next.at, s.next.origin = rowKind, at, origin
	s.next.row = rows.AppendWholeRow(s.next.row[:0], 0)
	s.hold(rows, s.rowKey)
}

func (s *sink) AddedBareKey(at record.Position, origin chclient.Origin) {
	s.next.kind, s.next.at, s.next.origin = rejectedKind, at, origin
	s.next.row = s.BareKeys().AppendWholeRow(s.next.row[:0], 0)
	switch isTombstone := s.next.row[len(s.next.row)-1] != 0; {
	case s.isDeleted:
		s.next.kind = deletedKind
		s.note(gaveDeletions)
	case isTombstone:
		s.next.kind = droppedKind
	}
	s.hold(s.BareKeys(), s.bareKey)
}

// hold takes the event at hand, whose row is the only one in the block, and empties that.
func (s *sink) hold(block *record.Block, keyColumns []int) {
	s.key = block.AppendRow(s.key[:0], 0, keyColumns)
	block.Reset()
	hash := warehouse.KeyHash(xxh3.Hash128(s.key).Bytes())
	s.value = s.next.appendTo(s.value[:0])
	s.entries.Add(hash[:], s.value)
	s.count++
}

func (s *sink) Flush() error {
	s.held.count.Add(s.count)
	s.count = 0
	return s.held.byKey.Add(&s.entries)
}
