package pipeline

import (
	"context"
	"errors"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest"
)

const hadGaps = "the source's times are finer than the inclusive ends of the windows, which left records between " +
	"them out. Each window now ends where the next starts"

// readUntilSettled calls read again for as long as it fails by finding out that the source must be read in another way.
// No cause can come twice, since its remedy rules it out.
func (r *run) readUntilSettled(ctx context.Context, read func() error) error {
	// afterTokens counts the rows that a read from initial must give at least, if it takes the place of one by tokens.
	var afterTokens int64
	for {
		var remedyErr error
		switch err := read(); {
		case errors.Is(err, rest.ErrExpired) && !r.memory.tokenExpired:
			r.reloadWithoutTokens("the source says that its token has expired")
			r.source.Segments = nil
		case errors.Is(err, errHasNewTwin):
			r.memory.allNew = true
		case errors.Is(err, errHasTwin):
			if r.hasTokens() {
				afterTokens = r.stats.Rows
			}
			remedyErr = r.startOver(ctx, hadTwin)
		case errors.Is(err, extract.ErrGaps) && (r.watermarks.Resumes() || r.committedParts > 0):
			remedyErr = r.startOver(ctx, hadGaps)
		case errors.Is(err, extract.ErrGaps):
		case err == nil && r.stats.Rows < afterTokens:
			return errCannotRecount
		default:
			return err
		}
		if remedyErr != nil {
			return remedyErr
		}
	}
}

// startOver makes the next read one from initial, which keeps the stored rows.
func (r *run) startOver(ctx context.Context, why string) error {
	r.source.Segments.Close()
	r.forgetWatermarks(why)
	return r.noteLateColumns(ctx)
}
