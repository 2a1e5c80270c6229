package xmljson

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// The parser's methods take the offset where something starts, and return the offset after it, or failed with c.err
// set.
const failed = -1

func (c *converter) fail(i int, format string, arguments ...any) int {
	// A tag that is never closed means that the document was cut short, wherever in the tag the cut falls.
	inUnclosedTag := c.insideRoot && bytes.IndexByte(c.doc[i:], '>') < 0
	if i >= len(c.doc) || inUnclosedTag {
		return c.failTruncated()
	}
	if c.err == nil {
		c.err = &jsonpath.SyntaxError{Offset: i, Reason: fmt.Sprintf(format, arguments...)}
	}
	return failed
}

func (c *converter) failTruncated() int {
	c.err = &jsonpath.SyntaxError{Offset: len(c.doc), Reason: "the XML ends early", Truncated: true}
	return failed
}

func (c *converter) has(i int, prefix string) bool {
	return len(c.doc)-i >= len(prefix) && string(c.doc[i:i+len(prefix)]) == prefix
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\r' }

func (c *converter) skipSpace(i int) int {
	for i < len(c.doc) && isSpace(c.doc[i]) {
		i++
	}
	return i
}

// past returns the offset after the next closer.
func (c *converter) past(i int, closer string) int {
	n := bytes.Index(c.doc[i:], []byte(closer))
	if n < 0 {
		return c.failTruncated()
	}
	return i + n + len(closer)
}

func (c *converter) parse() {
	for i := c.skipSpace(0); i < len(c.doc) || len(c.nodes) == 0; i = c.skipSpace(i) {
		switch {
		case c.has(i, "<?") || c.has(i, "<!--"):
			i = c.skipComment(i)
		case len(c.nodes) > 0:
			i = c.fail(i, "there is more after the root element")
		case c.has(i, "<!"):
			i = c.doctype(i)
		case c.has(i, "<"):
			c.insideRoot = true
			i = c.element(i, 1, 0)
			c.insideRoot = false
		default:
			i = c.fail(i, "found text instead of an element")
		}
		if i == failed {
			return
		}
	}
}

// skipComment skips a comment or a processing instruction.
func (c *converter) skipComment(i int) int {
	if c.has(i, "<?") {
		return c.past(i+2, "?>")
	}
	return c.past(i+4, "-->")
}

// doctype skips a declaration. Nothing that it defines or refers to is ever used.
func (c *converter) doctype(i int) int {
	for open := 0; i != failed && i < len(c.doc); {
		switch b := c.doc[i]; {
		case c.has(i, "<!--"):
			i = c.skipComment(i)
		case b == '"' || b == '\'':
			i = c.past(i+1, string(b))
		case b == '<':
			i, open = i+1, open+1
		case b == '>' && open == 1:
			return i + 1
		case b == '>':
			i, open = i+1, open-1
		default:
			i++
		}
	}
	return c.failTruncated()
}

var inName = func() (table [256]bool) {
	for _, b := range []byte("_-.:0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") {
		table[b] = true
	}
	for b := utf8.RuneSelf; b < len(table); b++ {
		table[b] = true
	}
	return table
}()

// name reads the name at i, and gives it without its prefix.
func (c *converter) name(i int) (local span, end int) {
	start := i
	for end = i; end < len(c.doc) && inName[c.doc[end]]; end++ {
		if c.doc[end] == ':' && start == i && end > i {
			start = end + 1
		}
	}
	if start == end {
		return span{}, c.fail(end, "a name is missing")
	}
	return span{uint32(start), uint32(end)}, end
}

// addNamed adds an element or an attribute whose name, with any prefix, starts at start.
func (c *converter) addNamed(n node, start int) {
	c.hasPrefixes = c.hasPrefixes || int(n.name.start) > start
	c.add(n)
}

func (c *converter) element(i, depth int, inherited flags) int {
	if depth > jsonpath.MaxDepth {
		c.err = jsonpath.ErrTooDeep
		return failed
	}
	local, end := c.name(i + 1)
	if end == failed {
		return failed
	}
	tag, self, outerBindings := c.doc[i+1:end], len(c.nodes), len(c.bindings)
	c.addNamed(node{name: local, flags: inherited}, i+1)
	for i = c.skipSpace(end); !c.has(i, ">") && !c.has(i, "/>"); i = c.skipSpace(i) {
		i = c.attribute(i, self)
		if i == failed {
			return failed
		}
	}
	c.resolve(self)
	if c.doc[i] == '/' {
		i += 2
	} else {
		i = c.anyContent(i+1, self, tag, depth)
	}
	c.nodes[self].end = uint32(len(c.nodes))
	c.bindings = c.bindings[:outerBindings]
	return i
}

func (c *converter) attribute(start, owner int) int {
	local, i := c.name(start)
	if i == failed {
		return failed
	}
	name := c.doc[start:i]
	i = c.skipSpace(i)
	if !c.has(i, "=") {
		return c.fail(i, "the attribute %s has no value", name)
	}
	i = c.skipSpace(i + 1)
	if !c.has(i, `"`) && !c.has(i, "'") {
		return c.fail(i, "the value of the attribute %s is not in quotes", name)
	}
	n := bytes.IndexByte(c.doc[i+1:], c.doc[i])
	if n < 0 {
		return c.failTruncated()
	}
	value := span{uint32(i + 1), uint32(i + 1 + n)}
	if isData := c.interpret(&c.nodes[owner], name, c.bytes(value)); isData {
		c.addNamed(node{kind: attribute, name: local, value: value}, start)
	}
	return i + n + 2
}

// interpret applies an attribute that says how to read its element, and reports whether it is data too.
func (c *converter) interpret(owner *node, name, value []byte) (isData bool) {
	prefix, local, prefixed := bytes.Cut(name, []byte(":"))
	isNil := prefixed && string(local) == "nil"
	switch {
	case string(prefix) == "xmlns":
		c.bindings = append(c.bindings, binding{prefix: local, namespace: c.numberNamespace(value)})
	case isNil || string(name) == "m:null": // The second is OData's spelling.
		owner.set(null, string(value) == "true" || string(value) == "1")
	case string(name) == "xml:space":
		owner.set(preserve, string(value) == "preserve")
	case string(name) == "type" && string(value) == "xhtml" && !owner.is(inXHTML):
		owner.flags |= xhtml | inXHTML
		return true
	default:
		return true
	}
	return false
}

// maxMixedRepeats bounds how many times over the mixed content of a document may repeat that document.
const maxMixedRepeats = 32

// anyContent reads content again if it turns out to be mixed, since the space between its elements is then data.
func (c *converter) anyContent(start, self int, tag []byte, depth int) int {
	firstChild := len(c.nodes)
	end := c.content(start, self, tag, depth)
	if end == failed || c.nodes[self].is(inMixed) || !c.isMixed(firstChild) {
		return end
	}
	c.mixedBytes += end - start
	if c.mixedBytes > max(maxMixedRepeats*len(c.doc), 1<<20) {
		c.err = fmt.Errorf("it nests text among elements more than %d levels deep", maxMixedRepeats)
		return failed
	}
	c.nodes = c.nodes[:firstChild]
	c.nodes[self].flags |= inMixed
	return c.content(start, self, tag, depth)
}

// isMixed reports whether the siblings from first on are both text and elements.
func (c *converter) isMixed(first int) bool {
	var hasText, hasElements bool
	for i := first; i < len(c.nodes); i = int(c.nodes[i].end) {
		kind := c.nodes[i].kind
		hasText = hasText || kind == text || kind == cdata
		hasElements = hasElements || kind == element
	}
	return hasText && hasElements
}

// content reads what lies between an element's tags, and its end tag.
func (c *converter) content(i, self int, tag []byte, depth int) int {
	inherited := c.nodes[self].flags & (preserve | inXHTML | inMixed)
	texts := textRun{keepsSpace: inherited != 0}
	for i != failed {
		n := bytes.IndexByte(c.doc[i:], '<')
		if n < 0 || i+n+1 == len(c.doc) {
			return c.failTruncated()
		}
		run, marker := span{uint32(i), uint32(i + n)}, c.doc[i+n+1]
		switch {
		case marker == '/' && len(c.nodes) == self+1:
			c.nodes[self].value = run
		case c.skipSpace(i) < i+n:
			c.addText(&texts, text, run)
		case n > 0:
			c.addSpace(&texts, run)
		}
		i += n
		switch {
		case marker == '/':
			c.endTexts(&texts)
			return c.close(i, tag)
		case marker != '!' && marker != '?':
			c.endTexts(&texts)
			i = c.element(i, depth+1, inherited)
		case c.has(i, "<![CDATA["):
			i = c.cdata(i, &texts)
		case marker == '?' || c.has(i, "<!--"):
			i = c.skipComment(i)
		default:
			i = c.fail(i, "found <! that opens neither a comment nor CDATA")
		}
	}
	return failed
}

func (c *converter) cdata(i int, texts *textRun) int {
	start := i + len("<![CDATA[")
	end := c.past(start, "]]>")
	if end != failed {
		c.addText(texts, cdata, span{uint32(start), uint32(end - len("]]>"))})
	}
	return end
}

func (c *converter) close(i int, tag []byte) int {
	end := min(i+2+len(tag), len(c.doc))
	if !bytes.HasPrefix(tag, c.doc[i+2:end]) {
		return c.fail(i, "<%s> is closed by another tag", tag)
	}
	end = c.skipSpace(end)
	if !c.has(end, ">") {
		return c.fail(end, "<%s> is closed by another tag", tag)
	}
	return end + 1
}
