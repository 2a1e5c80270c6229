package jsonpath

import (
	"slices"
	"strings"
)

// AppendSorted is AppendCompact with the members of each object in the order of their names' bytes.
func AppendSorted(dst, value []byte) []byte {
	switch value[0] {
	case '[':
		dst = append(dst, '[')
		for element := range Elements(value) {
			dst = AppendSorted(AppendSeparator(dst), element)
		}
		return append(dst, ']')
	case '{':
		dst = append(dst, '{')
		for _, m := range sortedMembers(value) {
			dst = AppendCompact(AppendSeparator(dst), m.quoted)
			dst = AppendSorted(append(dst, ':'), m.value)
		}
		return append(dst, '}')
	}
	return AppendCompact(dst, value)
}

type namedValue struct {
	name          string
	quoted, value []byte
}

// sortedMembers keeps members of one name in their order, since the last of them may be the one that counts.
func sortedMembers(object []byte) (members []namedValue) {
	for quoted, value := range Members(object) {
		members = append(members, namedValue{name: Text(quoted), quoted: quoted, value: value})
	}
	slices.SortStableFunc(members, func(a, b namedValue) int { return strings.Compare(a.name, b.name) })
	return members
}
