package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// memory is what a run knows of the entries in the state table.
type memory struct {
	// base holds the committed batches that the run builds on.
	base []catalog.StateBatch
	// loadID names the load, which an earlier run may have left unfinished.
	loadID string
	// restart says why reads start from initial although the table was loaded before, if they do.
	restart string
	// tokenExpired is set once the source has refused a stored token, or one is lost or given up.
	tokenExpired bool
	// mayRepeat is set once a read by the stored tokens has turned out not to give only new records.
	mayRepeat bool
	// neverRewinds is set once the feed is known not to give the record before a token again.
	neverRewinds bool
	// startedOver is set if the restart has a cause that only reading the source showed.
	startedOver bool
	// restartIsCommitted is set once the table has a part of the read from initial.
	restartIsCommitted bool
	// widenedKey holds the key's columns as an abandoned read inferred them. The first part of the next read may not
	// reach the record that widened them.
	widenedKey []record.Column
	key        stateKey
}

// loadWatermarks works out where the reads start.
func (r *run) loadWatermarks(ctx context.Context) error {
	if err := r.openWatermarks(); err != nil || r.watermarks == nil {
		return err
	}
	var err error
	r.memory.key, err = r.openStateKey()
	switch {
	case err != nil:
		return err
	case r.stamp.Format == 1:
		return r.migrateWatermarks(ctx)
	case r.givesUpDeletions():
		r.reloadWithoutTokens(r.memory.restart)
		return nil
	case r.memory.restart != "" || r.stamp.State == nil:
		return nil
	}
	var lost string
	switch err := r.client.ReadState(ctx, r.table, r.addStored); {
	case errors.Is(err, warehouse.ErrStateLost):
		lost = fmt.Sprintf("its watermarks are missing from %s", catalog.StateName(r.table.Name))
	case errors.Is(err, errTokensUnreadable):
		lost = "its token is encrypted, and this run has neither the Terraform state nor the credentials of the last"
	default:
		r.memory.base = r.stamp.State.Batches
		return err
	}
	if r.cannotReread() {
		return fmt.Errorf("%s cannot tell records that it has had from new ones, and %s. "+
			"Set incremental.initial to where it stands, and give incremental.reset a new text", r.table.Name, lost)
	}
	if r.hasTokens() && r.pipeline.MatchesByKey() {
		// Only the token would have told what was deleted since.
		r.reloadWithoutTokens(lost)
		return nil
	}
	r.forgetWatermarks(lost)
	return nil
}

// openWatermarks makes the run's set, with no stored entries, if the pipeline remembers anything.
func (r *run) openWatermarks() (err error) {
	p := &r.pipeline
	r.watermarks.Close()
	r.watermarks, r.memory = nil, memory{loadID: r.id}
	if p.Incremental == nil && p.CommitEvery == 0 {
		return nil
	}
	r.watermarks, err = watermark.NewSet(r.watermarkOptions())
	if err != nil {
		return err
	}
	r.source.Watermarks = r.watermarks
	r.memory.restart = r.whyStartOver()
	unfinished := r.stamp.Unfinished
	if unfinished != nil && unfinished.Settings == p.Fingerprint() && r.memory.restart == "" {
		r.memory.loadID = unfinished.ID
		r.watermarks.SetLoad(unfinished.ID, unfinished.StartedAt)
		return nil
	}
	r.watermarks.SetLoad(r.id, time.Time{})
	return nil
}

func (r *run) watermarkOptions() watermark.Options {
	column, _ := r.pipeline.WatermarkColumn()
	return watermark.Options{
		Incremental: r.pipeline.Incremental, Column: r.watermarkColumn(r.storedWatermarkType()),
		Name: r.watermarkName(), Started: r.started, NoRereads: r.cannotReread(), Overlaps: r.stamp.Overlaps,
		FromRequest: column.From == config.FromParameter || column.From == config.FromPage,
	}
}

// watermarkName is the name under which the incremental column's watermarks are stored. It outlasts a rename.
func (r *run) watermarkName() string {
	if r.pipeline.Incremental == nil {
		return ""
	}
	name := r.storedName(r.pipeline.Incremental.Column)
	stamped, _ := r.stampedColumn(name)
	return cmp.Or(stamped.WatermarkName, name)
}

// forgetWatermarks makes every read start from initial.
func (r *run) forgetWatermarks(why string) {
	r.watermarks.Forget()
	r.memory.base, r.memory.restart, r.memory.loadID = nil, why, r.id
	r.memory.restartIsCommitted = false
	r.watermarks.SetLoad(r.id, time.Time{})
}

// watermarkColumn takes the incremental column's inferred type, or nil if that is not known.
func (r *run) watermarkColumn(inferred *record.Type) record.Column {
	settings, _ := r.pipeline.WatermarkColumn()
	declared := convert.Declared(r.pipeline)
	if i := convert.ColumnIndex(declared, settings.Name); i >= 0 {
		return declared[i]
	}
	column := record.Column{XML: r.pipeline.Dataset.Format == config.XML}
	if inferred != nil && inferred.IsTime() {
		// Otherwise initial tells times from numbers, and it may be "0" for either.
		column.Type = inferred
	}
	return column
}

