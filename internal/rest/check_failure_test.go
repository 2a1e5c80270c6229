package rest

import (
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

func TestAFailureInsideA200IsNotTheEnd(t *testing.T) {
	numbered := &config.Pagination{Type: config.PageNumber}
	two := func(first, rest string) []answer {
		return append([]answer{{to: "/v?page=1", body: first}}, always(rest)...)
	}
	feed := config.Dataset{Format: config.XML, RecordsPath: "l.row"}
	play(t, []scenario{
		{name: "an error beside no records", paging: numbered, answers: two(items(`"errors":[]`, 1), items(`"errors":{"quota":"spent"}`)), fails: `"errors".*spent.*retry_when`},
		{name: "a flag that turns", paging: numbered, answers: two(items(`"success":true`, 1), items(`"success":false`)), fails: `"success"`},
		{name: "a failure that says there are no more", paging: numbered, answers: two(items(`"success":true`, 1), items(`"success":false,"message":"No records found."`)), ids: "1"},
		{name: "one that only starts like it", paging: numbered, answers: two(items("", 1), items(`"error":"no data source is up"`)), fails: "source is up"},
		{name: "an error that is always there", paging: numbered, answers: two(items(`"error":"OK"`, 1), items(`"error":"OK"`)), ids: "1"},
		{
			name: "an error that the dataset expects", dataset: config.Dataset{EmptyWhen: []config.Condition{{Path: "error", Equals: new("no more")}}}, paging: numbered,
			answers: two(items("", 1), items(`"error":"no more"`)), ids: "1",
		},
		{name: "an object among lists", dataset: config.Dataset{RecordsPath: "@this"}, paging: numbered, answers: two(`[{"id":1}]`, `{"message":"slow down"}`), fails: "an object.*slow down"},
		{name: "an XML error in place of the list", dataset: feed, paging: numbered, answers: two("<l><row><id>1</id></row></l>", "<l><error>quota</error></l>"), fails: "quota"},
		{name: "an empty XML page", dataset: feed, paging: numbered, answers: two("<l><row><id>1</id></row></l>", "<l><error/></l>"), ids: "1"},
		{name: "one misspelt XML element", dataset: feed, answers: always("<l><Row><id>1</id></Row></l>"), fails: `at "l.Row"`},
		{name: "one XML element of another name", dataset: feed, answers: always("<l><product><id>1</id></product></l>"), fails: `at "l.product"`},
		{name: "one beside a title", dataset: feed, answers: always(`<l><title>t</title><product id="1"/></l>`), fails: `at "l.product"`},
		{name: "an XML list with only its paging", dataset: feed, answers: always("<l><paging><total>0</total></paging></l>")},
		{name: "an XML list one level down", dataset: feed, answers: always("<l><all><row><id>1</id></row><row><id>2</id></row></all></l>"), fails: `at "l.all.row"`},
		{name: "an empty RSS channel", dataset: config.Dataset{Format: config.XML, RecordsPath: "rss.channel.item"}, answers: always("<rss><channel><title>t</title><image><url>u</url><link>l</link></image></channel></rss>")},
		{
			name: "a header is read when the body cannot be", dataset: config.Dataset{RetryWhen: []config.Condition{{Path: "header:X-State", Equals: new("busy")}}},
			answers: []answer{{to: "*", body: "wait", header: one("X-State", "busy"), once: true}, {to: "*", body: items("", 1)}}, ids: "1", retries: 1,
		},
	})
}

func TestAFailureBesideTheRecords(t *testing.T) {
	var scenarios []scenario
	for _, envelope := range []string{
		`"error":{"message":"Transaction cancelled"}`, `"error":"timeout"`, `"error":true`, `"errors":{"db":["down"]}`, `"error":"超时"`,
		`"success":false`, `"ok":"false"`, `"status":"failure"`, `"error_message":"over the limit"`, `"error":{"code":17}`,
		`"status":"fail"`, `"meta":{"errors":["shard 2 is down"]}`, `"status":{"error_code":1008,"error_message":"over the limit"}`,
	} {
		scenarios = append(scenarios,
			scenario{name: envelope, answers: always(items(envelope, 1)), fails: "may be incomplete", requests: 1},
			scenario{name: envelope + " with no records", answers: always(items(envelope)), fails: "reports a failure"})
	}
	for _, envelope := range []string{
		`"error":null`, `"error":"OK"`, `"error":0`, `"errors":{}`, `"errors":3`, `"error":{"code":0,"message":"done"}`, `"error":{"message":""}`,
		`"id":7,"status":"failure","error":"step 2 failed"`, `"job":{"error":"x"}`, `"timed_out":false,"_shards":{"failed":0}`, `"tests":{"failed":2}`,
		`"error":0.05`, `"error":"no"`, `"status":{"error_code":0,"error_message":null}`, `"id":7,"status":"partial"`, `"payment":{"status":"partial"}`, `"timeout":30`,
	} {
		scenarios = append(scenarios, scenario{name: "none in " + envelope, answers: always(items(envelope, 1)), ids: "1"})
	}
	for _, envelope := range []string{
		`"timed_out":true`, `"_shards":{"failed":1}`, `"incomplete_results":true`, `"responseHeader":{"partialResults":true}`,
		`"incompleteSearch":true`, `"search_cutoff":true`, `"timeoutHits":true`, `"meta":{"timeout":true}`, `"status":"PARTIAL"`,
	} {
		scenarios = append(scenarios,
			scenario{name: envelope, answers: always(items(envelope, 1)), fails: "partial.*6 attempts", retries: 5},
			scenario{name: envelope + " once", answers: []answer{{to: "*", body: items(envelope, 1), once: true}, {to: "*", body: items("", 1, 2)}}, ids: "1 2", retries: 1})
	}
	lastFlag := fromPageOne(config.Pagination{StopWhen: equals("has_more", "false")})
	play(t, append(scenarios, []scenario{
		{name: "in the object that holds them", dataset: config.Dataset{RecordsPath: "data.items"}, answers: always(`{"data":` + items(`"error":"cut"`, 1) + "}"), fails: `"data.error"`},
		{name: "but not in an entity", dataset: config.Dataset{RecordsPath: "run.items"}, answers: always(`{"run":` + items(`"run_id":5,"status":"failure"`, 1) + "}"), ids: "1"},
		{name: "in XML", dataset: config.Dataset{Format: config.XML, RecordsPath: "l.row"}, answers: always("<l><row><id>1</id></row><error>cut</error></l>"), fails: `"l.error"`},
		{name: "on a page that says it is the last", paging: lastFlag, answers: always(items(`"has_more":false,"error":"cut"`, 1)), fails: "cut"},
		{name: "on an empty one that says so", paging: lastFlag, answers: always(items(`"has_more":false,"error":"cut"`)), fails: "cut"},
		{name: "unless fail_when says which values count", dataset: config.Dataset{FailWhen: equals("error", "fatal")}, answers: always(items(`"error":"deprecated"`, 1)), ids: "1"},
	}...))
}

func TestAnErrorIsNotTakenForTheOneRecord(t *testing.T) {
	whole := config.Dataset{RecordsPath: "@this"}
	lines := config.Dataset{RecordsPath: "@this", Format: config.JSONLines}
	var scenarios []scenario
	for _, body := range []string{
		`{"error":"boom"}`, `{"ok":false,"error":"boom"}`, `{"status":"error","message":"boom","code":7,"data":null}`,
		`{"errors":[{"message":"boom"}],"request_id":"r1"}`, `{"success":false,"error":{"code":104,"info":"boom"}}`,
		`{"Error Message":"boom"}`, `{"message":"boom: rate limit exceeded","retry_after":30}`,
	} {
		const want = "in place of a record.*boom"
		scenarios = append(scenarios,
			scenario{name: body, dataset: whole, answers: always(body), fails: want},
			scenario{name: body + " as the only line", dataset: lines, answers: always(body), fails: want},
			scenario{name: body + " as the last line", dataset: lines, answers: always("{\"id\":1}\n" + body), fails: want})
	}
	ending := func(stop config.Condition) *config.Pagination {
		return fromPageOne(config.Pagination{StopWhen: []config.Condition{stop}})
	}
	pastTheEnd := pagesOf(`[{"id":1}]`, `{"error":"out of range"}`)
	play(t, append(scenarios, []scenario{
		{name: "a record may have an error", dataset: whole, answers: always(`{"id":1,"error":"step 2 failed"}`), ids: "1"},
		{name: "or speak of an outage", dataset: whole, answers: always(`{"code":"91","description":"Issuer temporarily unavailable"}`), requests: 1},
		{name: "so may a list of them", dataset: whole, answers: always(`[{"id":1},{"error":"x"}]`), ids: "1 "},
		{name: "and a log", dataset: lines, answers: always("{\"id\":1,\"message\":\"a\"}\n{\"message\":\"b\",\"error\":\"x\"}"), ids: "1 "},
		{name: "and a table", dataset: config.Dataset{RecordsPath: "@this", Format: config.CSV}, answers: always("error\nx\ny\n"), ids: " "},
		{name: "fail_when says which values count", dataset: config.Dataset{RecordsPath: "@this", FailWhen: equals("status", "down")}, answers: always(`{"status":"error"}`), requests: 1},
		{name: "stop_when may expect it", dataset: whole, paging: ending(config.Condition{Path: "error", Is: config.IsPresent}), answers: pastTheEnd, ids: "1"},
		{name: "but not by what it lacks", dataset: whole, paging: ending(config.Condition{Path: "0", Is: config.IsMissing}), answers: pastTheEnd, fails: "out of range"},
	}...))
}

func TestAcceptedIsNotAnAnswer(t *testing.T) {
	accepted := answer{to: "*", status: 202, body: "{}"}
	play(t, []scenario{
		{name: "it is asked for again", answers: []answer{{to: "*", status: 202, body: items(""), once: true}, {to: "*", body: items("", 1)}}, ids: "1", retries: 1},
		{name: "until the retries run out", dataset: config.Dataset{RecordsPath: "@this"}, answers: []answer{accepted}, fails: "202 Accepted.*max_retries", retries: 5},
		{name: "missing records do not excuse it", dataset: config.Dataset{EmptyWhen: []config.Condition{{Path: "items", Is: config.IsMissing}}}, answers: []answer{accepted}, fails: "202", retries: 5},
		{name: "its status does", dataset: config.Dataset{EmptyWhen: []config.Condition{{Status: 202}}}, answers: []answer{accepted}, requests: 1},
	})
}
