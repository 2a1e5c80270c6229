package adf

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/export"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/translator"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/naming"
)

// mapping is what a copy says of its columns.
type mapping struct {
	// entries is empty if the columns are inferred.
	entries    []translator.Entry
	additional []additionalColumn
	// collection is the path of the array whose elements are the rows, or "".
	collection string
	// records is the code of records_path, or "" if the export does not say.
	records    string
	timeFormat string
	isXML      bool
	notes      hclgen.Block
}

func (j *job) readMapping(src source) *mapping {
	m := &mapping{isXML: src.dataset.Kind() == "xml", additional: j.additionalColumns(src)}
	written := j.fixedTranslator(&m.notes)
	m.entries = translator.Entries(written)
	m.timeFormat = written.Text("typeConversionSettings", "dateTimeFormat")
	collection := strings.TrimSpace(j.text(written, "collectionReference", scope{activity: j.activity}))
	if collection != "" {
		m.collection = m.respell(strings.TrimSuffix(collection, "[*]"))
		m.records = j.path(m.collection, "collectionReference")
	}
	if len(m.entries) > 0 {
		m.records = cmp.Or(m.records, wholeResponse)
	}
	return m
}

func (j *job) hasMappings() bool {
	return len(j.activity.Settings().At("translator", "mappings").Items()) > 0
}

// respell gives a path of the export as the provider reads the source's format.
func (m *mapping) respell(path string) string {
	if m.isXML {
		return translator.ForXML(path)
	}
	return path
}

// fixedTranslator gives the mapping, which may be an expression if the export fixes its value.
func (j *job) fixedTranslator(notes *hclgen.Block) export.Node {
	n := j.activity.Settings().At("translator")
	if !n.Exists() || isMap(n) {
		return n
	}
	v := j.evaluate(n, scope{activity: j.activity, setting: "translator"})
	fixed, valid := export.TryParse(v.Text)
	if !valid || !symbolic.IsFixed(v.Text) || !fixed.IsObject() {
		notes.Note(j.task(
			"The mapping is computed while the pipeline runs, so it is not converted and the columns are inferred."))
		return export.Node{}
	}
	return fixed
}

// envelopeField matches the names of what a response says about its list, and a record does not.
var envelopeField = regexp.MustCompile(
	`total|count|page|paging|next|prev|limit|offset|cursor|more|link|odata|meta|status|success|message|error`)

// mayBeInArray reports whether the response may be an array, each of whose elements holds the collection.
// The export does not tell that from one object that holds it, but fields beside the collection that
// look like a record's make it likely.
func (m *mapping) mayBeInArray() bool {
	if m.isXML || m.collection == "" || m.records == wholeResponse {
		return false
	}
	return slices.ContainsFunc(m.entries, func(e translator.Entry) bool {
		path := e.Path(nil)
		if _, isAdditional := m.additionalAt(path); isAdditional || !translator.IsRooted(path) {
			return false
		}
		_, indexed, _ := translator.InCollection(path, m.collection)
		return !indexed && !envelopeField.MatchString(naming.Plain(path))
	})
}
