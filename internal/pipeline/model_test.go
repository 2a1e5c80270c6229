package pipeline

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

type modelRow struct{ parent, id, value int }

// Where a pipeline has the conditions, it skips the records with one value, and gets those with another as tombstones.
const skippedValue, deletedValue = 3, 4

func haveOneKey(d config.Pipeline, a, b modelRow) bool {
	return a.id == b.id && (a.parent == b.parent || !slices.Contains(d.Key, "parent"))
}

// isOutdated is for a key that moves between parents. The value is its time of editing.
func isOutdated(d config.Pipeline, row modelRow, others []modelRow) bool {
	isNewer := func(other modelRow) bool { return other.id == row.id && other.value > row.value }
	return len(d.Key) == 1 && slices.ContainsFunc(others, isNewer)
}

// applyToModel does to a list of rows, one record at a time, what a run should do to a table,
// or to the current rows of a history.
func applyToModel(d config.Pipeline, stored, read []modelRow, parentsRead []int) []modelRow {
	sameKey := func(a modelRow) func(modelRow) bool {
		return func(b modelRow) bool { return haveOneKey(d, a, b) }
	}
	table, unmatched := slices.Clone(stored), slices.Clone(stored)
	if d.Mode == config.Replace || (d.Mode == config.History && d.Incremental == nil) {
		table = nil
	} else if d.ReplaceBy != nil {
		table = slices.DeleteFunc(table, func(r modelRow) bool { return slices.Contains(parentsRead, r.parent) })
	}
	for _, row := range read {
		switch i, seen := slices.IndexFunc(table, sameKey(row)), slices.Index(unmatched, row); {
		case isOutdated(d, row, slices.Concat(stored, read)):
		case row.value >= skippedValue && d.MatchesByKey():
			table = slices.DeleteFunc(table, sameKey(row))
		case row.value == skippedValue && d.Filters():
		case d.Key != nil && i >= 0 && d.MatchesByKey():
			table[i] = row
		case d.Key != nil && i >= 0:
		case d.Key == nil && d.Incremental != nil && seen >= 0:
			unmatched = slices.Delete(unmatched, seen, seen+1)
		default:
			table = append(table, row)
		}
	}
	return table
}

func modelDiff(d config.Pipeline, before, after []modelRow) (diff Diff) {
	before = slices.Clone(before)
	for _, row := range after {
		i := slices.IndexFunc(before, func(r modelRow) bool { return r == row || (d.Key != nil && haveOneKey(d, r, row)) })
		if i < 0 {
			diff.Added++
			continue
		}
		if before[i] != row {
			diff.Changed++
		}
		before = slices.Delete(before, i, i+1)
	}
	diff.Removed = int64(len(before))
	return diff
}

// TestRandomRunsAgreeWithAModel also requires that each plan foretell its run.
func TestRandomRunsAgreeWithAModel(t *testing.T) {
	t.Parallel()
	key, everything := []string{"parent", "id"}, &config.Incremental{Column: "value", Parameter: "since", Initial: "0"}
	skip, deleted := when("value", strconv.Itoa(skippedValue)), when("deleted", "true")
	for name, settings := range map[string]config.Pipeline{
		"replace":           {Mode: config.Replace, AllowEmpty: true},
		"replace with key":  {Mode: config.Replace, AllowEmpty: true, Key: key},
		"append with key":   {Mode: config.Append, Key: key, PartitionBy: "id % 3"},
		"append unseen":     {Mode: config.Append, Incremental: everything},
		"insert with key":   {Mode: config.Append, Key: key, Publish: config.Insert},
		"insert unseen":     {Mode: config.Append, Incremental: everything, Publish: config.Insert},
		"upsert":            {Mode: config.Upsert, Key: key, PartitionBy: "value % 2"},
		"upsert replace_by": {Mode: config.Upsert, Key: key, ReplaceBy: key[:1]},

		"upsert across parents": {Mode: config.Upsert, Key: key[1:], Incremental: everything},

		"replace filtered":            {Mode: config.Replace, AllowEmpty: true, SkipWhen: skip},
		"upsert removing":             {Mode: config.Upsert, Key: key, SkipWhen: skip, DeletedWhen: deleted, PartitionBy: "value % 2"},
		"upsert removing, replace_by": {Mode: config.Upsert, Key: key, SkipWhen: skip, DeletedWhen: deleted, ReplaceBy: key[:1]},
		"history":                     {Mode: config.History, AllowEmpty: true, Key: key, SkipWhen: skip, DeletedWhen: deleted},
		"history incremental": {
			Mode: config.History, Key: key, Incremental: everything, SkipWhen: skip, DeletedWhen: deleted, PartitionBy: "isNull(_valid_to)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			protocols := bothProtocols
			if testing.Short() {
				// The name spreads the modes over the protocols, in the same way in every run.
				protocols = []string{protocols[len(name)%2]}
			}
			overProtocols(t, protocols, []string{"parent Int8", "id UInt8", "value Int64"}, func(f *fixture) {
				settings := settings
				settings.Table, settings.Columns, settings.Dataset = f.Table, f.Columns, f.Dataset
				f.Pipeline = settings
				runModel(f, rand.New(rand.NewPCG(uint64(len(f.t.Name())), 8)))
			})
		})
	}
}

