package response

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
)

// Failure returns what the page's envelope says against its records. It leaves out a field that fail_when tests,
// since the user has then said which of its values are failures.
func (p *Page) Failure() detect.Failure {
	if p.document == nil {
		return detect.Failure{}
	}
	if p.failure == nil {
		p.failure = new(p.readFailure())
		for _, hint := range []*detect.Hint{&p.failure.Error, &p.failure.Partial} {
			if testsPath(p.parser.failWhen, hint.Path) {
				*hint = detect.Hint{}
			}
		}
	}
	return *p.failure
}

func (p *Page) readFailure() detect.Failure {
	envelope := p.document.Envelope()
	if !p.parser.RecordsAreRoot() {
		return detect.ReadFailure(envelope, p.parser.records.text)
	}
	if p.parser.Traits().IsTable || !p.BodyIsObject() {
		return detect.Failure{}
	}
	found := detect.BareError(envelope)
	if found.Found() && p.document.Len() > 1 && shareAField(p.document.Record(0), envelope) {
		// The lines are a log of errors.
		return detect.Failure{}
	}
	return detect.Failure{Error: found}
}

func shareAField(record, object []byte) bool {
	fields := gjson.ParseBytes(record).Map()
	for name := range gjson.ParseBytes(object).Map() {
		if _, isShared := fields[name]; isShared {
			return true
		}
	}
	return false
}

// stopExpects reports whether the page meets a stop_when that tests the field of an error.
func (p *Page) stopExpects(field detect.Hint) bool {
	return p.Stop != nil && strings.HasPrefix(TrimRoot(p.Stop.Settings().Path), field.Path)
}

// isExpectedBareError reports whether the whole body is an error, and is how stop_when says that the pages end.
func (p *Page) isExpectedBareError() bool {
	if !p.parser.RecordsAreRoot() || !p.Failure().Error.Found() || p.document.Len() > 1 {
		return false
	}
	return p.stopExpects(p.Failure().Error) || p.StopNamesCause()
}

// CheckErrorBesideRecords refuses a page that reports an error, unless stop_when expects that.
func (p *Page) CheckErrorBesideRecords() error {
	field := p.Failure().Error
	if !field.Found() || p.stopExpects(field) {
		return nil
	}
	harm := "the records beside it may be incomplete"
	if p.parser.RecordsAreRoot() {
		harm = "it has an error in place of a record"
	}
	problem := fmt.Sprintf("its %q is %s, so %s", field.Path, p.Response.Excerpt(field.Text), harm)
	return p.Response.ContentError(problem, "If that passes with time, add retry_when. "+sayWhichValuesFail(field))
}

func sayWhichValuesFail(field detect.Hint) string {
	return fmt.Sprintf("If it is harmless, say which values are not in a fail_when with path = %q", field.Path)
}

// checkFinished has a response asked for again if it says that its work is not done, or is only partly done.
func checkFinished(p *Page) error {
	r := p.Response
	if r.Status == http.StatusAccepted {
		err := fmt.Errorf("%s, so the answer is not ready: %s\nIf the API needs longer, raise max_retries on the "+
			"linked service. If the request starts an export, use a job block", r.Summary(), r.BodyExcerpt())
		return httpclient.Retryable(err, r.Header, false)
	}
	if partial := p.Failure().Partial; partial.Found() && r.Succeeded() {
		err := r.ContentError(fmt.Sprintf("it says that it is partial (%q is %s)", partial.Path, partial.Text),
			"Narrow the request, or ask for smaller pages. "+sayWhichValuesFail(partial))
		return httpclient.Retryable(err, r.Header, false)
	}
	return nil
}
