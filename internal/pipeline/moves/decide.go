package moves

import (
	"cmp"
	"slices"
)

// A decision is what becomes of one key.
type decision struct {
	entry entry
	// winner is the row to store or the tombstone that removes the key. It is nil if the table stays as it is.
	winner *event
	// isDoubted is set if the winner is a tombstone that holds only if none of the entry's places still has the key.
	isDoubted bool
}

// rules say what a source's tombstones mean.
type rules struct {
	// withRows holds the iterations that have ever given a row. Any other exists to report what those have lost,
	// so its tombstones count for every place.
	withRows map[uint64]bool
	// placesMissEdits is set if a place need not be read when one of its records changes.
	placesMissEdits bool
}

// decide takes the rows and tombstones of a key, as compareByPlace sorts them.
func (r rules) decide(stored entry, events []event) decision {
	d := decider{rules: r, stored: stored, entry: stored.clone()}
	d.noteLatestEdit(events)
	if stored.Edit.IsBefore(d.entry.Edit) {
		for _, place := range slices.Backward(stored.In) {
			d.entry.outdate(place)
		}
	}
	for len(events) > 0 {
		count := 1
		for count < len(events) && events[count].place == events[0].place {
			count++
		}
		d.takePlace(events[:count])
		events = events[count:]
	}
	return d.conclude()
}

// decideDoubted takes the entry and the tombstone of a doubted decision, and the key's events in a read from initial of
// the entry's places. A row that the read has found takes the tombstone's place.
func (r rules) decideDoubted(doubted entry, tombstone event, found []event) decision {
	d := r.decide(entry{Edit: doubted.Edit, Left: doubted.Left}, found)
	winner := tombstone
	winner.kind = tombstoneKind
	if d.winner != nil && d.winner.kind == rowKind {
		winner.kind, winner.row = rowKind, d.winner.row
	}
	return decision{entry: d.entry, winner: &winner}
}

type decider struct {
	rules         rules
	stored, entry entry
	// These were read last of their kind, among the events that are their places' last. A deletion is a tombstone
	// that counts for every place.
	row, tombstone, deletion *event
	// othersMayBeStale is set if a tombstone suggests that the entry's places have lost the key without saying so.
	othersMayBeStale bool
}

// noteLatestEdit goes by the rows alone.
func (d *decider) noteLatestEdit(events []event) {
	for _, e := range events {
		if e.kind == rowKind && e.edit.IsKnown && !e.edit.IsBefore(d.entry.Edit) {
			d.entry.Edit = e.edit
		}
	}
}

// takePlace takes the events of one place, in the order of reading. The last that is not outdated counts.
func (d *decider) takePlace(events []event) {
	place := events[0].place
	hadKey := d.stored.isIn(place.ID)
	var last *event
	for i, e := range events {
		hadKey = hadKey || e.kind == rowKind
		switch {
		case !e.edit.IsBefore(d.entry.Edit):
			last = &events[i]
		case e.kind == rowKind && !d.entry.isIn(place.ID):
			d.entry.outdate(place.ID)
		}
	}
	if last == nil {
		return
	}
	// A tombstone that is plainly later than every row, from where the key has never been, is no half of a move.
	isLaterElsewhere := !hadKey && !d.stored.hasLeft(place.ID) && d.entry.Edit.IsWellBefore(last.edit)
	switch {
	case last.kind == rowKind:
		d.entry.enter(place.ID)
		d.row = readLast(d.row, last)
	case !d.rules.withRows[place.Iteration] || isLaterElsewhere:
		d.deletion = readLast(d.deletion, last)
	default:
		d.takeTombstone(last, hadKey)
	}
}

func (d *decider) takeTombstone(tombstone *event, hadKey bool) {
	d.tombstone = readLast(d.tombstone, tombstone)
	isRepeat := d.stored.hasDeparture(departureOf(*tombstone))
	// If the place was not known to have the key, the record has either passed through it, or come there from the
	// others with no word from them.
	if !isRepeat && (!hadKey || d.rules.placesMissEdits) {
		d.othersMayBeStale = true
	}
	d.entry.leave(departureOf(*tombstone))
}

func (d *decider) conclude() decision {
	switch {
	case d.deletion != nil && (d.row == nil || follows(*d.deletion, *d.row)):
		d.entry.In = nil
		if d.entry.Edit.IsBefore(d.deletion.edit) {
			d.entry.Edit = d.deletion.edit
		}
		return decision{entry: d.entry, winner: d.deletion}
	case d.row != nil:
		d.entry.RowFrom = d.row.place.ID
		return decision{entry: d.entry, winner: d.row}
	case len(d.entry.In) == 0:
		return decision{entry: d.entry, winner: d.tombstone}
	case d.tombstone != nil && (d.othersMayBeStale || !d.entry.isIn(d.entry.RowFrom)):
		return decision{entry: d.entry, winner: d.tombstone, isDoubted: true}
	}
	return decision{entry: d.entry}
}

// readLast returns the one of two events that was read last. The first may be nil.
func readLast(a, b *event) *event {
	if a != nil && a.at.Compare(b.at) > 0 {
		return a
	}
	return b
}

// follows reports whether one event is later than another that it is not outdated by.
func follows(e, other event) bool {
	return other.edit.IsBefore(e.edit) || e.at.Compare(other.at) > 0
}

// compareByPlace puts the events of each place together, in the order of reading.
func compareByPlace(a, b event) int {
	return cmp.Or(cmp.Compare(a.place.ID, b.place.ID), a.at.Compare(b.at))
}
