package jsonpath

import (
	"bytes"
	"iter"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// The functions here take one valid JSON value with no space around it, as a Cursor gives them.

// Elements yields the elements of an array.
func Elements(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s := scanner{data: array}
		for i, more := s.enter(0, 0, ']'); more; {
			end := s.value(i, 0)
			if end == failed || !yield(array[i:end]) {
				return
			}
			i, more = s.after(end, ']')
		}
	}
}

// Members yields the names, still quoted, and the values of an object.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		s := scanner{data: object}
		for i, more := s.enter(0, 0, '}'); more; {
			nameEnd, start := s.key(i)
			start = skipSpace(object, start)
			end := s.value(start, 0)
			if end == failed || !yield(object[i:nameEnd], object[start:end]) {
				return
			}
			i, more = s.after(end, '}')
		}
	}
}

// AppendText appends the text of a quoted string. It is not exact if half of a surrogate
// pair, which UTF-8 cannot hold, had to become U+FFFD.
func AppendText(dst, quoted []byte) (out []byte, exact bool) {
	rest, exact := quoted[1:len(quoted)-1], true
	for {
		n := bytes.IndexByte(rest, '\\')
		if n < 0 {
			return append(dst, rest...), exact
		}
		dst, rest = append(dst, rest[:n]...), rest[n:]
		if rest[1] != 'u' {
			dst, rest = append(dst, unescaped[rest[1]]), rest[2:]
			continue
		}
		r := hexRune(rest[2:6])
		rest = rest[6:]
		if utf16.IsSurrogate(r) {
			low := utf8.RuneError
			if bytes.HasPrefix(rest, []byte(`\u`)) {
				low = hexRune(rest[2:6])
			}
			r = utf16.DecodeRune(r, low)
			if r == utf8.RuneError {
				exact = false
			} else {
				rest = rest[6:]
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func hexRune(digits []byte) (r rune) {
	for _, c := range digits {
		// A letter has bit 6 set, and its low four bits are its value less 9.
		r = r<<4 | rune(c&0xf+c>>6*9)
	}
	return r
}

// Text is the text of a quoted string.
func Text(quoted []byte) string {
	text, _ := AppendText(nil, quoted)
	return string(text)
}

// AppendQuoted appends text as a JSON string with the fewest escapes.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	dst = AppendEscaped(dst, text)
	return append(dst, '"')
}

// shortEscapes holds the letter that follows the backslash, for the bytes that have one.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendEscaped is AppendQuoted without the quotes.
func AppendEscaped(dst, text []byte) []byte {
	for _, c := range text {
		switch {
		case c >= ' ' && c != '"' && c != '\\':
			dst = append(dst, c)
		case shortEscapes[c] != 0:
			dst = append(dst, '\\', shortEscapes[c])
		default:
			dst = append(dst, `\u00`...)
			dst = append(dst, '0'+c>>4)
			dst = strconv.AppendUint(dst, uint64(c&0xf), 16)
		}
	}
	return dst
}

// AppendCompact appends a value in one spelling, whatever space and escapes the server chose.
func AppendCompact(dst, value []byte) []byte {
	s := scanner{data: value}
	for i := 0; i < len(value); {
		if value[i] != '"' {
			if value[i] > ' ' {
				dst = append(dst, value[i])
			}
			i++
			continue
		}
		end := s.text(i)
		dst = appendCompactString(dst, value[i:end])
		i = end
	}
	return dst
}

func appendCompactString(dst, quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') >= 0 {
		var small [256]byte
		if text, exact := AppendText(small[:0], quoted); exact {
			return AppendQuoted(dst, text)
		}
	}
	return append(dst, quoted...)
}

// AppendSeparator adds a comma, unless dst ends by opening an object or an array.
func AppendSeparator(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}
