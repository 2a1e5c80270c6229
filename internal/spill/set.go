package spill

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"sort"
)

// Digest is a hash that is long enough to stand for what was hashed.
type Digest = [digestSize]byte

const (
	digestSize = 16
	// heldDigests is how many digests a Set keeps in memory, and blockDigests how many it reads to look for one.
	heldDigests  = 1 << 16
	blockDigests = 256
)

// Set tells at once whether a digest has been added before. The zero value is ready. It serves one goroutine.
type Set struct {
	held map[Digest]struct{}
	// runs get shorter from first to last, and a run is merged into one of its own size, so there are few.
	runs []*run
	// block is scratch space.
	block []byte
}

// run is a file of sorted digests. It has only whole blocks, since heldDigests is a multiple of blockDigests.
type run struct {
	digests Blob
	// firsts holds the first digest of each block.
	firsts []Digest
}

func compareDigests(a, b Digest) int { return bytes.Compare(a[:], b[:]) }

// Add reports whether the digest is new.
func (s *Set) Add(digest Digest) (isNew bool, err error) {
	if _, found := s.held[digest]; found {
		return false, nil
	}
	for _, r := range s.runs {
		if found, err := s.search(r, digest); found || err != nil {
			return false, err
		}
	}
	if s.held == nil {
		s.held = map[Digest]struct{}{}
	}
	s.held[digest] = struct{}{}
	if len(s.held) < heldDigests {
		return true, nil
	}
	return true, s.flush()
}

func (s *Set) search(r *run, digest Digest) (bool, error) {
	next, found := slices.BinarySearchFunc(r.firsts, digest, compareDigests)
	if found || next == 0 {
		return found, nil
	}
	const blockSize = blockDigests * digestSize
	s.block = slices.Grow(s.block[:0], blockSize)[:blockSize]
	if _, err := r.digests.ReadAt(s.block, int64(next-1)*blockSize); err != nil {
		return false, explain(err)
	}
	compareWith := func(i int) int { return compareDigests(digest, Digest(s.block[i*digestSize:])) }
	_, found = sort.Find(blockDigests, compareWith)
	return found, nil
}

// flush writes the held digests to a new run, together with the last runs while those are no longer than it.
func (s *Set) flush() error {
	held := make([]byte, 0, len(s.held)*digestSize)
	for _, digest := range slices.SortedFunc(maps.Keys(s.held), compareDigests) {
		held = append(held, digest[:]...)
	}
	clear(s.held)
	inputs, size := []io.Reader{bytes.NewReader(held)}, int64(len(held))
	kept := len(s.runs)
	for ; kept > 0 && s.runs[kept-1].digests.Size() <= size; kept-- {
		old := &s.runs[kept-1].digests
		inputs = append(inputs, bufio.NewReader(io.NewSectionReader(old, 0, old.Size())))
		size += old.Size()
	}
	merged := new(run)
	err := merged.merge(inputs)
	for _, old := range s.runs[kept:] {
		old.digests.Close()
	}
	s.runs = append(s.runs[:kept], merged)
	return err
}

// merge fills an empty run from sorted inputs, none of which is empty.
func (r *run) merge(inputs []io.Reader) error {
	heads := make([]Digest, len(inputs))
	for i, input := range inputs {
		if _, err := io.ReadFull(input, heads[i][:]); err != nil {
			return explain(err)
		}
	}
	output := bufio.NewWriter(&r.digests)
	for written := 0; len(heads) > 0; written++ {
		least := slices.Index(heads, slices.MinFunc(heads, compareDigests))
		if written%blockDigests == 0 {
			r.firsts = append(r.firsts, heads[least])
		}
		_, _ = output.Write(heads[least][:]) // Flush returns the error.
		_, err := io.ReadFull(inputs[least], heads[least][:])
		if errors.Is(err, io.EOF) {
			heads, inputs = slices.Delete(heads, least, least+1), slices.Delete(inputs, least, least+1)
		} else if err != nil {
			return explain(err)
		}
	}
	return output.Flush()
}

// Close frees the memory and the files.
func (s *Set) Close() {
	for _, r := range s.runs {
		r.digests.Close()
	}
	*s = Set{}
}
