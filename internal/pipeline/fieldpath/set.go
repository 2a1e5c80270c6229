package fieldpath

import (
	"maps"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// Set is a set of fields at any depth of a record. A field in the set brings all that is inside it.
// The zero value and a nil *Set are empty.
type Set struct {
	whole bool
	// text is set if the field is in the set where it is no object or array.
	text    bool
	members map[string]*Set
}

// Add adds the field that some names lead to. With no names, that is the record itself.
func (s *Set) Add(names ...string) { s.descend(names).whole = true }

// AddText adds a field where it is only text, as an XML element with no attributes or children is.
func (s *Set) AddText(names ...string) { s.descend(names).text = true }

// descend returns the part of the set in a field, which it makes if need be.
func (s *Set) descend(names []string) *Set {
	for _, name := range names {
		if s.members == nil {
			s.members = map[string]*Set{}
		}
		if s.members[name] == nil {
			s.members[name] = &Set{}
		}
		s = s.members[name]
	}
	return s
}

// AddPath adds the field that holds all that a path reads.
func (s *Set) AddPath(path jsonpath.Path) {
	names, _ := path.Names()
	s.Add(names...)
	if literal := path.Literal(); literal != "" {
		s.Add(literal)
	}
}

// Within returns the part of the set that lies in a field, or nil if none does.
func (s *Set) Within(names ...string) *Set {
	for _, name := range names {
		if s == nil || s.whole {
			break
		}
		s = s.members[name]
	}
	return s
}

// Has reports whether all of a field is in the set.
func (s *Set) Has(names ...string) bool {
	within := s.Within(names...)
	return within != nil && within.whole
}

// Fields returns the names that lead to each field in the set, in order.
func (s *Set) Fields() (fields [][]string) {
	switch {
	case s == nil:
		return nil
	case s.whole:
		return [][]string{nil}
	}
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		for _, rest := range s.members[name].Fields() {
			fields = append(fields, slices.Insert(rest, 0, name))
		}
	}
	return fields
}

// AppendWithout appends a valid JSON value, less the fields in the set. An array's elements each stand for the array.
func (s *Set) AppendWithout(dst, value []byte) []byte {
	switch {
	case s == nil:
		return append(dst, value...)
	case value[0] == '[':
		dst = append(dst, '[')
		for element := range jsonpath.Elements(value) {
			dst = s.AppendWithout(jsonpath.AppendSeparator(dst), element)
		}
		return append(dst, ']')
	case value[0] == '{':
		dst = append(dst, '{')
		for name, member := range jsonpath.Members(value) {
			if within := s.Within(jsonpath.Text(name)); !within.Has() {
				dst = within.AppendWithout(appendName(dst, name), member)
			}
		}
		return append(dst, '}')
	case s.text:
		return append(dst, `""`...)
	}
	return append(dst, value...)
}

// AppendOnly appends a valid JSON object with only the fields in the set.
func (s *Set) AppendOnly(dst, object []byte) []byte {
	if s.Has() {
		return append(dst, object...)
	}
	dst = append(dst, '{')
	for name, member := range jsonpath.Members(object) {
		within := s.Within(jsonpath.Text(name))
		leadsToFields := within != nil && member[0] == '{'
		if within.Has() || leadsToFields {
			dst = within.AppendOnly(appendName(dst, name), member)
		}
	}
	return append(dst, '}')
}

// appendName starts a member of the object that dst leaves open. The name is quoted.
func appendName(dst, name []byte) []byte {
	dst = append(jsonpath.AppendSeparator(dst), name...)
	return append(dst, ':')
}
