package moves

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// world is one record that moves among some places, each of which has a feed, and a table that follows them.
type world struct {
	random *rand.Rand
	// isTimed is set if events say when they happened. A feed that collapses gives only its latest event.
	isTimed, collapses bool
	// in is the record's place, or 0 while it is deleted.
	in      uint64
	version int64
	unread  map[uint64][]event

	entry entry
	// stored is the version in the table, or 0.
	stored      int64
	secondReads int
}

const folders = 3

func (w *world) event(kind byte, place uint64) event {
	e := event{kind: kind, place: extract.Place{ID: place}, row: []byte{byte(w.version)}}
	if w.isTimed {
		e.edit = watermark.Edit{IsKnown: true, Whole: w.version}
	}
	return e
}

func (w *world) publish(kind byte, place uint64) {
	if w.collapses {
		w.unread[place] = nil
	}
	w.unread[place] = append(w.unread[place], w.event(kind, place))
}

// change edits, moves, deletes or restores the record. Both halves of a move bear the same time.
func (w *world) change() {
	to := w.random.Uint64N(folders + 1)
	if to == 0 && w.in == 0 {
		return
	}
	w.version++
	if w.in != 0 && w.in != to {
		w.publish(deletedKind, w.in)
	}
	if to != 0 {
		w.publish(rowKind, to)
	}
	w.in = to
}

// run reads the feeds in any order of time, with changes in between unless the source is quiet.
func (w *world) run(isQuiet bool) {
	var events []event
	for _, i := range w.random.Perm(folders) {
		place := uint64(i + 1)
		for n, e := range w.unread[place] {
			e.at = record.Position{Read: place, Row: uint64(n)}
			events = append(events, e)
		}
		w.unread[place] = nil
		if !isQuiet && w.random.IntN(3) == 0 {
			w.change()
		}
	}
	slices.SortFunc(events, compareByPlace)
	var r rules
	d := r.decide(decodeEntry(w.entry.encode()), events)
	if d.isDoubted {
		w.secondReads++
		var found []event
		if slices.Contains(d.entry.In, w.in) {
			found = append(found, w.event(rowKind, w.in))
		}
		d = r.decideDoubted(d.entry, *d.winner, found)
	}
	w.entry = d.entry
	switch {
	case d.winner == nil:
	case d.winner.kind == rowKind:
		w.stored = int64(d.winner.row[0])
	default:
		w.stored = 0
	}
}

func TestATableComesToHaveARecordThatMoves(t *testing.T) {
	for seed := range uint64(20_000) {
		random := rand.New(rand.NewPCG(seed, 1))
		w := &world{random: random, isTimed: seed&1 != 0, collapses: seed&2 != 0, unread: map[uint64][]event{}}
		for range 1 + random.IntN(6) {
			for range random.IntN(4) {
				w.change()
			}
			w.run(false)
		}
		w.run(true)
		want := w.version
		if w.in == 0 {
			want = 0
		}
		if w.stored != want {
			t.Fatalf("seed %d: the table has version %d, and the source %d", seed, w.stored, want)
		}
	}
}

func TestOneChangeBetweenTwoRunsNeedsNoSecondRead(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 2))
		w := &world{random: random, isTimed: seed&1 != 0, collapses: seed&2 != 0, unread: map[uint64][]event{}}
		for range 200 {
			w.change()
			w.run(true)
		}
		if w.secondReads > 0 {
			t.Errorf("seed %d: %d second reads", seed, w.secondReads)
		}
	}
}

func FuzzEvent(f *testing.F) {
	f.Add(uint64(7), int64(-1), uint32(999), true, []byte("row"))
	f.Fuzz(func(t *testing.T, place uint64, whole int64, small uint32, isKnown bool, row []byte) {
		want := event{
			kind: deletedKind, row: append([]byte{}, row...),
			place:  extract.Place{Iteration: place + 2, ID: place},
			edit:   watermark.Edit{IsKnown: isKnown, Whole: whole, Nanos: int(small)},
			at:     record.Position{Read: place + 1, Row: uint64(whole)},
			origin: chclient.Origin{Iteration: small + 1, Window: small + 2},
		}
		if got := decodeEvent(want.appendTo(nil)); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func BenchmarkAKeyThatEveryParentLists(b *testing.B) {
	for _, parents := range []uint64{1000, 100_000} {
		var events []event
		for place := range parents {
			events = append(events, event{kind: rowKind, place: extract.Place{ID: place}})
		}
		b.Run(strconv.FormatUint(parents, 10), func(b *testing.B) {
			for b.Loop() {
				rules{}.decide(entry{}, events)
			}
		})
	}
}
