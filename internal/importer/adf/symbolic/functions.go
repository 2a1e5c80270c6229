package symbolic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/weburl"
)

// signature is a function's name, in lower case, and its number of arguments.
type signature struct {
	name  string
	arity int
}

// translation writes a function in HCL, with $0, $1 and $2 for its arguments.
type translation struct {
	kind Kind
	hcl  string
}

var translations = map[signature]translation{
	{"add", 2}:    {Number, "$0 + $1"},
	{"sub", 2}:    {Number, "$0 - $1"},
	{"mul", 2}:    {Number, "$0 * $1"},
	{"div", 2}:    {Number, "($0 - $0 % $1) / $1"},
	{"mod", 2}:    {Number, "$0 % $1"},
	{"min", 2}:    {Number, "min($0, $1)"},
	{"max", 2}:    {Number, "max($0, $1)"},
	{"int", 1}:    {Number, "tonumber($0)"},
	{"float", 1}:  {Number, "tonumber($0)"},
	{"length", 1}: {Number, "length($0)"},

	{"bool", 1}:            {Bool, `contains(["true", "1"], lower($0))`},
	{"empty", 1}:           {Bool, "try(length($0), 0) == 0"},
	{"equals", 2}:          {Bool, "$0 == $1"},
	{"not", 1}:             {Bool, "!$0"},
	{"and", 2}:             {Bool, "$0 && $1"},
	{"or", 2}:              {Bool, "$0 || $1"},
	{"greater", 2}:         {Bool, "$0 > $1"},
	{"greaterorequals", 2}: {Bool, "$0 >= $1"},
	{"less", 2}:            {Bool, "$0 < $1"},
	{"lessorequals", 2}:    {Bool, "$0 <= $1"},
	{"startswith", 2}:      {Bool, "startswith(lower($0), lower($1))"},
	{"endswith", 2}:        {Bool, "endswith(lower($0), lower($1))"},
	// Text, an array and an object each contain in their own way.
	{"contains", 2}: {Bool, "try(strcontains($0, $1), contains($0, $1), can($0[$1]))"},

	{"if", 3}:       {Any, "$0 ? $1 : $2"},
	{"coalesce", 2}: {Any, "$0 != null ? $0 : $1"},
	{"last", 1}:     {Any, "reverse($0)[0]"},

	{"tolower", 1}:   {Text, "lower($0)"},
	{"toupper", 1}:   {Text, "upper($0)"},
	{"trim", 1}:      {Text, "trimspace($0)"},
	{"substring", 2}: {Text, "substr($0, $1, -1)"},
	{"substring", 3}: {Text, "substr($0, $1, $2)"},
	{"join", 2}:      {Text, "join($1, $0)"},
	{"base64", 1}:    {Text, "base64encode($0)"},
	// Terraform's replace would take "/x/" for a regular expression.
	{"replace", 3}: {Text, "join($2, split($1, $0))"},

	{"split", 2}: {Structure, "split($1, $0)"},
	{"json", 1}:  {Structure, "jsondecode($0)"},
	{"array", 1}: {Structure, "[$0]"},
	{"union", 2}: {Structure, "try(distinct(concat($0, $1)), merge($0, $1))"},
}

// Call works out one of Data Factory's functions, whose name is in lower case.
func (t *Table) Call(name string, args []Value) (Value, error) {
	if function, found := timeFunctions[name]; found {
		return function(t, args)
	}
	isStructure := func(v Value) bool { return v.Kind == Structure }
	switch {
	case name == "concat" && !slices.ContainsFunc(args, isStructure):
		return t.Join(args), nil
	case name == "createarray":
		return t.array(args), nil
	case name == "range" && len(args) == 2:
		return t.numberRange(args[0], args[1])
	case name == "first" && len(args) == 1:
		return t.member(args[0], Member{Key: Value{Kind: Number, Text: "0"}})
	}
	called := signature{name, len(args)}
	if v, done := t.callOnText(called, args); done {
		return v, nil
	}
	return t.translate(called, args)
}

