package record

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"testing"
)

func TestCellsAreInferredExactly(t *testing.T) {
	for _, c := range []struct {
		style       CSVStyle
		cells, want string
	}{
		{DecimalPoint, "1|-20|0", "Int64"},
		{DecimalPoint, "1||2", "Nullable(Int64)"},
		{DecimalPoint, "1|2.50|1e-3", "Decimal(38, 3)"},
		{DecimalPoint, "true|FALSE|", "Nullable(Bool)"},
		{DecimalPoint, "2024-01-31|", "Nullable(Date32)"},
		{DecimalPoint, "a|", "String"},
		{DecimalPoint, "|", "String"},
		{DecimalPoint, "1|007", "String"},
		{DecimalPoint, "+4930123", "String"},
		{DecimalPoint, "12E3", "String"},
		{DecimalPoint, "1.", "String"},
		{DecimalPoint, "1,5", "String"},
		{DecimalComma, "1,25|3", "Decimal(38, 2)"},
		{DecimalComma, "1.234", "String"},
		{NotCSV, "1", "String"},
	} {
		var records []string
		for cell := range strings.SplitSeq(c.cells, "|") {
			records = append(records, `{"v":`+strconv.Quote(cell)+"}")
		}
		in := Inference{CSV: c.style}
		if got := in.Suggest(records, false)[0].Type; got != c.want {
			t.Errorf("%q in style %d: got %s, want %s", c.cells, c.style, got, c.want)
		}
	}
}

func TestACellGivesTheValueThatJSONWould(t *testing.T) {
	row := func(c Column, typeName, value string) ([]byte, error) {
		c.Type, _ = ParseType(typeName)
		block := NewBlock([]Column{c})
		if refusal := block.Add([][]byte{[]byte(value)}); refusal != nil {
			return nil, refusal.Reason
		}
		return block.AppendRow(nil, 0, []int{0}), nil
	}
	cells := Column{CSV: DecimalComma, Default: new("2.5")}
	for _, c := range []struct{ typeName, cell, json string }{
		{"Decimal(9, 2)", "-1,25", "-1.25"},
		{"Nullable(Float64)", "1,5e3", "1500"},
		{"Float64", "", "2.5"},
		{"String", "1,25", `"1,25"`},
		{"Array(Float64)", "[1.5, 2]", "[1.5,2]"},
	} {
		got, err := row(cells, c.typeName, strconv.Quote(c.cell))
		if want, _ := row(Column{}, c.typeName, c.json); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%q as %s: got %x and %v, want %x", c.cell, c.typeName, got, err, want)
		}
	}
	if _, err := row(cells, "Int64", `"1.000"`); !errors.Is(err, errPoint) {
		t.Errorf("a thousands separator gives %v", err)
	}
}

func TestAMapInACellHasTheSortedFormOfJSON(t *testing.T) {
	sorted := func(style CSVStyle, typeName, value string) []byte {
		block := NewBlock([]Column{{Type: mustType(t, typeName), CSV: style}})
		if refusal := block.Add([][]byte{[]byte(value)}); refusal != nil {
			t.Fatal(refusal.Reason)
		}
		return block.AppendSorted(nil, 0, []int{0})
	}
	for typeName, value := range map[string]string{
		"Map(String, Int8)":        `{"b":2,"a":1}`,
		"Array(Map(String, Int8))": `[{"b":2,"a":1}]`,
	} {
		got, want := sorted(DecimalPoint, typeName, strconv.Quote(value)), sorted(NotCSV, typeName, value)
		if !bytes.Equal(got, want) {
			t.Errorf("%s: got %x, want %x", typeName, got, want)
		}
	}
}
