package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// Conversion is SQL about a stored value whose type changes. Either expression may also fail on the server.
type Conversion struct {
	// Value is the value in the new type.
	Value string
	// Lost is true if Value does not equal the stored value.
	Lost string
}

// Conversion converts one of the retyped columns.
func (c Change) Conversion(column record.Column) Conversion {
	return c.convertValue(chsql.QuoteIdent(column.Name), column)
}

// Respells reports whether a retyped column turns fractions or times, which have several spellings, into text.
func (c Change) Respells(column record.Column) bool {
	from, err := record.ParseType(c.Stored(column.Name).Type)
	if err != nil || !column.Type.IsText() {
		return false
	}
	isFraction := from.IsNumber() && !from.IsInteger()
	return isFraction || hasTimeOfDay(from)
}

// OneSpelling is SQL for the text in a column that the change Respells. It is the same for two spellings of what was
// one value in the stored type.
func (c Change) OneSpelling(column record.Column) string {
	from, _ := record.ParseType(c.Stored(column.Name).Type) // Respells has parsed it.
	text := chsql.Cast(chsql.QuoteIdent(column.Name), "Nullable(String)")
	var value string
	switch {
	case hasTimeOfDay(from):
		zone := chsql.QuoteString(from.Zone().String())
		instant := "parseDateTime64BestEffortOrNull(" + text + ", 9, " + zone + ")"
		storedPrecision := fmt.Sprintf("Nullable(DateTime64(%d, 'UTC'))", from.Scale())
		value = "toString(" + chsql.Cast(instant, storedPrecision) + ")"
	case from.IsFloat():
		value = "toString(toFloat64OrNull(" + text + "))"
	default:
		value = withoutTrailingZeros(withoutExponent(text))
	}
	return chsql.Cast("ifNull("+value+", "+text+")", column.Type.String())
}

// withoutExponent writes out a numeral such as 1e2, if it is short enough for 38 digits on either side to hold it.
func withoutExponent(numeral string) string {
	const pattern = `'^-?[0-9]{1,18}([.][0-9]{1,18})?[eE][-+]?0?1?[0-9]$'`
	return fmt.Sprintf("if(match(%[1]s, %[2]s), toString(toDecimal256OrNull(%[1]s, 38)), %[1]s)", numeral, pattern)
}

func withoutTrailingZeros(numeral string) string {
	return `replaceRegexpOne(` + numeral + `, '^(-?[0-9]+)(?:([.][0-9]*[1-9])|[.])0*$', '\\1\\2')`
}

func hasTimeOfDay(t *record.Type) bool { return strings.Contains(t.String(), "DateTime") }

// OldValues returns, for each column that gets another name or type, its value as SQL over a row from before.
func (c Change) OldValues() map[string]string {
	values := map[string]string{}
	for _, rename := range c.Renamed {
		values[rename.To] = chsql.QuoteIdent(rename.From)
	}
	for _, column := range c.Retyped {
		values[column.Name] = c.convertValue(chsql.QuoteIdent(c.Stored(column.Name).Name), column).Value
	}
	return values
}

func (c Change) convertValue(value string, column record.Column) Conversion {
	if slices.Contains(c.Hashed, column.Name) {
		return toHash(value, column.Type)
	}
	storedType := c.Stored(column.Name).Type
	from, err := record.ParseType(storedType)
	if err != nil {
		return byCast(value, storedType, column.Type)
	}
	return convert(value, from, column.Type, column.Format)
}

func convert(value string, from, to *record.Type, format string) Conversion {
	if from.Element() != nil && to.Element() != nil {
		const element = chsql.Prefix + "element"
		each := convert(element, from.Element(), to.Element(), format)
		return Conversion{
			Value: chsql.Cast(fmt.Sprintf("arrayMap(%s -> %s, %s)", element, each.Value, value), to.String()),
			Lost:  fmt.Sprintf("arrayExists(%s -> %s, %s)", element, each.Lost, value),
		}
	}
	if to.IsText() {
		return toText(value, from, to)
	}
	conversion := convertScalar(value, from, to, format)
	if digits, bounded := to.WholeDigits(); bounded {
		// ClickHouse does not hold a Decimal to its precision.
		conversion.Lost += fmt.Sprintf(" OR match(%s, '[^.0-9][1-9][0-9]{%d}')", chsql.AsText(conversion.Value), digits)
	}
	return conversion
}

