package extract

import (
	"context"
	"math"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
)

// Segments cuts one extraction into parts that can each be committed. Between two parts the reads wait.
// What the watermarks have been told by the end of a part is true of the pages that the workers have taken.
type Segments struct {
	// Every is how long a part lasts.
	Every time.Duration

	extraction *extraction
	batches    chan Batch
	stop       context.CancelFunc
	// err is the extraction's, once batches is closed.
	err error
}

// checkpoint is where a series stands once the pages before it are loaded.
type checkpoint struct {
	series   uint64
	progress watermark.Progress
}

// next gives the workers one part. After the last part or a failure, the next call starts another extraction.
func (g *Segments) next(ctx context.Context, source Source, layout Layout, newWorker NewWorker) (Summary, error) {
	if g.extraction == nil {
		g.start(ctx, source.newExtraction(layout))
	}
	e, more := g.extraction, false
	err := runWorkers(ctx, func(ctx context.Context, out chan<- Batch) (err error) {
		more, err = g.forward(ctx, out)
		return err
	}, newWorker)
	if err != nil || !more {
		g.Close()
	}
	summary := e.snapshot()
	summary.More = more
	return summary, err
}

func (g *Segments) start(ctx context.Context, e *extraction) {
	g.extraction, g.batches = e, make(chan Batch)
	ctx, g.stop = context.WithCancel(ctx)
	go func() {
		defer close(g.batches)
		g.err = e.produce(ctx, g.batches)
	}()
}

// forward passes batches on until the time is up and there are rows to commit. It reports whether more are to come.
func (g *Segments) forward(ctx context.Context, out chan<- Batch) (more bool, err error) {
	timer := time.NewTimer(g.Every)
	defer timer.Stop()
	// A part may end only after a checkpoint that follows rows, or the next run would gain nothing from it.
	var timeUp <-chan time.Time
	var betweenReads <-chan struct{}
	hasRows := false
	for {
		select {
		case <-timeUp:
			betweenReads = g.extraction.stopWholeReads(ctx)
		case <-betweenReads:
			g.extraction.wholeReads.Release(allReads)
			return true, nil
		case <-ctx.Done():
			g.Close()
			return false, g.err
		case batch, open := <-g.batches:
			switch {
			case !open:
				return false, g.err
			case batch[0].checkpoint == nil:
				hasRows = true
				out <- batch // The workers empty the channel even after a failure.
				continue
			case hasRows:
				timeUp = timer.C
			}
			c := batch[0].checkpoint
			if err := g.extraction.source.Watermarks.Report(c.series, c.progress); err != nil {
				return false, err
			}
		}
	}
}

// allReads is all the shares of extraction.wholeReads.
const allReads = math.MaxInt32

// stopWholeReads lets no more such reads start. The channel is closed once those under way have ended,
// and the caller then holds all the shares.
func (e *extraction) stopWholeReads(ctx context.Context) <-chan struct{} {
	ended := make(chan struct{})
	go func() {
		if e.wholeReads.Acquire(ctx, allReads) == nil {
			close(ended)
		}
	}()
	return ended
}

// IsUnderWay reports whether an extraction is waiting for its next part. It may be called on nil.
func (g *Segments) IsUnderWay() bool { return g != nil && g.extraction != nil }

// Close ends the extraction, if there is one. It may be called on nil.
func (g *Segments) Close() {
	if !g.IsUnderWay() {
		return
	}
	g.stop()
	for batch := range g.batches {
		batch.release()
	}
	g.extraction = nil
}
