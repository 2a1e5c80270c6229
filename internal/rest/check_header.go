package rest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// checkLaterHeader refuses a CSV page, or a file of a zip or a job, that has no header where the first had one, or is
// another kind of file. Its first row would be taken for names, and the others would go to no column.
func checkLaterHeader(_ context.Context, r *reader, s *step) error {
	first, names := *r.read.firstHeader, s.page.Fields()
	if len(first) == 0 || len(names) == 0 {
		return nil
	}
	isKnown := func(name string) bool {
		return slices.ContainsFunc(first, func(known string) bool { return strings.EqualFold(known, name) })
	}
	if slices.ContainsFunc(names, isKnown) {
		return nil
	}
	problem := fmt.Sprintf("its first line has none of the names in the first header, such as %q", first[0])
	if len(names) != len(first) {
		return s.page.Response.ContentError(problem, "All pages and files must be parts of one table. "+
			"Ask the API for that table alone")
	}
	return s.page.Response.ContentError(problem, "If only the first page or file has a header, name the fields in "+
		"csv.columns, and drop that one line with a skip_when on the pipeline")
}

// noteHeader keeps the names of the first CSV page or part that has any.
func (r *reader) noteHeader(page *response.Page) {
	if r.source.parser.Traits().IsTable && len(*r.read.firstHeader) == 0 {
		*r.read.firstHeader = slices.Clone(page.Fields())
	}
}
