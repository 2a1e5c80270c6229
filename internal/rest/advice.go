package rest

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/suggest"
)

// advise says what to write for a read that ends at a page whose hints show more.
func (r *reader) advise(ctx context.Context, page *response.Page, hints detect.Hints) string {
	const alone = `To read this response alone, write pagination { type = "none" }`
	if page.Number > 1 && hints.MoreData(r.readSoFar(page)) == hints.TotalRecords {
		return "Narrow the request if the API caps its results. If that total is approximate, or counts something " +
			`else, write a pagination block with type = "link_header", ` + acceptTotal(hints.TotalRecords)
	}
	if page.Number > 1 {
		return "Narrow the request if the API caps its results. " +
			`To accept what the links give, write pagination { type = "link_header" }`
	}
	first := r.describeFirstPage(page, hints)
	rules := detect.Suggest(first)
	if len(rules) == 0 {
		return "Write a pagination block that follows it. " + alone
	}
	recordsPath := r.source.unwrappedRecordsPath(page)
	rule, intro := rules[0], "This is likely to read it all:"
	if rule.Param != "" {
		// The name of the parameter is a guess, so try it as the preview does.
		working, found := r.findWorkingRule(ctx, recordsPath)
		switch {
		case found:
			rule, intro = working, "This led to a second page when it was tried:"
		case first.NamesItsParam(rule):
			intro = "No usual param led to a second page, so check this one in the API's documentation:"
		default:
			return "No usual param led to a second page. Find in the API's documentation whether it takes a " +
				"page_number or an offset, and under which name, and write a pagination block" +
				withTotal(rule) + ". " + alone
		}
	}
	settings := suggest.Pagination(rule)
	if recordsPath != "" {
		settings = "records_path = " + strconv.Quote(recordsPath) + "\n\n" + settings
	}
	return intro + "\n\n" + indent(strings.TrimSpace(settings)) + "\n\n" + alone
}

func withTotal(rule config.Pagination) string {
	if rule.TotalRecordsPath == "" {
		return ""
	}
	return " with total_records_path = " + strconv.Quote(rule.TotalRecordsPath)
}

// findWorkingRule probes the dataset without its pagination, and with another records path if one is given.
func (r *reader) findWorkingRule(ctx context.Context, recordsPath string) (config.Pagination, bool) {
	dataset := r.source.dataset
	if dataset.Job != nil {
		return config.Pagination{}, false
	}
	dataset.Pagination, dataset.RecordsPath = nil, cmp.Or(recordsPath, dataset.RecordsPath)
	s := sampler{conn: r.source.conn, read: Read{Parameters: r.read.Parameters}, maxPages: 2}
	plain, err := s.sample(ctx, dataset, false)
	if err != nil {
		return config.Pagination{}, false
	}
	if working, found := s.findWorkingRule(ctx, dataset, plain.rules, plain.Records); found {
		return *working.Pagination, true
	}
	return config.Pagination{}, false
}

func indent(text string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			indented.WriteString("  ")
		}
		indented.WriteString(line)
	}
	return indented.String()
}

func (r *reader) describeFirstPage(page *response.Page, hints detect.Hints) detect.FirstPage {
	first := detect.FirstPage{
		Dataset:     r.source.dataset,
		RequestURL:  page.Response.RequestURL,
		Hints:       hints,
		Records:     page.Len(),
		WillBeTried: r.preview,
	}
	if page.Len() > 0 {
		first.FirstRecord = page.Record(0)
	}
	return first
}

// unwrappedRecordsPath returns the path of a list inside a page's one record, if that record seems to only wrap it.
func (s *Source) unwrappedRecordsPath(page *response.Page) string {
	traits := s.parser.Traits()
	if traits.IsSequence || page.Len() != 1 {
		return ""
	}
	found := detect.FindRecords(page.Body(), traits.IsXML)
	isInsideRecord := page.Find(s.parser.RecordsPath()).IsObject() &&
		strings.HasPrefix(found, response.TrimRoot(s.dataset.RecordsPath)+".")
	if s.parser.RecordsAreRoot() || isInsideRecord {
		return found
	}
	return ""
}
