package adf

import (
	"cmp"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/export"
)

// wholeResponse is the records_path of a mapping that reads the response's root.
const wholeResponse = `"$"`

// dataset is a pagehouse_rest_dataset in the making.
type dataset struct {
	job        *job
	title      string
	service    string // code
	request    *request
	format     *format
	parameters *parameters
	paging     *paging
}

// odataPaging is the paging of every OData service, as the REST connector would be told it.
const odataPaging = `{"AbsoluteUrl": "$['@odata.nextLink']"}`

// newDataset works out the request and its paging, and declares its linked service.
func (j *job) newDataset(src source, f *format, m *mapping) *dataset {
	turn := j.inUntil()
	r := turn.sourceRequest(src)
	p := newParameters(j)
	g := &paging{job: j, parameters: p, request: r, records: m.records}
	rules, s := j.sourceSetting(src, "paginationRules")
	if src.connector == odataConnector {
		rules = export.Parse(odataPaging)
		g.records = `"value"`
		r.notes.Remark("This reads version 4 of OData. An older service has its records and links elsewhere.")
	}
	if f.isFlat() {
		g.records = cmp.Or(g.records, wholeResponse)
	}
	g.readRules(rules, s)
	if g.rule == nil && turn.until != nil {
		g.followUntil(turn)
	}
	for _, text := range r.texts() {
		*text = j.outsideUntil(*text, "request")
	}
	if g.rule == nil {
		g.countByLoop(m.additionalHoles())
	}
	if g.isDefault() {
		g.pinPage(src.connector == restConnector && !g.ignoresLinks)
	}
	if g.rule == nil && g.ignoresLinks {
		g.begin("none")
	}
	j.splitURL(r)
	service := j.declareService(r)
	p.liftRequest(r)
	return &dataset{
		job: j, title: src.dataset.Place(), service: service, request: r, format: f, parameters: p, paging: g,
	}
}

// declare declares the dataset, and a preview of it if only that can find the records. It gives the
// code that names the dataset.
func (d *dataset) declare(name string) string {
	b := &hclgen.Block{Title: d.title}
	b.Set("linked_service", d.service)
	d.job.writeRequest(b, d.request)
	b.Set("parameters", hclgen.Object(d.parameters.declared...))
	b.Append(&d.format.attributes)

	var preview string
	switch records := d.paging.records; {
	case records == "" && d.paging.turnsPages:
		preview = d.declarePreview(b, name)
		b.Remark("The export does not say where in a page the records are, so a preview finds them, and keeps " +
			"that page in state. Write the path here once it is known, and delete the preview and its dataset.")
		b.Set("records_path", preview+".suggested_records_path")
	case records == "" && d.format.name == config.XML:
		b.Remark("The export does not say where the records are, so the document is one row. " +
			"For a row for each element, set records_path.")
	case records == "":
		b.Remark("The export does not say where the records are. A response that is an array gives a row for " +
			"each element, and an object one row. If the records are inside an object, set records_path.")
	case records != wholeResponse:
		b.Set("records_path", records)
	}
	b.Append(&d.request.notes)
	if !d.format.csv.IsEmpty() {
		b.Add("csv").Append(&d.format.csv)
	}
	d.paging.write(b, preview)
	return d.job.declare(datasetType, name, b)
}

// declarePreview declares a look at the first page of the dataset that b holds so far. A copy with no
// mapping wrote whole responses to a file; but pages hold records, and a table wants a row for each.
func (d *dataset) declarePreview(b *hclgen.Block, name string) string {
	sample := &hclgen.Block{}
	sample.Append(b)
	if g := d.paging; g.rule != nil && g.ruleType != "none" {
		sample.Add("pagination").Append(g.rule)
	}
	preview := &hclgen.Block{}
	preview.Set("dataset", d.job.declare(datasetType, name+" sample", sample))
	if iterations := d.parameters.iterations(); iterations != "" {
		preview.Set("parameters", iterations+"[0]")
	}
	preview.Set("max_pages", "1")
	return d.job.declare(previewType, name, preview)
}
