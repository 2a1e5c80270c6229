package pipeline

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

func incrementalFixture(t *testing.T, mode, markType, initial string) *fixture {
	f := newFixture(t, "id Int64", "at "+markType)
	f.takes("since")
	f.Mode, f.Incremental = mode, &config.Incremental{Column: "at", Parameter: "since", Initial: initial}
	if mode == config.Upsert {
		f.Key = []string{"id"}
	}
	return f
}

// asks loads these records, and returns the sorted queries of the requests.
func (f *fixture) asks(records ...string) string {
	f.t.Helper()
	var mu sync.Mutex
	var queries []string
	f.handle(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		queries = append(queries, r.FormValue("shop")+r.FormValue("since"))
		w.Header().Set("Date", "Mon, 01 Jun 2020 12:00:00 GMT")
		fmt.Fprint(w, array(records...))
	})
	f.load()
	slices.Sort(queries)
	return strings.Join(queries, " ")
}

func TestTheNextRequestStartsAtTheMark(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		markType, columnFormat string
		config.Incremental
		values, want string
	}{
		{"Int64", "", config.Incremental{Initial: "0"}, `9,10`, "10"},
		{"String", "", config.Incremental{Initial: "0"}, `"9","10"`, "10"},
		{"UInt64", "", config.Incremental{Initial: "0", Lookback: "5"}, `18446744073709551615,3`, "18446744073709551610"},
		{"String", "", config.Incremental{Initial: "2020-01-01"}, `"2020-01-02T09:00:00Z","2020-01-02T10:00:00+02:00"`, "2020-01-02T09:00:00Z"},
		{"DateTime", "", config.Incremental{Initial: "x", Lookback: "90m"}, `"2020-01-02T10:00:00.500+02:00"`, "2020-01-02T08:30:00.500+02:00"},
		{"DateTime('Europe/Paris')", "", config.Incremental{Initial: "x", Lookback: "1h"}, `"2020-01-02 10:00:00"`, "2020-01-02 09:00:00"},
		{"Date", "", config.Incremental{Initial: "x", Lookback: "24h"}, `"2020-03-01"`, "2020-02-29"},
		{"DateTime", "", config.Incremental{Initial: "0", Format: "unix"}, `"2020-03-01T10:00:00Z"`, "1583056800"},
		{"DateTime", "", config.Incremental{Initial: "x", Format: "%d/%m/%Y %H", TimeZone: "Asia/Tokyo"}, `"2020-03-01T10:00:00Z"`, "01/03/2020 19"},
		{"DateTime", "unix_ms", config.Incremental{Initial: "0", Lookback: "1s"}, `1583056800123`, "1583056799123"},
		// The API's clock, less five minutes, caps a time, in the source's spelling.
		{"DateTime", "", config.Incremental{Initial: "x"}, `"2099-01-01T00:00:00.000+0100"`, "2020-06-01T12:55:00.000+0100"},
		{"Int64", "", config.Incremental{Initial: "0", Format: "unix"}, `4000000000`, "1591012500"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			f := incrementalFixture(t, config.Upsert, c.markType, "")
			f.Incremental, f.Columns[1].Format = &c.Incremental, c.columnFormat
			c.Column, c.Parameter = "at", "since"
			var records []string
			for i, value := range strings.Split(c.values, ",") {
				records = append(records, fmt.Sprintf(`{"id":%d,"at":%s}`, i, value))
			}
			equal(t, f.asks(records...), c.Initial)
			equal(t, f.asks(), c.want)
			equal(t, f.asks(), c.want)
		})
	}
}

func TestEachIterationHasItsOwnMark(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Upsert, "Int64", "0")
	f.takes("since", "shop")
	f.Iterations = []map[string]string{{"shop": "a"}}
	f.asks(`{"id":1,"at":50}`)
	f.Iterations = []map[string]string{{"shop": "b"}, {"shop": "a"}}
	equal(t, f.asks(`{"id":2,"at":7}`), "a50 b0")
	equal(t, f.asks(), "a50 b7")
	equal(t, f.inspect().Watermark, "7")
}

