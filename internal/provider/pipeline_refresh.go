package provider

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline"
)

// refresh is one Read of a pipeline. It goes by the settings in state: Read is not shown the configuration.
type refresh struct {
	session *session
	cfg     pipelineConfig
	private privateState
	report  reporter
	// changes are the attributes that it has found new values for.
	changes attributes
}

// Read fails only when interrupted, or when it was to load. Any other error would block
// the plan that mends the fault, and destroy too; it warns and plans a run instead.
func (r *pipelineResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	private, ok := loadPrivate(ctx, req.Private, &resp.Diagnostics)
	if !ok || private.Imported {
		return
	}
	state := value{req.State.Raw}
	f := refresh{
		session: r.session,
		cfg:     decodePipeline(state),
		private: private,
		report:  r.session.reportTo(&resp.Diagnostics),
		changes: attributes{},
	}
	ctx, stop := f.cfg.withTimeout(ctx, "read")
	defer stop()

	err := f.compare(ctx)
	reason := decide(planInputs{detection: f.cfg.detection, finding: f.private.Scan.Finding})
	loads := reason != noRun && f.cfg.runOn == runOnRefresh && !r.session.readOnly
	// A source that could not be read gets its run too, so that the run log has the failure.
	sourceFailed := reason == reasonSourceUnreadable && ctx.Err() == nil
	canLoad := err == nil || sourceFailed
	if loads && canLoad {
		err = f.load(ctx, reason)
	}
	if err != nil {
		f.reportFailure(ctx, err, loads)
	}
	if resp.Diagnostics.HasError() {
		return
	}
	resp.State.Raw = state.with(f.changes)
	f.private.save(ctx, resp.Private, &resp.Diagnostics)
}

func (f *refresh) reportFailure(ctx context.Context, err error, wasToLoad bool) {
	table := f.cfg.label()
	_, waitsForApply := errors.AsType[notKnownYet](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		f.report.fail("Interrupted while refreshing "+table, explain(ctx, err))
	case wasToLoad && !waitsForApply:
		f.report.fail("Could not load "+table+" on refresh", explain(ctx, err),
			`The pipeline has run_on = "refresh". `+
				"To plan a change to it, or destroy it, without loading, pass -refresh=false.")
	default:
		f.report.warn("Could not check "+table+" for changes", explain(ctx, err),
			"A run is planned, since the table may be out of date.")
	}
}

// compare checks the table and then the source. It sets the scan's finding even when it fails.
func (f *refresh) compare(ctx context.Context) error {
	f.private.Scan = scanResult{Finding: tableUnread}
	if err := f.session.requireConnectionKnown(); err != nil {
		return err
	}
	status, err := f.session.engine.Inspect(ctx, f.cfg.Pipeline, f.private.options(f.cfg))
	if err != nil {
		return err
	}
	f.changes["source_rows"] = numberValue(status.Rows)
	if f.cfg.Incremental != nil {
		f.changes["watermark"] = textOrNull(f.report.clean(status.Watermark))
	}

	switch {
	case status.Drift != "":
		f.private.Scan = scanResult{Finding: tableDrifted}
		f.report.warn("Table "+f.cfg.label()+" was changed outside Terraform", status.Drift, "A run is due.")
	case f.cfg.detection == detectFull:
		return f.scanSource(ctx)
	default:
		f.private.Scan = scanResult{}
	}
	return nil
}

func (f *refresh) scanSource(ctx context.Context) error {
	f.private.Scan = scanResult{Finding: sourceUnread}
	if err := f.session.requireSecretsKnown(f.cfg.raw); err != nil {
		return err
	}
	options := withProgress(ctx, f.private.options(f.cfg), f.cfg, f.report)
	forecast, err := f.session.engine.Scan(ctx, f.cfg.Pipeline, options)
	if err != nil {
		return err
	}
	f.report.warnAbout(f.cfg.label(), f.session.samples.holdBack(f.private.Owner, forecast.Warnings))
	if !forecast.NeedsRun() {
		f.private.Scan = scanResult{}
		return nil
	}
	f.private.Scan = scanResult{
		Finding: sourceChanged,
		Rows:    forecast.Rows,
		Added:   forecast.Diff.Added,
		Changed: forecast.Diff.Changed,
		Removed: forecast.Diff.Removed,
		ReadKey: forecast.KeptReadKey,
	}
	// A plan hides what equals the state, so the last run's figures would mask the same ones now.
	f.changes["source_diff"] = diffValue(pipeline.Diff{})
	return nil
}

func (f *refresh) load(ctx context.Context, reason runReason) error {
	result, err := f.session.load(ctx, f.cfg, f.private.options(f.cfg), f.report)
	if err != nil {
		return err
	}
	if reason == reasonSourceChanged {
		result.Diff = f.private.Scan.diff() // The scan compared row by row, which a load under replace does not.
	}
	maps.Copy(f.changes, resultAttributes(result, f.report))
	f.changes["run_reason"] = textValue(string(reason))
	f.private.Scan = scanResult{Finding: alreadyLoaded}
	return nil
}
