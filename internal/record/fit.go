package record

import (
	"fmt"
	"strconv"
)

// fit returns the type that holds every value seen.
func (e *evidence) fit() *Type { return MustParseType(e.fitName()) }

func (e *evidence) fitName() string {
	name := "String"
	timesFit := e.subsecond <= 6 || !e.pastNanoseconds
	switch {
	case e.families == booleans:
		name = "Bool"
	case e.families == numbers:
		name = e.numberName()
	case e.families == dates:
		name = "Date32"
	case e.families == instants && timesFit:
		name = fmt.Sprintf("DateTime64(%d, 'UTC')", max(3, (e.subsecond+2)/3*3))
	case e.families == arrays && !e.null && e.elements.uniform():
		return "Array(" + e.elements.fitName() + ")"
	}
	blankIsNull := e.blank && name != "String"
	if e.null || blankIsNull {
		return "Nullable(" + name + ")"
	}
	return name
}

// uniform reports whether elements are all of one family. With none at all, their type is anyone's guess.
func (e *evidence) uniform() bool {
	if e.families == numbers {
		return e.numberName() != "String"
	}
	return e.families == booleans || e.families == texts
}

// integerDigits is the most that a 64-bit integer has.
const integerDigits = 20

// floatPlaces is more decimal places than any Decimal has.
const floatPlaces = 400

// fitsDecimal is the most decimal places that are taken for a quantity rather than for a printed float.
const fitsDecimal = 9

func (e *evidence) numberName() string {
	whole := !e.hasPoint && e.places == 0
	switch {
	case whole && !e.notInt64:
		return "Int64"
	case whole && !e.notUInt64 && !e.negative:
		return "UInt64"
	case whole && e.wholeDigits <= 38:
		return "Int128"
	case e.places > fitsDecimal && !e.notFloat:
		return "Float64"
	case !whole && e.wholeDigits+e.places <= 38:
		return "Decimal(38, " + strconv.Itoa(e.places) + ")"
	case e.wholeDigits+e.places <= maxDecimalDigits:
		return "Decimal(76, " + strconv.Itoa(e.places) + ")"
	case !e.notFloat:
		return "Float64"
	}
	return "String"
}

// widen returns a type that holds every value seen and those of a stored column. It keeps a type that
// inference would not have chosen: someone else did.
func (e *evidence) widen(stored *Type) *Type {
	both, ok := implied(stored)
	if !ok {
		return stored
	}
	both.merge(e)
	if stored.scalar().kind == kindFloat && both.notFloat {
		both.families = texts
	}
	return both.fit()
}

// implied returns what a column's type says about its values, if inference gives that type.
func implied(t *Type) (e evidence, ok bool) {
	s := t.scalar()
	e = evidence{families: numbers, null: t.Nullable()}
	switch s.kind {
	case kindArray:
		elements, ok := implied(s.inner[0])
		if !ok {
			return e, false
		}
		e.families, e.elements = arrays, &elements
	case kindBool:
		e.families = booleans
	case kindDate32:
		e.families = dates
	case kindDateTime64:
		e.families, e.subsecond = instants, s.scale
	case kindFloat:
		e.hasPoint, e.places = true, floatPlaces
	case kindDecimal:
		e.hasPoint, e.notFloat, e.places = true, true, s.scale
		// How many digits are in use is not known, so room is kept for plenty. The table checks that they fit before
		// it changes.
		e.wholeDigits = min(integerDigits, s.precision-s.scale)
		if s.precision > 38 {
			e.wholeDigits = max(e.wholeDigits, 39-s.scale)
		}
	case kindInt, kindUInt:
		e.wholeDigits, e.notFloat = integerDigits, true
		e.negative = s.kind == kindInt
		e.notInt64, e.notUInt64 = s.name != "Int64", s.name != "UInt64"
	default:
		e.families = texts
	}
	return e, e.fit().String() == t.String()
}
