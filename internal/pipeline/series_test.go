package pipeline

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// answerByQuery serves the body that a map has for a request's query. A body that is a number is a status.
func (f *fixture) answerByQuery(bodies map[string]string) {
	f.handle(func(w http.ResponseWriter, r *http.Request) {
		body, known := bodies[r.URL.RawQuery]
		if status, err := strconv.Atoi(body); err == nil {
			w.WriteHeader(status)
		} else if !known {
			f.t.Errorf("unexpected request for %s", r.URL)
		}
		fmt.Fprint(w, body)
	})
}

func (f *fixture) pagesByCursor() {
	f.Dataset.RecordsPath, f.Dataset.Pagination = "rows", &config.Pagination{Type: config.Cursor, Path: "next", Param: "c"}
}

func TestAQuietFeedThatGivesNoTokenKeepsTheStoredOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int8")
	f.takes("sync")
	f.Mode, f.Key, f.Dataset.RecordsPath = config.Upsert, []string{"id"}, "rows"
	f.Incremental = &config.Incremental{TokenPath: "sync", Parameter: "sync"}
	f.answerByQuery(map[string]string{"": `{"rows":[],"last_seq":"canary-1"}`})
	f.refuse("finds no token")
	f.answerByQuery(map[string]string{"": `{"rows":[{"id":1}],"sync":"canary-1"}`})
	f.load()
	for _, answer := range []string{"204", `{"rows":[],"sync":null}`, `{"rows":[{"id":2}],"sync":"canary-2"}`} {
		f.answerByQuery(map[string]string{"sync=canary-1": answer})
		f.load()
	}
	f.expect("", "1", "2")
}

func TestATokenIsKeptUntilItExpires(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int8")
	f.takes("sync")
	f.pagesByCursor()
	f.Mode, f.Key, f.MaxRejectedRows = config.Upsert, []string{"id"}, 1
	f.Incremental = &config.Incremental{TokenPath: "sync", Parameter: "sync"}
	f.answerByQuery(map[string]string{"": `{"rows":[{"id":1}],"next":"b"}`, "c=b": `{"rows":[]}`})
	f.refuse(`token_path "sync" finds no token`)
	f.answerByQuery(map[string]string{"": `{"rows":[{"id":1}],"next":"b"}`, "c=b": `{"rows":[],"sync":"canary-1"}`})
	equal(t, f.load().Watermark, "")
	f.answerByQuery(map[string]string{"sync=canary-1": "500"})
	f.refuse("500")
	f.answerByQuery(map[string]string{"sync=canary-1": `{"rows":[{"id":2},{"id":300}],"sync":"canary-2"}`})
	equal(t, strings.Contains(fmt.Sprint(f.load()), "canary"), false)
	f.expect("SELECT toString(tuple(*)) AS line FROM _pagehouse_runs WHERE line LIKE '%canary%' UNION ALL SELECT request FROM t_rejected WHERE request LIKE '%canary%'")

	f.answerByQuery(map[string]string{"sync=canary-2": "410", "": `{"rows":[{"id":2},{"id":3}],"sync":"3"}`, "sync=3": `{"rows":[],"sync":"3"}`})
	equal(t, f.scan().Diff, Diff{Added: 1, Removed: 1})
	f.match(fmt.Sprint(f.settle().Warnings), "token has expired")
	f.expect("", "2", "3")
}

func TestAnExpiredTokenMakesARunThoughNoRowHasChanged(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int8")
	f.takes("sync")
	f.Mode, f.Key, f.Dataset.RecordsPath = config.Upsert, []string{"id"}, "rows"
	f.Incremental = &config.Incremental{TokenPath: "sync", Parameter: "sync"}
	f.answerByQuery(map[string]string{"": `{"rows":[{"id":1}],"sync":"a"}`})
	f.load()
	f.answerByQuery(map[string]string{"sync=a": "410", "": `{"rows":[{"id":1}],"sync":"b"}`, "sync=b": `{"rows":[]}`})
	equal(t, f.scan().NeedsRun(), true)
	f.settle()
}

func TestNewestFirstStopsAtTheWatermark(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int8")
	f.pagesByCursor()
	f.Mode, f.Incremental = config.Append, &config.Incremental{Column: "id", Initial: "0", Order: config.NewestFirst}
	f.answerByQuery(map[string]string{"": `{"rows":[{"id":3},{"id":2}],"next":"b"}`, "c=b": `{"rows":[{"id":1}]}`})
	f.load()
	f.answerByQuery(map[string]string{"": `{"rows":[{"id":4},{"id":3}],"next":"b"}`, "c=b": `{"rows":[{"id":2}],"next":"never"}`})
	equal(t, f.settle().Run.StopReason, "watermark_reached")
	f.expect("", "1", "2", "3", "4")
	f.answerByQuery(map[string]string{"": `{"rows":[{"id":7},{"id":5}],"next":"b"}`, "c=b": `{"rows":[{"id":6}]}`})
	f.refuse("order.*record 1 of page 2.*id = 6")
}

