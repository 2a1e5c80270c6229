package rest

import (
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

func byCursor(stopWhen ...config.Condition) *config.Pagination {
	return &config.Pagination{Type: config.Cursor, Path: "next", Param: "c", StopWhen: stopWhen}
}

// endingWith gives the pages, and then one answer to every other request.
func endingWith(last answer, pages ...answer) []answer {
	last.to = "*"
	return append(pages, last)
}

func TestNoContentAfterAPromiseOfMore(t *testing.T) {
	plain, noContent := fromPageOne(config.Pagination{}), answer{status: 204}
	after := func(envelope string) []answer { return endingWith(noContent, pagesOf(items(envelope, 1, 2))...) }
	cursor := func(envelope string) []answer {
		return endingWith(noContent, answer{to: "/v", body: items(envelope, 1)})
	}
	lines := config.Dataset{Format: config.JSONLines, RecordsPath: "@this"}
	blank := endingWith(answer{}, answer{to: "/v?page=1", body: `{"id":1}`, header: one("X-Has-More", "true")})
	play(t, []scenario{
		{name: "by a flag", paging: plain, answers: after(`"has_more":true`), fails: `204.*"has_more".*status = 204`},
		{name: "beside a cursor", paging: byCursor(), answers: cursor(`"next":"a","has_more":true`), fails: "has_more"},
		{name: "by the user's own flag", paging: byCursor(equals("fin", "true")...), answers: cursor(`"next":"a","fin":false`), fails: `"fin"`},
		{name: "by what remains", paging: plain, answers: after(`"remaining":3`), fails: "remaining"},
		{name: "by a count of pages", paging: plain, answers: after(`"total_pages":2`), fails: "total_pages"},
		{name: "by one that the dataset names", paging: fromPageOne(config.Pagination{TotalPagesPath: "n"}), answers: after(`"n":2`), fails: "counts 2 pages"},
		{name: "by a total", paging: plain, answers: after(`"total":3,"per_page":2`), fails: `"total" as 3.*total_is_estimate`},
		{name: "an empty body", dataset: lines, paging: plain, answers: blank, fails: `X-Has-More.*"@this"`},
		{
			name: "unless that is how the pages end", dataset: lines, answers: blank, ids: "1",
			paging: fromPageOne(config.Pagination{StopWhen: []config.Condition{{Path: "@this", Is: config.IsMissing}}}),
		},
		{name: "or its status is", paging: byCursor(config.Condition{Status: 204}), answers: cursor(`"next":"a","has_more":true`), ids: "1"},
		{name: "a cursor may lead to an empty page", paging: byCursor(), answers: cursor(`"next":"a"`), ids: "1"},
		{name: "a count of pages may be one too many", paging: plain, answers: after(`"total_pages":2,"total":2`), ids: "1 2"},
		{name: "nothing was promised", paging: plain, answers: after(""), ids: "1 2"},
	})
}

func TestWhenATotalPromisesAPage(t *testing.T) {
	plain, named := fromPageOne(config.Pagination{}), fromPageOne(config.Pagination{TotalRecordsPath: "total"})
	ending := func(pages ...string) []answer { return endingWith(answer{status: 204}, pagesOf(pages...)...) }
	full := func(envelope string) []answer { return ending(items(envelope, 1, 2), items(envelope, 3, 4)) }
	const total = `"total":4999`
	play(t, []scenario{
		{name: "after a page as large as the others", paging: plain, answers: full(total), fails: `"total" as 4999`},
		{name: "or as page_size", paging: fromPageOne(config.Pagination{PageSize: 2}), answers: ending(items(total, 1, 2)), fails: `"total" as 4999`},
		{name: "not after a page that only may be full", paging: plain, answers: ending(items(total, 1, 2)), ids: "1 2"},
		{name: "or that repeats its own size", paging: plain, answers: ending(items(total, 1, 2, 3), items(total+`,"page_size":2`, 4, 5)), ids: "1 2 3 4 5"},
		{name: "or is a single record", paging: plain, answers: ending(items(total, 1), items(total, 2)), ids: "1 2"},
		{name: "not if it is a little off", paging: plain, answers: ending(hundreds(`"total":201`, 0, 1), hundreds(`"total":201`, 1, 2)), ids: idsFrom(0, 200)},
		{name: "or another count is met", paging: plain, answers: full(total + `,"total_count":4`), ids: "1 2 3 4"},
		{name: "a named total that is met outweighs a flag", paging: named, answers: full(`"total":4,"has_more":true`), ids: "1 2 3 4"},
		{name: "one that is exceeded does not", paging: named, answers: full(`"total":3,"has_more":true`), fails: "has_more"},
	})
}

func TestEmptyWhenDoesNotCutAReadShort(t *testing.T) {
	gone := config.Dataset{EmptyWhen: []config.Condition{{Status: 404}}}
	omitted := config.Dataset{EmptyWhen: []config.Condition{{Path: "items", Is: config.IsMissing}}}
	coded := config.Dataset{EmptyWhen: equals("code", "none")}
	plain, counted := fromPageOne(config.Pagination{}), fromPageOne(config.Pagination{TotalPagesPath: "n"})
	first := func(envelope string) answer { return answer{to: "/v", body: items(envelope, 1)} }
	then := func(envelope, body string) []answer { return endingWith(answer{body: body}, first(envelope)) }
	full := func(envelope string) []answer { return pagesOf(items(envelope, 1, 2), items(envelope, 3, 4)) }
	short := func(envelope string) []answer { return pagesOf(items(envelope, 1, 2), items(envelope, 3)) }
	const next, more = `"next":"a"`, `"next":"a","has_more":true`
	play(t, []scenario{
		{name: "after a flag", dataset: gone, paging: byCursor(), answers: []answer{first(more)}, fails: `404.*"has_more".*stop_when`},
		{name: "after a cursor", dataset: gone, paging: byCursor(), answers: []answer{first(next)}, fails: "404.*leads to it.*status = 404"},
		{name: "after a link", dataset: gone, answers: []answer{{to: "/v", body: items("", 1), header: one("Link", `<?p=b>; rel="next"`)}}, fails: "leads to it"},
		{name: "by a code", dataset: coded, paging: byCursor(), answers: then(next, `{"code":"none"}`), fails: "the same condition"},
		{name: "by an error that lacks the list", dataset: omitted, paging: byCursor(), answers: then(next, `{"error":"busy"}`), fails: "busy"},
		{name: "by nothing after a flag", dataset: omitted, paging: byCursor(), answers: then(more, `{}`), fails: "has_more"},
		{name: "before a count of pages", dataset: gone, paging: plain, answers: full(`"total_pages":3`), fails: "total_pages"},
		{name: "on the last of them", dataset: gone, paging: counted, answers: full(`"n":3`), fails: "counts 3 pages"},
		{name: "among them", dataset: gone, paging: counted, answers: []answer{{to: "/v?page=1", body: items(`"n":3`, 1)}, {to: "/v?page=3", body: items(`"n":3`, 3)}}, fails: "counts 3 pages"},
		{name: "before a total", dataset: gone, paging: plain, answers: full(`"total":5`), fails: `"total" as 5`},
		{name: "after a full numbered page that links on", dataset: gone, paging: plain, answers: full(`"next":"/v?more"`), fails: "leads to it"},

		{name: "unless that is how the pages end", dataset: gone, paging: byCursor(config.Condition{Status: 404}), answers: []answer{first(more)}, ids: "1"},
		{name: "or its code is", dataset: coded, paging: byCursor(equals("code", "none")...), answers: then(more, `{"code":"none"}`), ids: "1"},
		{name: "or the total is met", dataset: gone, paging: byCursor(), answers: []answer{first(next + `,"total":1`)}, ids: "1"},
		{name: "or the page before was the last", dataset: gone, paging: byCursor(), answers: []answer{first(next + `,"has_more":false`)}, ids: "1"},
		{name: "or the cursor is a record's id", dataset: gone, paging: &config.Pagination{Type: config.Cursor, Path: "$.items[-1].id", Param: "c"}, answers: []answer{first("")}, ids: "1"},
		{name: "a last page may leave its list out", dataset: omitted, paging: byCursor(), answers: then(next, `{}`), ids: "1"},
		{name: "and say that it is the last", dataset: omitted, paging: byCursor(), answers: then(more, `{"has_more":false}`), ids: "1"},
		{name: "or have a code beside it", dataset: coded, paging: byCursor(), answers: then(next, items(`"code":"none"`)), ids: "1"},
		{name: "so may a counted page", dataset: omitted, paging: counted, answers: pagesOf(items(`"n":3`, 1), `{"n":3}`, items(`"n":3`, 3)), ids: "1 3"},
		{name: "and the last of them", dataset: omitted, paging: counted, answers: pagesOf(items(`"n":2`, 1), `{"n":2}`), ids: "1"},
		{name: "numbered pages end in a 404", dataset: gone, paging: plain, answers: full(""), ids: "1 2 3 4"},
		{name: "also at their total", dataset: gone, paging: plain, answers: full(`"total":4,"next":"/v?more"`), ids: "1 2 3 4"},
		{name: "or short of a rough one", dataset: gone, paging: plain, answers: short(`"total":9`), ids: "1 2 3"},
		{name: "or after a short page that links on", dataset: gone, paging: plain, answers: short(`"next":"/v?more"`), ids: "1 2 3"},
		{name: "as do offsets", dataset: gone, paging: &config.Pagination{Type: config.Offset}, answers: []answer{{to: "/v?offset=0", body: items("", 1, 2)}}, ids: "1 2"},
	})
}

func TestAFirstPageIsExcusedEvenIfItMeetsStopWhen(t *testing.T) {
	gone := config.Condition{Status: 404}
	d := config.Dataset{
		Service: config.Service{BaseURL: serve(t, script()).URL}, RecordsPath: "items",
		EmptyWhen: []config.Condition{gone}, Pagination: byCursor(gone),
	}
	if _, outcome, err := readIDs(t.Context(), testPool(), d, Read{}); err != nil || !outcome.Excused {
		t.Errorf("ended as %+v with error %v", outcome, err)
	}
}
