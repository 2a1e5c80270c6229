package response

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/condition"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonvalue"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
)

// StopWatches reports whether a stop_when condition tests the value at a path.
func (p *Page) StopWatches(path string) bool { return testsPath(p.parser.stopWhen, path) }

func testsPath(conditions []*condition.Condition, path string) bool {
	return path != "" && slices.ContainsFunc(conditions, func(c *condition.Condition) bool {
		return TrimRoot(c.Settings().Path) == path
	})
}

// StopNamesCause reports whether the page meets a stop_when that is too specific to be met by an outage.
func (p *Page) StopNamesCause() bool {
	return p.Stop != nil && specificityOf(p.Stop.Settings()) >= byCode
}

// IsPlainlyEmpty reports whether an excused response is a success that only lacks records, as Google's last pages do.
// Otherwise it is a refusal, or a message in place of a page.
func (p *Page) IsPlainlyEmpty() bool {
	if !p.Response.Succeeded() || p.Response.Status == http.StatusAccepted || p.Failure().Error.Found() {
		return false
	}
	hasList := p.document != nil && !p.parser.RecordsAreRoot() && p.document.Missing() == nil
	return hasList || p.EmptyWhen == nil || specificityOf(p.EmptyWhen.Settings()) != byCode
}

// SaysNoMore reports whether the response says in words that there are no more records.
func (p *Page) SaysNoMore() bool {
	return p.document != nil && detect.SaysNoMore(p.document.Envelope())
}

// MoreFlag returns the field by which the page says that more follows: one that is known by its name,
// or else a boolean that stop_when watches and that has the other value.
func (p *Page) MoreFlag() detect.Hint {
	if more := p.Hints().More; more.Found() {
		return more
	}
	for _, c := range p.parser.stopWhen {
		stop := c.Settings()
		if stop.Equals == nil || detect.IsFailureFlag(stop.Path) {
			continue
		}
		text := jsonvalue.Text(c.Find(p.Subject()))
		if pair := strings.ToLower(text + " " + *stop.Equals); pair == "true false" || pair == "false true" {
			return detect.Hint{Path: stop.Path, Text: text}
		}
	}
	return detect.Hint{}
}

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
