package watermark

import (
	"regexp"
	"time"

	"github.com/shopspring/decimal"
)

// A numeric watermark may be an id or a Unix time, in any usual unit. Where it reads as a time, it gets the margin of
// one. If it is an id after all, the next run only reads a few records again.

// unitsPerSecond lists the usual units of a Unix time.
var unitsPerSecond = []int64{1, 1e3, 1e6, 1e9}

// namesATime matches updated_at, createdAt, last_modified, ts and the like.
var namesATime = regexp.MustCompile(`(?i:(^|_)(at|ts)|time|timestamp|date|created|updated|modified)$|[a-z]At$`)

// noteUnit learns the unit of a column that is named like a time, from a value that reads as one in the past.
func (s *Set) noteUnit(value Point) {
	// A number below this many seconds, in the year 2001, is more likely a count.
	const earliest = 1e9
	if !s.isNamedLikeTime || s.values.IsTime || s.unit.Load() != 0 {
		return
	}
	whole := value.whole
	if value.wide != nil {
		whole = value.wide.IntPart()
	}
	for _, unit := range unitsPerSecond {
		if seconds := whole / unit; seconds >= earliest && seconds <= s.options.Started.Unix() {
			s.unit.Store(unit)
		}
	}
}

// cappedNumber caps a number that reads as the present. So it does with one in the future, if the watermark so far
// reads as the recent past or the column's unit is known. old may be nil.
func (s *Set) cappedNumber(seen Point, old *Point, sourceStart time.Time) Point {
	const furthestAhead, furthestBehind = 24 * time.Hour, 30 * 24 * time.Hour
	if old != nil {
		s.noteUnit(*old)
	}
	s.noteUnit(s.initial)
	for _, unit := range unitsPerSecond {
		at := func(offset time.Duration) decimal.Decimal {
			return decimal.NewFromInt(sourceStart.Add(offset).Unix() * unit)
		}
		limit, earliest, latest := at(-margin), at(-furthestBehind), at(furthestAhead)
		wasRecent := old != nil && old.number().GreaterThan(earliest) && old.number().LessThan(latest)
		isTime := wasRecent || s.unit.Load() == unit || seen.number().LessThan(latest)
		if isTime && seen.number().GreaterThan(limit) {
			return s.values.sourcePoint(Point{wide: &limit}, seen.text)
		}
	}
	return seen
}
