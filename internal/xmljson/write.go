package xmljson

import (
	"bytes"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// manyNames is where looking through an element's children for a name gives way to a map.
const manyNames = 24

// These start the members of an element that are not its children.
const (
	attributesMember = `"` + jsonpath.XMLAttributes + `":`
	textMember       = `"` + jsonpath.XMLText + `":`
	ownTextMember    = `"` + jsonpath.XMLOwnText + `":`
)

// appendName needs no escapes, since a name holds nothing that JSON minds.
func (c *converter) appendName(dst []byte, i uint32) []byte {
	dst = append(dst, '"')
	dst = append(dst, c.bytes(c.nodes[i].name)...)
	return append(dst, '"', ':')
}

// closeWith puts a bracket in place of the comma that follows the last item.
func closeWith(dst []byte, bracket byte) []byte { return append(dst[:len(dst)-1], bracket) }

func (c *converter) appendElement(dst []byte, self uint32) []byte {
	n := &c.nodes[self]
	if n.is(null) {
		return append(dst, "null"...)
	}
	if n.end == self+1 {
		dst = append(dst, '"')
		dst = c.appendText(dst, c.withoutLayout(n, n.value, true, true), text)
		return append(dst, '"')
	}
	firstChild := self + 1
	for firstChild < n.end && c.nodes[firstChild].kind == attribute {
		firstChild++
	}
	hasAttributes := firstChild > self+1
	hasElements, hasText := c.groupByName(firstChild, n.end)
	if !hasAttributes && !hasElements {
		return c.appendOwnText(dst, n, firstChild)
	}
	dst = append(dst, '{')
	if hasAttributes {
		dst = append(c.appendAttributes(dst, self+1, firstChild), ',')
	}
	for i := firstChild; i < n.end; i = c.nodes[i].end {
		if child := &c.nodes[i]; child.kind == element && !child.is(repeated) {
			dst = append(c.appendGroup(dst, i), ',')
		}
	}
	onlyPreservedSpace := n.is(preserve) && !hasElements && firstChild < n.end
	switch {
	case hasText && hasElements:
		dst = append(dst, textMember...)
		dst = append(c.appendAllText(dst, n, firstChild), ',')
		dst = append(dst, ownTextMember...)
		dst = append(c.appendOwnText(dst, n, firstChild), ',')
	case n.is(xhtml) && hasElements:
		dst = append(dst, textMember...)
		dst = append(c.appendAllText(dst, n, firstChild), ',')
	case hasText || onlyPreservedSpace:
		dst = append(dst, textMember...)
		dst = append(c.appendOwnText(dst, n, firstChild), ',')
	}
	return closeWith(dst, '}')
}

func (c *converter) appendAttributes(dst []byte, first, end uint32) []byte {
	dst = append(dst, attributesMember+"{"...)
	for i := first; i < end; i++ {
		dst = append(c.appendName(dst, i), '"')
		dst = c.appendText(dst, c.nodes[i].value, attribute)
		dst = append(dst, '"', ',')
	}
	return closeWith(dst, '}')
}

// appendGroup appends, as one member, an element and the later siblings of its name.
func (c *converter) appendGroup(dst []byte, i uint32) []byte {
	dst = c.appendName(dst, i)
	if c.nodes[i].nextOfName == 0 {
		return c.appendElement(dst, i)
	}
	dst = append(dst, '[')
	for ; i != 0; i = c.nodes[i].nextOfName {
		dst = append(c.appendElement(dst, i), ',')
	}
	return closeWith(dst, ']')
}

// groupByName chains the siblings of each name, and reports which kinds of sibling there are.
func (c *converter) groupByName(first, end uint32) (hasElements, hasText bool) {
	last := c.lastOfName[:0]
	// places indexes last past its first manyNames entries.
	var places map[string]int
	for i := first; i < end; i = c.nodes[i].end {
		if kind := c.nodes[i].kind; kind != element {
			hasText = hasText || kind != space
			continue
		}
		name, place := c.bytes(c.nodes[i].name), 0
		for place < min(len(last), manyNames) && !bytes.Equal(c.bytes(c.nodes[last[place]].name), name) {
			place++
		}
		if place == manyNames {
			if places == nil {
				places = map[string]int{}
			}
			place = placeOf(places, name, len(last))
		}
		if place == len(last) {
			last = append(last, i)
			continue
		}
		c.nodes[last[place]].nextOfName = i
		c.nodes[i].flags |= repeated
		last[place] = i
	}
	c.lastOfName = last
	return len(last) > 0, hasText
}

// placeOf returns a name's place, which for a new name is next.
func placeOf(places map[string]int, name []byte, next int) int {
	if place, known := places[string(name)]; known {
		return place
	}
	places[string(name)] = next
	return next
}
