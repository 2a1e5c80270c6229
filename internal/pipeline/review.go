package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// trialTimeout keeps a slow source, or a pause that it asks for, from holding up a plan.
const trialTimeout = 2 * time.Minute

// Review checks a new or changed pipeline against its table and, if asked to, tries the source's first page.
// It changes no table. An error is one that the run is certain to meet, and whatever else goes wrong is a warning.
// The warnings are returned with an error too, so that one plan shows all that is wrong.
func (e *Engine) Review(ctx context.Context, p config.Pipeline, options Options, trial bool) ([]Warning, error) {
	r, err := e.newRun(p, options)
	if err != nil {
		return nil, e.secrets.RedactError(err)
	}
	defer r.close()

	var warnings []Warning
	refusal := e.reviewTable(ctx, r)
	_, isDoubt := errors.AsType[uncertainError](refusal)
	if isDoubt {
		warnings = append(warnings, Warning{Summary: "The run may fail", Detail: refusal.Error()})
	}
	if r.memory.restart != "" && p.Incremental != nil {
		warnings = append(warnings, restartWarning(r.table.Name, r.memory.restart))
	}
	if r.keepsWatermarksOfOtherRequest() {
		warnings = append(warnings, otherRequestWarning(r.table.Name))
	}
	// An incremental block that cannot be resolved leaves no first request to try.
	canRead := p.Incremental == nil || r.watermarks != nil
	if trial && canRead && !r.wasTried() {
		warnings = append(warnings, r.trialWarning(ctx, refusal)...)
	}
	if isDoubt {
		return e.redactWarnings(warnings), nil
	}
	return e.redactWarnings(warnings), e.secrets.RedactError(refusal)
}

// trialWarning tells why the first page does not load, unless the table's refusal, which may be nil, says the same.
// If the page loads, it names the likely mistakes that it shows.
func (r *run) trialWarning(ctx context.Context, refusal error) []Warning {
	err := r.tryFirstPage(ctx)
	if err == nil {
		mistakes := r.likelyMistakes()
		if len(mistakes) == 0 {
			r.rememberTrial()
		}
		return mistakes
	}
	if refusal != nil && err.Error() == refusal.Error() {
		return nil
	}
	return []Warning{{Summary: "The source's first page could not be loaded", Detail: err.Error()}}
}

// uncertainError is a failure that the run need not meet.
type uncertainError struct{ error }

// reviewTable also lets the run adopt the table, if it can.
func (e *Engine) reviewTable(ctx context.Context, r *run) error {
	if err := r.openWatermarks(); err != nil {
		return err
	}
	// The server may be set up by the same apply, and the plan's user may have fewer grants than the run's.
	client, err := e.connect(ctx)
	if err != nil {
		return uncertainError{err}
	}
	name := client.Resolve(r.pipeline.Database, r.pipeline.Table)
	table, err := findTable(ctx, client, r.pipeline, r.options)
	if err == nil {
		err = r.adopt(ctx, client, table)
	}
	if err == nil {
		err = r.checkTable(ctx, client, name)
	}
	if err == nil {
		return nil
	}
	// The same apply may first move the table that is in the way.
	_, nameIsTaken := errors.AsType[nameTakenError](err)
	if nameIsTaken || chclient.IsFailure(err) || mayBeReleasedFirst(table, r.options) {
		return uncertainError{err}
	}
	return err
}

// mayBeReleasedFirst reports whether the table is another resource's, which the same apply may destroy.
func mayBeReleasedFirst(table *catalog.Table, options Options) bool {
	if table == nil || table.Stamp == nil || options.Imported {
		return false
	}
	return table.Stamp.Owner != "" && table.Stamp.Owner != options.Owner
}

// checkTable makes the checks of a load that need no rows. Inferred columns are taken to stay as they are.
func (r *run) checkTable(ctx context.Context, client *warehouse.Client, name chsql.TableName) error {
	columns := convert.Declared(r.pipeline)
	if r.pipeline.Infers() {
		var err error
		columns, err = r.chooseColumns(new(record.Inference))
		if err != nil {
			return nil // The source's records may bring the columns that are missing.
		}
	}
	mapping, err := r.newMapping(columns)
	if err != nil {
		return err
	}
	if err := r.useMapping(mapping); err != nil {
		return err
	}
	if r.table != nil {
		name = r.table.Name
	}
	if err := client.Check(ctx, name, r.table, r.plan); err != nil {
		return err
	}
	if r.pipeline.Infers() {
		return nil // An expression may use a column that the source's records will bring.
	}
	return client.CheckExpressions(ctx, r.table, r.plan)
}

// tryFirstPage reads and converts one page, with one attempt at each request.
func (r *run) tryFirstPage(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(httpclient.WithoutRetries(ctx), trialTimeout)
	defer cancel()
	r.source.Trial, r.source.Run = true, r.source.Pool.Shared().NewTrial()
	return r.readInto(ctx, &discarder{})
}

// discarder is the destination of a run whose rows need only be converted.
type discarder struct{ plan warehouse.Plan }

func (d *discarder) begin(_ context.Context, plan warehouse.Plan) (hashed bool, err error) {
	d.plan = plan
	return false, nil
}

func (d *discarder) newSink(context.Context) convert.Sink { return convert.NewDiscard(d.plan) }
