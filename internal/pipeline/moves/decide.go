package moves

import (
	"cmp"
	"iter"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
)

// A decision is what becomes of one key.
type decision struct {
	entry entry
	// winner is the row to store or the tombstone that removes the key. It is nil if the table stays as it is.
	winner *event
	// isDoubted is set if the winner is a tombstone that holds only if none of the entry's places still has the key.
	isDoubted bool
	// wentByOrder is set if only the order of reading chose between a row and an entry in a list of deletions.
	wentByOrder bool
}

// rules say what a source's tombstones mean.
type rules struct {
	// deletionLists holds the iterations whose deletions count for every place.
	deletionLists map[uint64]bool
}

// decide takes the rows and tombstones of a key, as compareByPlace sorts them.
func (r rules) decide(stored entry, events []event) decision {
	d := decider{rules: r, stored: stored, entry: stored.clone()}
	isVacant := isGivenUp(stored.In, events)
	for ofPlace := range byPlace(events) {
		d.noteCorrection(ofPlace, isVacant)
	}
	d.noteLatestEdit(events)
	if stored.Edit.IsBefore(d.entry.Edit) {
		d.entry.outdateAll(stored.Edit)
	}
	for ofPlace := range byPlace(events) {
		d.takePlace(ofPlace)
	}
	return d.conclude()
}

// decideDoubted takes the entry and the tombstone of a doubted decision, and the key's events in a read from initial of
// the entry's places. A row that the read has found takes the tombstone's place.
func (r rules) decideDoubted(doubted entry, tombstone event, found []event) decision {
	d := r.decide(entry{Edit: doubted.Edit, Left: doubted.Left}, found)
	winner := tombstone
	winner.kind = deletedKind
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
	// hasNews is set if a tombstone tells what was not known: the record may be gone from the other places too.
	hasNews bool
}

// isGivenUp reports whether the last event of each of some sorted places is a tombstone.
func isGivenUp(places []uint64, events []event) bool {
	count := 0
	for ofPlace := range byPlace(events) {
		last := ofPlace[len(ofPlace)-1]
		if _, found := slices.BinarySearch(places, last.place.ID); found && last.kind != rowKind {
			count++
		}
	}
	return count == len(places)
}

// noteCorrection takes the events of one place, which may set the edit back, as a date can be. It may if it has the
// key, or if no place has and it gives a row that is not known to be outdated.
func (d *decider) noteCorrection(events []event, isVacant bool) {
	last := events[len(events)-1]
	isOldCopy := d.stored.hasDeparture(departure{Place: last.place.ID, Edit: last.edit, IsCopy: true})
	takesKey := isVacant && last.kind == rowKind && !isOldCopy
	if !takesKey && !d.stored.isIn(last.place.ID) {
		return
	}
	var latest watermark.Edit
	for _, e := range events {
		if e.edit.IsKnown && !e.edit.IsBefore(latest) {
			latest = e.edit
		}
	}
	if latest.IsBefore(d.entry.Edit) {
		d.entry.Edit = latest
	}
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
			d.entry.outdate(place.ID, e.edit)
		}
	}
	if last == nil {
		return
	}
	// A tombstone that is plainly later than every row, from where the key has never been, is no half of a move.
	hadLeft, isWellAfterRows := d.stored.hasLeft(place.ID), d.entry.Edit.IsWellBefore(last.edit)
	isLaterElsewhere := isWellAfterRows && !hadKey && !hadLeft
	isListed := last.kind == deletedKind && d.rules.deletionLists[place.Iteration]
	switch {
	case last.kind == rowKind:
		d.entry.enter(place.ID)
		d.row = readLast(d.row, last)
	case isListed || isLaterElsewhere:
		d.deletion = readLast(d.deletion, last)
	default:
		isRepeat := d.stored.hasDeparture(departureOf(*last))
		d.hasNews = d.hasNews || !hadLeft || (isWellAfterRows && !isRepeat)
		d.entry.leave(departureOf(*last))
		d.tombstone = readLast(d.tombstone, last)
	}
}

func (d *decider) conclude() decision {
	isClose := d.deletion != nil && d.row != nil && !d.row.edit.IsWellBefore(d.deletion.edit)
	switch {
	case d.deletion != nil && (!isClose || readLast(d.row, d.deletion) == d.deletion):
		d.entry.outdateAll(d.entry.Edit)
		if d.entry.Edit.IsBefore(d.deletion.edit) {
			d.entry.Edit = d.deletion.edit
		}
		return decision{entry: d.entry, winner: d.deletion, wentByOrder: isClose}
	case d.row != nil:
		return decision{entry: d.entry, winner: d.row, wentByOrder: isClose}
	case len(d.entry.In) == 0:
		return decision{entry: d.entry, winner: d.tombstone}
	case d.hasNews:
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

// compareByPlace puts the events of each place together, in the order of reading.
func compareByPlace(a, b event) int {
	return cmp.Or(cmp.Compare(a.place.ID, b.place.ID), a.at.Compare(b.at))
}

// byPlace yields the events of one place at a time.
func byPlace(sorted []event) iter.Seq[[]event] {
	return func(yield func([]event) bool) {
		start := 0
		for end := 1; end <= len(sorted); end++ {
			if end < len(sorted) && sorted[end].place == sorted[start].place {
				continue
			}
			if !yield(sorted[start:end]) {
				return
			}
			start = end
		}
	}
}
