package pipeline

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// backfill serves the ids from 0 to 5, one a page, and refuses the page of one of them.
type backfill struct {
	*fixture
	broken, requests atomic.Int64
	// cursors is part of each cursor, and those with another have expired.
	cursors atomic.Int64
}

const backfillRecords = 6

func newBackfill(t *testing.T, columns ...string) *backfill {
	b := &backfill{fixture: newFixture(t, columns...)}
	b.pagesByCursor()
	b.Mode, b.Key, b.CommitEvery, b.Dataset.Service.MaxConcurrency = config.Upsert, []string{"id"}, time.Millisecond, 1
	b.handle(func(w http.ResponseWriter, r *http.Request) {
		b.requests.Add(1)
		id, _ := strconv.ParseInt(r.FormValue("c")+r.FormValue("offset"), 10, 64)
		expired := r.FormValue("c") != "" && id/100 != b.cursors.Load()
		id %= 100
		// The pause outlasts commit_every, so that each page is a part.
		time.Sleep(5 * time.Millisecond)
		switch {
		case expired || id == b.broken.Load():
			http.Error(w, "quota spent", http.StatusBadRequest)
		case id >= backfillRecords:
			fmt.Fprint(w, `{"rows":[]}`)
		default:
			fmt.Fprintf(w, `{"rows":[{"id":%d}],"next":"%d"}`, id, 100*b.cursors.Load()+id+1)
		}
	})
	b.cursors.Store(1)
	return b
}

func (b *backfill) failAt(id int64) {
	b.t.Helper()
	b.broken.Store(id)
	_, err := b.tryLoad()
	b.match(fmt.Sprint(err), "quota spent.*keeps the . rows that the run had committed")
	b.match(b.inspect().Drift, "committed a part")
	b.broken.Store(-1)
	b.requests.Store(0)
}

func (b *backfill) finish() {
	b.t.Helper()
	b.CommitEvery = time.Hour
	b.load()
	b.expect("SELECT count(), uniqExact(id) FROM t", "6|6")
	equal(b.t, b.inspect().Drift, "")
	b.expectSwept()
}

func TestALoadGoesOnWhereItFailed(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*backfill){
		"cursor":   func(*backfill) {},
		"inferred": func(b *backfill) { b.Columns = nil },
		"offset":   func(b *backfill) { b.Dataset.Pagination = &config.Pagination{Type: config.Offset} },
		"no key": func(b *backfill) {
			b.takes("since")
			b.Mode, b.Key, b.Incremental = config.Append, nil, &config.Incremental{Column: "id", Parameter: "since", Initial: "0"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBackfill(t, "id Int64")
			change(b)
			b.failAt(5)
			b.finish()
			if requests := b.requests.Load(); requests >= backfillRecords {
				t.Errorf("going on took %d requests", requests)
			}
			// A load that is finished leaves nothing to go on from.
			equal(t, b.load().Run.RowsRead, backfillRecords)
		})
	}
}

func TestEqualRowsOnSeveralPagesAreCommittedTogether(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	f.pagesByCursor()
	f.takes("since")
	f.Mode, f.CommitEvery = config.Append, time.Millisecond
	f.Incremental = &config.Incremental{Column: "id", Parameter: "since", Initial: "0"}
	ids := []int{1, 2, 2, 2, 3, 3, 4}
	var broken atomic.Int64
	broken.Store(5)
	f.handle(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(5 * time.Millisecond)
		switch page, _ := strconv.Atoi(r.FormValue("c")); page {
		case int(broken.Load()):
			w.WriteHeader(http.StatusBadRequest)
		case len(ids):
			fmt.Fprint(w, `{"rows":[]}`)
		default:
			fmt.Fprintf(w, `{"rows":[{"id":%d,"page":%d}],"next":"%d"}`, ids[page], page, page+1)
		}
	})
	_, err := f.tryLoad()
	f.match(fmt.Sprint(err), "400.*goes on from there")
	broken.Store(-1)
	f.load()
	f.expect("", "1", "2", "2", "2", "3", "3", "4")
}

func TestACursorThatHasExpiredStartsItsReadAgain(t *testing.T) {
	t.Parallel()
	b := newBackfill(t, "id Int64")
	b.failAt(4)
	b.cursors.Add(1)
	b.finish()
}

func TestALoadGoesOnAtItsParent(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	f.Dataset.Service.MaxConcurrency = 1
	f.Parents = []config.Parent{{Dataset: f.Dataset, Bind: map[string]string{"parent": "@this"}}}
	f.takes("parent")
	f.Mode, f.Key, f.CommitEvery = config.Append, []string{"id"}, time.Millisecond
	broken, asked := "4", []string(nil)
	f.handle(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(5 * time.Millisecond)
		switch parent := r.FormValue("parent"); parent {
		case "":
			fmt.Fprint(w, "[1,2,3,4]")
		case broken:
			w.WriteHeader(http.StatusBadRequest)
		default:
			asked = append(asked, parent)
			fmt.Fprintf(w, `[{"id":%s}]`, parent)
		}
	})
	_, err := f.tryLoad()
	f.match(fmt.Sprint(err), "400.*goes on from there")
	broken, asked = "", nil
	equal(t, f.load().Rows, 4)
	equal(t, slices.Contains(asked, "1"), false)
}

