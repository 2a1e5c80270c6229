package httpclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/weburl"
)

// maxRenewals bounds the tokens that one call may see expire while other calls use them up.
const maxRenewals = 4

// Call is one request, through all its attempts.
type Call struct {
	// Build makes the request. It runs for every attempt, since the token may have changed.
	Build func(ctx context.Context, token *Token) (*http.Request, error)
	// Handle takes over a response of any status, which it must release, and returns an error if it will not do.
	Handle func(*Response) error
	Body   BodyOptions
	Memory MemoryUse
	Auth   Authenticator
	Meter  *Meter
	// Ticket is nil for a call that no prefetcher started.
	Ticket *Ticket
	// SizeHint, if set, holds the size of the last similar body, and is given the size of this one.
	SizeHint *atomic.Int64
	// AtMostOnce is set for a request that starts something, and so is not sent again once it may have arrived.
	AtMostOnce bool
	// IsLogin is set for a call that fetches a token. It runs in the slot of the call that waits for the token.
	IsLogin bool
}

// Do makes attempts until the call's handler accepts a response, or the call fails for good.
func (c *Client) Do(ctx context.Context, call Call) error {
	defer call.Ticket.markSent()
	if call.SizeHint == nil {
		call.SizeHint = new(atomic.Int64)
	}
	var refused *Token
	renewals := 0
	return c.Retry(ctx, call.Meter, call.Ticket, func() error {
		for {
			token, err := c.attempt(ctx, &call, refused)
			if !errors.Is(err, ErrUnauthorized) || token == nil {
				return err
			}
			// A 401 on a fresh token means bad credentials, so do not renew again.
			freshTokenRefused := renewals > 0 && !token.accepted.Load()
			if freshTokenRefused || renewals == maxRenewals {
				return err
			}
			if !call.Ticket.Speculative() {
				renewals++
			}
			if err := call.Ticket.awaitConfirmation(ctx); err != nil {
				return err
			}
			refused = token
			call.Meter.Retries.Add(1)
		}
	})
}

// attempt sends the request once, and returns the token that it was sent with.
func (c *Client) attempt(ctx context.Context, call *Call, refused *Token) (*Token, error) {
	if !c.options.Budget.hasRoomForGuess(call.SizeHint.Load()) {
		if err := call.Ticket.awaitConfirmation(ctx); err != nil {
			return nil, err
		}
	}
	if !call.IsLogin {
		if err := c.limiter.acquire(ctx); err != nil {
			return nil, err
		}
		defer c.limiter.release()
	}
	// Log in before pacing, so that requests that waited for the login do not leave in a burst.
	if _, err := call.Auth.Token(ctx, call.Meter, refused); err != nil {
		return nil, err
	}
	if err := c.limiter.pace(ctx); err != nil {
		return nil, err
	}
	// Ask again, since the token may have expired during a long pause.
	token, err := call.Auth.Token(ctx, call.Meter, refused)
	if err != nil {
		return nil, err
	}
	call.Ticket.markSent()
	sentAt := time.Now()
	if call.AtMostOnce {
		err = c.exchangeOnce(ctx, call, token)
	} else {
		err = c.exchange(ctx, call, token)
	}
	if failure, ok := errors.AsType[*transientError](err); ok && failure.throttled {
		c.limiter.throttled(sentAt, failure.askedPause())
	}
	if err != nil {
		return token, err
	}
	c.limiter.succeeded()
	if token != nil {
		token.accepted.Store(true)
	}
	return token, nil
}

// exchange sends a request and has its response handled, which for a Download includes reading the body.
func (c *Client) exchange(ctx context.Context, call *Call, token *Token) error {
	// If the body is likely to be large, wait for room before the server has begun to send it.
	memory := c.options.Budget.newReservation(call)
	if err := memory.ensure(ctx, int(call.SizeHint.Load())); err != nil {
		memory.release()
		return err
	}
	watch := newWatchdog(ctx, c.service.Timeout)
	defer watch.stop()
	response, err := c.send(ctx, watch, call, token, memory)
	if err != nil {
		memory.release()
		return err
	}
	defer response.Download.close()
	c.markUnstatedLimit(response)
	if err := call.Auth.CheckAccepted(response); err != nil {
		response.Release()
		return err
	}
	return call.handle(response)
}

func (call *Call) handle(response *Response) error {
	if response.Download != nil {
		// Chunks have bounds of their own, and the handler may wait for other calls.
		response.memory.release()
		response.memory = nil
		return call.Handle(response)
	}
	defer response.memory.settle(response)
	return call.Handle(response)
}

// send makes one request within the service's timeout, and reads its body.
func (c *Client) send(
	parent context.Context, watch *watchdog, call *Call, token *Token, memory *reservation,
) (*Response, error) {
	request, err := call.Build(watch.ctx, token)
	if err != nil {
		return nil, err
	}
	if err := call.Auth.Sign(request, token); err != nil {
		return nil, err
	}
	response := &Response{
		Method:       request.Method,
		RequestURL:   request.URL,
		confidential: hasConfidentialBodies(parent) && !call.IsLogin,
		authorship:   authorshipOf(request.Context()),
		memory:       memory,
		secrets:      c.secrets,
	}
	err = c.roundTrip(request, watch, call, response)
	switch {
	case parent.Err() != nil:
		response.Download.close()
		return nil, parent.Err()
	case err == nil || response.Status >= http.StatusBadRequest:
		// The status of a refusal matters more than its body.
		return response, nil
	case watch.ctx.Err() != nil:
		err = watch.timeoutError()
	}
	if response.Status != 0 {
		return nil, ClassifyCause(fmt.Errorf("%s, but %w", response.Summary(), err))
	}
	address := weburl.Origin(request.URL) + response.requestURI()
	return nil, ClassifyCause(fmt.Errorf("%s %s failed: %w", request.Method, address, err))
}

// roundTrip fills in as much of response as arrives.
func (c *Client) roundTrip(request *http.Request, watch *watchdog, call *Call, response *Response) error {
	call.Meter.Requests.Add(1)
	received, err := c.http.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return redactCause(wrapped.Err)
	}
	if err != nil {
		return err
	}
	for hop := received.Request.Response; hop != nil; hop = hop.Request.Response {
		call.Meter.Requests.Add(1)
		if call.IsLogin && weburl.Origin(hop.Request.URL) == weburl.Origin(request.URL) {
			response.Redirects = append(response.Redirects, hop.Header)
		}
	}
	response.Status, response.Header, response.URL = received.StatusCode, received.Header, received.Request.URL
	err = c.readBody(response, received, call, watch)
	if response.Download != nil {
		response.Download.onClose(func() { _ = received.Body.Close() })
		return nil
	}
	defer received.Body.Close()
	call.SizeHint.Store(int64(len(response.Body)))
	call.Meter.Bytes.Add(int64(len(response.Body)))
	return err
}
