package convert

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/fieldpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// An excluded field or a condition's path may rightly match in no record, so only one that is a typo away from a
// field counts as misspelt.
const misspeltFormat = "%s has %q, and a record has %q instead. %s"

// MisspeltExclusions returns a sentence for each excluded field that is a typo away from one that inference loads.
// It passes over the top-level fields that an earlier run has seen with the same settings.
func (s *Stats) MisspeltExclusions(m *Mapping, seen []string) (lines []string) {
	known := s.knownFields()
	for _, name := range m.pipeline.InferSettings().Exclude {
		names := strings.Split(strings.ReplaceAll(name, record.FlattenSeparator, "."), ".")
		meant := known.respell(names)
		if meant == nil || s.fields[name] || m.rules.skips(meant) {
			continue
		}
		if !slices.Contains(seen, names[0]) && !slices.Contains(seen, meant[0]) {
			lines = append(lines, fmt.Sprintf(misspeltFormat, "infer.exclude", name, strings.Join(meant, "."),
				"Exclude that field or, if it is to be loaded, give it a column"))
		}
	}
	return lines
}

// MisspeltConditions returns a sentence for each condition's path that is a typo away from a field.
func (s *Stats) MisspeltConditions(m *Mapping) (lines []string) {
	known := s.knownFields()
	for _, r := range m.filter {
		names, _ := r.condition.Path().Names()
		if meant := known.respell(names); meant != nil {
			lines = append(lines, fmt.Sprintf(misspeltFormat, r.setting, strings.Join(names, "."),
				strings.Join(meant, "."), "Correct the path if that is the field to test."))
		}
	}
	return lines
}

// knownFields is what the rows have shown of their fields.
type knownFields struct {
	// sample is one row.
	sample []byte
	// topLevel holds the top-level names of all the rows, and topLevelObject has them as its members.
	topLevel       map[string]bool
	topLevelObject []byte
}

func (s *Stats) knownFields() knownFields {
	object, _ := json.Marshal(s.fields) // Strings and booleans cannot fail.
	return knownFields{sample: s.rowSample, topLevel: s.fields, topLevelObject: object}
}

// respell is fieldpath.Respell for all the known fields.
func (k knownFields) respell(names []string) []string {
	meant := fieldpath.Respell(names, k.sample)
	if meant == nil {
		return fieldpath.Respell(names, k.topLevelObject)
	}
	isInAnotherRow := meant[0] != names[0] && k.topLevel[names[0]]
	if isInAnotherRow {
		return nil
	}
	return meant
}
