package pipeline

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/localhouse/housetest"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/secret"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// fixture is a pipeline from an API that the test scripts to the table t in a database of its own.
type fixture struct {
	config.Pipeline
	t       *testing.T
	db      housetest.Database
	engine  *Engine
	options Options
	handler atomic.Pointer[http.HandlerFunc]
}

const testSecret = "s3cr3t+canary"

// quickTiming takes a dead run's lock over in a moment.
var quickTiming = warehouse.Timing{Heartbeat: 100 * time.Millisecond, Stale: 600 * time.Millisecond, Poll: 30 * time.Millisecond, SwapOutcome: 2 * time.Second}

func newEngine(t *testing.T, c Connection) *Engine {
	secrets := secret.NewStore(map[string]string{"key": testSecret})
	e := NewEngine(c, secrets, rest.NewPool(secrets, "test"))
	t.Cleanup(func() {
		if e.client != nil {
			e.client.Close()
		}
	})
	return e
}

// newFixture takes columns as "name Type".
func newFixture(t *testing.T, columns ...string) *fixture {
	return newFixtureIn(t, housetest.NewDatabase(t, housetest.Shared(t)), columns...)
}

func newFixtureIn(t *testing.T, db housetest.Database, columns ...string) *fixture {
	f := &fixture{t: t, db: db, engine: newEngine(t, Connection{DSN: db.NativeDSN()}), options: Options{Owner: "owner"}}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*f.handler.Load())(w, r) }))
	t.Cleanup(api.Close)
	f.Table, f.Dataset = "t", config.Dataset{Service: config.Service{BaseURL: api.URL, MaxRetries: new(0)}}
	f.setColumns(columns...)
	return f
}

var bothProtocols = []string{"native", "http"}

func eachProtocol(t *testing.T, columns []string, test func(*fixture)) {
	overProtocols(t, bothProtocols, columns, test)
}

func overProtocols(t *testing.T, protocols, columns []string, test func(*fixture)) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, columns...)
			if protocol == "http" {
				f.engine = newEngine(t, Connection{DSN: f.db.HTTPDSN()})
			}
			test(f)
		})
	}
}

func (f *fixture) setColumns(columns ...string) {
	f.Columns = nil
	for _, column := range columns {
		name, typeName, _ := strings.Cut(column, " ")
		f.Columns = append(f.Columns, config.Column{Name: name, Type: typeName})
	}
}

// takes declares parameters, and sends each in the query.
func (f *fixture) takes(names ...string) {
	f.Dataset.Parameters, f.Dataset.Query = map[string]*string{}, map[string]string{}
	for _, name := range names {
		f.Dataset.Parameters[name], f.Dataset.Query[name] = nil, "{{"+name+"}}"
	}
}

func (f *fixture) handle(handler http.HandlerFunc) { f.handler.Store(&handler) }

func (f *fixture) answer(body func(*http.Request) string) {
	f.handle(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, body(r)) })
}

func array(records ...string) string { return "[" + strings.Join(records, ",") + "]" }

func (f *fixture) serve(records ...string) {
	f.answer(func(*http.Request) string { return array(records...) })
}

func (f *fixture) tryLoad() (Result, error) {
	return f.engine.Load(f.t.Context(), f.Pipeline, f.options)
}

func (f *fixture) load() Result {
	f.t.Helper()
	result, err := f.tryLoad()
	if err != nil {
		f.t.Fatal(err)
	}
	return result
}

// settle loads, and requires that the next plan be empty.
func (f *fixture) settle() Result {
	f.t.Helper()
	result := f.load()
	if drift, next := f.inspect().Drift, f.scan(); drift != "" || !next.Diff.Empty() || next.Reshapes || next.Rows != result.Rows {
		f.t.Fatalf("after a run that left %d rows the plan is %+v, with drift %q", result.Rows, next, drift)
	}
	return result
}

func (f *fixture) scan() Forecast {
	f.t.Helper()
	forecast, err := f.engine.Scan(f.t.Context(), f.Pipeline, f.options)
	if err != nil {
		f.t.Fatal(err)
	}
	return forecast
}

func (f *fixture) inspect() Status {
	f.t.Helper()
	status, err := f.engine.Inspect(f.t.Context(), f.Pipeline, f.options)
	if err != nil {
		f.t.Fatal(err)
	}
	return status
}

// refuse requires a run to fail with a message that matches, and to leave the table and no helper behind.
func (f *fixture) refuse(pattern string) {
	f.t.Helper()
	state := func() []string {
		rows, _ := f.db.TryQuery("SELECT toString(tuple(*)) FROM t ORDER BY ALL")
		return append(rows, f.db.Query("SELECT create_table_query FROM system.tables WHERE database = currentDatabase() AND name = 't'")...)
	}
	before := state()
	_, err := f.tryLoad()
	f.match(fmt.Sprint(err), pattern+".*is unchanged")
	if after := state(); !slices.Equal(before, after) {
		f.t.Fatalf("the table was %q, and is %q", before, after)
	}
	f.expectSwept()
}

func (f *fixture) match(text, pattern string) {
	f.t.Helper()
	if !regexp.MustCompile("(?s)" + pattern).MatchString(text) {
		f.t.Fatalf("want /%s/ in: %s", pattern, text)
	}
}

func (f *fixture) expectSwept() {
	f.t.Helper()
	f.expect(`SELECT name FROM system.tables WHERE database = currentDatabase() AND match(name, '^_pagehouse_') AND NOT match(name, '^_pagehouse_(lock|runs|state)')`)
}

// expect compares a query's rows, columns joined by "|". No query means the whole table.
func (f *fixture) expect(query string, want ...string) {
	f.t.Helper()
	if got := f.db.Query(cmp.Or(query, "SELECT * FROM t ORDER BY ALL")); !slices.Equal(got, want) {
		f.t.Fatalf("%s: got %q, want %q", query, got, want)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}
