package rest

import (
	"context"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/paging"
)

// maxEmptyPages is how many empty pages in a row a read follows before it gives up.
const maxEmptyPages = 10_000

// phase is a set of the moments at which a check runs.
type phase int

const (
	// afterEachPage is when a page has been counted and its next position found, and before it is visited.
	afterEachPage phase = 1 << iota
	// afterLastPage is when the read has ended. The check is given no step.
	afterLastPage
	// afterEachPart is when a part of a large response, or a file of a zip, is about to be visited.
	afterEachPart
)

// check refuses a read that would be incomplete or would not end. It never changes where the read stands.
// A function called try makes a request of its own, and remembers the answer for the dataset's other reads.
type check struct {
	name  string
	phase phase
	// inPreview is set if a preview fails on it too. A preview reports on what the other checks would find.
	inPreview bool
	run       func(ctx context.Context, r *reader, s *step) error
}

// checks lists the completeness checks in the order in which they run, each with an API that needs it.
// The first error ends the read. The names that they recognise are in package detect.
func checks() []check {
	return []check{
		// ServiceNow cuts the list of a cancelled query, and adds an error under a status of 200.
		{"reported failure", afterEachPage, true, checkFailure},
		// Elasticsearch answers 404 to a scroll that has expired, as it does for an index that is gone.
		{"no page after a promise of more", afterEachPage, false, checkPromisedPage},
		// An export that is split by size may have its header only in the first piece.
		{"no header on a later page", afterEachPage | afterEachPart, true, checkLaterHeader},
		// Intercom's and Elasticsearch's scrolls move on with every request, whether or not its answer arrives.
		{"retried scroll", afterEachPage | afterLastPage, true, tryRetriedScroll},
		// In Jira's search, an issue that leaves the results moves the later ones to pages that were already read.
		{"falling total", afterEachPage, false, checkFallingTotal},
		// GitHub ignores a parameter that it does not know, and Workday's job boards wrap round to page 1.
		{repeatedPageCheck, afterEachPage, true, checkRepeatedPage},
		// Stripe gives ten records and has_more to a dataset with no pagination block.
		{"more data and no rule", afterEachPage, false, checkUnfollowedHint},
		// ArcGIS sends exceededTransferLimit on an empty page, which an offset without a step cannot pass.
		{"more data and no next page", afterEachPage, false, checkFlagAtEnd},
		// An Atom archive may link back to a feed that was already read.
		{"repeated request", afterEachPage, true, checkRepeatedRequest},
		// CKAN's datastore links on from every page, for ever.
		{"endless empty pages", afterEachPage, true, checkEmptyRun},
		// Spring Data's and Algolia's pages count from 0, and say so.
		{"pages from zero, by a hint", afterEachPage, false, checkPageZeroHint},
		// TVmaze's pages count from 0, and give no sign of it.
		{"pages from zero, by trial", afterEachPage | afterLastPage, false, tryPageZero},
		// Any API with an offset and a limit repeats records if the step is below the limit.
		{"step too small", afterEachPage, true, checkOverlap},
		// SCIM's startIndex counts from 1, and a new item in any feed pushes the others on by one.
		{"repeated record, by place", afterEachPage, false, tryRepeatedRecord},
		// Twitter's max_id includes the record that it names.
		{"repeated record, by cursor", afterEachPage, false, checkInclusiveCursor},
		// Jira lowers maxResults without an error.
		{"step too large", afterEachPage | afterLastPage, false, tryCap},
		// Shopify's GraphQL gives the first lines of each order, and Stripe those of each invoice.
		{"nested list is cut", afterEachPage | afterEachPart, false, checkNestedList},
		// GitHub's search reports all its hits, and links to the first 1,000.
		{shortfallCheck, afterLastPage, false, checkShortfall},
		// Algolia counts all its hits, and only the pages of the first 1,000.
		{statedTotalCheck, afterLastPage, false, checkStatedTotal},
	}
}

// checkError is an error with the name of the check that returned it.
type checkError struct {
	error
	check string
}

func (e *checkError) Unwrap() error { return e.error }

func (r *reader) runChecks(ctx context.Context, now phase, s *step) error {
	for _, c := range checks() {
		isSkipped := r.preview && !c.inPreview
		if c.phase&now == 0 || isSkipped {
			continue
		}
		if err := c.run(ctx, r, s); err != nil {
			return &checkError{error: err, check: c.name}
		}
	}
	return nil
}

func checkFallingTotal(_ context.Context, _ *reader, s *step) error {
	return s.before.CheckFall(s.page)
}

func checkEmptyRun(_ context.Context, r *reader, s *step) error {
	if s.stop != "" || r.progress.EmptyRun < maxEmptyPages {
		return nil
	}
	return fmt.Errorf("%s makes %d empty pages in a row, which is the limit.\n"+
		"Add a stop_when that recognises the last page", s.page.Request(), maxEmptyPages)
}

// totalShowsLosses reports whether checkShortfall would notice records that the read has missed.
func (r *reader) totalShowsLosses() bool { return r.progress.Promised() > 0 && !r.pastTotal }

func checkShortfall(_ context.Context, r *reader, _ *step) error {
	if r.stop == paging.StopMaxPages {
		return nil
	}
	return r.progress.CheckShortfall(r.lastRequest(), r.endedByRefusal)
}
