package csvjson

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

func shapeOf(names ...string) *jsonpath.Shape {
	var paths []jsonpath.Path
	for _, name := range names {
		paths = append(paths, jsonpath.Field(name))
	}
	return jsonpath.NewShape(paths)
}

// convert returns a text's records, read in chunks of about the given size.
func convert(text []byte, options Options, shape *jsonpath.Shape, size int) (string, error) {
	var records strings.Builder
	for reader := NewReader(options); len(text) > 0; {
		n, after := 0, reader
		for window := size; n == 0 && window < len(text); window *= 2 {
			n, after = reader.Cut(text[:window])
		}
		if n == 0 {
			n = len(text)
		}
		page, err := reader.Parse(text[:n], shape)
		if err != nil {
			return "", err
		}
		for i := range page.Len() {
			records.Write(page.Record(i))
			records.WriteByte('\n')
		}
		page.Release()
		text, reader = text[n:], after
	}
	return records.String(), nil
}

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	const want = `{"id":"1","name":"Zoë"}` + "\n" + `{"id":"2","name":""}` + "\n"
	for text, options := range map[string]Options{
		"id,name\n1,Zoë\n2,\n":                                  {},
		"id,name\r\n1,Zoë\r\n2,":                                {},
		"id,name\r1,Zoë\r2,\r":                                  {},
		"id,name\r\r\n1,Zoë\r\r\n2,\r\r\n":                      {},
		"\"id\",\"name\"\n\"1\",\"Zoë\"\n\"\",\"\"\n\"2\",\"\"": {},
		"id;name\n1;Zoë\n2;\n":                                  {},
		"id\tname\n1\tZoë\n2\t\n":                               {},
		"id|name\n1|Zoë\n2|\n":                                  {},
		"sep=:\r\nid:name\r\n1:Zoë\r\n2:\r\n":                   {},
		"\n;;\nid;name\n\n1;Zoë\n;\n  \n;;;\n2;\n\n":            {},
		" ID , \"Name\"\n1,Zoë\n2,\n":                           {},
		"id, name\n1, \"Zoë\"\n\"\", \"\"\n2, \n":               {},
		"id,name,,\n1,Zoë,,\n2,,,\n":                            {},
		"id,name\n1,Zoë\nid,name\n2,\n":                         {},
		"Sales, \"net\r\n\r\nid,name\n1,Zoë\n2,\n":              {SkipLines: 2},
		"1\x01Zoë\n2\x01\n":                                     {Delimiter: 1, Columns: []string{"id", "name"}},
		"a,a\n1,Zoë\n2,\n":                                      {SkipLines: 1, Columns: []string{"id", "name"}},
	} {
		for _, size := range []int{1, 7, 1 << 10} {
			if got, err := convert([]byte(text), options, shapeOf("id", "name"), size); got != want {
				t.Errorf("%q in chunks of %d: got %q and %v", text, size, got, err)
			}
		}
	}
}

func TestValuesAndNamesStayAsTheyAre(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n\"x, \"\"y\"\"\r\nz\", 5\" \\\n": `{"a":"x, \"y\"\r\nz","b":" 5\" \\"}`,
		",a\n0,x\n":                            `{"column_1":"0","a":"x"}`,
		"a, b\n1, \"x\n,\"\n2,  y\n":           `{"a":"1","b":"x\n,"}` + "\n" + `{"a":"2","b":" y"}`,
		"a\tb\n\"x\ty\"\t-1\n":                 `{"a":"x\ty","b":"-1"}`,
		"A,a\n1,2\n":                           `{"A":"1","a":"2"}`,
		"a,\"b;c\",d;e\n1,2,3\n":               `{"a":"1","b;c":"2","d;e":"3"}`,
		"a\na\n":                               `{"a":"a"}`,
		"<DATE>,a\n1,2\n":                      `{"<DATE>":"1","a":"2"}`,
		"a,b\n":                                "",
	} {
		if got, err := convert([]byte(text), Options{}, shapeOf("a"), 1<<10); err != nil || strings.TrimSpace(got) != want {
			t.Errorf("%q: got %q and %v, want %s", text, got, err, want)
		}
	}
}