func runModel(f *fixture, random *rand.Rand) {
	f.Parents = []config.Parent{{Dataset: f.Dataset, Bind: map[string]string{"parent": "@this"}}}
	f.Columns[0].From, f.Columns[0].Path = config.FromParent, "@this"
	if f.takes("parent"); f.Incremental != nil {
		f.takes("parent", "since")
	}
	f.Dataset.RecordsPath, f.Dataset.Pagination = "rows", &config.Pagination{Type: config.Cursor, Path: "next", Param: "at"}
	f.keepsReads()
	var table []modelRow
	var closed int64
	past := map[time.Time][]modelRow{}
	for step := range 10 {
		parents, children, read := randomSource(f.Pipeline, random, step)
		f.answer(func(r *http.Request) string { return modelPage(r, parents, children) })
		next := applyToModel(f.Pipeline, table, read, parents)
		want, forecast := modelDiff(f.Pipeline, table, next), f.plan()
		equal(f.t, forecast.Diff, want)
		if step%3 == 0 {
			f.options.KeptReadKey = nil
		}
		result := f.settle()
		if f.Mode != config.Replace || f.options.KeptReadKey != nil {
			equal(f.t, result.Diff, want)
		}
		if f.Mode == config.History {
			closed += want.Changed + want.Removed
			past[result.Run.StartedAt] = next
			f.expectModel("t WHERE _valid_to IS NULL", next)
		} else {
			f.expectModel("t", next)
		}
		equal(f.t, forecast.Rows, int64(len(next))+closed)
		if table = next; step == 5 && f.Publish != config.Insert {
			f.db.Query("ALTER TABLE t ADD PROJECTION by_value (SELECT * ORDER BY value)")
		}
	}
	for at, rows := range past {
		const validAt = "t WHERE _valid_from <= %[1]s AND ifNull(_valid_to > %[1]s, true)"
		f.expectModel(fmt.Sprintf(validAt, fmt.Sprintf("fromUnixTimestamp64Milli(%d)", at.UnixMilli())), rows)
	}
	f.expectSwept()
}

// randomSource returns some parents, the children of each, and all the children in read order.
func randomSource(p config.Pipeline, random *rand.Rand, step int) (parents []int, children map[int][]modelRow, read []modelRow) {
	values := 3 + len(p.SkipWhen) + len(p.DeletedWhen)
	parents, children = random.Perm(4)[:random.IntN(5)], map[int][]modelRow{}
	for _, parent := range parents {
		for range random.IntN(7) {
			// 10 is a line feed, which ClickHouse has more than one way to drop.
			row := modelRow{parent, 7 + random.IntN(5), random.IntN(values)}
			if p.Mode == config.Replace && p.Key != nil {
				row.value = (row.id + step) / 3 % values
			}
			children[parent], read = append(children[parent], row), append(read, row)
		}
	}
	return parents, children, read
}

func (f *fixture) expectModel(relation string, rows []modelRow) {
	f.t.Helper()
	var lines []string
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%d|%d|%d", row.parent, row.id, row.value))
	}
	slices.Sort(lines)
	f.expect("SELECT concat(parent, '|', id, '|', value) FROM "+relation+" ORDER BY ALL", lines...)
}

// modelPage serves the parents, or two of one parent's children.
func modelPage(r *http.Request, parents []int, children map[int][]modelRow) string {
	var records []string
	parent, err := strconv.Atoi(r.FormValue("parent"))
	if err != nil {
		for _, parent := range parents {
			records = append(records, strconv.Itoa(parent))
		}
		return array(records...)
	}
	at, _ := strconv.Atoi(r.FormValue("at"))
	rows, next := children[parent][at:], "null"
	if len(rows) > 2 {
		rows, next = rows[:2], strconv.Itoa(at+2)
	}
	for i, row := range rows {
		record := fmt.Sprintf(`{"id":%d,"value":%d,"unmapped":%d}`, row.id, row.value, at+i)
		if row.value == deletedValue {
			record = fmt.Sprintf(`{"id":%d,"deleted":true}`, row.id)
		}
		records = append(records, record)
	}
	return fmt.Sprintf(`{"rows":%s,"next":%s}`, array(records...), next)
}
