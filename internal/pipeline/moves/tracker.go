package moves

import (
	"bytes"
	"cmp"
	"context"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/spill"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// Options describe the run that a Tracker serves.
type Options struct {
	Plan warehouse.Plan
	// Hashed is set if the run's sinks need each row's hash.
	Hashed  bool
	NewSink func(context.Context) convert.Sink
	// Stored holds the entries that the last commit left.
	Stored warehouse.KeyEntries
	// ReadsEverything is set if the tracker is given all that every place has. It then needs no entries.
	ReadsEverything bool
	// ReadAgain reads some places from initial into sinks. It is nil if that would not give their records.
	ReadAgain func(ctx context.Context, places map[uint64]bool, newSink func(context.Context) convert.Sink) error
}

// Tracker stands between a run's converters and its sinks.
type Tracker struct {
	options    Options
	rules      rules
	iterations iterations
	// read holds the run's events. doubted holds the keys that a second read must settle, and then its events.
	read, doubted heldEvents
	// doubtedPlaces holds the places that may still have one of those keys.
	doubtedPlaces map[uint64]bool
	// changed holds the entries to commit, each after its key's hash.
	changed    spill.Groups
	hasChanges bool
	// batch is scratch space.
	batch spill.Entries
}

// NewTracker returns a tracker, which must be closed.
func NewTracker(options Options) *Tracker {
	return &Tracker{options: options, doubtedPlaces: map[uint64]bool{}}
}

// Close frees the tracker's memory and files. It may be called on nil.
func (t *Tracker) Close() {
	if t != nil {
		t.read.byKey.Close()
		t.doubted.byKey.Close()
		t.changed.Close()
	}
}

// NewSink returns a sink for one converter.
func (t *Tracker) NewSink(context.Context) convert.Sink {
	return newSink(t.options.Plan, &t.read, &t.iterations)
}

// Finish passes on what holds of the rows and tombstones, once the converters are done.
func (t *Tracker) Finish(ctx context.Context) (Totals, error) {
	if t.read.count.Load() == 0 {
		return Totals{}, nil
	}
	if err := t.learnRules(ctx); err != nil {
		return Totals{}, err
	}
	if err := t.addStored(ctx); err != nil {
		return Totals{}, err
	}
	var totals Totals
	if err := t.passOn(ctx, &t.read, t.decideKey, &totals); err != nil || len(t.doubtedPlaces) == 0 {
		return totals, err
	}
	newSink := func(context.Context) convert.Sink { return newSink(t.options.Plan, &t.doubted, &t.iterations) }
	if err := t.options.ReadAgain(ctx, t.doubtedPlaces, newSink); err != nil {
		return totals, err
	}
	err := t.passOn(ctx, &t.doubted, t.settleKey, &totals)
	return totals, err
}

// Changes returns the entries to commit, or nil if there are none. It may be called on nil.
func (t *Tracker) Changes() warehouse.EachEntry {
	if t == nil || !t.hasChanges {
		return nil
	}
	return func(visit func(id uint64, value []byte) error) error {
		return t.changed.Each(func(key []byte, values [][]byte) error {
			return visit(warehouse.KeyHash(key).Entry(values[0]))
		})
	}
}

// HasReadAgain reports whether some place was read from initial. The next run must do so too, unless this one is
// committed. It may be called on nil.
func (t *Tracker) HasReadAgain() bool { return t != nil && len(t.doubtedPlaces) > 0 }

// learnRules goes by what the iterations have given in this run and in the earlier ones.
func (t *Tracker) learnRules(ctx context.Context) error {
	var stored []byte
	keys := []warehouse.KeyHash{iterationsKey}
	err := t.options.Stored.Each(ctx, keys, func(_ warehouse.KeyHash, value []byte) error {
		stored = bytes.Clone(value)
		return nil
	})
	if err != nil {
		return err
	}
	t.iterations.merge(stored)
	t.rules = rules{deletionLists: t.iterations.deletionLists()}
	if next := t.iterations.encode(); !bytes.Equal(next, stored) {
		return t.change(iterationsKey[:], next)
	}
	return nil
}

// maxListedKeys bounds the keys that one query names. Past it, reading all the entries is as quick.
const maxListedKeys = 50_000

// addStored puts the stored entries into the groups of their keys.
func (t *Tracker) addStored(ctx context.Context) (err error) {
	if len(t.options.Stored.Batches()) == 0 {
		return nil
	}
	var keys []warehouse.KeyHash
	if t.read.count.Load() <= maxListedKeys {
		err = t.read.byKey.Each(func(key []byte, _ [][]byte) error {
			keys = append(keys, warehouse.KeyHash(key))
			return nil
		})
	}
	if err != nil {
		return err
	}
	return t.options.Stored.Each(ctx, keys, func(key warehouse.KeyHash, value []byte) error {
		return t.add(&t.read.byKey, key[:], append([]byte{entryKind}, value...))
	})
}

func (t *Tracker) add(to *spill.Groups, key, value []byte) error {
	t.batch.Add(key, value)
	return to.Add(&t.batch)
}

// change gives a key a new entry.
func (t *Tracker) change(key, encoded []byte) error {
	if t.options.ReadsEverything {
		return nil
	}
	t.hasChanges = true
	return t.add(&t.changed, key, encoded)
}

// passOn gives each key that has events to settle, with a new sink of the run.
func (t *Tracker) passOn(
	ctx context.Context, held *heldEvents, settle func(*group, *output) error, totals *Totals,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out := output{sink: t.options.NewSink(ctx), totals: *totals}
	if t.options.Hashed {
		out.digester = t.options.Plan.NewDigester()
	}
	var g group
	err := held.byKey.Each(func(key []byte, values [][]byte) error {
		if hasOnlyEntry := len(values) == 1 && values[0][0] == entryKind; hasOnlyEntry {
			return nil
		}
		g.fill(key, values)
		return settle(&g, &out)
	})
	if err == nil {
		err = out.sink.Flush()
	}
	if err != nil {
		cancel()
	}
	closeErr := out.sink.Close()
	*totals = out.totals
	return cmp.Or(err, closeErr)
}

// decideKey deals with the run's own events.
func (t *Tracker) decideKey(g *group, out *output) error {
	if g.rejected != nil {
		if err := out.add(*g.rejected); err != nil {
			return err
		}
	}
	d := t.rules.decide(g.entry, g.events)
	if g.isRejectedElsewhere(d.winner) {
		d.entry.enter(g.rejected.place.ID)
		d = decision{entry: d.entry}
	}
	if d.isDoubted && t.options.ReadAgain != nil {
		return t.doubt(g.key, d)
	}
	if d.wentByOrder {
		out.totals.ByOrder++
	}
	if d.winner != nil && !d.isDoubted {
		if err := out.add(*d.winner); err != nil {
			return err
		}
	}
	if !g.hasEntry && !g.hasRows() {
		// A filter may drop most records, and nothing is known of them that a later run could use.
		return nil
	}
	if d.entry.equal(g.entry) {
		return nil
	}
	return t.change(g.key, d.entry.encode())
}

// doubt leaves a key to the second read, which alone says which places have it.
func (t *Tracker) doubt(key []byte, d decision) error {
	for _, place := range d.entry.In {
		t.doubtedPlaces[place] = true
	}
	tombstone := *d.winner
	tombstone.kind = doubtedKind
	if err := t.add(&t.doubted.byKey, key, tombstone.appendTo(nil)); err != nil {
		return err
	}
	return t.add(&t.doubted.byKey, key, append([]byte{entryKind}, d.entry.encode()...))
}

// settleKey deals with the events of the second read.
func (t *Tracker) settleKey(g *group, out *output) error {
	if g.doubted == nil {
		return nil
	}
	d := t.rules.decideDoubted(g.entry, *g.doubted, g.events)
	if err := out.add(*d.winner); err != nil {
		return err
	}
	return t.change(g.key, d.entry.encode())
}