func TestAReloadStaysOneCommit(t *testing.T) {
	t.Parallel()
	b := newBackfill(t, "id Int64")
	b.takes("since")
	b.Incremental = &config.Incremental{Column: "id", Parameter: "since", Initial: "0"}
	b.broken.Store(-1)
	b.finish()
	b.CommitEvery, b.Incremental.Reset = time.Millisecond, "again"
	b.broken.Store(4)
	b.refuse("quota spent")
}

func TestAReloadOfAnEmptyTableKeepsAllItsParts(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	f.takes("sync")
	f.pagesByCursor()
	f.Mode, f.Key, f.CommitEvery = config.Upsert, []string{"id"}, time.Millisecond
	f.Incremental = &config.Incremental{TokenPath: "sync", Parameter: "sync"}
	f.answerByQuery(map[string]string{"": `{"rows":[],"sync":"first"}`})
	f.load()
	f.DeletedWhen = []config.Condition{{Path: "gone", Is: config.IsPresent}}
	f.answer(func(r *http.Request) string {
		time.Sleep(5 * time.Millisecond)
		id, _ := strconv.Atoi(r.FormValue("c"))
		if id == 3 {
			return `{"rows":[{"id":3}],"sync":"second"}`
		}
		return fmt.Sprintf(`{"rows":[{"id":%d}],"next":"%d"}`, id, id+1)
	})
	f.load()
	f.expect("", "0", "1", "2", "3")
}

func TestALongRunThatFailsMentionsCommitEvery(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	f.Mode, f.Key, f.Dataset.Pagination = config.Upsert, []string{"id"}, &config.Pagination{Type: config.Offset}
	f.answer(func(r *http.Request) string {
		if offset, _ := strconv.Atoi(r.FormValue("offset")); offset < 120 {
			return fmt.Sprintf(`[{"id":%d}]`, offset)
		}
		return "<html>"
	})
	_, err := f.tryLoad()
	f.match(fmt.Sprint(err), "is unchanged.*set commit_every")
}

// feed serves each query's records one a page, slowly enough for each page to be a part, and fails once at each of
// some pages.
type feed struct {
	mu      sync.Mutex
	records func(*http.Request) []string
	// failures holds the numbers of the requests that fail.
	failures []int
	requests int
}

func (s *feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(3 * time.Millisecond)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	records := s.records(r)
	switch page, _ := strconv.Atoi(strings.TrimPrefix(r.FormValue("c"), "c")); {
	case slices.Contains(s.failures, s.requests):
		http.Error(w, "quota spent", http.StatusBadRequest)
	case page+1 >= len(records):
		fmt.Fprintf(w, `{"rows":%s}`, array(records[min(page, len(records)):]...))
	default:
		fmt.Fprintf(w, `{"rows":[%s],"next":"c%d"}`, records[page], page+1)
	}
}

// loadInParts runs until the feed's failures are past.
func (f *fixture) loadInParts(s *feed) {
	f.t.Helper()
	f.pagesByCursor()
	f.CommitEvery = time.Millisecond
	f.handle(s.ServeHTTP)
	for range len(s.failures) + 1 {
		_, err := f.tryLoad()
		if err == nil {
			journals, _ := f.db.TryQuery("SELECT batch FROM " + f.stateTable() + " WHERE batch LIKE '%/%'")
			equal(f.t, len(journals), 0)
			return
		}
		f.match(err.Error(), "quota spent")
	}
	f.t.Fatal("the load did not end")
}

func TestALoadInPartsKeepsEveryCopyOfARow(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 3))
			f := incrementalFixture(t, config.Append, "Int64", "0")
			f.takes("since", "shop")
			f.Iterations, f.Dataset.Service.MaxConcurrency = []map[string]string{{"shop": "a"}, {"shop": "b"}}, 1+int(seed%2)
			records, want := map[string][]string{}, []string(nil)
			for _, shop := range slices.Repeat([]string{"a", "b"}, 5) {
				at := 1 + random.IntN(3)
				records[shop] = append(records[shop], fmt.Sprintf(`{"id":0,"at":%d,"unloaded":%d}`, at, len(want)))
				want = append(want, fmt.Sprint("0|", at))
			}
			f.loadInParts(&feed{
				records:  func(r *http.Request) []string { return records[r.FormValue("shop")] },
				failures: []int{4 + random.IntN(3), 9 + random.IntN(3)},
			})
			slices.Sort(want)
			f.expect("", want...)
		})
	}
}

func TestALoadInPartsKeepsTheEqualRowsOfSeveralParents(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Append, "Int64", "0")
	f.pagesByCursor()
	f.Dataset.Service.MaxConcurrency = 1
	f.Parents = []config.Parent{{Dataset: f.Dataset, Bind: map[string]string{"parent": "@this"}}}
	f.takes("parent")
	f.loadInParts(&feed{failures: []int{7}, records: func(r *http.Request) []string {
		if r.FormValue("parent") == "" {
			return []string{"1,2,3,4"}
		}
		return []string{`{"id":1,"at":1}`, `{"at":1,"id":1}`}
	}})
	f.expect("SELECT count() FROM t", "8")
}

