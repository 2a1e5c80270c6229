package fieldpath

import (
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// HiddenElements lists the XML elements that a pipeline hashes or excludes, whose text must not reach a column as part
// of an element around them. Each is given by the names that its path ends in, joined by dots. Where a path cannot be
// followed exactly, more is hidden and never less.
func HiddenElements(p config.Pipeline) (elements []string) {
	add := func(origin []string, route jsonpath.Route) {
		names := slices.Concat(origin, route.ElementNames())
		if slices.Contains(names, jsonpath.XMLAttributes) {
			return
		}
		if len(names) > 0 {
			elements = append(elements, strings.Join(names, "."))
		}
		elements = append(elements, route.WordsInRest()...)
	}
	for _, entry := range p.InferSettings().Exclude {
		for _, names := range OfExcluded(entry) {
			add(namesOfOrigin(p, config.FromRecord), jsonpath.Nested(names...).ForXML().Route())
		}
	}
	for _, c := range p.Columns {
		if c.Hash != "" {
			add(namesOfOrigin(p, c.From), xmlRoute(c.PathText()))
		}
	}
	return elements
}

// namesOfOrigin returns the last names on the way to the element in which a column's path starts, as far as they
// are known.
func namesOfOrigin(p config.Pipeline, from string) []string {
	route := xmlRoute(p.Dataset.RecordsPath)
	switch {
	case from == config.FromPage:
		return nil
	case from == config.FromParent && p.Explode == "":
		// Validation has made sure that there is a parent.
		route = xmlRoute(p.Parents[len(p.Parents)-1].Dataset.RecordsPath)
	case from != config.FromParent && p.Explode != "":
		route = route.Then(xmlRoute(p.Explode))
	}
	if !route.IsWhole() {
		return nil
	}
	return route.ElementNames()
}

func xmlRoute(text string) jsonpath.Route {
	path, _ := Parse(text, config.XML) // Validation has parsed it.
	return path.Route()
}
