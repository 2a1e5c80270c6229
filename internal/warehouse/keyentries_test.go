package warehouse

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"maps"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/localhouse/housetest"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
)

func TestEachKeyHasItsLatestEntryAfterBatchesAreMerged(t *testing.T) {
	t.Parallel()
	eachProtocol(t, func(t *testing.T, _ housetest.Database, c *Client) {
		name := c.Resolve("", "t")
		lease, err := c.Lock(t.Context(), name, rand.Text(), DefaultTiming, func(string) {})
		check(t, err)
		defer lease.Release(t.Context())
		want := map[KeyHash]string{}
		state := &catalog.State{}
		for run := range 3 * maxKeyBatches {
			// All the keys have one id, and the first batch is the largest for a while.
			keys := []KeyHash{{15: byte(run % 5)}}
			for i := 0; run == 0 && i < maxKeyBatches; i++ {
				keys = append(keys, KeyHash{14: byte(i + 1)})
			}
			entries := func(visit func(uint64, []byte) error) error {
				for _, key := range keys {
					want[key] = fmt.Sprint(run)
					check(t, visit(key.Entry([]byte(want[key]))))
				}
				return nil
			}
			state, err = lease.WriteState(t.Context(), StateChange{KeyBase: state.KeyBatches, KeyEntries: entries})
			check(t, err)
		}
		got := map[KeyHash]string{}
		stored := c.KeyEntries(&catalog.Table{Name: name, Stamp: &catalog.Stamp{State: state}})
		check(t, stored.Each(t.Context(), nil, func(key KeyHash, text []byte) error {
			got[key] = string(text)
			return nil
		}))
		if !maps.Equal(got, want) || len(state.KeyBatches) > maxKeyBatches {
			t.Errorf("%d batches hold %v, and should hold %v", len(state.KeyBatches), got, want)
		}
	})
}

func FuzzParseKeyEntry(f *testing.F) {
	f.Add(uint64(7), []byte("0123456789ABCDEFtext"))
	f.Fuzz(func(t *testing.T, id uint64, value []byte) {
		key, text, ok := parseKeyEntry(id, value)
		if !ok {
			return
		}
		if gotID, gotValue := key.Entry(text); gotID != id || !bytes.EqualFold(gotValue, value) {
			t.Errorf("%d and %q are written back as %d and %q", id, value, gotID, gotValue)
		}
	})
}
