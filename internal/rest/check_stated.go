package rest

import (
	"context"
	"fmt"
	"slices"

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
	// counts holds all the counts of the latest page that had records and a total.
	counts []int64
}

// isFarAhead reports whether a read is well short of the total, and no other count accounts for its records.
func (t statedTotal) isFarAhead(read *paging.Progress) bool {
	missing := t.total.Number - read.Sent
	if t.isUnrelated || missing <= 0 || slices.Contains(t.counts, read.Sent) {
		return false
	}
	return missing >= read.LargestSize || missing*wellShort >= t.total.Number
}

// noteStatedTotal takes in a page that was accepted.
func (r *reader) noteStatedTotal(s *step) {
	t, page := &r.stated, s.page
	if r.rule.TotalRecordsPath != "" || r.rule.TotalIsEstimate || r.rule.Type == config.None || t.isUnrelated {
		return
	}
	hints := page.Hints()
	total := hints.TotalRecords
	// Some APIs count on the first page only, and send nothing or 0 on the others.
	hasTotal := total.Number > 0
	isSmallest := !t.total.Found() || total.Number < t.total.Number
	if hasTotal && isSmallest {
		t.total = total
	}
	if !t.total.Found() {
		return
	}
	t.isUnrelated = endsByChoice(s)
	if page.Sent() == 0 {
		return
	}
	t.isUnrelated = t.isUnrelated || r.isObjectAtRoot(page) || r.skipsRecords(s)
	if hasTotal {
		t.counts = hints.Counts
	}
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
	hasStart := rule.Start != nil && *rule.Start != ""
	beginsLater := s.page.Number == 1 && r.asksForLaterPage(s.page)
	return hasStart || beginsLater
}

// asksForLaterPage reports whether the request of a first page says that others come before it.
func (r *reader) asksForLaterPage(page *response.Page) bool {
	count, counts := r.rule.CountIn(request.Position{Link: page.Response.RequestURL.String()})
	hasLaterCount := counts && !count.MayBeFirst()
	return hasLaterCount || page.Hints().NotFirst.Found()
}

// checkStatedTotal refuses a read that ends at a typical limit on results, well short of a stated total.
// A full last page is no such sign, since any source ends on one now and then.
func checkStatedTotal(_ context.Context, r *reader, _ *step) error {
	sent, total := r.progress.Sent, r.stated.total
	isAtCeiling := sent > 0 && sent%roundCeiling == 0
	if !isAtCeiling || r.stop == paging.StopMaxPages || !r.stated.isFarAhead(&r.progress) {
		return nil
	}
	return fmt.Errorf("the API reports more records than it returned: %s was the last page. %q says %d and %d were "+
		"read, which looks like a limit on results.\nIf the API caps its results, narrow the request with "+
		"iterations or windows. If that total is approximate, or counts something else, set %s",
		r.lastRequest(), total.Path, total.Number, sent, acceptTotal(total))
}

// acceptTotal names the settings that keep a stated total from failing a read.
func acceptTotal(total detect.Hint) string {
	return fmt.Sprintf("total_records_path = %q and total_is_estimate = true", total.Path)
}
