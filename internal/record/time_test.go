package record

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestDaysAgreeWithTheCalendar(t *testing.T) {
	for day := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2500; day = day.AddDate(0, 0, 1) {
		year, month := day.Year(), int(day.Month())
		if daysSinceEpoch(year, month, day.Day())*secondsPerDay != day.Unix() || (daysIn(year, month) == day.Day()) != (day.AddDate(0, 0, 1).Day() == 1) {
			t.Fatal(day)
		}
	}
}

func TestFormats(t *testing.T) {
	paris, _ := time.LoadLocation("Europe/Paris")
	for _, c := range [][3]string{
		{"unix", "1583056800", "2020-03-01T10:00:00Z"}, {"unix", "1583056800.25", "2020-03-01T10:00:00.25Z"},
		{"unix", "-0.5", "1969-12-31T23:59:59.5Z"}, {"unix", "1.5830568e9", "2020-03-01T10:00:00Z"},
		{"unix_ms", "1583056800123", "2020-03-01T10:00:00.123Z"}, {"unix_us", "1583056800123456", "2020-03-01T10:00:00.123456Z"},
		{"unix", "1e40", "range"}, {"unix", "soon", "not a number"},
		{"%d/%m/%Y %H:%M", "01/03/2020 11:00", "2020-03-01T10:00:00Z"}, {"%F %T %z", "2020-03-01 05:00:00 -0500", "2020-03-01T10:00:00Z"},
		{"%F %T %Z", "2020-03-01 10:00:00 GMT", "2020-03-01T10:00:00Z"}, {"%F %T %Z", "2020-03-01 10:00:00 PST", "offset"},
		{"%d/%m/%Y", "31/02/2020", "no such date"}, {"%F %T", "2020-03-02 10:00:59", "2020-03-02T09:00:59Z"}, {"%d/%m/%Y", "2020-03-01", "does not match"},
	} {
		parsed, err := Clock{Format: c[0], Zone: paris}.Parse([]byte(c[1]))
		got := parsed.Format(time.RFC3339Nano)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c[2]) {
			t.Errorf("%s as %s: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
	for format, valid := range map[string]bool{"unix_ms": true, "%Y%m%d": true, "yyyy-MM-dd": false, "%H:%M": false, "%Q": false} {
		if err := CheckFormat(mustType(t, "Array(Date)"), format); (err == nil) != valid {
			t.Errorf("%s: %v", format, err)
		}
	}
	if CheckFormat(mustType(t, "Int64"), "unix") == nil {
		t.Error("an integer took a format")
	}
}

var timeSpellings = []string{
	"2020-03-01", "20200301", "2020/03/01", "2020-03-01T10:00:00Z", "2020-03-01 10:00", "2020-03-01T10:00:00.120000+02:00",
	"20200301T100000,5-0330", "2020-03-01 10:00:00 +01", "Sun, 01 Mar 2020 10:00:00 GMT", "Sun, 01 Mar 2020 10:00:00 +0100", "/Date(1583056800123)/",
}

func TestSpellKeepsTheSourcesSpelling(t *testing.T) {
	clock, random := Clock{Zone: time.UTC}, rand.New(rand.NewPCG(3, 4))
	for _, like := range timeSpellings {
		parsed, err := clock.Parse([]byte(like))
		if got := clock.Spell(parsed, like, true); err != nil || got != like {
			t.Errorf("%s is spelt %s (%v)", like, got, err)
		}
		for range 200 {
			other := time.Unix(random.Int64N(4e9), random.Int64N(1e9))
			text := clock.Spell(other, like, true)
			if back, err := clock.Parse([]byte(text)); err != nil || back.After(other) || other.Sub(back) >= 24*time.Hour {
				t.Fatalf("%s like %s is %s (%v)", other, like, text, err)
			}
		}
	}
}

func FuzzClock(f *testing.F) {
	for _, text := range timeSpellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		clock := Clock{Zone: time.UTC}
		got, err := clock.Parse([]byte(text))
		want, wantErr := time.Parse(time.RFC3339Nano, text)
		if _, offset := want.Zone(); wantErr == nil && want.Format(time.RFC3339Nano) == text && max(offset, -offset) < secondsPerDay && err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if err != nil {
			return
		}
		if wantErr == nil && !got.Equal(want) {
			t.Fatalf("%s is %s", text, got)
		}
		if back, err := clock.Parse([]byte(clock.Spell(got, text, true))); got.Year() > 0 && got.Year() < 9999 && (err != nil || back.After(got)) {
			t.Fatalf("%s is spelt %s (%v)", text, clock.Spell(got, text, true), err)
		}
	})
}

// FuzzClockWithFormat requires that a time which was read be spelt so that it is read as the same time.
func FuzzClockWithFormat(f *testing.F) {
	for _, seed := range []string{"1700000000", "-1.5", "1.7e9", "31/01/2024 10:00:00", "20240131T100000+0100"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []string{"unix", "unix_ms", "unix_us", "%d/%m/%Y %H:%M:%S", "%Y%m%dT%H%M%S%z"} {
			clock := Clock{Format: format, Zone: time.UTC}
			got, err := clock.Parse([]byte(text))
			if err != nil || got.Year() <= 1 || got.Year() >= 9999 {
				continue
			}
			spelt := clock.Spell(got, text, false)
			back, err := clock.Parse([]byte(spelt))
			if err != nil || back.After(got) || got.Sub(back) >= time.Second {
				t.Errorf("%s: %q is %s, spelt %q, which is %s (%v)", format, text, got, spelt, back, err)
			}
		}
	})
}
