package extract

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// A record that is edited during a read by position moves to the end, or out of its window. Each record after it moves
// one place up, and the one that crosses into a page already read is missed. A watermark would pass it for good.
//
// A pass is suspect if a key, an id or a total shows a shift or, where keys cannot, if the source has recent records.
// It is confirmed by a second pass with the same settled records. On a source that does not hold still, records that
// come oldest first are read a page at a time, each from the value that the last one reached. Failing all that, the
// watermark is held.

// shortRead is the number of pages up to which reading again is tried before reading by value.
const shortRead = 10

func (p *pass) sawRecent() bool { return p.trace != nil && p.trace.Recent > 0 }

func (p *pass) ascends() bool { return p.trace != nil && p.trace.Ascending() }

// hasSettledPages reports whether a settled record could have slipped from one of the pass's pages to another.
// The pages that an earlier run read may have had any.
func (p *pass) hasSettledPages() bool {
	return p.outcome.Positional && p.trace != nil && (p.trace.Settled != 0 || p.resume != nil)
}

// mayRepeatByEdits reports whether edits could have moved a whole page's records on to another. An API that ignores
// the page's number repeats its first page.
func (p *pass) mayRepeatByEdits() bool { return p.outcome.Positional && p.trace != nil && p.filled > 1 }

// isOnePage reports whether one response held all the window's records.
func (p *pass) isOnePage() bool { return p.filled == 1 && p.resume == nil }

// mayHaveShifted reports whether the pass itself shows signs of a shift.
func (p *pass) mayHaveShifted() bool {
	if p.shift != nil || len(p.repeats.found) > 0 {
		return true
	}
	// In any other order than oldest first, a record that comes again has pushed none out of reach.
	if p.ids.repeated && (p.trace == nil || p.ascends()) {
		return true
	}
	// The id that an edit repeats may be among those that an earlier run read.
	if p.resume != nil && p.outcome.Positional && p.series.reader.valuesAreElsewhere {
		return true
	}
	keysWouldTell := p.series.reader.keys.identifiesRecords() && p.resume == nil
	if keysWouldTell || !p.hasSettledPages() || p.isOnePage() || !p.ascends() {
		return false
	}
	// A number does not show that it comes of an edit.
	mayBeVersion := !p.trace.KnowsAge() && editsMayChangeValue(&p.series.reader.extraction.source.Pipeline)
	return p.sawRecent() || mayBeVersion
}

// editsMayChangeValue is false if the incremental column is the key, or an id in a mode that replaces no rows.
func editsMayChangeValue(pipeline *config.Pipeline) bool {
	column := pipeline.Incremental.Column
	if len(pipeline.Key) == 1 && pipeline.Key[0] == column {
		return false
	}
	return pipeline.MatchesByKey() || !namesAnID.MatchString(column)
}

// namesAnID matches id, event_id and eventId.
var namesAnID = regexp.MustCompile(`(^|_)(?i:id)$|[a-z]I[dD]$`)

// mayHaveLostRecords reports whether a record could have left the pass's window unnoticed, and so shifted its pages.
func (p *pass) mayHaveLostRecords() bool {
	// Records that are known only by their ids may all be settled.
	mayHaveSettledPages := p.hasSettledPages() || p.ids.digest != 0
	return p.series.run.windows != nil && p.outcome.Total < 0 && mayHaveSettledPages
}

// sameAs reports whether two passes over one window went alike.
func (p *pass) sameAs(other *pass) bool {
	if p.trace == nil || other.trace == nil {
		return p.ids.digest != 0 && p.ids.digest == other.ids.digest
	}
	if p.resume != nil || other.resume != nil || p.trace.Settled != other.trace.Settled {
		return false
	}
	bothWhole := !p.cutShort && !other.cutShort
	return bothWhole || fmt.Sprint(p.shift) == fmt.Sprint(other.shift)
}

// confirms reports whether a second pass shows that the two together missed nothing.
func (p *pass) confirms(earlier *pass) bool {
	switch {
	case p.cutShort, p.missing > 0:
		return false
	case p.sameAs(earlier):
		// A key that repeats in a source that holds still is no edit, and is for the user to look at.
		return p.shift == nil || p.sawRecent()
	case p.mayHaveLostRecords(), p.step != nil && p.filled > 1:
		return false
	}
	// In any other order an edited record moves up, and pushes others onto later pages, where they are read twice.
	onlyRepeated := !p.ascends() && p.sawRecent()
	return !p.mayHaveShifted() || onlyRepeated
}

// readAgain repeats a pass until it is confirmed, a few times at most. It returns the last two passes.
func (s *seriesReader) readAgain(ctx context.Context, first *pass) (earlier, last *pass, confirmed bool, err error) {
	last = first
	for range maxRestarts {
		earlier, last = last, s.newPass(first.window)
		last.serial, last.repeats.earlier = true, earlier.repeats.found
		if first.step != nil {
			last.step = &step{from: first.window.From}
		}
		if err := last.run(ctx); err != nil {
			return nil, nil, false, err
		}
		if last.atCeiling {
			return earlier, last, true, s.readHalves(ctx, last)
		}
		if last.confirms(earlier) {
			return earlier, last, true, nil
		}
	}
	return earlier, last, false, nil
}

