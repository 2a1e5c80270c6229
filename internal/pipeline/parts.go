package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
)

// Under commit_every a load commits the source in parts, each under a lease of its own. The extraction goes on from
// one part to the next, and the state table says where it stands in case it does not.

// readAndCommit loads the whole source. The loader holds a lease before and after.
func (l *loader) readAndCommit(ctx context.Context) error {
	if err := l.start(ctx); err != nil {
		return err
	}
	if committed, err := l.commitKeptRead(ctx); committed || err != nil {
		return err
	}
	for {
		read, err := l.run.transfer(ctx, l)
		if err != nil {
			return err
		}
		if err := l.commitPart(ctx, read); err != nil || read.Stamp.Unfinished == nil {
			return err
		}
		if err := l.renewLease(ctx, read.Stamp.Run); err != nil {
			return err
		}
	}
}

func (l *loader) start(ctx context.Context) error {
	r := l.run
	r.source.Segments.Close()
	r.source.Segments = nil
	if err := r.adopt(ctx, l.client, l.lease.Table); err != nil {
		return err
	}
	// A reload stays one commit, so that readers never see a part of the source in place of the whole.
	replacesRows := r.discardsRows() && r.currentRows() > 0
	// Events with no key that follow a token may have to be read twice, which is too late once some are committed.
	addsEvents := r.hasTokens() && r.countsOnStoredRows()
	if r.pipeline.CommitEvery > 0 && !replacesRows && !addsEvents && !r.mustMigrateWhole() {
		r.source.Segments = &extract.Segments{Every: r.pipeline.CommitEvery}
	}
	return nil
}

// commitPart is commit, with the figures and warnings of the earlier parts added to the result.
func (l *loader) commitPart(ctx context.Context, read outcome) error {
	earlier, r := l.result, l.run
	if rejected := earlier.Run.RowsRejected + read.Run.RowsRejected; rejected > r.pipeline.MaxRejectedRows {
		return fmt.Errorf("more records do not fit than the %d that max_rejected_rows allows. In one of them %s",
			r.pipeline.MaxRejectedRows, read.RejectedExample)
	}
	if err := l.commit(ctx, read); err != nil {
		return err
	}
	if read.Stamp.Unfinished != nil {
		r.committedParts++
	}
	now := &l.result
	now.Diff.Added += earlier.Diff.Added
	now.Diff.Changed += earlier.Diff.Changed
	now.Diff.Removed += earlier.Diff.Removed
	now.Run.RowsRead += earlier.Run.RowsRead
	now.Run.RowsWritten += earlier.Run.RowsWritten
	now.Run.RowsRejected += earlier.Run.RowsRejected
	for _, warning := range earlier.Warnings {
		if !slices.ContainsFunc(now.Warnings, func(w Warning) bool { return w.Summary == warning.Summary }) {
			now.Warnings = append(now.Warnings, warning)
		}
	}
	return nil
}

// renewLease takes the lock for the next part. If anyone else has had the table since the last commit, or the
// extraction was ended early, the load goes on from what the table says.
func (l *loader) renewLease(ctx context.Context, lastCommit string) error {
	l.release(ctx)
	if err := l.lock(ctx); err != nil {
		return err
	}
	table := l.lease.Table
	isAsLeft := table != nil && table.Stamp != nil && table.Stamp.Run == lastCommit && !truncated(table)
	if !isAsLeft || !l.run.source.Segments.IsUnderWay() {
		return l.start(ctx)
	}
	// The first part has done the reload, and the others add to it.
	l.run.memory.tokenExpired, l.run.memory.restartIsCommitted = false, true
	l.run.table, l.run.stamp = table, *table.Stamp
	l.run.source.FirstPass = l.run.loadSoFar().NextPass
	return nil
}

// commitID tells the commits of one run apart. The last bears the run's own id.
func (r *run) commitID() string {
	if !r.summary.More {
		return r.id
	}
	return fmt.Sprintf("%s/%d", r.id, r.committedParts+1)
}

// afterFailure says what a failed load leaves of its work.
func (l *loader) afterFailure(err error) string {
	const longRun, manyPages = time.Minute, 100
	r := l.run
	if r.committedParts > 0 {
		return fmt.Sprintf("Table %s keeps the %d rows that the run had committed, "+
			"and the next run goes on from there.", l.current, l.result.Run.RowsWritten)
	}
	text := fmt.Sprintf("Table %s is unchanged.", l.current)
	wasLong := time.Since(r.started) >= longRun || r.source.Meter.Pages.Load() >= manyPages
	interrupted := errors.Is(err, context.Canceled)
	if wasLong && !interrupted && r.pipeline.CommitEvery == 0 && r.pipeline.CanCommitInParts() {
		text += ` To keep what a long run has read and go on from there, set commit_every, such as "5m".`
	}
	return text
}
