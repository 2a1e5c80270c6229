package detect

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonvalue"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
)

// maxHintDepth bounds how deep in an envelope hints are looked for.
const maxHintDepth = 6

// Hint is a field or header that speaks of paging. The zero Hint is one that was not found.
type Hint struct {
	Path, Name string
	// Text is the value, and Number the same where it is a count.
	Text   string
	Number int64
}

// Found reports whether the response has this hint.
func (h Hint) Found() bool { return h.Path != "" }

// Hints are what a response says about the pages before and after it.
type Hints struct {
	// LinkHeader is the target of rel="next" in the Link header, and Link a next link anywhere else.
	LinkHeader, Link Hint
	// Cursor is called "next" in some way. BareCursor is not, and may be sent on the last page too.
	Cursor, BareCursor Hint
	// Sequence is where a feed of changes stands. It says nothing of whether more follow.
	Sequence Hint
	// EmptyNext is a field for the next link or cursor that is there, and empty.
	EmptyNext Hint
	// More is a flag, or a count of what remains, that says that there is more. Done says that there is not.
	More, Done Hint
	// NotFirst is a flag that says that pages come before this one.
	NotFirst                 Hint
	TotalPages, TotalRecords Hint
	Page, Offset, Limit      Hint
	// TotalIsFloor says that there are at least as many records as the total, and perhaps more.
	TotalIsFloor Hint
	// Counts holds every number that is named like a count, the total among them.
	Counts []int64
}

// Surroundings are what a response holds besides its records.
type Surroundings struct {
	// Envelope is the body without its records, and may be nil.
	Envelope    []byte
	Header      http.Header
	RecordsPath string
	Records     int
	// TokenPath names a value that leads to the next run's changes, and so to no page of this read.
	TokenPath string
}

// ReadHints looks in the headers and in the envelope.
func ReadHints(in Surroundings) Hints {
	s := hintSearch{in: in}
	s.searchObject(gjson.ParseBytes(in.Envelope), "", "", 0)
	s.searchHeaders(in.Header)
	return s.found
}

type hintSearch struct {
	in    Surroundings
	found Hints
}

// unrelatedObject stands for the name of an object that is not known to be about paging.
const unrelatedObject = "?"

// pagingHeader matches the headers without an X- that may speak of paging.
var pagingHeader = regexp.MustCompile(`Total|Next|Locator|Continuation`)

func (s *hintSearch) searchHeaders(header http.Header) {
	if link := httpclient.NextLink(header.Values("Link")); link != "" {
		s.found.LinkHeader = Hint{Path: config.HeaderPrefix + "Link", Text: link}
	}
	if text := header.Get("Content-Range"); text != "" && !strings.HasPrefix(text, "bytes") {
		s.note(Hint{Path: config.HeaderPrefix + "Content-Range", Name: "total"}, "", jsonvalue.FromText(text))
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		short, isCustom := strings.CutPrefix(name, "X-")
		if isCustom || pagingHeader.MatchString(name) {
			hint := Hint{Path: config.HeaderPrefix + name, Name: strings.TrimPrefix(short, "Pagination-")}
			// In a header, what remains is a quota.
			if !means(localName(hint.Name), remainingCount) {
				s.note(hint, "", jsonvalue.FromHeader(header, name))
			}
		}
	}
}

// searchObject notes the hints in an object, whose path is prefix and whose own name is parent.
func (s *hintSearch) searchObject(object gjson.Result, prefix, parent string, depth int) {
	if !object.IsObject() || depth > maxHintDepth {
		return
	}
	entity := isEntity(object)
	object.ForEach(func(key, value gjson.Result) bool {
		path, name := prefix+jsonpath.Escape(key.Str), localName(key.Str)
		isScalar := value.Type != gjson.JSON
		isUnrelated := parent == unrelatedObject && !value.IsObject() && !means(name, unambiguous|moreFlag)
		switch {
		case isUnrelated, isScalar && s.countsSomethingElse(name, object, entity):
		case isScalar || name == "lastevaluatedkey":
			s.note(Hint{Path: path, Name: key.Str}, parent, value)
		case name == "links" || name == "link":
			s.searchRelations(value, path)
			s.searchObject(value, path+".", name, depth+1)
		case means(name, pagingObject|nextPage) || strings.Contains(s.in.RecordsPath, key.Str):
			s.searchObject(value, path+".", name, depth+1)
		case !isEntity(value) && !holdsList(value):
			// An entity, or the holder of another list, would have paging of its own.
			s.searchObject(value, path+".", unrelatedObject, depth+1)
		}
		return true
	})
}

