package extract

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// errEnough ends a pass before its last page.
var errEnough = errors.New("the pass has what it needs")

// errCursorLost is wrapped by the error of a pass that could not go on from its cursor.
var errCursorLost = errors.New("the read cannot go on where it stood")

// stopAtWatermark is the stop reason of a read by newest_first.
const stopAtWatermark = "watermark_reached"

// maxSharedLead is how long before an extraction another pipeline's read may have begun and still serve for a pass.
// A watermark's margin for late rows is counted from the run's start, and this much of it is given up.
const maxSharedLead = 30 * time.Second

// pass is one paged read of a window.
type pass struct {
	series *seriesReader
	window watermark.Window
	// resume is where the pass starts, if not at the first page.
	resume *watermark.Cursor
	// first is set for the first pass over a window. A later run may go on from its pages.
	first bool
	// serial is set if each page must be asked for after the one before it. Only then does a record that joins the
	// pages already read cause nothing worse than a repeat.
	serial bool
	// step is set for a pass that ends as soon as another could start at a later value.
	step *step

	batcher  *batcher
	cursor   *jsonpath.Cursor
	bookmark string
	order    newestFirst
	repeats  repeats
	ids      idCheck

	outcome rest.Outcome
	// trace is nil if the values of the records were not followed.
	trace *watermark.Trace
	// shift is the evidence, from totals or keys, that the pages shifted. cutShort is set if it ended the pass.
	shift    error
	cutShort bool
	// missing counts the records by which the pass fell short of its total, which is then its shift.
	missing int64
	// visited counts the pages, filled those with records, and sent their records.
	visited, filled int
	sent            int64
	token           string
	rewind          rewind
	// atCeiling is set if the pass reached max_records. Its pages were dropped.
	atCeiling bool
}

func (s *seriesReader) newPass(window watermark.Window) *pass {
	return &pass{series: s, window: window}
}

// settings returns the incremental block as far as it applies to the series.
func (s *seriesReader) settings() config.Incremental {
	if !s.run.hasWatermark {
		return config.Incremental{}
	}
	return *s.reader.extraction.source.Pipeline.Incremental
}

func (p *pass) run(ctx context.Context) error {
	s, r := p.series, p.series.reader
	read := p.newRead()
	p.batcher = r.newBatcher(read, s.emit)
	p.batcher.holdsAll = s.settings().MaxRecords > 0
	p.cursor = r.shape.NewCursor()
	dataset := r.dataset
	if s.token != "" {
		dataset = r.expiring
	}
	var err error
	p.outcome, err = dataset.Read(ctx, p.newRequest(read), p.visit)
	s.pages += uint32(p.outcome.Pages)
	s.lastPass = p
	err = p.conclude(err)
	if idsErr := p.ids.finish(); err == nil {
		err = idsErr
	}
	if p.shift != nil {
		r.extraction.source.Run.Forget()
	}
	r.keys.reset()
	batcher := p.batcher
	// The pass may be kept until its series is done.
	p.batcher, p.cursor = nil, nil
	p.repeats.release()
	if err != nil || p.atCeiling {
		batcher.held.release()
		return err
	}
	r.summarize(p.outcome)
	if err := batcher.flush(); err != nil {
		return err
	}
	return p.noteEnd(ctx)
}

func (p *pass) newRead() *Read {
	s := p.series
	read := *s.read
	read.task, read.pagesBefore = nil, s.pages
	if s.run.hasWatermark {
		read.parameters = merged(read.parameters, s.set.Parameters(p.window))
	}
	// Every pass uses up a number, so that no two extractions with a commit between them have one FirstPass.
	read.Origin.Window = s.reader.extraction.nextPass()
	if p.resume != nil && s.reader.extraction.takeUpPass(p.resume.Pass) {
		read.Origin.Window = p.resume.Pass
	}
	return &read
}

func (p *pass) newRequest(read *Read) rest.Read {
	s, settings := p.series, p.series.settings()
	request := s.reader.newRequest(read)
	stopsAtWatermark := settings.Order == config.NewestFirst && s.run.series.HasWatermark()
	request.NoPrefetch = request.NoPrefetch || stopsAtWatermark || p.serial || p.step != nil
	request.HoldsPages = request.HoldsPages || p.batcher.holdsAll
	// A pass that checks another must see the source as it is after that one.
	request.SharedSince = time.Now()
	if p.first {
		request.SharedSince = s.reader.extraction.started.Add(-maxSharedLead)
	}
	if settings.TokenPath != "" {
		request.SyncToken = rest.SyncToken{Parameter: settings.Parameter, FromServer: s.token != ""}
	}
	if p.resume != nil {
		request.From = p.resume.Position
	}
	// Under replace_by a parent's rows go together, and under max_records a window's may yet be dropped.
	pipeline := &s.reader.extraction.source.Pipeline
	divisible := !pipeline.CommitsWholeReads() && settings.MaxRecords == 0
	if p.first && divisible && s.takesCheckpoints() {
		request.OnBookmark = func(bookmark string) { p.bookmark = bookmark }
	}
	return request
}

