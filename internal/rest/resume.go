package rest

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/paging"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/request"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/weburl"
)

// ErrExpired is wrapped by the error for a response that meets the conditions given to ExpireWhen.
var ErrExpired = response.ErrExpired

// SyncToken is what an API gave at the end of one read, so that the next gets only what has changed since.
type SyncToken struct {
	// Parameter holds the token. While its value is empty, a query value that has nothing else is left out.
	Parameter string
	// FromServer is set unless the value is the configured one that a first read sends.
	FromServer bool
}

// ExpireWhen names the responses that say that a sync token is not valid any more. It must come before any read.
func (s *Source) ExpireWhen(conditions []config.Condition) error {
	return s.parser.ExpireWhen(conditions)
}

// ExpectTokenAt says where a response has its sync token. It must come before any read.
func (s *Source) ExpectTokenAt(path response.Path) { s.parser.ExpectTokenAt(path) }

// start returns the position of the read's first request.
func (r *reader) start() (request.Position, error) {
	if r.read.From == "" {
		return r.pager.First(), nil
	}
	return r.progress.Resume(r.read.From)
}

// withSyncToken lets a token that is a link take the place of the dataset's URL.
func (r *reader) withSyncToken(values request.Values) request.Values {
	token := r.read.SyncToken
	if token.Parameter == "" {
		return values
	}
	value := values.Parameters[token.Parameter]
	isWholeURL := strings.TrimSpace(r.source.dataset.RelativeURL) == "{{"+token.Parameter+"}}"
	isLink := token.FromServer && weburl.IsAbsolute(value)
	switch {
	case value == "":
		values.OmitEmpty = token.Parameter
	case isWholeURL || isLink:
		values.URL, values.URLIsFromServer = value, token.FromServer
	}
	return values
}

// hideSyncToken keeps the token out of all that is said during the read, until release is called.
func (r *reader) hideSyncToken() (release func()) {
	// Shorter values of a link, such as a page size, are settings and not the token.
	const shortestInLink = 8
	if !r.read.SyncToken.FromServer {
		return func() {}
	}
	token := r.read.Parameters[r.read.SyncToken.Parameter]
	values := []string{token}
	if link, err := url.Parse(token); err == nil && weburl.IsAbsolute(token) {
		values = append(values, link.RequestURI(), link.RawQuery)
		for _, inLink := range link.Query() {
			isShort := func(value string) bool { return len(value) < shortestInLink }
			values = append(values, slices.DeleteFunc(inLink, isShort)...)
		}
	}
	return r.source.conn.client.Secrets().HideDuring(values)
}

// noteStep keeps what an incremental read must know of a page that was accepted.
func (r *reader) noteStep(s *step) {
	page := s.page
	if s.stop == "" && !r.progress.Positional {
		r.progress.Positional = r.countsPlaces(s)
	}
	page.Positional = r.progress.Positional
	// After the first page, a success or a 404 with no records is how an API says that it has no more.
	isRefused := !page.Response.Succeeded() && page.Response.Status != http.StatusNotFound
	if page.EmptyWhen != nil && (page.Number == 1 || isRefused) {
		r.excused = true
	}
	r.offerBookmark(page, &s.before, s.at)
}

// offerBookmark comes before a visit. A request starts at its page's first part, so the others have no bookmark.
func (r *reader) offerBookmark(page *response.Page, before *paging.Progress, at request.Position) {
	switch {
	case r.read.OnBookmark == nil:
	case page.Before.Count > 0:
		r.read.OnBookmark("")
	case page.Response.RedactData(at.Link) != at.Link:
		// A bookmark is stored, and this link holds a credential.
		r.read.OnBookmark("")
	default:
		r.read.OnBookmark(before.Bookmark(at))
	}
}

// countsPlaces reports whether the next request names its page by the number of pages or of records before it.
func (r *reader) countsPlaces(s *step) bool {
	counts := func(text string) bool {
		n, err := strconv.ParseInt(strings.Trim(text, `"`), 10, 64)
		pages, sent := r.progress.Pages, r.progress.Sent
		return err == nil && slices.Contains([]int64{pages, pages + 1, sent, sent + 1}, n)
	}
	if _, predictable := r.pager.Guess(s.next); predictable || r.rule.Numbered() || counts(s.next.Value) {
		return true
	}
	// A link that counts does so from the first page on.
	link, err := url.Parse(s.next.Link)
	if err != nil || s.page.Number > 1 {
		return false
	}
	asked := s.page.Response.RequestURL.Query()
	for name, values := range link.Query() {
		if counts(values[0]) && asked.Get(name) != values[0] {
			return true
		}
	}
	return false
}
