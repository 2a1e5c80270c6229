package spill

import (
	"strconv"
	"testing"

	"github.com/zeebo/xxh3"
)

func digestOf(n int) Digest { return xxh3.HashString128(strconv.Itoa(n)).Bytes() }

func TestASetKnowsWhatItHasWrittenOut(t *testing.T) {
	var s Set
	defer s.Close()
	const count = 3*heldDigests + 100
	for _, want := range []bool{true, false} {
		for n := range count {
			if isNew, err := s.Add(digestOf(n)); err != nil || isNew != want {
				t.Fatalf("%d is new: %t, with error %v", n, isNew, err)
			}
		}
	}
	if len(s.held) != 100 || len(s.runs) != 2 {
		t.Errorf("it holds %d digests and %d runs", len(s.held), len(s.runs))
	}
}

func BenchmarkSet(b *testing.B) {
	var s Set
	defer s.Close()
	for n := 0; b.Loop(); n++ {
		if _, err := s.Add(digestOf(n)); err != nil {
			b.Fatal(err)
		}
	}
}
