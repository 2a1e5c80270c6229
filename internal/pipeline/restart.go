package pipeline

import (
	"fmt"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

func restartWarning(table chsql.TableName, why string) Warning {
	return Warning{
		Summary: "The source is read from initial again",
		Detail: fmt.Sprintf("Table %s is read from incremental.initial until a run has committed, because %s.",
			table, why),
	}
}

func otherRequestWarning(table chsql.TableName) Warning {
	return Warning{
		Summary: "The change applies from the watermark on",
		Detail: fmt.Sprintf("Table %s has no key, so a stored record that has changed could not be told from one "+
			"that was left out. If the new request or filter selects more of the old records, set key or give "+
			"incremental.reset a new text.", table),
	}
}

const (
	wasTruncated  = "the table was truncated"
	hadOtherOwner = "another pipeline loaded the table last"
)

const newPerParent = "each parent gets a watermark of its own, where an earlier release kept one for them all. " +
	"That also loads any records that it missed"

// whyStartOver says why the stored watermarks do not serve this run, or returns "" if they do or there are none.
func (r *run) whyStartOver() string {
	p := &r.pipeline
	otherOwner := r.stamp.Owner != r.options.Owner && r.options.Owner != ""
	reshaped := r.stamp.Shape != p.ShapeFingerprint()
	switch {
	case r.stamp.State == nil && len(r.stamp.Marks) == 0:
		return ""
	case r.resets():
		return "incremental.reset has a new text"
	case truncated(r.table):
		return wasTruncated
	case otherOwner && r.stamp.Source != p.SourceFingerprint():
		return hadOtherOwner
	case reshaped && (p.MatchesByKey() || r.hasTokens()):
		return "a setting that affects the rows has changed"
	case p.MatchesByKey() && r.stamp.Mode == config.Append:
		return "the table was loaded by append, which passed over edits"
	case p.MatchesByKey() && alteredColumn(r.table) != "":
		return "the table was altered: " + alteredColumn(r.table)
	case r.hasOtherWatermarkColumn():
		return "incremental.column names another column"
	case p.Incremental == nil || r.cannotReread():
		return ""
	case reshaped && r.initialIsEarlier():
		return "that is earlier than it was"
	case len(p.Key) > 0 && r.selectsOtherRecords():
		return "a setting that selects the records has changed"
	case r.readWindowsWrongly():
		return "incremental.end has changed"
	case r.stamp.Format == 1 && r.hasWatermarksOfParents():
		return newPerParent
	}
	return ""
}

// givesUpDeletions reports whether starting over discards tokens that would have told what was deleted since.
func (r *run) givesUpDeletions() bool {
	hadTokens := r.hasTokens() && r.stamp.State != nil && !r.hasOtherWatermarkColumn()
	holdsOurRows := !r.resets() && r.memory.restart != wasTruncated && r.memory.restart != hadOtherOwner
	return r.memory.restart != "" && hadTokens && holdsOurRows && len(r.pipeline.DeletedWhen) > 0
}

func (r *run) hasOtherWatermarkColumn() bool {
	if r.pipeline.Incremental == nil {
		return false
	}
	name := r.storedName(r.pipeline.Incremental.Column)
	return slices.ContainsFunc(r.stamp.Columns, func(c catalog.StampedColumn) bool {
		return c.WatermarkName != "" && c.Name != name
	})
}

// initialIsEarlier is for a pipeline whose shape has changed.
func (r *run) initialIsEarlier() bool {
	if r.stamp.Format > 1 {
		return r.watermarks.StartsBefore(r.stamp.Initial)
	}
	// Format 1 does not say what initial was. It is what changed if neither the source nor a column did.
	return r.hasStampedColumns() && r.stamp.Source == r.pipeline.SourceFingerprint()
}

// readWindowsWrongly reports whether incremental.end has been corrected, and a read from initial mends the rows.
func (r *run) readWindowsWrongly() bool {
	i := r.pipeline.Incremental
	isInclusive := i.End == config.EndInclusive
	if i.Step == "" || isInclusive == r.stamp.InclusiveEnds {
		return false
	}
	// Windows that overlapped have missed no record, and an append cannot replace a figure that was summed wrongly.
	missedRecords := r.stamp.InclusiveEnds && !r.watermarkOptions().FromRequest
	return missedRecords || r.pipeline.MatchesByKey()
}

// selectsOtherRecords reports whether the request, the key or a filter has changed.
func (r *run) selectsOtherRecords() bool {
	if r.stamp.Selection != "" {
		return r.stamp.Selection != r.pipeline.SelectionFingerprint()
	}
	// Format 1 had no filters, and tells a changed request only together with other settings.
	return r.stamp.Source != r.pipeline.SourceFingerprint() && r.stamp.Shape != r.pipeline.ShapeFingerprint()
}

// keepsWatermarksOfOtherRequest reports whether the run cannot go back for the old records that a new request or filter
// may select.
func (r *run) keepsWatermarksOfOtherRequest() bool {
	goesOn := r.pipeline.Incremental != nil && r.watermarks != nil && r.watermarks.Resumes()
	return goesOn && !r.cannotReread() && r.selectsOtherRecords()
}

func (r *run) hasStampedColumns() bool {
	declared := convert.Declared(r.pipeline)
	sameColumn := func(stamped catalog.StampedColumn, c record.Column) bool {
		sameBlock := stamped.Reading == "" || stamped.Reading == convert.Settings(r.pipeline, c.Name).Fingerprint()
		return stamped.Name == c.Name && stamped.Type == c.Type.String() && sameBlock
	}
	return len(declared) == 0 || slices.EqualFunc(r.stamp.Columns, declared, sameColumn)
}

func (r *run) hasWatermarksOfParents() bool {
	for depth := range len(r.pipeline.Parents) {
		if r.pipeline.HasWatermarkAt(depth + 1) {
			return true
		}
	}
	return false
}

// reloadWithoutTokens makes the run a reset.
func (r *run) reloadWithoutTokens(why string) {
	r.memory.tokenExpired = true
	effect := "The stored rows are replaced"
	if r.pipeline.Mode == config.History {
		effect = "The keys that it lacks are closed"
	}
	r.forgetWatermarks(why + ". " + effect)
}
