package jsonpath

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func addSamples(f *testing.F) {
	for _, text := range []string{
		"", " ", "01", "-", "1.", "1e", "1E-2", "-0.0", "tru", "nul", "[1,]", `{"a":1,}`, `{"a" 1}`, "{1:1}", "[] []", "\ufeff1", "[\x00]", "\v1",
		`"\x"`, `"\u12g4"`, "\"a\nb\"", "\"\x7f\"", "\"12345678\xff\"", "\"\xed\xa0\x80\"", "\"\xe6\x97", `"\ud800"`, `"\ud800\u0041"`, `"\udc00\ud800\udc00"`,
		`"\b\f\n\r\t\u0000\u001F\ufffd"`,
	} {
		f.Add([]byte(text))
	}
	for seed := range uint64(30) {
		f.Add([]byte(newSampler(seed).value(3)))
	}
}

func FuzzValid(f *testing.F) {
	addSamples(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		page, err := Walk(data, Layout{})
		if errors.Is(err, ErrTooDeep) {
			return
		}
		want := json.Valid(data) && utf8.Valid(data)
		if Valid(data) != want || (err == nil) != want {
			t.Fatalf("%q: Valid says %t and Walk %v; encoding/json says %t", data, Valid(data), err, want)
		}
		if err == nil {
			page.Release()
		}
	})
}

func decode(t *testing.T, data []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%q: %v", data, err)
	}
	return value
}

func FuzzValues(f *testing.F) {
	addSamples(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		if !Valid(data) {
			return
		}
		data = []byte(strings.TrimSpace(string(data)))
		want, short := decode(t, data), AppendCompact(nil, data)
		if !reflect.DeepEqual(decode(t, short), want) || compact(t, short) != string(short) || string(AppendCompact(nil, short)) != string(short) {
			t.Errorf("%q is compacted to %q", data, short)
		}
		var got any
		switch data[0] {
		case '"':
			text, exact := AppendText([]byte("kept"), data)
			got = string(text[len("kept"):])
			if !exact && !strings.ContainsRune(string(text), utf8.RuneError) {
				t.Errorf("%s is called inexact", data)
			}
		case '[':
			elements := []any{}
			for element := range Elements(data) {
				elements = append(elements, decode(t, element))
			}
			got = elements
		case '{':
			members := map[string]any{}
			for name, value := range Members(data) {
				members[Text(name)] = decode(t, value)
			}
			got = members
		default:
			return
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, want %#v", data, got, want)
		}
	})
}

func TestCompactHasOneSpelling(t *testing.T) {
	const want = `{"é/":["😀\n\"\\\u001f",1.0,"\ud800"]}`
	if got := AppendCompact(nil, []byte(`{ "\u00E9\/" : [ "\ud83d\ude00\u000a\u0022\u005c\u001F", 1.0, "\ud800" ] }`)); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, exact := AppendText(nil, []byte(`"\ud800"`)); exact {
		t.Error("half a surrogate pair is called exact")
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	const whole = `{"rows": [{"a": -1.5e3, "é": "日\u00e9\n", "b": [true, null]}, {"a": 1}], "next": false}`
	layout := Layout{Records: mustParse(t, "rows"), Shape: NewShape([]Path{mustParse(t, "a"), mustParse(t, "b.0")})}
	for n := range len(whole) {
		var syntax *SyntaxError
		if _, err := Walk([]byte(whole[:n]), layout); !errors.As(err, &syntax) || !syntax.Truncated {
			t.Errorf("%s: got %v", whole[:n], err)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for body, want := range map[string]string{
		"<html>": `found "<" instead of a value at byte 0`, `{"a": NaN}`: "at byte 6", "{}\n{}": `format = "jsonl"`, "[\"\xe9 \"]": "charset",
	} {
		var syntax *SyntaxError
		if _, err := Walk([]byte(body), Layout{}); !errors.As(err, &syntax) || syntax.Truncated || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", body, err, want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	for depth, want := range map[int]error{MaxDepth: nil, MaxDepth + 1: ErrTooDeep, 1 << 20: ErrTooDeep} {
		for _, brackets := range [][2]string{{"[", "]"}, {`{"a":`, "}"}} {
			body := strings.Repeat(brackets[0], depth) + "1" + strings.Repeat(brackets[1], depth)
			if _, err := Walk([]byte(body), Layout{Records: mustParse(t, "a.a")}); !errors.Is(err, want) {
				t.Errorf("%d of %s: got %v, want %v", depth, brackets[0], err, want)
			}
		}
	}
}

// FuzzAppendSorted requires that sorting only move members, and that a second sort move none.
func FuzzAppendSorted(f *testing.F) {
	addSamples(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		if !Valid(data) {
			return
		}
		data = bytes.TrimSpace(data)
		sorted := AppendSorted(nil, data)
		if !Valid(sorted) || len(sorted) != len(AppendCompact(nil, data)) || !bytes.Equal(AppendSorted(nil, sorted), sorted) {
			t.Errorf("%q is sorted to %q", data, sorted)
		}
	})
}
