package pipeline

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// listParents serves parents whose "c" is bound, each with two equal children.
func (f *fixture) listParents(records ...string) {
	parents := config.Dataset{Service: f.Dataset.Service, Request: config.Request{RelativeURL: "parents"}}
	f.Parents = []config.Parent{{Dataset: parents, Bind: map[string]string{"c": "c"}}}
	f.answer(func(r *http.Request) string {
		if r.URL.Path == "/parents" {
			return array(records...)
		}
		child := fmt.Sprintf(`{"id":%s}`, r.FormValue("c"))
		return array(child, child)
	})
}

func TestAParentThatIsListedTwiceIsReadOnce(t *testing.T) {
	for name, configure := range map[string]func(*fixture){
		"replace":   func(*fixture) {},
		"snapshots": func(f *fixture) { f.Mode = config.Append },
		"incremental": func(f *fixture) {
			f.takes("c", "since")
			f.Mode, f.Incremental = config.Append, &config.Incremental{Column: "id", Parameter: "since", Initial: "0"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "id Int64")
			f.takes("c")
			configure(f)
			f.listParents(`{"c":1}`, `{"c":2}`, `{"c":1}`, `{"c":"2","unread":true}`)
			equal(t, f.settle().Run.Requests, 3)
			f.expect("", "1", "1", "2", "2")
		})
	}
}

func TestParentsThatDifferInAColumnEachGetTheChildren(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "order Int64")
	f.Columns[1].From = config.FromParent
	f.takes("c")
	f.listParents(`{"c":1,"order":7}`, `{"c":1,"order":8}`, `{"order":7, "c":1}`)
	f.settle()
	f.expect("", "1|7", "1|7", "1|8", "1|8")
}

func TestAnEditedParentOfAnIncrementalUpsertIsReadAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	f.takes("c", "since")
	f.Mode, f.Key = config.Upsert, []string{"id"}
	f.Incremental = &config.Incremental{Column: "id", Parameter: "since", Initial: "0"}
	f.listParents(`{"c":1,"v":1}`, `{"c":1,"v":1}`, `{"c":1,"v":2}`)
	equal(t, f.load().Run.Requests, 3)
}

func TestARepeatedRowOfAQueryIsOneParentInEachIteration(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "v Int64")
	f.echoParents("SELECT number % 2 AS `the value` FROM numbers(6)")
	f.takes("v", "region")
	f.Iterations = []map[string]string{{"region": "eu"}, {"region": "us"}}
	f.settle()
	f.expect("", "0", "0", "1", "1")
}
