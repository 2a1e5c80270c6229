package extract

import (
	"context"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// The records after a change token are new, unless the feed goes back: it does not move its token, or gives the last
// record of the read before once more. That record could also be a new event like the last. The new token tells which,
// since a feed that goes back does so for it too. Only a pipeline that cannot identify its records needs to know.

// ErrNoRewind ends an extraction that has passed over a new record as a repeat. It must be done again, without
// Source.MayRewind.
var ErrNoRewind = errors.New("the first record after the token was a new one")

// rewind is what a pass has seen of that.
type rewind struct {
	// lastRecord is the hash of the latest record.
	lastRecord uint64
	// sawLastBefore is set once the last record of the run before has come again. If it came first, it was passed over.
	sawLastBefore, skipped bool
}

func (p *pass) watchesRewind() bool {
	r := p.series.reader
	return p.series.settings().TokenPath != "" && r.own && len(r.extraction.source.Pipeline.Key) == 0
}

// lookForRewind takes each page that has records.
func (p *pass) lookForRewind(received *response.Page) {
	if !p.watchesRewind() {
		return
	}
	p.rewind.lastRecord = xxh3.Hash(received.Record(received.Len() - 1))
	lastBefore := p.series.run.series.LastRecord()
	if !p.series.reader.extraction.source.MayRewind || lastBefore == 0 || p.rewind.sawLastBefore {
		return
	}
	at := indexOfRecord(received, lastBefore)
	p.rewind.sawLastBefore = at >= 0
	if at == 0 && p.filled == 1 {
		p.rewind.skipped, p.batcher.read.skipsFirstOf = true, uint32(received.Number)
	}
}

// indexOfRecord returns the index of the first record with a hash, or -1.
func indexOfRecord(page *response.Page, hash uint64) int {
	for i := range page.Len() {
		if xxh3.Hash(page.Record(i)) == hash {
			return i
		}
	}
	return -1
}

// noteRewind tells the summary and the series what the pass has found.
func (p *pass) noteRewind(ctx context.Context) error {
	if !p.watchesRewind() || p.filled == 0 {
		return nil
	}
	s, e := p.series, p.series.reader.extraction
	s.run.update(func(progress *watermark.Progress) { progress.LastRecord = p.rewind.lastRecord })
	wentBack, err := p.wentBack(ctx)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.summary.WentBack = e.summary.WentBack || wentBack || s.run.series.WasHeld()
	e.summary.HadNoToken = e.summary.HadNoToken || s.token == ""
	return err
}

// wentBack reports whether the pass has handed on records that an earlier run has loaded.
func (p *pass) wentBack(ctx context.Context) (bool, error) {
	if isSameToken := p.series.token != "" && p.token == p.series.token; isSameToken {
		hadOnlyTheRepeat := p.rewind.skipped && p.sent == 1
		return !hadOnlyTheRepeat, nil
	}
	if !p.rewind.sawLastBefore || p.token == "" {
		return false, nil
	}
	at, err := p.findLastAfterToken(ctx)
	switch {
	case err != nil:
		return false, err
	case at < 0 && p.rewind.skipped:
		return false, ErrNoRewind
	}
	repeatsOnlyTheLast := at == 0 && p.rewind.skipped
	return at >= 0 && !repeatsOnlyTheLast, nil
}

// findLastAfterToken returns where the pass's last record is in the first page that follows its token, or -1.
func (p *pass) findLastAfterToken(ctx context.Context) (at int, err error) {
	s := p.series
	read := *s.read
	read.parameters = merged(read.parameters, map[string]string{s.settings().Parameter: p.token})
	request := s.reader.newRequest(&read)
	request.NoPrefetch, request.Run = true, nil
	request.SyncToken.Parameter, request.SyncToken.FromServer = s.settings().Parameter, true
	at = -1
	_, err = s.reader.expiring.Read(ctx, request, func(page *response.Page) error {
		defer page.Release()
		at = indexOfRecord(page, p.rewind.lastRecord)
		return errEnough
	})
	if errors.Is(err, errEnough) {
		return at, nil
	}
	return at, err
}
