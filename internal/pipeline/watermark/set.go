package watermark

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/spill"
)

// Options describe the run that a Set serves.
type Options struct {
	// Incremental is nil for a pipeline that only remembers how far an unfinished load has come.
	Incremental *config.Incremental
	// Column is the incremental column, whose type is nil if that is not known.
	Column record.Column
	// Name is part of each watermark's id. It is the column's name, or an earlier one.
	Name string
	// FromRequest is set if the column shows the window's start or the page, so that a row stands for a whole window.
	FromRequest bool
	// NoRereads is set for a table that cannot tell a record that is read again from a new one.
	// Its watermarks go as far as the records do.
	NoRereads bool
	// Overlaps is set if an earlier run has found that inclusive windows must overlap.
	Overlaps bool
	// Started is when this run began, by our clock.
	Started time.Time
}

// Set is the watermarks of one run. Once the stored entries are added, it may be used concurrently.
// The methods that only answer a question may be called on nil, which stands for a pipeline that remembers nothing.
type Set struct {
	options Options
	// scale serves the reads. values serves the rows, and differs if inference found the column's type later.
	scale, values *scale
	initial       Point
	// gap is that between two inclusive windows, until overlaps is set.
	gap      time.Duration
	overlaps atomic.Bool
	// unit is how many of a numeric column's units make a second, or 0 if that is not known.
	unit            atomic.Int64
	isNamedLikeTime bool

	// load names the load. If that began in an earlier run, loadStarted says when, by the source's clock.
	load        string
	loadStarted time.Time

	stored entryList
	// cursors holds those of the reads that were under way at the last commit.
	cursors []Cursor
	// least and greatest are the extremes of the stored watermarks, if there are any.
	least, greatest *Point
	// inherited holds the watermarks of iterations, for their parents to start from.
	inherited map[uint64]entry
	reread    atomic.Bool
	// oldMarks holds, as they were, the watermarks of format 1 that have been moved back.
	oldMarks map[uint64]*Point

	mu sync.Mutex
	// notes holds, by series, all that the run has learnt.
	notes           spill.Groups
	notesHaveStored bool
	update          Update
}

// NewSet returns a set with no stored entries. It must be closed.
func NewSet(options Options) (*Set, error) {
	s := &Set{
		options: options, scale: &scale{}, values: &scale{},
		inherited: map[uint64]entry{}, oldMarks: map[uint64]*Point{},
	}
	if options.Incremental == nil {
		return s, nil
	}
	resolved, problems := options.Incremental.Resolve(options.Column)
	if err := config.Err(problems); err != nil {
		return nil, err
	}
	s.scale = &scale{resolved}
	s.values = s.scale
	var readable bool
	s.initial, readable = s.scale.parseRequest(resolved.Initial)
	if s.HasWindows() && !readable {
		return nil, fmt.Errorf("incremental.initial is where the first window starts, "+
			"and %q cannot be read as a time in the format of the requests", resolved.Initial)
	}
	s.gap = s.gapBetweenWindows()
	s.overlaps.Store(options.Overlaps && s.gap > 0)
	s.isNamedLikeTime = namesATime.MatchString(resolved.Column)
	return s, nil
}

// Close frees the set's memory and files.
func (s *Set) Close() {
	if s != nil {
		s.stored.close()
		s.notes.Close()
		s.update.close()
	}
}

// SetLoad names the load. If an earlier run began it, started says when, by the source's clock.
func (s *Set) SetLoad(id string, started time.Time) { s.load, s.loadStarted = id, started }

// AddStored takes an entry that the last commit left. Entries must come in the order of their ids.
func (s *Set) AddStored(id uint64, encoded []byte) error {
	stored := decodeEntry(encoded)
	if cursor := stored.Progress.Cursor; stored.Load == s.load && cursor.Position != "" {
		s.cursors = append(s.cursors, cursor)
	}
	mark := s.scale.watermarkOf(stored)
	if mark != nil && (s.least == nil || mark.Compare(*s.least) < 0) {
		s.least = mark
	}
	s.greatest = greater(s.greatest, mark)
	return s.stored.add(id, encoded)
}

