package convert

import (
	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// watermarkColumn shows the incremental column's values to an observer.
type watermarkColumn struct {
	observer *watermark.Observer
	index    int
	// inRow is set if each row has a value of its own: its record's or, under explode, its element's.
	inRow bool
	// read is that of the latest row, and err a failure to turn to one, which finish reports.
	read *extract.Read
	err  error
}

func (c *Conversion) newWatermarkColumn() *watermarkColumn {
	if _, hasColumn := c.Mapping.pipeline.WatermarkColumn(); !hasColumn {
		return nil
	}
	m := c.Mapping
	i := ColumnIndex(m.Columns, m.pipeline.Incremental.Column)
	if i < 0 {
		return nil // An empty first read has not shown the column.
	}
	return &watermarkColumn{
		observer: c.Watermarks.NewObserver(m.Columns[i]), index: i, inRow: m.Inputs[i].From == config.FromRecord,
	}
}

func (w *watermarkColumn) observe(values [][]byte, read *extract.Read) *record.Refusal {
	if read != w.read && w.err == nil {
		w.read, w.err = read, w.observer.Begin(read.Series)
	}
	if err := w.observer.Observe(values[w.index]); err != nil {
		return &record.Refusal{Column: w.index, Reason: err}
	}
	return nil
}

// editOf is not known unless the value is the record's own.
func (w *watermarkColumn) editOf(values [][]byte, isTombstone bool) watermark.Edit {
	if w == nil || !w.inRow {
		return watermark.Edit{}
	}
	return w.observer.EditOf(values[w.index], isTombstone)
}

// observeExploded sees a record before its elements: one that has none still says how far the source has come.
func (w *watermarkColumn) observeExploded(values [][]byte, read *extract.Read) {
	if w != nil && !w.inRow {
		_ = w.observe(values, read) // Each element is refused in its turn.
	}
}

func (w *watermarkColumn) finish() error {
	if w == nil {
		return nil
	}
	if w.err != nil {
		return w.err
	}
	return w.observer.Finish()
}
