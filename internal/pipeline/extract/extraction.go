package extract

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/shared"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/secret"
)

// Source is a pipeline's source, with what it takes to read it.
type Source struct {
	Pipeline config.Pipeline
	Pool     *rest.Pool
	Secrets  *secret.Store
	// Query runs the sql of a parent.
	Query Query
	// Watermarks is nil unless the pipeline is incremental or has commit_every.
	Watermarks *watermark.Set
	// Segments is set if the run commits as it goes.
	Segments *Segments
	// FirstPass is above the numbers of the passes in the load's earlier commits.
	FirstPass uint32
	// Run shares reads with other pipelines. It may be nil.
	Run *shared.Run
	// Versions is nil unless the source may list several versions of a record.
	Versions *Versions
	// NeedsEveryRecord is set if a record that is not read counts as gone.
	NeedsEveryRecord bool
	// OnlyPlaces, unless it is nil, holds the ids of the places that are to be read.
	OnlyPlaces map[uint64]bool
	// MayRewind is set if a change token may give records again, and nothing else would keep them from loading twice.
	MayRewind bool
	// LongestRead is that of the last run's Summary, or 0.
	LongestRead int64
	// Trial limits an extraction to one page.
	Trial bool
	// Meter counts requests, and Records the records of the pipeline's own dataset, as they come.
	Meter   *httpclient.Meter
	Records *atomic.Int64
}

// Layout says what the workers and the checks need to find in the pages of the pipeline's own dataset.
type Layout struct {
	// Shape is walked over each record.
	Shape *jsonpath.Shape
	// KeyInRecord holds the indexes in Shape of the key's paths, and KeyInPage those of its columns that read the page.
	KeyInRecord []int
	KeyInPage   []response.Path
	// WatermarkInRecord holds the index in Shape of the incremental column's path, if it is there.
	WatermarkInRecord []int
	// KeyHasName is set if a column of the key reads the record's name in its object.
	KeyHasName bool
	// KeyIsHashed is set if the key's plain values must not be shown.
	KeyIsHashed bool
}

// Extract reads the whole source once or, with Segments, its next part. The summary says how far it has come,
// even after a failure.
func (s Source) Extract(ctx context.Context, layout Layout, newWorker NewWorker) (Summary, error) {
	if s.Segments != nil {
		return s.Segments.next(ctx, s, layout, newWorker)
	}
	e := s.newExtraction(layout)
	err := runWorkers(ctx, e.produce, newWorker)
	return e.snapshot(), err
}

// extraction is one reading of the whole source.
type extraction struct {
	source  Source
	layout  Layout
	started time.Time
	// hashedParameters names the parameters whose values must be shown nowhere.
	hashedParameters []string
	// wholeReads has a share taken by each read under way that must not be committed in parts.
	wholeReads    *semaphore.Weighted
	parentNumbers parentNumbers

	mu      sync.Mutex
	summary Summary
	// clockAhead is how far the source's clock is known to be ahead of ours.
	clockAhead time.Duration
	// mostRecords is the size of the largest page of a series.
	mostRecords int64
	// takenUp holds the passes of an earlier run that a read has gone on with.
	takenUp []uint32
}

func (s Source) newExtraction(layout Layout) *extraction {
	s.Records.Store(0)
	s.Watermarks.Reset()
	return &extraction{
		source: s, layout: layout, started: time.Now(), hashedParameters: hashedParameters(s.Pipeline),
		wholeReads: semaphore.NewWeighted(allReads),
		summary:    Summary{FirstPass: s.FirstPass, NextPass: s.FirstPass},
	}
}

func (e *extraction) snapshot() Summary {
	e.mu.Lock()
	defer e.mu.Unlock()
	summary := e.summary
	summary.stopReasons = slices.Clone(summary.stopReasons)
	return summary
}

// nextPass numbers a pass for the origin of its rows.
func (e *extraction) nextPass() uint32 {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.summary.NextPass++
	return e.summary.NextPass - 1
}

// takeUpPass reports whether a read may go on under the number of an earlier run's pass. Only one may, even if its
// parent is listed twice.
func (e *extraction) takeUpPass(number uint32) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	isFree := !slices.Contains(e.takenUp, number)
	e.takenUp = append(e.takenUp, number)
	return isFree
}

func (e *extraction) notePageSize(records int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.mostRecords = max(e.mostRecords, int64(records))
}

func (e *extraction) largestPage() int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.mostRecords
}

func (e *extraction) noteHeld() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.summary.Held = true
}

// produce sends the pages of the pipeline's own dataset. It does as many reads at once as the service allows.
func (e *extraction) produce(ctx context.Context, batches chan<- Batch) error {
	own, err := e.newReader(len(e.source.Pipeline.Parents), e.layout.Shape)
	if err != nil {
		return err
	}
	if e.source.Pipeline.Hashes() {
		ctx = httpclient.WithConfidentialBodies(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	reads, err := e.ownReads(ctx, group)
	if err != nil {
		return err
	}
	emit := func(batch Batch) error { return send(ctx, batches, batch) }
	if e.source.Trial {
		return runTrial(ctx, group, own, reads, emit)
	}
	for range own.dataset.Concurrency() {
		group.Go(func() error {
			r := own
			r.keys = e.newKeyCheck()
			for read := range reads {
				if err := r.read(ctx, read, emit); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// ownReads returns the reads of the pipeline's own dataset, in the order of one request at a time.
func (e *extraction) ownReads(ctx context.Context, group *errgroup.Group) (<-chan *Read, error) {
	reads := e.outermostReads(ctx, group)
	for depth, settings := range e.source.Pipeline.Parents {
		parent, err := e.newParentLevel(depth, settings)
		if err != nil {
			return nil, err
		}
		reads = e.limitToTrial(ctx, group, e.splitIntoSeries(ctx, group, depth, reads))
		reads = parent.expand(ctx, group, reads)
	}
	reads = e.placeReads(ctx, group, reads)
	reads = e.limitToTrial(ctx, group, e.splitIntoSeries(ctx, group, len(e.source.Pipeline.Parents), reads))
	numbered := make(chan *Read)
	group.Go(func() error {
		defer close(numbered)
		ordinal := uint64(0)
		for read := range reads {
			read.Ordinal = ordinal
			ordinal++
			if err := send(ctx, numbered, read); err != nil {
				return err
			}
		}
		return nil
	})
	return numbered, nil
}

// outermostReads returns one read for each iteration.
func (e *extraction) outermostReads(ctx context.Context, group *errgroup.Group) <-chan *Read {
	reads := make(chan *Read)
	group.Go(func() error {
		defer close(reads)
		defaults := parameterDefaults(e.source.Pipeline)
		for i, parameters := range Iterations(e.source.Pipeline) {
			read := &Read{parameters: parameters, iteration: parameters, defaults: defaults}
			read.Origin.Iteration, read.Place.Iteration = uint32(i), iterationID(parameters)
			if err := send(ctx, reads, read); err != nil {
				return err
			}
		}
		return nil
	})
	return reads
}
