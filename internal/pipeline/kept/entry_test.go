package kept

import (
	"bytes"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// FuzzEntry reads back only what was written, since package sealed lets no damaged chunk through.
func FuzzEntry(f *testing.F) {
	f.Add(uint64(1), uint64(1<<40), uint32(0), uint32(1<<31), []byte("message"))
	f.Fuzz(func(t *testing.T, read, row uint64, iteration, window uint32, message []byte) {
		at, origin := record.Position{Read: read, Row: row}, chclient.Origin{Iteration: iteration, Window: window}
		chunk := appendMessage(appendTag(nil, at, origin), message)

		gotAt, gotOrigin, rest := cutTag(chunk)
		gotMessage, rest := cutMessage(rest)
		if gotAt != at || gotOrigin != origin || !bytes.Equal(gotMessage, message) || len(rest) > 0 {
			t.Errorf("got %v, %v and %q, with %q left", gotAt, gotOrigin, gotMessage, rest)
		}
	})
}
