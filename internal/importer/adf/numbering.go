package adf

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/translator"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/naming"
)

var (
	countsRecords = regexp.MustCompile(`(?i)total|count|size|hits|found`)
	pageName      = regexp.MustCompile(
		`^(p|pg|.*pages?(number|num|no|nr|index)?|pagina|seite|.*offset|skip|start(at|index|row))$`)
	// pageSizeName matches the names that end as those of pages do, and are not.
	pageSizeName = regexp.MustCompile(`(per|max|total)pages?$|(time|zone|tz|utc|day|date|hour)offset$`)
)

func isPageName(name string) bool {
	plain := naming.Plain(name)
	return pageName.MatchString(plain) && !pageSizeName.MatchString(plain)
}

func isBelowOne(code string) bool { return code == "0" || strings.HasPrefix(code, "-") }

func (j *job) wholeNumber(text, setting string) string {
	code, err := j.holes.WholeNumber(symbolic.Value{Text: text})
	if err != nil {
		return j.unresolvedCode(setting, err)
	}
	return code
}

// countRange converts RANGE:start:end:step, whose end is inclusive, empty, or read from the response.
func (g *paging) countRange(in, param, start, end, step string) {
	j := g.job
	start = j.wholeNumber(start, "the start of RANGE")
	step = j.wholeNumber(cmp.Or(step, "1"), "the step of RANGE")
	if isBelowOne(step) {
		step = j.unresolvedCode("the step of RANGE", errors.New("pages are counted upwards"))
	}
	end = strings.TrimSpace(end)
	inResponse := translator.IsRooted(end) || headerPath.MatchString(end)
	endsAtRecords := countsRecords.MatchString(end) && !strings.Contains(strings.ToLower(end), "page")
	byRecords := inResponse && step != "1" && endsAtRecords
	if byRecords {
		g.begin("offset")
	} else {
		g.begin("page_number")
	}
	g.send(in, param)
	g.rule.Set("start", start)
	if step != "1" {
		g.rule.Set("step", step)
	}
	// Otherwise each number may name one record, whose own lists must not be taken for the records.
	under := g.nameOfHole(func(h symbolic.Hole) bool { return h.Placeholder == param })
	g.turnsPages = end == "" || inResponse || step != "1" || isPageName(param) || isPageName(under)
	switch {
	case end == "":
	case !inResponse:
		g.rule.Set("end", j.wholeNumber(end, "the end of RANGE"))
	case byRecords && (start == "0" || start == "1"):
		g.rule.Set("total_records_path", j.responsePath(end, "the end of RANGE"))
	case start == "1" && step == "1":
		g.rule.Set("total_pages_path", j.responsePath(end, "the end of RANGE"))
	default:
		g.rule.Remark("The RANGE ended at a number in the response that may not be a total, " +
			"so paging ends at the first empty page.")
	}
}

// countByLoop recognises a ForEach whose items are page numbers or offsets. Plain numbers from range()
// become numbered pages, which have no limit of 1,024; others stay iterations of one request each.
// inColumns has the holes that the copy's columns hold.
func (g *paging) countByLoop(inColumns string) {
	j := g.job
	if len(j.loops) == 0 {
		return
	}
	l := j.loops[len(j.loops)-1]
	usesItem := func(h symbolic.Hole) bool { return h.Code != "" && hclgen.Uses(h.Code, l.variable) }
	if !g.request.has(j.holes, usesItem) {
		return
	}
	name := g.nameOfHole(usesItem)
	isComputed := g.request.has(j.holes, func(h symbolic.Hole) bool { return usesItem(h) && h.Code != l.item.Code })
	if !isPageName(name) && !l.countsPagesOfResponse(isComputed) {
		return
	}
	g.turnsPages, g.loop = true, l
	needsItems := isComputed || len(l.filters) > 0 || j.holes.Has(inColumns, usesItem)
	if l.span == nil || needsItems || j.usesItem(l.items) {
		g.begin("none")
		g.rule.Remark("ForEach " + strconv.Quote(l.activity.Name) + " turns the pages, as the pipeline's iterations.")
		return
	}
	g.begin("page_number")
	g.send("placeholder", g.sendAsPlaceholder(l.item.Code, cmp.Or(name, "page")))
	g.rule.Set("start", l.span.Start)
	g.rule.Set("end", l.span.Last())
}

// countsPagesOfResponse reports whether the loop runs to a number of pages that a Web activity read.
// A plain count may also number the records themselves, as in item/1 to item/n.
func (l *loop) countsPagesOfResponse(isComputed bool) bool {
	if l.span == nil || !readsResponse(l.span.Count) {
		return false
	}
	count := strings.ToLower(strings.ReplaceAll(l.span.Count, requestType, ""))
	return isComputed || strings.Contains(count, "page")
}

// pinnedNumber matches a name and its fixed number or its hole, in a query, in JSON or in XML.
var pinnedNumber = regexp.MustCompile(
	`([\w$.%\[\]-]+)(?:=|"\s*:\s*"?|>)(\d+|[` + symbolic.HoleClass + `])(?:$|[&"<,}\s])`)

// pinPage recognises a request that names its one page. Without a rule that says so, a response that
// shows other pages would fail the run.
func (g *paging) pinPage(followedLinks bool) {
	r := g.request
	for _, m := range pinnedNumber.FindAllStringSubmatch(r.base+" "+r.relative+" "+r.body, -1) {
		name, number := m[1], g.job.holes.Example(m[2])
		if h, _ := g.job.holes.Only(m[2]); !isPageName(name) || h.IsSealed() {
			continue
		}
		g.begin("none")
		if isFirst := number == "0" || number == "1"; isFirst && followedLinks {
			g.rule.Note(g.job.task("The request fixes %s at the first page, so this loads that page alone. "+
				"If there are more, write a page_number, offset or link_header rule.", name))
		} else {
			g.rule.Remark("The request fixes " + name + ", so this loads that page alone.")
		}
		return
	}
}

var segmentBefore = regexp.MustCompile(`(\w+)/$`)

// nameOfHole gives the name, or the path segment, that a matching hole of the request stands under.
func (g *paging) nameOfHole(match func(symbolic.Hole) bool) string {
	for _, text := range g.request.texts() {
		for _, h := range g.job.holes.In(*text) {
			if !match(h.Hole) {
				continue
			}
			segment := strings.TrimSuffix(segmentBefore.FindString((*text)[:h.Offset]), "/")
			if name := cmp.Or(nameAt(*text, h.Offset), segment); name != "" {
				return name
			}
		}
	}
	return ""
}

// nameOf is nameOfHole for the holes with this code.
func (g *paging) nameOf(code string) string {
	return g.nameOfHole(func(h symbolic.Hole) bool { return h.Code == code })
}

// sendAsPlaceholder puts a placeholder where the request has holes with this code, and gives its name.
func (g *paging) sendAsPlaceholder(code, name string) string {
	param := g.parameters.claim(name)
	g.replace(code, g.job.holes.Placeholder(param))
	return param
}

// replace puts text where the request has holes with this code.
func (g *paging) replace(code, text string) {
	for _, part := range g.request.texts() {
		*part = g.job.holes.Refill(*part, func(h symbolic.Hole) string {
			if h.Code == code {
				return text
			}
			return g.job.holes.Mark(h)
		})
	}
}
