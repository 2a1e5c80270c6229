package diff

import (
	"bytes"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// upsertForecast stores the last row of a key, or removes the key if a tombstone comes last.
func upsertForecast(plan warehouse.Plan) forecast {
	compare := comparePositions
	if plan.LatestBy != nil {
		compare = compareRanked
	}
	return func(result *Result, g *group) {
		if len(g.read) == 0 {
			g.countUnread(result)
			return
		}
		if plan.EditedAt != nil && !g.dropOutdated() {
			return
		}
		if last := slices.MaxFunc(g.read, compare); last.where() == tombstone {
			result.Removed.add(len(g.stored), g.key)
		} else {
			g.countStoring(result, last)
		}
	}
}

// dropOutdated drops what was read of a key if a row of it was edited later, and reports whether anything is left.
func (g *group) dropOutdated() bool {
	var newest []byte
	for _, refs := range [][]rowRef{g.read, g.stored} {
		for _, ref := range refs {
			if bytes.Compare(ref.rank(), newest) > 0 {
				newest = ref.rank()
			}
		}
	}
	g.read = slices.DeleteFunc(g.read, func(ref rowRef) bool {
		return len(ref.rank()) > 0 && bytes.Compare(ref.rank(), newest) < 0
	})
	return len(g.read) > 0
}
