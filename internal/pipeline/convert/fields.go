package convert

import (
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/fieldpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// FieldRules say which fields of a row inference may make columns of.
type FieldRules struct {
	flatten int
	isXML   bool
	// takenNames holds the names of the declared columns, and those in exclude.
	takenNames []string
	// excludedCells holds the names in exclude under CSV, whose header is matched in any letter case.
	excludedCells []string
	// read holds the fields that a declared column reads whole.
	read fieldpath.Set
	// withheld holds the fields that are excluded or hashed. They are also cut from the objects around them.
	withheld fieldpath.Set
	// withholdsText is set if one of them is an XML element's text, which would otherwise decide the element's type.
	withholdsText bool
}

// NewFieldRules returns the rules of a valid pipeline.
func NewFieldRules(p config.Pipeline) *FieldRules {
	settings := p.InferSettings()
	rules := &FieldRules{flatten: settings.Flatten, takenNames: slices.Clone(settings.Exclude)}
	rules.isXML = p.Dataset.Format == config.XML
	if p.Dataset.Format == config.CSV {
		rules.excludedCells = settings.Exclude
	}
	for _, entry := range settings.Exclude {
		for _, names := range fieldpath.OfExcluded(entry) {
			rules.withheld.Add(names...)
		}
	}
	for _, c := range p.Columns {
		rules.takenNames = append(rules.takenNames, c.Name)
		if c.Reads(config.FromRecord) {
			path, _ := fieldpath.Parse(c.PathText(), p.Dataset.Format) // Validation has parsed it.
			rules.addRead(path, c.Hash != "")
		}
	}
	if rules.isXML {
		rules.withholdBothTexts()
	}
	return rules
}

// withholdBothTexts withholds both forms of an XML element's text where one is named.
func (r *FieldRules) withholdBothTexts() {
	for _, names := range r.withheld.Fields() {
		if last := len(names) - 1; last >= 0 && jsonpath.IsXMLText(names[last]) {
			r.withholdsText = true
			r.withheld.AddText(names[:last]...)
			r.withheld.Add(append(names[:last], jsonpath.XMLText)...)
			r.withheld.Add(append(names[:last], jsonpath.XMLOwnText)...)
		}
	}
}

func (r *FieldRules) addRead(path jsonpath.Path, hashed bool) {
	names, whole := path.Names()
	switch {
	case len(names) == 0:
		// A column of the whole record takes no field away from the others.
	case hashed:
		r.withheld.AddPath(path)
	case whole:
		r.read.AddPath(path)
	}
}

// skips reports whether the field that some names lead to becomes no column.
func (r *FieldRules) skips(names []string) bool {
	name := strings.Join(names, record.FlattenSeparator)
	repeatsText := r.isXML && names[len(names)-1] == jsonpath.XMLOwnText
	return repeatsText || slices.Contains(r.takenNames, name) || r.read.Has(names...) || r.withholds(names)
}

// withholds reports whether the field that some names lead to is excluded or hashed.
func (r *FieldRules) withholds(names []string) bool {
	isCell := func(cell string) bool { return len(names) == 1 && strings.EqualFold(cell, names[0]) }
	return r.withheld.Has(names...) || slices.ContainsFunc(r.excludedCells, isCell)
}

// RulesOut reports whether inference can no longer give a column that it gave under other settings.
func (r *FieldRules) RulesOut(column string) bool {
	names := strings.Split(column, record.FlattenSeparator)
	return r.skips([]string{column}) || r.skips(names)
}

// inferredInput finds the value of an inferred column.
func (r *FieldRules) inferredInput(column record.Column) Input {
	path := jsonpath.Nested(column.Field...)
	if column.Field == nil {
		path = fieldpath.OfInferred(column.Name, r.flatten)
	}
	names, _ := path.Names()
	return Input{
		From: config.FromRecord, Path: strings.Join(names, "."), inRecord: path, Inferred: true,
		flattened: len(names) <= r.flatten, withheld: r.withheld.Within(names...),
	}
}

// trims reports whether an input's value needs trim.
func (input *Input) trims() bool { return input.flattened || input.withheld != nil }

// trim returns the part of an inferred field's value that its column holds. It may build that in buffer.
func (input *Input) trim(value []byte, buffer *[]byte) []byte {
	switch {
	case value == nil:
		return nil
	case value[0] == '{' && input.flattened:
		return nil
	case input.withheld == nil:
		return value
	}
	*buffer = input.withheld.AppendWithout((*buffer)[:0], value)
	return *buffer
}
