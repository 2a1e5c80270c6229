package moves

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// iterationsKey has the entry that holds what the iterations have given.
var iterationsKey warehouse.KeyHash

// given is a set of kinds of record.
type given uint8

const (
	gaveRows given = 1 << iota
	gaveDeletions
)

// iterations knows what each iteration has ever given, and so which of them are lists of deleted records.
type iterations struct {
	mu    sync.Mutex
	given map[uint64]given
}

// note may be called concurrently.
func (n *iterations) note(iteration uint64, kinds given) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.given == nil {
		n.given = map[uint64]given{}
	}
	n.given[iteration] |= kinds
}

// deletionLists returns those that exist to report what the others have lost: they have given only deletions, and no
// iteration with rows reports its own.
func (n *iterations) deletionLists() map[uint64]bool {
	if slices.Contains(slices.Collect(maps.Values(n.given)), gaveRows|gaveDeletions) {
		return nil
	}
	lists := map[uint64]bool{}
	for iteration, kinds := range n.given {
		lists[iteration] = kinds == gaveDeletions
	}
	return lists
}

func (n *iterations) encode() []byte {
	encoded, _ := json.Marshal(n.given) // Plain numbers cannot fail.
	return encoded
}

// merge adds what encode returned in an earlier run. It passes over a text that cannot be read.
func (n *iterations) merge(encoded []byte) {
	var earlier map[uint64]given
	if err := json.Unmarshal(encoded, &earlier); err != nil {
		return
	}
	for iteration, kinds := range earlier {
		n.note(iteration, kinds)
	}
}
