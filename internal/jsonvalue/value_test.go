package jsonvalue

import (
	"math/big"
	"strconv"
	"testing"
)

// FuzzWholeNumber requires that an integer be read exactly or not at all, alone and as the total of a range.
func FuzzWholeNumber(f *testing.F) {
	for _, seed := range []string{"7", " -7 ", "7.0", "1e3", "items 0-24/319", "*/0", "9223372036854775807", "NaN"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := WholeNumber(FromText(text))
		if !ok {
			return
		}
		if want, isInteger := new(big.Int).SetString(text, 10); isInteger && want.Cmp(big.NewInt(got)) != 0 {
			t.Fatalf("%q is read as %d", text, got)
		}
		inRange := "items 0-24/" + strconv.FormatInt(got, 10)
		if total, ok := WholeNumber(FromText(inRange)); !ok || total != got {
			t.Fatalf("%q is read as %d", inRange, total)
		}
	})
}
