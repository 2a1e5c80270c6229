package convert

import (
	"cmp"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// blockBytes is about the size at which a block is flushed. Smaller blocks cost the server more.
const blockBytes = 4 << 20

// What a row and a value are taken to cost beyond their text.
const rowBytes, valueBytes = 32, 4

// converter is a worker that turns pages into rows.
type converter struct {
	mapping *Mapping
	rejects *Rejects
	stats   Stats
	plan    *warehouse.Plan

	sink                           Sink
	rowBlock, scopeBlock, keyBlock *record.Block
	// placeSink is the sink, if it is of that kind.
	placeSink PlaceSink
	// outer stands on a record, and inner, under explode, on one of its elements.
	outer, inner *jsonpath.Cursor
	// digester is nil unless rows are hashed.
	digester *warehouse.Digester
	// watermark is nil unless the pipeline has an incremental column.
	watermark *watermarkColumn
	doubtful  *doubtfulRows
	// backwards is set if records take their positions from the last to the first.
	backwards bool

	// values holds the JSON text of each column of the row at hand.
	values, scopeValues, keyValues [][]byte
	// unmatched lists the columns for which no row has had a value, which as a rule is none after the first.
	unmatched []int
	// trimBuffers goes by the mapping's trimmed columns.
	trimBuffers [][]byte
	// unflushed is about the size of the blocks.
	unflushed int
}

func (c *Conversion) newConverter(sink Sink) *converter {
	m := c.Mapping
	worker := &converter{
		mapping: m, rejects: c.Rejects, stats: newStats(m), plan: &c.Plan, sink: sink,
		outer: m.outer.NewCursor(), watermark: c.newWatermarkColumn(), values: make([][]byte, len(m.Columns)),
		trimBuffers: make([][]byte, len(m.trimmed)), backwards: m.pipeline.FirstRecordWins(),
	}
	for column := range m.Columns {
		worker.unmatched = append(worker.unmatched, column)
	}
	worker.doubtful = c.newDoubtfulRows(worker.watermark)
	worker.rowBlock, worker.scopeBlock = sink.Blocks()
	worker.keyBlock = sink.BareKeys()
	worker.placeSink, _ = sink.(PlaceSink)
	if m.explodes() {
		worker.inner = m.inner.NewCursor()
	}
	if c.Hashed {
		worker.digester = c.Plan.NewDigester()
	}
	return worker
}

// leavePage drops what points into the page, which would stay in memory while the worker waits for the next.
func (c *converter) leavePage() {
	c.outer.Leave()
	c.inner.Leave()
	clear(c.values)
	clear(c.scopeValues)
	clear(c.keyValues)
}

// Take converts a page.
func (c *converter) Take(page *extract.Page) error {
	defer c.leavePage()
	c.mapping.fillShared(c.values, page)
	at := page.Start()
	if c.backwards {
		at = page.StartBackwards()
	}
	if page.Records == nil {
		return c.addScope(at, page.Read.Origin)
	}
	c.notePage(page.Records)
	recordStart := at
	for i := page.FirstNew(); i < page.Records.Len(); i++ {
		c.outer.Seek(page.Records, i)
		if c.backwards {
			recordStart.Row -= c.positionsForRecord()
			at = recordStart
		}
		c.outer.Fill(c.values, c.mapping.fromOuter)
		for _, column := range c.mapping.fromKey {
			c.values[column] = page.Records.Key(i)
		}
		var err error
		if c.inner == nil {
			err = c.addRow(page, i, c.outer, &at)
		} else {
			err = c.addElements(page, i, &at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// positionsForRecord is enough for the rows of the record at hand, whose elements stay in their own order.
func (c *converter) positionsForRecord() uint64 {
	if c.inner == nil {
		return 1
	}
	return uint64(len(c.outer.Record()))
}

// notePage keeps the fields and a sample, for the warnings about paths that match nothing.
func (c *converter) notePage(records *jsonpath.Page) {
	if c.stats.recordSample == nil {
		c.stats.recordSample = slices.Clone(records.Record(0))
	}
	if c.inner == nil {
		c.stats.rowSample = c.stats.recordSample
		c.stats.noteFields(records.Fields())
	}
}

// addElements adds a row for each element of the exploded list in the page's ith record.
func (c *converter) addElements(page *extract.Page, i int, at *record.Position) error {
	array := c.outer.Value(c.mapping.explode)
	if array != nil {
		c.stats.exploded = true
	} else if !c.stats.lackedList {
		c.stats.lackedList = c.mapping.filter.decideWhole(c.outer) == kept
	}
	elements, err := c.mapping.elements(array)
	if err != nil && c.mapping.filter.decideWhole(c.outer) == kept {
		return c.rejectExploded(page, i, c.describeExplode(array))
	}
	if err := c.addScope(*at, page.Read.Origin); err != nil {
		return err
	}
	c.watermark.observeExploded(c.values, page.Read)
	firstRow := at.Row
	for element := range elements {
		c.inner.Load(element)
		if c.stats.rowSample == nil {
			c.stats.rowSample = slices.Clone(element)
		}
		c.inner.Fill(c.values, c.mapping.fromInner)
		if err := c.addRow(page, i, c.inner, at); err != nil {
			return err
		}
	}
	if at.Row == firstRow {
		return c.rejectIfKeysUnknown(page, i)
	}
	return nil
}

// addRow adds c.values, which come from the cursor, in the page's ith record.
func (c *converter) addRow(page *extract.Page, i int, cursor *jsonpath.Cursor, at *record.Position) error {
	at.Row++
	for n, column := range c.mapping.trimmed {
		c.values[column] = c.mapping.Inputs[column].trim(c.values[column], &c.trimBuffers[n])
	}
	here := place{page: page, index: i, cursor: cursor, at: *at}
	if len(c.mapping.filter) > 0 {
		if done, err := c.applyFilter(here); done {
			return err
		}
	}
	size := rowBytes + valueBytes*len(c.values)
	for _, value := range c.values {
		size += len(value)
	}
	if len(c.unmatched) > 0 {
		c.noteMatches()
	}
	var refusal *record.Refusal
	if c.watermark != nil {
		refusal = c.watermark.observe(c.values, page.Read)
	}
	if refusal == nil {
		refusal = c.rowBlock.Add(c.values)
	}
	if refusal != nil {
		return c.reject(here, c.describe(refusal, page, cursor.Record()))
	}
	c.stats.Rows++
	var hash warehouse.RowHash
	if c.digester != nil {
		hash = c.digester.Row(c.rowBlock, c.rowBlock.Rows()-1)
		c.stats.Sum.Add(hash)
	}
	if c.placeSink != nil {
		c.placeSink.Describe(Description{Place: page.Read.Place, Edit: c.watermark.editOf(c.values, false)})
	}
	c.sink.Added(hash, *at, page.Read.Origin)
	c.doubtful.consider(c.values, *at, page.Read.Origin)
	return c.flushIfFull(size)
}

// noteMatches marks the columns that have their first value in the row at hand.
func (c *converter) noteMatches() {
	c.unmatched = slices.DeleteFunc(c.unmatched, func(column int) bool {
		c.stats.matched[column] = c.values[column] != nil
		return c.stats.matched[column]
	})
}

// addScope notes a parent under replace_by. It passes over a value that does not fit: no stored row can have it.
func (c *converter) addScope(at record.Position, origin chclient.Origin) error {
	if c.scopeBlock == nil {
		return nil
	}
	size := rowBytes
	c.scopeValues = c.scopeValues[:0]
	for _, column := range c.plan.Scope {
		c.scopeValues = append(c.scopeValues, c.values[column])
		size += len(c.values[column])
	}
	if refusal := c.scopeBlock.Add(c.scopeValues); refusal == nil {
		c.sink.AddedScope(at, origin)
	}
	return c.flushIfFull(size)
}

func (c *converter) flushIfFull(addedBytes int) error {
	c.unflushed += addedBytes
	if c.unflushed < blockBytes {
		return nil
	}
	return c.flush()
}

func (c *converter) flush() error {
	c.unflushed = 0
	if err := c.sink.Flush(); err != nil {
		return err
	}
	return c.doubtful.flush()
}

// Finish flushes and closes the sink.
func (c *converter) Finish() error {
	if c.inner != nil {
		c.stats.noteFields(c.inner.Fields())
	}
	flushErr := c.flush()
	closeErr := c.sink.Close()
	watermarkErr := c.watermark.finish()
	return cmp.Or(flushErr, closeErr, watermarkErr)
}
