package charset

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// ErrUndecodable says that a text has bytes to which its charset gives no meaning.
var ErrUndecodable = errors.New("it has bytes that the charset lacks")

var replacement = []byte("\ufffd")

// Charset is a character encoding. The zero value is UTF-8 that nothing has named.
type Charset struct {
	// Name is the standard one.
	Name     string
	encoding encoding.Encoding
}

// Lookup returns the charset with a name or an alias, or the zero value if there is none.
func Lookup(name string) Charset {
	if strings.EqualFold(name, "us-ascii") || strings.EqualFold(name, "ascii") {
		// Browsers read the bytes that ASCII lacks as windows-1252, which garbles UTF-8. As UTF-8 they are checked.
		name = "utf-8"
	}
	found, standard := charset.Lookup(name)
	return Charset{Name: standard, encoding: found}
}

// OfMark returns the charset whose byte order mark starts a text, and the mark's length, which is 0 if there is none.
func OfMark(text []byte) (Charset, int) {
	marks := [...]struct{ mark, name string }{{"\ufeff", "utf-8"}, {"\xff\xfe", "utf-16le"}, {"\xfe\xff", "utf-16be"}}
	for _, m := range marks {
		if bytes.HasPrefix(text, []byte(m.mark)) {
			return Lookup(m.name), len(m.mark)
		}
	}
	return Charset{}, 0
}

// IsNamed reports whether the charset is any but the zero value.
func (c Charset) IsNamed() bool { return c.Name != "" }

// IsUTF8 reports whether text needs no decoding. Whoever parses it checks that it is valid.
func (c Charset) IsUTF8() bool { return c.Name == "" || c.Name == "utf-8" }

// IsUTF16 reports whether even ASCII takes two bytes a character.
func (c Charset) IsUTF16() bool { return strings.HasPrefix(c.Name, "utf-16") }

// Append appends a text to dst as UTF-8. The charset must be named.
func (c Charset) Append(dst, text []byte) ([]byte, error) {
	decoded, _, err := transform.Append(c.decoder(), dst, text)
	return decoded, err
}

// Reader returns a stream as UTF-8.
func (c Charset) Reader(text io.Reader) io.Reader {
	if c.IsUTF8() {
		return text
	}
	return transform.NewReader(text, c.decoder())
}

func (c Charset) decoder() transform.Transformer {
	return exactDecoder{Transformer: c.encoding.NewDecoder(), encoding: c.encoding}
}

// exactDecoder fails where the library's decoder puts U+FFFD in place of bytes that it cannot read.
type exactDecoder struct {
	transform.Transformer
	encoding encoding.Encoding
}

func (d exactDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = d.Transformer.Transform(dst, src, atEOF)
	if !bytes.Contains(dst[:written], replacement) {
		return written, read, err
	}
	// Some charsets can spell U+FFFD itself.
	again, encodeErr := d.encoding.NewEncoder().Bytes(dst[:written])
	if encodeErr != nil || !bytes.Equal(again, src[:read]) {
		return 0, 0, ErrUndecodable
	}
	return written, read, err
}
