package adf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/flow"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
)

// loop is a ForEach around the copy.
type loop struct {
	activity *flow.Activity
	variable string        // of the for expression
	item     symbolic.Hole // what item() gives
	items    string        // code for the list
	span     *symbolic.Span
	// filters holds the code of what must be true of an item for the copy to run.
	filters []string
}

// enterContainers works out the ForEach, If and Switch activities around the copy. The outermost
// loops, as many as repeated says, become for_each.
func (j *job) enterContainers(repeated int) {
	j.loops, j.conditions, j.unconverted = nil, nil, nil
	for _, a := range slices.Backward(j.activity.Lineage()) {
		if a.Branch.Kind != flow.Always {
			j.enterBranch(a)
		}
		if a.Kind() == flow.ForEach {
			j.enterLoop(a, repeated)
		}
	}
}

func (j *job) enterLoop(forEach *flow.Activity, repeated int) {
	list := j.evaluate(forEach.Settings().At("items"), scope{activity: forEach, setting: "items"})
	items, err := j.holes.Code(list)
	if err == nil && list.Kind != symbolic.Structure && list.Kind != symbolic.Any {
		err = errors.New("it is not an array")
	}
	if err != nil {
		list = j.unresolved("items", err)
		items = j.holes.Template(list.Text)
	}
	l := &loop{activity: forEach, variable: "item", items: items, span: list.Span}
	if len(j.loops) > 0 {
		l.variable = fmt.Sprint("item", len(j.loops)+1)
	}
	switch {
	case len(j.loops) >= repeated:
		l.item = j.holes.Element(list, l.variable)
	case repeated == 1:
		l.item = j.holes.Element(list, "each.value")
	default:
		l.item = j.holes.Element(list, "each.value."+l.variable)
	}
	j.loops = append(j.loops, l)
}

// item works out item() for the activity that uses it.
func (j *job) item(user *flow.Activity) (symbolic.Value, error) {
	for _, a := range user.Lineage() {
		i := slices.IndexFunc(j.loops, func(l *loop) bool { return l.activity == a })
		isOwnList := a == user && a.Kind() == flow.ForEach
		if i >= 0 && !isOwnList {
			return j.holes.Of(j.loops[i].item), nil
		}
	}
	return symbolic.Value{}, errors.New("item() stands outside a ForEach")
}

// depthOf counts the loops from the outermost to the innermost that code depends on.
func (j *job) depthOf(code string) int {
	depth := 0
	for i, l := range j.loops {
		if hclgen.Uses(code, l.variable) {
			depth = i + 1
		}
	}
	return depth
}

// usesItem reports whether code depends on the item of a loop that becomes iterations.
func (j *job) usesItem(code string) bool { return code != "" && j.depthOf(code) > 0 }

// usesAnyItem is usesItem that also counts the loops that become for_each.
func (j *job) usesAnyItem(code string) bool { return j.usesItem(code) || hclgen.Uses(code, "each") }

// changesEachItem is usesItem for a hole.
func (j *job) changesEachItem(h symbolic.Hole) bool { return j.usesItem(h.Code) }

// changesWithinLoad reports whether a hole has different values in the requests of one run.
func (j *job) changesWithinLoad(h symbolic.Hole) bool {
	return j.changesEachItem(h) || changesEachTurn(h)
}

// repeatPerTable turns the loops that the table's name depends on into for_each, and reports whether any do.
func (j *job) repeatPerTable(table string) bool {
	repeated := j.depthOf(table)
	if repeated == 0 {
		return false
	}
	outer := j.loops[:repeated]
	outer[0].filters = append(slices.Clone(j.conditions), outer[0].filters...)
	if repeated == 1 {
		j.forEach = fmt.Sprintf("{ for item in %s : %s => item%s }", outer[0].items, table, outer[0].filter())
	} else {
		var items []hclgen.Pair
		for _, l := range outer {
			items = append(items, hclgen.Pair{Key: l.variable, Code: l.variable})
		}
		entry := hclgen.Object(
			hclgen.Pair{Key: "table", Code: table},
			hclgen.Pair{Key: "items", Code: hclgen.Object(items...)},
		)
		j.forEach = fmt.Sprintf("{ for entry in %s : entry.table => entry.items }", forEvery(outer, entry))
	}
	j.enterContainers(repeated)
	j.conditions = nil // They are part of forEach.
	return true
}

// filter is the end of the loop's for expression.
func (l *loop) filter() string {
	if len(l.filters) == 0 {
		return ""
	}
	return " if " + joinConditions(l.filters, " && ")
}

// forEvery is a list of element for each turn of the loops that it depends on, or "" if there are none.
func forEvery(loops []*loop, element string) string {
	depth := 0
	for _, l := range slices.Backward(loops) {
		if hclgen.Uses(element, l.variable) {
			element = fmt.Sprintf("[for %s in %s : %s%s]", l.variable, l.items, element, l.filter())
			depth++
		}
	}
	switch depth {
	case 0:
		return ""
	case 1:
		return element
	}
	return "flatten(" + element + ")"
}

var errOneService = errors.New("it differs for each item of the ForEach, but one load has one linked service")

// outsideLoops rids text of what loops change, for a setting that all requests of a run share.
func (j *job) outsideLoops(text, setting string) string {
	return j.holes.Refill(j.outsideUntil(text, setting), func(h symbolic.Hole) string {
		if j.changesEachItem(h) {
			return j.unresolved(setting, errOneService).Text
		}
		return j.holes.Mark(h)
	})
}
