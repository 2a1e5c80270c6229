package kept

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/sealed"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/spill"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// Reader reads a kept read back, once.
type Reader struct {
	file *sealed.Reader
	// These are filled by Replay.
	state, keyState, rejections spill.Log
}

// Open opens a pipeline's kept read. The reader must be closed.
func (d Directory) Open(owner string, key []byte) (*Reader, error) {
	file, err := sealed.Open(d.path(owner), key)
	if err != nil {
		return nil, err
	}
	return &Reader{file: file}, nil
}

// Summary returns what Finish was given.
func (r *Reader) Summary() []byte { return r.file.Summary }

// Close frees the reader's files.
func (r *Reader) Close() {
	r.file.Close()
	r.state.Close()
	r.keyState.Close()
	r.rejections.Close()
}

// Replay gives all rows, parents and bare keys to sinks that work side by side. They get no hashes.
func (r *Reader) Replay(ctx context.Context, newSink func(context.Context) convert.Sink) error {
	const mostWorkers = 4
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), mostWorkers) {
		sink := newSink(ctx)
		group.Go(func() error {
			replayErr := r.replayInto(ctx, sink)
			return errors.Join(replayErr, sink.Close())
		})
	}
	return group.Wait()
}

func (r *Reader) replayInto(ctx context.Context, sink convert.Sink) error {
	var chunk []byte
	unflushed := 0
	for ctx.Err() == nil {
		var err error
		chunk, err = r.file.Next(chunk)
		if errors.Is(err, io.EOF) {
			return sink.Flush()
		}
		if err == nil {
			err = r.replayChunk(chunk, sink)
		}
		// Where few rows changed the chunks are small, and small blocks cost the server more.
		unflushed += len(chunk)
		if err == nil && unflushed >= chunkBytes {
			unflushed = 0
			err = sink.Flush()
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// replayChunk trusts the chunk's layout, since the file is authenticated.
func (r *Reader) replayChunk(chunk []byte, sink convert.Sink) error {
	rows, scopes := sink.Blocks()
	for len(chunk) > 0 {
		kind := chunk[0]
		if log := r.logOf(kind); log != nil {
			message, rest := cutMessage(chunk[1:])
			if err := log.Append(message); err != nil {
				return err
			}
			chunk = rest
			continue
		}
		at, origin, row := cutTag(chunk[1:])
		switch kind {
		case rowEntry:
			chunk = rows.ReadRow(row)
			sink.Added(warehouse.RowHash{}, at, origin)
		case scopeEntry:
			chunk = scopes.ReadRow(row)
			sink.AddedScope(at, origin)
		default:
			chunk = sink.BareKeys().ReadRow(row)
			sink.AddedBareKey(at, origin)
		}
	}
	return nil
}

// logOf returns nil for the kinds of entry that go to a sink.
func (r *Reader) logOf(kind byte) *spill.Log {
	switch kind {
	case stateEntry:
		return &r.state
	case keyStateEntry:
		return &r.keyState
	case rejectionEntry:
		return &r.rejections
	}
	return nil
}

// FillState gives a change the entries that AddState took from it, after Replay.
func (r *Reader) FillState(change *warehouse.StateChange) {
	change.Entries, change.KeyEntries = loggedEntries(&r.state), loggedEntries(&r.keyState)
}

// loggedEntries returns nil if there are none.
func loggedEntries(log *spill.Log) warehouse.EachEntry {
	if log.Len() == 0 {
		return nil
	}
	return func(visit func(id uint64, value []byte) error) error {
		for i := range log.Len() {
			message, err := log.Read(i, nil)
			if err != nil {
				return err
			}
			if err := visit(binary.BigEndian.Uint64(message), message[8:]); err != nil {
				return err
			}
		}
		return nil
	}
}

// Rejections yields the records that did not fit, after Replay.
func (r *Reader) Rejections() iter.Seq2[warehouse.Rejection, error] {
	return convert.LoggedRejections(&r.rejections)
}