func convertScalar(value string, from, to *record.Type, format string) Conversion {
	hasEnum := from.IsEnum() || to.IsEnum()
	hasDigits := from.IsNumber() || from.IsText()
	switch {
	case to.IsTime() && !from.IsTime():
		return toTime(sourceText(value, from, to), to, format)
	case hasEnum, to.IsNumber() && hasDigits:
		return byText(sourceText(value, from, to), to)
	}
	return byCast(value, from.String(), to)
}

// toText spells a value as an API would: a composite as JSON, and a time by RFC 3339.
func toText(value string, from, to *record.Type) Conversion {
	switch {
	case from.IsComposite():
		value = "toJSONString(" + value + ")"
	case hasTimeOfDay(from):
		value = "concat(replaceOne(toString(" + value + ", 'UTC'), ' ', 'T'), 'Z')"
	}
	return byCast(value, from.String(), to)
}

// sourceText is a value as the source would have spelt it, where "" is null for a number or a time.
func sourceText(value string, from, to *record.Type) string {
	if from.IsText() && to.Nullable() && !to.IsEnum() {
		return "nullIf(toString(" + value + "), '')"
	}
	return "toString(" + value + ")"
}

// byCast counts a value as lost if casting it back gives another.
func byCast(value, fromType string, to *record.Type) Conversion {
	converted := "accurateCast(" + value + ", " + chsql.QuoteString(to.String()) + ")"
	if to.IsText() {
		// Text holds anything. This is never true, but makes the server try the conversion.
		return Conversion{converted, chsql.AsText(converted) + " = ''"}
	}
	return Conversion{converted, chsql.AsText(chsql.Cast(converted, fromType)) + " != " + chsql.AsText(value)}
}

// byText converts by way of text, which lets a decimal keep its digits, and an enum its name.
func byText(text string, to *record.Type) Conversion {
	converted := chsql.Cast(text, to.String())
	if to.IsNumber() {
		// Zeros at the end of a fraction are not lost.
		text = withoutTrailingZeros(text)
	}
	return Conversion{converted, chsql.AsText("toString("+converted+")") + " != " + chsql.AsText(text)}
}

// plainTime matches the spellings and years that ClickHouse is sure to read as a load would.
const plainTime = `^(19|20|21)[0-9]{2}-[0-9]{2}-[0-9]{2}` +
	`([T ]([01][0-9]|2[0-3])(:[0-5][0-9]){2}([.][0-9]{1,9})?(Z|[+-][0-9]{2}:?[0-9]{2})?)?$`

// toTime reads a text in the column's format. A cast would take any number for seconds or days.
func toTime(text string, to *record.Type, format string) Conversion {
	var instant, misread string
	zone := chsql.QuoteString(to.Zone().String())
	switch tick, isUnix := record.UnixTick(format); {
	case isUnix:
		nanos := fmt.Sprintf("accurateCast(%s, 'Nullable(Int128)') * %d", text, tick)
		instant = "fromUnixTimestamp64Nano(accurateCast(" + nanos + ", 'Nullable(Int64)'), " + zone + ")"
		misread = "false"
	case format == "" || strings.HasPrefix(format, "%Y-%m-%d"):
		instant = "parseDateTime64BestEffort(" + text + ", 9, " + zone + ")"
		misread = fmt.Sprintf("NOT match(%[1]s, '%[2]s') OR toString(toDate32(left(%[1]s, 10))) != left(%[1]s, 10)",
			text, plainTime)
	default:
		return Conversion{chsql.DefaultOf(to.String()), "isNotNull(" + text + ")"}
	}
	converted := chsql.Cast(instant, to.String())
	back := chsql.Cast(converted, "Nullable(DateTime64(9, "+zone+"))")
	return Conversion{converted, fmt.Sprintf("ifNull(%s OR %s != %s, false)", misread, back, instant)}
}
