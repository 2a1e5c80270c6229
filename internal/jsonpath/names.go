package jsonpath

import "strings"

// Nested is the path through the members with exactly these names. It never enters an array.
func Nested(names ...string) Path {
	escaped := make([]string, len(names))
	steps := make([]step, len(names))
	for i, name := range names {
		escaped[i], steps[i] = Escape(name), step{key: name}
	}
	return Path{text: strings.Join(escaped, "."), steps: steps}
}

// OrField is the same path, except that a top-level field with this name wins over it.
func (p Path) OrField(name string) Path {
	p.literal = name
	return p
}

// Literal is the name of the top-level field that would win over the path, or "".
func (p Path) Literal() string { return p.literal }

// Names returns the member names by which the path enters an object, up to its first index or query.
// whole is set if the path reads all that these names lead to.
func (p Path) Names() (names []string, whole bool) {
	for i, s := range p.steps {
		// In an object, a number is a name like any other. No XML name is a number.
		mayBeName := i == 0 && !p.xml
		isIndex := s.fromEnd() || (s.isIndex && !mayBeName)
		isOwnText := p.xml && IsXMLText(s.key) && i > 0
		if isIndex || isOwnText {
			return names, false
		}
		names = append(names, s.key)
	}
	return names, p.query == ""
}

// EachMember is the records path that takes the members of the whole document.
func EachMember() Path { return Path{text: wildcard, query: wildcard} }
