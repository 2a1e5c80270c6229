package convert

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/fieldpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// MaxFields bounds the field names that are remembered. Past it they are data, and their coming and going is no news.
const MaxFields = 1000

// Stats is what converters have seen.
type Stats struct {
	Rows int64
	// Dropped counts the records, or elements, that a condition kept from being rows.
	Dropped int64
	// Superseded counts the rows that gave way to others on their way to the sinks. They are not among Rows.
	Superseded int64
	// Sum covers the rows and the bare keys. It is zero unless the conversion hashes rows.
	Sum warehouse.Sum

	// matched marks the columns for which some row had a value; exploded is the same for the explode path.
	matched  []bool
	exploded bool
	// lackedList is set if the explode path had no value in a record that no condition drops.
	lackedList bool
	// ruleMatched marks the filter's rules whose paths had a value in some dropped record.
	ruleMatched []bool
	fields      map[string]bool
	// recordSample is one record. rowSample is the same or, under explode, one element.
	recordSample, rowSample []byte
}

func newStats(m *Mapping) Stats {
	return Stats{
		matched: make([]bool, len(m.Columns)), ruleMatched: make([]bool, len(m.filter)), fields: map[string]bool{},
	}
}

func (s *Stats) noteFields(names []string) {
	for _, name := range names {
		if len(s.fields) <= MaxFields {
			s.fields[name] = true
		}
	}
}

func (s *Stats) merge(other *Stats) {
	s.Rows += other.Rows
	s.Dropped += other.Dropped
	s.Sum.Merge(other.Sum)
	s.exploded = s.exploded || other.exploded
	s.lackedList = s.lackedList || other.lackedList
	for i, matched := range other.matched {
		s.matched[i] = s.matched[i] || matched
	}
	for i, matched := range other.ruleMatched {
		s.ruleMatched[i] = s.ruleMatched[i] || matched
	}
	s.noteFields(other.Fields())
	if s.rowSample == nil {
		s.rowSample = other.rowSample
	}
	if s.recordSample == nil {
		s.recordSample = other.recordSample
	}
}

// Fields returns the top-level names in the rows, sorted. There are more than MaxFields only if some are left out.
func (s *Stats) Fields() []string { return slices.Sorted(maps.Keys(s.fields)) }

// Unmatched returns a sentence for each declared column whose path matched in no row.
func (s *Stats) Unmatched(m *Mapping) (lines []string) {
	for i, input := range m.Inputs {
		if s.matched[i] || input.Inferred {
			continue
		}
		line := fmt.Sprintf("Column %q: %q matches in no %s.", m.Columns[i].Name, input.Path, input.From)
		if input.From == config.FromRecord {
			line += fieldpath.Nearest(input.Path, s.rowSample, s.Fields())
		}
		lines = append(lines, line)
	}
	return lines
}

// MatchedNoColumn reports whether there are declared columns that read the record, and none of them found a value.
func (s *Stats) MatchedNoColumn(m *Mapping) bool {
	readsRecord := false
	for i, input := range m.Inputs {
		if input.Inferred || input.From != config.FromRecord {
			continue
		}
		if s.matched[i] {
			return false
		}
		readsRecord = true
	}
	return readsRecord
}

// UnmatchedRules returns, if every record was dropped, a sentence for each keep_when whose path found no value.
func (s *Stats) UnmatchedRules(m *Mapping) (lines []string) {
	if s.Rows > 0 || s.Dropped == 0 {
		return nil
	}
	for i, r := range m.filter {
		settings := r.condition.Settings()
		needsValue := r.fate == dropped && !r.when && settings.Is != config.IsMissing
		if needsValue && !s.ruleMatched[i] {
			nearest := fieldpath.Nearest(settings.Path, s.rowSample, s.Fields())
			lines = append(lines, fmt.Sprintf("keep_when: %q matches in no record.%s", settings.Path, nearest))
		}
	}
	return lines
}

// CheckExplode fails an explode path that matched in none of the records, which would load nothing and say nothing.
func (s *Stats) CheckExplode(path string, records int64) error {
	if s.exploded || !s.lackedList {
		return nil
	}
	return fmt.Errorf("explode's path %q matches in none of the %d records.%s",
		path, records, fieldpath.Nearest(path, s.recordSample, nil))
}

// Sample returns one of the records, or nil if there were none.
func (s *Stats) Sample() []byte { return s.recordSample }
