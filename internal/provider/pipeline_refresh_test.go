package provider

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/localhouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/localhouse/housetest"
)

func TestCoreOutageIsNotNoChanges(t *testing.T) {
	f := newFixture(t)
	w := f.workspace(settings{})
	f.serve(`{"id":1}`)
	w.apply().succeeds()

	f.servePages(map[string]string{"/y": `[{"id":2}]`})
	w.plan().hasChanges().warns("404.*A run is planned")

	// The dead URL in state blocks neither the change that mends it, nor destroy.
	w.configure(f.config(settings{endpoint: `relative_url = "y"`}))
	w.apply().succeeds()
	f.handle(http.NotFound)
	w.apply("-destroy").succeeds()
	f.wantRows(allRows, "2")
}

func TestClickHouseIsDown(t *testing.T) {
	f := newFixture(t)
	server := housetest.Own(t, localhouse.Options{})
	dsn := fmt.Sprintf("%q", server.NativeDSN("default"))
	w := f.workspace(settings{dsn: dsn, extra: `
		resource "pagehouse_copy_pipeline" "dropped" {
		  dataset         = pagehouse_rest_dataset.d
		  table           = "dropped"
		  drop_on_destroy = true
		}`})
	f.serve(`{"id":1}`)
	w.apply().succeeds()

	server.Kill()
	w.plan().hasChanges().warns("ClickHouse.*A run is planned")
	w.apply("-destroy").fails("^Could not drop dropped.*state rm").warns("Could not tidy up after t")
	w.wantState("table", "")
}

func TestTableDriftIsRepaired(t *testing.T) {
	t.Parallel()
	for _, detection := range []string{detectFull, detectNone} {
		t.Run(detection, func(t *testing.T) {
			f := newFixture(t)
			w := f.workspace(settings{columns: twoColumns, pipeline: fmt.Sprintf("change_detection = %q", detection)})
			f.serve(firstRecords)
			w.apply().succeeds()
			for _, damage := range []string{"TRUNCATE TABLE t", "ALTER TABLE t DROP COLUMN v", "DROP TABLE t SYNC"} {
				f.Query(damage)
				w.apply().succeeds().warns("changed outside Terraform")
				f.wantRows(allRows, "1|a", "2|b", "3|c")
			}
			w.plan().isEmpty().isQuiet()
		})
	}
}

func TestSourceSchemaDriftShowsAtPlan(t *testing.T) {
	f := newFixture(t)
	w := f.workspace(settings{})
	f.serve(`{"id":1,"retired":true}`)
	w.apply().succeeds()

	f.serve(`{"id":1,"novel":true}`)
	w.plan().isEmpty().warns("novel").warns("retired")

	f.serve(`{"id":"n/a"}`)
	w.plan().hasChanges().warns("n/a")
}

func TestRefreshLoadsOnlyWhenAsked(t *testing.T) {
	f := newFixture(t)
	w := f.workspace(settings{})
	f.serve(`{"id":1}`)
	w.apply().succeeds()
	f.serve(`{"id":2}`)
	w.apply("-refresh-only").succeeds()
	f.wantRows(allRows, "1")

	w.configure(f.config(settings{pipeline: `run_on = "refresh"`}))
	w.apply().succeeds()
	f.serve(`{"id":2},{"id":3}`)
	w.apply("-refresh-only").succeeds()
	f.wantRows(allRows, "2", "3")
	w.wantState("source_rows", "2")
	w.wantState("source_diff.added", "1")
	w.wantState("last_run.rows_written", "2")

	f.handle(http.NotFound)
	w.plan().fails("404.*unchanged.*-refresh=false")
	f.wantRows("SELECT count() FROM _pagehouse_runs WHERE error LIKE '%404%'", "1")
	w.apply("-destroy", "-refresh=false").succeeds()
}

// A plan saves no state, so each one starts from a memo that has not heard of the one before.
func TestPlansThatLoadAppendASnapshotOnce(t *testing.T) {
	f := newFixture(t)
	w := f.workspace(settings{pipeline: "mode = \"append\"\nrun_on = \"refresh\""})
	f.serve(`{"id":1}`)
	w.apply().succeeds()
	f.serve(`{"id":2}`)
	w.plan().isEmpty()
	w.plan().isEmpty()
	w.apply().succeeds()
	f.wantRows(allRows, "1", "2")
}

func TestAlwaysOnRefreshRunsOnceAnApply(t *testing.T) {
	f := newFixture(t)
	w := f.workspace(settings{pipeline: "mode = \"append\"\nrun_on = \"refresh\"\nchange_detection = \"always\""})
	f.serve(`{"id":1}`)
	w.apply().succeeds()
	w.apply().succeeds()
	f.wantRows(allRows, "1", "1")
}

func TestThePlanThatHashesAKeyShowsNoPlainKey(t *testing.T) {
	f := newFixture(t)
	keyed := func(hash string) settings {
		return settings{pipeline: `key = ["v"]`, columns: "column {\n name = \"v\"\n type = \"String\"\n" + hash + "\n}"}
	}
	w := f.workspace(keyed(""))
	f.serve(`{"v":"ann@example.com"}`)
	w.apply().succeeds()
	f.serve(`{"v":"bob@example.com"}`)
	w.plan().hasChanges().warns("1 added: bob@example.com")

	w.configure(f.config(keyed(`hash = "sha256"`)))
	for _, output := range []string{fmt.Sprint(w.plan().hasChanges()), fmt.Sprint(w.apply().succeeds())} {
		if strings.Contains(output, "@example.com") {
			t.Errorf("a plain key shows in: %s", output)
		}
	}
}
