package adf

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/flow"
)

var (
	// emptiesTable matches a script that does nothing but remove all rows of one table.
	emptiesTable = regexp.MustCompile(`(?is)^\s*(?:if\s+(?:object_id|exists)\s*\(.*\)(?:\s+is\s+not\s+null)?\s+)?` +
		`(?:begin\s+)?(?:truncate\s+table|delete\s+from|delete|drop\s+table(?:\s+if\s+exists)?)\s+` +
		`(?:\[[^\]]*\]|[^\s;])+\s*;?\s*(?:end\s*;?\s*)?$`)
	// truncatedTable finds the name of each table that a script truncates.
	truncatedTable   = regexp.MustCompile(`(?i)truncate\s+table\s+(?:[\w\[\]"]+\.)*[\["]?(\w+)`)
	removalStatement = regexp.MustCompile(`(?i)\b(delete|drop\s+table|truncate\s+table)\s`)
	// removalName matches what a procedure that removes rows is likely to be called.
	removalName = regexp.MustCompile(`(?i)trunc|delete|drop|clear|clean|purge|empty|wipe`)
)

// writeMode keeps the rows of earlier runs wherever Data Factory did.
func (j *job) writeMode(b *hclgen.Block, target sink, cols *columns) {
	script := strings.TrimSpace(j.text(target.settings, "preCopyScript", scope{activity: j.activity}))
	isEmptied := emptiesTable.MatchString(script) ||
		target.settings.At("tableActionOption").Says("overwrite") ||
		j.isTruncatedEarlier(target.table)
	switch keys := cols.keyNames(); {
	case keys != "":
		b.SetText("mode", "upsert")
		b.Set("key", keys)
	case target.upserts():
		b.Note(j.task("The sink upserts, but the export does not name mapped columns as its keys. " +
			`Set key and mode = "upsert"; until then each run adds its rows.`))
		b.SetText("mode", "append")
	case target.hasFilePerRun:
		b.Remark("Data Factory wrote new files at each run. Here a run that reads something else than the last " +
			"adds its rows, and _loaded_at tells the runs apart.")
		b.SetText("mode", "append")
		cols.addOwn("loaded_at", "DateTime64(3, 'UTC')", "run", "started_at")
	case target.isTable() && !isEmptied:
		b.Remark("Data Factory added the rows of each run to the table. Here a run that reads something else than " +
			`the last does too. To hold one copy of the source, write mode = "replace".`)
		j.reportEarlierRemoval(b)
		b.SetText("mode", "append")
	case !target.isTable() && !target.isFile:
		b.Remark("The export does not show where Data Factory wrote. Here each run replaces the table. " +
			`To keep the rows of earlier runs, write mode = "append".`)
	}
	j.reportSink(b, target, script)
}

// earlierSQL lists the activities that run SQL and that the copy waits for.
func (j *job) earlierSQL() []*flow.Activity {
	var found []*flow.Activity
	for _, outer := range j.activity.Lineage() {
		for _, a := range outer.Run.Activities {
			runsSQL := slices.Contains([]string{flow.Script, flow.Lookup, flow.StoredProcedure}, a.Kind())
			if runsSQL && !a.IsInactive() && outer.WaitsFor(a) {
				found = append(found, a)
			}
		}
	}
	return found
}

// isTruncatedEarlier reports whether an activity that the copy waits for truncates the table.
func (j *job) isTruncatedEarlier(table string) bool {
	return slices.ContainsFunc(j.earlierSQL(), func(a *flow.Activity) bool {
		return truncates(a.Settings().Raw, table)
	})
}

// reportEarlierRemoval notes a step that may have removed rows from the table before the copy added to it.
func (j *job) reportEarlierRemoval(b *hclgen.Block) {
	earlier := j.earlierSQL()
	if i := slices.IndexFunc(earlier, mayRemoveRows); i >= 0 {
		b.Note(j.task("%q ran first, and may have removed the table's rows. "+
			`If it did, write mode = "replace".`, earlier[i].Name))
	}
}

// mayRemoveRows leaves out the statements that truncate a table by name, which isTruncatedEarlier reads.
func mayRemoveRows(a *flow.Activity) bool {
	settings := a.Settings()
	procedure := settings.At("storedProcedureName").Raw + settings.At("source", "sqlReaderStoredProcedureName").Raw
	if procedure != "" {
		return removalName.MatchString(procedure + a.Name)
	}
	return removalStatement.MatchString(truncatedTable.ReplaceAllString(settings.Raw, ""))
}

func truncates(sql, table string) bool {
	return slices.ContainsFunc(truncatedTable.FindAllStringSubmatch(sql, -1), func(m []string) bool {
		return strings.EqualFold(m[1], table)
	})
}

func (j *job) reportSink(b *hclgen.Block, target sink, script string) {
	becameMode := emptiesTable.MatchString(script) && !target.upserts()
	if script != "" && !becameMode {
		b.Note(j.task("The sink's preCopyScript is not converted."))
	}
	if target.settings.Text("sqlWriterStoredProcedureName") != "" {
		b.Note(j.task("The sink's stored procedure is not converted, so the rows are loaded as they are."))
	}
	if target.settings.Kind() == "restsink" {
		b.Note(j.task("The sink is a REST API. The rows go to a table instead."))
	}
}
