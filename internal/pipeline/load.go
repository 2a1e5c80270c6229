package pipeline

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// Load runs a pipeline. An error says whether the table is unchanged, which it is unless the run
// had committed a part under commit_every, or ClickHouse could not be reached at the moment of the commit.
func (e *Engine) Load(ctx context.Context, p config.Pipeline, options Options) (Result, error) {
	r, err := e.newRun(p, options)
	if err != nil {
		return Result{}, e.secrets.RedactError(err)
	}
	defer r.close()
	r.shareReads()
	defer removeKeptRead(options)
	r.forgetTrial()
	client, err := e.connect(ctx)
	if err != nil {
		return Result{}, e.secrets.RedactError(err)
	}
	name := client.Resolve(p.Database, p.Table)
	l := &loader{run: r, client: client, timing: e.timing, name: name, current: name}
	if err := l.load(ctx); err != nil {
		l.logFailure(ctx, e.secrets.RedactError(err))
		return Result{}, e.secrets.RedactError(l.withTableState(err))
	}
	l.logSuccess(ctx)
	l.result.Warnings = e.redactWarnings(l.result.Warnings)
	return l.result, nil
}

// loader is the destination of a run whose rows go to ClickHouse.
type loader struct {
	run    *run
	client *warehouse.Client
	timing warehouse.Timing
	// name is the table's name after the run, and current the one before it.
	name, current chsql.TableName

	lease  *warehouse.Lease
	staged *warehouse.Load
	plan   warehouse.Plan
	// stampsSum is set where the table cannot be compared with the source, so that the next plan compares sums.
	stampsSum bool
	result    Result
}

func (l *loader) load(ctx context.Context) error {
	// A table that moves is loaded first and renamed last, so that a failure leaves it where it was.
	moving, err := findMovingTable(ctx, l.client, l.run.pipeline, l.run.options)
	if moving != nil {
		l.current = moving.Name
	}
	if err != nil {
		return err
	}
	if err := l.lock(ctx); err != nil {
		return err
	}
	defer l.release(ctx)
	if err := l.lease.Preflight(ctx, l.run.pipeline.Publish == config.Insert); err != nil {
		return err
	}
	if err := l.readAndCommit(ctx); err != nil {
		if l.lease != nil {
			err = l.lease.Explain(ctx, err)
		}
		return l.plan.ExplainNull(err)
	}
	if l.current == l.name {
		return nil
	}
	if err := l.lease.Rename(context.WithoutCancel(ctx), l.name); err != nil {
		return fmt.Errorf("the rows were loaded into %s, so %w, but it could not be renamed to %s: %w",
			l.current, warehouse.ErrUnsure, l.name, err)
	}
	return nil
}

func (l *loader) lock(ctx context.Context) (err error) {
	l.lease, err = l.client.Lock(ctx, l.current, l.run.id, l.timing, l.run.source.Meter.OnWait)
	return err
}

func (l *loader) release(ctx context.Context) {
	if l.lease != nil {
		l.lease.Release(ctx)
		l.lease = nil
	}
}

func (l *loader) begin(ctx context.Context, plan warehouse.Plan) (hashed bool, err error) {
	if err := l.lease.Discard(ctx); err != nil {
		return false, err
	}
	l.plan = plan
	l.staged, err = l.lease.Begin(ctx, plan)
	if err != nil {
		return false, err
	}
	l.stampsSum = l.run.appendsSnapshots() || l.staged.Lossy()
	return l.stampsSum, nil
}

// withTableState ends the error of a load with what became of the table.
func (l *loader) withTableState(err error) error {
	if errors.Is(err, warehouse.ErrUnsure) {
		return err
	}
	fullStop := "."
	if text := err.Error(); strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		fullStop = ""
	}
	return fmt.Errorf("%w%s\n%s", err, fullStop, l.afterFailure(err))
}

func (l *loader) logSuccess(ctx context.Context) {
	l.result.Run.Duration = time.Since(l.run.started)
	if err := l.client.LogRun(ctx, l.name, l.result.Run); err != nil {
		l.warn("The run is not in the run log", "The table is loaded. "+err.Error())
	}
}

// logFailure counts the pages and records of the reads that did not end, too.
func (l *loader) logFailure(ctx context.Context, failure error) {
	figures := l.run.figures()
	figures.Duration = time.Since(l.run.started)
	figures.Error = failure.Error()
	figures.Pages = l.run.source.Meter.Pages.Load()
	figures.RowsRead = max(figures.RowsRead, l.run.source.Records.Load())
	figures.RowsWritten, figures.Watermark = l.result.Run.RowsWritten, l.result.Watermark
	_ = l.client.LogRun(ctx, l.current, figures) // The run's own error is the one to report.
}

func (l *loader) warn(summary, detail string) {
	l.result.Warnings = append(l.result.Warnings, Warning{Summary: summary, Detail: detail})
}
