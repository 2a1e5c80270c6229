package diff

import (
	"cmp"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/spill"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// Sink notes one worker's rows. It is a convert.Sink.
type Sink struct {
	differ                         *Differ
	rowBlock, scopeBlock, keyBlock *record.Block
	discards                       bool
	// filterColumns indexes columns of rowBlock, scopeColumns all of scopeBlock, and keyColumns the key and the flag
	// in keyBlock.
	filterColumns, scopeColumns, keyColumns []int

	// These are handed to the differ at each flush.
	entries, keyEntries spill.Entries
	filter              filter
	// group and ref are scratch space.
	group []byte
	ref   rowRef
}

// NewSink returns a sink. One that discards its rows serves a scan that needs only their sum.
func (d *Differ) NewSink(discards bool) *Sink {
	s := &Sink{differ: d, filterColumns: d.filterColumns(), discards: discards}
	blocks := convert.NewDiscard(d.plan)
	s.rowBlock, s.scopeBlock = blocks.Blocks()
	s.keyBlock = blocks.BareKeys()
	for i := range d.plan.Scope {
		s.scopeColumns = append(s.scopeColumns, i)
	}
	for i := range len(d.plan.Key) + 1 {
		s.keyColumns = append(s.keyColumns, i)
	}
	return s
}

// Blocks returns where rows go, and where parents go under replace_by.
func (s *Sink) Blocks() (rows, scopes *record.Block) { return s.rowBlock, s.scopeBlock }

// Added notes the latest row.
func (s *Sink) Added(hash warehouse.RowHash, at record.Position, origin chclient.Origin) {
	if s.discards {
		return
	}
	plan := &s.differ.plan
	row := s.rowBlock.Rows() - 1
	s.ref = s.ref.reuse(inSource, hash.Value)
	if plan.NeedsReadOrder() {
		s.ref = s.ref.withPosition(at, origin)
	}
	if ranked := cmp.Or(plan.LatestBy, plan.EditedAt); ranked != nil {
		s.ref = s.ref.withRank(s.rowBlock.Rank(row, *ranked))
	}
	switch {
	case len(plan.Scope) > 0:
		s.group = s.rowBlock.AppendRow(s.group[:0], row, plan.Scope)
		s.ref = s.rowBlock.AppendRow(s.ref, row, plan.Key)
	case len(plan.Key) > 0:
		s.group = s.rowBlock.AppendRow(s.group[:0], row, plan.Key)
	default:
		s.group = append(s.group[:0], s.ref.hash()...)
	}
	s.entries.Add(s.group, s.ref)
	s.filter.rows = s.rowBlock.AppendRow(s.filter.rows, row, s.filterColumns)
}

// AddedScope notes the latest parent.
func (s *Sink) AddedScope(at record.Position, origin chclient.Origin) {
	s.group = s.scopeBlock.AppendRow(s.group[:0], 0, s.scopeColumns)
	s.scopeBlock.Reset()
	s.ref = s.ref.reuse(parentRead, 0).withPosition(at, origin)
	s.entries.Add(s.group, s.ref)
	s.filter.parents = append(s.filter.parents, s.group...)
}

// BareKeys returns where bare keys go, if the plan has any.
func (s *Sink) BareKeys() *record.Block { return s.keyBlock }

// AddedBareKey notes the latest bare key.
func (s *Sink) AddedBareKey(at record.Position, origin chclient.Origin) {
	s.group = s.keyBlock.AppendRow(s.group[:0], 0, s.keyColumns)
	key, flag := s.group[:len(s.group)-1], s.group[len(s.group)-1]
	kind := byte(rejected)
	if flag != 0 {
		kind = tombstone
	}
	s.ref = s.ref.reuse(kind, 0).withPosition(at, origin)
	s.keyBlock.Reset()
	s.keyEntries.Add(key, s.ref)
	if len(s.filterColumns) > 0 {
		s.filter.rows = append(s.filter.rows, key...)
	}
}

// Flush hands the notes to the differ, and empties the block.
func (s *Sink) Flush() error {
	if s.rowBlock.Rows() > 0 {
		s.differ.hasRows.Store(true)
	}
	s.rowBlock.Reset()
	s.differ.widenFilter(s.filter)
	s.filter.reset()
	// A bare key names no parent, so it is grouped by key at once.
	if err := s.differ.byRow.Add(&s.keyEntries); err != nil {
		return err
	}
	return s.differ.intake().Add(&s.entries)
}

// Close does nothing.
func (s *Sink) Close() error { return nil }
