package fieldpath

import (
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// InDataset lists the paths that a pipeline reads from its own dataset's responses. XML keeps the prefixes they name.
func InDataset(p config.Pipeline) []jsonpath.Path {
	var texts []string
	for _, c := range p.Columns {
		if !readsParentDataset(p, c) {
			texts = append(texts, c.PathText())
		}
	}
	for _, c := range slices.Concat(p.KeepWhen, p.SkipWhen, p.DeletedWhen) {
		texts = append(texts, c.Path)
	}
	if p.Incremental != nil {
		texts = append(texts, p.Incremental.TokenPath)
	}
	return jsonpath.ParseValid(texts...)
}

// InParents is InDataset for the paths that columns read from the records of a parent dataset.
func InParents(p config.Pipeline) (paths []jsonpath.Path) {
	for _, c := range p.Columns {
		if readsParentDataset(p, c) {
			path, _ := Parse(c.PathText(), p.Parents[len(p.Parents)-1].Dataset.Format) // Validation has parsed it.
			paths = append(paths, path)
		}
	}
	return paths
}

func readsParentDataset(p config.Pipeline, c config.Column) bool {
	return c.From == config.FromParent && p.Explode == ""
}
