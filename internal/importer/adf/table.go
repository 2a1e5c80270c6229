package adf

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/naming"
)

var (
	// designerName matches the names that the designer gives to new activities and datasets.
	designerName = regexp.MustCompile(`(?i)^(copy( ?data)?[ _]?\d*|copy_\w{3}|(source|destination)dataset_\w{3}|` +
		`(json|xml|parquet|binary|delimitedtext|restresource|httpfile|avro)\d+)(_copy\d+)*$`)
	// vagueName matches the names of files and folders that do not say what they hold.
	vagueName = regexp.MustCompile(`^(unnamed|(n?\d+|_|data|files?|out|outputs?|results?|response|export|raw|bronze|` +
		`landing|staging|stage|input|sink|te?mp|json|csv|api|year|month|day|hour|date|dt|run|page|part)+)$`)
	extensions = regexp.MustCompile(`(?i)(\.(csv|tsv|txt|json|jsonl|ndjson|xml|parquet|avro|orc|gz|zip|xlsx?))+$`)
)

// tableName gives what the copy's table should be called: after the sink's table, file or folder.
func (j *job) tableName(target sink, url string) string {
	if target.isTable() {
		return target.table
	}
	names := j.tellingNames(target.folder + "/" + target.file)
	tellsNothing := designerName.MatchString(target.dataset) || vagueName.MatchString(hclgen.Identifier(target.dataset))
	if target.isFile && tellsNothing {
		names = slices.Concat(names, j.tellingNames(target.container), j.tellingNames(lastSegment(url)))
	}
	if len(names) > 0 {
		return names[0]
	}
	return j.holes.Literal(cmp.Or(target.dataset, j.name, "copy")).Text
}

// tellingNames lists, last first, the segments of a path that say what it holds, each as an identifier.
func (j *job) tellingNames(path string) []string {
	path = j.holes.Refill(path, func(h symbolic.Hole) string {
		if j.changesEachRun(h) {
			return " "
		}
		return j.holes.ByDefault(j.holes.Mark(h))
	})
	var names []string
	for _, segment := range slices.Backward(strings.Split(j.concealValues(path), "/")) {
		if name := hclgen.Identifier(extensions.ReplaceAllString(segment, "")); !vagueName.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

var (
	idField       = regexp.MustCompile(`(id|code|key|number|no|nr|date|year|month|day|symbol|ticker)$`)
	endpointField = regexp.MustCompile(`table|entity|endpoint|resource|object|file|url|path|dataset`)
)

// wantsTablePerItem reports whether the files of the items held different things, and not the same
// fields for different ids. Either way no row is lost: one table gets a column for the item.
func (j *job) wantsTablePerItem(target sink, base, relative string) bool {
	isKnownAtPlan := !slices.ContainsFunc(j.loops, func(l *loop) bool { return readsResponse(l.items) })
	if !isKnownAtPlan || !j.holes.Has(target.path(), j.changesEachItem) {
		return false
	}
	if j.holes.Has(origin.FindString(base), j.changesEachItem) {
		return true // One load has one linked service.
	}
	if j.hasMappings() {
		return false
	}
	segment := lastSegment(joinURL(base, relative))
	return slices.ContainsFunc(j.holes.In(segment), func(h symbolic.Located) bool {
		name := naming.Plain(fieldName(h.Code))
		_, err := strconv.Atoi(j.holes.Example(j.holes.Mark(h.Hole)))
		isID := h.Kind == symbolic.Number || err == nil || idField.MatchString(name)
		isAllOfPath := strings.HasPrefix(strings.TrimLeft(relative, "/"), j.holes.Mark(h.Hole))
		return j.changesEachItem(h.Hole) && !isID && (isAllOfPath || endpointField.MatchString(name))
	})
}

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9` + symbolic.HoleClass + `]+`)
	plainWord = regexp.MustCompile(`^\w+$`)
)

// itemTableName names a table after the parts of a file's path that depend on the item.
func (j *job) itemTableName(target sink) string {
	file := j.concealValues(extensions.ReplaceAllString(target.file, ""))
	var folder string
	if names := j.tellingNames(target.folder); len(names) > 0 && j.holes.All(target.folder, j.changesEachRun) {
		folder = names[0]
	}
	for _, h := range j.holes.In(target.container + target.folder) {
		if mark := j.holes.Mark(h.Hole); !strings.Contains(folder+file, mark) {
			folder += "_" + mark
		}
	}
	name := j.holes.Refill(strings.ToLower(folder+"_"+file), func(h symbolic.Hole) string {
		mark := j.holes.Mark(h)
		needsCleaning := strings.HasSuffix(target.file, mark) && !plainWord.MatchString(j.holes.Example(mark))
		switch {
		case !j.changesEachItem(h) || changesEachTurn(h) || strings.Contains(h.Code, symbolic.Now):
			return "_"
		case needsCleaning:
			return j.holes.Mark(symbolic.Hole{
				Code: fmt.Sprintf(`replace(replace(%s, "/[.][A-Za-z]+$/", ""), "/[^A-Za-z0-9]+/", "_")`, h.Code),
			})
		}
		return mark
	})
	return strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
}

// claimTable gives each pipeline a table of its own, since a table has one owner. It gives the name,
// and reports whether another copy has written to the same sink.
func (c *converter) claimTable(j *job, wanted string, target sink) (table string, isShared bool) {
	identity := j.sinkIdentity(target)
	key := func(name string) string { return j.forEach + j.holes.Template(name) }
	isShared = slices.Contains(slices.Collect(maps.Values(c.tables)), identity)

	var labels []string
	if !isShared { // Then where it wrote tells it from the other.
		labels = j.tellingNames(target.tableSchema + "/" + target.path())
	}
	labels = append(labels, j.name, j.activity.Run.Pipeline.Name)
	if caller := j.activity.Run.Caller; caller != nil {
		labels = append(labels, caller.Name)
	}
	table = wanted
	for i := 0; c.tables[key(table)] != ""; i++ {
		switch {
		case i >= len(labels):
			table = wanted + "_" + strconv.Itoa(i-len(labels)+2)
		case hclgen.Identifier(labels[i]) != wanted:
			table = wanted + "_" + hclgen.Identifier(labels[i])
		}
	}
	c.tables[key(table)] = identity
	return table, isShared
}
