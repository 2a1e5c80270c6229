package xmljson

import (
	"bytes"
	"slices"
)

// span is where some text lies in the document.
type span struct{ start, end uint32 }

type kind uint8

const (
	element kind = iota
	attribute
	text
	cdata
	// space is a run of nothing but space, which counts only under xml:space="preserve" or in XHTML or mixed content.
	space
)

// flags say how an element is written.
type flags uint8

const (
	// repeated is set on each child of one name but the first.
	repeated flags = 1 << iota
	// null is set by xsi:nil.
	null
	// preserve is set by xml:space, and inherited.
	preserve
	// xhtml is set on the outermost element with type="xhtml", and inXHTML on it and all within it.
	xhtml
	inXHTML
	// inMixed is set on an element that holds both text and elements, and on all within it.
	inMixed
	// hidden is set on an element that gives no text to those around it.
	hidden
)

// node is a part of the document. Nodes are kept in document order, so an element's attributes
// and children are the nodes that follow it, up to its end.
type node struct {
	// name is what the node is called in JSON. It starts out without the prefix.
	name span
	// value is the text of the node. An element has one only if it has no attributes and holds nothing else.
	value span
	// end is the index after the node's last descendant, and so that of its next sibling.
	end uint32
	// nextOfName is the next sibling of the same name, once the parent is being written.
	nextOfName uint32
	// namespace is a number from converter.namespaces, or 0 for none.
	namespace uint16
	kind      kind
	flags     flags
}

func (n *node) is(f flags) bool { return n.flags&f != 0 }

func (n *node) set(f flags, on bool) {
	n.flags &^= f
	if on {
		n.flags |= f
	}
}

func (c *converter) bytes(s span) []byte { return c.doc[s.start:s.end] }

// expectNodes makes room for the nodes of a large document at once, since growing would leave several copies behind.
func (c *converter) expectNodes() {
	const large = 8 << 20
	if len(c.doc) < large {
		return
	}
	elements := bytes.Count(c.doc, []byte("<")) - bytes.Count(c.doc, []byte("</"))
	attributes := bytes.Count(c.doc, []byte(`="`)) + bytes.Count(c.doc, []byte(`='`))
	// An element that has attributes needs a node for its text too. No node takes less than four bytes.
	c.nodes = slices.Grow(c.nodes, min(elements+attributes+min(elements, attributes), len(c.doc)/4))
}

func (c *converter) add(n node) {
	n.end = uint32(len(c.nodes) + 1)
	c.nodes = append(c.nodes, n)
}
