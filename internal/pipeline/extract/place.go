package extract

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
)

// Place says whose records a read of the pipeline's own dataset lists: those of an iteration, or of a parent in one.
// In a pipeline that remembers anything, it is the same in every run and every window.
type Place struct{ Iteration, ID uint64 }

func iterationID(parameters map[string]string) uint64 {
	return watermark.ParseID(config.WatermarkID("", parameters))
}

// placeReads gives each read its place, and passes on those that are to be read.
func (e *extraction) placeReads(ctx context.Context, group *errgroup.Group, reads <-chan *Read) <-chan *Read {
	placed := make(chan *Read)
	group.Go(func() error {
		defer close(placed)
		count := uint64(0)
		for read := range reads {
			count++
			read.Place.ID = count
			if e.source.Watermarks != nil {
				read.Place.ID = e.source.Watermarks.IDOf(read.parameters)
			}
			if only := e.source.OnlyPlaces; only != nil && !only[read.Place.ID] {
				continue
			}
			if err := send(ctx, placed, read); err != nil {
				return err
			}
		}
		return nil
	})
	return placed
}
