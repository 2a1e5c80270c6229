package pipeline

import (
	"context"
	"errors"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// commitKeptRead loads the rows that the plan read. If it reports false with no error, the table is unchanged and
// the source must be read.
func (l *loader) commitKeptRead(ctx context.Context) (bool, error) {
	k := openKeptRead(l.run.options)
	if k == nil {
		return false, nil
	}
	defer k.file.Close()
	applies, err := k.stillApplies(ctx, l.client, l.run)
	if err != nil || !applies {
		return false, err
	}
	if _, err := l.begin(ctx, k.summary.Plan); err != nil {
		return false, l.giveUpKeptRead(ctx, err)
	}
	if err := k.file.Replay(ctx, l.newSink); err != nil {
		return false, l.giveUpKeptRead(ctx, err)
	}

	read := k.summary.Outcome
	k.file.FillState(&read.State)
	read.Rejections = k.file.Rejections()
	err = l.commit(ctx, read)
	if err == nil {
		// Under replace a load does not compare rows, and the scan has.
		if k.summary.Plan.Fresh {
			l.result.Diff = k.summary.Diff
		}
		return true, nil
	}
	// A patch asks more of the table and of the user's grants than the run that it stands in for.
	if k.summary.Patches != nil && !errors.Is(err, warehouse.ErrUnsure) {
		return false, l.giveUpKeptRead(ctx, err)
	}
	return false, err
}

// giveUpKeptRead lets the load start over under a new lease, unless it was interrupted. A failure that does not come
// from the kept read will come again.
func (l *loader) giveUpKeptRead(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return cause
	}
	l.run.source.Meter.OnWait("reading the source again, since the plan's rows could not be loaded: " + cause.Error())
	l.release(ctx)
	if err := l.lock(ctx); err != nil {
		return err
	}
	return l.start(ctx)
}
