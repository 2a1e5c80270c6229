package convert

import (
	"context"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// A Sink takes one worker's rows: a load sends them to ClickHouse, and a scan notes them for the diff.
type Sink interface {
	// Blocks returns where rows go, and where the replace_by values of each parent go, if there are any.
	Blocks() (rows, scopes *record.Block)
	// Added follows each row. Its hash is zero unless the conversion hashes rows.
	Added(hash warehouse.RowHash, at record.Position, origin chclient.Origin)
	// AddedScope follows each parent, whose rows come after this position.
	AddedScope(at record.Position, origin chclient.Origin)
	// BareKeys returns where the keys of the records that give no row go, or nil if the plan has no use for them.
	BareKeys() *record.Block
	// AddedBareKey follows each of those.
	AddedBareKey(at record.Position, origin chclient.Origin)
	// Flush empties the blocks.
	Flush() error
	Close() error
}

// A PlaceSink is a Sink that must know of each record where it is listed, and when it was edited.
type PlaceSink interface {
	Sink
	// Describe comes before each Added and AddedBareKey.
	Describe(Description)
}

// Description is what a PlaceSink is told of a record.
type Description struct {
	Place extract.Place
	Edit  watermark.Edit
	// IsDeleted is set if the record meets deleted_when, as opposed to a filter.
	IsDeleted bool
}

// Conversion is what the converters of one run share.
type Conversion struct {
	Mapping *Mapping
	Plan    warehouse.Plan
	// Hashed is set if each row's hash, and their sum, are needed.
	Hashed bool
	// Watermarks is nil unless the pipeline is incremental.
	Watermarks *watermark.Set
	Rejects    *Rejects
	NewSink    func(context.Context) Sink
	// NewDoubtfulSink, if set, gives sinks for a copy of each row that is overtaken by the watermark of another
	// series. Under a change token, that may be any row.
	NewDoubtfulSink func() Sink
}

// Run converts all that a feed gives. The stats say how far it came, even after a failure.
func (c *Conversion) Run(ctx context.Context, feed extract.Feed) (Stats, error) {
	var converters []*converter
	err := feed(ctx, func(ctx context.Context) extract.Worker {
		worker := c.newConverter(c.NewSink(ctx))
		converters = append(converters, worker)
		return worker
	})
	stats := newStats(c.Mapping)
	for _, worker := range converters {
		stats.merge(&worker.stats)
	}
	return stats, err
}
