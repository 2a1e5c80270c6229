package rest

import (
	"bytes"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/request"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// history is what a read remembers of the pages that it has accepted.
type history struct {
	requests, digests hashSample

	// firstPage holds the ends of page 1.
	firstPage pageEnds
	// firstWasBareList is set if the first page was a list with no envelope.
	firstWasBareList bool
	// firstWasSound is set if the first page had records and nothing in a field for errors.
	firstWasSound bool
	shortFirst    shortFirstPage

	lastDigest uint64
	lastHints  detect.Hints
	// lastMore is the flag by which the last page said that more follows, and lastLink its link or cursor.
	lastMore, lastLink detect.Hint
	// lastAt is the last page's position, and lastRecord stands for its last record.
	lastAt     request.Position
	lastRecord recordMark
	// trueCopy stands for a record that was found to be on two pages by rights, as a row of totals is.
	trueCopy recordMark
	// lastPageCount is the last page's count of pages, if it had not reached that.
	lastPageCount detect.Hint

	// scrolled is set once a page with records has led to its own request, and scrollPage holds the ends of the
	// last page, if that page did.
	scrolled   bool
	scrollPage pageEnds
	// cursorChanged is set once a page that was asked for with a cursor or link has led to another.
	cursorChanged bool
	// lastFilled is the position of the latest page with records, unless that is the first page.
	lastFilled request.Position
	// cursorIsFromRecord is set if the first cursor is a value of the record before it, such as its id.
	cursorIsFromRecord bool
}

func (h *history) add(s *step, source *Source) {
	page := s.page
	if s.stop != "" {
		// No page follows.
		return
	}
	h.lastDigest, h.lastHints = page.Digest, page.Hints()
	if page.Digest != 0 {
		h.digests.add(page.Digest)
	}
	if page.Number == 1 && page.Len() > 0 {
		h.addFirstPage(page, source)
	}
	if !source.rule.Numbered() {
		h.addCursor(s)
	}
	h.lastAt, h.lastRecord = s.at, markLastRecord(page)
	h.lastPageCount = source.rule.PagesAfter(page, s.at)
	h.lastMore, h.lastLink = page.MoreFlag(), nextLinkOf(s)
}

func (h *history) addFirstPage(page *response.Page, source *Source) {
	h.firstPage = endsOf(page)
	isOneDocument, atRoot := !source.parser.Traits().IsSequence, source.parser.RecordsAreRoot()
	h.firstWasBareList = isOneDocument && atRoot && !page.BodyIsObject()
	h.firstWasSound = isOneDocument && !atRoot && detect.FailureField(gjson.ParseBytes(page.Envelope())) == ""
	if sent := int64(page.Sent()); sent < source.rule.OffsetStep() {
		h.shortFirst = shortFirstPage{sent: sent, records: hashRecords(page), identity: h.firstPage.first}
	}
}

func (h *history) addCursor(s *step) {
	if count := s.page.Len(); h.requests.added == 0 && count > 0 && s.next.Value != "" {
		h.cursorIsFromRecord = bytes.Contains(s.page.Record(count-1), []byte(s.next.Value))
	}
	h.requests.add(hashPosition(s.at))
	if s.page.Number > 1 && s.page.Len() > 0 {
		h.lastFilled = s.at
	}
	h.scrollPage = pageEnds{}
	switch {
	case s.next != s.at:
		h.cursorChanged = h.cursorChanged || s.page.Number > 1
	case s.page.Len() > 0:
		h.scrolled = true
		h.scrollPage = endsOf(s.page)
	}
}

// repeatsLastPage goes by the first record's identity too where the same request was made again, so that a
// timestamp in the records cannot pass for progress.
func (h *history) repeatsLastPage(page *response.Page) bool {
	if last := h.scrollPage; last.exist() && page.Len() > 0 && last.identify(page.Record(0)) == last.first {
		return true
	}
	return page.Digest != 0 && page.Digest == h.lastDigest
}

func (h *history) repeatsAnyPage(page *response.Page) bool {
	return h.repeatsLastPage(page) || h.digests.has(page.Digest)
}

func (h *history) hasRequested(at request.Position) bool { return h.requests.has(hashPosition(at)) }

func hashPosition(at request.Position) uint64 { return xxh3.HashString(at.Link + at.Value) }

// A hashSample keeps its first hashes, and after those one in so many. A loop still meets one, and memory stays flat.
const (
	keepFirstHashes = 1 << 16
	keepOneHashIn   = 1 << 10
)

// hashSample remembers enough of a sequence of hashes to notice that it goes round.
type hashSample struct {
	added int
	kept  map[uint64]bool
}

func (s *hashSample) add(hash uint64) {
	if s.kept == nil {
		s.kept = map[uint64]bool{}
	}
	s.added++
	if s.added <= keepFirstHashes || s.added%keepOneHashIn == 0 {
		s.kept[hash] = true
	}
}

func (s *hashSample) has(hash uint64) bool { return s.kept[hash] }

// pageEnds holds the identities of the first and the last record of a page. The zero value is an empty page's.
type pageEnds struct {
	first, last string
	// identify gives a record's identity.
	identify func(record []byte) string
}

func endsOf(page *response.Page) pageEnds {
	if page.Len() == 0 {
		return pageEnds{}
	}
	identify := detect.Identity
	if idsRepeat(page) {
		identify = func(record []byte) string { return string(record) }
	}
	return pageEnds{identify(page.Record(0)), identify(page.Record(page.Len() - 1)), identify}
}

// recordsToCompare is how many of a page's records show whether its ids are unique.
const recordsToCompare = 100

// idsRepeat reports whether a page's ids do not tell its records apart, as in the readings of a sensor.
func idsRepeat(page *response.Page) bool {
	seen := map[string]bool{}
	for i := range min(page.Len(), recordsToCompare) {
		identity := detect.Identity(page.Record(i))
		if seen[identity] {
			return true
		}
		seen[identity] = true
	}
	return false
}

func (e pageEnds) exist() bool { return e.identify != nil }

// occurIn reports whether a page has either of the two records.
func (e pageEnds) occurIn(page *response.Page) bool {
	for i := 0; e.exist() && i < page.Len(); i++ {
		if identity := e.identify(page.Record(i)); identity == e.first || identity == e.last {
			return true
		}
	}
	return false
}
