package pipeline

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

const private = "private@example.com"

func hashOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// expectHidden runs a plan and a load, and requires that the private value be in no message and no table.
// It returns the messages.
func (f *fixture) expectHidden() string {
	f.t.Helper()
	forecast, scanErr := f.engine.Scan(f.t.Context(), f.Pipeline, f.options)
	result, loadErr := f.tryLoad()
	said := fmt.Sprint(forecast.Warnings, scanErr, result.Warnings, result.Run, loadErr)
	if strings.Contains(said, "private") {
		f.t.Fatalf("the plain value shows in: %s", said)
	}
	f.expectInNoTable()
	return said
}

func (f *fixture) expectInNoTable() {
	f.t.Helper()
	var texts []string
	for _, table := range f.db.Query("SELECT name FROM system.tables WHERE database = currentDatabase()") {
		texts = slices.Concat(texts, f.db.Query("SELECT * FROM `"+table+"`"), f.db.Query("SHOW CREATE TABLE `"+table+"`"))
	}
	if everything := strings.Join(texts, "\n"); strings.Contains(everything, "private") {
		f.t.Fatalf("the plain value shows in: %s", everything)
	}
}

func TestAHashIsThatOfTheValuesText(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "v Nullable(FixedString(64))")
	f.Columns[1].Hash, f.Columns[1].NullIf = config.SHA256, []string{"n/a"}
	f.serve(`{"id":1,"v":"Zo\u00eb"}`, `{"id":2,"v":1.50}`, `{"id":3,"v":{"a": 1}}`, `{"id":4,"v":""}`,
		`{"id":5,"v":null}`, `{"id":6}`, `{"id":7,"v":"n/a"}`)
	f.settle()
	f.expect("SELECT v FROM t ORDER BY id", hashOf("Zoë"), hashOf("1.50"), hashOf(`{"a":1}`), hashOf(""), `\N`, `\N`, `\N`)
}

func TestAHashDoesNotDependOnTheOrderOfMembers(t *testing.T) {
	t.Parallel()
	const sorted = `{"a":[2,1,{"p":"x{","q":{}}],"b":[],"é":null}`
	f := newFixture(t, "id Int64", "v String")
	f.Mode, f.Key, f.Columns[1].Hash = config.History, []string{"id"}, config.SHA256
	for _, value := range []string{`{"\u00e9":null, "b":[ ], "a":[2,1,{"q":{},"p":"x{"}]}`, sorted} {
		f.serve(`{"id":1,"v":` + value + `}`)
		f.settle()
		f.expect("SELECT v FROM t", hashOf(sorted))
	}
}

func TestStoredObjectsAreNotHashedOutOfOrder(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "object String", "list String")
	f.Mode, f.Key = config.Upsert, []string{"id"}
	f.serve(`{"id":1,"object":{"b":1,"a":2},"list":["b",{"a":1}]}`)
	f.load()
	f.Columns[2].Hash = config.SHA256
	equal(t, f.settle().Diff, Diff{})
	f.Columns[1].Hash = config.SHA256
	f.refuse(`an object in column "object".*Drop the column`)
	f.db.Query("ALTER TABLE t DROP COLUMN object")
	f.settle()
	f.expect("SELECT object FROM t", hashOf(`{"a":2,"b":1}`))
}

func TestStoredValuesAreHashedToo(t *testing.T) {
	t.Parallel()
	eachKeepingMode(t, []string{"id Int64", "email String", "born Date"}, func(f *fixture) {
		f.serve(`{"id":1,"email":"`+private+`","born":"2000-01-01"}`, `{"id":2,"email":"b","born":"2000-01-01"}`)
		f.load()
		f.Columns[0].Type, f.Columns[0].Hash, f.Columns[1].Hash = "String", config.SHA256, config.SHA256
		f.serve(`{"id":2,"email":"b","born":"2000-01-01"}`)
		f.expectHidden()
		equal(f.t, f.settle().Diff, Diff{})
		f.expect("SELECT id, email FROM t ORDER BY ALL", hashOf("1")+"|"+hashOf(private), hashOf("2")+"|"+hashOf("b"))

		f.Columns[1].Hash = ""
		f.refuse(`"email", and these are hashes`)
		f.Columns[1].Hash, f.Columns[2].Type, f.Columns[2].Hash = config.SHA256, "String", config.SHA256
		f.refuse(`"born", and as Date they have lost the source's spelling`)
	})
}

