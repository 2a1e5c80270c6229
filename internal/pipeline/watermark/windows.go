package watermark

import (
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// quietAfter is how long after its end an empty window is taken to stay empty. Reports come days late.
const quietAfter = 7 * 24 * time.Hour

// Window is what one read asks for: from a point, and before another unless the pipeline has no step.
type Window struct {
	From, To Point
	// Closed is set if the window ended before the run began, by the margin. An edited record leaves such a window.
	Closed bool
}

// Start and End are the bounds of a window that has an end.
func (w Window) Start() time.Time { return w.From.time() }
func (w Window) End() time.Time   { return w.To.time() }

// WindowFrom returns a window of which only the start is known.
func WindowFrom(start time.Time) Window { return Window{From: timePoint(start)} }

// Parameters returns what a read of a window sends.
func (s *Set) Parameters(w Window) map[string]string {
	if s.scale.Parameter == "" {
		return nil
	}
	parameters := map[string]string{s.scale.Parameter: w.From.text}
	switch {
	case !s.HasWindows():
	case s.scale.End == config.EndInclusive && !s.Overlaps():
		// Spelling cuts this to the last unit before the next window.
		parameters[s.scale.EndParameter] = s.scale.requestPoint(w.End().Add(-time.Nanosecond), w.To.text).text
	default:
		parameters[s.scale.EndParameter] = w.To.text
	}
	return parameters
}

// Halve cuts a window in two, unless the requests cannot spell a time within it.
func (s *Set) Halve(w Window) (first, second Window, ok bool) {
	middle := s.scale.floor(w.Start().Add(w.End().Sub(w.Start())/2), w.To.text)
	if middle.Compare(w.From) <= 0 {
		middle = s.scale.ceiling(w.Start(), w.To.text)
	}
	first, second = w, w
	first.To, second.From = middle, middle
	return first, second, middle.Compare(w.From) > 0 && middle.Compare(w.To) < 0
}

// IsQuiet reports whether a window ended so long ago that, if it was empty, it need not be asked for again.
func (s *Set) IsQuiet(w Window) bool {
	return w.Closed && w.End().Before(s.options.Started.Add(-quietAfter-s.scale.TimeLookback))
}

// Windows cuts a series' time into windows, from its start to the present. The bounds lie on a grid, which has a
// line every step from its origin, cut to what the requests can spell.
type Windows struct {
	series *Series
	scale  *scale
	origin time.Time
	// shortening is taken off each step.
	shortening time.Duration
	// from starts the next window, and line numbers the last line of the grid that is not after it.
	from Point
	line int
	over bool
}

// Windows starts at the watermark. Where a row may stand for a whole window, the grid stays that of initial,
// so that a window which is read again has the same bounds.
func (s *Series) Windows() *Windows {
	set := s.set
	w := &Windows{series: s, scale: set.scale, from: set.asBound(s.Start()), shortening: set.windowShortening()}
	w.origin = w.from.time()
	calendar := set.scale.StepDays > 0 || set.scale.StepMonths > 0
	if calendar || set.options.FromRequest {
		w.origin = set.initial.time()
		w.line = w.lineAtOrBefore(w.from.time())
		w.from = set.scale.floor(w.timeOf(w.line), set.initial.text)
	} else if old, moved := s.OldStart(); moved {
		w.origin = set.asBound(old).time()
		w.line = w.lineAtOrBefore(w.from.time())
	}
	w.skipTo(s.Progress.Through)
	return w
}

// asBound returns a start as the API will read it in a window's request.
func (s *Set) asBound(start Point) Point {
	if s.scale.End == "" && s.scale.WritesDates(start.text) {
		// Nothing says how the API reads a date as an end, so the requests are spelt like initial.
		return s.scale.floor(start.time(), s.initial.text)
	}
	if asked, readable := s.scale.parseRequest(start.text); readable {
		return asked
	}
	return start
}

// RecentWindows returns the windows that hold every record edited since a load began, by the source's clock.
func (s *Series) RecentWindows(sourceStart time.Time) *Windows {
	windows := s.Windows()
	if s.set.options.FromRequest {
		windows.skipTo(sourceStart.Add(-margin))
		return windows
	}
	from := s.set.scale.floor(sourceStart.Add(-margin), windows.from.text)
	return &Windows{series: s, scale: s.set.scale, origin: from.time(), from: from, shortening: windows.shortening}
}

func (w *Windows) timeOf(line int) time.Time {
	return w.afterSteps(line).Add(-time.Duration(line) * w.shortening)
}

func (w *Windows) afterSteps(line int) time.Time {
	origin := w.origin.In(w.scale.RequestClock.Zone)
	switch {
	case w.scale.StepDays > 0:
		return origin.AddDate(0, 0, line*w.scale.StepDays)
	case w.scale.StepMonths > 0:
		t := origin.AddDate(0, line*w.scale.StepMonths, 0)
		if overflowed := t.Day() != origin.Day(); overflowed {
			t = t.AddDate(0, 0, -t.Day()) // The last day of a short month.
		}
		return t
	}
	return origin.Add(time.Duration(line) * w.scale.Window)
}

func (w *Windows) lineAtOrBefore(t time.Time) int {
	line := int(t.Sub(w.origin) / (w.scale.Window - w.shortening))
	for w.timeOf(line).After(t) {
		line--
	}
	for !w.timeOf(line + 1).After(t) {
		line++
	}
	return line
}

// skipTo passes over the windows that end at or before a time.
func (w *Windows) skipTo(t time.Time) {
	if !t.After(w.from.time()) {
		return
	}
	w.line = w.lineAtOrBefore(t)
	if from := w.scale.floor(w.timeOf(w.line), w.from.text); from.Compare(w.from) > 0 {
		w.from = from
	}
}

// NextClosed returns the next window if that is closed.
func (w *Windows) NextClosed() (Window, bool) {
	if mark := w.series.mark; mark == nil || w.from.Compare(*mark) > 0 {
		w.skipTo(w.series.stored.Quiet)
	}
	to, line := w.nextBound()
	if !to.time().Before(w.series.set.options.Started.Add(-margin)) {
		return Window{}, false
	}
	window := Window{From: w.from, To: to, Closed: true}
	w.from, w.line = to, line
	return window, true
}

// NextOpen returns the windows after the closed ones. The last takes in the present moment.
func (w *Windows) NextOpen(now time.Time) (Window, bool) {
	if w.over {
		return Window{}, false
	}
	to, line := w.nextBound()
	w.over = to.time().After(now)
	if present := w.scale.ceiling(now, w.from.text); w.over && present.Compare(w.from) > 0 && present.Compare(to) < 0 {
		to = present
	}
	window := Window{From: w.from, To: to}
	w.from, w.line = to, line
	return window, true
}

// nextBound passes over lines that are spelt like the one before, as with a step finer than the spelling.
func (w *Windows) nextBound() (to Point, line int) {
	next := w.scale.ceiling(w.from.time(), w.from.text)
	for line = w.line + 1; ; line++ {
		to = w.scale.floor(w.timeOf(line), w.from.text)
		if to.Compare(w.from) > 0 {
			return to, line
		}
		if !w.timeOf(line).Before(next.time()) {
			// The spelling does not read back as the time that it was written from.
			return w.scale.requestPoint(w.timeOf(line), w.from.text), line
		}
	}
}