func TestUnderNewestFirstNoPartBringsBackAnOlderRecord(t *testing.T) {
	t.Parallel()
	for _, failures := range [][]int{nil, {4}} {
		f := incrementalFixture(t, config.Upsert, "Int64", "0")
		f.Incremental.Order = config.NewestFirst
		f.DeletedWhen = []config.Condition{{Path: "deleted", Equals: new("true")}}
		f.loadInParts(&feed{failures: failures, records: func(*http.Request) []string {
			return []string{
				`{"id":1,"at":9}`, `{"id":2,"at":9,"deleted":true}`, `{"id":3,"at":9}`,
				`{"id":1,"at":9,"deleted":true}`, `{"id":2,"at":8}`, `{"id":3,"at":7}`,
			}
		}})
		f.expect("", "1|9", "3|9")
	}
}

func TestUnderNewestFirstNoPartBringsBackAnOlderParent(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Upsert, "Int64", "0")
	f.setColumns("id Int64", "at Int64", "line Int64")
	f.Columns[0].From, f.Columns[1].From = config.FromParent, config.FromParent
	f.Explode, f.Key, f.ReplaceBy, f.Incremental.Order = "lines", []string{"id", "line"}, []string{"id"}, config.NewestFirst
	f.loadInParts(&feed{records: func(*http.Request) []string {
		return []string{
			`{"id":1,"at":9,"lines":[{"line":1}]}`, `{"id":2,"at":8,"lines":[{"line":1}]}`,
			`{"id":3,"at":7,"lines":[{"line":1}]}`, `{"id":1,"at":6,"lines":[{"line":2}]}`,
		}
	}})
	f.expect("", "1|9|1", "2|8|1", "3|7|1")
}

func TestAWindowThatEndsLateBringsBackNoOlderRecord(t *testing.T) {
	t.Parallel()
	start := time.Now().UTC().Add(-30 * time.Hour).Truncate(time.Second)
	f := windowsFixture(t, start, 0, nil)
	f.Mode, f.Key, f.CommitEvery, f.Dataset.Service.MaxConcurrency = config.Upsert, []string{"id"}, time.Millisecond, 2
	f.pagesByCursor()
	record := func(after time.Duration) string {
		return fmt.Sprintf(`{"id":1,"at":%q}`, start.Add(after).Format(time.RFC3339))
	}
	f.answer(func(r *http.Request) string {
		if r.FormValue("since") != f.Incremental.Initial {
			return `{"rows":[` + record(25*time.Hour) + `]}`
		}
		for r.Context().Err() == nil {
			if rows, _ := f.db.TryQuery("SELECT id FROM t"); len(rows) > 0 {
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
		return `{"rows":[` + record(0) + `]}`
	})
	f.load()
	f.expect("SELECT toUnixTimestamp(at) FROM t", fmt.Sprint(start.Add(25*time.Hour).Unix()))
}

func TestAParentWithExplodedPagesIsCommittedWhole(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	f.Columns = append(f.Columns, config.Column{Name: "parent", Type: "String", From: config.FromParent})
	f.pagesByCursor()
	f.Parents = []config.Parent{{Dataset: f.Dataset, Bind: map[string]string{"parent": "@this"}}}
	f.takes("parent")
	f.Mode, f.Key, f.ReplaceBy, f.Explode = config.Upsert, []string{"id"}, []string{"parent"}, "lines"
	f.loadInParts(&feed{records: func(r *http.Request) []string {
		if r.FormValue("parent") == "" {
			return []string{"1"}
		}
		return []string{
			`{"parent":1,"lines":[{"id":1}]}`, `{"parent":1,"lines":[{"id":2}]}`, `{"parent":1,"lines":[{"id":3}]}`,
		}
	}})
	f.expect("SELECT id FROM t ORDER BY id", "1", "2", "3")
}

func TestALoadInPartsKeepsEveryRowWhileItsInferredColumnsChange(t *testing.T) {
	t.Parallel()
	// The run fails just before the change, or some time after it.
	for later, failure := range map[string]int{`"v":1.5`: 4, `"v":"x"`: 7} {
		t.Run(later, func(t *testing.T) {
			t.Parallel()
			f := incrementalFixture(t, config.Append, "Int64", "0")
			f.Columns, f.Infer = nil, &config.Infer{Exclude: []string{"place"}}
			const same = `"v":1`
			var records []string
			for place, fields := range []string{same, same, same, later, same, later, same, same} {
				records = append(records, fmt.Sprintf(`{"at":1,"place":%d,%s}`, place, fields))
			}
			f.loadInParts(&feed{failures: []int{failure}, records: func(*http.Request) []string { return records }})
			f.expect("SELECT count() FROM t", "8")
		})
	}
}
