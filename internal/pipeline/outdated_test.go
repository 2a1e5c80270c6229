package pipeline

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// twoFolders is an incremental pipeline over the folders a and b, which serve the records that a test gives them.
func twoFolders(t *testing.T, mode, timeType string) (f *fixture, serve func(a, b []string)) {
	f = newFixture(t, "id Int64", "folder String", "at "+timeType)
	f.takes("folder", "since")
	f.Mode, f.Key = mode, []string{"id"}
	f.Iterations = []map[string]string{{"folder": "a"}, {"folder": "b"}}
	f.DeletedWhen = []config.Condition{{Path: "gone", Is: config.IsPresent}}
	f.Incremental = &config.Incremental{Column: "at", Parameter: "since", Initial: "2020-01-01T00:00:00Z"}
	return f, func(a, b []string) {
		f.answer(func(r *http.Request) string {
			return array(map[string][]string{"a": a, "b": b}[r.FormValue("folder")]...)
		})
	}
}

func filed(folder string, day int) []string {
	return []string{fmt.Sprintf(`{"id":1,"folder":%q,"at":"2020-01-%02dT00:00:00Z"}`, folder, day)}
}

func goneOn(day int) []string {
	return []string{fmt.Sprintf(`{"id":1,"gone":true,"at":"2020-01-%02dT00:00:00Z"}`, day)}
}

func TestAnOutdatedRecordDoesNotUndoAMove(t *testing.T) {
	t.Parallel()
	for mode, timeType := range map[string]string{config.Upsert: "DateTime('UTC')", config.History: "String"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			f, serve := twoFolders(t, mode, timeType)
			current := "SELECT folder FROM t"
			if mode == config.History {
				current += " WHERE _valid_to IS NULL"
			}
			for _, step := range []struct {
				a, b []string
				diff Diff
				want []string
			}{
				// The newer record comes first, and then only the older one comes.
				{filed("a", 3), filed("b", 2), Diff{Added: 1}, []string{"a"}},
				{nil, filed("b", 2), Diff{}, []string{"a"}},
				{goneOn(4), filed("b", 5), Diff{Changed: 1}, []string{"b"}},
				{goneOn(4), nil, Diff{}, []string{"b"}},
				{filed("a", 7), goneOn(6), Diff{Changed: 1}, []string{"a"}},
				{nil, goneOn(6), Diff{}, []string{"a"}},
				// A deletion need not change the time, or give one.
				{goneOn(7), nil, Diff{Removed: 1}, nil},
				{filed("a", 8), nil, Diff{Added: 1}, []string{"a"}},
				{[]string{`{"id":1,"gone":true}`}, nil, Diff{Removed: 1}, nil},
				{filed("a", 9), nil, Diff{Added: 1}, []string{"a"}},
				{[]string{`{"id":1,"gone":true,"at":"1970-01-01T00:00:00Z"}`}, nil, Diff{Removed: 1}, nil},
			} {
				serve(step.a, step.b)
				equal(t, f.scan().Diff, step.diff)
				equal(t, f.load().Diff, step.diff)
				f.expect(current, step.want...)
			}
		})
	}
}

func TestAStoredTimeInTheFutureOutdatesNothing(t *testing.T) {
	t.Parallel()
	f, serve := twoFolders(t, config.Upsert, "DateTime('UTC')")
	serve([]string{`{"id":1,"folder":"a","at":"2099-01-01T00:00:00Z"}`}, nil)
	f.load()
	serve(nil, filed("b", 2))
	equal(t, f.scan().Diff, Diff{Changed: 1})
	f.load()
	f.expect("SELECT folder FROM t", "b")
}
