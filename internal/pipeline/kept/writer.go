package kept

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"math"
	"sync"
	"sync/atomic"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/sealed"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// Writer keeps one read. A failure to write does not disturb the scan, and shows only at Finish.
type Writer struct {
	file *sealed.Writer
	rows atomic.Int64
	// entries are those that are added after the sinks have closed.
	entries []byte

	mu  sync.Mutex
	err error
}

// NewWriter starts a read that will take the place of the pipeline's last. It must be finished or discarded.
func (d Directory) NewWriter(owner string) (*Writer, error) {
	file, err := sealed.NewWriter(d.path(owner))
	return &Writer{file: file}, err
}

// Rows counts the rows that the sinks have flushed.
func (w *Writer) Rows() int64 { return w.rows.Load() }

func (w *Writer) failure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// write returns the chunk's memory, emptied.
func (w *Writer) write(chunk []byte) []byte {
	if len(chunk) == 0 || w.failure() != nil {
		return chunk[:0]
	}
	if err := w.file.Append(chunk); err != nil {
		// The disk may be full, and the scan needs its room more.
		w.file.Discard()
		w.mu.Lock()
		defer w.mu.Unlock()
		w.err = err
	}
	return chunk[:0]
}

// Tee returns a sink that keeps all that it passes on to next.
func (w *Writer) Tee(next convert.Sink) convert.Sink {
	s := &teeSink{Sink: next, writer: w, keys: next.BareKeys()}
	s.rows, s.scopes = next.Blocks()
	return s
}

type teeSink struct {
	convert.Sink
	writer             *Writer
	rows, scopes, keys *record.Block
	chunk              []byte
}

func (s *teeSink) add(kind byte, block *record.Block, at record.Position, origin chclient.Origin) {
	s.chunk = appendTag(append(s.chunk, kind), at, origin)
	s.chunk = block.AppendWholeRow(s.chunk, block.Rows()-1)
}

func (s *teeSink) Added(hash warehouse.RowHash, at record.Position, origin chclient.Origin) {
	s.add(rowEntry, s.rows, at, origin)
	s.Sink.Added(hash, at, origin)
}

func (s *teeSink) AddedScope(at record.Position, origin chclient.Origin) {
	s.add(scopeEntry, s.scopes, at, origin)
	s.Sink.AddedScope(at, origin)
}

func (s *teeSink) AddedBareKey(at record.Position, origin chclient.Origin) {
	s.add(bareKeyEntry, s.keys, at, origin)
	s.Sink.AddedBareKey(at, origin)
}

func (s *teeSink) Flush() error {
	s.writer.rows.Add(int64(s.rows.Rows()))
	s.chunk = s.writer.write(s.chunk)
	return s.Sink.Flush()
}

// AddTombstone adds a key, in the RowBinary format, that is to be removed. The sinks must be closed.
func (w *Writer) AddTombstone(key []byte) {
	const isTombstone = 1
	afterAllRows := record.Position{Read: math.MaxUint64}
	w.entries = appendTag(append(w.entries, bareKeyEntry), afterAllRows, chclient.Origin{})
	w.entries = append(append(w.entries, key...), isTombstone)
	w.writeIfFull()
}

func (w *Writer) addMessage(kind byte, message []byte) {
	w.entries = appendMessage(append(w.entries, kind), message)
	w.writeIfFull()
}

func (w *Writer) writeIfFull() {
	if len(w.entries) >= chunkBytes {
		w.entries = w.write(w.entries)
	}
}

// AddState adds the entries that the commit is to write to the state table. There may be none.
func (w *Writer) AddState(change warehouse.StateChange) error {
	if err := w.addState(stateEntry, change.Entries); err != nil {
		return err
	}
	return w.addState(keyStateEntry, change.KeyEntries)
}

func (w *Writer) addState(kind byte, each warehouse.EachEntry) error {
	if each == nil {
		return nil
	}
	return each(func(id uint64, value []byte) error {
		w.addMessage(kind, append(binary.BigEndian.AppendUint64(nil, id), value...))
		return nil
	})
}

// AddRejections adds the records that did not fit.
func (w *Writer) AddRejections(rejections iter.Seq2[warehouse.Rejection, error]) error {
	for rejection, err := range rejections {
		if err != nil {
			return err
		}
		encoded, _ := json.Marshal(rejection) // Strings and numbers cannot fail.
		w.addMessage(rejectionEntry, encoded)
	}
	return nil
}

// Finish completes the file, and returns the key that opens it.
func (w *Writer) Finish(summary []byte) (key []byte, err error) {
	w.write(w.entries)
	if err := w.failure(); err != nil {
		return nil, err
	}
	return w.file.Finish(summary)
}

// Discard removes a read that was not finished. It may be called on nil.
func (w *Writer) Discard() {
	if w != nil {
		w.file.Discard()
	}
}
