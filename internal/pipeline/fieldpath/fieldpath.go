// Package fieldpath parses the paths by which a pipeline names the fields of records, and suggests the right one
// for a path that matches nothing.
package fieldpath

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// Parse reads a path into the records of a dataset that has this format.
func Parse(text, format string) (jsonpath.Path, error) {
	path, err := jsonpath.Parse(text)
	if format == config.XML {
		path = path.ForXML()
	}
	return path, err
}

// OfInferred is the path of an inferred column that is known only by its name. Under flatten, that may be the name of
// a field, or those of fields within fields.
func OfInferred(column string, flatten int) jsonpath.Path {
	names := strings.SplitN(column, record.FlattenSeparator, flatten+1)
	if len(names) == 1 {
		return jsonpath.Nested(column)
	}
	return jsonpath.Nested(names...).OrField(column)
}

// OfExcluded returns the names of each field that an entry of infer.exclude may mean: a top-level one that is spelt
// just so, or a nested one, written with dots or as its flattened column is.
func OfExcluded(entry string) [][]string {
	return [][]string{{entry}, strings.Split(entry, "."), strings.Split(entry, record.FlattenSeparator)}
}

// Nearest ends a message with the field, or the path in a sample record, that is most like a wrong path.
func Nearest(wrong string, sample []byte, fields []string) string {
	const depth = 3
	candidates := slices.Concat(fields, pathsIn(sample, "", depth))
	if len(candidates) == 0 {
		return ""
	}
	wrong = strings.ToLower(strings.TrimPrefix(wrong, "$."))
	likeness := func(path string) float64 {
		path = strings.ToLower(path)
		if strings.HasSuffix(path, "."+wrong) {
			return 1
		}
		return levenshtein.Similarity(wrong, path, nil)
	}
	nearest := slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(likeness(a), likeness(b)) })
	return fmt.Sprintf(" The nearest field is %q.", nearest)
}

func pathsIn(value []byte, prefix string, depth int) (paths []string) {
	const enough = 1000
	if depth == 0 || len(value) == 0 || value[0] != '{' {
		return nil
	}
	for name, member := range jsonpath.Members(value) {
		path := prefix + jsonpath.Escape(jsonpath.Text(name))
		paths = append(paths, path)
		paths = append(paths, pathsIn(member, path+".", depth-1)...)
		if len(paths) > enough {
			break
		}
	}
	return paths
}