func TestAHashedValueShowsNowhere(t *testing.T) {
	t.Parallel()
	const record = `{"id":1,"email":"` + private + `"}`
	for name, c := range map[string]struct {
		configure func(*fixture)
		said      string
	}{
		"a key in a plan": {func(f *fixture) {
			f.Key = []string{"email"}
			f.serve(`{"id":1,"email":"a"}`)
			f.load()
			f.serve(record)
		}, "1 added: " + hashOf(private)},
		"a key conflict": {func(f *fixture) {
			f.Key = []string{"email"}
			f.serve(record, strings.Replace(record, "1", "2", 1))
		}, hashOf(private)},
		"shifted pages": {func(f *fixture) {
			f.Key, f.Dataset.Pagination = []string{"email"}, &config.Pagination{Type: config.PageNumber}
			f.answer(func(r *http.Request) string {
				pages := map[string]string{"1": record, "2": strings.Replace(record, "1", "2", 1)}
				return array(pages[r.URL.Query().Get("page")])
			})
		}, "a record is on page 1 and again on page 2"},
		"a rejected record": {func(f *fixture) {
			f.MaxRejectedRows = 2
			f.serve(`{"id":"x","email":"`+private+`"}`, `{"id":2,"email":"`+private+`\ud800"}`)
		}, "2 went to"},
		"inside an inferred object": {func(f *fixture) {
			f.Infer, f.Columns[1].Path, f.MaxRejectedRows = &config.Infer{}, "user.email", 1
			f.serve(`{"id":1,"user":`+record+`}`, `{"id":"x","user":`+record+`}`)
		}, "1 went to"},
		"a cursor": {func(f *fixture) {
			f.Dataset.Pagination = &config.Pagination{Type: config.Cursor, Param: "after", Path: "@reverse.0.email"}
			f.answer(func(r *http.Request) string {
				if r.URL.RawQuery == "" {
					return array(record)
				}
				return "{"
			})
		}, `after=\[redacted\]`},
		"a cursor of a rejected record": {func(f *fixture) {
			f.Dataset.Pagination = &config.Pagination{Type: config.Cursor, Param: "after", Path: "@reverse.0.email"}
			f.MaxRejectedRows = 1
			pages := map[string]string{"": record, private: `{"id":"x","email":"b"}`}
			f.answer(func(r *http.Request) string { return array(pages[r.FormValue("after")]) })
		}, "1 went to"},
		"a link that encodes it": {func(f *fixture) {
			f.Dataset.Pagination = &config.Pagination{Type: config.LinkHeader}
			f.MaxRejectedRows = 1
			f.handle(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/" {
					w.Header().Set("Link", "</private?k=private>; rel=next")
					fmt.Fprint(w, array(record))
					return
				}
				fmt.Fprint(w, `[{"id":"x","email":"b"}]`)
			})
		}, `GET /\[redacted\]\?k=\[redacted\]`},
		"a parent's link": {func(f *fixture) {
			f.Parents = []config.Parent{{Dataset: f.Dataset, Bind: map[string]string{"link": "href"}}}
			f.Dataset.RelativeURL, f.Dataset.Parameters = "{{link}}", map[string]*string{"link": nil}
			f.answer(func(r *http.Request) string {
				if r.URL.Path == "/" {
					return `[{"href":"http://` + r.Host + `/of/` + private + `?k=private"}]`
				}
				return "{"
			})
		}, `GET /\[redacted\]\?\[redacted\]`},
		"a broken body": {func(f *fixture) { f.serve(record, "{") }, "not valid JSON.*because of hash"},
		"a wrong records_path": {func(f *fixture) {
			f.Dataset.RecordsPath = "items"
			f.answer(func(*http.Request) string { return `{"rows":[` + record + `]}` })
		}, `seem to be at "rows"`},
		"a condition": {func(f *fixture) {
			f.KeepWhen = []config.Condition{{Path: "email", LessThan: new("5")}}
			f.serve(record)
		}, ""},
		"a parent's value in a request": {func(f *fixture) {
			f.Parents = []config.Parent{{Dataset: f.Dataset, Bind: map[string]string{"who": "email"}}}
			f.takes("who")
			f.Columns[1].From, f.MaxRejectedRows = config.FromParent, 1
			f.answer(func(r *http.Request) string {
				if r.URL.RawQuery == "" {
					return array(record)
				}
				return `[{"id":"x"}]`
			})
		}, `who=\[redacted\]`},
		"a parameter in a failed request": {func(f *fixture) {
			f.takes("email")
			f.Columns[1].From, f.Parameters = config.FromParameter, map[string]string{"email": private}
			f.handle(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no "+private, http.StatusBadRequest) })
		}, `email=\[redacted\] returned 400`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "id Int64", "email String")
			f.Columns[1].Hash = config.SHA256
			c.configure(f)
			f.match(f.expectHidden(), c.said)
		})
	}
}

func TestAnImportedColumnMustHoldHashesAlready(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "email String")
	f.Mode, f.Key, f.Columns[0].Hash, f.options.Imported = config.Upsert, []string{"email"}, config.SHA256, true
	f.db.Query("CREATE TABLE t ENGINE = MergeTree ORDER BY email AS SELECT '" + private + "' AS email")
	f.serve(`{"email":"` + private + `"}`)
	f.refuse(`"email" has hash, and 1 rows .* have a plain value`)
	f.db.Query("TRUNCATE t")
	f.db.Query("INSERT INTO t VALUES ('" + hashOf(private) + "')")
	f.change(Diff{})
	f.expect("", hashOf(private))
}
