package adf

import (
	"errors"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/flow"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
)

// untilLoop is an Until around the copy. Its values are worked out for any one turn, with holes for
// what the turn starts with and for what its activities give. The code of those holes is not HCL that
// Terraform can run: until.go turns them into pagination, and outsideUntil removes the rest.
type untilLoop struct {
	activity *flow.Activity
	// variables gives the name of the variable that each code stands for, as it is when a turn starts.
	variables map[string]string
	// fields gives the path in the turn's response that each code stands for.
	fields map[string]string
}

// The roots of the code of those holes.
const (
	turnVariables = "turn_variables"
	turnResults   = "turn_results"
)

// inUntil gives the job as it works out one turn of the innermost Until around the copy, if there is one.
func (j *job) inUntil() *job {
	lineage := j.activity.Lineage()
	i := slices.IndexFunc(lineage, func(a *flow.Activity) bool { return a.Kind() == flow.Until })
	if i < 0 {
		return j
	}
	inside := *j
	inside.until = &untilLoop{activity: lineage[i], variables: map[string]string{}, fields: map[string]string{}}
	return &inside
}

// holds reports whether a runs in every turn. A nil loop holds nothing.
func (u *untilLoop) holds(a *flow.Activity) bool {
	return u != nil && a.Run == u.activity.Run && a.IsInside(u.activity)
}

// sets reports whether the loop changes a variable that user reads in it.
func (u *untilLoop) sets(variable string, user *flow.Activity) bool {
	return u.holds(user) && slices.ContainsFunc(user.Run.Setters(variable), u.holds)
}

func changesEachTurn(h symbolic.Hole) bool { return usesTurnVariable(h) || usesTurnResult(h) }

func usesTurnVariable(h symbolic.Hole) bool {
	return h.Code != "" && hclgen.Uses(h.Code, turnVariables)
}

func usesTurnResult(h symbolic.Hole) bool { return h.Code != "" && hclgen.Uses(h.Code, turnResults) }

// variableInTurn gives a variable as user reads it. The Until itself reads it at the end of a turn.
func (j *job) variableInTurn(name string, user *flow.Activity) (symbolic.Value, error) {
	earlier := slices.DeleteFunc(user.Run.Setters(name), func(setter *flow.Activity) bool {
		hasRun := user == j.until.activity || user.WaitsFor(setter)
		return !j.until.holds(setter) || !hasRun
	})
	atStart := func() (symbolic.Value, error) {
		code := turnVariables + "[" + hclgen.Quote(strings.ToLower(name)) + "]"
		j.until.variables[code] = name
		// As a number it passes through int() and string() unchanged, and so does a cursor.
		return j.holes.Computed(symbolic.Number, code), nil
	}
	return j.lastValue(reading{name: name, user: user, initial: atStart}, earlier)
}

// turnResult gives a field of what an activity gave in this turn. A Web activity asks for the copy's
// page once more, and a Lookup reads back what the copy wrote.
func (j *job) turnResult(a *flow.Activity, members access) symbolic.Value {
	code := turnResults + "[" + hclgen.Quote(a.Name+" "+printable(members.path())) + "]"
	first := strings.ToLower(members.key(0))
	switch {
	case len(members) == 0 || !symbolic.IsFixed(members.path()):
	case a.Kind() == flow.Web && first == "adfwebactivityresponseheaders":
		j.until.fields[code] = "Headers." + members.key(1)
	case a.Kind() == flow.Web:
		j.until.fields[code] = members.path()
	case a.Kind() == flow.Lookup && first == "firstrow" && len(members) > 1 && j.readsBack(a):
		j.until.fields[code] = members[1:].path()
	}
	return j.holes.Computed(symbolic.Any, code)
}

// readsBack reports whether a Lookup reads the response as the copy wrote it, with no mapping between.
func (j *job) readsBack(lookup *flow.Activity) bool {
	return !j.hasMappings() && lookup.Settings().At("source").Kind() == "jsonsource"
}

// outsideUntil stands a variable in for each part of text that changes from turn to turn.
func (j *job) outsideUntil(text, setting string) string {
	return j.holes.Refill(text, func(h symbolic.Hole) string {
		if changesEachTurn(h) {
			return j.unresolved(setting, errors.New("it changes in each turn of an Until")).Text
		}
		return j.holes.Mark(h)
	})
}
