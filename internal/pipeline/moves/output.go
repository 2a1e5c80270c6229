package moves

import (
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// flushBytes is about how much the output gives its sink between two flushes.
const flushBytes = 4 << 20

// Totals describes what a tracker has given the run's sink.
type Totals struct {
	Rows int64
	// ByOrder counts the keys for which only the order of reading chose between a row and a list of deletions.
	ByOrder int64
	// Sum is zero unless the rows are hashed.
	Sum warehouse.Sum
}

// output gives events to the run's sink.
type output struct {
	sink convert.Sink
	// digester is nil unless the rows are hashed.
	digester  *warehouse.Digester
	totals    Totals
	unflushed int
}

func (o *output) add(e event) error {
	if e.kind == rowKind {
		o.addRow(e)
	} else {
		o.addBareKey(e)
	}
	o.unflushed += len(e.row)
	if o.unflushed < flushBytes {
		return nil
	}
	o.unflushed = 0
	return o.sink.Flush()
}

func (o *output) addRow(e event) {
	block, _ := o.sink.Blocks()
	block.ReadRow(e.row)
	var hash warehouse.RowHash
	if o.digester != nil {
		hash = o.digester.Row(block, block.Rows()-1)
		o.totals.Sum.Add(hash)
	}
	o.totals.Rows++
	o.sink.Added(hash, e.at, e.origin)
}

func (o *output) addBareKey(e event) {
	block := o.sink.BareKeys()
	block.ReadRow(e.row)
	if o.digester != nil {
		o.totals.Sum.Add(o.digester.BareKey(block, block.Rows()-1))
	}
	o.sink.AddedBareKey(e.at, e.origin)
}
