package pipeline

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// serveChildren serves the parents of a map, and the ids of each from "since" on.
func serveChildren(f *fixture, children map[string][]int) {
	children = maps.Clone(children)
	f.answer(func(r *http.Request) string {
		var records []string
		since, _ := strconv.Atoi(r.FormValue("since"))
		for _, id := range children[r.FormValue("parent")] {
			if id >= since {
				records = append(records, fmt.Sprintf(`{"id":%d}`, id))
			}
		}
		if r.FormValue("parent") == "" {
			for name := range children {
				records = append(records, strconv.Quote(name))
			}
			slices.Sort(records)
		}
		return array(records...)
	})
}

func TestWithNoKeyEachParentsCopyOfARowIsLoadedOnce(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			f := newParentsFixture(t).fixture
			f.Key = nil
			if seed&1 != 0 {
				f.CommitEvery = time.Millisecond
			}
			if seed&2 != 0 {
				f.Columns = nil
			}
			random := rand.New(rand.NewPCG(seed, 6))
			children := map[string][]int{"a": {1, 2, 3, 4}, "b": {1}}
			for step := range 5 {
				names := slices.Sorted(maps.Keys(children))
				name, newName := names[random.IntN(len(names))], fmt.Sprint("p", step)
				switch (int(seed) + step) % 3 {
				case 0:
					children[name] = append(slices.Clip(children[name]), slices.Max(children[name])+1)
				case 1:
					children[newName] = []int{1 + random.IntN(3)}
				default:
					children[newName] = children[name]
					delete(children, name)
				}
				serveChildren(f, children)
				planned := f.scan().Diff
				equal(t, f.settle().Diff, planned)
				var want []string
				for _, id := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(children))...))) {
					want = append(want, fmt.Sprint(id))
				}
				f.expect("SELECT id FROM t ORDER BY id", want...)
			}
		})
	}
}

func TestOnlyATwinMakesTheOtherParentsStartOver(t *testing.T) {
	t.Parallel()
	f := newParentsFixture(t)
	f.Key = nil
	equal(t, f.loads("a=50", "b=60"), "a0 b0")
	equal(t, f.loads("a=51", "b=61", "c=3"), "a50 b60 c0")
	equal(t, f.loads("a=51", "b=61", "c=51"), "a0 a51 b0 b61 c0 c3")
	equal(t, f.loads("a=51", "b=61", "c=51"), "a51 b61 c51")
	f.expect("SELECT count() FROM t WHERE id = 51", "2")
}

func TestUnderATokenARowOfAnotherIterationIsLoaded(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int8")
	f.takes("sync", "shop")
	f.Mode, f.Iterations = config.Append, []map[string]string{{"shop": "a"}, {"shop": "b"}}
	f.Dataset.RecordsPath, f.Incremental = "rows", &config.Incremental{TokenPath: "sync", Parameter: "sync"}
	const none, one = `{"rows":[],"sync":"next"}`, `{"rows":[{"id":1}],"sync":"next"}`
	f.answerByQuery(map[string]string{"shop=a": one, "shop=b": none})
	f.load()
	f.answerByQuery(map[string]string{"shop=a&sync=next": none, "shop=b&sync=next": one, "shop=a": one, "shop=b": one})
	f.match(fmt.Sprint(f.load().Warnings), "another parent or iteration")
	f.load()
	f.expect("", "1", "1")
}

func TestAFeedThatStartsFromNowIsNotRecounted(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int8")
	f.takes("sync", "shop")
	f.Mode, f.Iterations = config.Append, []map[string]string{{"shop": "a"}, {"shop": "b"}}
	f.Dataset.RecordsPath, f.Incremental = "rows", &config.Incremental{TokenPath: "sync", Parameter: "sync"}
	const none, one = `{"rows":[],"sync":"next"}`, `{"rows":[{"id":1}],"sync":"next"}`
	f.answerByQuery(map[string]string{"shop=a": one, "shop=b": none})
	f.load()
	f.answerByQuery(map[string]string{"shop=a&sync=next": none, "shop=b&sync=next": one, "shop=a": none, "shop=b": none})
	f.refuse("cannot be counted")
}

func TestAnEventAfterATokenIsNewUnlessTheFeedWentBack(t *testing.T) {
	t.Parallel()
	const click, view = `{"kind":"click"}`, `{"kind":"view"}`
	seq := func(numbers ...int) (records []string) {
		for _, n := range numbers {
			records = append(records, fmt.Sprintf(`{"lsn":%d,"id":%[1]d,"kind":"click"}`, n))
		}
		return records
	}
	for name, c := range map[string]struct {
		column string
		// first follows no token, second follows "a" and ends with token, and third follows "b".
		first, second, third []string
		token                string
		added                int64
	}{
		"the same event again":          {"kind String", []string{click}, []string{click, view}, nil, "b", 2},
		"the same event later":          {"kind String", []string{click}, []string{view, click}, nil, "b", 2},
		"a field that no column has":    {"kind String", seq(1), seq(2), nil, "b", 1},
		"a token that includes its end": {"kind String", seq(1), seq(1, 2), seq(2), "b", 1},
		"and moves while it is quiet":   {"lsn Int8", seq(1), seq(1), seq(1), "b", 0},
		"a token that goes further":     {"lsn Int8", seq(1, 2), seq(1, 2, 3), seq(2, 3), "b", 1},
		"the token does not move":       {"kind String", []string{click}, []string{click}, nil, "a", 0},
		"an id is delivered twice":      {"id Int8", seq(1, 2), seq(1, 3), nil, "b", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, c.column)
			f.takes("sync")
			f.Mode, f.Dataset.RecordsPath = config.Append, "rows"
			f.Incremental = &config.Incremental{TokenPath: "sync", Parameter: "sync"}
			page := func(token string, records []string) string {
				return fmt.Sprintf(`{"rows":%s,"sync":%q}`, array(records...), token)
			}
			f.answerByQuery(map[string]string{
				"": page("a", c.first), "sync=a": page(c.token, c.second), "sync=b": page("b", c.third),
			})
			f.load()
			f.change(Diff{Added: c.added})
		})
	}
}
