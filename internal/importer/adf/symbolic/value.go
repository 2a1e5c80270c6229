package symbolic

import (
	"errors"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/export"
)

// Kind is the type of a value.
type Kind int

// The kinds of value.
const (
	Text Kind = iota
	Number
	Bool
	Null
	Structure // an array or an object
	Any       // known only to Terraform
)

// Value is what an expression comes to.
type Value struct {
	Kind Kind
	// Text is what Data Factory's string() would give, with holes.
	Text string
	// Span is set for the result of range().
	Span *Span
	// instant is code for the RFC 3339 time that Text spells, if it came from a time function.
	instant string
}

// MaxLength bounds expressions that double their result at each step.
const MaxLength = 1 << 18

// ErrTooLong is the error for a value past MaxLength.
var ErrTooLong = errors.New("its value is over 256 KiB long")

// Literal takes text from the export, whose own private-use characters must not pass for holes.
func (t *Table) Literal(text string) Value {
	return Value{Text: holePattern.ReplaceAllStringFunc(text, func(char string) string {
		return t.Mark(Hole{Code: hclgen.Quote(char)})
	})}
}

// Constant takes a JSON value from the export.
func (t *Table) Constant(n export.Node) Value {
	v := t.Literal(n.String())
	switch n.Type {
	case gjson.Number:
		v.Text = n.Raw
	case gjson.JSON:
		v = t.Literal(n.Get("@ugly").Raw)
	}
	v.Kind = KindOf(n)
	return v
}

// KindOf gives the kind of a JSON value, which is Null if it is missing.
func KindOf(n export.Node) Kind {
	switch n.Type {
	case gjson.Number:
		return Number
	case gjson.True, gjson.False:
		return Bool
	case gjson.Null:
		return Null
	case gjson.JSON:
		return Structure
	}
	return Text
}

// Of is the value that consists of one hole.
func (t *Table) Of(h Hole) Value { return Value{Kind: h.Kind, Text: t.Mark(h)} }

// Computed is the value of code that Terraform works out.
func (t *Table) Computed(kind Kind, code string) Value { return t.Of(Hole{Kind: kind, Code: code}) }

// derive is Computed, but works the code out at once where it can.
func (t *Table) derive(kind Kind, code string) (Value, error) {
	if len(code) > MaxLength {
		return Value{}, ErrTooLong
	}
	json, err := hclgen.Fold(code)
	if err != nil || json == "" {
		return t.Computed(kind, code), err
	}
	return t.Constant(export.Parse(json)), nil
}

// AsText gives v as it reads inside a string.
func (t *Table) AsText(v Value) string {
	if h, single := t.Only(v.Text); single && v.Kind == Structure {
		return t.Mark(Hole{Code: "jsonencode(" + h.Code + ")", Shape: h.Shape, encodes: v.Text})
	}
	return v.Text
}

// Join gives the text of the parts, one after another.
func (t *Table) Join(parts []Value) Value {
	var joined Value
	for _, part := range parts {
		text := t.AsText(part)
		if text == "" {
			continue
		}
		if joined.Text == "" {
			joined.instant = part.instant
		} else {
			joined.instant = ""
		}
		joined.Text += text
	}
	return joined
}
