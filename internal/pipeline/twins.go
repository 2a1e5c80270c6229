package pipeline

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/diff"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
)

// With no key, a run adds the copies of a row that exceed those stored. That is exact if it reads every copy. But a
// record that is new to one parent or iteration may have a twin that another loaded earlier, and no longer reads. It is
// then a second copy, or the same one under a new name, and only a read of them all can tell which.
//
// A change token never gives a stored record again, unless its feed goes back or delivers an event twice. So there a
// twin is a second copy, unless the rows have ids.

var (
	errHasTwin   = errors.New("a record equals a row that may have come from another parent or iteration")
	errMayRepeat = errors.New("the read may have records that are stored already")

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

// expectsOnlyNewRows reports whether the run's tokens can be taken to give no record that is stored.
func (r *run) expectsOnlyNewRows() bool {
	followsTokens := r.hasTokens() && r.pipeline.HasWatermarkAt(len(r.pipeline.Parents))
	return followsTokens && r.countsOnStoredRows() && !r.hasEventIDs() && !r.memory.mayRepeat
}

// mayHaveTwins reports whether the run could take a new record for a stored one of another series.
func (r *run) mayHaveTwins() bool {
	if r.plan.Write != warehouse.AddUnseen || !r.countsOnStoredRows() {
		return false
	}
	if !r.hasTokens() {
		return true
	}
	return hasSeveralPlaces(r.pipeline) && !slices.ContainsFunc(r.plan.Compared, r.saysWhose)
}

// namesAnEventID matches the columns that identify their own record, unlike user_id.
var namesAnEventID = regexp.MustCompile(`(?i)^_?(event_?)?(id|uuid|guid)$`)

// hasEventIDs reports whether equal rows of the table can only be one event.
func (r *run) hasEventIDs() bool {
	return slices.ContainsFunc(r.stamp.Columns, func(c catalog.StampedColumn) bool {
		from := convert.Settings(r.pipeline, c.Name).From
		return namesAnEventID.MatchString(c.Name) && cmp.Or(from, config.FromRecord) == config.FromRecord
	})
}

func (r *run) saysWhose(column int) bool {
	from := r.mapping.Inputs[column].From
	return from == config.FromParameter || (from == config.FromParent && r.pipeline.Explode == "")
}

// buildsOnEarlierLoad reports whether some series skips records that an earlier load has read.
func (r *run) buildsOnEarlierLoad() bool {
	return r.watermarks.Resumes() && !r.loadSoFar().FromInitial
}

// runConversion fails with errHasTwin or errMayRepeat if the rows that it has converted cannot be counted.
func (r *run) runConversion(ctx context.Context, conversion convert.Conversion, feed extract.Feed) (err error) {
	doubtful := diff.New(r.plan)
	defer doubtful.Close()
	if r.mayHaveTwins() && !r.plan.AllNew {
		conversion.NewDoubtfulSink = func() convert.Sink { return doubtful.NewSink(false) }
	}
	r.stats, err = conversion.Run(ctx, feed)
	mayRepeat := r.summary.WentBack || (r.summary.HadNoToken && r.mayHaveTwins())
	if err == nil && r.plan.AllNew && mayRepeat {
		return errMayRepeat
	}
	if err != nil || !doubtful.HasRows() {
		return err
	}
	if err := doubtful.AddStored(ctx, r.client.Stored(r.table, r.plan)); err != nil {
		return err
	}
	result, err := doubtful.Count()
	if err == nil && result.AnyStored {
		return errHasTwin
	}
	return err
}
