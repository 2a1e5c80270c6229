package extract

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/fieldpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/spill"
)

// parentSet finds the parents that would give the same requests and the same rows as an earlier one.
type parentSet struct {
	// paths find the values, besides the bound ones, that tell two parents apart.
	paths   []jsonpath.Path
	seen    spill.Set
	scratch []byte
}

func newParentSet(p config.Pipeline, depth int) *parentSet {
	switch {
	case p.Incremental != nil && p.MatchesByKey():
		// A parent that comes again with an edit may have other children, and the watermark may pass that edit.
		return &parentSet{paths: []jsonpath.Path{jsonpath.Nested()}}
	case depth == len(p.Parents)-1:
		return &parentSet{paths: fieldpath.InParents(p)}
	}
	return &parentSet{}
}

// add takes the read that a parent causes, and reports whether it is the first such.
func (s *parentSet) add(child *Read) (isNew bool, err error) {
	// A later pass over the parents is meant to read their children again.
	identity := binary.LittleEndian.AppendUint32(s.scratch[:0], child.Origin.Window)
	identity = binary.LittleEndian.AppendUint32(identity, child.Origin.Iteration)
	for _, name := range slices.Sorted(maps.Keys(child.parameters)) {
		identity = appendSized(identity, []byte(name))
		identity = appendSized(identity, []byte(child.parameters[name]))
	}
	for _, path := range s.paths {
		identity = appendSized(identity, jsonpath.AppendCompact(nil, jsonpath.Raw(path.Get(child.Parent))))
	}
	s.scratch = identity
	return s.seen.Add(xxh3.Hash128(identity).Bytes())
}

func (s *parentSet) close() { s.seen.Close() }
