package jsonpath

import (
	"regexp"
	"slices"
	"strings"
)

// Route is the way that a path takes down a document, through its indexes and filters too. Routes tell, without a
// document, whether two paths may read the same value.
type Route struct {
	turns []turn
	// rest is the part of the query that cannot be followed, such as a modifier or a wildcard.
	rest string
	xml  bool
}

// turn is a member's name, or a choice among the elements of a list.
type turn struct {
	kind turnKind
	text string
}

type turnKind int

const (
	byName turnKind = iota
	byIndex
	fromEnd
	byFilter
	toEach
	// toRecord enters each element of a list of records. A lone record needs no such turn.
	toRecord
)

// Route returns the path's route.
func (p Path) Route() Route {
	r := Route{rest: p.query, xml: p.xml}
	for _, s := range p.steps {
		r.turns = append(r.turns, s.turn())
	}
	for r.rest != "" {
		next, rest, ok := cutTurn(r.rest)
		if !ok {
			break
		}
		r.turns, r.rest = append(r.turns, next), rest
	}
	return r
}

func (s step) turn() turn {
	switch {
	case s.fromEnd():
		return turn{fromEnd, s.key}
	case s.isIndex:
		return turn{byIndex, s.key}
	}
	return turn{byName, s.key}
}

// cutTurn reads the first component of a query, if that is a name, an index, a filter or "each".
func cutTurn(query string) (next turn, rest string, ok bool) {
	if key, after, _, plain := cutComponent(query); plain {
		return keyStep(key).turn(), after, true
	}
	component := query
	for i, c := range outsideQuotes(query) {
		isSeparator := c.char == '.' || c.char == '|'
		if isSeparator && c.depth == 0 {
			component, rest = query[:i], query[i+1:]
			break
		}
	}
	if component == "#" {
		// At the end of a path it counts the elements.
		return turn{kind: toEach}, rest, rest != ""
	}
	isFilter := strings.HasPrefix(component, "#(") || strings.HasPrefix(component, "#[")
	return turn{byFilter, strings.TrimSuffix(component, "#")}, rest, isFilter
}

// IsWhole reports whether the path reads all that its route leads to.
func (r Route) IsWhole() bool { return r.rest == "" }

// Then continues a route to some records with one that starts in each of them.
func (r Route) Then(inRecord Route) Route {
	if r.IsWhole() {
		r.turns, r.rest = slices.Concat(r.turns, []turn{{kind: toRecord}}, inRecord.turns), inRecord.rest
	}
	return r
}

// Encloses reports whether what this route reads may hold what another does. In XML an element's text stands for
// the element, but holds none of its children: the text of a hidden child is left out of it.
func (r Route) Encloses(other Route) bool {
	outer, isText := r.withoutText()
	inner, _ := other.withoutText()
	isOptional := func(t turn) bool {
		// In XML, one element and a list of one look alike.
		isChoiceInXML := r.xml && t.choosesElements()
		return isChoiceInXML || t.kind == toRecord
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
		default:
			return false
		}
	}
	isSameElement := !slices.ContainsFunc(inner, func(t turn) bool { return t.kind == byName })
	return r.IsWhole() && (!isText || isSameElement)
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

// mayMeet reports whether two turns may lead to one value. Two different filters are taken to choose different ones.
func (t turn) mayMeet(other turn) bool {
	if t.kind == other.kind {
		return t.text == other.text
	}
	return t.choosesElements() && other.choosesElements()
}

// ElementNames returns the names on the route, as far as the XML element whose text it reads.
func (r Route) ElementNames() (names []string) {
	turns, _ := r.withoutText()
	for _, t := range turns {
		if t.kind == byName {
			names = append(names, t.text)
		}
	}
	return names
}

var word = regexp.MustCompile(`[\pL_][\pL\d_-]*`)

// WordsInRest returns all that may be a name in the part of the path that the route does not follow.
func (r Route) WordsInRest() []string { return word.FindAllString(r.rest, -1) }
