package pipeline

import (
	"errors"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// checkRows refuses to publish what was read if that would harm the table.
func (r *run) checkRows() error {
	for _, check := range []func() error{
		r.checkExplode, r.checkCutOff, r.checkShifted, r.checkEmpty, r.checkReread, r.checkWatermarkType,
		r.checkExclusions, r.checkHeader,
	} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) checkExplode() error {
	if r.sawPartOfSource() {
		return nil
	}
	return r.stats.CheckExplode(r.pipeline.Explode, r.summary.Records)
}

// checkHeader refuses CSV whose first line has none of the expected names, since every column would be empty.
func (r *run) checkHeader() error {
	if r.pipeline.Dataset.Format != config.CSV || r.stats.Rows == 0 {
		return nil
	}
	names := r.stats.Fields()
	var isWrong bool
	if r.pipeline.Infers() {
		lostEveryField := len(r.stamp.Fields) > 0 && len(without(r.stamp.Fields, names)) == len(r.stamp.Fields)
		isWrong = lostEveryField && !r.reshaped()
	} else {
		isWrong = r.stats.MatchedNoColumn(r.mapping)
	}
	if !isWrong {
		return nil
	}
	return fmt.Errorf("the header has the names %s, and none is a column's. "+
		"If that line is a title, set csv.skip_rows on the dataset. Otherwise correct the columns", quotedList(names))
}

func (r *run) checkCutOff() error {
	if r.summary.CutOff == "" {
		return nil
	}
	holdsCompleteLoad := r.table != nil && r.table.Rows > 0 && !r.stamp.Sample
	removesRows := r.discardsRows() || r.closesAbsentKeys() || len(r.pipeline.ReplaceBy) > 0
	var harm string
	switch {
	case r.pipeline.Incremental != nil:
		harm = "move the watermark past records that were not read"
	case holdsCompleteLoad && removesRows:
		harm = "replace a complete load with a sample"
	default:
		return nil
	}
	return fmt.Errorf("max_pages stopped the read after %s, and the source has more. The run would %s. "+
		"Remove max_pages, or load the sample into a table of its own, without incremental", r.summary.CutOff, harm)
}

// checkShifted keeps a history from saying for good that records were gone which only slipped between two pages.
func (r *run) checkShifted() error {
	if !r.summary.Held || !r.closesAbsentKeys() || r.currentRows() == 0 {
		return nil
	}
	return errors.New("records were edited during each of several reads, so some may have been missed, " +
		"and a reload of a history would close their keys. Run again when the source is quieter, or page by cursor")
}

func (r *run) checkEmpty() error {
	// In a history, a dropped record is as good as a row: it says what becomes of its key.
	closesAll := r.closesAbsentKeys() && r.stats.Dropped == 0
	emptiesTable := r.stats.Rows == 0 && (r.discardsRows() || closesAll)
	stored := r.currentRows()
	if !emptiesTable || stored == 0 || r.pipeline.AllowEmpty {
		return nil
	}
	if rejected := r.rejects.Count(); rejected > 0 {
		return fmt.Errorf("all %d records were rejected, and the run would replace the %d stored rows with none. "+
			"In one of them %s", rejected, stored, r.rejects.Example())
	}
	if r.stats.Dropped > 0 {
		return fmt.Errorf("keep_when, skip_when or deleted_when dropped all %d records, and the run would replace "+
			"the %d stored rows with none. Check the conditions, or set allow_empty", r.stats.Dropped, stored)
	}
	return fmt.Errorf("the source gave no rows, and the run would replace the %d that are stored. "+
		"If the source is truly empty, set allow_empty", stored)
}
