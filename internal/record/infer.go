package record

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// maxInferredColumns stops an object that is keyed by data from becoming a table of countless columns.
const maxInferredColumns = 2000

var (
	errNoFields = errors.New("the record is not an object, so it has no fields to become columns. " +
		`Add a column block with path = "@this"`)
	errTooMany = fmt.Errorf("the records have more than the limit of %d different fields. "+
		"Declare the columns that are wanted, or exclude an object that is keyed by data", maxInferredColumns)
)

// Position orders records as one request at a time would read them.
type Position struct{ Read, Row uint64 }

// Compare returns -1 if p is the earlier.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Read, q.Read), cmp.Compare(p.Row, q.Row))
}

// FlattenSeparator joins the names that lead to a nested field into its column's name.
const FlattenSeparator = "__"

// Inference finds, for each field, a type that holds all its values exactly.
// The zero value is ready for the top-level fields of JSON.
type Inference struct {
	// XML is set if the records were XML.
	XML bool
	// CSV says how the values are written if they were cells.
	CSV CSVStyle
	// Flatten is how many levels of objects give a column for each of their members.
	Flatten int
	// Skip, if set, reports whether the field that some names lead to becomes no column.
	Skip func(names []string) bool

	// fields goes by the column's name, and skipped by the field's quoted names.
	fields, skipped map[string]*inferredField
	// root stands for the record itself.
	root    inferredField
	records int64
	// index counts the fields of the record at hand.
	index int
}

type inferredField struct {
	// path holds the names that lead to the field, and name is its column's.
	path   []string
	name   string
	quoted []byte
	// first and index say where the field was met first.
	first Position
	index int
	// present counts the records that have a value for the column; last is the latest that has the field.
	present, last int64
	values        evidence
	// flattened is set once the field has been an object whose members became columns.
	flattened, skipped bool
	// next is the field that followed this one last time, and firstMember the one that opened it.
	// Records mostly repeat their order, which saves a look-up.
	next, firstMember *inferredField
}

// isColumn is false for a field that has only been flattened or null.
func (f *inferredField) isColumn() bool { return !f.flattened || f.values.families != 0 }

// Observe takes one record into account.
func (in *Inference) Observe(record []byte, at Position) error {
	if record[0] != '{' {
		return errNoFields
	}
	in.records++
	in.index = 0
	return in.observeMembers(&in.root, record, at)
}

func (in *Inference) observeMembers(parent *inferredField, object []byte, at Position) error {
	expected := &parent.firstMember
	for quoted, value := range jsonpath.Members(object) {
		f := *expected
		if f == nil || !bytes.Equal(f.quoted, quoted) {
			var err error
			f, err = in.field(append(slices.Clip(parent.path), jsonpath.Text(quoted)), at, in.index)
			if err != nil {
				return err
			}
			f.quoted = append(f.quoted[:0], quoted...)
			*expected = f
		}
		expected = &f.next
		if f.skipped || f.last == in.records {
			continue
		}
		if err := in.observeField(f, value, at); err != nil {
			return err
		}
	}
	return nil
}

func (in *Inference) observeField(f *inferredField, value []byte, at Position) error {
	f.last = in.records
	f.place(at, in.index)
	in.index++
	if value[0] == '{' && len(f.path) <= in.Flatten {
		f.flattened = true
		return in.observeMembers(f, value, at)
	}
	f.present++
	if in.CSV == NotCSV {
		f.values.observe(value)
	} else {
		f.values.observeCell(value, in.CSV)
	}
	return nil
}

