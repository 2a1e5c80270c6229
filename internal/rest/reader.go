package rest

import (
	"context"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/paging"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/request"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// reader is one read of a source. It drives every type of pagination in the same way.
type reader struct {
	source *Source
	// read has its parameters resolved, and a meter.
	read       Read
	rule       *paging.Rule
	pager      paging.Pager
	progress   paging.Progress
	prefetcher prefetcher
	history    history
	stated     statedTotal
	sharing    sharing
	// nestedList is nil unless the read has an exploded list to check.
	nestedList *detect.NestedList
	// maxPages is the pagination's max_pages, or a preview's lower limit. Zero means no limit.
	maxPages int64
	// preview turns off the checks that a preview reports on instead.
	preview bool

	// visit is the caller's. tookParts is set once it has been given a part of the page at hand.
	visit     func(*response.Page) error
	tookParts bool

	// lastResponse is the latest that was taken. Its body may have been released.
	lastResponse *httpclient.Response
	// stop is why the read ended, or "" while it goes on.
	stop string
	// pastTotal is set once the read has gone on past a total that its pages contradict.
	pastTotal bool
	// linkedPast is why the read would have ended, while it goes on only because its pages link to a next one.
	linkedPast string
	// endedByRefusal is set if the read ended with a request that the API answered with no page.
	endedByRefusal bool
	// lastWasResent is the last page's Resent.
	lastWasResent bool
	// excused is that of the outcome.
	excused bool
}

// step is one page of a read, and where it leads.
type step struct {
	page     *response.Page
	at, next request.Position
	// stop is why the pagination ends at this page, or "" if it leads to next.
	stop string
	// before is the read's progress without this page.
	before paging.Progress
}

func (s *Source) newReader(read Read) (*reader, error) {
	parameters, err := s.resolveParameters(read.Parameters)
	if err != nil {
		return nil, err
	}
	read.Parameters = parameters
	if read.Meter == nil {
		read.Meter = new(httpclient.Meter)
	}
	if read.firstHeader == nil {
		read.firstHeader = new([]string)
	}
	nestedList, err := newNestedList(read.Explode, s.parser.Traits().IsXML)
	if err != nil {
		return nil, err
	}
	r := &reader{
		nestedList: nestedList,
		source:     s,
		read:       read,
		rule:       s.rule,
		pager:      s.rule.NewPager(),
		progress:   s.rule.NewProgress(),
		maxPages:   s.rule.MaxPages,
	}
	r.prefetcher.fetch = r.fetch
	return r, nil
}

func (r *reader) run(ctx context.Context, visit func(*response.Page) error) error {
	if r.read.Run.IsTrial() && detect.NamesScroll(r.rule.Pagination) {
		// Intercom allows one scroll at a time, so one that a plan left open would lock out the apply.
		return nil
	}
	r.source.conn.reads.Add(1)
	defer r.source.conn.reads.Add(-1)
	defer r.prefetcher.discard()
	r.visit = visit
	secrets := r.source.conn.client.Secrets()
	at, err := r.start()
	if err != nil {
		return err
	}
	r.schedule(ctx, at)
	for r.stop == "" {
		page, next, err := r.readPage(ctx, at)
		if err != nil {
			return secrets.RedactError(err)
		}
		if page == nil {
			break
		}
		// The next request leaves before this page is worked on.
		at = next
		if r.stop != "" {
			r.prefetcher.discard()
		} else if !r.read.NoPrefetch {
			r.schedule(ctx, at)
		}
		r.read.Meter.Pages.Add(1)
		if err := visit(page); err != nil {
			return err
		}
		if r.stop == "" && r.read.NoPrefetch {
			r.schedule(ctx, at)
		}
	}
	return secrets.RedactError(r.runChecks(ctx, afterLastPage, nil))
}

// readPage returns the checked page at a position, and the position after it. It sets r.stop when the read ends,
// and returns no page if the position turned out to lie past the end.
func (r *reader) readPage(ctx context.Context, at request.Position) (*response.Page, request.Position, error) {
	page, err := r.take(ctx, at)
	if err != nil && r.tookParts {
		return nil, at, err
	}
	if err != nil {
		r.stop = r.endByRefusal(err)
		if r.stop == "" {
			return nil, at, r.explainFailure(ctx, err)
		}
		r.endedByRefusal = true
		return nil, at, nil
	}
	r.lastResponse, r.lastWasResent = page.Response, page.Resent
	r.stop, err = r.endByPage(ctx, page, at)
	if err != nil {
		page.Release()
		return nil, at, err
	}
	if r.stop != "" {
		r.endedByRefusal = page.PastTheEnd
		if page.EmptyWhen != nil && r.progress.Pages == 0 {
			r.excused = true
		}
		page.Release()
		return nil, at, r.checkDropped(page)
	}
	s, err := r.advance(ctx, page, at)
	if err == nil {
		err = r.runChecks(ctx, afterEachPage, s)
	}
	if err != nil {
		page.Release()
		return nil, at, err
	}
	r.history.add(s, r.source)
	r.noteStatedTotal(s)
	r.noteHeader(page)
	r.noteStep(s)
	r.stop = s.stop
	if r.stop == "" && r.progress.Pages == r.maxPages {
		r.stop = paging.StopMaxPages
	}
	return page, s.next, nil
}

// advance counts a page and finds where it leads.
func (r *reader) advance(ctx context.Context, page *response.Page, at request.Position) (*step, error) {
	s := &step{page: page, at: at, before: r.progress}
	if err := r.progress.Add(page); err != nil {
		return nil, err
	}
	r.progress.UpdateMeter(r.read.Meter)
	page.Number = int(r.progress.Pages)
	if !r.history.repeatsAnyPage(page) {
		r.source.learned.addPage(r.progress.LastSize, s.before.LastSize)
	}
	var err error
	s.next, s.stop, err = r.pager.Next(page, at, &r.progress)
	if page.Stop != nil {
		// The last page's link need not be a valid one.
		s.stop = paging.StopCondition
		return s, nil
	}
	if err != nil {
		return nil, err
	}
	if at.IsZero() && s.next.Link != "" {
		// Give the first request its link, so that a link back to it is recognised.
		s.at.Link = page.Response.RequestURL.String()
	}
	s.stop, err = r.reviseStop(ctx, s)
	r.overruleStopByLink(s)
	return s, err
}

func (r *reader) lastRequest() string {
	if r.lastResponse == nil {
		return ""
	}
	return r.lastResponse.Request()
}

func (r *reader) outcome() Outcome {
	return Outcome{
		Pages:       r.progress.Pages,
		Records:     r.progress.Records,
		Total:       r.progress.PromisedAfterFilter(),
		StopReason:  r.stop,
		CutOff:      r.stop == paging.StopMaxPages,
		Numbered:    r.rule.Numbered(),
		Positional:  r.progress.Positional,
		Excused:     r.excused,
		LastRequest: r.lastRequest(),
	}
}
