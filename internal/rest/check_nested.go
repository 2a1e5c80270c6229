package rest

import (
	"context"
	"fmt"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// checkNestedList refuses a page with a record whose exploded list says that it is only the start of a longer one.
func checkNestedList(_ context.Context, r *reader, s *step) error {
	page := s.page
	if r.nestedList == nil || page.Len() == 0 {
		return nil
	}
	// If the page is one record, the list is what the pagination pages through.
	if r.source.dataset.Pagination != nil && page.Len() == 1 && r.pagesThroughNestedList(page) {
		return nil
	}
	index, hint := r.nestedList.FindCut(page.Page)
	if !hint.Found() {
		return nil
	}
	return fmt.Errorf("record %d of %s has only a part of the list at %q: beside it, %q is %s.\n"+
		"Ask the API for longer lists, or read them as a dataset of their own, with this one as its parent. "+
		"To load the parts as they are, write explode = %q",
		index+1, page.Request(), r.read.Explode, hint.Path, page.Response.Excerpt(hint.Text), r.read.Explode+asItIs)
}

// asItIs ends an explode path whose lists may be cut. To gjson it changes nothing.
const asItIs = "|@this"

func (r *reader) pagesThroughNestedList(page *response.Page) bool {
	if page.Find(r.source.parser.RecordsPath()).IsObject() {
		return true
	}
	holder, _, isNested := strings.Cut(response.TrimRoot(r.read.Explode), ".")
	return isNested && strings.Contains(r.rule.Path, holder+".")
}

// newNestedList returns the checker of a pipeline's explode path, or nil if there is nothing to check.
func newNestedList(explode string, isXML bool) (*detect.NestedList, error) {
	if explode == "" || strings.HasSuffix(explode, asItIs) {
		return nil, nil
	}
	path, err := jsonpath.Parse(explode)
	if isXML {
		path = path.ForXML()
	}
	return detect.NewNestedList(path), err
}