// Cursors returns where the reads stand that the run may go on with.
func (s *Set) Cursors() []Cursor { return s.cursors }

// Forget drops the stored entries, so that every series starts from initial.
func (s *Set) Forget() {
	s.stored.close()
	s.least, s.greatest, s.cursors = nil, nil, nil
	clear(s.inherited)
	clear(s.oldMarks)
	s.loadStarted = time.Time{}
	s.Reset()
}

// Reset forgets what the run has learnt, when it reads the source again from the start.
func (s *Set) Reset() {
	if s != nil {
		s.notes.Close()
		s.notesHaveStored = false
		s.reread.Store(false)
	}
}

// Retype lets the inferred type of the column decide how rows are compared. No observer may be at work.
func (s *Set) Retype(column record.Column) error {
	resolved, problems := s.options.Incremental.Resolve(column)
	s.values = &scale{resolved}
	return config.Err(problems)
}

// ResumesLoad reports whether the run goes on with a load that an earlier one left unfinished.
func (s *Set) ResumesLoad() bool { return s != nil && !s.loadStarted.IsZero() }

// SourceStart is when the load began by the source's clock, given the same for this run, or zero if that is not known.
func (s *Set) SourceStart(ofRun time.Time) time.Time {
	if ofRun.IsZero() {
		ofRun = s.options.Started
	}
	if s.ResumesLoad() && s.loadStarted.Before(ofRun) {
		return s.loadStarted
	}
	return ofRun
}

// IsTime reports whether the watermarks are times.
func (s *Set) IsTime() bool { return s.scale.IsTime }

// HasWindows reports whether a series is read in windows of time.
func (s *Set) HasWindows() bool { return s.scale.Step != "" }

// Resumes reports whether some series reads only what follows its stored entry.
func (s *Set) Resumes() bool { return s != nil && (s.stored.count > 0 || len(s.inherited) > 0) }

// HasWatermarks reports whether some series has a stored time or number.
func (s *Set) HasWatermarks() bool { return s.least != nil || len(s.inherited) > 0 }

// CanReread reports whether the table can tell a record that is read again from a new one.
func (s *Set) CanReread() bool { return !s.options.NoRereads }

// Reread reports whether some record was not past its watermark.
func (s *Set) Reread() bool { return s != nil && s.reread.Load() }

// Rereads reports whether the run may read rows from as far back as a value, given in its stored form.
func (s *Set) Rereads(value string) bool {
	since, ok := s.scale.fromValue(value)
	if !ok {
		return false
	}
	return s.least == nil || s.scale.behind(*s.least).Compare(since) <= 0
}

// IsAfter reports whether one value is greater than another. Both are in their stored form.
func (s *Set) IsAfter(value, other string) bool {
	p, readable := s.scale.fromValue(value)
	q, otherReadable := s.scale.fromValue(other)
	return readable && otherReadable && p.Compare(q) > 0
}

// StartsBefore reports whether initial may be earlier than another text for it.
func (s *Set) StartsBefore(other string) bool {
	if other == s.initial.text {
		return false
	}
	initial, readable := s.scale.parseRequest(s.initial.text)
	then, readableThen := s.scale.parseRequest(other)
	return !readable || !readableThen || initial.Compare(then) < 0
}

// CutApart reports whether some stored watermark differs when it is cut to one precision and to the other.
func (s *Set) CutApart(one, other time.Duration) (apart bool, err error) {
	err = s.stored.each(func(_ uint64, encoded []byte) error {
		mark := s.scale.watermarkOf(decodeEntry(encoded))
		if mark != nil && !mark.time().Truncate(one).Equal(mark.time().Truncate(other)) {
			apart = true
		}
		return nil
	})
	return apart, err
}
