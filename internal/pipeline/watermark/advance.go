package watermark

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/spill"
)

// The kinds of note about a series. Each is the first byte of its note.
const (
	storedNote    = 's'
	inheritedNote = 'i'
	greatestNote  = 'g'
	progressNote  = 'p'
	// parentProgressNote is a progressNote with OfParent set.
	parentProgressNote = 'P'
)

func (s *Set) note(id uint64, kind byte, text []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addNote(id, kind, text)
}

func (s *Set) addNote(id uint64, kind byte, text []byte) error {
	var entries spill.Entries
	entries.Add(binary.LittleEndian.AppendUint64(nil, id), append([]byte{kind}, text...))
	return s.notes.Add(&entries)
}

// Report says where a series stands. The rows up to there must be part of the next commit.
func (s *Set) Report(id uint64, progress Progress) error {
	encoded, _ := json.Marshal(progress) // Plain fields cannot fail.
	if progress.OfParent {
		return s.note(id, parentProgressNote, encoded)
	}
	return s.note(id, progressNote, encoded)
}

// Update is the entries after a commit.
type Update struct {
	// Least is the text of the least watermark among the series that were read.
	Least string
	// Greatest is the greatest value that any row may have, in its stored form.
	Greatest string

	changed, unchanged entryList
	least, greatest    *Point
}

// Counts returns how many entries differ from those that the run began with, and how many do not.
func (u *Update) Counts() (changed, unchanged int64) { return u.changed.count, u.unchanged.count }

// Each visits the entries that changed, or all of them.
func (u *Update) Each(all bool, visit func(id uint64, encoded []byte) error) error {
	if err := u.changed.each(visit); err != nil || !all {
		return err
	}
	return u.unchanged.each(visit)
}

func (u *Update) close() {
	u.changed.close()
	u.unchanged.close()
	u.least, u.greatest, u.Least, u.Greatest = nil, nil, "", ""
}

// Advance returns the entries to commit, for a load that began at this time by the source's clock. Until the load is
// finished, they also say where each series stands. The update lasts until the next call.
func (s *Set) Advance(sourceStart time.Time, finished bool) (*Update, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.notesHaveStored {
		s.notesHaveStored = true
		err := s.stored.each(func(id uint64, encoded []byte) error { return s.addNote(id, storedNote, encoded) })
		if err != nil {
			return nil, err
		}
	}
	u := &s.update
	u.close()
	err := s.notes.Each(func(id []byte, notes [][]byte) error {
		h := s.gather(notes)
		next := s.nextEntry(h, sourceStart, finished)
		u.include(s.values.watermarkOf(next), h)
		return u.add(binary.LittleEndian.Uint64(id), h.stored, next, finished)
	})
	if u.least != nil {
		u.Least = u.least.text
	}
	if u.greatest != nil {
		u.Greatest = s.values.value(*u.greatest)
	}
	return u, err
}

func (u *Update) add(id uint64, stored, next entry, finished bool) error {
	if finished {
		stored = stored.withoutProgress()
	}
	encoded := next.encode()
	switch {
	case !bytes.Equal(encoded, stored.encode()):
		return u.changed.add(id, encoded)
	case next != entry{}:
		return u.unchanged.add(id, encoded)
	}
	return nil
}

// include widens the extremes by one series.
func (u *Update) include(mark *Point, h history) {
	u.greatest = greater(greater(u.greatest, mark), h.greatest)
	if mark == nil || !h.reported {
		return
	}
	if u.least == nil || u.least.after(*mark) {
		u.least = mark
	}
}

func greater(p, q *Point) *Point {
	if q == nil {
		return p
	}
	if p == nil || q.after(*p) {
		return q
	}
	return p
}

// history is all that is known of one series.
type history struct {
	// stored is what the run began with, and before what it builds on. They differ for an inherited watermark.
	stored, before entry
	greatest       *Point
	reported       bool
	progress       Progress
}

func (s *Set) gather(notes [][]byte) history {
	var h history
	var inherited *entry
	for _, note := range notes {
		switch kind, text := note[0], note[1:]; kind {
		case storedNote:
			h.stored = decodeEntry(text)
		case inheritedNote:
			inherited = new(decodeEntry(text))
		case greatestNote:
			h.greatest = greater(h.greatest, s.values.pointOf(string(text)))
		default:
			progress := Progress{OfParent: kind == parentProgressNote}
			_ = json.Unmarshal(text, &progress) // Report wrote it.
			h.report(progress)
		}
	}
	h.before = h.stored.withoutProgress()
	if inherited != nil {
		h.before = *inherited
	}
	if h.stored.Load == s.load {
		h.greatest = greater(h.greatest, s.values.pointOf(h.stored.Greatest))
	}
	return h
}

// report takes the latest progress. A series is read twice if its parent is listed twice, and then one read
// that is done is enough.
func (h *history) report(progress Progress) {
	if !h.progress.Done {
		h.progress, h.reported = progress, true
	}
}

func (s *Set) nextEntry(h history, sourceStart time.Time, finished bool) entry {
	next := h.before
	done := h.progress.Done && (finished || !h.progress.OfParent)
	if done {
		next = s.advanced(h, sourceStart)
	}
	switch untouched := !h.reported && h.greatest == nil; {
	case finished:
		return next
	case untouched:
		return h.stored
	case done:
		next.Progress = Progress{Done: true}
	case !h.reported && h.stored.Load == s.load:
		next.Progress = h.stored.Progress
	case !h.progress.OfParent:
		next.Progress = h.progress
	}
	next.Load = s.load
	if !done && h.greatest != nil {
		next.Greatest = h.greatest.text
	}
	return next
}

// advanced returns the entry of a series that is done. A watermark never moves back.
func (s *Set) advanced(h history, sourceStart time.Time) entry {
	next, progress, scale := h.before, h.progress, s.values
	if s.options.NoRereads && h.greatest != nil {
		progress.Keep, progress.Limit = false, ""
	}
	limit, limited := scale.fromValue(progress.Limit)
	if unreadable := progress.Limit != "" && !limited; progress.Keep || unreadable {
		next.Held = scale.TokenPath != ""
		return next
	}
	if progress.Token != "" {
		next.Token, next.Held = progress.Token, false
		next.LastRecord = cmp.Or(progress.LastRecord, next.LastRecord)
	}
	if limited && progress.Quiet.After(limit.time()) {
		progress.Quiet = limit.time()
	}
	if progress.Quiet.After(next.Quiet) {
		next.Quiet = progress.Quiet
	}
	if h.greatest == nil {
		return next
	}
	old := scale.watermarkOf(next)
	mark := s.capped(*h.greatest, old, sourceStart)
	if limited && limit.Compare(mark) < 0 {
		mark = scale.sourcePoint(limit, mark.text)
	}
	if old == nil || mark.Compare(*old) > 0 {
		next.Text, next.Value = mark.text, scale.value(mark)
	}
	if !next.Quiet.After(mark.time()) {
		next.Quiet = time.Time{}
	}
	return next
}

// capped keeps a time from passing the rows that the source had yet to commit when the load began.
// old is the watermark so far, and may be nil.
func (s *Set) capped(seen Point, old *Point, sourceStart time.Time) Point {
	if !s.values.IsTime && s.options.NoRereads {
		return seen
	}
	if !s.values.IsTime {
		return s.cappedNumber(seen, old, sourceStart)
	}
	limit := s.values.horizon(sourceStart, seen.text)
	if s.options.NoRereads {
		limit = s.values.sourcePoint(timePoint(sourceStart), seen.text)
	}
	if seen.Compare(limit) > 0 {
		return limit
	}
	return seen
}
