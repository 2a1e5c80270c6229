package moves

import (
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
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

	mu sync.Mutex
	// withRows holds the iterations that gave a row.
	withRows map[uint64]bool
}

func (h *heldEvents) noteRowIn(iteration uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.withRows[iteration] = true
}

// sink is a convert.PlaceSink that holds one worker's rows and bare keys back.
type sink struct {
	convert.Discard
	held *heldEvents
	// rowKey indexes the key's columns in a row, and bareKey in a bare key.
	rowKey, bareKey []int

	// next describes the record at hand, and lastWithRow is the iteration of the last row.
	next        event
	lastWithRow uint64
	entries     spill.Entries
	count       int64
	// key and value are scratch space.
	key, value []byte
}

func newSink(plan warehouse.Plan, held *heldEvents) *sink {
	s := &sink{Discard: convert.NewDiscard(plan), held: held, rowKey: plan.Key}
	for i := range plan.Key {
		s.bareKey = append(s.bareKey, i)
	}
	return s
}

func (s *sink) Describe(place extract.Place, edit watermark.Edit) {
	s.next.place, s.next.edit = place, edit
}

func (s *sink) Added(_ warehouse.RowHash, at record.Position, origin chclient.Origin) {
	if iteration := s.next.place.Iteration; iteration != s.lastWithRow {
		s.lastWithRow = iteration
		s.held.noteRowIn(iteration)
	}
	rows, _ := s.Blocks()
	s.next.kind, s.next.at, s.next.origin = rowKind, at, origin
	s.next.row = rows.AppendWholeRow(s.next.row[:0], 0)
	s.hold(rows, s.rowKey)
}

func (s *sink) AddedBareKey(at record.Position, origin chclient.Origin) {
	s.next.kind, s.next.at, s.next.origin = rejectedKind, at, origin
	s.next.row = s.BareKeys().AppendWholeRow(s.next.row[:0], 0)
	if isTombstone := s.next.row[len(s.next.row)-1] != 0; isTombstone {
		s.next.kind = tombstoneKind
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
