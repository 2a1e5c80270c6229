package jsonpath

import "testing"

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
		{"p._text", "p.*", false, true},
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

func FuzzRoute(f *testing.F) {
	f.Add(`p.0.#(kind=="a.b")#.#.mail|_text`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range ParseValid(text) {
			if route := path.ForXML().Route(); route.Encloses(route) != route.IsWhole() {
				t.Errorf("%q encloses itself: got %t", text, !route.IsWhole())
			}
		}
	})
}
