package rest

import (
	"context"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
)

// checkFailure refuses a page that reports a failure under a status of 200, beside its records or in their place.
func checkFailure(_ context.Context, r *reader, s *step) error {
	const fix = "If that passes with time, add retry_when; if it is how the pages end, add empty_when"
	page := s.page
	if page.Excused {
		return nil
	}
	if r.history.firstWasBareList && page.BodyIsObject() && page.Stop == nil {
		return page.Response.ContentError("it is an object, where the first page was a list of records", fix)
	}
	if page.Sent() > 0 {
		return page.CheckErrorBesideRecords()
	}
	if s.before.IsComplete() || page.StopNamesCause() || page.SaysNoMore() {
		return nil
	}
	field := page.Failure().Error.Path
	if field == "" && r.history.firstWasSound {
		// Anything in a field for errors counts, since the first page had nothing there.
		field = detect.FailureField(gjson.ParseBytes(page.Envelope()))
	}
	if field == "" || page.StopWatches(field) {
		return nil
	}
	return page.Response.ContentError(fmt.Sprintf("it has no records, and its %q reports a failure", field), fix)
}
