package jsonpath

import (
	"regexp"
	"slices"
	"strings"
)

// Encloses reports whether what this route reads may hold what another does. In XML an element's text stands for
// the element, but holds none of its children: the text of a hidden child is left out of it.
// A modifier or a wildcard, in either route, counts as reading anything below it.
func (r Route) Encloses(other Route) bool {
	switch {
	case other.parts != nil:
		// As with an object, one part is not the value.
		return !slices.ContainsFunc(other.parts, func(part Route) bool { return !r.Encloses(part) })
	case r.parts != nil:
		return slices.ContainsFunc(r.parts, func(part Route) bool { return part.Encloses(other) })
	case r.counts():
		return false
	}
	return r.leadsAround(other)
}

// counts reports whether the path gives only the length of a list.
func (r Route) counts() bool { return r.rest == "#" }

// leadsAround reports whether this route may end where another does, or on its way.
func (r Route) leadsAround(other Route) bool {
	outer, isText := r.withoutText()
	inner, _ := other.withoutText()
	isOptional := func(t turn) bool {
		// In XML, one element and a list of one look alike.
		isChoiceInXML := r.xml && t.choosesElements()
		return isChoiceInXML || t.kind == toAnyOrNone
	}
	for len(outer) > 0 {
		hasInner := len(inner) > 0
		switch {
		case hasInner && outer[0].mayMeet(inner[0]):
			outer, inner = outer[1:], inner[1:]
		case hasInner && outer[0].choosesElements() && inner[0].choosesElements():
			return false
		case isOptional(outer[0]):
			outer = outer[1:]
		case hasInner && isOptional(inner[0]):
			inner = inner[1:]
		case hasInner || other.IsWhole() || other.counts():
			return false
		default:
			return !isText || other.restMayEndAt(outer[len(outer)-1])
		}
	}
	isSameElement := !slices.ContainsFunc(inner, func(t turn) bool { return t.kind == byName })
	return !isText || isSameElement
}

var digsForName = regexp.MustCompile(`^@dig:([\w-]+)$`)

// restMayEndAt reports whether the part of the path that is not followed may end with a turn.
func (r Route) restMayEndAt(last turn) bool {
	dig := digsForName.FindStringSubmatch(r.rest)
	return dig == nil || last.choosesElements() || last.text == dig[1]
}

// withoutText returns the turns up to the XML element whose text the route reads, or else all of them.
func (r Route) withoutText() (turns []turn, isText bool) {
	at := slices.IndexFunc(r.turns, func(t turn) bool { return IsXMLText(t.text) })
	if !r.xml || at < 0 {
		return r.turns, false
	}
	return r.turns[:at], true
}

func (t turn) choosesElements() bool { return t.kind != byName }

// mayMeet reports whether two turns may lead to one value.
func (t turn) mayMeet(other turn) bool {
	if t.kind == byFilter && other.kind == byFilter {
		return !excludeEachOther(t.text, other.text)
	}
	if t.kind == other.kind {
		return t.text == other.text
	}
	return t.choosesElements() && other.choosesElements()
}

var equalityFilter = regexp.MustCompile(`^#\(\s*([\w.]+)\s*==?\s*("[^"\\]*"|\w+)\s*\)$`)

// excludeEachOther reports whether two filters ask for different values of one field.
func excludeEachOther(filter, other string) bool {
	a, b := equalityFilter.FindStringSubmatch(filter), equalityFilter.FindStringSubmatch(other)
	if a == nil || b == nil {
		return false
	}
	isSameField := a[1] == b[1]
	isSameValue := strings.Trim(a[2], `"`) == strings.Trim(b[2], `"`)
	return isSameField && !isSameValue
}
