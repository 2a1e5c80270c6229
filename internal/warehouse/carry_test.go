package warehouse

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/localhouse/housetest"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

func TestTheSQLOfCarrying(t *testing.T) {
	id := carriedColumn{name: "id", oldValue: "toInt64(`id`)"}
	sql := carrySQL{
		round: "1/r", table: chsql.TableName{Database: "d", Table: "t"}, gather: chsql.TableName{Database: "d", Table: "gather"},
		old: chsql.TableName{Database: "d", Table: "old"}, base: chsql.TableName{Database: "d", Table: "base"},
		ledger: "ledger", written: []string{"changes"}, tableColumns: []carriedColumn{{name: "id"}, {name: "j"}, {name: "added"}},
		columns: []carriedColumn{id, {name: "j", oldValue: "`j`", holdsJSON: true}}, key: []carriedColumn{id},
		sortKey: "id", partitions: []string{"p"}, samePartitioning: true,
	}
	history := sql
	history.columns = []carriedColumn{id, {name: validTo}}
	golden(t, "carry", "ledger", sql.createLedger("MergeTree"), "difference", sql.recordDifference(), "added", sql.gatherAdded(),
		"deletions", sql.recordDeletions(true), "survivors", sql.gatherSurvivors(false), "done", sql.markDone(),
		"a history's hash", history.forHistory(time.Unix(1, 0)).hash(oldSide))
}

func TestACommandIsRestrictedAtItsOwnWhere(t *testing.T) {
	for command, want := range map[string]string{
		"DELETE WHERE a OR b": "DELETE WHERE (a OR b) AND c",
		"(UPDATE v = ' WHERE  ', w = (SELECT 1 WHERE x) IN PARTITION 1 WHERE (a) OR (b))": "UPDATE v = ' WHERE  ', w = (SELECT 1 WHERE x) IN PARTITION 1 WHERE ((a) OR (b)) AND c",
	} {
		if got := restrictCommand(command, "c"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAPartitionThatChangesWhileItIsClonedIsCompared(t *testing.T) {
	before := partList{"a": {"a_1_1_0"}, "b": {"b_2_2_0"}}
	clone := partList{"a": {"a_7_7_0"}, "b": {"b_8_8_0"}, "c": {"c_9_9_0"}}
	// Someone filled c just before the clone, and dropped it afterwards.
	if got := fmt.Sprint(differingPartitions(before, clonedParts(before, clone))); got != "[c]" {
		t.Errorf("the partitions to compare are %s", got)
	}
}

// The embedded server cannot run a Replicated database, so only the decision is tested.
func TestASwapInAReplicatedDatabaseMustReachEveryReplica(t *testing.T) {
	to := target{name: chsql.TableName{Database: "d", Table: "t"}, database: catalog.Database{Name: "d", Engine: catalog.ReplicatedEngine}}
	for engine, want := range map[string]string{
		"":                                 "<nil>",
		"ReplicatedReplacingMergeTree(id)": "<nil>",
		"ReplicatedMergeTree('/clickhouse/tables/{uuid}/{shard}', '{replica}')":  "<nil>",
		"ReplicatedMergeTree('/clickhouse/tables/{shard}/{table}', '{replica}')": "Keeper path",
		"MergeTree()": "every other replica",
	} {
		plan := Plan{Columns: columns(t, "id UInt8"), Layout: schema.Layout{Engine: engine}}
		if got := fmt.Sprint(checkSwap(to, plan, plan.change(nil, to.database).After)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", engine, got, want)
		}
	}
}

// The embedded server cannot run a Replicated database, so its statements are tried in an Atomic one.
func TestAnOrphanThatWasDetachedPermanentlyIsDropped(t *testing.T) {
	t.Parallel()
	db := housetest.NewDatabase(t, housetest.Shared(t))
	conn, err := chclient.Connect(t.Context(), chclient.Config{DSN: db.NativeDSN()})
	check(t, err)
	defer conn.Close()
	stage := catalog.Helper{Role: catalog.RoleStage, Epoch: 2}.Name(chsql.TableName{Database: db.Name, Table: "t"})
	orphan := catalog.NewOrphan(stage, db.Name)
	check(t, conn.Exec(t.Context(), createScratchSQL(stage, "id Int8", "MergeTree"), detachSQL(stage, true)+" SYNC",
		createNoteSQL(orphan.Marker, orphan.Database)))
	check(t, dropOrphan(t.Context(), conn, orphan))
	if left := db.Query("SHOW TABLES"); len(left) > 0 || !isUnknown(conn.Exec(t.Context(), attachSQL(stage))) {
		t.Errorf("the orphan can be attached, or these tables are left: %q", left)
	}
}

func FuzzATextIsNeverTakenForTheWhere(f *testing.F) {
	f.Add(`\' WHERE (`)
	f.Fuzz(func(t *testing.T, text string) {
		update, where := "UPDATE v = "+record.Quote(text, '\''), record.Quote(text, '`')+" = 1"
		want := update + " WHERE (" + where + ") AND c"
		if got := restrictCommand("("+update+" WHERE "+where+")", "c"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
