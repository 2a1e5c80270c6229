package moves

import "slices"

// A decision is what becomes of one key.
type decision struct {
	entry entry
	// winner is the row to store or the tombstone that removes the key. It is nil if the table stays as it is.
	winner *event
	// isDoubted is set if the winner is a tombstone that holds only if none of the entry's series still has the key.
	isDoubted bool
}

// decide takes the rows and tombstones of a key in the order of reading. listsDeletions is true of a series that
// exists to report what the others have lost, so that its tombstones count for them all.
func decide(stored entry, events []event, listsDeletions func(series uint64) bool) decision {
	d := decider{stored: stored, entry: stored.clone(), events: events}
	d.noteLatestEdit()
	d.outdateOlderCopies()
	for _, e := range d.lastOfEachSeries() {
		switch {
		case e.kind == rowKind:
			d.entry.enter(e.series)
			d.row = &e
		case listsDeletions(e.series) || d.isLaterElsewhere(e):
			d.deletion = &e
		default:
			d.takeTombstone(e)
		}
	}
	return d.conclude()
}

// decideDoubted takes the entry and the tombstone of a doubted decision, and the key's events in a read from initial of
// the entry's series. A row that the read has found takes the tombstone's place.
func decideDoubted(doubted entry, tombstone event, found []event, listsDeletions func(series uint64) bool) decision {
	d := decide(entry{Edit: doubted.Edit, Left: doubted.Left}, found, listsDeletions)
	winner := tombstone
	winner.kind = tombstoneKind
	if d.winner != nil && d.winner.kind == rowKind {
		winner.kind, winner.row = rowKind, d.winner.row
	}
	return decision{entry: d.entry, winner: &winner}
}

type decider struct {
	stored, entry entry
	events        []event
	// These are the last of their kind, among the events that are their series' last. A deletion is a tombstone
	// that counts for every series.
	row, tombstone, deletion *event
	// hasStranger is set if a series that was not known to have the key has lost it. The record has either passed
	// through it, or come there from the others with no word from them.
	hasStranger bool
}

// noteLatestEdit goes by the rows alone.
func (d *decider) noteLatestEdit() {
	for _, e := range d.events {
		if e.kind == rowKind && e.edit.IsKnown && !e.edit.IsBefore(d.entry.Edit) {
			d.entry.Edit = e.edit
		}
	}
}

// outdateOlderCopies takes the key from the series whose copies are from before the latest edit.
func (d *decider) outdateOlderCopies() {
	if d.stored.Edit.IsBefore(d.entry.Edit) {
		for _, series := range d.stored.In {
			d.entry.outdate(series)
		}
	}
	for _, e := range d.events {
		if e.kind == rowKind && e.edit.IsBefore(d.entry.Edit) && !slices.Contains(d.entry.In, e.series) {
			d.entry.outdate(e.series)
		}
	}
}

// lastOfEachSeries leaves out the outdated events too.
func (d *decider) lastOfEachSeries() (last []event) {
	for _, e := range d.events {
		if e.edit.IsBefore(d.entry.Edit) {
			continue
		}
		last = slices.DeleteFunc(last, func(earlier event) bool { return earlier.series == e.series })
		last = append(last, e)
	}
	return last
}

// hadKey reports whether a series had the key when the run began, or has given a row since.
func (d *decider) hadKey(series uint64) bool {
	isItsRow := func(e event) bool { return e.kind == rowKind && e.series == series }
	return slices.Contains(d.stored.In, series) || slices.ContainsFunc(d.events, isItsRow)
}

// isLaterElsewhere reports whether a tombstone is plainly later than every row, and comes from where the key has never
// been. It cannot be one half of a move.
func (d *decider) isLaterElsewhere(tombstone event) bool {
	neverHadKey := !d.hadKey(tombstone.series) && !d.stored.hasLeft(tombstone.series)
	return neverHadKey && d.entry.Edit.IsWellBefore(tombstone.edit)
}

func (d *decider) takeTombstone(tombstone event) {
	isRepeat := slices.Contains(d.stored.Left, departureOf(tombstone))
	d.hasStranger = d.hasStranger || (!d.hadKey(tombstone.series) && !isRepeat)
	d.tombstone = &tombstone
	if !isRepeat {
		d.entry.leave(tombstone)
	}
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
		return decision{entry: d.entry, winner: d.row}
	case len(d.entry.In) == 0:
		return decision{entry: d.entry, winner: d.tombstone}
	}
	storedRowIsOf := d.stored.In[len(d.stored.In)-1]
	if d.hasStranger || !slices.Contains(d.entry.In, storedRowIsOf) {
		return decision{entry: d.entry, winner: d.tombstone, isDoubted: true}
	}
	return decision{entry: d.entry}
}

// follows reports whether one event is later than another that it is not outdated by.
func follows(e, other event) bool {
	return other.edit.IsBefore(e.edit) || compareReadOrder(e, other) > 0
}