// field returns the field that some names lead to, and adds it if it is new.
func (in *Inference) field(path []string, at Position, index int) (*inferredField, error) {
	if in.fields == nil {
		in.fields, in.skipped = map[string]*inferredField{}, map[string]*inferredField{}
	}
	name := strings.Join(path, FlattenSeparator)
	known := in.fields[name]
	switch {
	case known != nil && slices.Equal(known.path, path):
		return known, nil
	case in.Skip != nil && in.Skip(path):
		key := fmt.Sprintf("%q", path)
		if in.skipped[key] == nil {
			in.skipped[key] = &inferredField{skipped: true}
		}
		return in.skipped[key], nil
	case known != nil:
		paths := []string{strings.Join(known.path, "."), strings.Join(path, ".")}
		return nil, fmt.Errorf("the fields %q and %q would both become the column %q. Add a column block "+
			"that reads one of them under another name", slices.Min(paths), slices.Max(paths), name)
	case len(in.fields) == maxInferredColumns:
		return nil, errTooMany
	}
	in.fields[name] = &inferredField{path: path, name: name, first: at, index: index}
	return in.fields[name], nil
}

// place keeps the earliest appearance of the field.
func (f *inferredField) place(at Position, index int) {
	if at.Compare(f.first) < 0 {
		f.first, f.index = at, index
	}
}

// Merge takes the records of another inference into account.
func (in *Inference) Merge(other *Inference) error {
	in.records += other.records
	for _, theirs := range other.fields {
		ours, err := in.field(theirs.path, theirs.first, theirs.index)
		if err != nil {
			return err
		}
		ours.present += theirs.present
		ours.flattened = ours.flattened || theirs.flattened
		ours.place(theirs.first, theirs.index)
		ours.values.merge(&theirs.values)
	}
	return nil
}

// Records counts the records that were observed.
func (in *Inference) Records() int64 { return in.records }

// Names lists the columns for which the records have a field, in no order.
func (in *Inference) Names() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(in.fields)), func(name string) bool { return !in.Saw(name) })
}

// Saw reports whether the records have a field for a column of this name.
func (in *Inference) Saw(name string) bool {
	return in.fields[name] != nil && in.fields[name].isColumn()
}

// Columns returns the earlier columns, widened where needed, and then the new fields in the order of
// their first appearance. A new column is Nullable if lacking says that other rows may have no value for it.
func (in *Inference) Columns(earlier []Column, lacking func(name string) bool) []Column {
	columns, known := slices.Clone(earlier), map[string]bool{}
	for i, c := range columns {
		known[c.Name] = true
		columns[i].XML, columns[i].CSV = in.XML, in.CSV
		if f := in.fields[c.Name]; f != nil {
			columns[i].Field = f.path
		}
		values := in.valuesOf(c.Name)
		columns[i].Type = values.widen(c.Type)
	}
	byAppearance := func(a, b *inferredField) int {
		return cmp.Or(a.first.Compare(b.first), cmp.Compare(a.index, b.index))
	}
	for _, f := range slices.SortedFunc(maps.Values(in.fields), byAppearance) {
		if !known[f.name] && f.isColumn() {
			values := in.valuesOf(f.name)
			values.null = values.null || lacking(f.name)
			columns = append(columns, Column{Name: f.name, Type: values.fit(), XML: in.XML, CSV: in.CSV, Field: f.path})
		}
	}
	return columns
}

func (in *Inference) valuesOf(name string) evidence {
	f := in.fields[name]
	if f == nil {
		return evidence{null: in.records > 0}
	}
	values := f.values
	values.null = values.null || f.present < in.records
	return values
}

// Inferred is a column as a preview suggests it.
type Inferred struct{ Name, Path, Type string }

// Suggest suggests columns for some valid records. If they are only a sample, all but "id" are Nullable.
// The inference must not have observed any.
func (in *Inference) Suggest(records []string, partial bool) []Inferred {
	var whole evidence
	objects := true
	for i, text := range records {
		record := bytes.TrimSpace([]byte(text))
		whole.observe(record)
		objects = objects && in.Observe(record, Position{Row: uint64(i)}) == nil
	}
	if !objects {
		return []Inferred{{Name: "value", Path: "@this", Type: whole.fit().String()}}
	}
	var suggested []Inferred
	for _, c := range in.Columns(nil, func(name string) bool { return partial && name != "id" && name != "_id" }) {
		suggested = append(suggested, Inferred{Name: c.Name, Path: jsonpath.Escape(c.Name), Type: c.Type.String()})
	}
	return suggested
}
