package rest

import (
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

func TestAReadThatIsCutShortOfAStatedTotal(t *testing.T) {
	plain, empty := fromPageOne(config.Pagination{}), answer{body: items("")}
	two := func(first, second string) []answer { return pagesOf(items(first, 1, 2), items(second, 3, 4)) }
	full := func(envelope string) []answer { return endingWith(empty, two(envelope, envelope)...) }
	linked := func(envelope string, last ...int) []answer {
		link := one("Link", `<?c=a>; rel="next"`)
		return []answer{{to: "/v", body: items(envelope+`,"next":"a"`, 1, 2), header: link}, {to: "/v?c=a", body: items(envelope, last...)}}
	}
	inHeader := full("")
	inHeader[0].header = one("X-Total-Count", "9")
	links := &config.Pagination{Type: config.LinkHeader}
	const nine, cut = `"total":9`, `says 9 and 4 were read.*total_is_estimate = true`
	play(t, []scenario{
		{name: "by an empty page", paging: plain, answers: full(nine), fails: cut},
		{name: "by a missing cursor", paging: byCursor(), answers: linked(`"@odata.count":9`, 3, 4), fails: cut},
		{name: "by a missing link", paging: links, answers: linked(`"total_count":9`, 3, 4), fails: cut},
		{name: "with no block", answers: linked(nine, 3, 4), fails: `link_header.*total_records_path = "total" and total_is_estimate`},
		{name: "by a flag", paging: byCursor(equals("has_more", "false")...), answers: append(linked(nine)[:1], always(items(nine+`,"has_more":false`, 3, 4))...), fails: cut},
		{name: "by a status", paging: fromPageOne(config.Pagination{StopWhen: []config.Condition{{Status: 404}}}), answers: two(nine, nine), fails: cut},
		{name: "by a count of pages", paging: fromPageOne(config.Pagination{TotalPagesPath: "n"}), answers: full(`"n":2,"nbHits":9`), fails: cut},
		{name: "in the first page's header", paging: plain, answers: inHeader, fails: `X-Total-Count" ` + cut},
		{name: "while the total grows", paging: plain, answers: endingWith(empty, two(nine, `"total":10`)...), fails: cut},
		{name: "on a lone page that is full", paging: plain, answers: endingWith(empty, pagesOf(items(nine+`,"per_page":4`, 1, 2, 3, 4))...), fails: cut},
		{
			name: "at a round number", paging: plain, fails: "says 4321 and 1000 were read",
			answers: endingWith(empty, pagesOf(items(`"total":4321`, sequence(0, 600)...), items(`"total":4321`, sequence(600, 1000)...))...),
		},

		{name: "unless it is an estimate", paging: fromPageOne(config.Pagination{TotalRecordsPath: "total", TotalIsEstimate: true}), answers: full(nine), ids: "1 2 3 4"},
		{name: "or is met", paging: plain, answers: full(`"total":4`), ids: "1 2 3 4"},
		{name: "or the last page is short", paging: links, answers: linked(nine, 3), ids: "1 2 3"},
		{name: "or it counts what is left", paging: plain, answers: endingWith(empty, two(`"total":4`, `"total":2`)...), ids: "1 2 3 4"},
		{name: "or pages are single records", paging: plain, answers: endingWith(empty, pagesOf(items(nine, 1), items(nine, 2))...), ids: "1 2"},
		{name: "or the user stops early", paging: fromPageOne(config.Pagination{StopWhen: equals("items.0.id", "3")}), answers: full(nine), ids: "1 2 3 4"},
		{name: "or sets an end", paging: fromPageOne(config.Pagination{End: new(int64(2))}), answers: full(nine), ids: "1 2 3 4"},
		{name: "or max_pages", paging: fromPageOne(config.Pagination{MaxPages: 2}), answers: full(nine), ids: "1 2 3 4"},
		{name: "or a later start", paging: &config.Pagination{Type: config.PageNumber, Start: new("2")}, answers: full(nine + `,"per_page":2`), ids: "3 4"},
		{name: "or the response shows one", paging: links, answers: linked(nine+`,"offset":5`, 3, 4), ids: "1 2 3 4"},
		{
			name: "or the request does", dataset: config.Dataset{Request: config.Request{RelativeURL: "?offset=7&limit=2"}}, paging: byCursor(),
			answers: always(items(nine+`,"next":null`, 1, 2)), ids: "1 2",
		},
		{name: "or one response is meant", paging: &config.Pagination{Type: config.None}, answers: always(items(nine+`,"limit":2`, 1, 2)), ids: "1 2"},
	})
}

func TestAStatedTotalMayBeALittleOff(t *testing.T) {
	a := serve(t, script(endingWith(answer{body: items("")},
		pagesOf(items(`"total":203`, sequence(0, 100)...), items(`"total":203`, sequence(100, 200)...))...)...))
	d := config.Dataset{Service: config.Service{BaseURL: a.URL + "/v"}, RecordsPath: "items", Pagination: fromPageOne(config.Pagination{})}
	if ids, _, err := readIDs(t.Context(), testPool(), d, Read{}); err != nil || len(ids) != 200 {
		t.Errorf("read %d records with error %v", len(ids), err)
	}
}

func TestAResumedReadIsHeldToAStatedTotal(t *testing.T) {
	a := serve(t, script(endingWith(answer{body: items("")}, pagesOf(items(`"total":9`, 1, 2), items(`"total":9`, 3, 4))...)...))
	d := config.Dataset{Service: config.Service{BaseURL: a.URL + "/v"}, RecordsPath: "items", Pagination: fromPageOne(config.Pagination{})}
	var bookmarks []string
	_, _, err := readIDs(t.Context(), testPool(), d, Read{OnBookmark: func(b string) { bookmarks = append(bookmarks, b) }})
	wantError(t, err, "says 9 and 4")
	if _, _, err := readIDs(t.Context(), testPool(), d, Read{From: bookmarks[1]}); !IsShortfall(err) {
		t.Errorf("got error %v, want a shortfall", err)
	}
}
