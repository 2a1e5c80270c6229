package provider

import (
	"sync"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline"
)

// keySamples passes the warnings that quote keys from a refresh to the plan that follows it. Only the plan is shown the
// configuration, which may have begun to hash those keys. Private state would carry them too, but is stored.
type keySamples struct {
	mu      sync.Mutex
	byOwner map[string][]pipeline.Warning
}

// holdBack keeps the warnings that quote keys, and returns the others.
func (s *keySamples) holdBack(owner string, warnings []pipeline.Warning) (others []pipeline.Warning) {
	var held []pipeline.Warning
	for _, w := range warnings {
		if w.QuotesKeys {
			held = append(held, w)
		} else {
			others = append(others, w)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byOwner == nil {
		s.byOwner = map[string][]pipeline.Warning{}
	}
	s.byOwner[owner] = held
	return others
}

// take returns a pipeline's warnings once, and only if the plan stores the key as the state does.
func (s *keySamples) take(owner string, plan, state value) []pipeline.Warning {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.byOwner[owner]
	delete(s.byOwner, owner)
	if state.IsNull() {
		return nil
	}
	for _, name := range []string{"key", "column", "columns", "infer"} {
		if !plan.get(name).Equal(state.get(name).Value) {
			return nil
		}
	}
	return held
}
