package watermark

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

var testStart = time.Date(2024, 4, 10, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newTestSet(t *testing.T, settings config.Incremental, columnType string) *Set {
	settings.Column, settings.Parameter = "at", "from"
	if settings.Step != "" {
		settings.EndParameter = "to"
	}
	column := record.Column{Name: "at", Type: must(record.ParseType(columnType))}
	s := must(NewSet(Options{Incremental: &settings, Column: column, Name: "at", Started: testStart}))
	s.SetLoad("load", time.Time{})
	t.Cleanup(s.Close)
	return s
}

func store(s *Set, e entry) {
	must(0, s.AddStored(ParseID(config.WatermarkID("at", nil)), e.encode()))
}

func windowTexts(s *Set) string {
	var texts []string
	add := func(w Window) { texts = append(texts, s.Parameters(w)["from"]+".."+s.Parameters(w)["to"]) }
	windows := must(s.Open(nil, nil)).Windows()
	for w, ok := windows.NextClosed(); ok; w, ok = windows.NextClosed() {
		add(w)
	}
	for w, ok := windows.NextOpen(testStart); ok; w, ok = windows.NextOpen(testStart) {
		add(w)
	}
	return strings.Join(texts, " ")
}

func TestWindowsCoverTheTimeOnceUpToThePresent(t *testing.T) {
	const in, out = config.EndInclusive, config.EndExclusive
	for want, c := range map[string]struct {
		config.Incremental
		stored entry
	}{
		"2024-01-31..2024-02-28 2024-02-29..2024-03-30 2024-03-31..2024-04-10": {config.Incremental{Initial: "2024-01-31", Step: "1mo", End: in}, entry{}},
		"2024-04-01..2024-04-08 2024-04-08..2024-04-11":                        {config.Incremental{Initial: "2024-04-01", Step: "7d", End: out}, entry{}},
		"2024-04-09..2024-04-09 2024-04-10..2024-04-10":                        {config.Incremental{Initial: "2024-04-09", Step: "1h", End: in}, entry{}},
		"2024-04-09T00:00:00Z..2024-04-09T23:59:59Z 2024-04-10T00:00:00Z..2024-04-10T12:00:00Z": {
			config.Incremental{Initial: "2024-04-09T00:00:00Z", Step: "24h", End: in}, entry{}},
		// A day is one of the calendar, across a change of the clocks.
		"2024-03-25 00..2024-04-04 00 2024-04-04 00..2024-04-10 15": {
			config.Incremental{Initial: "2024-03-25 00", Step: "10d", Format: "%Y-%m-%d %H", TimeZone: "Europe/Paris"}, entry{}},
		// Months stay on the grid of initial.
		"2024-03-01..2024-03-31 2024-04-01..2024-04-10": {
			config.Incremental{Initial: "2023-01-01", Step: "1mo", End: in}, entry{Text: "2024-03-17", Value: "2024-03-17T00:00:00Z"}},
		// The watermark's own window is read, and the quiet ones after it are not.
		"20240101..20240111 20240331..20240410 20240410..20240411": {
			config.Incremental{Initial: "20230101", Step: "240h", End: out, Format: "%Y%m%d"},
			entry{Text: "2024-01-01T09:00:00Z", Value: "2024-01-01T09:00:00Z", Quiet: time.Date(2024, 4, 1, 0, 0, 0, 0, time.UTC)}},
	} {
		s := newTestSet(t, c.Incremental, "DateTime('UTC')")
		store(s, c.stored)
		if got := windowTexts(s); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAWindowIsHalvedDownToItsUnit(t *testing.T) {
	s := newTestSet(t, config.Incremental{Initial: "2024-01-01", Step: "3d", End: config.EndInclusive}, "Date")
	window, _ := must(s.Open(nil, nil)).Windows().NextClosed()
	first, second, ok := s.Halve(window)
	if got := fmt.Sprint(s.Parameters(first), s.Parameters(second)); !ok || got != "map[from:2024-01-01 to:2024-01-01] map[from:2024-01-02 to:2024-01-03]" {
		t.Errorf("got %s", got)
	}
	if _, _, ok := s.Halve(first); ok {
		t.Error("one day was halved")
	}
}

// advance returns the entry after a run that saw one value.
func advance(s *Set, value string, progress Progress, finished bool) (next entry) {
	series := must(s.Open(nil, nil))
	observer := s.NewObserver(s.options.Column)
	must(0, observer.Begin([]uint64{series.ID}))
	must(0, observer.Observe([]byte(strconv.Quote(value))))
	must(0, observer.Finish())
	must(0, s.Report(series.ID, progress))
	must(0, must(s.Advance(testStart, finished)).Each(true, func(_ uint64, encoded []byte) error {
		next = decodeEntry(encoded)
		return nil
	}))
	return next
}

func TestHowFarAWatermarkMoves(t *testing.T) {
	const old = "2024-02-01T00:00:00Z"
	for _, c := range []struct {
		name, seen string
		progress   Progress
		noRereads  bool
		want       string
	}{
		{"to an old record", "2024-03-01T00:00:00Z", Progress{Done: true}, false, "2024-03-01T00:00:00Z"},
		{"to the margin", "2024-04-10T11:59:00Z", Progress{Done: true}, false, "2024-04-10T11:55:00Z"},
		{"to the day before", "2024-04-10", Progress{Done: true}, false, "2024-04-09"},
		{"all the way", "2024-04-10T11:59:00Z", Progress{Done: true}, true, "2024-04-10T11:59:00Z"},
		{"to its limit", "2024-04-01T00:00:00Z", Progress{Done: true, Limit: "2024-03-05T00:00:00Z"}, false, "2024-03-05T00:00:00Z"},
		{"not back", "2024-01-01T00:00:00Z", Progress{Done: true}, false, old},
		{"not if it is kept", "2024-03-01T00:00:00Z", Progress{Done: true, Keep: true}, false, old},
		{"not before its series is done", "2024-03-01T00:00:00Z", Progress{}, false, old},
	} {
		s := newTestSet(t, config.Incremental{Initial: "2020-01-01T00:00:00Z"}, "String")
		s.options.NoRereads = c.noRereads
		store(s, entry{Text: old, Value: old})
		if got := advance(s, c.seen, c.progress, c.progress.Done); got.Text != c.want {
			t.Errorf("%s: got %+v, want %s", c.name, got, c.want)
		}
	}
}

func TestTheGreatestValueOutlastsAnUnfinishedLoad(t *testing.T) {
	settings := config.Incremental{Initial: "0"}
	unfinished := advance(newTestSet(t, settings, "Int64"), "90", Progress{}, false)
	resumed := newTestSet(t, settings, "Int64")
	store(resumed, unfinished)
	if got := advance(resumed, "10", Progress{Done: true}, true); got != (entry{Text: "90", Value: "90"}) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyTheEntriesThatChangedAreWritten(t *testing.T) {
	const parents = 100_000
	s := newTestSet(t, config.Incremental{Initial: "0"}, "Int64")
	for id := range uint64(parents) {
		text := strconv.FormatUint(id, 10)
		must(0, s.AddStored(2*id+1, entry{Text: text, Value: text}.encode()))
	}
	for id, want := range map[uint64]string{0: "", 1: "0", 77_777: "38888", 77_778: "", 2*parents - 1: "99999"} {
		if got := must(s.stored.find(id)).Text; got != want {
			t.Errorf("entry %d is %q, want %q", id, got, want)
		}
	}
	for id, value := range map[uint64]string{1: "5", 3: "1", 4: "2"} {
		must(0, s.note(id, greatestNote, []byte(value)))
		must(0, s.Report(id, Progress{Done: true}))
	}
	update := must(s.Advance(testStart, true))
	var written []uint64
	must(0, update.Each(false, func(id uint64, _ []byte) error { written = append(written, id); return nil }))
	slices.Sort(written)
	if _, unchanged := update.Counts(); !slices.Equal(written, []uint64{1, 4}) || unchanged != parents-1 || update.Least != "1" {
		t.Errorf("wrote %v, kept %d, and the least is %q", written, unchanged, update.Least)
	}
}

func FuzzAValueIsStoredAsItWasRead(f *testing.F) {
	for _, seed := range []string{"2024-04-01T10:00:00.5+02:00", "2024-04-01", "1712000000", "-1.50e3", ""} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, isTime bool) {
		settings, columnType := config.Incremental{Initial: "0"}, "Float64"
		if isTime {
			settings.Initial, columnType = "2024-01-01T00:00:00Z", "DateTime64(9)"
		}
		scale := newTestSet(t, settings, columnType).scale
		read, err := scale.parse([]byte(text))
		if err != nil {
			return
		}
		if stored, ok := scale.fromValue(scale.value(read)); ok && stored.Compare(read) != 0 {
			t.Errorf("%q is stored as %q, which reads back as %q", text, scale.value(read), scale.value(stored))
		}
	})
}