func TestAFileThatIsNotWhatTheOptionsSayNamesItsLineAndTheFix(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{text: "id,name\n1,a\n2,b,c\n", want: "line 3 has 3 cells, where the header has 2.*delimiter"},
		{text: "id,name\r\n1,\"a\r\nb\"\r\n\r\n2\r\n", want: "line 5 has 1 cell,"},
		{text: "Sales\nid,name\n1,a\n", want: "line 2 .*skip_rows"},
		{text: "Sales,,\nid,name,age\n1,a,3\n", want: "line 2 has a value in column 2.*skip_rows"},
		{text: "\nid,name, id\n1,a,2\n", want: `line 2 .*"id" twice.*csv.columns`},
		{text: "id;price, net\n1;1,5\n", want: "line 1 has both.*csv.delimiter"},
		{text: "id,name\n1,a\n", options: Options{Delimiter: ';'}, want: "line 1 has ','.*csv.delimiter"},
		{text: "1;a\n", options: Options{Columns: []string{"id", "name"}}, want: "line 1 .*csv.columns has 2.*csv.delimiter"},
		{text: "id,name\n1,\"a\n2,b\n", want: "line 2 opens a quote"},
		{text: "id,name\n1,\"a\"b\n", want: "line 2 has text after a closing quote"},
		{text: "id,name\n1,a\n2,Zo\xeb\n", want: "line 3 is not UTF-8.*encoding"},
		{text: "i\x00d\x00\n\x001\x00\n\x00", want: "line 1 is not UTF-8.*encoding"},
		{text: "\n<!DOCTYPE html>\n<html>\n", options: Options{SkipLines: 1}, want: "line 2 starts an HTML page"},
		{text: "<meta charset=\"utf-8\">\n<form>\n</form>\n", want: "line 1 starts an HTML page"},
		{text: "<Error>\n<Code>Denied</Code>\n</Error>\n", want: "line 1 starts .* an XML document"},
		{text: "Not allowed\n", options: Options{SkipLines: 1}, want: "no header.*skip_rows"},
		{text: "Sorry, not allowed\n", want: "line 1 has no rows after it.*empty_when"},
		{text: strings.Repeat("a,", maxColumns) + "\n", want: "limit of 16384"},
	} {
		for _, size := range []int{20, 1 << 20} {
			_, err := convert([]byte(c.text), c.options, shapeOf("id"), size)
			failure, _ := errors.AsType[*Error](err)
			if failure == nil || !regexp.MustCompile(c.want).MatchString(failure.Error()+". "+failure.Fix) {
				t.Errorf("%.60q in chunks of %d: got %+v, want %q", c.text, size, failure, c.want)
			}
		}
	}
}

func TestWhatIsNoCSVIsNotHeldUntilItsLineEnds(t *testing.T) {
	for _, fill := range []string{"\x00", "a,", "<html>"} {
		text := []byte(strings.Repeat(fill, 2*maxColumns))
		if n, _ := NewReader(Options{}).Cut(text); n != len(text) {
			t.Errorf("a text of %q is cut at %d", fill, n)
		}
	}
}

// checkAgainstTheLibrary reads rows of two cells whole, in chunks, and with encoding/csv.
func checkAgainstTheLibrary(t *testing.T, rows []byte, size int) {
	text := append([]byte("a,\"a long name that needs more than one copy\"\n"), rows...)
	names := []string{"a", "a long name that needs more than one copy"}
	shape := shapeOf(names...)
	whole, wholeErr := convert(text, Options{}, shape, len(text))
	if chunked, err := convert(text, Options{}, shape, size); chunked != whole || (err == nil) != (wholeErr == nil) {
		t.Fatalf("%q gives %q and %v whole, but %q and %v in chunks of %d", rows, whole, wholeErr, chunked, err, size)
	}
	if wholeErr == nil {
		checkValuesAreFound(t, text, shape, names)
	}
	want, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || bytes.Contains(rows, []byte("\r")) || !bytes.Equal(rows, bytes.ToValidUTF8(rows, nil)) {
		return
	}
	isBlank := func(row []string) bool { return strings.Trim(row[0]+row[1], " \t") == "" || slices.Equal(row, names) }
	var got [][]string
	for line := range strings.Lines(whole) {
		var record map[string]string
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatalf("%q gives %q: %v", rows, line, err)
		}
		got = append(got, []string{record[names[0]], record[names[1]]})
	}
	got, want = slices.DeleteFunc(got, isBlank), slices.DeleteFunc(want, isBlank)
	if wholeErr != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("%q gives %q and %v, and encoding/csv %q", rows, got, wholeErr, want)
	}
}

