package symbolic

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/dotnet"
)

// Now is the code for the present time. It is the same at plan and at apply, which timestamp() is not.
const Now = "plantimestamp()"

type timeFunction func(t *Table, args []Value) (Value, error)

var timeFunctions = map[string]timeFunction{
	"utcnow":           func(t *Table, args []Value) (Value, error) { return t.formatted(Now, args) },
	"formatdatetime":   onTime("%s"),
	"startofday":       onTime(`formatdate("YYYY-MM-DD'T'00:00:00Z", %s)`),
	"startofhour":      onTime(`formatdate("YYYY-MM-DD'T'hh:00:00Z", %s)`),
	"startofmonth":     onTime(`formatdate("YYYY-MM-01'T'00:00:00Z", %s)`),
	"adddays":          adding(units["day"]),
	"addhours":         adding(units["hour"]),
	"addminutes":       adding(units["minute"]),
	"addseconds":       adding(units["second"]),
	"addtotime":        shifting(1),
	"subtractfromtime": shifting(-1),
	"getfuturetime":    fromNow(shifting(1)),
	"getpasttime":      fromNow(shifting(-1)),
	"dayofmonth":       numberOf(`tonumber(formatdate("D", %s))`),
	"dayofweek":        numberOf(`index(["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"], formatdate("EEE", %s))`),
}

// unit is a length of time as a multiple of one that Terraform's timeadd knows.
type unit struct {
	factor int
	suffix string
}

var units = map[string]unit{
	"second": {1, "s"}, "minute": {1, "m"}, "hour": {1, "h"}, "day": {24, "h"}, "week": {168, "h"},
}

var errArguments = errors.New("a time function has the wrong number of arguments")

// onTime makes a function of a time and an optional format.
func onTime(hcl string) timeFunction {
	return func(t *Table, args []Value) (Value, error) {
		if len(args) == 0 {
			return Value{}, errArguments
		}
		instant, err := t.instantOf(args[0])
		if err != nil {
			return Value{}, err
		}
		return t.formatted(fmt.Sprintf(hcl, instant), args[1:])
	}
}

// numberOf makes a function that gives a part of a time.
func numberOf(hcl string) timeFunction {
	return func(t *Table, args []Value) (Value, error) {
		if len(args) != 1 {
			return Value{}, errArguments
		}
		instant, err := t.instantOf(args[0])
		if err != nil {
			return Value{}, err
		}
		return t.derive(Number, fmt.Sprintf(hcl, instant))
	}
}

// adding makes a function of a time, an amount and an optional format.
func adding(u unit) timeFunction {
	return func(t *Table, args []Value) (Value, error) {
		if len(args) < 2 {
			return Value{}, errArguments
		}
		amount, err := t.WholeNumber(args[1])
		if err != nil {
			return Value{}, err
		}
		duration := fmt.Sprintf(`"${%s * %d}%s"`, hclgen.Operand(amount), u.factor, u.suffix)
		if n, err := strconv.Atoi(amount); err == nil {
			duration = fmt.Sprintf(`"%d%s"`, n*u.factor, u.suffix)
		}
		add := onTime("timeadd(%s, " + strings.ReplaceAll(duration, "%", "%%") + ")")
		return add(t, append([]Value{args[0]}, args[2:]...))
	}
}

// shifting makes a function of a time, an amount, a unit and an optional format.
func shifting(sign int) timeFunction {
	return func(t *Table, args []Value) (Value, error) {
		if len(args) < 3 {
			return Value{}, errArguments
		}
		u, known := units[strings.ToLower(args[2].Text)]
		if !known {
			return Value{}, errors.New("it moves a time by a unit that has no fixed length, such as a month")
		}
		u.factor *= sign
		return adding(u)(t, append([]Value{args[0], args[1]}, args[3:]...))
	}
}

// fromNow gives function the present time as its first argument.
func fromNow(function timeFunction) timeFunction {
	return func(t *Table, args []Value) (Value, error) {
		return function(t, append([]Value{t.Time(Now)}, args...))
	}
}

func (t *Table) instantOf(v Value) (string, error) {
	if v.instant != "" {
		return v.instant, nil
	}
	code, err := t.Code(Value{Text: v.Text})
	if err != nil {
		return "", err
	}
	// Terraform reads only RFC 3339; Data Factory also takes a time without a zone, and a date.
	parsed, err := t.derive(Text, fmt.Sprintf(`try(timeadd(%s, "0s"), timeadd(%s, "0s"), timeadd(%s, "0s"))`,
		code, t.Template(v.Text+"Z"), t.Template(v.Text+"T00:00:00Z")))
	if err != nil {
		return "", errors.New("it reads a time that is not in ISO 8601")
	}
	return t.Code(parsed)
}

// Time spells the RFC 3339 time that code gives as Data Factory does by default.
func (t *Table) Time(code string) Value {
	v := t.Computed(Text, `formatdate("YYYY-MM-DD'T'hh:mm:ss.0000000Z", `+code+`)`)
	v.instant = code
	return v
}

func (t *Table) formatted(instant string, format []Value) (Value, error) {
	switch {
	case len(format) == 0:
		return t.Time(instant), nil
	case len(format) > 1 || !IsFixed(format[0].Text):
		return Value{}, errors.New("its time format is computed, or has a locale")
	}
	layout, err := dotnet.Formatdate(format[0].Text)
	if err != nil {
		return Value{}, err
	}
	return t.derive(Text, "formatdate("+hclgen.Quote(layout)+", "+instant+")")
}
