package moves

import "slices"

// A group is all that is known of one key. It points into the values that filled it.
type group struct {
	key      []byte
	entry    entry
	hasEntry bool
	// events holds the rows and tombstones, as compareByPlace sorts them.
	events            []event
	rejected, doubted *event
}

func (g *group) fill(key []byte, values [][]byte) {
	*g = group{key: key, events: g.events[:0]}
	for _, value := range values {
		switch value[0] {
		case entryKind:
			g.entry, g.hasEntry = decodeEntry(value[1:]), true
		case rejectedKind:
			g.rejected = new(decodeEvent(value))
		case doubtedKind:
			g.doubted = new(decodeEvent(value))
		default:
			g.events = append(g.events, decodeEvent(value))
		}
	}
	slices.SortFunc(g.events, compareByPlace)
}

func (g *group) hasRows() bool {
	return slices.ContainsFunc(g.events, func(e event) bool { return e.kind == rowKind })
}

// isRejectedElsewhere reports whether an event, which may be nil, is the tombstone of a record that another place has.
func (g *group) isRejectedElsewhere(e *event) bool {
	return g.rejected != nil && e != nil && e.kind != rowKind && e.place != g.rejected.place
}
