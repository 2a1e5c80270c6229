package pipeline

import (
	"context"
	"errors"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/diff"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// With no key, a run adds the copies of a row that exceed those stored. That is exact if it reads every copy. But a
// record that is new to one parent or iteration may have a twin that another loaded earlier, and no longer reads. It is
// then a second copy, or the same one under a new name, and only a read of them all can tell which.
//
// A change token never gives a stored record again, unless its feed goes back. So there a twin is a second copy.

var (
	errHasTwin    = errors.New("a record equals a row that may have come from another parent or iteration")
	errHasNewTwin = errors.New("a new event equals a stored row")

	errCannotRecount = errors.New("a record equals a row that may have come from another parent or iteration, and " +
		"a read from incremental.initial does not give the records again, so the copies cannot be counted. " +
		`Set key, or add a column with from = "parameter" that says whose each row is`)
)

const hadTwin = "a record equals a row that may have come from another parent or iteration, so they must all be " +
	`counted. To avoid that, set key, or add a column with from = "parameter" that says whose each row is`

// countsOnStoredRows reports whether the run has no key, and reads only some of the copies that it has loaded.
func (r *run) countsOnStoredRows() bool {
	countsCopies := writeOf(r.pipeline) == warehouse.AddUnseen && r.keepsRows() && !r.cannotReread()
	return countsCopies && r.buildsOnEarlierLoad()
}

// twinError says what a run must do if a doubtful record equals a stored row. It is nil if the record is that row.
func (r *run) twinError() error {
	if !r.hasTokens() {
		return errHasTwin
	}
	p := &r.pipeline
	hasOneSeries := len(p.Parents) == 0 && len(p.Iterations) <= 1
	isOwnRow := hasOneSeries || slices.ContainsFunc(r.plan.Compared, r.saysWhose)
	followsTokens := p.HasWatermarkAt(len(p.Parents)) && !r.summary.WentBack
	switch {
	case followsTokens && (isOwnRow || !r.summary.HadNoToken):
		return errHasNewTwin
	case isOwnRow:
		return nil
	}
	return errHasTwin
}

func (r *run) saysWhose(column int) bool {
	from := r.mapping.Inputs[column].From
	return from == config.FromParameter || (from == config.FromParent && r.pipeline.Explode == "")
}

// buildsOnEarlierLoad reports whether some series skips records that an earlier load has read.
func (r *run) buildsOnEarlierLoad() bool {
	return r.watermarks.Resumes() && !r.loadSoFar().FromInitial
}

// runConversion fails with the twinError if the rows that it has converted cannot be counted.
func (r *run) runConversion(ctx context.Context, conversion convert.Conversion, feed extract.Feed) (err error) {
	doubtful := diff.New(r.plan)
	defer doubtful.Close()
	if r.countsOnStoredRows() && r.plan.Write == warehouse.AddUnseen && !r.plan.AllNew {
		conversion.NewDoubtfulSink = func() convert.Sink { return doubtful.NewSink(false) }
	}
	r.stats, err = conversion.Run(ctx, feed)
	if err != nil || !doubtful.HasRows() || r.twinError() == nil {
		return err
	}
	if err := doubtful.AddStored(ctx, r.client.Stored(r.table, r.plan)); err != nil {
		return err
	}
	result, err := doubtful.Count()
	if err == nil && result.AnyStored {
		return r.twinError()
	}
	return err
}
