package xmljson

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

var examples = map[string]string{
	`<a/>`:                           `{"a":""}`,
	`<a> x </a>`:                     `{"a":" x "}`,
	"<a>\r\n  x\r\ny\n</a >":         `{"a":"x\ny"}`,
	`<a><b>1</b><c/><b>2</b></a>`:    `{"a":{"b":["1","2"],"c":""}}`,
	"<a k = 'v\n\"' l=\">\">t</a>":   `{"a":{"_attrs":{"k":"v \"","l":">"},"_text":"t"}}`,
	`<a>one <b>two</b> three</a>`:    `{"a":{"b":"two","_text":"one two three","_own_text":"one  three"}}`,
	`<a>x<!-- <b> -->y<?pi >?></a>`:  `{"a":"xy"}`,
	"<a> <![CDATA[ <&amp;\\]]> </a>": `{"a":" <&amp;\\"}`,

	`<a><![CDATA[x]]]]><![CDATA[>]]></a>`:                            `{"a":"x]]>"}`,
	`<a>&lt;&quot;&#233;&#x1F600;&#10;&eacute;</a>`:                  `{"a":"<\"é😀\né"}`,
	`<s:a xmlns:s="u" xmlns="v"><s:b s:k="1"/><t:b/></s:a>`:          `{"a":{"b":{"_attrs":{"k":"1"}},"t:b":""}}`,
	`<a><b xsi:nil="true"/><c i:nil="false">1</c></a>`:               `{"a":{"b":null,"c":"1"}}`,
	`<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b ">">]><a/><!---->`: `{"a":""}`,

	// Space between texts is data.
	"<a>\n <![CDATA[North]]> <![CDATA[Field]]>\n</a>": `{"a":"North Field"}`,
	"<a>x<!----> <?p?>\n<![CDATA[y]]> <!----> </a>":   `{"a":"x \ny"}`,
	`<a><![CDATA[x]]> <b/> <![CDATA[y]]></a>`:         `{"a":{"b":"","_text":"x  y","_own_text":"xy"}}`,

	// xml:space is inherited, and adds no text to an element that holds only elements.
	"<a xml:space='preserve'>\n x\n</a>": `{"a":"\n x\n"}`,
	"<a xml:space='preserve'>\n<b> <![CDATA[x]]>\n</b><c k='v'> </c>\n<d xml:space='default'>\ny\n</d></a>": `{"a":{"b":" x\n","c":{"_attrs":{"k":"v"},"_text":" "},"d":"y"}}`,

	// A prefix stays where it tells two names apart, in every record of the document.
	`<r><i><t>1</t><m:t>2</m:t><d:c>3</d:c></i><i><m:t>4</m:t></i><j><m:t>5</m:t></j></r>`: `{"r":{"i":[{"t":"1","m:t":"2","c":"3"},{"m:t":"4"}],"j":{"t":"5"}}}`,
	`<r><d:t>1</d:t><m:t>2</m:t></r>`:                         `{"r":{"d:t":"1","m:t":"2"}}`,
	`<r><x:t xmlns:x="u">1</x:t><y:t xmlns:y="u">2</y:t></r>`: `{"r":{"t":["1","2"]}}`,
	`<r xmlns="u" xmlns:x="u"><t>1</t><x:t>2</x:t></r>`:       `{"r":{"t":["1","2"]}}`,
	`<r lang="a" xml:lang="b" x:id="c"/>`:                     `{"r":{"_attrs":{"lang":"a","xml:lang":"b","id":"c"}}}`,

	// Mixed content keeps its descendants' text, and the space between them.
	`<p><b>a</b> <i>b <u>c</u></i><q> <u>d</u> <u>e</u></q>.</p>`: `{"p":{"b":"a","i":{"u":"c","_text":"b c","_own_text":"b "},"q":{"u":["d","e"]},"_text":"a b c d e.","_own_text":"."}}`,
	"<p k='v'>\n a <b k='w'>&amp;</b>\n</p>":                      `{"p":{"_attrs":{"k":"v"},"b":{"_attrs":{"k":"w"},"_text":"&"},"_text":"a &","_own_text":"a "}}`,

	// Atom's XHTML text.
	"<t type='xhtml'>\n <div k='v'>\n A <b>&lt;</b> <i>c</i>!\n </div>\n</t>": `{"t":{"_attrs":{"type":"xhtml"},"div":{"_attrs":{"k":"v"},"b":"<","i":"c","_text":"A < c!","_own_text":"A !"},"_text":"A < c!"}}`,
	`<t type="xhtml"> <div/> </t>`:                                            `{"t":{"_attrs":{"type":"xhtml"},"div":"","_text":""}}`,
}

func TestAppend(t *testing.T) {
	for doc, want := range examples {
		if got, err := Append(nil, []byte(doc), false, Names{}); err != nil || string(got) != want {
			t.Errorf("%s gives %s, %v; want %s", doc, got, err, want)
		}
	}
}

