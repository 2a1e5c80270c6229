package httpclient

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

// transientError is a failure that another attempt may not meet.
type transientError struct {
	error
	// throttled is set if the API asked for fewer requests, which slows down every call to the service.
	throttled bool
	// wait is what the server asked for, if hasWait is set.
	wait    time.Duration
	hasWait bool
}

func (t *transientError) Unwrap() error { return t.error }

// askedPause is the wait that the server asked for, or zero.
func (t *transientError) askedPause() time.Duration {
	if t.hasWait {
		return t.wait
	}
	return 0
}

// Retryable marks a failed response as worth another attempt, after the wait that its headers ask for.
func Retryable(err error, header http.Header, throttled bool) error {
	wait, hasWait := askedWait(header, throttled)
	return &transientError{error: err, throttled: throttled, wait: wait, hasWait: hasWait}
}

// IsRetryable reports whether an error is marked for another attempt.
func IsRetryable(err error) bool {
	_, ok := errors.AsType[*transientError](err)
	return ok
}

// IsThrottled reports whether an error says that the API turned the request away to have fewer of them.
func IsThrottled(err error) bool {
	failure, ok := errors.AsType[*transientError](err)
	return ok && failure.throttled
}

// ClassifyStatus marks the error of a refusal for a retry if its status is transient.
func ClassifyStatus(err error, status int, header http.Header) error {
	if IsTransient(status, header) {
		return Retryable(err, header, isThrottling(status, header))
	}
	return err
}

// IsTransient reports whether a status may pass with time.
func IsTransient(status int, header http.Header) bool {
	isServerFault := status >= http.StatusInternalServerError
	return isServerFault || status == http.StatusRequestTimeout || isThrottling(status, header)
}

// ClassifyCause marks a failure to get a response for a retry. If time cannot mend it, it adds the fix instead.
func ClassifyCause(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w\nIf a private CA signed the server's certificate, "+
			"set tls.ca_file on the linked service", err)
	}
	if isCertificateAlert(err) {
		return fmt.Errorf("%w\nThe server wants a client certificate that it trusts: "+
			"check tls.cert_file and tls.key_file", err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%w\nThat port does not speak TLS: check it, "+
			"or write the linked service's URL with http://", err)
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return fmt.Errorf("%w\nCheck the linked service's URLs", err)
	}
	if errors.Is(err, errRedirect) || errors.Is(err, errUnreadable) {
		return err
	}
	return &transientError{error: err}
}

// isCertificateAlert goes by the error's text, since a TLS alert has no exported type.
func isCertificateAlert(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "remote error" && strings.Contains(op.Err.Error(), "certificate")
}
