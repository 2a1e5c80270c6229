package convert

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/fieldpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// Run is what the columns with from = "run" show.
type Run struct {
	ID        string
	StartedAt time.Time
}

// Mapping says where each column's value is found.
type Mapping struct {
	Columns []record.Column
	// Inputs goes by column.
	Inputs []Input

	pipeline config.Pipeline
	// outer is walked over each record of a page. Under explode, inner is walked over each element,
	// and explode is the index of the array's path in outer.
	outer, inner *jsonpath.Shape
	explode      int
	// fromOuter and fromInner hold, for each leading path of the shape, the column that it feeds.
	fromOuter, fromInner []int
	// fromKey holds the columns that read a record's key, and trimmed those whose values need trim.
	fromKey, trimmed []int
	rules            *FieldRules
	filter           filter
}

// Input is where one column's value comes from.
type Input struct {
	// From and Path are the column's settings, with their defaults filled in.
	From, Path string
	// constant is the value for the whole run, if there is one.
	constant []byte
	// inPage finds the value in a response, and inRecord in a record or its parent.
	inPage   response.Path
	inRecord jsonpath.Path

	// Inferred is set if the column is not declared.
	Inferred bool
	// flattened is set if an object here has columns for its members, and withheld is what to cut from any other.
	flattened bool
	withheld  *fieldpath.Set
}

// fromValue marks the input of a column with a constant value.
const fromValue = "value"

// ColumnIndex returns the index of the column with a name, or -1.
func ColumnIndex(columns []record.Column, name string) int {
	return slices.IndexFunc(columns, func(c record.Column) bool { return c.Name == name })
}

// Declared returns those of a valid pipeline's declared columns that are filled from the source.
func Declared(p config.Pipeline) (columns []record.Column) {
	looksUpKeys := p.MatchesByKey() || p.Mode == config.Append
	for _, c := range p.Columns {
		if c.SQL != "" {
			continue
		}
		t, _ := record.ParseType(c.Type) // Validation has parsed it.
		columns = append(columns, record.Column{
			Name: c.Name, Type: t, Format: c.Format, Default: cmp.Or(c.Value, c.Default), NullIf: c.NullIf,
			XML: p.Dataset.Format == config.XML, CSV: csvStyleOf(p, c), Hashed: c.Hash != "",
			Matched: looksUpKeys && slices.Contains(p.Key, c.Name),
		})
	}
	return columns
}

// Settings returns a column's block, or the one that inference stands for.
func Settings(p config.Pipeline, column string) config.Column {
	if i := slices.IndexFunc(p.Columns, func(c config.Column) bool { return c.Name == column }); i >= 0 {
		return p.Columns[i]
	}
	return config.Column{Name: column}
}

// NewMapping maps each column as its block says or, if it has none, to the field that it is named after.
// The declared columns come first.
func NewMapping(p config.Pipeline, columns []record.Column, run Run) (*Mapping, error) {
	filter, err := newFilter(p)
	if err != nil {
		return nil, err
	}
	m := &Mapping{
		Columns: columns, Inputs: make([]Input, len(columns)), pipeline: p, rules: NewFieldRules(p), filter: filter,
	}
	explodes := p.Explode != ""
	var outer, inner []jsonpath.Path
	for i, column := range columns {
		input, err := m.newInput(column, run)
		if err != nil {
			return nil, err
		}
		m.Inputs[i] = input
		if input.trims() {
			m.trimmed = append(m.trimmed, i)
		}
		switch {
		case input.From == config.FromKey:
			m.fromKey = append(m.fromKey, i)
		case input.From == config.FromRecord && explodes:
			inner = append(inner, input.inRecord)
			m.fromInner = append(m.fromInner, i)
		case input.From == config.FromRecord, input.From == config.FromParent && explodes:
			outer = append(outer, input.inRecord)
			m.fromOuter = append(m.fromOuter, i)
		}
	}
	outer, inner = filter.addPaths(outer, inner)
	if explodes {
		path, err := fieldpath.Parse(p.Explode, p.Dataset.Format)
		if err != nil {
			return nil, err
		}
		m.explode = len(outer)
		outer = append(outer, path.ForList())
		m.inner = jsonpath.NewShape(inner)
	}
	m.outer = jsonpath.NewShape(outer)
	m.outer.ExpectPrefixesOf(fieldpath.InDataset(p)...)
	m.outer.Hide(fieldpath.HiddenElements(p)...)
	return m, nil
}

