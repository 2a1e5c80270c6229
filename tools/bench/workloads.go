package main

import (
	"cmp"
	"time"
)

// What is timed.
type job int

const (
	firstLoad   job = iota // an apply into an empty database
	planDiff               // a plan, after 1% of the rows changed and 1% were added
	upsertDelta            // an apply that changes 1% of a table's rows and adds 1%
	appendNew              // an incremental apply that adds 1%
	rereadAll              // an apply that reads the whole source, in which 1% changed and 1% is new
	everyday               // an apply on a loaded table, plan included, after every hundredth page changed
	idle                   // the same when nothing changed
)

// The ways through an API's pages, which are also its paths.
const (
	byNumber  = "pages"
	byLink    = "links"
	byCursor  = "cursor"
	byParent  = "children"
	asOneFile = "file"
)

// workload is one row of the report. Its zero settings are those of the main path.
type workload struct {
	name, title   string
	job           job
	rows, perPage int
	shape         *shape
	columns       []column
	paging        string
	latency       time.Duration
	pipelines     int

	keyed, inferred, gzipOverTLS, gzipFile, overHTTP bool
	// childWatermarks gives each parent a watermark.
	childWatermarks bool

	// mode is the pipeline's, where the job does not decide it.
	mode string
	// condition is a block that drops records, and where is the SQL by which url() keeps the others.
	condition, where string

	// scaleOf names the same workload at a tenth of the size.
	scaleOf string
}

const (
	mainPath = "main"
	history  = "history"

	botsAreDeleted = "deleted_when {\npath = \"bot\"\nequals = \"true\"\n}\n"

	usualRows = 400_000
	largeRows = 10 * usualRows
	slowLink  = 50 * time.Millisecond
)

// Workloads that read the same records are neighbours, so that those are rendered once.
var workloads = []workload{
	{name: mainPath, title: "Numbered pages, 12 typed columns"},
	{name: "keyed", title: "The same, with a key", keyed: true},
	{name: "plan", title: "A plan with a diff", job: planDiff, keyed: true},
	{
		name: "filter", title: "skip_when drops a sixth",
		condition: "skip_when {\npath = \"kind\"\nequals = \"view\"\n}\n", where: "d.kind != 'view'",
	},
	{
		name: "deletions", title: "Upsert, a tenth are tombstones", mode: "upsert", keyed: true,
		condition: botsAreDeleted, where: "NOT d.bot",
	},
	{name: "history", title: "The first load of a history", mode: history, keyed: true},
	{name: "history-again", title: "A history read whole, 2% changed", job: rereadAll, mode: history, keyed: true},
	{name: "inferred", title: "Inferred columns", inferred: true, columns: inferredAlike},
	{name: "queries", title: "gjson queries as column paths", columns: queryColumns},
	{name: "http", title: "ClickHouse's HTTP protocol", overHTTP: true},
	{name: "gzip-tls", title: "gzip over TLS", gzipOverTLS: true},
	{name: "jsonl", title: "JSON Lines", shape: eventLines},
	{name: "xml", title: "XML", shape: eventsInXML},
	{name: "wide", title: "200 columns", shape: readings, rows: 40_000, perPage: 100},
	{name: "one-page", title: "One page of 100 MB", rows: 220_000, perPage: 220_000},
	{
		name: "parents", title: "10,000 parents of 20 children",
		rows: 200_000, perPage: 20, paging: byParent, columns: childColumns,
	},
	{
		name: "moves", title: "The same as `deletions`, with a watermark for each of 400 parents",
		paging: byParent, columns: childColumns, childWatermarks: true, mode: "upsert", keyed: true,
		condition: botsAreDeleted, where: "NOT d.bot",
	},
	{name: "small", title: "1,000 rows", rows: 1000, perPage: 100},
	{name: "many", title: "50 pipelines of 1,000 rows", rows: 1000, perPage: 100, pipelines: 50},

	{name: "bulk-pages", title: "Bulk, numbered pages", rows: largeRows, scaleOf: mainPath},
	{name: "bulk-links", title: "Bulk, next links", rows: largeRows, paging: byLink},
	{name: "bulk-cursor", title: "Bulk, opaque cursor", rows: largeRows, paging: byCursor},
	{
		name: "bulk-plan", title: "Bulk, a plan with a diff",
		rows: largeRows, job: planDiff, keyed: true, scaleOf: "plan",
	},
	{name: "everyday", title: "Bulk, an apply with 1% changed", rows: largeRows, job: everyday, keyed: true},
	{name: "idle", title: "Bulk, an apply with nothing changed", rows: largeRows, job: idle, keyed: true},
	{
		name: "everyday-history", title: "Bulk, a history read whole with 1% changed",
		rows: largeRows, job: everyday, mode: history, keyed: true,
	},
	{name: "upsert", title: "Upsert of 2% into the bulk table", rows: largeRows, job: upsertDelta, keyed: true},
	{
		name: "bulk-history", title: "The same into a history",
		rows: largeRows, job: upsertDelta, mode: history, keyed: true,
	},
	{
		name: "incremental", title: "Incremental 1% onto the bulk table",
		rows: largeRows, job: appendNew, mode: "append", keyed: true,
	},

	{name: "csv", title: "One CSV file of 1 GB", shape: eventsInCSV, rows: gigabyteOfCSV, paging: asOneFile},
	{
		name: "csv-gzip", title: "The same as a gzip file",
		shape: eventsInCSV, rows: gigabyteOfCSV, paging: asOneFile, gzipFile: true,
	},

	{name: "slow-pages", title: "50 ms a request, numbered pages", rows: 60_000, perPage: 100, latency: slowLink},
	{
		name: "slow-everyday", title: "50 ms a request, an apply with 1% changed",
		rows: 60_000, perPage: 100, latency: slowLink, job: everyday, keyed: true,
	},
	{
		name: "slow-links", title: "50 ms a request, next links",
		rows: 60_000, perPage: 100, latency: slowLink, paging: byLink,
	},
	{
		name: "slow-cursor", title: "50 ms a request, opaque cursor",
		rows: 60_000, perPage: 100, latency: slowLink, paging: byCursor,
	},
}

// scaled fills in the defaults, and multiplies the rows to a whole number of pages.
func (w workload) scaled(scale float64) workload {
	w.shape = cmp.Or(w.shape, events)
	w.paging = cmp.Or(w.paging, byNumber)
	if w.job == upsertDelta {
		w.mode = cmp.Or(w.mode, "upsert")
	}
	w.pipelines = max(w.pipelines, 1)
	if w.columns == nil {
		w.columns = w.shape.columns
	}
	rows := max(int(float64(cmp.Or(w.rows, usualRows))*scale), 1)
	w.perPage = min(cmp.Or(w.perPage, 1000), rows)
	w.rows = rows / w.perPage * w.perPage
	return w
}

// keepsAbsentKeys says that the pipeline must be incremental, or it would close all the keys that did not change.
func (w workload) keepsAbsentKeys() bool { return w.job == upsertDelta && w.mode == history }

func (w workload) pages() int { return w.rows / w.perPage }

// hasPeer says whether to time url(). It cannot follow links or cursors or list parents, so there it
// reads the same pages by number, which is no comparison once the round trips are what counts.
func (w workload) hasPeer() bool {
	loadsSameRows := w.job == firstLoad || w.job == everyday || w.job == idle
	return loadsSameRows && !w.inferred && w.shape.asJSON == nil && !w.boundByRoundTrips()
}

// boundByRoundTrips says that no loader can ask for a page before it has the one before.
func (w workload) boundByRoundTrips() bool { return w.latency > 0 && w.paging == byCursor }
