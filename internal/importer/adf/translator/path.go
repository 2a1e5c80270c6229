package translator

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

var (
	plainMember = regexp.MustCompile(`\.?\['([A-Za-z_][\w-]*)'\]`)
	lastElement = regexp.MustCompile(`\[(?:-1:|\(@\.length *- *1\))\]`)
	plainPath   = regexp.MustCompile(`^\$(\.[A-Za-z_][\w-]*)+$`)
	// oneFilter picks an element by one of its fields, as in $.links[?(@.rel=='next')].href.
	oneFilter = regexp.MustCompile(`^\$\.([\w.]+)\[\?\(@\.(\w+) *== *['"]([\w -]*)['"]\)\]((?:\.\w+)*)$`)
	// firstStep has a group for each spelling: ['name'], [0] and .name.
	firstStep = regexp.MustCompile(`^(?:\.?\['((?:[^'\\]|\\.)*)'\]|(\[\d+\])|\.([^.\[\]*]+))`)

	escapeName   = strings.NewReplacer(`\`, `\\`, "'", `\'`)
	unescapeName = strings.NewReplacer(`\\`, `\`, `\'`, "'")
)

// FieldStep spells the step of a JSONPath that reads a field.
func FieldStep(name string) string { return "['" + escapeName.Replace(name) + "']" }

// IsRooted reports whether a path starts at the response, and not at an element of the collection.
func IsRooted(path string) bool {
	return path == "$" || strings.HasPrefix(path, "$.") || strings.HasPrefix(path, "$[")
}

func withRoot(path string) string {
	path = strings.TrimSpace(path)
	switch {
	case IsRooted(path):
		return path
	case strings.HasPrefix(path, "["):
		return "$" + path
	}
	return "$." + path
}

// Tidy respells a JSONPath, or a path from an element, in the shortest way that means the same.
func Tidy(path string) string {
	path = plainMember.ReplaceAllString(withRoot(path), ".$1")
	path = lastElement.ReplaceAllString(path, "[-1]")
	if plainPath.MatchString(path) {
		return path[len("$."):]
	}
	return oneFilter.ReplaceAllString(path, `$1.#($2=="$3")$4`)
}

// step is a field's name, or an index with its brackets.
type step struct {
	name    string
	isIndex bool
}

// steps reports false for a path that has more than fields and indexes.
func steps(path string) ([]step, bool) {
	var all []step
	for rest := withRoot(path)[1:]; rest != ""; {
		m := firstStep.FindStringSubmatch(rest)
		if m == nil {
			return nil, false
		}
		all = append(all, step{name: unescapeName.Replace(m[1]) + m[2] + m[3], isIndex: m[2] != ""})
		rest = rest[len(m[0]):]
	}
	return all, true
}

func spell(all []step) string {
	var path strings.Builder
	for _, s := range all {
		if s.isIndex {
			path.WriteString(s.name)
		} else {
			path.WriteString(FieldStep(s.name))
		}
	}
	return path.String()
}

// FieldName gives the name of the one field that a path reads, or "" for any other path.
func FieldName(path string) string {
	if all, _ := steps(path); len(all) == 1 && !all[0].isIndex {
		return all[0].name
	}
	return ""
}

// InCollection reads a rooted path that leads into the collection. It gives the path from an element,
// and whether the path picks one element by its index.
func InCollection(path, collection string) (fromElement string, indexed, found bool) {
	all, _ := steps(path)
	prefix, _ := steps(collection)
	if len(prefix) == 0 || len(all) < len(prefix) || !slices.Equal(all[:len(prefix)], prefix) {
		return "", false, false
	}
	rest := all[len(prefix):]
	indexed = len(rest) > 0 && rest[0].isIndex
	if indexed {
		rest = rest[1:]
	}
	return "$" + spell(rest), indexed, true
}

// ForXML respells a path as the provider reads XML: with no namespaces, with attributes under _attrs,
// and with _text for the text beside them.
func ForXML(path string) string {
	all, ok := steps(path)
	if !ok || len(all) == 0 {
		return path
	}
	var local []step
	for _, s := range all {
		// Data Factory writes a namespace as "prefix:" or as "uri,".
		name := s.name[strings.LastIndexAny(s.name, ":,")+1:]
		switch {
		case strings.Contains(s.name, "@"):
			local = append(local, step{name: jsonpath.XMLAttributes})
			name = strings.TrimPrefix(name, "@")
		case name == "_value_":
			name = jsonpath.XMLText
		}
		local = append(local, step{name: name, isIndex: s.isIndex})
	}
	if IsRooted(path) {
		return "$" + spell(local)
	}
	return spell(local)
}
