package rest

import (
	"context"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/paging"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/request"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

const (
	// roundCeiling divides the limits that APIs put on the results of a query.
	roundCeiling = 500
	// A read is well short of a total if it lacks a whole page, or one record in wellShort.
	wellShort = 20
)

// statedTotal is a total of records that the responses give and the dataset does not name. It may be an estimate or
// count something else, so it fails a read only together with the way in which the read ends.
type statedTotal struct {
	// total is the smallest so far.
	total detect.Hint
	// isUnrelated is set once the total is known not to count the records of this read.
	isUnrelated bool
	// lastWasFull is set if the latest page with records had no room for more.
	lastWasFull bool
}

func (t statedTotal) exceeds(records int64) bool { return !t.isUnrelated && t.total.Number > records }

// noteStatedTotal takes in a page that was accepted.
func (r *reader) noteStatedTotal(s *step) {
	t, page := &r.stated, s.page
	if r.rule.TotalRecordsPath != "" || r.rule.TotalIsEstimate || r.rule.Type == config.None || t.isUnrelated {
		return
	}
	hints, size := page.Hints(), int64(page.Sent())
	total := hints.TotalRecords
	// Some APIs count on the first page only, and send nothing or 0 on the others.
	if total.Number > 0 && (!t.total.Found() || total.Number < t.total.Number) {
		t.total = total
	}
	if !t.total.Found() {
		return
	}
	t.isUnrelated = endsByChoice(s) || size > 0 && (r.isObjectAtRoot(page) || r.skipsRecords(s))
	if size == 0 {
		return
	}
	requested := r.requestedSize()
	isSizeOfOthers := size == max(s.before.LargestSize, r.source.learned.largestFollowed.Load())
	t.lastWasFull = isSizeOfOthers || size == requested || size == hints.Limit.Number
	// A count may only repeat the size that was asked for.
	t.isUnrelated = t.isUnrelated || total.Number == requested && detect.MayBePageSize(total)
}

// endsByChoice reports whether a read ends where the user wants it to, and not where the API has no more.
func endsByChoice(s *step) bool {
	if s.stop != paging.StopCondition {
		return s.stop == paging.StopEnd
	}
	return s.page.Sent() > 0 && !saysLast(s.page.Hints())
}

// skipsRecords reports whether the read is not meant to have every record up to a page.
func (r *reader) skipsRecords(s *step) bool {
	rule, hints := r.rule, s.page.Hints()
	if hints.Offset.Number > s.before.Sent+1 || hints.Page.Number > int64(s.page.Number) {
		return true
	}
	if rule.Numbered() {
		skipsPages := rule.Type == config.PageNumber && rule.Step != nil && *rule.Step > 1
		return rule.FirstNumber() > 1 || skipsPages
	}
	return rule.Start != nil && *rule.Start != "" || s.page.Number == 1 && r.asksForLaterPage(s.page)
}

// asksForLaterPage reports whether the request of a first page says that others come before it.
func (r *reader) asksForLaterPage(page *response.Page) bool {
	count, counts := r.rule.CountIn(request.Position{Link: page.Response.RequestURL.String()})
	return page.Hints().NotFirst.Found() || counts && !count.MayBeFirst()
}

// checkStatedTotal refuses a read that ends well short of a stated total, and just where an API would cut it.
// A source that is merely smaller than its total seldom ends on a full page or at a round number.
func checkStatedTotal(_ context.Context, r *reader, _ *step) error {
	t, sent := r.stated, r.progress.Sent
	// Where a page is one record, every page is full.
	if !t.exceeds(sent) || r.stop == paging.StopMaxPages || r.progress.LargestSize < 2 {
		return nil
	}
	missing := t.total.Number - sent
	isWellShort := missing >= r.progress.LargestSize || missing*wellShort >= t.total.Number
	isCut := t.lastWasFull || sent%roundCeiling == 0
	if !isWellShort || !isCut {
		return nil
	}
	return fmt.Errorf("the API reports more records than it returned: %s was the last page. %q says %d and %d were "+
		"read, which ends on a full page or at a round number.\nIf the API caps its results, narrow the request with "+
		"iterations or windows. If that total is approximate, or counts something else, set %s",
		r.lastRequest(), t.total.Path, t.total.Number, sent, acceptTotal(t.total))
}

// acceptTotal names the settings that keep a stated total from failing a read.
func acceptTotal(total detect.Hint) string {
	return fmt.Sprintf("total_records_path = %q and total_is_estimate = true", total.Path)
}
