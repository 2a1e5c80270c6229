package httpclient

import (
	"bytes"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// longestWait keeps an absurd header within a Duration; any deadline refuses it.
const longestWait = 100 * 365 * 24 * time.Hour

// backoffsPerPause makes a minute of the usual first backoff. GitHub asks for that long after a secondary limit.
const backoffsPerPause = 120

var (
	// limitMessage is how GitHub and Google tell a rate limit from a lack of rights, since both are a 403.
	limitMessage = regexp.MustCompile(`(?i)secondary rate limit|abuse detection|rate ?limit ?exceeded`)

	dateLayouts = []string{time.RFC1123, time.RFC1123Z, time.RFC850, time.ANSIC, time.RFC3339, "2006-01-02T15:04Z07:00"}
)

// isThrottling reports whether a response asks for fewer requests.
func isThrottling(status int, header http.Header) bool {
	if status == http.StatusForbidden {
		return header.Get("Retry-After") != "" || readQuotas(header).anySpent()
	}
	return status == http.StatusTooManyRequests
}

// askedWait is how long a response says to wait. Many APIs send a reset time with every
// response, so it counts only when the request was throttled and no quota is said to be left.
func askedWait(header http.Header, throttled bool) (time.Duration, bool) {
	for _, name := range []string{"Retry-After-Ms", "X-Ms-Retry-After-Ms"} {
		if wait, ok := parseWait(header.Get(name)+"ms", time.Time{}); ok {
			return wait, true
		}
	}
	if wait, ok := parseWait(header.Get("Retry-After"), serverTime(header)); ok {
		return wait, true
	}
	wait, ok := readQuotas(header).wait()
	return wait, ok && throttled
}

// markUnstatedLimit gives a Retry-After to a refusal whose body alone says that it is a rate limit.
func (c *Client) markUnstatedLimit(r *Response) {
	if r.Status != http.StatusForbidden && r.Status != http.StatusTooManyRequests {
		return
	}
	_, hasWait := askedWait(r.Header, true)
	// A plain 429 is retried soon enough by the usual backoff, unless it says that the main quota is not the cause.
	isUsual := r.Status == http.StatusTooManyRequests && !bytes.Contains(r.Body, []byte("secondary"))
	if !hasWait && !isUsual && limitMessage.Match(r.Body) {
		r.Header.Set("Retry-After", (backoffsPerPause * c.options.FirstBackoff).String())
	}
}

// serverTime is the server's own clock, which its dates are measured against.
func serverTime(header http.Header) time.Time {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		return date
	}
	return time.Now()
}

// parseWait reads seconds, a duration, a Unix time in seconds or milliseconds, or a date.
func parseWait(text string, now time.Time) (time.Duration, bool) {
	text = strings.TrimSpace(text)
	within := func(wait time.Duration) time.Duration { return min(max(wait, 0), longestWait) }
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 {
		if seconds > 1e12 {
			seconds /= 1000
		}
		if seconds > 1e9 {
			seconds -= float64(now.UnixMilli()) / 1000
		}
		return within(time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))), true
	}
	if wait, err := time.ParseDuration(text); err == nil {
		return within(wait), true
	}
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, text); err == nil {
			return within(date.Sub(now)), true
		}
	}
	return 0, false
}
