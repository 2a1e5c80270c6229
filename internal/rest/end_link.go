package rest

import (
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/paging"
)

// maxLinkedEmptyPages is how many empty pages in a row show that an API links on from every page.
const maxLinkedEmptyPages = 3

// overruleStopByLink clears the stop of a numbered page that is empty or short, and links to a next one. GitLab's pages
// can be either, where it has dropped the records that the caller may not see.
func (r *reader) overruleStopByLink(s *step) {
	r.linkedPast = ""
	endsBySize := s.stop == paging.StopEmptyPage || s.stop == paging.StopShortPage
	if !endsBySize || !r.rule.Numbered() || s.next == s.at || r.source.learned.linksNeverEnd.Load() {
		return
	}
	hints := s.page.Hints()
	totalIsMet := hints.TotalRecords.Found() && hints.TotalRecords.Number <= r.progress.Sent
	// A count of pages has been weighed by PagesAfter.
	if totalIsMet || hints.TotalPages.Found() {
		return
	}
	links := detect.Hints{LinkHeader: hints.LinkHeader, Link: hints.Link, Done: hints.Done}
	if !links.MoreData(r.readSoFar(s.page)).Found() {
		return
	}
	if r.progress.EmptyRun >= maxLinkedEmptyPages {
		r.source.learned.linksNeverEnd.Store(true)
		return
	}
	r.linkedPast = s.stop
	s.stop = ""
}
