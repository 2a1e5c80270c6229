package rest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// hundreds is a page with the records from one number of hundreds up to another.
func hundreds(envelope string, from, to int) string {
	return items(envelope, sequence(from*100, to*100)...)
}

// idsFrom lists the ids of the records from one number up to another, as a scenario expects them.
func idsFrom(from, to int) string { return strings.Trim(fmt.Sprint(sequence(from, to)), "[]") }

func TestAReadThatIsCutShortOfAStatedTotal(t *testing.T) {
	plain, empty := fromPageOne(config.Pagination{}), answer{body: items("")}
	two := func(first, second string) []answer { return pagesOf(hundreds(first, 0, 5), hundreds(second, 5, 10)) }
	full := func(envelope string) []answer { return endingWith(empty, two(envelope, envelope)...) }
	linked := func(envelope string) []answer {
		first := answer{to: "/v", body: hundreds(envelope+`,"next":"a"`, 0, 6), header: one("Link", `<?c=a>; rel="next"`)}
		return []answer{first, {to: "/v?c=a", body: hundreds(envelope, 6, 10)}}
	}
	inHeader := full("")
	inHeader[0].header = one("X-Total-Count", "4321")
	links := &config.Pagination{Type: config.LinkHeader}
	const total, cut = `"total":4321`, `says 4321 and 1000 were read.*total_is_estimate = true`
	all := idsFrom(0, 1000)
	play(t, []scenario{
		{name: "by an empty page", paging: plain, answers: full(total), fails: cut},
		{name: "by a missing cursor", paging: byCursor(), answers: linked(`"@odata.count":4321`), fails: cut},
		{name: "by a missing link", paging: links, answers: linked(`"total_count":4321`), fails: cut},
		{name: "with no block", answers: linked(total), fails: `link_header.*total_records_path = "total" and total_is_estimate`},
		{name: "by a flag", paging: byCursor(equals("has_more", "false")...), answers: append(linked(total)[:1], always(hundreds(total+`,"has_more":false`, 6, 10))...), fails: cut},
		{name: "by a status", paging: fromPageOne(config.Pagination{StopWhen: []config.Condition{{Status: 404}}}), answers: two(total, total), fails: cut},
		{name: "by a count of pages", paging: fromPageOne(config.Pagination{TotalPagesPath: "n"}), answers: full(`"n":2,"nbHits":4321`), fails: cut},
		{name: "in the first page's header", paging: plain, answers: inHeader, fails: `X-Total-Count" ` + cut},
		{name: "while the total grows", paging: plain, answers: endingWith(empty, two(total, `"total":4322`)...), fails: cut},
		{name: "on a lone page", paging: plain, answers: endingWith(empty, pagesOf(hundreds(total+`,"limit":1000`, 0, 10))...), fails: cut},
		{name: "beside a page's count and place", paging: plain, answers: full(total + `,"count":500,"to":1000`), fails: cut},

		{name: "unless it is an estimate", paging: fromPageOne(config.Pagination{TotalRecordsPath: "total", TotalIsEstimate: true}), answers: full(total), ids: all},
		{name: "or is met", paging: plain, answers: full(`"total":1000`), ids: all},
		{name: "or nearly", paging: plain, answers: full(`"total":1030`), ids: all},
		{name: "or another total is", paging: plain, answers: full(total + `,"total_count":1000`), ids: all},
		{name: "or a count before it", paging: plain, answers: full(`"count":1000,` + total), ids: all},
		{name: "or that of a filter", paging: plain, answers: full(`"recordsTotal":4321,"recordsFiltered":1000`), ids: all},
		{name: "or one on the first page only", paging: plain, answers: endingWith(empty, two(total+`,"count":1000`, "")...), ids: all},
		{name: "or it counts what is left", paging: plain, answers: endingWith(empty, two(`"total":1000`, `"total":500`)...), ids: all},
		{name: "or the last page is merely full", paging: plain, answers: endingWith(empty, pagesOf(hundreds(total, 0, 1), hundreds(total, 1, 2))...), ids: idsFrom(0, 200)},
		{name: "or there are no records", paging: plain, answers: always(items(total))},
		{name: "or the user stops early", paging: fromPageOne(config.Pagination{StopWhen: equals("items.0.id", "500")}), answers: full(total), ids: all},
		{name: "or sets an end", paging: fromPageOne(config.Pagination{End: new(int64(2))}), answers: full(total), ids: all},
		{name: "or max_pages", paging: fromPageOne(config.Pagination{MaxPages: 2}), answers: full(total), ids: all},
		{name: "or a later start", paging: &config.Pagination{Type: config.PageNumber, Start: new("2")}, answers: full(total), ids: idsFrom(500, 1000)},
		{name: "or the response shows one", paging: links, answers: linked(total + `,"offset":5`), ids: all},
		{
			name: "or the request does", dataset: config.Dataset{Request: config.Request{RelativeURL: "?offset=7&limit=1000"}}, paging: byCursor(),
			answers: always(hundreds(total+`,"next":null`, 0, 10)), ids: all,
		},
		{name: "or one response is meant", paging: &config.Pagination{Type: config.None}, answers: always(hundreds(total, 0, 10)), ids: all},
	})
}

func TestAResumedReadIsHeldToAStatedTotal(t *testing.T) {
	a := serve(t, script(endingWith(answer{body: items("")}, pagesOf(hundreds(`"total":900`, 0, 3), hundreds(`"total":900`, 3, 5))...)...))
	d := config.Dataset{Service: config.Service{BaseURL: a.URL + "/v"}, RecordsPath: "items", Pagination: fromPageOne(config.Pagination{})}
	var bookmarks []string
	_, _, err := readIDs(t.Context(), testPool(), d, Read{OnBookmark: func(b string) { bookmarks = append(bookmarks, b) }})
	wantError(t, err, "says 900 and 500")
	if _, _, err := readIDs(t.Context(), testPool(), d, Read{From: bookmarks[1]}); !IsShortfall(err) {
		t.Errorf("got error %v, want a shortfall", err)
	}
}
