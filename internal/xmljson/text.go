package xmljson

import (
	"bytes"
	"encoding/xml"
	"strconv"
	"unicode/utf8"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

const longestEntity = 32

var (
	predefined = map[string]string{"amp": "&", "lt": "<", "gt": ">", "quot": `"`, "apos": "'"}

	// needsEscape marks the bytes that JSON escapes, and the start of an entity.
	needsEscape = func() (table [256]bool) {
		for b := range table {
			table[b] = b < ' ' || b == '"' || b == '\\' || b == '&'
		}
		return table
	}()
)

// textRun follows the texts and CDATA sections that lie between two tags. Space between two of them is data.
// Space alone next to a tag is layout.
type textRun struct {
	// keepsSpace is set where layout is kept too, as nodes of the kind space.
	keepsSpace bool
	// end is the index after the run's last text, or 0 if it has none. Any later nodes are space.
	end int
}

func (c *converter) addText(run *textRun, of kind, value span) {
	if run.end > 0 {
		for i := run.end; i < len(c.nodes); i++ {
			c.nodes[i].kind = text
		}
	}
	c.add(node{kind: of, value: value})
	run.end = len(c.nodes)
}

func (c *converter) addSpace(run *textRun, value span) {
	if run.end > 0 || run.keepsSpace {
		c.add(node{kind: space, value: value})
	}
}

func (c *converter) endTexts(run *textRun) {
	if run.end > 0 && !run.keepsSpace {
		c.nodes = c.nodes[:run.end]
	}
	run.end = 0
}

// appendOwnText appends, as one string, the text among an element's children.
func (c *converter) appendOwnText(dst []byte, parent *node, first uint32) []byte {
	dst = append(dst, '"')
	for i := first; i < parent.end; i = c.nodes[i].end {
		n := &c.nodes[i]
		preservedSpace := n.kind == space && parent.is(preserve)
		switch {
		case n.kind == text || preservedSpace:
			dst = c.appendText(dst, c.withoutLayout(parent, n.value, i == first, n.end == parent.end), text)
		case n.kind == cdata:
			dst = c.appendText(dst, n.value, cdata)
		}
	}
	return append(dst, '"')
}

// appendAllText appends, as one string, the text of all an element's descendants in their order.
func (c *converter) appendAllText(dst []byte, parent *node, first uint32) []byte {
	isLayout := func(n *node) bool {
		blank := n.kind == attribute || c.skipSpace(int(n.value.start)) >= int(n.value.end)
		return blank && !parent.is(preserve)
	}
	nodes := c.withoutHidden(first, parent.end)
	for len(nodes) > 0 && isLayout(&nodes[0]) {
		nodes = nodes[1:]
	}
	for len(nodes) > 0 && isLayout(&nodes[len(nodes)-1]) {
		nodes = nodes[:len(nodes)-1]
	}
	dst = append(dst, '"')
	for i, n := range nodes {
		switch n.kind {
		case element, text, space:
			dst = c.appendText(dst, c.withoutLayout(parent, n.value, i == 0, i == len(nodes)-1), text)
		case cdata:
			dst = c.appendText(dst, n.value, cdata)
		case attribute:
		}
	}
	return append(dst, '"')
}

// withoutLayout trims the space at either end of an element's text if it holds a line break, as a
// pretty-printer's does. Other space is data.
func (c *converter) withoutLayout(owner *node, s span, left, right bool) span {
	if owner.is(preserve) {
		return s
	}
	start, end := s.start, s.end
	for left && start < s.end && isSpace(c.doc[start]) {
		start++
	}
	if start > s.start && bytes.ContainsAny(c.doc[s.start:start], "\r\n") {
		s.start = start
	}
	for right && end > s.start && isSpace(c.doc[end-1]) {
		end--
	}
	if end < s.end && bytes.ContainsAny(c.doc[end:s.end], "\r\n") {
		s.end = end
	}
	return s
}

// appendText appends the inside of a JSON string.
func (c *converter) appendText(dst []byte, s span, of kind) []byte {
	for i, end := int(s.start), int(s.end); i < end; i++ {
		start := i
		for i < end && !needsEscape[c.doc[i]] {
			i++
		}
		dst = append(dst, c.doc[start:i]...)
		if i == end {
			break
		}
		switch b := c.doc[i]; {
		case b == '&' && of != cdata:
			name, _, closed := bytes.Cut(c.doc[i+1:min(end, i+longestEntity)], []byte(";"))
			value := entity(name)
			if !closed || value == "" {
				c.fail(i, "found an & that starts no standard entity (those of a DOCTYPE are not expanded)")
				return dst
			}
			dst = jsonpath.AppendEscaped(dst, []byte(value))
			i += len(name) + 1
		case b == '\r' && i+1 < end && c.doc[i+1] == '\n':
			// XML reads CR LF as one line feed.
		case isSpace(b) && of == attribute:
			dst = append(dst, ' ')
		case b == '\r':
			dst = append(dst, `\n`...)
		default:
			dst = jsonpath.AppendEscaped(dst, c.doc[i:i+1])
		}
	}
	return dst
}

// entity gives the text of a reference, or "". Feeds use HTML's names without declaring them.
func entity(name []byte) string {
	digits, numeric := bytes.CutPrefix(name, []byte("#"))
	if !numeric {
		if value, ok := predefined[string(name)]; ok {
			return value
		}
		return xml.HTMLEntity[string(name)]
	}
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 31)
	if err != nil || !utf8.ValidRune(rune(code)) {
		return ""
	}
	return string(rune(code))
}
