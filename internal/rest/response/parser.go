package response

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/condition"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/format"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
)

// Parser turns the responses of one dataset into pages. It is safe for concurrent use.
type Parser struct {
	format                                   format.Format
	records                                  Path
	retryWhen, emptyWhen, failWhen, stopWhen []*condition.Condition
	expiredWhen                              []*condition.Condition
	// tokenPath is that of a sync token, or "".
	tokenPath string
	// header is nil unless the records are arrays that header_path names.
	header *jsonpath.Path
	// paged is set unless the pagination's type is none, and numbered for page numbers and offsets.
	paged, numbered bool
	// keepsText is set if a condition reads the body as it was sent.
	keepsText bool
}

// NewParser compiles a dataset's records path and conditions.
func NewParser(dataset config.Dataset) (*Parser, error) {
	paging := dataset.Pagination.WithDefaults()
	ps := &Parser{format: format.For(dataset), paged: paging.Type != config.None, numbered: paging.Numbered()}
	isXML := ps.Traits().IsXML
	var errs [6]error
	ps.records, errs[0] = ParsePath(dataset.RecordsPath, dataset.Format)
	ps.retryWhen, errs[1] = condition.CompileAll(dataset.RetryWhen, isXML)
	ps.emptyWhen, errs[2] = condition.CompileAll(dataset.EmptyWhen, isXML)
	ps.failWhen, errs[3] = condition.CompileAll(dataset.FailWhen, isXML)
	ps.stopWhen, errs[4] = condition.CompileAll(paging.StopWhen, isXML)
	if dataset.HeaderPath != "" {
		ps.header = new(jsonpath.Path)
		*ps.header, errs[5] = jsonpath.Parse(dataset.HeaderPath)
	}
	all := slices.Concat(ps.retryWhen, ps.emptyWhen, ps.failWhen, ps.stopWhen)
	ps.keepsText = slices.ContainsFunc(all, (*condition.Condition).ReadsBodyAsText)
	return ps, errors.Join(errs[:]...)
}

// Traits returns the facts about the dataset's format.
func (ps *Parser) Traits() format.Traits { return ps.format.Traits() }

// RecordsPath returns the dataset's records_path.
func (ps *Parser) RecordsPath() Path { return ps.records }

// RecordsAreRoot reports whether the records are the whole document.
func (ps *Parser) RecordsAreRoot() bool { return ps.records.inBody.IsRoot() }

// Parse takes over a response. shape names the values that are wanted from each record, and may be nil.
// first is set for the response that opens a read.
func (ps *Parser) Parse(r *httpclient.Response, shape *jsonpath.Shape, first bool) (*Page, error) {
	p := ps.newPage(r)
	if err := ps.locateRecords(p, shape, first); err != nil {
		p.Release()
		return nil, err
	}
	if ps.paged {
		p.Digest = digest(p)
	}
	return p, nil
}

func (ps *Parser) newPage(r *httpclient.Response) *Page {
	p := &Page{Header: r.Header, Response: r, parser: ps}
	p.Date, _ = http.ParseTime(r.Header.Get("Date"))
	return p
}

// locateRecords fills in the page's document and records, and what the conditions say of it.
func (ps *Parser) locateRecords(p *Page, shape *jsonpath.Shape, first bool) error {
	if ps.keepsText {
		// The format may replace the body.
		p.text = bytes.Clone(p.Response.Body)
	}
	var parseErr error
	if !isBlank(p.Response.Body) {
		p.document, parseErr = ps.format.Parse(p.Response, ps.records.inBody, shape)
	}
	if syntax, ok := errors.AsType[*jsonpath.SyntaxError](parseErr); ok && syntax.Truncated {
		// Half a body meets no condition, and is fetched again.
		p.text = nil
	}
	toRetry, toDecide := requiredSpecificity(p.Response, parseErr != nil)
	if err := ps.checkExpiry(p, toDecide); err != nil {
		return err
	}
	if c := firstMet(ps.retryWhen, p, toRetry); c != nil {
		return retryWhenError(p, c)
	}
	p.Stop = firstMet(ps.stopWhen, p, toDecide)
	p.PastTheEnd = stopLiesPastTheEnd(p)
	excused, err := ps.classify(p, parseErr, toDecide, first)
	p.text = nil
	if err != nil {
		return err
	}
	p.Excused = excused
	if excused {
		p.Page, err = jsonpath.Walk([]byte("[]"), jsonpath.Layout{Shape: shape})
		return err
	}
	p.Page = p.document
	return ps.nameFields(p)
}