// retypeWatermarks lets the inferred type of the incremental column decide how a first run compares its values.
func (r *run) retypeWatermarks(columns []record.Column) error {
	settings, hasColumn := r.pipeline.WatermarkColumn()
	if !hasColumn || r.watermarks.HasWatermarks() {
		return nil
	}
	return r.watermarks.Retype(r.watermarkColumn(columns[convert.ColumnIndex(columns, settings.Name)].Type))
}

// storedWatermarkType is the incremental column's type in the table, or nil if it has none there.
func (r *run) storedWatermarkType() *record.Type {
	if r.table == nil || r.pipeline.Incremental == nil {
		return nil
	}
	t, _ := record.ParseType(r.table.TypeOf(r.storedName(r.pipeline.Incremental.Column)))
	return t
}

// cannotReread reports whether the table's engine drops or sums up its rows, so that a record which is read again
// would count twice.
func (r *run) cannotReread() bool {
	p := &r.pipeline
	if p.Publish != config.Insert {
		return false
	}
	definition := schema.NewTable(schema.Wanted{Layout: schema.Layout{Engine: p.TableEngine()}}).After
	if r.table != nil {
		definition = r.table.Definition
	}
	sums := definition.CombinesRows() && !definition.IsReplacing()
	return definition.KeepsNothing() || (sums && len(p.Key) == 0)
}

// resets reports whether the table is reloaded whole: incremental.reset has a new text, or a token has expired.
func (r *run) resets() bool {
	hasNewText := r.table != nil && r.table.Stamp != nil && r.resetText() != r.stamp.Reset
	return hasNewText || r.memory.tokenExpired
}

// resetText is what the table is stamped with. Taking reset out of a configuration reloads nothing.
func (r *run) resetText() string {
	if r.pipeline.Incremental == nil {
		return r.stamp.Reset
	}
	return cmp.Or(r.pipeline.Incremental.Reset, r.stamp.Reset)
}

// advanceWatermarks fills in what a stamp says of the watermarks. It returns the change to the state table, and the
// greatest value that a row may have.
func (r *run) advanceWatermarks(stamp *catalog.Stamp) (change warehouse.StateChange, greatest string, err error) {
	finished := !r.summary.More
	if r.watermarks == nil || (finished && r.pipeline.Incremental == nil) {
		return change, "", nil
	}
	sourceStart := r.watermarks.SourceStart(r.summary.FirstDate)
	update, err := r.watermarks.Advance(sourceStart, finished)
	if err != nil {
		return change, "", err
	}
	stamp.Watermark = update.Least
	if i := r.pipeline.Incremental; i != nil {
		stamp.Initial, stamp.Selection = i.Initial, r.pipeline.SelectionFingerprint()
		stamp.InclusiveEnds, stamp.Overlaps = i.End == config.EndInclusive, r.watermarks.Overlaps()
	}
	change.Journal = r.newJournal()
	if !finished {
		stamp.Unfinished = &catalog.UnfinishedLoad{
			ID: r.memory.loadID, Settings: r.pipeline.Fingerprint(), StartedAt: sourceStart,
			NextPass: r.summary.NextPass, FromInitial: !r.buildsOnEarlierLoad(),
		}
		if change.Journal != nil {
			stamp.Unfinished.Journal, stamp.Unfinished.Compared = change.Journal.Batch, r.journalColumns()
		}
	}
	// Each commit of a run builds on the batches that the run began with, until one has left those behind.
	changed, unchanged := update.Counts()
	if !warehouse.KeepsBatches(r.memory.base, changed, unchanged) {
		r.memory.base = nil
	}
	change.Base, change.Keys = r.memory.base, r.memory.key.copies
	change.KeyBase, change.KeyEntries = r.storedKeyEntries().Batches(), r.tracker.Changes()
	all := len(change.Base) == 0
	if changed > 0 || (all && unchanged > 0) {
		change.Entries = r.memory.key.seal(update, all)
	}
	return change, update.Greatest, nil
}

// leastWatermark is the watermark attribute.
func leastWatermark(stamp catalog.Stamp) string {
	var texts, values []string
	for _, id := range slices.Sorted(maps.Keys(stamp.Marks)) {
		texts, values = append(texts, stamp.Marks[id].Text), append(values, stamp.Marks[id].Value)
	}
	if len(texts) == 0 {
		return stamp.Watermark
	}
	return watermark.Least(texts, values)
}

// incrementalWarnings tells of reads that started over, or will.
func (r *run) incrementalWarnings() (warnings []Warning) {
	if r.memory.restart != "" && r.pipeline.Incremental != nil {
		warnings = append(warnings, restartWarning(r.table.Name, r.memory.restart))
	}
	if r.summary.RefusedMargin != "" {
		warnings = append(warnings, Warning{
			Summary: "The API refused a read from before the watermark",
			Detail: "Records that arrived late during the last run of the earlier release may be missing. " +
				"To load them, give incremental.reset a new text. The answer was: " + r.summary.RefusedMargin,
		})
	}
	if r.summary.Held {
		warnings = append(warnings, Warning{
			Summary: "Records were edited while they were read",
			Detail: "The pages shifted on each of several reads, so some records may not be loaded yet. " +
				"The watermark stays before them, and the next run reads them again. To avoid this, page by cursor, " +
				"or ask the API for its records oldest first.",
		})
	}
	return warnings
}
