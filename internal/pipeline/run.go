package pipeline

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/moves"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/secret"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
)

// run is what a load and a scan share: they differ only in where the rows go.
type run struct {
	pipeline config.Pipeline
	options  Options
	id       string
	started  time.Time
	secrets  *secret.Store
	source   extract.Source
	progress *progressReporter
	rejects  *convert.Rejects

	// These are set by adopt. table is nil if there is none, and stamp zero if it has none.
	client     *warehouse.Client
	table      *catalog.Table
	stamp      catalog.Stamp
	watermarks *watermark.Set
	memory     memory
	// guardedRows is the size of the table before the run's first commit, if max_shrink_percent applies.
	guardedRows int64
	// committedParts counts the commits that the run has made before its last.
	committedParts int

	// These are set by transfer.
	mapping *convert.Mapping
	plan    warehouse.Plan
	summary extract.Summary
	stats   convert.Stats
	// tracker is nil unless the run follows keys from one iteration or parent to another.
	tracker *moves.Tracker
	// decidedByOrder is the tracker's Totals.ByOrder.
	decidedByOrder int64
}

// newRun validates a pipeline. The run must be closed.
func (e *Engine) newRun(p config.Pipeline, options Options) (*run, error) {
	if err := config.Err(p.Validate()); err != nil {
		return nil, err
	}
	id, err := uuid.NewV7()
	if err != nil {
		return nil, err
	}
	p.Mode = cmp.Or(p.Mode, config.Replace)
	progress := newProgressReporter(options.Progress, e.secrets)
	return &run{
		pipeline: p, options: options, id: id.String(), started: time.Now(), secrets: e.secrets,
		source: extract.Source{
			Pipeline: p, Pool: e.pool, Secrets: e.secrets, Meter: &progress.meter, Records: &progress.records,
			Query: e.parentQuery(p.Database), Versions: extract.NewVersions(p),
		},
		progress: progress, rejects: convert.NewRejects(p.MaxRejectedRows, e.secrets),
	}, nil
}

func (r *run) close() {
	r.progress.stop()
	r.rejects.Close()
	r.source.Segments.Close()
	r.watermarks.Close()
	r.tracker.Close()
}

// adopt takes the table as it stands, which may be nil, and works out where to start reading.
func (r *run) adopt(ctx context.Context, client *warehouse.Client, table *catalog.Table) error {
	if err := checkOwner(r.pipeline, table, r.options); err != nil {
		return err
	}
	r.client, r.table, r.stamp = client, table, catalog.Stamp{}
	if table != nil && table.Stamp != nil {
		r.stamp = currentStamp(*table.Stamp, r.pipeline)
	}
	r.source.LongestRead = r.stamp.LongestRead
	if r.committedParts == 0 {
		r.guardedRows = r.countGuardedRows()
	}
	err := r.loadWatermarks(ctx)
	r.source.FirstPass = r.loadSoFar().NextPass
	return err
}

// discardsRows reports whether the run replaces the stored rows.
func (r *run) discardsRows() bool {
	if r.pipeline.Mode == config.History {
		return false
	}
	return r.pipeline.Mode == config.Replace || r.resets()
}

// closesAbsentKeys reports whether the run reads all the source of a history. A reset does that, and keeps its rows.
func (r *run) closesAbsentKeys() bool {
	readsAll := r.pipeline.Incremental == nil || r.resets()
	return r.pipeline.Mode == config.History && readsAll
}

// currentRows counts the table's rows, or in a history the current ones.
func (r *run) currentRows() int64 {
	switch {
	case r.table == nil:
		return 0
	case r.pipeline.Mode == config.History:
		return r.table.CurrentRows
	}
	return r.table.Rows
}

// keepsRows reports whether there are stored rows that the run builds on.
func (r *run) keepsRows() bool { return r.table != nil && r.table.Rows > 0 && !r.discardsRows() }

// appendsSnapshots reports whether each run adds the whole source.
func (r *run) appendsSnapshots() bool {
	p := &r.pipeline
	return p.Mode == config.Append && len(p.Key) == 0 && p.Incremental == nil
}

// sameAsLastRun reports whether rows with this sum are those that the last run read, and left in the table.
func (r *run) sameAsLastRun(sum warehouse.Sum) bool {
	return sum.Matches(r.stamp.Fingerprint) && !truncated(r.table)
}
