package record

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

func observed(t *testing.T, values []string) *Inference {
	t.Helper()
	in := &Inference{}
	for i, value := range values {
		if err := in.Observe([]byte(`{"v":`+value+`}`), Position{Row: uint64(i)}); err != nil {
			t.Fatal(err)
		}
	}
	return in
}

func never(string) bool { return false }

func TestInferredTypes(t *testing.T) {
	for values, want := range map[string]string{
		`1 -2`: "Int64", `1 null`: "Nullable(Int64)", `18446744073709551615`: "UInt64", `-1 18446744073709551615`: "Int128",
		`4 4.5`: "Decimal(38, 1)", `1.0`: "Decimal(38, 1)", `0.30000000000000004 1`: "Float64", `1e300`: "Float64",
		`0.30000000000000004 9007199254740993`: "Decimal(38, 17)", `1e300 9007199254740993`: "String",
		`true`: "Bool", `"007"`: "String", `"20200101"`: "String", `1 "a"`: "String", `{"a":1}`: "String", `null`: "Nullable(String)",
		`"2020-01-01"`: "Date32", `"2020-01-01T00:00:00Z"`: "DateTime64(3, 'UTC')", `"2020-01-01T00:00:00.1234+01:00"`: "DateTime64(6, 'UTC')",
		`"2020-01-01T00:00:00"`: "String", `"0001-01-01T00:00:00Z"`: "String", `"2020-01-01" "2020-01-01T00:00:00Z"`: "String",
		`["a"] []`: "Array(String)", `[1,null]`: "Array(Nullable(Int64))", `[]`: "String", `[1,"1"]`: "String", `[[1]]`: "String", `[1] null`: "Nullable(String)",
	} {
		if got := observed(t, strings.Fields(values)).Columns(nil, never)[0].Type.String(); got != want {
			t.Errorf("%s: got %s, want %s", values, got, want)
		}
	}
}

func TestLaterRunsWidenAndNeverNarrow(t *testing.T) {
	for _, c := range [][3]string{
		{"Int64", `1.25`, "Decimal(38, 2)"}, {"Decimal(38, 2)", `1`, "Decimal(38, 2)"}, {"Nullable(Int64)", `1`, "Nullable(Int64)"},
		{"Int64", `null`, "Nullable(Int64)"}, {"String", `1`, "String"}, {"Float64", `1.5`, "Float64"}, {"Float64", `9007199254740993`, "String"},
		{"Int64", `18446744073709551615`, "Int128"}, {"Int128", `1`, "Int128"}, {"Decimal(76, 0)", `1`, "Decimal(76, 0)"},
		{"DateTime64(6, 'UTC')", `"2020-01-01T00:00:00Z"`, "DateTime64(6, 'UTC')"}, {"Array(Int64)", `[0.5]`, "Array(Decimal(38, 1))"},
		{"Array(String)", `[]`, "Array(String)"}, {"Array(String)", `null`, "Nullable(String)"}, {"UInt8", `"a"`, "UInt8"},
	} {
		earlier := []Column{{Name: "v", Type: mustType(t, c[0])}}
		if got := observed(t, []string{c[1]}).Columns(earlier, never)[0].Type.String(); got != c[2] {
			t.Errorf("%s and %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestInferredTypesHoldEveryValue(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pool := strings.Fields(`0 -1 7 1.5 1.0 1e3 1e-7 1e30 1e80 1e300 5e-324 0.30000000000000004 9007199254740993 18446744073709551615
		-9223372036854775809 123456789012345678901234567890123456789.5 null null true "a" "" "2020-01-01" "1899-01-01" "2020-01-01T00:00:00Z"
		"2299-01-01T00:00:00Z" "2020-01-01T00:00:00.123456789Z" [] [1] [1.5,null] [1e300] ["a"] [true] [{}] {}`)
	for range 5000 {
		start := random.IntN(len(pool))
		values := make([]string, 2+random.IntN(3))
		for i := range values {
			values[i] = pool[(start+random.IntN(1+random.IntN(12)))%len(pool)]
		}
		whole, first, rest := observed(t, values).Columns(nil, never), observed(t, values[:1]), observed(t, values[1:])
		widened := rest.Columns(first.Columns(nil, never), never)
		if err := rest.Merge(first); err != nil || rest.Columns(nil, never)[0].Type.String() != whole[0].Type.String() {
			t.Fatalf("%s: the type depends on who saw what", values)
		}
		for i, value := range values {
			if _, err := encode(whole[0], value); err != nil {
				t.Fatalf("%s: %s does not hold %s: %v", values, whole[0].Type, value, err)
			}
			if _, err := encode(widened[0], value); err != nil && i > 0 {
				t.Fatalf("%s: widened to %s, which does not hold %s: %v", values, widened[0].Type, value, err)
			}
		}
	}
}

func TestColumnsAreInOrderOfAppearance(t *testing.T) {
	got := new(Inference).Suggest([]string{`{"id":1,"a.b":"x"}`, `{"z":true,"id":2}`}, true)
	want := []Inferred{{"id", "id", "Int64"}, {"a.b", `a\.b`, "Nullable(String)"}, {"z", "z", "Nullable(Bool)"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := new(Inference).Suggest([]string{`"a"`}, false); !slices.Equal(got, []Inferred{{"value", "@this", "String"}}) {
		t.Errorf("got %v", got)
	}
}

func TestFieldsThatAreDataAreRefused(t *testing.T) {
	var in Inference
	for i := range maxInferredColumns + 1 {
		if err := in.Observe(fmt.Appendf(nil, `{"%d":1}`, i), Position{}); (err != nil) != (i == maxInferredColumns) {
			t.Fatalf("field %d: %v", i, err)
		}
	}
}

// FuzzInference requires that the type inferred from two values hold both, as JSON and as cells.
func FuzzInference(f *testing.F) {
	f.Add(`1.5`, `9007199254740993`)
	f.Add(`"1,25"`, `""`)
	f.Add(`"1e-3"`, `"TRUE"`)
	f.Add(`"2020-01-01T00:00:00.1234+01:00"`, `"2299-01-01T00:00:00Z"`)
	f.Add(`[1,null]`, `[1e30]`)
	f.Fuzz(func(t *testing.T, first, second string) {
		values := []string{strings.Trim(first, " \t\r\n"), strings.Trim(second, " \t\r\n")}
		if !jsonpath.Valid([]byte(values[0])) || !jsonpath.Valid([]byte(values[1])) {
			return
		}
		expectInferredTypeHolds(t, NotCSV, values)
		if values[0][0] == '"' && values[1][0] == '"' {
			expectInferredTypeHolds(t, DecimalPoint, values)
			expectInferredTypeHolds(t, DecimalComma, values)
		}
	})
}

func expectInferredTypeHolds(t *testing.T, style CSVStyle, values []string) {
	t.Helper()
	in := Inference{CSV: style}
	for _, value := range values {
		if err := in.Observe([]byte(`{"v":`+value+`}`), Position{}); err != nil {
			t.Fatal(err)
		}
	}
	column := Column{Type: in.Columns(nil, never)[0].Type, CSV: style}
	for _, value := range values {
		if _, err := encode(column, value); err != nil {
			t.Errorf("%s in style %d does not hold %s: %v", column.Type, style, value, err)
		}
	}
}
