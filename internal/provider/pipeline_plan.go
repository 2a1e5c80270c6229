package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// ModifyPlan plans a run by leaving last_run unknown. It may refuse a plan or warn about it, but no
// planned value depends on what it reads: Terraform calls it again at apply, and insists on the same answer.
func (r *pipelineResource) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	if req.Plan.Raw.IsNull() {
		return
	}
	private, ok := loadPrivate(ctx, req.Private, &resp.Diagnostics)
	if !ok {
		return
	}
	plan, state := value{req.Plan.Raw}, value{req.State.Raw}
	cfg := decodePipeline(plan)
	inputs := planInputs{
		isNew:     state.IsNull() || private.Imported,
		unknown:   !req.Config.Raw.IsFullyKnown(),
		detection: cfg.detection,
		finding:   private.Scan.Finding,
	}
	inputs.settingsChanged = !inputs.isNew && cfg.Fingerprint() != decodePipeline(state).Fingerprint()

	report := r.session.reportTo(&resp.Diagnostics)
	report.warnAbout(cfg.label(), r.session.samples.take(private.Owner, plan, state))
	if !inputs.unknown {
		r.session.claimTable(ctx, cfg, private.Owner, inputs.redefined(), &resp.Diagnostics)
	}
	// A pipeline whose settings stay has had refresh's warning, and must stay free to be destroyed.
	if inputs.redefined() {
		if err := r.session.requireSecretsSet(plan); err != nil {
			resp.Diagnostics.AddError("A secret for "+cfg.label()+" is missing", sentence(err.Error()))
		}
	}
	if inputs.redefined() && !inputs.unknown && !resp.Diagnostics.HasError() {
		options := private.options(cfg)
		options.Previous = previousTable(state, cfg)
		// The second plan of a replacement has no state, and still has the owner.
		isReplaced := state.IsNull() && private.Owner != ""
		droppedIfReplaced := isReplaced || decodePipeline(state).dropOnDestroy
		ctx, stop := cfg.withTimeout(ctx, reviewOperation(cfg, state.IsNull()))
		defer stop()
		r.session.review(ctx, cfg, options, droppedIfReplaced, report)
	}
	if !resp.Diagnostics.HasError() {
		resp.Plan.Raw = plannedState(plan, state, inputs, private.Scan)
	}
}

// runOutputs are the computed attributes that a run sets.
var runOutputs = []string{"source_rows", "source_diff", "watermark", "last_run"}

// plannedState gives the computed attributes their planned values.
func plannedState(plan, state value, inputs planInputs, scan scanResult) tftypes.Value {
	reason := decide(inputs)
	planned := attributes{"run_reason": textOrNull(string(reason))}
	for _, name := range runOutputs {
		if reason == noRun {
			planned[name] = state.get(name).Value
		} else {
			planned[name] = unknownLike(plan.get(name))
		}
	}
	if reason == reasonSourceChanged {
		planned["source_rows"] = numberValue(scan.Rows)
		planned["source_diff"] = diffValue(scan.diff())
	}
	if plan.get("incremental").IsNull() {
		planned["watermark"] = textOrNull("")
	}
	if inputs.unknown && !inputs.isNew {
		// Once the settings are known, they may turn out to be those of the last run.
		planned["run_reason"] = unknownLike(plan.get("run_reason"))
	}

	result := value{plan.with(planned)}
	if reason != noRun {
		return result.Value
	}
	// Clearing the last run's reason is not worth a change of its own.
	withLastReason := result.with(attributes{"run_reason": state.get("run_reason").Value})
	if withLastReason.Equal(state.Value) {
		return withLastReason
	}
	return result.Value
}
