package rest

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/paging"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// checkPromisedPage refuses a response that is excused from having records, by its status, its empty body or
// empty_when, where the page before said that more follows. A named total of records is left to checkShortfall.
func checkPromisedPage(_ context.Context, r *reader, s *step) error {
	page := s.page
	if !page.Excused || page.Stop != nil || page.Number == 1 || explainsItself(s, r.rule.Numbered()) {
		return nil
	}
	promise, fix := r.promiseBefore(s)
	if promise == "" {
		return nil
	}
	harm := "it has no records"
	if page.EmptyWhen != nil {
		harm = "empty_when would leave records out"
	}
	problem := fmt.Sprintf("the page before it %s, and %s", promise, harm)
	return page.Response.ContentError(problem, "If that passes with time, add retry_when. "+fix)
}

// explainsItself reports whether a page without records has paging of its own, which says where the read stands.
func explainsItself(s *step, numbered bool) bool {
	if !s.page.IsPlainlyEmpty() {
		return false
	}
	hints := s.page.Hints()
	endsAsCounted := s.stop == paging.StopTotal && s.page.HasDocument()
	hasOwnPaging := s.page.HasDocument() || !numbered
	leadsOn := s.stop == "" && hasOwnPaging
	isLastCounted := hints.TotalPages.Found() && hints.TotalPages.Number <= int64(s.page.Number)
	return leadsOn || endsAsCounted || isLastCounted || saysLast(hints)
}

// promiseBefore says how the page before a step promised it records, and how to accept that there are none.
// It returns "" if nothing did.
func (r *reader) promiseBefore(s *step) (promise, fix string) {
	h, page := &r.history, s.page
	states := func(hint detect.Hint) string { return fmt.Sprintf("has %q as %s", hint.Path, hint.Text) }
	total := h.lastHints.TotalRecords
	meetsNamedTotal := s.before.IsComplete() && !s.before.TotalIsExceeded()
	meetsStatedTotal := total.Found() && total.Number == s.before.Sent
	switch {
	case meetsNamedTotal:
		return "", ""
	case h.lastMore.Found():
		return states(h.lastMore), acceptEnd(page)
	case s.before.IsComplete(), meetsStatedTotal, h.lastHints.Done.Found():
		return "", ""
	case s.before.PromisesMore() && !s.before.OnlyRecordsAreCounted():
		return fmt.Sprintf("counts %d pages", s.before.TotalPages), "If that is approximate, set total_is_estimate"
	case h.lastPageCount.Found():
		return states(h.lastPageCount), acceptEnd(page)
	case r.stated.isFarAhead(&s.before) && r.wasFull(s.before.LastSize):
		return states(r.stated.total), "If that total is approximate, or counts something else, set " +
			acceptTotal(r.stated.total)
	case !page.IsPlainlyEmpty() && !page.SaysNoMore() && r.linkWasPromise(s):
		// Many APIs link on from their last page, to an empty one.
		return "leads to it", acceptEnd(page)
	}
	return "", ""
}

// linkWasPromise reports whether the API itself named the page of a step as the next.
func (r *reader) linkWasPromise(s *step) bool {
	if !r.rule.Numbered() {
		return !r.history.cursorIsFromRecord || r.history.lastLink.Found()
	}
	return r.history.lastLink.Found() && !r.wasShort(s.before.LastSize) && !r.source.learned.linksNeverEnd.Load()
}

// wasShort reports whether a page of this size is known to have had room for more.
func (r *reader) wasShort(size int64) bool {
	known := &r.source.learned
	if known.largestFollowed.Load() > 0 {
		return known.isShort(size)
	}
	return size == 0 || size < cmp.Or(r.history.lastHints.Limit.Number, r.requestedSize())
}

// wasFull reports whether a page of this size is known to have had no room for more.
func (r *reader) wasFull(size int64) bool {
	// Where a page is one record, every page is full.
	if size < 2 {
		return false
	}
	// Other pages come first, since a limit in a response may only repeat the size of its own page.
	usualSize := cmp.Or(r.source.learned.largestFollowed.Load(), r.history.lastHints.Limit.Number)
	return size == usualSize || size == r.requestedSize()
}

// nextLinkOf returns the link or cursor that a page calls its next, whether or not the pagination follows it.
func nextLinkOf(s *step) detect.Hint {
	hints := s.page.Hints()
	links := detect.Hints{LinkHeader: hints.LinkHeader, Link: hints.Link, Cursor: hints.Cursor, Done: hints.Done}
	return links.MoreData(detect.ReadSoFar{URL: s.page.Response.URL})
}

// acceptEnd says how to make a response the end of the pages.
func acceptEnd(page *response.Page) string {
	const intro = "If that is how the pages end, add "
	switch {
	case page.Response.Status != http.StatusOK:
		return fmt.Sprintf(intro+"stop_when { status = %d } to the pagination", page.Response.Status)
	case page.EmptyWhen != nil:
		return intro + "the same condition to the pagination as a stop_when"
	}
	return intro + `a stop_when with path = "@this" and is = "missing" to the pagination`
}
