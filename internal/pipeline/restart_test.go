package pipeline

import (
	"net/http"
	"slices"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

func TestWhatAnAppendPassedOverIsReadAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*fixture)
		want   []string
	}{
		"an upsert gets the edits":        {func(f *fixture) { f.Mode = config.Upsert }, []string{"1|edited", "3|new"}},
		"a wider filter gets the records": {func(f *fixture) { f.SkipWhen = nil }, []string{"1|old", "2|hidden", "3|new"}},
		"so it does beside a new column": {
			func(f *fixture) {
				f.SkipWhen, f.Columns = nil, append(f.Columns, config.Column{Name: "more", Type: "Nullable(Int8)"})
			},
			[]string{"1|old", "2|hidden", "3|new"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "id Int8", "v String", "at Int8")
			f.takes("since")
			f.Mode, f.Key = config.Append, []string{"id"}
			f.SkipWhen = []config.Condition{{Path: "v", Equals: new("hidden")}}
			f.Incremental = &config.Incremental{Column: "at", Parameter: "since", Initial: "0"}
			f.serve(`{"id":1,"v":"old","at":1}`)
			f.load()
			records := []string{`{"id":1,"v":"edited","at":2}`, `{"id":2,"v":"hidden","at":3}`, `{"id":3,"v":"new","at":4}`}
			f.answer(func(r *http.Request) string {
				if slices.Contains([]string{"0", "1"}, r.FormValue("since")) {
					return array(records...)
				}
				return array(records[2])
			})
			f.load()
			c.change(f)
			f.load()
			f.expect("SELECT id, v FROM t ORDER BY id, v", c.want...)
		})
	}
}

func TestWithNoKeyThePlanSaysThatANewRequestKeepsTheWatermark(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Append, "Int64", "0")
	f.Key = nil
	f.serve(`{"id":1,"at":5}`)
	f.load()
	equal(t, f.review(), "[]")
	f.Dataset.RelativeURL += "/all"
	f.match(f.review(), "applies from the watermark on")
}
