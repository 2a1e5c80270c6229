package extract

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
)

// seriesRun is the reads of one series in this run. Its closed windows are read concurrently, each as a Read of its
// own. One last Read takes the rest, or the whole series if it has no windows, and then finishes the series.
type seriesRun struct {
	series *watermark.Series
	// hasWatermark is unset for a series that only remembers how far an unfinished load has come.
	hasWatermark bool
	// windows is nil without step. The last Read takes it over once the closed windows are out.
	windows *watermark.Windows
	// windowDone has a token when a closed window has ended since it was last looked at.
	windowDone chan struct{}

	mu       sync.Mutex
	progress watermark.Progress
	// pending holds the closed windows from the first that is still being read.
	pending []pendingWindow
	// unconfirmed holds the windows whose pages shifted if a record was edited while they were read.
	unconfirmed []*pass
	// resumedUnconfirmed is the start of the first such window in an earlier run of the load.
	resumedUnconfirmed time.Time
	sawRecent          bool
	sourceStart        time.Time
}

type pendingWindow struct {
	window watermark.Window
	done   bool
}

// seriesTask is a Read's part in a series.
type seriesTask struct {
	run *seriesRun
	// closed is nil for the last Read.
	closed *watermark.Window
}

// splitIntoSeries turns the reads of the dataset at a depth into those of their series, if they have any.
func (e *extraction) splitIntoSeries(
	ctx context.Context, group *errgroup.Group, depth int, reads <-chan *Read,
) <-chan *Read {
	p := &e.source.Pipeline
	hasWatermark := p.HasWatermarkAt(depth)
	remembersProgress := p.CommitEvery > 0 && depth == len(p.Parents)
	if !hasWatermark && !remembersProgress {
		return reads
	}
	tasks := make(chan *Read)
	group.Go(func() error {
		defer close(tasks)
		for read := range reads {
			run, err := e.openSeries(read, depth, hasWatermark)
			if err != nil {
				return err
			}
			if err := run.sendTasks(ctx, read, tasks); err != nil {
				return err
			}
		}
		return nil
	})
	return tasks
}

// openSeries also marks the read as one of the series.
func (e *extraction) openSeries(read *Read, depth int, hasWatermark bool) (*seriesRun, error) {
	set := e.source.Watermarks
	run := &seriesRun{hasWatermark: hasWatermark, windowDone: make(chan struct{}, 1)}
	var err error
	if hasWatermark {
		run.series, err = set.Open(read.parameters, read.iteration)
	} else {
		run.series, err = set.OpenProgress(read.parameters, read.Parent)
	}
	if err != nil {
		return nil, err
	}
	run.progress = run.series.Progress
	run.progress.OfParent = depth < len(e.source.Pipeline.Parents)
	run.resumedUnconfirmed = run.progress.Unconfirmed
	if depth > 0 {
		// Equal rows of two parents are two rows, as those of two iterations are.
		read.Origin.Iteration = e.parentNumber(set.IDOf(read.parameters))
	}
	if !hasWatermark {
		return run, nil
	}
	read.Series = append(slices.Clip(read.Series), run.series.ID)
	if set.HasWindows() && !run.progress.Done {
		run.windows = run.series.Windows()
	}
	return run, nil
}

func (s *seriesRun) sendTasks(ctx context.Context, read *Read, tasks chan<- *Read) error {
	for s.windows != nil {
		window, closed := s.windows.NextClosed()
		if !closed {
			break
		}
		s.mu.Lock()
		s.pending = append(s.pending, pendingWindow{window: window})
		s.mu.Unlock()
		task := *read
		task.task = &seriesTask{run: s, closed: &window}
		if err := send(ctx, tasks, &task); err != nil {
			return err
		}
	}
	read.task = &seriesTask{run: s}
	return send(ctx, tasks, read)
}

// update changes the series' progress, and returns a copy.
func (s *seriesRun) update(change func(*watermark.Progress)) watermark.Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.progress)
	return s.progress
}

// finishClosed moves Through past the windows that have all been read.
func (s *seriesRun) finishClosed(set *watermark.Set, window watermark.Window) watermark.Progress {
	defer func() {
		select {
		case s.windowDone <- struct{}{}:
		default:
		}
	}()
	return s.update(func(progress *watermark.Progress) {
		i := slices.IndexFunc(s.pending, func(w pendingWindow) bool { return w.window.End().Equal(window.End()) })
		s.pending[i].done = true
		for len(s.pending) > 0 && s.pending[0].done {
			first := s.pending[0].window
			progress.Through, progress.Cursor = first.End(), watermark.Cursor{}
			if set.IsQuiet(first) {
				progress.Quiet = first.End()
			}
			s.pending = s.pending[1:]
		}
	})
}

func (s *seriesRun) awaitClosed(ctx context.Context) error {
	for {
		s.mu.Lock()
		pending := len(s.pending)
		s.mu.Unlock()
		if pending == 0 {
			return nil
		}
		select {
		case <-s.windowDone:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// setCursor notes how far a window's read has come, unless an earlier window is still being read.
func (s *seriesRun) setCursor(cursor watermark.Cursor) watermark.Progress {
	return s.update(func(progress *watermark.Progress) {
		if len(s.pending) == 0 || s.pending[0].window.Start().Equal(cursor.Window) {
			progress.Cursor = cursor
		}
	})
}

func (s *seriesRun) addUnconfirmed(first *pass) {
	s.update(func(progress *watermark.Progress) {
		s.unconfirmed = append(s.unconfirmed, first)
		if start := first.window.Start(); progress.Unconfirmed.IsZero() || start.Before(progress.Unconfirmed) {
			progress.Unconfirmed = start
		}
	})
}
