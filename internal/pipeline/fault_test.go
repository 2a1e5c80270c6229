package pipeline

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/localhouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/localhouse/housetest"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// faultStep is odd, so that faults come both before and after statements.
var faultStep = flag.Int64("fault-step", 7, "strike at every nth moment of a run; 1 strikes at all")

// shortFaultStep is faultStep under -short.
const shortFaultStep = 13

// trial is a pipeline whose source gains a row and changes another before each run, reached through a proxy.
type trial struct {
	*fixture
	server   *localhouse.Server
	proxy    *proxy
	protocol string
	// version is the source's, and foreign counts the rows that another writer has inserted.
	version, foreign atomic.Int64
}

func newTrial(t *testing.T, server *localhouse.Server, protocol, mode string) *trial {
	tr := &trial{fixture: newFixtureIn(t, housetest.NewDatabase(t, server), "id Int64", "at Int64"), server: server, protocol: protocol}
	tr.proxy = newProxy(t, map[string]string{"clickhouse": server.NativeAddr, "http": server.HTTPAddr}[protocol], nil)
	tr.Mode, tr.PartitionBy = mode, "id % 2"
	if tr.takes("since"); mode == config.Replace {
		tr.Parameters = map[string]string{"since": "0"}
	} else {
		tr.Incremental = &config.Incremental{Column: "at", Parameter: "since", Initial: "0"}
	}
	if tr.MatchesByKey() {
		tr.Key, tr.SkipWhen, tr.DeletedWhen = []string{"id"}, when("state", "skipped"), when("state", "deleted")
	}
	tr.answer(func(r *http.Request) string {
		since, _ := strconv.ParseInt(r.FormValue("since"), 10, 64)
		version := tr.version.Load()
		records := []string{fmt.Sprintf(`{"id":0,"at":%d}`, version)}
		if mode == config.Append {
			records = nil
		}
		for id := max(since, 1); id <= version; id++ {
			records = append(records, fmt.Sprintf(`{"id":%d,"at":%[1]d}`, id))
		}
		if tr.MatchesByKey() {
			records = append(records, passingRecords(since, version)...)
		}
		return array(records...)
	})
	return tr
}

// firstPassingID is above all other ids. Each version has one such row, which the next skips or deletes.
const firstPassingID = 1_000_000

func passingRecords(since, version int64) (records []string) {
	for v := since; v < version; v++ {
		records = append(records, fmt.Sprintf(`{"id":%d,"state":%q}`, firstPassingID+v, []string{"skipped", "deleted"}[v%2]))
	}
	return append(records, fmt.Sprintf(`{"id":%d,"at":%d}`, firstPassingID+version, version))
}

// run loads with an engine of its own, as a new process would.
func (tr *trial) run(ctx context.Context, address string) error {
	e := newEngine(tr.t, Connection{DSN: tr.protocol + "://" + address + "/" + tr.db.Name})
	e.timing = quickTiming
	_, err := e.Load(ctx, tr.Pipeline, tr.options)
	return err
}

func (tr *trial) catchUp() {
	tr.t.Helper()
	if err := tr.run(tr.t.Context(), map[string]string{"clickhouse": tr.server.NativeAddr, "http": tr.server.HTTPAddr}[tr.protocol]); err != nil {
		tr.t.Fatal(err)
	}
	equal(tr.t, tr.storedVersion(), tr.version.Load())
	tr.expect("SELECT count(), uniqExact(id) FROM t WHERE id < 0", fmt.Sprintf("%d|%[1]d", tr.foreign.Load()))
	tr.expectSwept()
}

// storedVersion requires the table to be exactly one version of the source.
func (tr *trial) storedVersion() int64 {
	tr.t.Helper()
	ours := "id >= 0"
	if tr.Mode == config.History {
		ours += " AND _valid_to IS NULL"
	}
	rows := tr.db.Query("SELECT id, at FROM t WHERE " + ours + " ORDER BY id")
	version, want := int64(len(rows)), []string(nil)
	if tr.MatchesByKey() {
		version--
	}
	if tr.Mode != config.Append {
		version--
		want = []string{fmt.Sprint("0|", version)}
	}
	for id := range version {
		want = append(want, fmt.Sprintf("%d|%[1]d", id+1))
	}
	if tr.MatchesByKey() {
		want = append(want, fmt.Sprintf("%d|%d", firstPassingID+version, version))
	}
	if !slices.Equal(rows, want) {
		tr.t.Fatalf("the table is no version of the source: %q", rows)
	}
	if tr.Mode == config.History {
		// Each version of the source closed two rows, once, at the moment at which it opened the next.
		tr.expect(`SELECT count(), uniqExact(id, at), countIf(_valid_to IN (SELECT _valid_from FROM t WHERE id = 0))
			FROM t WHERE _valid_to IS NOT NULL`, fmt.Sprintf("%d|%[1]d|%[1]d", 2*(version-1)))
	}
	return version
}

