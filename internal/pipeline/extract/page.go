package extract

import (
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// Read is one paged read of a dataset: an iteration, a window of it, or the children of one parent.
type Read struct {
	// Ordinal is its place among the reads of the pipeline's own dataset, were they done one at a time.
	Ordinal uint64
	Origin  chclient.Origin
	Place   Place
	// Parent is the record that caused the read, if any.
	Parent []byte
	// Series holds the ids of the series whose watermarks the read's rows move, outermost first.
	Series []uint64

	parameters map[string]string
	// iteration holds the parameters of the read's iteration, and defaults those that the datasets give.
	iteration, defaults map[string]string
	// task is set if the read is part of a series, which then decides what is asked.
	task *seriesTask
	// pagesBefore counts the pages of earlier passes with this ordinal.
	pagesBefore uint32
	// skipsFirstOf, unless it is 0, numbers a page whose first record an earlier run has loaded.
	skipsFirstOf uint32
}

// Parameter returns the value that the read has for a parameter.
func (r *Read) Parameter(name string) (string, bool) {
	if text, given := r.parameters[name]; given {
		return text, true
	}
	text, given := r.defaults[name]
	return text, given
}

// Page is a page of records, with where it came from.
type Page struct {
	// Records is nil in a page that only says that a read took place, which replace_by needs to know.
	Records *jsonpath.Page
	Read    *Read
	// Number counts from 1 within the read.
	Number int
	// Response is nil once the page has been spooled, and request then holds the request's text.
	Response *response.Page
	request  string
	// spooledBefore is the response's Before, once the page has been spooled.
	spooledBefore response.Parts
	// Shared is nil unless the page has been spooled. It holds the values that were taken from the response and the
	// read, which the spool does not keep.
	Shared [][]byte
	// checkpoint is set in a page that stands alone in its batch, and never reaches a worker.
	checkpoint *checkpoint
}

// Request names the request that the page answers, redacted.
func (p *Page) Request() string {
	if p.Response != nil && p.request == "" {
		return p.Response.Request()
	}
	return p.request
}

// before sums up the parts of the same response that came before this one.
func (p *Page) before() response.Parts {
	if p.Response != nil {
		return p.Response.Before
	}
	return p.spooledBefore
}

// FirstNew is the index of the first record to load.
func (p *Page) FirstNew() int {
	if p.Number == int(p.Read.skipsFirstOf) && p.before().Records == 0 {
		return 1
	}
	return 0
}

// RecordNumber is the ith record's place in its response, from 1.
func (p *Page) RecordNumber(i int) int { return p.before().Records + i + 1 }

// Locate says where the page's ith record is, for a message.
func (p *Page) Locate(i int) string {
	return fmt.Sprintf("record %d of page %d, %s", p.RecordNumber(i), p.Number, p.Request())
}

// A position's Row holds a page's number, and below it a place in the response. A row takes at least a byte, so the
// rows of a response's parts keep their order.
const pageBits, responseBits = 24, 40

// Start is the position just before the page's first row.
func (p *Page) Start() record.Position {
	page := uint64(p.Read.pagesBefore) + uint64(p.Number)
	return record.Position{Read: p.Read.Ordinal, Row: page<<responseBits + uint64(p.before().Bytes)}
}

// StartBackwards is the position from which the page's records count down, so that the first record of a pass comes
// last. A later pass still comes after an earlier one.
func (p *Page) StartBackwards() record.Position {
	pass := p.Read.Ordinal<<pageBits + uint64(p.Read.pagesBefore)
	if p.Records == nil {
		return record.Position{Read: pass}
	}
	page := 1<<pageBits - uint64(p.Number)
	return record.Position{Read: pass, Row: page<<responseBits - uint64(p.before().Bytes)}
}

// Batch is consecutive pages of one read.
type Batch []Page

func (b Batch) release() {
	for _, page := range b {
		if page.Response != nil {
			page.Response.Release()
		} else if page.Records != nil {
			page.Records.Release()
		}
	}
}