// callOnText works out the calls that need no code, though their arguments may have holes.
func (t *Table) callOnText(called signature, args []Value) (Value, bool) {
	switch called {
	case signature{"string", 1}:
		return t.Join(args), true
	case signature{"int", 1}:
		h, _ := t.Only(args[0].Text)
		return Value{Kind: Number, Text: args[0].Text}, args[0].Kind == Number || h.Kind == Number
	case signature{"bool", 1}:
		return args[0], args[0].Kind == Bool
	case signature{"json", 1}:
		return t.decoded(args[0])
	case signature{"trim", 1}:
		return Value{Text: strings.TrimSpace(args[0].Text)}, t.Has(args[0].Text, Hole.IsSealed)
	case signature{"encodeuricomponent", 1}, signature{"uricomponent", 1}:
		return t.encodeURIComponent(args[0]), true
	case signature{"if", 3}:
		if args[0].Text == "true" {
			return args[1], true
		}
		return args[2], args[0].Text == "false"
	case signature{"replace", 3}:
		return t.replace(args[0].Text, args[1].Text, t.AsText(args[2]))
	}
	return Value{}, false
}

// decoded works out json() of a value that may be a structure already, as after string().
func (t *Table) decoded(v Value) (Value, bool) {
	h, single := t.Only(v.Text)
	switch {
	case !single || h.IsSealed() || h.URLEncoded:
		return Value{}, false
	case h.encodes != "":
		return Value{Kind: Structure, Text: h.encodes}, true
	case h.Kind == Structure:
		return v, true
	case h.Kind == Any && h.Sample == "":
		h.Code = fmt.Sprintf("try(jsondecode(%s), %[1]s)", h.Code)
		h.Output = Output{}
		return t.Of(h), true
	}
	return Value{}, false
}

// replace works if every place where old can occur in text is known already.
func (t *Table) replace(text, old, with string) (Value, bool) {
	placesAreKnown := old != "" && IsFixed(old) && t.All(text, Hole.IsSealed)
	if !placesAreKnown || strings.Count(text, old)*len(with) > MaxLength {
		return Value{}, false
	}
	return Value{Text: strings.ReplaceAll(text, old, with)}, true
}

func (t *Table) array(items []Value) Value {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = t.JSON(item)
	}
	return Value{Kind: Structure, Text: "[" + strings.Join(texts, ",") + "]"}
}

func (t *Table) encodeURIComponent(v Value) Value {
	text := fixedRuns.ReplaceAllStringFunc(t.AsText(v), weburl.EscapeQuery)
	return Value{Text: t.Refill(text, func(h Hole) string {
		h.Code = h.encodedCode()
		h.jsonEscaped = false
		h.URLEncoded = h.Kind != Number
		return t.Mark(h)
	})}
}

func (t *Table) translate(called signature, args []Value) (Value, error) {
	function, known := translations[called]
	if !known {
		return Value{}, unknownFunction(called)
	}
	if called.name == "replace" && strings.Count(args[0].Text, args[1].Text)*len(args[2].Text) > MaxLength {
		return Value{}, ErrTooLong
	}
	var pairs []string
	for i, arg := range args {
		code, err := t.Code(arg)
		if err != nil {
			return Value{}, err
		}
		if called.name == "equals" && t.comparesAsText(arg, args[1-i]) {
			code = "tostring(" + code + ")"
		}
		if h, _ := t.Only(arg.Text); slices.Contains([]string{"join", "last", "union"}, called.name) && i == 0 {
			h.Shape.Open()
		}
		// An argument that stands alone in a call needs no parentheses of its own.
		n := "$" + strconv.Itoa(i)
		pairs = append(pairs, "("+n+")", "("+code+")", n, hclgen.Operand(code))
	}
	return t.derive(function.kind, strings.NewReplacer(pairs...).Replace(function.hcl))
}

// comparesAsText reports whether v must become text to be compared with other.
// Terraform holds values of different types to be unequal.
func (t *Table) comparesAsText(v, other Value) bool {
	h, _ := t.Only(v.Text)
	if v.Kind == Text {
		return h.Kind == Number || h.Kind == Bool
	}
	// The fields of a Lookup's rows are declared as text.
	otherHole, _ := t.Only(other.Text)
	isScalar := v.Kind == Number || v.Kind == Bool
	return isScalar && otherHole.Shape != nil
}

func unknownFunction(called signature) error {
	for known := range translations {
		if known.name == called.name {
			return fmt.Errorf("%s() is not converted with %d arguments", called.name, called.arity)
		}
	}
	return fmt.Errorf("%s() is not converted here", called.name)
}
