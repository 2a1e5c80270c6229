package pipeline

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
)

// outcome is all that reading the source leaves besides the rows. A commit needs nothing else from the read.
type outcome struct {
	// Stamp is what the table will say about the run. The commit fills in its owner, fingerprint and state.
	Stamp catalog.Stamp
	// State is the watermarks that become visible with the rows.
	State warehouse.StateChange
	// Rows counts the rows that the sinks took. Sum is zero unless they were hashed.
	Rows int64
	Sum  warehouse.Sum
	// Run has the figures of the read. The commit adds its own.
	Run      Run
	Warnings []Warning
	// Rejections yields the records that did not fit, and RejectedExample is the message about one of them.
	Rejections      iter.Seq2[warehouse.Rejection, error] `json:"-"`
	RejectedExample string
}

func (r *run) newOutcome() (outcome, error) {
	stamp := r.newStamp()
	state, greatest, err := r.advanceWatermarks(&stamp)
	if err != nil {
		return outcome{}, err
	}
	for _, c := range r.plan.Columns {
		stamp.Columns = append(stamp.Columns, r.newStampedColumn(c, greatest))
	}
	o := outcome{
		Stamp: stamp, State: state, Rows: r.stats.Rows, Sum: r.stats.Sum, Run: r.figures(),
		Warnings:   slices.Concat(r.unmatchedPaths(), r.likelyMistakes(), r.incrementalWarnings(), r.orderWarning()),
		Rejections: r.rejects.All(), RejectedExample: r.rejects.Example(),
	}
	if r.summary.CutOff != "" {
		o.Warnings = append(o.Warnings, Warning{
			Summary: "The table holds only a sample",
			Detail:  fmt.Sprintf("max_pages stopped the read after %s, and the source has more.", r.summary.CutOff),
		})
	}
	return o, nil
}

// rejectedWarning says where the records that did not fit went, or will go.
func (o *outcome) rejectedWarning(fate string) []Warning {
	if o.Run.RowsRejected == 0 {
		return nil
	}
	return []Warning{{
		Summary: "Some records do not fit their columns",
		Detail:  fmt.Sprintf("%d %s. In one of them %s", o.Run.RowsRejected, fate, o.RejectedExample),
	}}
}

// figures describes the read so far.
func (r *run) figures() Run {
	meter, rejected := r.source.Meter, r.rejects.Count()
	read := r.stats.Rows + r.stats.Dropped + r.stats.Superseded + rejected
	return Run{
		ID: r.id, Mode: r.pipeline.Mode, StartedAt: r.started.UTC().Truncate(time.Millisecond),
		Requests: meter.Requests.Load(), Retries: meter.Retries.Load(), BytesRead: meter.Bytes.Load(),
		Pages: r.summary.Pages, RowsRead: read, RowsRejected: rejected,
		TotalReported: r.summary.Total(), StopReason: r.secrets.Redact(r.summary.StopReason()),
	}
}

func (r *run) newStamp() catalog.Stamp {
	p := &r.pipeline
	onlySamples := !r.keepsRows() || r.stamp.Sample
	return catalog.Stamp{
		Run:    r.commitID(),
		Source: p.SourceFingerprint(), Shape: p.ShapeFingerprint(), Triggers: p.TriggersFingerprint(),
		Mode: p.Mode, Sample: r.summary.CutOff != "" && onlySamples,
		Fields: r.knownFields(), Reset: r.resetText(), LongestRead: r.summary.LongestRead, RowsRead: r.stats.Rows,
	}
}

func (r *run) newStampedColumn(c record.Column, greatestWatermark string) catalog.StampedColumn {
	column := catalog.StampedColumn{Name: c.Name, Type: c.Type.String(), Hashed: c.Hashed}
	column.Declared = r.pipeline.Infers() && r.pipeline.Declares(c.Name)
	if i := r.pipeline.Incremental; i != nil && i.Column == c.Name {
		column.WatermarkName = r.watermarkName()
	}
	if r.plan.Write != warehouse.AddUnseen {
		return column
	}
	column.Reading = convert.Settings(r.pipeline, c.Name).Fingerprint()
	// Since outlasts the watermark's passing it, because a later run may start from initial again.
	if r.changesNow(c) {
		column.Since = greatestWatermark
	} else if r.keepsRows() {
		earlier, _ := r.stampedColumn(r.storedName(c.Name))
		column.Since = earlier.Since
	}
	return column
}

// stampedColumn returns what the last run said of a column, if it wrote one of that name.
func (r *run) stampedColumn(name string) (catalog.StampedColumn, bool) {
	i := slices.IndexFunc(r.stamp.Columns, func(c catalog.StampedColumn) bool { return c.Name == name })
	if i < 0 {
		return catalog.StampedColumn{}, false
	}
	return r.stamp.Columns[i], true
}
