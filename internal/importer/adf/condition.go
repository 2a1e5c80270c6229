package adf

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/flow"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
)

// The code of the conditions that the export decides.
const (
	always = "true"
	never  = "false"
)

// enterBranch adds the condition under which the If or Switch around a runs it: as a filter of the
// innermost loop that it depends on, or else as a condition of the whole copy.
func (j *job) enterBranch(a *flow.Activity) {
	code, ok := j.branchCondition(a.Parent, a.Branch)
	// Terraform needs a count at plan, before it has read a data source.
	if !ok || j.isUnresolved(code) || readsResponse(code) {
		j.unconverted = append(j.unconverted, a.Parent)
		return
	}
	switch depth := j.depthOf(code); {
	case code == always:
	case depth > 0:
		j.loops[depth-1].filters = append(j.loops[depth-1].filters, code)
	default:
		j.conditions = append(j.conditions, code)
	}
}

func (j *job) branchCondition(container *flow.Activity, branch flow.Branch) (string, bool) {
	s := scope{activity: container, setting: "condition"}
	if branch.Kind == flow.WhenCase || branch.Kind == flow.WhenNoCase {
		return j.caseCondition(container, branch, j.evaluate(container.Settings().At("on"), s))
	}
	test := j.evaluate(container.Settings().At("expression"), s)
	if symbolic.IsFixed(test.Text) {
		holds, err := strconv.ParseBool(test.Text)
		return strconv.FormatBool(holds == (branch.Kind == flow.WhenTrue)), err == nil
	}
	code, err := j.holes.Code(test)
	if branch.Kind == flow.WhenFalse {
		code = "!" + hclgen.Operand(code)
	}
	return code, err == nil
}

func (j *job) caseCondition(container *flow.Activity, branch flow.Branch, on symbolic.Value) (string, bool) {
	cases := []string{branch.Case}
	if branch.Kind == flow.WhenNoCase {
		cases = nil
		for _, c := range container.Settings().At("cases").Items() {
			cases = append(cases, c.Text("value"))
		}
	}
	if symbolic.IsFixed(on.Text) {
		matches := slices.Contains(cases, on.Text)
		return strconv.FormatBool(matches == (branch.Kind == flow.WhenCase)), on.Kind != symbolic.Null
	}
	code, err := j.holes.Code(symbolic.Value{Text: on.Text})
	if err != nil || j.known.IsIn(j.holes, strings.Join(cases, " ")) {
		return "", false
	}
	if h, single := j.holes.Only(on.Text); single && h.Kind != symbolic.Text && h.Shape == nil {
		code = "tostring(" + code + ")"
	}
	for i, text := range cases {
		cases[i] = hclgen.Quote(text)
	}
	if branch.Kind == flow.WhenCase {
		return hclgen.Operand(code) + " == " + cases[0], true
	}
	return "!contains(" + hclgen.Tuple(cases...) + ", " + code + ")", true
}

func joinConditions(conditions []string, operator string) string {
	if len(conditions) == 1 {
		return conditions[0]
	}
	operands := make([]string, len(conditions))
	for i, code := range conditions {
		operands[i] = hclgen.Operand(code)
	}
	return strings.Join(operands, operator)
}

// runCondition is the code of what must be true for the copy's pipeline to exist. A filter may leave
// a loop with no item, and then nothing is loaded.
func (j *job) runCondition() string {
	conditions := slices.Clone(j.conditions)
	for _, l := range j.loops {
		if len(l.filters) == 0 || j.forEach != "" {
			continue
		}
		if kept := forEvery(j.loops, l.variable); !readsResponse(kept) {
			conditions = append(conditions, "length("+kept+") > 0")
		}
	}
	switch {
	case slices.Contains(conditions, never):
		return never
	case len(conditions) == 0:
		return always
	}
	return joinConditions(conditions, " && ")
}

// reportControlFlow notes what decided whether and how often the copy ran, and is not converted.
// pagingLoop is the Until that has become pagination, or nil.
func (j *job) reportControlFlow(b *hclgen.Block, pagingLoop *flow.Activity) {
	for _, a := range slices.Backward(j.activity.Lineage()) {
		if slices.Contains(j.unconverted, a) {
			b.Note(j.task("The condition of %s %q is not converted, so this always loads.", a.Text("type"), a.Name))
		}
		if a.Kind() == flow.Until && a != pagingLoop {
			b.Note(j.task("Until %q is not converted, so this reads one turn of it. "+
				"If it turns pages, write a pagination block instead.", a.Name))
		}
		if a.RunsOnFailure() {
			b.Note(j.task("%q ran only when another activity had failed or been skipped. This always loads.", a.Name))
		}
	}
	if readsResponse(j.forEach) {
		b.Note(j.task("Terraform must know for_each at plan, so apply the linked service of its data source first, " +
			"with -target."))
	}
}
