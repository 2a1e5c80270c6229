package response

import (
	"bytes"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/condition"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonvalue"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
)

// Page is a response with its records located. One goroutine at a time may use it.
type Page struct {
	// Page holds the records.
	*jsonpath.Page
	// Number counts from 1 within a read.
	Number int
	Header http.Header
	// Date is the server's clock, or zero if it sent none.
	Date time.Time
	// IsPart is set for a chunk of a response that has more after it. The last chunk is the response's page.
	// Before sums up the parts that went before either.
	IsPart bool
	Before Parts

	// Response is what the page was parsed from.
	Response *httpclient.Response
	// Excused is set if the response counts as having no records, by its status or by a condition.
	Excused bool
	// EmptyWhen is the empty_when condition that excuses it, if any.
	EmptyWhen *condition.Condition
	// Stop is the stop_when condition that the response meets, if any.
	Stop *condition.Condition
	// PastTheEnd is set if that condition says that the response is no page, but comes after the last.
	PastTheEnd bool
	// Resent is set if the server may have acted on an earlier request for this page.
	Resent bool
	// Positional is set once the read is known to ask for its pages by their places.
	Positional bool
	// Digest tells this page's records from another's. It is zero for an empty page, and where there is no paging.
	Digest uint64

	// document is where paths look. It equals Page unless Excused is set, and is nil if the body is no document.
	document *jsonpath.Page
	// text is the body as it was sent, for as long as a condition needs it.
	text    []byte
	parser  *Parser
	hints   *detect.Hints
	failure *detect.Failure
}

// Sent counts the response's records as the API does, those of the parts before this one included.
func (p *Page) Sent() int { return p.Before.Sent + p.Page.Sent() }

// Size is about the memory that the whole response would take.
func (p *Page) Size() int64 {
	size := p.Before.Bytes + int64(len(p.Response.Body))
	if converted := int64(len(p.Body())); converted > int64(len(p.Response.Body)) && len(p.Response.Body) > 0 {
		// The records are a copy in JSON, and the other parts' would be as much larger.
		size += size * converted / int64(len(p.Response.Body))
	}
	return size
}

// Request names the request that the page answers, redacted.
func (p *Page) Request() string { return p.Response.Request() }

// Value returns the JSON text at a path, or nil if there is none. It lasts until Release.
func (p *Page) Value(path Path) []byte { return jsonpath.Raw(p.Find(path)) }

// Release ends the use of the page and of every value read from it.
func (p *Page) Release() {
	if p.document != nil && p.document != p.Page {
		p.document.Release()
	}
	if p.Page != nil {
		p.Page.Release()
	}
	p.Page, p.document = nil, nil
	p.Response.Release()
}

// Find returns the value at a path. It lasts until Release.
func (p *Page) Find(path Path) gjson.Result {
	switch {
	case path.header != "":
		return jsonvalue.FromHeader(p.Header, path.header)
	case p.document == nil:
		return gjson.Result{}
	}
	return p.document.Get(path.inBody)
}

// Scalar is Find for a link, cursor or total, which in XML may have attributes beside its text.
func (p *Page) Scalar(path Path) gjson.Result {
	if path.xml {
		return jsonvalue.XMLScalar(p.Find(path))
	}
	return p.Find(path)
}

// Subject returns the page as conditions see it.
func (p *Page) Subject() condition.Response {
	return condition.Response{Status: p.Response.Status, Header: p.Header, Body: p.text, Document: p.document}
}

// HasDocument reports whether the body is neither empty nor malformed.
func (p *Page) HasDocument() bool { return p.document != nil }

// BodyIsObject reports whether the body, or its last line, is an object.
func (p *Page) BodyIsObject() bool {
	return p.document != nil && bytes.HasPrefix(p.document.Envelope(), []byte("{"))
}

// Hints returns what the response says about paging, in its headers and around its records.
func (p *Page) Hints() detect.Hints {
	if p.hints == nil {
		p.hints = new(detect.ReadHints(detect.Surroundings{
			Envelope: p.envelope(), Header: p.Header, Records: p.Sent(),
			RecordsPath: p.parser.records.text, TokenPath: p.parser.tokenPath,
		}))
	}
	return *p.hints
}

// envelope returns what surrounds the records, or nil if the whole document is a record, whose "total" or "next" is
// data. An object that wraps a list is an envelope even when no records_path says so.
func (p *Page) envelope() []byte {
	if p.document == nil {
		return nil
	}
	envelope, traits := p.document.Envelope(), p.parser.format.Traits()
	if !p.parser.RecordsAreRoot() {
		return envelope
	}
	if traits.IsSequence || !p.BodyIsObject() || detect.FindRecords(envelope, traits.IsXML) == "" {
		return nil
	}
	return envelope
}