// repair makes sure that a suspect pass has missed nothing, or else that the next run reads its window again.
func (s *seriesReader) repair(ctx context.Context, suspect *pass) error {
	canStep := s.settings().Parameter != "" && s.settings().Order == ""
	if canStep && suspect.ascends() && suspect.filled > shortRead {
		return s.readByValue(ctx, suspect.window)
	}
	earlier, last, confirmed, err := s.readAgain(ctx, suspect)
	if err != nil || confirmed {
		return err
	}
	isBusy := last.trace != nil && !last.sameAs(earlier)
	switch {
	case last.missing > 0 && !last.explainsShortfall(earlier):
		return last.shift
	case isBusy && canStep && last.ascends():
		return s.readByValue(ctx, suspect.window)
	case last.shift == nil, isBusy && (last.cutShort || last.sawRecent()):
		s.holdForEdits(suspect.window)
		return nil
	}
	return giveUpOnShift(last.shift)
}

// explainsShortfall reports whether a pass has as many more recent records as the one before it lacked. Those had
// moved to the front while that one was under way.
func (p *pass) explainsShortfall(earlier *pass) bool {
	return earlier.missing > 0 && p.trace.Recent-earlier.trace.Recent >= earlier.missing
}

func (s *seriesReader) holdForEdits(window watermark.Window) {
	s.hold(window)
	s.reader.extraction.noteHeld()
}

// step follows a pass that reads by value.
type step struct {
	from watermark.Point
	// last is the latest value, and next the greatest before it. A read from next gets every record that has the
	// last value, whether or not the API's filter includes its bound.
	last, next *watermark.Point
	// recent is set once the rest is for the next run anyway, and unordered if the API did not do as it was asked.
	recent, unordered bool
	// inclusive is set once the API has returned a record on the bound, so that a read from last gets them all too.
	inclusive bool
}

// add takes a record's value, both as it is and as a request would send it.
func (t *step) add(exact, value watermark.Point, recent bool) {
	t.recent = t.recent || recent
	if t.from.IsPlaced() && exact.Compare(t.from) == 0 {
		t.inclusive = true
	}
	switch {
	case t.recent:
	case t.from.IsPlaced() && value.Compare(t.from) < 0, t.last != nil && value.Compare(*t.last) < 0:
		t.unordered = true
	case t.last == nil || value.Compare(*t.last) > 0:
		t.next, t.last = t.last, &value
		if t.inclusive {
			t.next = t.last
		}
	}
}

func (t *step) hasAdvanced() bool {
	return t.next != nil && (!t.from.IsPlaced() || t.next.Compare(t.from) > 0)
}

func (t *step) isComplete() bool { return t.recent || t.unordered || t.hasAdvanced() }

// readByValue reads records that come oldest first without depending on their places.
func (s *seriesReader) readByValue(ctx context.Context, window watermark.Window) error {
	for {
		p, err := s.readStep(ctx, window)
		switch {
		case err != nil || p.atCeiling:
			return err
		case p.step.unordered || p.cutShort:
			s.holdForEdits(window)
			return nil
		case p.step.recent || !p.step.hasAdvanced():
			return nil
		}
		window.From = *p.step.next
	}
}

// readStep as a rule reads one page. It takes more where records have equal values, and those may shift.
func (s *seriesReader) readStep(ctx context.Context, window watermark.Window) (*pass, error) {
	p := s.newPass(window)
	p.step = &step{from: window.From}
	if err := p.run(ctx); err != nil {
		return nil, err
	}
	if p.atCeiling {
		return p, s.readHalves(ctx, p)
	}
	if p.filled <= 1 && !p.cutShort {
		return p, nil
	}
	_, last, confirmed, err := s.readAgain(ctx, p)
	if err == nil && !confirmed {
		s.holdForEdits(window)
	}
	return last, err
}

// confirmWindows reads again the windows that an edited record may have left, if the source has had any edits.
func (s *seriesReader) confirmWindows(ctx context.Context) error {
	// A first page that is shorter than another was the whole window.
	largest := s.reader.extraction.largestPage()
	suspects := slices.DeleteFunc(s.run.unconfirmed, func(p *pass) bool { return p.isOnePage() && p.sent < largest })
	if len(suspects) == 0 && s.run.resumedUnconfirmed.IsZero() {
		return nil
	}
	if err := s.lookForEdits(ctx); err != nil || !s.run.sawRecent {
		return err
	}
	if start := s.run.resumedUnconfirmed; !start.IsZero() {
		s.holdForEdits(watermark.WindowFrom(start))
	}
	for _, suspect := range suspects {
		if err := s.repair(ctx, suspect); err != nil {
			return err
		}
	}
	return nil
}

// lookForEdits reads the time since the load began, unless a recent record has been seen already.
func (s *seriesReader) lookForEdits(ctx context.Context) error {
	windows := s.run.series.RecentWindows(s.sourceStart(nil))
	for !s.run.sawRecent {
		window, more := windows.NextOpen(s.reader.extraction.now())
		if !more {
			break
		}
		p := s.newPass(window)
		if err := p.run(ctx); err != nil {
			return err
		}
		// A record with no value of its own is recent if a recent window has it.
		hasRecent := s.reader.valuesAreElsewhere && p.filled > 0
		s.run.sawRecent = s.run.sawRecent || p.atCeiling || hasRecent
	}
	return nil
}

// sourceStart is when the load began by the source's clock. It stays the same for a series, so that its passes agree
// on which records are recent.
func (s *seriesReader) sourceStart(received *response.Page) time.Time {
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	if s.run.sourceStart.IsZero() {
		s.run.sourceStart = s.reader.extraction.sourceStart(received)
	}
	return s.run.sourceStart
}
