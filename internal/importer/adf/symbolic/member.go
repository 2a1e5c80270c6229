package symbolic

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/export"
)

// Member is one step of an access such as .name, ?.name or [0].
type Member struct {
	Key      Value
	Optional bool
}

// Members takes each step in turn.
func (t *Table) Members(v Value, steps []Member) (Value, error) {
	for _, m := range steps {
		next, err := t.member(v, m)
		if err != nil {
			return Value{}, err
		}
		v = next
	}
	return v, nil
}

func (t *Table) member(v Value, m Member) (Value, error) {
	if v.Kind == Structure && IsFixed(v.Text+m.Key.Text) {
		_, found := lookUp(export.Parse(v.Text), m.Key.Text)
		if !found.Exists() && !m.Optional {
			return Value{}, fmt.Errorf("it reads %q, which is not there", m.Key.Text)
		}
		return t.Constant(found), nil
	}
	whole, err := t.Code(v)
	if err != nil {
		return Value{}, err
	}
	owner, _ := t.Only(v.Text)
	part, err := t.step(owner, m.Key)
	if err != nil {
		return Value{}, err
	}
	part.Code = hclgen.Operand(whole) + part.Code
	if m.Optional {
		part.Code = "try(" + part.Code + ", null)"
	}
	derived, err := t.derive(part.Kind, part.Code)
	if err != nil || IsFixed(derived.Text) {
		return derived, err
	}
	return t.Of(part), nil
}

// step gives what is known of a member of owner. Its Code is the access alone.
func (t *Table) step(owner Hole, key Value) (Hole, error) {
	if key.Kind != Text || !IsFixed(key.Text) {
		code, err := t.Code(key)
		if key.Kind != Number {
			owner.Shape.Open()
			return Hole{Code: "[" + code + "]", Kind: Any}, err
		}
		return elementOf(owner, "["+code+"]"), err
	}
	// Data Factory finds a field in any case, and Terraform only as it is spelt.
	name, sample := lookUp(export.Parse(owner.Sample), key.Text)
	name, shape := owner.Shape.field(name)
	return Hole{Code: hclgen.Index(name), Kind: kindBySample(sample), Sample: sample.Raw, Shape: shape}, nil
}

// Element gives the hole for an element of list, which code names.
func (t *Table) Element(list Value, code string) Hole {
	if list.Span != nil {
		return Hole{Code: code, Kind: Number}
	}
	owner, single := t.Only(list.Text)
	if !single && IsFixed(list.Text) {
		owner.Sample = list.Text
	}
	return elementOf(owner, code)
}

func elementOf(list Hole, code string) Hole {
	element := Hole{Code: code, Kind: Any, Shape: list.Shape.element()}
	samples := export.Parse(list.Sample).Items()
	for _, sample := range samples {
		if sample.Type != samples[0].Type {
			return element
		}
	}
	if len(samples) > 0 {
		element.Kind, element.Sample = kindBySample(samples[0]), samples[0].Raw
	}
	return element
}

func kindBySample(sample export.Node) Kind {
	if kind := KindOf(sample); kind != Null {
		return kind
	}
	return Any
}

// lookUp finds a field in any case, or an element by its index, and gives the key as n spells it.
func lookUp(n export.Node, key string) (string, export.Node) {
	items := n.Items()
	if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(items) {
		return key, items[i]
	}
	for _, f := range n.Fields() {
		if strings.EqualFold(f.Name, key) {
			return f.Name, f.Node
		}
	}
	return key, export.Node{}
}
