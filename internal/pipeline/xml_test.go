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
