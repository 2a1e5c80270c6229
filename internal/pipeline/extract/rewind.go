package extract

import (
	"regexp"

	"github.com/zeebo/xxh3"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// The records after a change token are new, unless the feed has gone back. One that goes back gives the last record of
// the read before once more, or does not move its token. Only a pipeline with no key needs to know.

// hasIdentity matches a record with an id, a sequence number or a time. Any other may recur as a new event.
var hasIdentity = regexp.MustCompile(
	`"(?:(?i:_?(?:event_?)?(?:id|uuid|guid)|seq\w*|offset|position|ts|\w*(?:_at|time|timestamp|date))|\w*[a-z]At)"\s*:`)

func (p *pass) watchesRewind() bool {
	r := p.series.reader
	return p.series.settings().TokenPath != "" && r.own && len(r.extraction.source.Pipeline.Key) == 0
}

// lookForRewind takes each page that has records.
func (p *pass) lookForRewind(received *response.Page) {
	if !p.watchesRewind() {
		return
	}
	p.lastRecord = 0
	if last := received.Record(received.Len() - 1); hasIdentity.Match(last) {
		p.lastRecord = xxh3.Hash(last)
	}
	lastBefore := p.series.run.series.LastRecord()
	for i := 0; i < received.Len() && lastBefore != 0 && !p.wentBack; i++ {
		p.wentBack = xxh3.Hash(received.Record(i)) == lastBefore
	}
}

// noteRewind tells the summary and the series what the pass has found.
func (p *pass) noteRewind() {
	if !p.watchesRewind() || p.filled == 0 {
		return
	}
	s, e := p.series, p.series.reader.extraction
	s.run.update(func(progress *watermark.Progress) { progress.LastRecord = p.lastRecord })
	isSameToken := s.token != "" && p.token == s.token
	e.mu.Lock()
	defer e.mu.Unlock()
	e.summary.WentBack = e.summary.WentBack || p.wentBack || isSameToken || s.run.series.WasHeld()
	e.summary.HadNoToken = e.summary.HadNoToken || s.token == ""
}
