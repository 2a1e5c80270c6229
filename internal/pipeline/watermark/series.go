package watermark

import (
	"maps"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// Series is the reads that share a watermark, as the last commit left them.
type Series struct {
	ID uint64
	// Progress is where the series stands in the unfinished load that this run goes on with, if any.
	Progress Progress

	set    *Set
	stored entry
	// mark is nil for a series that starts from initial.
	mark *Point
}

// ParseID reads the id of a series as config.WatermarkID and a stamp of format 1 spell it.
func ParseID(text string) uint64 {
	id, _ := strconv.ParseUint(text, 16, 64) // No series has the id of a damaged text.
	return id
}

// IDOf returns the id of the series whose reads have these parameters, whatever their windows.
func (s *Set) IDOf(parameters map[string]string) uint64 {
	identity := maps.Clone(parameters)
	delete(identity, s.scale.Parameter)
	delete(identity, s.scale.EndParameter)
	return ParseID(config.WatermarkID(s.options.Name, identity))
}

// Open returns the series of the reads that have these parameters, in an iteration that has those.
func (s *Set) Open(parameters, iteration map[string]string) (*Series, error) {
	series, err := s.open(s.IDOf(parameters))
	if old := s.oldMarks[series.ID]; err == nil && old != nil {
		err = s.note(series.ID, greatestNote, []byte(old.text))
	}
	if err != nil || series.mark != nil || len(s.inherited) == 0 {
		return series, err
	}
	series.stored = s.inherited[ParseID(config.WatermarkID(s.options.Name, iteration))]
	series.mark = s.scale.watermarkOf(series.stored)
	return series, s.note(series.ID, inheritedNote, series.stored.encode())
}

// OpenProgress returns a series with no watermark, which only remembers how far an unfinished load has read it.
// A parent record that has changed since then gives another series, so its children are read again.
func (s *Set) OpenProgress(parameters map[string]string, parent []byte) (*Series, error) {
	return s.open(xxh3.HashSeed(parent, ParseID(config.WatermarkID("", parameters))))
}

func (s *Set) open(id uint64) (*Series, error) {
	stored, err := s.stored.find(id)
	series := &Series{ID: id, set: s, stored: stored, mark: s.scale.watermarkOf(stored)}
	if stored.Load == s.load {
		series.Progress = stored.Progress
	}
	return series, err
}

// Token is what the source gave for this run, or "" if the series starts from initial.
func (s *Series) Token() string { return s.stored.Token }

// LastRecord is the hash of the last record before the token, or 0 if that is not known.
func (s *Series) LastRecord() uint64 { return s.stored.LastRecord }

// WasHeld reports whether the last run kept its token, and so may have loaded records that follow it.
func (s *Series) WasHeld() bool { return s.stored.Held }

// Start is where the series is read from: its watermark less lookback, its token, or initial.
func (s *Series) Start() Point {
	switch {
	case s.stored.Token != "":
		return TokenPoint(s.stored.Token)
	case s.mark != nil:
		return s.set.scale.behind(*s.mark)
	}
	return s.set.initial
}

// Hold keeps the watermark from passing the start of a window, since records in it may have been missed.
func (s *Series) Hold(progress *Progress, window Window) {
	if window.From.unplaced || s.set.scale.TokenPath != "" {
		progress.Keep = true
		return
	}
	limit, limited := s.set.scale.fromValue(progress.Limit)
	if !limited || window.From.Compare(limit) < 0 {
		progress.Limit = s.set.scale.value(window.From)
	}
}

// HasWatermark reports whether the series starts from a watermark.
func (s *Series) HasWatermark() bool { return s.mark != nil }
