package rest

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/request"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// maxChunksAhead bounds the chunks that a service's downloads parse at once. One goroutine cannot feed more.
const maxChunksAhead = 6

// bodyOptions says how the body of a page is read.
func (r *reader) bodyOptions() httpclient.BodyOptions {
	traits := r.source.parser.Traits()
	options := httpclient.BodyOptions{
		Encoding: r.source.dataset.Encoding, IsJSON: traits.IsJSON, IsSequence: traits.IsSequence,
		Chunks: httpclient.StreamsChunks,
	}
	needsAllLines := traits.IsSequence && r.source.picksEarlierLine
	if needsAllLines || !r.read.Stream {
		options.Chunks = httpclient.HoldsChunks
	}
	return options
}

// picksEarlierLine reports whether a dataset has a path that may read a line of a sequence other than its last.
func picksEarlierLine(dataset config.Dataset) bool {
	paths := jsonpath.ParseValid(dataset.ResponsePaths()...)
	return dataset.HeaderPath != "" || slices.ContainsFunc(paths, jsonpath.Path.PicksEarlierLine)
}

// takePart visits a part of the page at a position, before that page has been counted and checked.
func (r *reader) takePart(ctx context.Context, part *response.Page, at request.Position) error {
	r.tookParts = true
	part.Number = int(r.progress.Pages) + 1
	if err := r.runChecks(ctx, afterEachPart, &step{page: part, at: at, before: r.progress}); err != nil {
		part.Release()
		return err
	}
	r.noteHeader(part)
	r.offerBookmark(part, &r.progress, at)
	return r.visit(part)
}

// checkDropped refuses to leave out a page that lies past the end if some of it has been visited.
func (r *reader) checkDropped(page *response.Page) error {
	if !r.tookParts {
		return nil
	}
	return fmt.Errorf("%s repeats a page, and was too large to be held until that showed.\n"+
		"Add a stop_when or a total that tells the last page, or ask for smaller pages", page.Request())
}

// partSender sends the parts of one flight's response to the reader, through all the attempts of its call.
//
// An attempt after a cut download starts the body again. Its parts are cut in the same places, so those that were sent
// are known by their digests and dropped.
type partSender struct {
	to chan<- *response.Page
	// sent holds the digest of each part that was sent.
	sent []uint64
	// held holds the parts of an attempt that may not send any before it has succeeded.
	held []*response.Page
	// doubtfulSize is the size of the last attempt's body, if that may have been cut.
	doubtfulSize int64
}

// parse makes a page of a response that may come in chunks.
func (r *reader) parse(
	ctx context.Context, received *httpclient.Response, shape *jsonpath.Shape, first bool, parts *partSender,
) (*response.Page, error) {
	parts.dropHeld()
	page, err := r.parseInParts(ctx, received, shape, first, parts)
	if err != nil {
		return nil, err
	}
	err = r.confirmEnd(page, parts)
	if err == nil && page.Before.Count < len(parts.sent) {
		err = changedError(page)
	}
	if err != nil {
		page.Release()
		return nil, err
	}
	return page, nil
}

// confirmEnd has a CSV body fetched again if nothing shows that its last cell is whole: neither the protocol nor a line
// break. It is believed once it has ended in the same place twice running.
func (r *reader) confirmEnd(page *response.Page, parts *partSender) error {
	received := page.Response
	if !r.source.parser.Traits().IsTable || !received.EndsWithConnection || page.Excused {
		return nil
	}
	endsWithLine := bytes.HasSuffix(received.Body, []byte("\n")) || bytes.HasSuffix(received.Body, []byte("\r"))
	size := page.Before.Bytes + int64(len(received.Body))
	if endsWithLine || size == parts.doubtfulSize {
		return nil
	}
	parts.doubtfulSize = size
	err := received.ContentError("it has no length and ends within a line, so it may have been cut",
		"It is loaded once two attempts agree, which needs max_retries of 1 or more")
	return httpclient.Retryable(err, received.Header, false)
}

func (r *reader) parseInParts(
	ctx context.Context, received *httpclient.Response, shape *jsonpath.Shape, first bool, parts *partSender,
) (*response.Page, error) {
	if received.Download == nil {
		return r.source.parser.Parse(received, shape, first)
	}
	pass := parts.hold
	if received.Download.MayStream() {
		pass = func(part *response.Page) error { return parts.send(ctx, part) }
	}
	conn := r.source.conn
	return r.source.parser.ParseChunks(received, response.Chunked{
		Shape: shape, First: first, Pass: pass, MaxBlankMiB: conn.client.Service().MaxResponseMiB,
		Ahead: max(1, min(runtime.GOMAXPROCS(0), maxChunksAhead)/max(1, int(conn.reads.Load()))),
	})
}

// send takes over a part, and sends it unless an earlier attempt has.
func (p *partSender) send(ctx context.Context, part *response.Page) error {
	if index := part.Before.Count; index < len(p.sent) {
		defer part.Release()
		if part.Digest != p.sent[index] {
			return changedError(part)
		}
		return nil
	}
	p.sent = append(p.sent, part.Digest)
	select {
	case p.to <- part:
		return nil
	case <-ctx.Done():
		part.Release()
		return ctx.Err()
	}
}

func (p *partSender) hold(part *response.Page) error {
	p.held = append(p.held, part)
	return nil
}

// sendHeld is for when the call has succeeded, and so holds none of the service's slots while it waits.
func (p *partSender) sendHeld(ctx context.Context) error {
	for len(p.held) > 0 {
		part := p.held[0]
		p.held = p.held[1:]
		if err := p.send(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

func (p *partSender) dropHeld() {
	for _, part := range p.held {
		part.Release()
	}
	p.held = nil
}

func changedError(page *response.Page) error {
	return fmt.Errorf("%w: the download of %s was cut, and the next one had other records", ErrShifted, page.Request())
}
