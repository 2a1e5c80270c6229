package watermark

import (
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// An inclusive window ends one unit before the next starts, say at 23:59:59. If the source's times are finer than that
// unit, a record at 23:59:59.5 is in neither. Such a source gets windows that start where the last one ended, one unit
// earlier each time, so that none is longer than it was. Others do not, since a report would give a period twice.

// gapBetweenWindows returns how long before the next window an inclusive one ends. It is 0 if that leaves no records
// out: an hour or a date stands for all of itself, and a row that shows its request has no time of its own.
func (s *Set) gapBetweenWindows() time.Duration {
	if s.scale.End != config.EndInclusive || s.options.FromRequest {
		return 0
	}
	start := s.scale.floor(s.initial.time(), s.initial.text).time()
	gap := start.Sub(s.scale.floor(start.Add(-time.Nanosecond), s.initial.text).time())
	if gap > time.Minute {
		return 0
	}
	return gap
}

// LeavesGaps reports whether a record could lie between two windows. It may be called on nil.
func (s *Set) LeavesGaps() bool { return s != nil && s.gap > 0 && !s.Overlaps() }

// Overlaps reports whether inclusive windows end where the next starts. It may be called on nil.
func (s *Set) Overlaps() bool { return s != nil && s.gap > 0 && s.overlaps.Load() }

// windowShortening is how much less than a step each window spans.
func (s *Set) windowShortening() time.Duration {
	if !s.Overlaps() || s.scale.Window <= s.gap {
		return 0
	}
	return s.gap
}

// CloseGapsFor makes the windows overlap from now on if a record's time is finer than their ends, and reports whether
// it is.
func (s *Set) CloseGapsFor(value Point) bool {
	t := value.time()
	endsAPeriod := t.Add(time.Millisecond).Truncate(time.Minute).After(t)
	if t.Truncate(s.gap).Equal(t) || endsAPeriod {
		return false
	}
	s.overlaps.Store(true)
	return true
}
