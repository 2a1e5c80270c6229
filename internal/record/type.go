package record

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// kind is a family of types. The order matters: numbers come first, times are adjacent, and containers come last.
type kind uint8

const (
	kindInt kind = iota
	kindUInt
	kindDecimal
	kindFloat
	kindBool
	kindString
	kindFixedString
	kindUUID
	kindIPv4
	kindIPv6
	kindEnum
	kindDate
	kindDate32
	kindDateTime
	kindDateTime64
	kindJSON
	kindNullable
	kindLowCardinality
	kindArray
	kindMap
	kindTuple
)

// Type is a ClickHouse type that we can load.
type Type struct {
	kind kind
	name string
	// arguments are the canonical texts between the parentheses, for a type with no inner types.
	arguments []string
	// size is the bytes in a value of fixed width.
	size             int
	precision, scale int
	zone             *time.Location
	enum             map[string]int16
	inner            []*Type
	// names are a named tuple's.
	names []string
}

// String spells the type as ClickHouse does.
func (t *Type) String() string { return t.spell(false) }

// wireName is the type in which values are sent. The server builds the dictionary of a LowCardinality.
func (t *Type) wireName() string { return t.spell(true) }

// spell leaves out LowCardinality if plain is set.
func (t *Type) spell(plain bool) string {
	if plain && t.kind == kindLowCardinality {
		return t.inner[0].spell(plain)
	}
	arguments := slices.Clone(t.arguments)
	for i, inner := range t.inner {
		text := inner.spell(plain)
		if t.names != nil {
			text = elementName(t.names[i]) + " " + text
		}
		arguments = append(arguments, text)
	}
	if len(arguments) == 0 {
		return t.name
	}
	return t.name + "(" + strings.Join(arguments, ", ") + ")"
}

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func elementName(name string) string {
	if plainName.MatchString(name) && !strings.EqualFold(name, "null") {
		return name
	}
	return Quote(name, '`')
}

// Quote puts text between two marks, escaped as ClickHouse reads names and strings.
func Quote(text string, mark byte) string {
	var b strings.Builder
	b.WriteByte(mark)
	for _, c := range []byte(text) {
		switch {
		case c == mark || c == '\\':
			b.WriteByte('\\')
			b.WriteByte(c)
		case c < ' ':
			fmt.Fprintf(&b, `\x%02X`, c)
		default:
			b.WriteByte(c)
		}
	}
	b.WriteByte(mark)
	return b.String()
}

// scalar is the type beneath Nullable and LowCardinality.
func (t *Type) scalar() *Type {
	for t.kind == kindNullable || t.kind == kindLowCardinality {
		t = t.inner[0]
	}
	return t
}

// Nullable reports whether a value may be null.
func (t *Type) Nullable() bool {
	if t.kind == kindLowCardinality {
		return t.inner[0].kind == kindNullable
	}
	return t.kind == kindNullable
}

// Required is the type without its Nullable.
func (t *Type) Required() *Type {
	if t.Nullable() {
		return t.scalar()
	}
	return t
}

// OrNull is the Nullable form of a scalar type.
func (t *Type) OrNull() *Type { return MustParseType("Nullable(" + t.scalar().String() + ")") }

// IsTime reports whether values are dates or times.
func (t *Type) IsTime() bool {
	k := t.scalar().kind
	return k >= kindDate && k <= kindDateTime64
}

// IsNumber reports whether values are integers, decimals or floats.
func (t *Type) IsNumber() bool { return t.scalar().kind <= kindFloat }

// IsInteger reports whether the values are whole numbers.
func (t *Type) IsInteger() bool { return t.scalar().kind <= kindUInt }

// IsFloat reports whether values are binary floats.
func (t *Type) IsFloat() bool { return t.scalar().kind == kindFloat }

// IsText reports whether values are strings.
func (t *Type) IsText() bool {
	k := t.scalar().kind
	return k == kindString || k == kindFixedString
}

// HoldsJSON reports whether the JSON type occurs in the type. Its bytes are the server's own affair.
func (t *Type) HoldsJSON() bool {
	return t.kind == kindJSON || slices.ContainsFunc(t.inner, (*Type).HoldsJSON)
}

// Element is the type of an Array's elements, or nil for any other type.
func (t *Type) Element() *Type {
	if t.kind != kindArray {
		return nil
	}
	return t.inner[0]
}

// WholeDigits is how many digits a Decimal may have before its point.
func (t *Type) WholeDigits() (digits int, isDecimal bool) {
	t = t.scalar()
	return t.precision - t.scale, t.kind == kindDecimal
}

// Scale is how many digits a Decimal or a DateTime64 has after its point. It is 0 for any other type.
func (t *Type) Scale() int { return t.scalar().scale }

// Tick is the step between two values of a time type.
func (t *Type) Tick() time.Duration {
	t = t.scalar()
	if t.kind == kindDate || t.kind == kindDate32 {
		return 24 * time.Hour
	}
	return time.Duration(powers[9-t.scale])
}

// Zone is where a time without an offset is taken to be.
func (t *Type) Zone() *time.Location {
	if zone := t.scalar().zone; zone != nil {
		return zone
	}
	return time.UTC
}

// holdsBlank reports whether "" is a value of the type rather than a way to say null.
func (t *Type) holdsBlank() bool {
	_, named := t.scalar().enum[""]
	return named || t.IsText()
}

// IsEnum reports whether values are the names of an Enum.
func (t *Type) IsEnum() bool { return t.scalar().kind == kindEnum }

// IsComposite reports whether values are arrays or objects.
func (t *Type) IsComposite() bool {
	k := t.scalar().kind
	return k == kindJSON || k >= kindArray
}

func integerType(signed bool, bits int) *Type {
	if signed {
		return &Type{kind: kindInt, name: "Int" + strconv.Itoa(bits), size: bits / 8}
	}
	return &Type{kind: kindUInt, name: "UInt" + strconv.Itoa(bits), size: bits / 8}
}
