package pipeline

import (
	"io"
	"net/http"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

func TestAnyPathMayNameAPrefix(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "title String", "total Int64")
	f.Dataset.Format, f.Dataset.RecordsPath, f.Explode = config.XML, "feed.x:item", "m:group"
	f.Dataset.Pagination = &config.Pagination{Type: config.NextURL, Path: "feed.atom:next"}
	f.Columns[0].From, f.Columns[1].Path = config.FromParent, "m:title"
	f.Columns[2].From, f.Columns[2].Path = config.FromPage, "feed.os:total"
	f.handle(func(w http.ResponseWriter, r *http.Request) {
		page := `<atom:next>?p=b</atom:next><x:item><x:id>1</x:id><m:group><title>no</title><m:title>a</m:title></m:group></x:item>`
		if r.FormValue("p") == "b" {
			page = `<x:item><x:id>2</x:id><m:group><m:title>b</m:title></m:group></x:item>`
		}
		_, _ = io.WriteString(w, "<feed><os:total>2</os:total>"+page+"</feed>")
	})
	f.settle()
	f.expect("", "1|a|2", "2|b|2")
}

func TestExplodeTakesEachMember(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "n Int64")
	f.Explode = "lines.*"
	f.serve(`{"lines":{"a":{"n":1},"b":{"n":2}}}`, `{"lines":{}}`, `{"lines":[{"n":3}]}`)
	f.settle()
	f.expect("", "1", "2", "3")
}

func TestMixedContentKeepsAllItsText(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "text String", "own String", "qty Int64")
	f.Dataset.Format, f.Dataset.RecordsPath = config.XML, "l.r"
	f.Columns[0].Path, f.Columns[1].Path = "p._text", "p._own_text"
	f.answer(func(*http.Request) string {
		return `<l><r><p>a <b>bold</b> <i>new</i> word</p><qty>12<unit>3</unit></qty></r><r><p>plain</p><qty>1</qty></r></l>`
	})
	f.settle()
	f.expect("", "a bold new word|a  word|12", "plain|plain|1")
}

func TestMixedContentShowsNoHiddenField(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "text String", "mail String")
	f.Dataset.Format, f.Dataset.RecordsPath = config.XML, "l.r"
	f.Columns[0].Path, f.Columns[1].Path, f.Columns[1].Hash = "p._text", "p.mail", config.SHA256
	f.Infer = &config.Infer{Exclude: []string{"q.phone", "note._text"}}
	f.answer(func(*http.Request) string {
		return `<l><r>a<p>to <mail>` + private + `</mail>.</p><q>call <phone>private</phone></q><note>private<by>x</by></note></r></l>`
	})
	f.expectHidden()
	f.expect("SELECT text, mail FROM t", "to .|"+hashOf(private))
}

func TestAHashedElementIsHiddenByAnyPathToIt(t *testing.T) {
	for name, c := range map[string]struct{ records, explode, from, hashed, text string }{
		"an index":            {records: "l.r", hashed: "p.0.mail", text: "p.0._text"},
		"one from the end":    {records: "l.r", hashed: "$.p[-1].mail", text: "p._text"},
		"each":                {records: "l.r", hashed: "p.#.mail", text: "p._text"},
		"a filter":            {records: "l.r", hashed: `p.#(_attrs.k=="v").mail`, text: "p._text"},
		"a modifier":          {records: "l.r", hashed: "@dig:mail", text: "p._text"},
		"its text":            {records: "l.r", hashed: "p.mail.0._own_text", text: "p._text"},
		"records by wildcard": {records: "l.*", hashed: "p.mail", text: "p._text"},
		"an exploded element": {records: "l.r", explode: "p", hashed: "mail", text: "_text"},
		"its record":          {records: "l.r", explode: "p", from: config.FromParent, hashed: "p.mail", text: "_text"},
		"the page":            {records: "l.r", from: config.FromPage, hashed: "l.r.0.p.mail", text: "p._text"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "text String", "mail String")
			f.Dataset.Format, f.Dataset.RecordsPath, f.Explode = config.XML, c.records, c.explode
			f.Columns[0].Path = c.text
			f.Columns[1].From, f.Columns[1].Path, f.Columns[1].Hash = c.from, c.hashed, config.SHA256
			f.answer(func(*http.Request) string { return `<l><r><p k="v">to <mail>` + private + `</mail>.</p></r></l>` })
			f.expectHidden()
			f.expect("SELECT text FROM t", "to .")
		})
	}
}

func TestHidingOneFormOfATextHidesTheOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "own String")
	f.Dataset.Format, f.Dataset.RecordsPath = config.XML, "l.r"
	f.Columns[0].Path, f.Columns[0].Hash = "_own_text", config.SHA256
	f.Infer = &config.Infer{Exclude: []string{"note._own_text"}}
	f.answer(func(*http.Request) string {
		return `<l><r>` + private + `<note>` + private + `<by>x</by></note></r></l>`
	})
	f.expectHidden()
	f.expect("SELECT own, note FROM t", hashOf(private)+`|{"by":"x"}`)
}

func TestExcludingAnElementsTextHidesAnElementThatHasNothingElse(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Dataset.Format, f.Dataset.RecordsPath = config.XML, "l.r"
	f.Infer = &config.Infer{Exclude: []string{"note._text", "by.mail._text"}}
	f.answer(func(*http.Request) string {
		return `<l><r><id>1</id><note>` + private + `</note><by><mail>` + private + `</mail></by></r></l>`
	})
	f.expectHidden()
	f.expect("SELECT id, note, by FROM t", `1||{"mail":""}`)
}

func TestAnExcludedTextDoesNotDecideItsElementsType(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Dataset.Format, f.Dataset.RecordsPath = config.XML, "l.r"
	f.Infer = &config.Infer{Flatten: 1, Exclude: []string{"born._text", "by.seen._text"}}
	f.answer(func(*http.Request) string {
		return `<l><r><id>1</id><born>1990-01-01</born><by><seen>2020-01-01T00:00:00Z</seen></by></r></l>`
	})
	f.settle()
	f.expect("SELECT id, born, by__seen FROM t", "1||")
}

func TestAnExcludedElementHidesNoOtherOfItsName(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "text String")
	f.Dataset.Format, f.Dataset.RecordsPath = config.XML, "l.r"
	f.Columns[0].Path, f.Infer = "content._text", &config.Infer{Exclude: []string{"summary"}}
	f.answer(func(*http.Request) string {
		return `<l><r>a<summary>` + private + `</summary><content type="xhtml"><div><summary>Open</summary> it</div></content></r></l>`
	})
	f.expectHidden()
	f.expect("SELECT text FROM t", "Open it")
}