// nameFields turns records that are arrays into objects, by the header of their own page.
func (ps *Parser) nameFields(p *Page) error {
	if ps.header == nil {
		return nil
	}
	if err := p.NameFields(*ps.header); err != nil {
		problem := fmt.Sprintf("header_path %q does not name its records' values: %s", ps.header, err)
		return p.Response.ContentError(problem,
			"Each page with records needs a list of names there, one for each value in a record")
	}
	return nil
}

// classify says whether a response is excused from having records, or returns why it is no page.
func (ps *Parser) classify(p *Page, parseErr error, least specificity, first bool) (excused bool, err error) {
	r := p.Response
	p.EmptyWhen = firstMet(ps.emptyWhen, p, least)
	if p.EmptyWhen != nil {
		return true, nil
	}
	if c := firstMet(ps.failWhen, p, least); c != nil {
		return false, failWhenError(p, c)
	}
	if p.PastTheEnd {
		return true, nil
	}
	if err := checkFinished(p); err != nil {
		return false, err
	}
	switch {
	case !r.Succeeded():
		return false, ps.statusError(p, first)
	case parseErr != nil:
		return false, ps.malformedError(r, parseErr)
	}
	if err := ps.checkReportedErrors(p); err != nil {
		return false, err
	}
	if ps.mayLackRecords(p, first) {
		return true, nil
	}
	return false, ps.checkRecords(p, first)
}

// stopLiesPastTheEnd reports whether the page's stop_when describes an answer to a request past the last page,
// and not the last page itself.
func stopLiesPastTheEnd(p *Page) bool {
	if p.Stop == nil {
		return false
	}
	stop := p.Stop.Settings()
	isSpecific := specificityOf(stop) >= byCode
	if !p.Response.Succeeded() {
		return isSpecific
	}
	isStatusAlone := stop.Path == ""
	isPlainMessage := p.document == nil && p.Stop.ReadsBodyAsText() && !format.StartsLikeJSON(p.text)
	return isStatusAlone || isPlainMessage || p.isExpectedBareError()
}

// mayLackRecords reports whether a successful response is allowed to have nothing at the records path.
func (ps *Parser) mayLackRecords(p *Page, first bool) bool {
	isBlankSequence := p.document == nil && ps.Traits().IsSequence
	if p.Response.Status == http.StatusNoContent || isBlankSequence {
		return true
	}
	hasRecords := p.document != nil && p.document.Missing() == nil
	if hasRecords || p.Stop == nil {
		return false
	}
	if stop := p.Stop.Settings(); stop.Is == config.IsMissing || stop.Is == config.IsEmpty {
		// The absence of the records is itself the sign of the end.
		return TrimRoot(stop.Path) == TrimRoot(ps.records.text) || p.Stop.ReadsWholeBody()
	}
	// The page says that it is the last, and an earlier page has shown that the path works.
	return !first
}

func isBlank(body []byte) bool { return len(bytes.TrimSpace(body)) == 0 }

func digest(p *Page) uint64 {
	switch {
	case p.parser.Traits().IsSequence && len(p.Response.Body) >= chunkBytes && p.Sent() > 0:
		// A page must have the same digest whether or not it was streamed.
		return xxh3.Hash(p.Response.Body)
	case p.Len() > 0:
		// The records are slices of one array, so their capacities tell how far apart they lie.
		head, tail := p.Record(0), p.Record(p.Len()-1)
		return xxh3.Hash(head[:cap(head)-cap(tail)+len(tail)]) + hashOfKeys(p)
	case p.Sent() > 0:
		// The records path filtered out every record.
		return xxh3.Hash(p.Response.Body)
	}
	return 0
}

// hashOfKeys covers the names of the first and last records, where they are an object's members. It is 0 otherwise.
func hashOfKeys(p *Page) uint64 {
	if p.Key(0) == nil {
		return 0
	}
	return xxh3.HashSeed(p.Key(0), xxh3.Hash(p.Key(p.Len()-1)))
}
