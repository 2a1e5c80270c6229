package pipeline

import (
	"context"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// destination is where a run's rows go.
type destination interface {
	// begin is called before the first row. It is called again if the source is read again, and must then discard
	// the rows so far. It reports whether the rows must be hashed.
	begin(context.Context, warehouse.Plan) (hashed bool, err error)
	newSink(context.Context) convert.Sink
}

// transfer reads the whole source into a destination, and checks that the rows are safe to publish.
func (r *run) transfer(ctx context.Context, to destination) (outcome, error) {
	if err := r.readInto(ctx, to); err != nil {
		return outcome{}, err
	}
	if err := r.checkRows(); err != nil {
		return outcome{}, err
	}
	return r.newOutcome()
}

func (r *run) readInto(ctx context.Context, to destination) error {
	read := func() error {
		if r.pipeline.Infers() {
			return r.transferInferred(ctx, to)
		}
		return r.transferDeclared(ctx, to)
	}
	return r.readUntilSettled(ctx, read)
}

func (r *run) transferDeclared(ctx context.Context, to destination) error {
	mapping, err := r.newMapping(convert.Declared(r.pipeline))
	if err != nil {
		return err
	}
	return r.source.RetryOnPageShift(func() error {
		return r.convert(ctx, mapping, r.sourceFeed(mapping), to)
	})
}

func (r *run) newMapping(columns []record.Column) (*convert.Mapping, error) {
	return convert.NewMapping(r.pipeline, columns, convert.Run{ID: r.id, StartedAt: r.started})
}

// sourceFeed reads the source, with its pages walked for a mapping.
func (r *run) sourceFeed(mapping *convert.Mapping) extract.Feed {
	return func(ctx context.Context, newWorker extract.NewWorker) (err error) {
		r.source.NeedsEveryRecord = r.closesAbsentKeys() && r.currentRows() > 0
		r.source.MayRewind = !r.hasEventIDs() && !r.memory.neverRewinds
		r.summary, err = r.source.Extract(ctx, mapping.Layout(), newWorker)
		return err
	}
}

// useMapping settles the run's columns, and with them its plan.
func (r *run) useMapping(mapping *convert.Mapping) error {
	r.mapping = mapping
	r.plan = r.newPlan()
	return r.checkImport()
}

// convert turns all that a feed gives into rows for a destination.
func (r *run) convert(ctx context.Context, mapping *convert.Mapping, feed extract.Feed, to destination) error {
	if err := r.useMapping(mapping); err != nil {
		return err
	}
	hashed, err := to.begin(ctx, r.plan)
	if err != nil {
		return err
	}
	r.rejects.Close()
	conversion := convert.Conversion{
		Mapping: mapping, Plan: r.plan, Hashed: hashed,
		Watermarks: r.watermarks, Rejects: r.rejects, NewSink: to.newSink,
	}
	r.tracker.Close()
	r.tracker = nil
	if r.tracksMoves() {
		return r.convertTracked(ctx, conversion, feed)
	}
	return r.runConversion(ctx, conversion, feed)
}
