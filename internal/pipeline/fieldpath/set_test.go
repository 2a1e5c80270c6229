package fieldpath

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// FuzzSet requires that each way of filtering a record give JSON, and have nothing left to remove from that.
func FuzzSet(f *testing.F) {
	f.Add([]byte(`{"a":[{"b":1,"c":[]},2],"d":{}}`), "a", "b")
	f.Add([]byte(`{ "\u0061" : {"b":"[","":"{"}, "a":null }`), "a", "")
	f.Fuzz(func(t *testing.T, record []byte, outer, inner string) {
		record = bytes.Trim(record, " \t\r\n")
		if !jsonpath.Valid(record) || record[0] != '{' {
			return
		}
		var set Set
		set.Add(outer, inner)
		for _, filter := range []func(dst, record []byte) []byte{set.AppendWithout, set.AppendOnly} {
			if got := filter(nil, record); !json.Valid(got) || !bytes.Equal(filter(nil, got), got) {
				t.Errorf("%s gives %s", record, got)
			}
		}
	})
}
