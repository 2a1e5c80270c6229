package jsonpath

import (
	"iter"
	"strings"
)

const (
	// wildcard stands for each member in a records path. In any other path it is gjson's, and reads the first.
	wildcard = "*"
	// allValues is the query that JSONPath's ".*" becomes.
	allValues = "@values"
)

// HasKeys reports whether this records path takes the members of an object, so that [Page.Key] names each record.
func (p Path) HasKeys() bool {
	_, _, ok := p.cutWildcard()
	return ok
}

// ForList is the same path for a setting that names a list, where "*" stands for each member as in a records path.
func (p Path) ForList() Path {
	object, inner, ok := p.cutWildcard()
	if ok && inner.IsRoot() {
		p.query = strings.TrimPrefix(object.query+"|"+allValues, "|")
	}
	return p
}

// cutWildcard splits a records path at its first "*", into the path of an object and a path within each member.
func (p Path) cutWildcard() (object, inner Path, ok bool) {
	object, inner = Path{steps: p.steps, xml: p.xml}, Path{xml: p.xml}
	if p.query == allValues {
		return object, inner, true
	}
	start := 0
	for i, c := range outsideQuotes(p.query + ".") {
		separates := c.depth == 0 && (c.char == '.' || c.char == '|')
		if !separates {
			continue
		}
		component := p.query[start:i]
		if strings.HasSuffix(component, "#") {
			// What follows applies to each element, which is gjson's affair.
			break
		}
		if component == wildcard {
			object.query = p.query[:max(start-1, 0)]
			if i+1 < len(p.query) {
				inner.steps, inner.query = splitGJSON(p.query[i+1:])
			}
			return object, inner, true
		}
		start = i + 1
	}
	return Path{}, Path{}, false
}

// keyedValues yields the members of an object, or the elements of an array, each after its key as a JSON string.
// In XML the members are the child elements only.
func keyedValues(container []byte, xml bool) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if container[0] == '[' {
			index := 0
			for element := range Elements(container) {
				if !yield(indexKey(index), element) {
					return
				}
				index++
			}
			return
		}
		for name, value := range Members(container) {
			unquoted := view(name[1 : len(name)-1])
			notElement := unquoted == XMLAttributes || IsXMLText(unquoted)
			if xml && notElement {
				continue
			}
			if !yield(name, value) {
				return
			}
		}
	}
}