func (m *Mapping) newInput(column record.Column, run Run) (input Input, err error) {
	p := m.pipeline
	if !p.Declares(column.Name) {
		return m.rules.inferredInput(column), nil
	}
	c := Settings(p, column.Name)
	input = Input{From: cmp.Or(c.From, config.FromRecord), Path: cmp.Or(c.Path, c.Name)}
	path := c.PathText()
	switch {
	case c.Value != nil:
		input.From = fromValue
		input.constant = record.Literal(column.Type, *c.Value)
	case input.From == config.FromRun && input.Path == "id":
		input.constant = record.Literal(column.Type, run.ID)
	case input.From == config.FromRun:
		startedAt := run.StartedAt.UTC().Truncate(time.Millisecond)
		input.constant = record.Literal(column.Type, startedAt.Format(time.RFC3339Nano))
	case input.From == config.FromPage:
		input.inPage, err = response.ParsePath(path, p.Dataset.Format)
	case input.From == config.FromParent && p.Explode == "":
		input.inRecord, err = fieldpath.Parse(path, p.Parents[len(p.Parents)-1].Dataset.Format)
	case input.From == config.FromRecord, input.From == config.FromParent:
		input.inRecord, err = fieldpath.Parse(path, p.Dataset.Format)
	}
	return input, err
}

// Layout says what extraction must find in each page.
func (m *Mapping) Layout() extract.Layout {
	layout := extract.Layout{Shape: m.outer}
	if column, incremental := m.pipeline.WatermarkColumn(); incremental {
		if n := slices.Index(m.fromOuter, ColumnIndex(m.Columns, column.Name)); n >= 0 {
			layout.WatermarkInRecord = []int{n}
		}
	}
	for i, c := range m.Columns {
		if !slices.Contains(m.pipeline.Key, c.Name) {
			continue
		}
		layout.KeyHasName = layout.KeyHasName || m.Inputs[i].From == config.FromKey
		layout.KeyIsHashed = layout.KeyIsHashed || c.Hashed
		if n := slices.Index(m.fromOuter, i); n >= 0 {
			layout.KeyInRecord = append(layout.KeyInRecord, n)
		} else if m.Inputs[i].From == config.FromPage {
			layout.KeyInPage = append(layout.KeyInPage, m.Inputs[i].inPage)
		}
	}
	return layout
}

func (m *Mapping) explodes() bool { return m.inner != nil }

// fillShared sets the values that are the same for all the rows of a page.
func (m *Mapping) fillShared(values [][]byte, page *extract.Page) {
	if page.Shared != nil {
		copy(values, page.Shared)
		return
	}
	for i := range m.Inputs {
		switch input := &m.Inputs[i]; {
		case input.constant != nil:
			values[i] = input.constant
		case input.From == config.FromPage && page.Response != nil:
			values[i] = page.Response.Value(input.inPage)
		case input.From == config.FromParent && !m.explodes():
			values[i] = jsonpath.Raw(input.inRecord.Get(page.Read.Parent))
		case input.From == config.FromParameter:
			values[i] = nil
			if text, given := page.Read.Parameter(input.Path); given {
				values[i] = record.Literal(m.Columns[i].Type, text)
			}
		}
	}
}

var errNoArray = errors.New("it is not an array")

// elements yields the rows that a value at the explode path stands for. With an error it yields none.
func (m *Mapping) elements(value []byte) (iter.Seq[[]byte], error) {
	xml := m.pipeline.Dataset.Format == config.XML
	emptyElement := xml && string(value) == `""`
	switch {
	case value == nil || value[0] == 'n' || emptyElement:
		return slices.Values([][]byte(nil)), nil
	case value[0] == '[':
		return jsonpath.Elements(value), nil
	case value[0] == '{' || xml:
		return slices.Values([][]byte{value}), nil
	}
	return slices.Values([][]byte(nil)), errNoArray
}
