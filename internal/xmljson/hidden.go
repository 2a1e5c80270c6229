package xmljson

import (
	"bytes"
	"regexp"
	"slices"
)

// prefixInPath matches the prefix of each name in a path.
var prefixInPath = regexp.MustCompile(`[^.:]*:`)

// withoutHidden returns a range of nodes, less the hidden elements and all within them.
func (c *converter) withoutHidden(first, end uint32) []node {
	if len(c.hiddenPaths) == 0 {
		return c.nodes[first:end]
	}
	// Most documents have no mixed content, and never come here.
	if !c.hasMarkedHidden {
		c.markHidden()
	}
	var shown []node
	for i := first; i < end; i++ {
		if n := c.nodes[i]; n.is(hidden) {
			i = n.end - 1
		} else {
			shown = append(shown, n)
		}
	}
	return shown
}

// markHidden flags each element whose path ends in a hidden one, whatever the prefixes of either.
func (c *converter) markHidden() {
	endings := make([][]byte, len(c.hiddenPaths))
	for i, path := range c.hiddenPaths {
		endings[i] = []byte("." + prefixInPath.ReplaceAllString(path, ""))
	}
	c.markHiddenFrom(0, nil, endings)
	c.hasMarkedHidden = true
}

func (c *converter) markHiddenFrom(self uint32, path []byte, endings [][]byte) {
	n := &c.nodes[self]
	name := c.bytes(n.name)
	path = append(append(path, '.'), name[bytes.LastIndexByte(name, ':')+1:]...)
	n.set(hidden, slices.ContainsFunc(endings, func(ending []byte) bool { return bytes.HasSuffix(path, ending) }))
	for i := self + 1; i < n.end; i = c.nodes[i].end {
		if c.nodes[i].kind == element {
			c.markHiddenFrom(i, path, endings)
		}
	}
}