// intrude inserts a row between the clone and the swap.
func (tr *trial) intrude(statement string) {
	if tr.Mode != config.Replace && strings.HasPrefix(statement, "EXCHANGE") {
		if _, err := tr.db.TryQuery(fmt.Sprintf("INSERT INTO t (id, at) VALUES (%d, 0)", -1-tr.foreign.Load())); err == nil {
			tr.foreign.Add(1)
		}
	}
}

// strikeEverywhere makes one run for each moment, before or after a statement, and calls strike at it.
func (tr *trial) strikeEverywhere(strike func() (passOn bool), mend func()) {
	tr.version.Add(1)
	tr.catchUp()
	for moment := int64(1); ; moment += *faultStep {
		var moments atomic.Int64
		var struck atomic.Value
		hook := func(statement string) bool {
			if moments.Add(1) != moment {
				return true
			}
			struck.Store(statement)
			return strike()
		}
		tr.proxy.watch(func(statement string) bool { tr.intrude(statement); return hook(statement) }, hook)
		old := tr.version.Add(1) - 1
		err := tr.run(tr.t.Context(), tr.proxy.address)
		mend()
		stored := tr.storedVersion()
		if (err == nil && stored == old) || (err != nil && stored != old && !errors.Is(err, warehouse.ErrUnsure)) {
			tr.t.Fatalf("struck at %v, the run said %v, and version %d became %d", struck.Load(), err, old, stored)
		}
		if tr.catchUp(); struck.Load() == nil {
			if moment < 12 || err != nil {
				tr.t.Fatalf("a run has %d moments, and said %v", moment, err)
			}
			return
		}
	}
}

func TestAConnectionIsCutAroundEachStatement(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{{"clickhouse", config.Replace}, {"http", config.Append}, {"clickhouse", config.History}} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			t.Parallel()
			newTrial(t, housetest.Own(t, localhouse.Options{}), c[0], c[1]).strikeEverywhere(func() bool { return false }, func() {})
		})
	}
}

// To ClickHouse, a killed loader is one whose connections all end and never come back.
func TestTheLoaderDiesAroundEachStatement(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, housetest.Own(t, localhouse.Options{}), "clickhouse", config.Upsert)
	tr.strikeEverywhere(func() bool { tr.proxy.cut(true); return false }, func() { tr.proxy.cut(false) })
}

func TestClickHouseIsKilledAroundEachStatement(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, housetest.Own(t, localhouse.Options{}), "http", config.Upsert)
	var restarting sync.Mutex
	tr.strikeEverywhere(func() bool {
		restarting.Lock()
		defer restarting.Unlock()
		if err := tr.server.Restart(t.Context()); err != nil {
			t.Error(err)
		}
		return false
	}, func() {
		restarting.Lock()
		defer restarting.Unlock()
	})
}

// A stalled run loses its lock, and wakes after its successor has committed a later version.
func TestAStalledRunCannotUndoItsSuccessor(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, housetest.Own(t, localhouse.Options{}), "clickhouse", config.Append)
	tr.version.Add(1)
	tr.catchUp()
	for moment := int64(1); ; moment += *faultStep {
		var moments atomic.Int64
		stalled, wake, ended := make(chan struct{}), make(chan struct{}), make(chan error, 1)
		tr.proxy.watch(func(statement string) bool {
			tr.intrude(statement)
			now := moments.Add(1)
			if now == moment {
				close(stalled)
			}
			if now >= moment {
				<-wake
			}
			return true
		}, nil)
		tr.version.Add(1)
		go func() {
			e := newEngine(t, Connection{DSN: "clickhouse://" + tr.proxy.address + "/" + tr.db.Name})
			e.timing.Heartbeat = time.Hour
			_, err := e.Load(t.Context(), tr.Pipeline, tr.options)
			ended <- err
		}()
		select {
		case err := <-ended:
			if moment < 12 || err != nil {
				t.Fatalf("a run has %d moments, and said %v", moment, err)
			}
			return
		case <-stalled:
		}
		tr.version.Add(1)
		tr.catchUp()
		close(wake)
		<-ended
		equal(t, tr.storedVersion(), tr.version.Load())
		tr.catchUp()
	}
}

func TestRunsAndOtherWritersAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, housetest.Shared(t), "http", config.Append)
	tr.version.Add(1)
	tr.catchUp()
	var loaders, writer sync.WaitGroup
	for range 3 {
		loaders.Go(func() {
			e := newEngine(t, Connection{DSN: tr.db.NativeDSN()})
			e.timing.Poll = quickTiming.Poll
			for range 4 {
				tr.version.Add(1)
				if _, err := e.Load(t.Context(), tr.Pipeline, tr.options); err != nil {
					t.Error(err)
				}
			}
		})
	}
	var done atomic.Bool
	writer.Go(func() {
		for !done.Load() {
			// The pause keeps the insert in flight across a swap.
			_, err := tr.db.TryQuery(fmt.Sprintf("INSERT INTO t SELECT %d, sleep(0.02)", -1-tr.foreign.Load()))
			switch {
			case err == nil:
				tr.foreign.Add(1)
			case strings.Contains(err.Error(), "TABLE_UUID_MISMATCH"):
				// ClickHouse refuses, before any row, a statement that looks the table up in the middle of an EXCHANGE.
			default:
				t.Error(err)
			}
		}
	})
	loaders.Wait()
	done.Store(true)
	writer.Wait()
	tr.catchUp()
}

func TestAnInterruptLeavesTheTableAndFreesTheLock(t *testing.T) {
	t.Parallel()
	eachProtocol(t, []string{"id Int64"}, func(f *fixture) {
		f.serve(`{"id":1}`)
		f.load()
		ctx, interrupt := context.WithCancel(f.t.Context())
		f.handle(func(_ http.ResponseWriter, r *http.Request) { interrupt(); <-r.Context().Done() })
		_, err := f.engine.Load(ctx, f.Pipeline, f.options)
		f.match(fmt.Sprint(err), "is unchanged")
		f.expectSwept()
		f.serve(`{"id":2}`)
		f.options.Progress = func(p Progress) { equal(f.t, p.Wait, "") }
		f.load()
		f.expect("SELECT status FROM _pagehouse_runs ORDER BY id", "succeeded", "failed", "succeeded")
	})
}

func TestWhatOthersDoDuringARunIsNotUndone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	f.Mode, f.Key = config.Upsert, []string{"id"}
	f.serve(`{"id":1}`, `{"id":2}`)
	f.load()
	f.answer(func(*http.Request) string {
		f.db.Query("ALTER TABLE t ADD INDEX i id TYPE minmax")
		return `[{"id":3}]`
	})
	_, err := f.tryLoad()
	f.match(fmt.Sprint(err), "altered.*during the run.*unchanged")

	f.serve(`{"id":3}`)
	f.db.Query("SYSTEM STOP MERGES t")
	f.db.Query("ALTER TABLE t DELETE WHERE id = 1 SETTINGS mutations_sync = 0, alter_sync = 0")
	f.options.Progress = func(p Progress) {
		if strings.Contains(p.Wait, "mutation") {
			f.db.Query("SYSTEM START MERGES t")
		}
	}
	f.load()
	f.expect("", "2", "3")
}

func TestAnUpdateBetweenCloneAndSwapIsNotUndone(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, housetest.Shared(t), "http", config.Append)
	tr.version.Add(1)
	tr.catchUp()
	tr.version.Add(1)
	tr.proxy.watch(func(statement string) bool {
		if strings.Contains(statement, "_pagehouse_stage") && strings.Contains(statement, "MODIFY COMMENT") {
			tr.db.Query("ALTER TABLE t UPDATE at = 7 WHERE id = 1 SETTINGS mutations_sync = 2")
		}
		return true
	}, nil)
	equal(t, tr.run(t.Context(), tr.proxy.address), nil)
	tr.expect("", "1|7", "2|2")
}

// The source is unchanged after such a death, so nothing else would cause the run that brings the row back.
func TestARowSetAsideByADeadRunCallsForAnother(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, housetest.Shared(t), "http", config.Append)
	tr.version.Add(1)
	tr.catchUp()
	tr.proxy.watch(func(statement string) bool {
		tr.intrude(statement)
		return !beginsCarrying(statement)
	}, nil)
	equal(t, tr.run(t.Context(), tr.proxy.address), nil)
	tr.match(tr.inspect().Drift, "cut short after its commit")
	tr.catchUp()
	equal(t, tr.inspect().Drift, "")
}