// countsSomethingElse reports whether a field that is named like a count of records counts something else.
func (s *hintSearch) countsSomethingElse(name string, object gjson.Result, entity bool) bool {
	if means(name, remainingCount) {
		countsOneState := name == "pending" && hasMember(object, stateCount)
		return entity || countsOneState || s.isQuota(object)
	}
	// An order has a total and a book has pages, beside their lists of lines and authors.
	return entity && slices.Contains([]string{"total", "count", "pages"}, name)
}

// isQuota reports whether an object's "remaining" counts requests. While records remain a page is full, so a limit
// that is above its size, and has no position beside it, is that of a quota.
func (s *hintSearch) isQuota(object gjson.Result) bool {
	const position = pageNumber | recordOffset | nextPage | bareCursor
	limit := object.Get("limit").Int()
	limitsRequests := limit > int64(s.in.Records) && limit >= object.Get("remaining").Int()
	if limitsRequests && !hasMember(object, position) {
		return true
	}
	return hasMember(object, quotaField)
}

func hasMember(object gjson.Result, wanted meaning) (found bool) {
	object.ForEach(func(key, _ gjson.Result) bool {
		found = means(localName(key.Str), wanted)
		return !found
	})
	return found
}

// isEntity reports whether an object is a thing in its own right, whose fields are data.
func isEntity(object gjson.Result) bool { return object.Get("id").Exists() }

func holdsList(object gjson.Result) (found bool) {
	object.ForEach(func(_, value gjson.Result) bool {
		found = value.IsArray()
		return !found
	})
	return found
}

// relationQueries find rel="next" in a list of links, as HATEOAS, FHIR and Atom write them.
var relationQueries = []string{
	`#(rel=="next").href`, `#(rel=="next").url`, `#(relation=="next").url`, `#(_attrs.rel=="next")._attrs.href`,
}

func (s *hintSearch) searchRelations(links gjson.Result, path string) {
	if !links.IsArray() {
		links = gjson.Parse("[" + links.Raw + "]")
	}
	for _, query := range relationQueries {
		if link := links.Get(query); link.Str != "" {
			s.found.Link = Hint{Path: path + "." + query, Text: link.Str}
		}
	}
}

// note keeps a field as the hint that it seems to be, unless one of that kind has been found.
func (s *hintSearch) note(hint Hint, parent string, value gjson.Result) {
	name := localName(hint.Name)
	// XML puts an element's text under _text, and Elasticsearch its total under total.value.
	isValueOfTotal := name == "value" && parent == "total"
	if name == "text" || isValueOfTotal {
		name = parent
	}
	hint.Text = jsonvalue.Text(value)
	number, isNumber := jsonvalue.WholeNumber(value)
	hint.Number = number
	if isNumber && means(name, anyCount) {
		s.found.Counts = append(s.found.Counts, number)
	}
	f := field{name: name, parent: parent, value: value, hint: hint, isNumber: isNumber}
	kind := s.found.kindOf(f)
	if kind == nil || strings.EqualFold(hint.Path, s.in.TokenPath) {
		return
	}
	// Beside a total, "count" is the size of the page, so the larger of the two is the total.
	isLargerTotal := kind == &s.found.TotalRecords && number > kind.Number
	if !kind.Found() || isLargerTotal {
		*kind = hint
	}
}
