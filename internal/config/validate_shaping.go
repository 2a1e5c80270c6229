package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

func (p Pipeline) validateInfer(v validator, columns declaredColumns) {
	if p.Infer == nil {
		return
	}
	v.at("flatten").atLeast(int64(p.Infer.Flatten), 0)
	v.at("new_fields").oneOf(p.Infer.NewFields, NewFieldPolicies)
	for i, name := range p.Infer.Exclude {
		_, isDeclared := columns.byName[name]
		if setting := p.settingThatNames(name); setting != "" && !isDeclared {
			v.at("exclude").index(i).given(columnSettings...).fail(
				"%s needs the column %q. Take it out of one of the two.", setting, name)
		}
	}
}

// settingThatNames returns a setting that cannot do without a column, or "".
func (p Pipeline) settingThatNames(column string) string {
	switch {
	case slices.Contains(p.Key, column):
		return "key"
	case slices.Contains(p.OrderBy, column):
		return "order_by"
	case p.isIncrementalColumn(column):
		return "incremental"
	}
	return ""
}

func (p Pipeline) isIncrementalColumn(name string) bool {
	return p.Incremental != nil && p.Incremental.Column == name && name != ""
}

func (p Pipeline) validateHash(v validator, c declaredColumn) {
	if c.Hash == "" || !v.at("hash").oneOf(c.Hash, []string{SHA256}) {
		return
	}
	if c.parsedType != nil && !c.parsedType.HoldsHash() {
		v.at("type").fail("A hash is %d hex digits, which %s cannot hold. Use String or FixedString(%[1]d).",
			record.HashLength, c.Type)
	}
	if p.isIncrementalColumn(c.Name) {
		v.at("hash").fail("This is the incremental column, whose greatest value is stored as the watermark. " +
			"Remove hash, or let incremental name another column.")
	}
	path, err := p.Dataset.parsePath(c.PathText())
	names, whole := path.Names()
	fieldsAreUnknown := err == nil && len(names) == 0 && !whole
	if fieldsAreUnknown && c.Reads(FromRecord) && p.Infer != nil && len(p.Infer.Exclude) == 0 {
		v.at("path").given("infer").fail("infer cannot tell which fields this path hashes, and would store them " +
			"as they are. List them in infer's exclude.")
	}
}

// validateHashesStayHidden refuses a column that would store the plain value of one that is hashed.
func (p Pipeline) validateHashesStayHidden(top validator) {
	for _, hashed := range p.Columns {
		if hashed.Hash == "" {
			continue
		}
		for i, c := range p.Columns {
			holdsValue := p.holdsValueOf(c, hashed) || p.holdsRecordsOf(c, hashed)
			if c.Hash == "" && holdsValue {
				top.column(i, c).given(columnSettings...).fail("It could store the plain value that column %q hashes. "+
					"Let both name just the fields that are wanted, with no modifier or wildcard, or hash it too.",
					hashed.Name)
			}
		}
	}
}

// holdsValueOf reports whether a column reads what another does, or something around that.
func (p Pipeline) holdsValueOf(c, other Column) bool {
	origin := cmp.Or(other.From, FromRecord)
	if !c.Reads(origin) || !other.Reads(origin) {
		return false
	}
	if origin == FromKey || c.Field() == other.Field() {
		return true
	}
	dataset := p.Dataset
	if origin == FromParent && p.Explode == "" && len(p.Parents) > 0 {
		dataset = p.Parents[len(p.Parents)-1].Dataset
	}
	return origin != FromParameter && dataset.encloses(c.PathText(), other.PathText())
}

// holdsRecordsOf reports whether a column reaches, from the page or the record that is exploded, the value that
// another finds in the records.
func (p Pipeline) holdsRecordsOf(c, other Column) bool {
	d, explodes := p.Dataset, p.Explode != ""
	switch {
	case explodes && c.Reads(FromParent):
		return other.Reads(FromRecord) && d.encloses(c.PathText(), p.Explode, other.PathText())
	case !c.Reads(FromPage):
		return false
	case other.Reads(FromKey):
		return d.encloses(c.PathText(), d.RecordsPath)
	case explodes && other.Reads(FromRecord):
		return d.encloses(c.PathText(), d.RecordsPath, p.Explode, other.PathText())
	}
	inExploded := explodes && other.Reads(FromParent)
	inRecords := inExploded || other.Reads(FromRecord)
	return inRecords && d.encloses(c.PathText(), d.RecordsPath, other.PathText())
}

// encloses reports whether what the outer path finds may hold what the inner one does. The inner path may be given in
// parts, each of which starts in the records that the part before it finds.
func (d Dataset) encloses(outerPath string, innerPath ...string) bool {
	var inner jsonpath.Route
	for i, text := range innerPath {
		part, err := d.parsePath(text)
		switch {
		case err != nil:
			return false
		case i == 0:
			inner = part.Route()
		default:
			inner = inner.Then(part.Route())
		}
	}
	outer, err := d.parsePath(outerPath)
	return err == nil && outer.Route().Encloses(inner)
}

// parsePath reads a path into the dataset's responses.
func (d Dataset) parsePath(text string) (jsonpath.Path, error) {
	path, err := jsonpath.Parse(text)
	if d.Format == XML {
		path = path.ForXML()
	}
	return path, err
}

// validateExpression covers a column's sql. What the expression means is left to ClickHouse.
func (p Pipeline) validateExpression(v validator, c Column) {
	if strings.TrimSpace(c.SQL) == "" {
		v.fail(`The expression is empty. Write one such as "price * quantity".`)
	}
	if p.isIncrementalColumn(c.Name) {
		v.fail("This is the incremental column, which must be read from the source. " +
			"Let incremental name the column that it is computed from.")
	}
	readsSource := slices.ContainsFunc(p.Columns, func(other Column) bool { return other.SQL == "" })
	if !readsSource && !p.Infers() {
		v.given(columnSettings...).fail("No column reads the source, so there is nothing to compute from. " +
			"Declare one, or add an infer block.")
	}
}

func (p Pipeline) validateRenames(top validator) {
	for i, c := range p.Columns {
		if c.RenamedFrom == "" {
			continue
		}
		v := top.column(i, c).at("renamed_from")
		sharesIt := func(other Column) bool { return other.RenamedFrom == c.RenamedFrom }
		isRenamedToo := func(other Column) bool { return other.Name == c.RenamedFrom && other.RenamedFrom != "" }
		switch {
		case c.RenamedFrom == c.Name:
			v.fail("That is the column's own name. Write the name that it had, or remove renamed_from.")
		case slices.ContainsFunc(p.Columns[:i], sharesIt):
			v.fail("An earlier column also takes the values of %q, and only one can.", c.RenamedFrom)
		case slices.ContainsFunc(p.Columns, isRenamedToo):
			v.fail("Column %q has a renamed_from too, so the table could not show which renaming is done. "+
				"Rename one column at a time, and remove its renamed_from before the next.", c.RenamedFrom)
		}
	}
}
