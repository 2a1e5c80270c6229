package config

import (
	"math/big"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{"7", "-0.50", "+1e-99", "9007199254740993", "1e100", "0x10"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseNumber(text)
		if err != nil {
			return
		}
		if want, ok := new(big.Rat).SetString(text); !ok || want.Cmp(got.Rat()) != 0 {
			t.Errorf("%q is read as %s", text, got)
		}
	})
}

// FuzzStepAndLookback requires that windows which are accepted advance, and that a lookback looks back.
func FuzzStepAndLookback(f *testing.F) {
	f.Add("6h", "90m")
	f.Add("7d", "999d")
	f.Add("999mo", "")
	f.Fuzz(func(t *testing.T, step, lookback string) {
		settings := Incremental{Initial: "2024-01-01T00:00:00Z", EndParameter: "to", Step: step, Lookback: lookback}
		scale, problems := settings.Resolve(record.Column{})
		if problems == nil && (scale.Window < time.Second || scale.TimeLookback < 0) {
			t.Errorf("the window is %s and the lookback %s", scale.Window, scale.TimeLookback)
		}
	})
}
