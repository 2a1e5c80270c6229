package fieldpath

import (
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// HiddenElements names the XML elements that a pipeline hashes or excludes, whose text must not reach a column as part
// of an element around them.
func HiddenElements(p config.Pipeline) (elements []string) {
	add := func(names []string) {
		names = slices.DeleteFunc(names, jsonpath.IsXMLText)
		if len(names) > 0 && !slices.Contains(names, jsonpath.XMLAttributes) {
			elements = append(elements, names[len(names)-1])
		}
	}
	for _, entry := range p.InferSettings().Exclude {
		for _, names := range OfExcluded(entry) {
			add(names)
		}
	}
	for _, c := range p.Columns {
		if c.Hash != "" {
			path, _ := Parse(c.PathText(), config.XML) // Validation has parsed it.
			names, _ := path.Names()
			add(names)
		}
	}
	return elements
}
