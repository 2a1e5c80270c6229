package xmljson

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/charset"
)

// keptNodes bounds the memory that a converter keeps for the next document.
const keptNodes = 1 << 20

var (
	declaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)
	converters  = sync.Pool{New: func() any { return new(converter) }}
)

// converter holds one document, and memory that the next can use again.
type converter struct {
	doc   []byte
	nodes []node
	// bindings holds the namespace declarations that are in scope, the innermost last.
	bindings []binding
	// namespaces numbers each namespace that has been met.
	namespaces map[string]uint16
	// hasPrefixes is set if any node's name has a prefix.
	hasPrefixes bool
	// lastOfName holds the latest child of each name, for the element being written.
	lastOfName []uint32
	insideRoot bool
	// hiddenPaths is Hidden of the Names, and hasMarkedHidden is set once their elements have the flag.
	hiddenPaths     []string
	hasMarkedHidden bool
	// mixedBytes sums the sizes of the elements with mixed content, each of which repeats its descendants' text.
	mixedBytes int
	err        error
}

// Names lists the elements and attributes that the caller wants treated otherwise.
type Names struct {
	// Prefixed names, such as "dc:creator", keep their prefix even where they could do without.
	Prefixed []string
	// Hidden elements give no text to those around them. Each is given by the end of its path, as in "item.mail".
	Hidden []string
}

// Append appends the JSON form of a document. Unless decoded says that it is in UTF-8 already, its declaration names
// its encoding. A malformed document gives a *jsonpath.SyntaxError.
func Append(dst, doc []byte, decoded bool, names Names) ([]byte, error) {
	if !decoded {
		var err error
		doc, err = decodeAsDeclared(doc)
		if err != nil {
			return dst, err
		}
	}
	c, _ := converters.Get().(*converter)
	defer c.release()
	c.doc, c.hiddenPaths = doc, names.Hidden
	c.expectNodes()
	c.parse()
	if c.err != nil {
		return dst, c.err
	}
	c.chooseNames(names.Prefixed)
	dst = append(dst, '{')
	dst = c.appendName(dst, 0)
	dst = c.appendElement(dst, 0)
	return append(dst, '}'), c.err
}

func (c *converter) release() {
	if cap(c.nodes) <= keptNodes {
		*c = converter{nodes: c.nodes[:0], lastOfName: c.lastOfName}
		converters.Put(c)
	}
}

func decodeAsDeclared(doc []byte) ([]byte, error) {
	match := declaration.FindSubmatch(doc[:min(len(doc), 256)])
	if match == nil {
		return doc, nil
	}
	declared := charset.Lookup(string(match[1]))
	switch {
	case !declared.IsNamed():
		return nil, fmt.Errorf("it declares the unknown encoding %q", match[1])
	case declared.IsUTF8() || declared.IsUTF16():
		// A declaration that can be read byte by byte is not in UTF-16, whatever it says.
		return doc, nil
	}
	doc, err := declared.Append(nil, doc)
	if err != nil {
		return nil, fmt.Errorf("it declares %s, and %w (set encoding on the dataset)", declared.Name, err)
	}
	return doc, nil
}