// windowsFixture serves a record at each of some times, at most ceiling for a query, in windows of a day.
func windowsFixture(t *testing.T, start time.Time, ceiling int, times *[]time.Duration) *fixture {
	f := incrementalFixture(t, config.Append, "DateTime('UTC')", start.Format(time.RFC3339))
	f.takes("since", "until")
	f.Incremental.Step, f.Incremental.EndParameter = "24h", "until"
	f.answer(func(r *http.Request) string {
		var records []string
		for id, after := range *times {
			if at := start.Add(after).Format(time.RFC3339); at >= r.FormValue("since") && at < r.FormValue("until") && len(records) < ceiling {
				records = append(records, fmt.Sprintf(`{"id":%d,"at":%q}`, id, at))
			}
		}
		return array(records...)
	})
	return f
}

func TestAWindowAtTheCeilingIsHalved(t *testing.T) {
	t.Parallel()
	times := []time.Duration{0, time.Second, time.Second, 2 * time.Second, time.Minute, 30 * time.Hour}
	f := windowsFixture(t, time.Now().UTC().Truncate(time.Second).Add(-50*time.Hour), 3, &times)
	f.Incremental.MaxRecords = 3
	equal(t, f.settle().Run.RowsRead, 6)
	times = append(times, 30*time.Hour, 30*time.Hour)
	f.refuse("3 records or more.*cannot be written any closer")
}

func TestWindowsThatStayedEmptyAreNotAskedForAgain(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	times := []time.Duration{time.Hour}
	f := windowsFixture(t, time.Now().UTC().Add(-60*day+12*time.Hour), 100, &times)
	equal(t, f.load().Run.Requests, 60)
	times = append(times, 2*time.Hour, 55*day)
	if result := f.load(); result.Rows != 3 || result.Run.Requests > 10 {
		t.Errorf("got %+v", result)
	}
}

func TestAnExcusedWindowIsAskedForAgain(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	times := []time.Duration{time.Hour, day + time.Hour, 20 * day}
	start := time.Now().UTC().Add(-30 * day)
	f := windowsFixture(t, start, 100, &times)
	f.Dataset.EmptyWhen = []config.Condition{{Status: http.StatusForbidden}}
	serve := *f.handler.Load()
	f.handle(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("since") == start.Add(day).Format(time.RFC3339) {
			w.WriteHeader(http.StatusForbidden)
		}
		serve(w, r)
	})
	equal(t, f.load().Rows, 2)
	f.handle(serve)
	equal(t, f.load().Rows, 3)
}

func TestWithNoKeyAShiftedRecordLoadsOnceAndATrueCopyTwice(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Append, "Int64", "0")
	f.Dataset.Pagination = &config.Pagination{Type: config.Offset}
	var requests atomic.Int64
	f.answer(func(r *http.Request) string {
		records := []string{`{"id":4,"at":4}`, `{"id":3,"at":3}`, `{"id":3,"at":3}`, `{"id":2,"at":2}`, `{"id":1,"at":1}`}
		if requests.Add(1) > 2 {
			records = append([]string{`{"id":5,"at":5}`}, records...)
		}
		offset, _ := strconv.Atoi(r.FormValue("offset"))
		return array(records[min(offset, len(records)):min(offset+2, len(records))]...)
	})
	f.Dataset.Service.MaxConcurrency = 1
	f.load()
	f.expect("SELECT id FROM t ORDER BY id", "1", "2", "3", "3", "4", "5")
}

func TestAPageOfRecentRecordsThatComesAgainIsReadAgain(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Upsert, "DateTime('UTC')", "2020-01-01T00:00:00Z")
	f.Dataset.Service.MaxConcurrency = 1
	f.Dataset.Pagination = &config.Pagination{Type: config.PageNumber, Start: new("1")}
	now, hasShifted := time.Now().UTC().Format(time.RFC3339), false
	f.answer(func(r *http.Request) string {
		id, _ := strconv.Atoi(r.FormValue("page"))
		if id == 3 && !hasShifted {
			id, hasShifted = 2, true
		}
		if id > 3 {
			return "[]"
		}
		return fmt.Sprintf(`[{"id":%d,"at":%q}]`, id, now)
	})
	f.load()
	f.expect("SELECT id FROM t ORDER BY id", "1", "2", "3")
}
