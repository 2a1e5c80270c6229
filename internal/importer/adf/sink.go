package adf

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/export"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
)

// sink is where a copy wrote: a table, files or, if the export lacks its dataset, neither. Its texts have holes.
type sink struct {
	settings export.Node
	schema   export.Node // the columns of its dataset
	// dataset and service are names.
	dataset, service string

	tableSchema, table string
	// keys lists the columns that an upsert matches on.
	keys []string

	isFile                  bool
	container, folder, file string
	// hasFilePerRun is set if a later run left the files of earlier ones in place.
	hasFilePerRun bool
}

func (s sink) isTable() bool { return s.table != "" }

func (s sink) path() string { return s.container + "/" + s.folder + "/" + s.file }

var qualifiedTable = regexp.MustCompile(`^(?:(.*)\.)?[\["` + "`" + `]?([^.]+?)[\]"` + "`" + `]?$`)

func (j *job) readSink(src source) sink {
	output := j.activity.At("outputs").First()
	target := sink{settings: j.activity.Settings().At("sink"), dataset: output.Text("referenceName")}
	if target.upserts() {
		for _, key := range target.settings.At("upsertSettings").Any("keys", "keyColumns").Items() {
			target.keys = append(target.keys, j.evaluate(key, scope{activity: j.activity, setting: "keys"}).Text)
		}
	}
	d := j.factory.Find(export.Dataset, target.dataset, j.activity.Run.Pipeline)
	if d == nil {
		return target
	}
	target.schema = d.Any("structure", "schema")
	target.service = d.Text("linkedServiceName", "referenceName")
	j.readSinkTable(&target, d, output)
	if !target.isTable() {
		j.inUntil().readSinkFiles(&target, d, output, src)
	}
	return target
}

func (j *job) readSinkTable(target *sink, d *export.Resource, reference export.Node) {
	s, settings := j.bind(d, reference, scope{activity: j.activity}).of("table"), d.At("typeProperties")
	name := j.evaluate(settings.Any("table", "tableName", "collectionName", "collection", "entityName"), s)
	if _, err := j.holes.Code(name); err != nil {
		name = j.unresolved("table", err)
	}
	target.table, target.tableSchema = name.Text, j.text(settings, "schema", s)
	if m := qualifiedTable.FindStringSubmatch(name.Text); m != nil && !settings.At("table").Exists() {
		target.tableSchema, target.table = strings.Trim(m[1], `[]"`), m[2]
	}
}

func (j *job) readSinkFiles(target *sink, d *export.Resource, reference export.Node, src source) {
	s, location := j.bind(d, reference, scope{activity: j.activity}), d.At("typeProperties")
	if location.At("location").Exists() {
		location = location.At("location")
	}
	container := location.Any("container", "fileSystem", "bucketName")
	target.container = j.holes.AsText(j.evaluate(container, s.of("container")))
	target.folder = j.text(location, "folderPath", s)
	target.file = strings.TrimSpace(j.text(location, "fileName", s))
	target.isFile = location.Kind() != "" || target.path() != "//"
	if !target.isFile {
		return
	}
	keepsSourceName := src.connector == httpConnector && !target.renamesFiles()
	switch {
	case target.file == "" && keepsSourceName:
		target.file = lastSegment(joinURL(j.sourceURL(src)))
	case target.file == "": // Data Factory names the file after the run.
		target.hasFilePerRun = true
	}
	if j.holes.Has(target.path(), j.changesEachRun) {
		target.hasFilePerRun = true
	}
}

// renamesFiles reports whether a copied file loses its name. Older exports have the setting on the sink itself.
func (s sink) renamesFiles() bool {
	behavior := s.settings.At("storeSettings", "copyBehavior")
	if !behavior.Exists() {
		behavior = s.settings.At("copyBehavior")
	}
	return behavior.Says("FlattenHierarchy") || behavior.Says("MergeFiles")
}

// timeName matches code that names the present time, or a value whose name says that it is a time or a run.
var timeName = regexp.MustCompile(`(?i)date|time|day|week|month|year|hour|window|period|slice|batch|run_?id`)

// changesEachRun reports whether a part of a file's path may differ from run to run. A doubt counts as
// yes, which keeps rows.
func (j *job) changesEachRun(h symbolic.Hole) bool {
	if h.Code == "" || changesEachTurn(h) {
		return false
	}
	if j.isUnresolved(h.Code) || timeName.MatchString(h.Code) || readsResponse(h.Code) {
		return true
	}
	// A list that is not written out may lose items, whose files stayed.
	return j.usesAnyItem(h.Code) && slices.ContainsFunc(j.loops, func(l *loop) bool {
		isFromResponse := l.span == nil && readsResponse(l.items)
		return isFromResponse || strings.Contains(l.items, symbolic.Now)
	})
}

func (s sink) upserts() bool {
	return s.settings.At("writeBehavior").Says("upsert") || s.settings.At("tableActionOption").Says("upsert")
}

// sinkIdentity is the same for copies that wrote to the same table or files.
func (j *job) sinkIdentity(s sink) string {
	if !s.isFile && !s.isTable() {
		return j.forEach + "dataset " + s.dataset
	}
	return j.forEach + s.service + j.holes.Template(s.tableSchema+"\n"+s.table+"\n"+s.path())
}
