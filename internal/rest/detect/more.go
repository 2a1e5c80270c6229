package detect

import (
	"net/url"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/naming"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/weburl"
)

// ReadSoFar is how far a read has come, with the page whose hints are weighed.
type ReadSoFar struct {
	Pages, Records int64
	// URL is the one that answered with the page.
	URL *url.URL
}

// MoreData returns the plainest hint that pages follow, unless the response also says that none do.
func (h Hints) MoreData(read ReadSoFar) Hint {
	morePages := h.TotalPages.Number > max(read.Pages, h.Page.Number)
	moreRecords := h.TotalRecords.Number > read.Records
	// Being on the last of the pages outweighs a link or cursor that is always sent. A total of
	// records may count only this page, so it outweighs nothing that is plainly called next.
	onLastPage := h.TotalPages.Found() && !morePages
	totalIsMet := h.TotalRecords.Found() && !moreRecords && !mayBePageSize(h.TotalRecords)
	saysComplete := onLastPage || totalIsMet || h.EmptyNext.Found()
	switch {
	case h.LinkHeader.Found():
		return h.LinkHeader
	case h.More.Found():
		return h.More
	case h.Done.Found():
		return Hint{}
	case h.Link.Found() && !onLastPage && !leadsTo(read.URL, h.Link.Text):
		return h.Link
	case h.Cursor.Found() && !onLastPage:
		return h.Cursor
	case morePages:
		return h.TotalPages
	case moreRecords:
		return h.TotalRecords
	case h.TotalIsFloor.Found():
		return h.TotalIsFloor
	case !saysComplete && read.Pages == 1 && read.Records > 0:
		return h.BareCursor
	}
	return Hint{}
}

// leadsTo reports whether a link on a page leads back to that page.
func leadsTo(page *url.URL, link string) bool {
	u, err := weburl.Parse(link)
	return err == nil && page.ResolveReference(u).RequestURI() == page.RequestURI()
}

// mayBePageSize reports whether a total has a name that APIs also give to the size of a page.
func mayBePageSize(total Hint) bool { return naming.Plain(total.Name) == "count" }
