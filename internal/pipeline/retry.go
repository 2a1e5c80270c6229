package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest"
)

const hadGaps = "the source's times are finer than the inclusive ends of the windows, which left records between " +
	"them out. Each window now starts where the last one ended"

// readUntilSettled calls read again for as long as it fails by finding out that the source must be read in another way.
// It ends, since each remedy rules out its cause, and a key has few types to widen to.
func (r *run) readUntilSettled(ctx context.Context, read func() error) error {
	// afterTokens counts the rows that a read from initial must give at least, if it takes the place of one by tokens.
	var afterTokens int64
	for {
		var remedyErr error
		switch err := read(); {
		case errors.Is(err, rest.ErrExpired) && !r.memory.tokenExpired:
			r.reloadWithoutTokens("the source says that its token has expired")
			r.source.Segments, r.memory.startedOver = nil, true
		case errors.Is(err, extract.ErrNoRewind):
			r.memory.neverRewinds = true
		case errors.Is(err, errKeyRetyped):
			r.memory.widenedKey = r.plan.Pick(r.plan.Key)
			remedyErr = r.startOver(ctx, errKeyRetyped.Error())
		case errors.Is(err, errMayRepeat):
			r.memory.mayRepeat = true
		case errors.Is(err, errHasTwin):
			if r.hasTokens() {
				afterTokens = r.stats.Rows
			}
			remedyErr = r.startOver(ctx, hadTwin)
		case errors.Is(err, extract.ErrGaps) && (r.watermarks.Resumes() || r.committedParts > 0):
			remedyErr = r.startOver(ctx, hadGaps)
		case errors.Is(err, extract.ErrGaps):
			// The read was from initial already, and its windows meet from now on.
		case err == nil && r.stats.Rows < afterTokens:
			return errCannotRecount
		case err != nil && r.memory.startedOver && r.pipeline.Incremental != nil:
			return fmt.Errorf("the run went back to incremental.initial, because %s.\nThen %w", r.memory.restart, err)
		default:
			return err
		}
		if remedyErr != nil {
			return remedyErr
		}
	}
}

// commitSavesRereading reports whether the run had to read from initial, as no later one will once it has committed.
// A twin may be read again after a commit too.
func (r *run) commitSavesRereading() bool {
	return (r.memory.startedOver && r.memory.restart != hadTwin) || r.tracker.HasReadAgain()
}

// startOver makes the next read one from initial, which keeps the stored rows unless that would hide deletions.
func (r *run) startOver(ctx context.Context, why string) error {
	r.source.Segments.Close()
	r.forgetWatermarks(why)
	r.memory.startedOver = true
	if r.givesUpDeletions() {
		r.reloadWithoutTokens(why)
		r.source.Segments = nil
	}
	return r.noteLateColumns(ctx)
}
