package httpclient

import (
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/secret"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/weburl"
)

// Response is an answer with its body read, decompressed and in UTF-8.
type Response struct {
	Method string
	// RequestURL is the URL that was asked, and URL the one that answered after any redirects.
	RequestURL, URL *url.URL
	Status          int
	Header          http.Header
	// Redirects holds, for a login, the headers of the redirects from the origin that was asked, the latest first.
	Redirects []http.Header
	// Body lasts until Release.
	Body []byte
	// CharsetDeclared is set if the dataset, a header or a byte order mark named the body's encoding.
	CharsetDeclared bool
	// Download is set if the body must be read in chunks. Body is then only its start, and must outlast the reading.
	Download *Download
	// EndsWithConnection is set if the body has no length and no last chunk, so that a cut looks like its end.
	EndsWithConnection bool
	// File is the name that the body has in a zip, if it came from one.
	File string

	buffer     *buffer
	memory     *reservation
	secrets    *secret.Store
	authorship authorship
	// confidential is set if no message may quote the response. See WithConfidentialBodies.
	confidential bool
}

// Release ends the use of the body. The other fields stay valid.
func (r *Response) Release() {
	r.buffer.release()
	r.buffer, r.Body = nil, nil
	// This comes last, so that the body is garbage by the time that another takes its room.
	r.memory.release()
}

// ConvertBody replaces the body with what convert appends to dst. After an error the body is unchanged.
func (r *Response) ConvertBody(convert func(dst, body []byte) ([]byte, error)) error {
	// To outgrow a large buffer would take more than twice its memory.
	converted := newBuffer(len(r.Body) + len(r.Body)/4)
	text, err := convert(converted.bytes, r.Body)
	if err != nil {
		converted.release()
		return err
	}
	converted.bytes = text
	r.buffer.release()
	r.buffer, r.Body = converted, text
	if len(text) > 1<<largestBufferBits {
		// The source and what the conversion built are several times the result, and would set the collector's pace.
		debug.FreeOSMemory()
	}
	return nil
}

// Succeeded reports whether the status is 2xx.
func (r *Response) Succeeded() bool { return r.Status/100 == 2 }

// Request names the request that was answered, redacted.
func (r *Response) Request() string { return r.Method + " " + r.requestURI() }

// Summary names the request and its status, to start a message with.
func (r *Response) Summary() string {
	text := strings.TrimSpace(fmt.Sprintf("%s returned %d %s", r.Request(), r.Status, http.StatusText(r.Status)))
	if origin := weburl.Origin(r.URL); origin != weburl.Origin(r.RequestURL) {
		text += fmt.Sprintf(" after a redirect to %s, which is sent no credentials", origin)
	}
	if r.File != "" {
		text += fmt.Sprintf(" with the file %q", r.File)
	}
	return text
}

// Excerpt returns the start of some text of the response, redacted, for a message.
func (r *Response) Excerpt(text string) string { return r.excerptIfAllowed([]byte(text)) }

// BodyExcerpt returns the start of the body, redacted, for a message.
func (r *Response) BodyExcerpt() string { return r.excerptIfAllowed(r.Body) }

func (r *Response) excerptIfAllowed(text []byte) string {
	if r.confidential {
		return withheldExcerpt
	}
	return r.excerpt(text)
}

// ContentError is the error for a response that came whole and will not do. problem says why, and fix what to change.
func (r *Response) ContentError(problem, fix string) error {
	return fmt.Errorf("%s, but %s. The body starts: %s\n%s", r.Summary(), problem, r.BodyExcerpt(), fix)
}

// StatusError is the error for a status other than success. It is marked for a retry if the status is transient.
func (r *Response) StatusError() error {
	err := fmt.Errorf("%s: %s", r.Summary(), r.BodyExcerpt())
	switch {
	case isThrottling(r.Status, r.Header):
		const advice = "To stay under the API's rate limit, set requests_per_second or lower max_concurrency"
		err = fmt.Errorf("%w\n%s", err, advice)
	case r.Status == http.StatusUnauthorized:
		err = fmt.Errorf("%w\nThe request was not authorized: %w", err, ErrUnauthorized)
	case r.Status == http.StatusForbidden:
		err = fmt.Errorf("%w\nCheck that the linked service's credentials may read this", err)
	case r.Status == http.StatusNotFound:
		err = fmt.Errorf("%w\nCheck base_url and relative_url", err)
	}
	return ClassifyStatus(err, r.Status, r.Header)
}
