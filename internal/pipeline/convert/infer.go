package convert

import (
	"context"
	"fmt"
	"sync"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// Infer works out the types of the fields in all that a feed gives, and keeps its pages in a spool.
// The mapping is the one by which the feed walks its pages.
func Infer(ctx context.Context, m *Mapping, feed extract.Feed, spool *extract.Spool) (*record.Inference, error) {
	dataset := m.pipeline.Dataset
	empty := record.Inference{
		XML: dataset.Format == config.XML, CSV: dataset.CSVStyle(), Flatten: m.rules.flatten, Skip: m.rules.skips,
	}
	all := &sharedInference{inference: empty}
	declared := len(Declared(m.pipeline))
	err := feed(ctx, func(context.Context) extract.Worker {
		worker := &inferrer{
			mapping: m, spool: spool, all: all, inference: empty, cursor: m.outer.NewCursor(),
			values: make([][]byte, len(m.Columns)), declared: declared,
		}
		if m.explodes() && len(m.filter) > 0 {
			worker.element = m.inner.NewCursor()
		}
		return worker
	})
	return &all.inference, err
}

type sharedInference struct {
	mu        sync.Mutex
	inference record.Inference
}

// inferrer is a worker that infers types from pages, and spools them.
type inferrer struct {
	mapping *Mapping
	spool   *extract.Spool
	all     *sharedInference

	inference record.Inference
	cursor    *jsonpath.Cursor
	// element is nil unless exploded elements are filtered.
	element *jsonpath.Cursor
	buffer  []byte
	// trimmed holds the row at hand without what is withheld.
	trimmed []byte
	// values goes by column. The spool keeps those of the declared columns, which lead in any mapping.
	values   [][]byte
	declared int
}

func (w *inferrer) Take(page *extract.Page) (err error) {
	defer w.cursor.Leave()
	defer w.element.Leave()
	at := page.Start()
	for i := 0; page.Records != nil && i < page.Records.Len(); i++ {
		if err := w.observe(page.Records, i, &at); err != nil {
			return fmt.Errorf("%w.\nIt is %s", err, page.Locate(i))
		}
	}
	w.mapping.fillShared(w.values, page)
	w.buffer, err = w.spool.Add(page, w.values[:w.declared], w.buffer)
	return err
}

func (w *inferrer) observe(records *jsonpath.Page, i int, at *record.Position) error {
	at.Row++
	w.cursor.Seek(records, i)
	if !w.mapping.explodes() {
		return w.observeIfKept(records.Record(i), *at)
	}
	elements, err := w.mapping.elements(w.cursor.Value(w.mapping.explode))
	if err != nil {
		return nil // Conversion rejects the record.
	}
	for element := range elements {
		at.Row++
		if err := w.observeIfKept(element, *at); err != nil {
			return err
		}
	}
	return nil
}

func (w *inferrer) observeIfKept(row []byte, at record.Position) error {
	if w.element != nil {
		w.element.Load(row)
	}
	if !w.mapping.filter.keeps(w.cursor, w.element) {
		return nil
	}
	if rules := w.mapping.rules; rules.withholdsText {
		w.trimmed = rules.withheld.AppendWithout(w.trimmed[:0], row)
		row = w.trimmed
	}
	return w.inference.Observe(row, at)
}

func (w *inferrer) Finish() error {
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	return w.all.inference.Merge(&w.inference)
}