// conclude sorts out how the read ended. A shift is no failure yet, since another pass may mend it.
func (p *pass) conclude(err error) error {
	whole := err == nil && p.resume == nil
	switch {
	case err != nil && p.resume != nil && p.visited == 0:
		return fmt.Errorf("%w: %w", errCursorLost, err)
	case rest.IsShortfall(err) && p.resume != nil:
		// The cursor holds the counts of the earlier pages, so every run that went on from it would fall short.
		return fmt.Errorf("%w: %w", errCursorLost, err)
	case errors.Is(err, errEnough):
		p.outcome.StopReason, p.outcome.CutOff = stopAtWatermark, false
	case errors.Is(err, rest.ErrShifted), rest.IsRepeatedPage(err) && p.mayRepeatByEdits():
		p.shift, p.cutShort = err, true
		return nil
	case rest.IsShortfall(err) && p.trace != nil && !p.ascends() && p.outcome.Total > p.outcome.Records:
		p.shift, p.missing = err, p.outcome.Total-p.outcome.Records
		return nil
	case err != nil:
		return err
	}
	judged := p.outcome
	if judged.Positional && p.trace != nil {
		judged.Numbered = true
	}
	if !whole {
		judged.Total = -1
	}
	err = p.series.reader.keys.check(judged)
	if errors.Is(err, rest.ErrShifted) {
		p.shift = err
		return nil
	}
	return err
}

// noteEnd hands what the pass learnt to its series.
func (p *pass) noteEnd(ctx context.Context) error {
	s := p.series
	if p.outcome.Excused && s.run.hasWatermark && !s.inOldMargin {
		s.hold(p.window)
	}
	s.run.update(func(*watermark.Progress) { s.run.sawRecent = s.run.sawRecent || p.sawRecent() })
	if err := p.noteRewind(ctx); err != nil {
		return err
	}
	if s.settings().TokenPath == "" || p.cutShort || p.outcome.Excused || p.outcome.CutOff {
		return nil
	}
	return p.keepToken()
}

func (p *pass) visit(received *response.Page) error {
	enough, err := p.inspect(received)
	if err != nil {
		received.Release()
		return err
	}
	if err := p.handOn(received); err != nil {
		return err
	}
	if enough {
		return errEnough
	}
	return nil
}

// handOn gives a page to the batcher, and says how a later run could go on from it.
func (p *pass) handOn(received *response.Page) error {
	cursor := p.cursorAt(received)
	p.cursor.Leave()
	if err := p.batcher.visit(received); err != nil || cursor.Position == "" {
		return err
	}
	if err := p.batcher.flush(); err != nil {
		return err
	}
	if len(p.repeats.found) > 0 {
		// A run that went on from here would not know that the pages have shifted.
		cursor = watermark.Cursor{Window: cursor.Window}
	}
	return p.series.checkpoint(p.series.run.setCursor(cursor))
}

// inspect looks at a page before it is handed on, and reports whether it is the last that the pass needs.
func (p *pass) inspect(received *response.Page) (enough bool, err error) {
	if p.resume != nil && p.visited == 0 && p.firstRecordDigest(received) != p.resume.Digest {
		return false, errors.New("its page has other records")
	}
	p.visited++
	p.sent += int64(received.Sent() - received.Before.Sent)
	settings := p.series.settings()
	if settings.MaxRecords > 0 && p.sent >= settings.MaxRecords {
		p.atCeiling = true
		return true, nil
	}
	if settings.TokenPath != "" && !received.IsPart {
		p.noteToken(received)
	}
	if received.Len() == 0 {
		return false, nil
	}
	p.filled++
	p.series.reader.extraction.notePageSize(received.Sent())
	p.lookForRewind(received)
	if err := p.lookForGaps(received); err != nil {
		return false, err
	}
	if enough, err = p.followValues(received); err != nil {
		return false, err
	}
	p.noteRepeat(received)
	return enough, p.noteIDs(received)
}

// cursorAt returns how to go on at a page, or the zero cursor if that cannot be remembered.
func (p *pass) cursorAt(received *response.Page) watermark.Cursor {
	if p.bookmark == "" || received.Len() == 0 {
		return watermark.Cursor{}
	}
	page := Page{Records: received.Page, Read: p.batcher.read, Number: received.Number, Response: received}
	start := page.Start()
	if p.series.reader.extraction.source.Pipeline.FirstRecordWins() {
		start = page.StartBackwards()
	}
	cursor := watermark.Cursor{
		Window: p.cursorWindow(), Position: p.bookmark, Digest: p.firstRecordDigest(received),
		Pass: page.Read.Origin.Window, Row: start.Row,
	}
	if p.series.reader.extraction.source.Secrets.OccursIn(cursor.Position) {
		return watermark.Cursor{}
	}
	return cursor
}

func (p *pass) cursorWindow() time.Time {
	if p.series.run.windows == nil {
		return time.Time{}
	}
	return p.window.Start()
}

// firstRecordDigest tells whether a page starts with the same record as before. If so, none has slipped past it.
func (p *pass) firstRecordDigest(received *response.Page) uint64 {
	if received.Len() == 0 {
		return 0
	}
	keys := p.series.reader.extraction.layout.KeyInRecord
	if len(keys) == 0 {
		return xxh3.Hash(received.Record(0))
	}
	p.cursor.Seek(received.Page, 0)
	var digest uint64
	for _, n := range keys {
		digest = xxh3.HashSeed(p.cursor.Value(n), digest)
	}
	return digest
}
