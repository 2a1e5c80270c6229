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
	// parts holds the route of each path in a rest such as {a,b} or [a,b].
	parts []Route
	// isPiped is set after a pipe, where an index or a filter may choose among the results so far and go no deeper.
	isPiped bool
	xml     bool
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
	// toAnyOrNone enters any element of a list, or stays where it is.
	toAnyOrNone
)

// Route returns the path's route.
func (p Path) Route() Route { return Route{xml: p.xml}.follow(p.steps, p.query) }

// follow continues a route by some steps, and by as much of a query as can be followed.
func (r Route) follow(steps []step, query string) Route {
	r.turns, r.parts = slices.Clone(r.turns), nil
	for _, s := range steps {
		r.take(s.turn())
	}
	for query != "" {
		next, rest, ok := cutTurn(query)
		if !ok {
			break
		}
		r.take(next)
		endsInPipe := strings.HasSuffix(strings.TrimSuffix(query, rest), "|")
		r.isPiped = r.isPiped || (endsInPipe && slices.ContainsFunc(r.turns, turn.choosesElements))
		query = rest
	}
	r.rest = query
	for _, part := range multipathParts(query) {
		r.parts = append(r.parts, r.follow(splitGJSON(part)))
	}
	return r
}

func (r *Route) take(next turn) {
	if r.isPiped && next.choosesElements() {
		next = turn{kind: toAnyOrNone}
	}
	r.turns = append(r.turns, next)
}

// multipathParts returns the paths in the {a,"name":b} or [a,b] that a query starts with.
func multipathParts(query string) (parts []string) {
	if !strings.HasPrefix(query, "{") && !strings.HasPrefix(query, "[") {
		return nil
	}
	start, isNamed := 1, false
	for i, c := range outsideQuotes(query) {
		endsName := c.char == ':' && c.depth == 1 && !isNamed && !strings.Contains(query[start:i], "@")
		endsPart := (c.char == ',' && c.depth == 1) || c.depth == 0
		if endsPart && i > start {
			parts = append(parts, query[start:i])
		}
		if c.depth == 0 {
			return parts
		}
		if endsName || endsPart {
			start, isNamed = i+1, endsName
		}
	}
	return nil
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
	if !r.IsWhole() {
		// The records may be anywhere below.
		r.parts = nil
		return r
	}
	// A lone record is in no list.
	turns := slices.Concat(r.turns, []turn{{kind: toAnyOrNone}}, inRecord.turns)
	joined := Route{turns: turns, rest: inRecord.rest, xml: r.xml}
	for _, part := range inRecord.parts {
		joined.parts = append(joined.parts, r.Then(part))
	}
	return joined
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