func TestWhatStartsAgainFromInitial(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Upsert, "Int64", "0")
	f.asks(`{"id":1,"at":5}`, `{"id":2,"at":5}`)
	f.Triggers, f.OrderBy, f.Dataset.Service.MaxConcurrency = map[string]string{"a": "b"}, []string{"at"}, 2
	equal(t, f.asks(), "5")
	f.Columns = append(f.Columns, config.Column{Name: "note", Type: "Nullable(String)"})
	equal(t, f.asks(`{"id":1,"at":5,"note":"filled"}`), "0")
	f.expect("", "1|5|filled", `2|5|\N`)

	f.Incremental.Reset = "deletions"
	f.serve()
	f.refuse("allow_empty")
	equal(t, f.asks(`{"id":2,"at":4}`), "0")
	f.expect("", `2|4|\N`)
	f.Incremental.Reset = ""
	equal(t, f.asks(), "4")

	f.db.Query("TRUNCATE TABLE t")
	equal(t, f.asks(`{"id":2,"at":4}`), "0")
	f.db.Query("ALTER TABLE t MODIFY COMMENT 'Orders, for the finance team.'")
	equal(t, f.inspect().Drift, "")
	equal(t, f.asks(), "4")
	f.expect("SELECT comment LIKE 'Orders, for the finance team.\npagehouse:%' FROM system.tables WHERE database = currentDatabase() AND name = 't'", "1")
}

func TestWindowsLoadABoundaryOnce(t *testing.T) {
	t.Parallel()
	start := time.Now().UTC().Truncate(time.Hour).Add(-72 * time.Hour)
	f := incrementalFixture(t, config.Append, "DateTime('UTC')", start.Format(time.RFC3339))
	f.takes("since", "until")
	f.Incremental.Step, f.Incremental.EndParameter, f.Incremental.Lookback = "24h", "until", "30h"
	hours := []int{0, 5, 24, 24, 48, 71}
	f.answer(func(r *http.Request) string {
		var records []string
		for _, hour := range hours {
			if at := start.Add(time.Duration(hour) * time.Hour).Format(time.RFC3339); at >= r.FormValue("since") && at <= r.FormValue("until") {
				records = append(records, fmt.Sprintf(`{"id":%d,"at":%q}`, hour, at))
			}
		}
		return array(records...)
	})
	equal(t, f.scan().Diff, Diff{Added: 6})
	equal(t, f.settle().Run.Requests, 4)
	hours = append(hours, 48, 65, 72)
	equal(t, f.scan().Diff, Diff{Added: 3})
	equal(t, f.settle().Run.Requests, 2)
	f.expect("SELECT arraySort(groupArray(id)) FROM t", "[0,5,24,24,48,48,65,71,72]")
}

func TestANewColumnDoesNotLoadTheBoundaryTwice(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Append, "Nullable(Int64)", "0")
	boundary := `{"id":1,"at":5,"note":"a"}`
	f.asks(boundary, `{"id":9,"at":null}`)
	f.Columns = append(f.Columns, config.Column{Name: "note", Type: "Nullable(String)"})
	equal(t, f.asks(boundary, `{"id":9,"at":null}`), "5")
	equal(t, f.settle().Rows, 2)
	f.asks(boundary, `{"id":2,"at":6,"note":"b"}`)
	// Once the watermark has passed the old rows, the column counts.
	f.asks(`{"id":2,"at":6,"note":"c"}`)
	f.expect("", `1|5|\N`, "2|6|b", "2|6|c", `9|\N|\N`)
}

func TestAMarkThatCannotBeComparedIsRefused(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Append, "String", "2020-01-01")
	f.serve(`{"id":1,"at":"yesterday"}`)
	f.refuse(`"yesterday": it is the incremental column`)
}

func TestIncrementalSettingsAreChecked(t *testing.T) {
	for want, c := range map[string]struct {
		markType string
		config.Incremental
	}{
		"neither":           {"UUID", config.Incremental{}},
		"not a duration":    {"Date", config.Incremental{Lookback: "1w"}},
		"is a number too":   {"Int64", config.Incremental{Lookback: "1h"}},
		"Set both":          {"Date", config.Incremental{Step: "1h"}},
		"run up to now":     {"Int64", config.Incremental{Step: "5", EndParameter: "until"}},
		"not a time zone":   {"Date", config.Incremental{TimeZone: "Paris"}},
		"strftime pattern ": {"Date", config.Incremental{Format: "yyyy"}},
	} {
		markType, _ := record.ParseType(c.markType)
		_, problems := c.Resolve(record.Column{Type: markType})
		if err := config.Err(problems); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestANewMarkTypeDoesNotLoadTheBoundaryTwice(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Append, "DateTime('UTC')", "2020-01-01")
	f.asks(`{"id":1,"at":"2020-01-02T00:00:00.1234Z"}`)
	for _, markType := range []string{"DateTime64(3, 'UTC')", "String"} {
		f.Columns[1].Type = markType
		f.refuse("would be loaded twice")
	}
	f.Columns[1].Type = "DateTime('UTC')"
	f.asks(`{"id":2,"at":"2020-01-03T00:00:00Z"}`)
	f.Columns[1].Type = "DateTime64(3, 'UTC')"
	equal(t, f.settle().Rows, 2)
}