// checkValuesAreFound holds the places that a page notes to those that a walk finds.
func checkValuesAreFound(t *testing.T, text []byte, shape *jsonpath.Shape, names []string) {
	page, _ := NewReader(Options{}).Parse(text, shape)
	defer page.Release()
	noted, walked := shape.NewCursor(), shape.NewCursor()
	for i := range page.Len() {
		if !jsonpath.Valid(page.Record(i)) {
			t.Fatalf("%q gives %q", text, page.Record(i))
		}
		noted.Seek(page, i)
		walked.Load(noted.Record())
		for n := range names {
			if !bytes.Equal(noted.Value(n), walked.Value(n)) {
				t.Fatalf("%q: %q is noted for %q", text, noted.Value(n), walked.Value(n))
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("1,2\n\"a\"\"\n,\",é\\ some longer text\r\n,\n5\",\"\""), uint8(3))
	f.Fuzz(func(t *testing.T, rows []byte, size uint8) {
		checkAgainstTheLibrary(t, rows, 1+int(size))
		for _, header := range []string{"", "a; b\n"} {
			text := append([]byte(header), rows...)
			whole, err := convert(text, Options{}, nil, len(text))
			if chunked, _ := convert(text, Options{}, nil, 1+int(size)); header != "" && chunked != whole {
				t.Fatalf("%q gives %q and %v whole, but %q in chunks", text, whole, err, chunked)
			}
		}
	})
}

func TestRandomRowsReadAsTheLibraryReadsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "some text", `"`, ",", "\n", "\\", "é", " ", "\t", "\x01", ""}
	value := func() (text string) {
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for round := range 2000 {
		var rows bytes.Buffer
		w := csv.NewWriter(&rows)
		w.UseCRLF = round%5 == 0
		count, size := random.IntN(8), 1+random.IntN(40)
		if round%200 == 0 {
			count, size = 3000, 2*tailBytes
		}
		for range count {
			_ = w.Write([]string{value(), value()})
		}
		w.Flush()
		checkAgainstTheLibrary(t, rows.Bytes(), size)
		checkAgainstTheLibrary(t, []byte(value()+value()+value()+value()), size)
	}
}

func orders(quoted bool) (text []byte, names []string) {
	names = []string{"id", "created_at", "status", "total", "currency", "customer_id", "email", "paid", "items", "note"}
	text = []byte(strings.Join(names, ",") + "\n")
	row := "%d,2024-03-01T10:%02d:00Z,shipped,%d.50,EUR,%d,customer%d@example.com,true,3,leave it at the door\n"
	if quoted {
		row = `"` + strings.NewReplacer(",", `","`, "\n", "\"\n").Replace(row)
	}
	for i := 0; len(text) < 256<<10; i++ {
		text = fmt.Appendf(text, row, i, i%60, i%1000, 7*i, i)
	}
	return text, names
}

// BenchmarkParse has beside it encoding/csv, which only finds the cells and writes nothing.
func BenchmarkParse(b *testing.B) {
	for _, quoted := range []bool{false, true} {
		text, names := orders(quoted)
		run := func(name string, step func()) {
			b.Run(fmt.Sprintf("%s/quoted=%v", name, quoted), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					step()
				}
			})
		}
		shape := shapeOf(names...)
		run("parse", func() {
			page, err := NewReader(Options{}).Parse(text, shape)
			if err != nil {
				b.Fatal(err)
			}
			page.Release()
		})
		run("cut", func() { NewReader(Options{}).Cut(text) })
		run("library", func() {
			reader := csv.NewReader(bytes.NewReader(text))
			reader.ReuseRecord = true
			for _, err := reader.Read(); !errors.Is(err, io.EOF); _, err = reader.Read() {
			}
		})
	}
}
