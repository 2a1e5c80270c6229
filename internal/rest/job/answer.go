package job

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/condition"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonvalue"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/format"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/weburl"
)

// answer is a response to the start or to a poll.
type answer struct {
	response *httpclient.Response
	// subject has no document unless the body is JSON or XML.
	subject condition.Response
	paths   *paths
	isCut   bool
}

func (r *Runner) parseAnswer(received *httpclient.Response) answer {
	document, isXML, err := format.ParseJSONOrXML(received)
	a := answer{
		response: received, paths: &r.forJSON,
		isCut:   format.StartsLikeJSON(received.Body) && format.IsTruncated(err),
		subject: condition.Response{Status: received.Status, Header: received.Header, Body: received.Body},
	}
	if isXML {
		a.paths = &r.forXML
	}
	if isXML && err == nil && document.Get(jsonpath.Field("html")).Exists() {
		// A proxy's page may be well-formed, and is still no status.
		document.Release()
		return a
	}
	a.subject.Document = document
	return a
}

func (a answer) release() {
	if a.subject.Document != nil {
		a.subject.Document.Release()
	}
	a.response.Release()
}

// firstMet returns the first condition that the answer meets, or nil. A failed request meets only one that names its
// status, and what is no document has no missing fields.
func (a answer) firstMet(conditions []*condition.Condition) *condition.Condition {
	for _, c := range conditions {
		settings := c.Settings()
		fitsStatus := a.response.Succeeded() || settings.Status != 0
		fitsBody := a.subject.Document != nil || settings.Is == "" || c.Find(a.subject).Exists()
		if fitsStatus && fitsBody && c.MetByResponse(a.subject) {
			return c
		}
	}
	return nil
}

// status is what is kept of an answer.
type status struct {
	isDone bool
	// description is a sentence that quotes the answer, and state the end of a progress line.
	description, state string
	// askedWait is the server's Retry-After, if asksToWait is set.
	askedWait  time.Duration
	asksToWait bool
	// url is the one that answered.
	url *url.URL
}

func (a answer) status() status {
	s := status{url: a.response.URL, description: a.response.Summary() + ": " + a.response.BodyExcerpt()}
	s.askedWait, s.asksToWait = a.response.AskedWait()
	return s
}

// resolve makes a link absolute if it starts at the root. Any other relative one goes after base_url.
func (s status) resolve(text string) string {
	link, err := weburl.Parse(text)
	if err != nil || !strings.HasPrefix(text, "/") {
		return text
	}
	return s.url.ResolveReference(link).String()
}

func withoutQuery(link string) string {
	before, _, _ := strings.Cut(link, "?")
	return before
}

func (j *job) checkFailure(a answer) error {
	if c := a.firstMet(a.paths.failWhen); c != nil {
		return fmt.Errorf("it failed (%s). %s", c, a.status().description)
	}
	return nil
}

func (j *job) takeStart(a answer) error {
	if !a.response.Succeeded() {
		return a.response.StatusError()
	}
	id := a.paths.id.Find(a.subject)
	if id.Type == gjson.String || id.Type == gjson.Number {
		j.result.ID = strings.Clone(strings.TrimSpace(jsonvalue.Text(id)))
	}
	if j.result.ID != "" {
		j.last = a.status()
		return nil
	}
	if err := j.checkFailure(a); err != nil {
		return err
	}
	return a.response.ContentError(fmt.Sprintf("id_path %q finds no id in it", j.runner.settings.IDPath),
		`Correct job.id_path. It reads JSON, XML, or a header as in "header:Location"`)
}

func (j *job) takeStatus(a answer) error {
	if a.isCut && a.response.Succeeded() {
		err := a.response.ContentError("its body is cut short", "Check job.status_url")
		return httpclient.Retryable(err, a.response.Header, false)
	}
	if err := j.checkFailure(a); err != nil {
		return err
	}
	isDone := a.firstMet(a.paths.doneWhen) != nil
	if !isDone && !a.response.Succeeded() {
		return a.response.StatusError()
	}
	j.last = a.status()
	j.last.isDone, j.last.state = isDone, describeState(a, a.paths.doneWhen[0])
	if !isDone {
		return nil
	}
	listsFiles := j.runner.settings.URLPath != ""
	if err := a.checkWhole(listsFiles); err != nil || !listsFiles {
		return err
	}
	return j.takeURLs(a)
}

// checkWhole refuses the status of a finished job that reports an error, or that has more files than it lists.
func (a answer) checkWhole(listsFiles bool) error {
	if a.subject.Document == nil {
		return nil
	}
	body := a.subject.Document.Body()
	hint := detect.ErrorIn(body)
	// A count of what remains is more likely a quota.
	more := detect.ReadHints(detect.Surroundings{Envelope: body}).More
	if isFlag := more.Number == 0; listsFiles && isFlag {
		hint = cmp.Or(hint, more)
	}
	if !hint.Found() || a.isTested(hint.Path) {
		return nil
	}
	return a.response.ContentError(
		fmt.Sprintf("its %q is %s, so the export may be incomplete", hint.Path, a.response.Excerpt(hint.Text)),
		fmt.Sprintf("If it is harmless, say which values are not in a fail_when of the job with path = %q", hint.Path))
}

// isTested reports whether a condition tests a field or a part of it. The user has then said what its values mean.
func (a answer) isTested(path string) bool {
	return slices.ContainsFunc(slices.Concat(a.paths.failWhen, a.paths.doneWhen), func(c *condition.Condition) bool {
		return strings.HasPrefix(response.TrimRoot(c.Settings().Path)+".", path+".")
	})
}

// describeState shows what a condition sees, so that a wrong path shows while the job runs.
func describeState(a answer, done *condition.Condition) string {
	path := done.Settings().Path
	if path == "" || done.ReadsWholeBody() {
		return ""
	}
	value := done.Find(a.subject)
	if !value.Exists() {
		return fmt.Sprintf(": its status has no %q", path)
	}
	return fmt.Sprintf(": its %q is %s", path, a.response.Excerpt(withoutQuery(jsonvalue.Text(value))))
}

// takeURLs takes null and an empty list for an export that has no files.
func (j *job) takeURLs(a answer) error {
	path := j.runner.settings.URLPath
	found := a.paths.urls.Find(a.subject)
	links := found.Array()
	isNoLink := func(link gjson.Result) bool {
		return link.Type != gjson.Number && strings.TrimSpace(link.Str) == ""
	}
	if !found.Exists() || slices.ContainsFunc(links, isNoLink) || len(links) < countElements(a, path) {
		return a.response.ContentError(fmt.Sprintf("url_path %q finds no URL in it, nor a list of them", path),
			`Correct job.url_path. In a list of objects, name the field as in "files.#.url"`)
	}
	seen := map[string]bool{}
	for _, link := range links {
		text := j.last.resolve(strings.Clone(strings.TrimSpace(jsonvalue.Text(link))))
		if !seen[text] {
			j.result.URLs = append(j.result.URLs, text)
		}
		seen[text] = true
	}
	return nil
}

// countElements counts the list that a path such as files.#.url goes through, since gjson drops those that lack the
// field. It is 0 for any other path.
func countElements(a answer, path string) int {
	list, _, goesThroughList := strings.Cut(path, "#.")
	if !goesThroughList || a.subject.Document == nil {
		return 0
	}
	return int(gjson.GetBytes(a.subject.Document.Body(), list+"#").Int())
}
