package config

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// Scale says how watermarks are read, compared and written.
type Scale struct {
	Incremental
	IsTime bool
	// SourceClock reads the column's values, and RequestClock writes the parameters.
	SourceClock, RequestClock record.Clock
	// Window is the length of a window. A step of StepDays or StepMonths goes by the calendar, and is about that long.
	TimeLookback, Window time.Duration
	StepDays, StepMonths int
	NumberLookback       decimal.Decimal
}

// Resolve works out the scale from the watermark's column, whose type is nil under inference.
func (i Incremental) Resolve(column record.Column) (scale Scale, problems []Problem) {
	problems = validate(func(v validator) {
		scale = i.resolve(v.at("incremental"), column)
	})
	return scale, problems
}

func (i Incremental) resolve(v validator, column record.Column) Scale {
	s := Scale{Incremental: i, IsTime: i.countsTime(column.Type)}
	s.SourceClock = record.Clock{Format: column.Format, Zone: time.UTC}
	if t := column.Type; t != nil {
		s.SourceClock.Zone = t.Zone()
		if !t.IsTime() && !t.IsNumber() && !t.IsText() {
			v.at("column").fail("A watermark is a time or a number, and %s is neither.", t)
		}
	}
	s.RequestClock = record.Clock{Format: cmp.Or(i.Format, column.Format), Zone: s.SourceClock.Zone}
	if i.TimeZone != "" {
		s.RequestClock.Zone = v.at("time_zone").timeZone(i.TimeZone)
	}
	if err := record.CheckTimeFormat(i.Format); err != nil {
		v.at("format").fail("%v.", err)
	}
	if (i.Step == "") != (i.EndParameter == "") {
		v.at("step").fail("A window needs a length and an end. Set both step and end_parameter, or neither.")
	}
	if !s.IsTime {
		s.NumberLookback = i.resolveNumeric(v)
		return s
	}
	s.TimeLookback = v.at("lookback").lookback(i.Lookback)
	if i.Step != "" {
		s.resolveStep(v)
	}
	return s
}

// calendarStep matches a number of days or months.
var calendarStep = regexp.MustCompile(`^(\d{1,3})(d|mo)$`)

// month is the mean length of one.
const day, month = 24 * time.Hour, 730 * time.Hour

func (s *Scale) resolveStep(v validator) {
	var err error
	switch match := calendarStep.FindStringSubmatch(s.Step); {
	case match == nil:
		s.Window, err = time.ParseDuration(s.Step)
	case match[2] == "d":
		s.StepDays, err = strconv.Atoi(match[1])
		s.Window = time.Duration(s.StepDays) * day
	default:
		s.StepMonths, err = strconv.Atoi(match[1])
		s.Window = time.Duration(s.StepMonths) * month
	}
	if err != nil {
		v.at("step").fail(`%q is not a duration such as "6h", days such as "7d", or months such as "1mo".`, s.Step)
	} else if s.Window < time.Second {
		v.at("step").fail("A window is at least a second long.")
	}
	if s.End == "" && s.WritesDates(s.Initial) {
		v.at("end").fail(`The windows are written as dates, and APIs differ on whether the last date counts: `+
			`a wrong guess loses a day or loads it twice. Set end = %q if the API returns the records of that date, `+
			`or end = %q if it stops before them.`, EndInclusive, EndExclusive)
	}
}

// WritesDates reports whether requests have no time of day, given a time that they are spelt like.
func (s *Scale) WritesDates(like string) bool { return WritesDates(s.RequestClock, like) }

// WritesDates reports whether a clock spells times with no time of day, given one that it spells them like.
func WritesDates(clock record.Clock, like string) bool {
	morning := time.Date(2020, 1, 15, 6, 0, 0, 0, clock.Zone)
	return clock.Spell(morning, like, false) == clock.Spell(morning.Add(time.Hour), like, false)
}

// countsTime reports whether the watermark is a time. For text, or a type not known yet, initial decides.
func (i Incremental) countsTime(t *record.Type) bool {
	if i.TokenPath != "" {
		return false
	}
	if i.Format != "" {
		return true
	}
	if t != nil && !t.IsText() {
		return t.IsTime()
	}
	_, notNumber := ParseNumber(i.Initial)
	return notNumber != nil
}

// resolveNumeric refuses the settings that only a time can have, and returns the lookback.
func (i Incremental) resolveNumeric(v validator) decimal.Decimal {
	const ifTime = `If the column counts time, set format to "unix", "unix_ms" or "unix_us".`
	lookback, err := ParseNumber(cmp.Or(i.Lookback, "0"))
	if err != nil || lookback.IsNegative() {
		v.at("lookback").fail("The watermark is a number, so lookback is a number too, and %q is not one. %s",
			i.Lookback, ifTime)
	}
	if i.Step != "" {
		v.at("step").fail("Windows run up to now, and the watermark is a number. %s", ifTime)
	}
	if i.TimeZone != "" {
		v.at("time_zone").fail("The watermark is a number, which has no time zone. %s", ifTime)
	}
	return lookback
}

// timeZone returns the zone of that name, or UTC if the name is refused.
func (v validator) timeZone(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		v.fail(`%q is not a time zone, such as "UTC" or "Europe/Paris".`, name)
		return time.UTC
	}
	return zone
}

// lookback returns zero for a setting that is not set.
func (v validator) lookback(text string) time.Duration {
	if match := calendarStep.FindStringSubmatch(text); match != nil && match[2] == "d" {
		days, _ := strconv.Atoi(match[1]) // It has three digits at most.
		return time.Duration(days) * day
	}
	d, err := time.ParseDuration(cmp.Or(text, "0s"))
	if err != nil || d < 0 {
		v.fail(`%q is not a duration such as "90m", or days such as "7d".`, text)
	}
	return d
}

var numeral = regexp.MustCompile(`^[+-]?\d{1,80}(\.\d{1,80})?([eE][+-]?\d{1,2})?$`)

// ParseNumber reads a decimal number exactly. Its size is bounded, so that comparing it is cheap.
func ParseNumber(text string) (decimal.Decimal, error) {
	if !numeral.MatchString(text) {
		return decimal.Zero, errors.New("it is not a number")
	}
	return decimal.NewFromString(text)
}