func TestAPrefixThatIsAskedForStays(t *testing.T) {
	const want = `{"s:r":{"d:c":{"_attrs":{"x:k":"v"}},"e":""}}`
	got, err := Append(nil, []byte(`<s:r><d:c x:k="v"/><d:e/></s:r>`), true, Names{Prefixed: []string{"s:r", "d:c", "x:k", "m:e"}})
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestAHiddenElementGivesNoTextToOthers(t *testing.T) {
	got, err := Append(nil, []byte(`<p>a <q><m>x<b>y</b></m></q>b</p>`), true, Names{Hidden: []string{"m"}})
	const want = `{"p":{"q":{"m":{"b":"y","_text":"xy","_own_text":"x"}},"_text":"a b","_own_text":"a b"}}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAnElementIsHiddenByTheEndOfItsPath(t *testing.T) {
	const doc = `<r>(<m>1</m><x:q><m>2</m><am>3</am></x:q><q.m>4</q.m>)</r>`
	for path, want := range map[string]string{
		"m": "(3)", "r.m": "(234)", "q.m": "(13)", "r.x:q.m": "(13)", "r.q": "(14)", "s.m": "(1234)",
	} {
		got, err := Append(nil, []byte(doc), true, Names{Hidden: []string{path}})
		if err != nil || !strings.Contains(string(got), `"_text":"`+want+`"`) {
			t.Errorf("without %s: got %s, %v; want the text %s", path, got, err, want)
		}
	}
}

func TestMixedContentDoesNotMultiplyADocumentWithoutBound(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(strings.Repeat("<p>x", depth) + strings.Repeat("y", 100_000) + strings.Repeat("</p>", depth))
	}
	if _, err := Append(nil, nested(maxMixedRepeats), true, Names{}); err != nil {
		t.Error(err)
	}
	if _, err := Append(nil, nested(500), true, Names{}); err == nil || !strings.Contains(err.Error(), "levels deep") {
		t.Errorf("got error %v", err)
	}
}

func TestManyNamesAreGroupedToo(t *testing.T) {
	var doc strings.Builder
	for i := range 300 {
		fmt.Fprintf(&doc, "<n%d>%d</n%[1]d>", i%100, i)
	}
	out, err := Append(nil, []byte("<a>"+doc.String()+"</a>"), false, Names{})
	var got struct{ A map[string][]string }
	if err = errors.Join(err, json.Unmarshal(out, &got)); err != nil || len(got.A) != 100 {
		t.Fatalf("got %s, %v", out, err)
	}
	for i := range 100 {
		if values := got.A[fmt.Sprint("n", i)]; fmt.Sprint(values) != fmt.Sprint([]int{i, i + 100, i + 200}) {
			t.Errorf("n%d is %v", i, values)
		}
	}
}

func TestRefusals(t *testing.T) {
	for doc, want := range map[string]string{
		`{}`: "instead of an element", `<a></b>`: "another tag", `<a></ab>`: "another tag", `<a/><b/>`: "after the root", `<a b/>`: "no value", `<a b=c/>`: "quotes",
		`<a>AT&T</a>`: "entity", `<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>`: "not expanded", `<?xml version="1.0" encoding="x"?><a/>`: "unknown encoding",
		strings.Repeat("<a>", 1<<16): "512",
	} {
		if _, err := Append(nil, []byte(doc), false, Names{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gives %v, want %q", doc, err, want)
		}
	}
}

func TestEveryCutIsSeenAsOne(t *testing.T) {
	const doc = `<?xml version="1.0"?><!-- c --><a k="v"><b/><c><![CDATA[x]]></c><!-- d --><long>&amp;</long></a>`
	for n := range len(doc) {
		_, err := Append(nil, []byte(doc[:n]), false, Names{})
		if syntax, ok := errors.AsType[*jsonpath.SyntaxError](err); !ok || !syntax.Truncated {
			t.Errorf("%s gives %v", doc[:n], err)
		}
	}
}

// FuzzAppend checks that what comes out is JSON, and that a text survives encoding/xml's way of writing it.
func FuzzAppend(f *testing.F) {
	for doc := range examples {
		f.Add(doc)
	}
	f.Add("<?xml version='1.0' encoding='latin1'?><a>\xe9</a>")
	f.Fuzz(func(t *testing.T, text string) {
		names := Names{Prefixed: []string{"s:b"}, Hidden: []string{"b"}}
		if out, err := Append(nil, []byte(text), false, names); err == nil && !json.Valid(out) {
			t.Errorf("in its declared encoding it gives %s", out)
		}
		if !utf8.ValidString(text) {
			return
		}
		if out, err := Append(nil, []byte(text), true, Names{}); err == nil && !json.Valid(out) {
			t.Errorf("it gives %s", out)
		}
		type r struct {
			Attribute string `xml:"k,attr"`
			Text      string `xml:"t"`
		}
		var want r
		doc, _ := xml.Marshal(r{text, text})
		if err := xml.Unmarshal(doc, &want); err != nil {
			t.Fatal(err)
		}
		var got struct {
			R struct {
				Attrs struct{ K string } `json:"_attrs"`
				T     string
			}
		}
		out, err := Append(nil, doc, true, Names{})
		if err = errors.Join(err, json.Unmarshal(out, &got)); err != nil || (r{got.R.Attrs.K, got.R.T}) != want {
			t.Errorf("%s gives %s, %v", doc, out, err)
		}
	})
}

var orders = []byte("<orders>" + strings.Repeat(`
  <order id="1047" currency="EUR">
    <created>2024-01-01T10:00:00Z</created><amount>12.50</amount><note>Ring twice &amp; wait at the door</note>
    <customer><name>Zoë Müller</name><country>DE</country></customer><tag>gift</tag><tag>express</tag>
  </order>`, 1000) + "</orders>")

// BenchmarkStandardTokens is the least that a converter built on encoding/xml would cost.
func BenchmarkStandardTokens(b *testing.B) {
	b.SetBytes(int64(len(orders)))
	for b.Loop() {
		decoder := xml.NewDecoder(bytes.NewReader(orders))
		var err error
		for err == nil {
			_, err = decoder.RawToken()
		}
		if !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	b.SetBytes(int64(len(orders)))
	var out []byte
	for b.Loop() {
		var err error
		if out, err = Append(out[:0], orders, false, Names{}); err != nil {
			b.Fatal(err)
		}
	}
}
