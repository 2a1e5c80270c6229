package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/paging"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/request"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// This file decides where a read ends, when the pager's own answer is not the whole story.

// reviseStop returns why the read ends at a counted page, or "" if it goes on.
func (r *reader) reviseStop(ctx context.Context, s *step) (string, error) {
	page := s.page
	switch {
	case s.stop == paging.StopTotal:
		isWrong, err := r.totalEndsTooEarly(ctx, s)
		if isWrong {
			r.pastTotal = true
			return "", err
		}
		return s.stop, err
	case s.stop != "":
		return s.stop, nil
	case s.next == s.at && page.Sent() == 0:
		return paging.StopSelfLink, nil
	case !r.rule.Numbered() && r.progress.LinksArePastTotal() && !promisesMore(page.Hints()):
		return paging.StopTotal, nil
	case r.isBelowPageSize(s):
		return paging.StopShortPage, nil
	}
	return "", nil
}

func promisesMore(hints detect.Hints) bool { return hints.More.Found() || hints.TotalIsFloor.Found() }

func saysLast(hints detect.Hints) bool { return hints.Done.Found() || hints.EmptyNext.Found() }

// isBelowPageSize reports whether page_size makes a page the last.
func (r *reader) isBelowPageSize(s *step) bool {
	page := s.page
	serverGivesFullPages := r.source.learned.largestPage.Load() >= r.rule.PageSize
	isShort := int64(page.Sent()) < r.rule.PageSize && serverGivesFullPages
	return isShort && !r.progress.PromisesMore() && !page.MoreFlag().Found() && !r.rule.PagesAfter(page, s.at).Found()
}

// endByRefusal says why a refused request lies past the last page, or returns "" if the refusal is a failure.
func (r *reader) endByRefusal(err error) string {
	refusal, ok := errors.AsType[*response.RangeError](err)
	if !ok {
		return ""
	}
	if r.linkedPast != "" {
		r.source.learned.linksNeverEnd.Store(true)
		return r.linkedPast
	}
	lastSize, lastHints := r.progress.LastSize, r.history.lastHints
	if promisesMore(lastHints) && !r.source.learned.isShort(lastSize) {
		return ""
	}
	if r.totalsAreMet() {
		return paging.StopTotal
	}
	// A 400 may have any cause, and a link or cursor that leads nowhere may have expired.
	saysNoSuchPage := refusal.Status == http.StatusNotFound || refusal.Status == http.StatusRequestedRangeNotSatisfiable
	if !saysNoSuchPage || !r.rule.Numbered() || !r.mayEndAfterShortPage() {
		return ""
	}
	expected := max(r.requestedSize(), r.rule.OffsetStep())
	if r.source.learned.isShort(lastSize) || lastSize < expected || saysLast(lastHints) {
		return paging.StopShortPage
	}
	return ""
}

// endByPage says why a response lies past the last page, or returns "" if it does not.
// Some APIs answer a page past their last with the last, and some with the first.
func (r *reader) endByPage(ctx context.Context, page *response.Page, at request.Position) (string, error) {
	switch {
	case page.PastTheEnd:
		return paging.StopCondition, nil
	case r.history.repeatsAnyPage(page) && r.totalsAreMet() && !r.history.lastHints.TotalIsFloor.Found():
		return paging.StopTotal, nil
	case r.history.repeatsLastPage(page) && r.mayEndAfterShortPage() && r.source.learned.isShort(r.progress.LastSize):
		return paging.StopShortPage, nil
	}
	if ends, err := r.endsWithSelfLink(ctx, page, at); !ends {
		return "", err
	}
	return paging.StopSelfLink, nil
}

// totalsAreMet reports whether the totals promise no page where the read stands.
func (r *reader) totalsAreMet() bool {
	if !r.rule.Numbered() {
		return r.progress.IsComplete() && !r.progress.TotalIsExceeded()
	}
	hasAllRecords := r.progress.OnlyRecordsAreCounted() && r.progress.TotalIsSpent()
	return r.pastTotal || hasAllRecords
}

// mayEndAfterShortPage reports whether the last page had records, and nothing promises a page after it.
func (r *reader) mayEndAfterShortPage() bool {
	lastSaidMore := r.history.lastHints.More.Found() || r.history.lastPageCount.Found()
	isPromised := r.rule.End != nil || r.progress.PromisesMore() || lastSaidMore
	return r.progress.LastSize > 0 && !isPromised
}

// explainFailure adds to the error of a request what the pages before it say about its cause.
func (r *reader) explainFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return err
	}
	if floor := r.history.lastHints.TotalIsFloor; floor.Found() && r.pastTotal {
		return fmt.Errorf("the total is only a floor (%q is %s), so there are at least %d records, and the request "+
			"for more failed: %w\nPage by cursor, or narrow the request", floor.Path, floor.Text, r.progress.Sent, err)
	}
	if r.progress.EmptyRun > 0 {
		if shortfall := r.progress.CheckShortfall(r.lastRequest(), false); shortfall != nil {
			return fmt.Errorf("%w\nThe request after that empty page failed: %w", shortfall, err)
		}
	}
	return err
}
