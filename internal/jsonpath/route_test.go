package jsonpath

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func routeOf(t *testing.T, text string, xml bool) Route {
	t.Helper()
	path, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	path.xml = xml
	return path.Route()
}

func TestRouteEncloses(t *testing.T) {
	for _, c := range []struct {
		outer, inner  string
		inJSON, inXML bool
	}{
		{"@this", "p.0.mail", true, true},
		{"p", "p.@values", true, true},
		{"p.0", "p.0.mail", true, true},
		{"p.0", "p.#.mail", true, true},
		{"p.0", "$.p[-1].mail", true, true},
		{"p.#.mail", `p.#(kind=="a.b").mail`, true, true},
		{`p.#(kind=="a")#`, `p.#(kind=="a").mail`, true, true},
		{`p.#(kind=="b")`, `p.#(kind=="a").mail`, false, false},
		{`p.#(main==true)`, `p.#(kind=="a").mail`, true, true},
		{`p.#(kind!="b")`, `p.#(kind=="a").mail`, true, true},
		{`p.#(kind=="a")#|0.mail`, "p.#.mail", true, true},
		{`p.#(kind=="a")#|0.name`, "p.#.mail", false, false},
		{"p.#.mail|0", "p.#.mail", true, true},
		{"@ugly", "p.mail", true, true},
		{"p.m*", "p.mail", true, true},
		{"p.mail", "p.m*", true, true},
		{"q.@values", "p.mail", false, false},
		{`{id,"to":p.mail}`, "p.mail", true, true},
		{`{id,"mail":p.name}`, "p.mail", false, false},
		{"p.[name,[mail]]", "p.mail", true, true},
		{"{id,mail}", "[id,mail]", true, true},
		{"id", "[id,mail]", false, false},
		{"p.1", "p.0.mail", false, false},
		{"p.0.name", "p.0.mail", false, false},
		{"p.#", "p.0.mail", false, false},
		{"p.mail", "p", false, false},
		{"p.mail", "p.0.mail", false, true},
		{"p.0.mail", "p.mail", false, true},
		{"mail.0", "mail", false, true},
		{"p._text", "p", false, true},
		{"p._own_text", "p._text", false, true},
		{"p.0._text", "p._own_text", false, true},
		{"_own_text", "_text", false, true},
		{"p._text", "p.*", true, true},
		{"p._text", "@dig:mail", true, false},
		{"p.mail._text", "@dig:mail", true, true},
		{"p._text", "p.0.mail", false, false},
		{"p._text", "p._attrs.mail", false, false},
		{"p._attrs.kind", "p._text", false, false},
	} {
		for xml, want := range map[bool]bool{false: c.inJSON, true: c.inXML} {
			if got := routeOf(t, c.outer, xml).Encloses(routeOf(t, c.inner, xml)); got != want {
				t.Errorf("%s encloses %s, with xml %t: got %t", c.outer, c.inner, xml, got)
			}
		}
	}
}

func TestARouteGoesOnIntoRecords(t *testing.T) {
	mail := routeOf(t, "rows", false).Then(routeOf(t, "mail", false))
	for outer, want := range map[string]bool{
		"rows": true, "rows.0": true, "rows.#.mail": true, "rows.mail": true, "rows.0.id": false, "rows.#": false,
	} {
		if got := routeOf(t, outer, false).Encloses(mail); got != want {
			t.Errorf("%s: got %t", outer, got)
		}
	}
}

func TestRecordsThatAPathGathersMayBeAnywhereBelowIt(t *testing.T) {
	mail := routeOf(t, "data.[a,b]|@flatten", false).Then(routeOf(t, "mail", false))
	for outer, want := range map[string]bool{"data": true, "data.a": true, "total": false} {
		if got := routeOf(t, outer, false).Encloses(mail); got != want {
			t.Errorf("%s: got %t", outer, got)
		}
	}
}

func TestARouteEnclosesWhatItsPathReads(t *testing.T) {
	const document = `{"id":1,"p":[{"kind":"a","mail":"private"},{"kind":"b","mail":"other"}]}`
	components := []string{
		"p", "p", "p", "id", "mail", "mail", "kind", "0", "1", "#", "*", "m?il", "@values", "@reverse", "@tostr", "@dig:mail",
		`#(kind=="a")`, `#(kind=="a")#`, `#(kind!="b")#`, `#(kind=="b")`, "{id,p}", `{"k":kind,"m":mail}`, "[0,1]", "[kind]",
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var readers int
	for range 20_000 {
		pieces := []string{pick(components...)}
		for range random.IntN(4) {
			pieces = append(pieces, pick(".", "|"), pick(components...))
		}
		text := strings.Join(pieces, "")
		if !strings.Contains(gjson.Get(document, text).Raw, "private") {
			continue
		}
		readers++
		for _, inner := range []string{"p.0.mail", "p.#.mail", `p.#(kind=="a").mail`, `p.#(kind!="b")#|0.mail`, "p.0.m*"} {
			if !routeOf(t, text, false).Encloses(routeOf(t, inner, false)) {
				t.Fatalf("%s reads what %s does", text, inner)
			}
		}
	}
	if readers < 500 {
		t.Errorf("only %d paths read the value", readers)
	}
}

func FuzzRoute(f *testing.F) {
	f.Add(`p.0.#(kind=="a.b")#.#.mail|_text`)
	f.Add(`p.{"a":b,c.[d,@this]}|@values`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range ParseValid(text) {
			route := path.ForXML().Route()
			partMayCount := route.parts != nil && strings.Contains(route.rest, "#")
			if got := route.Encloses(route); got == route.counts() && !partMayCount {
				t.Errorf("%q encloses itself: got %t", text, got)
			}
		}
	})
}
