package extract

import (
	"errors"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// ErrGaps ends an extraction that has found out that its inclusive windows leave time between them. The watermarks
// then make them overlap, and all the windows so far must be read again.
var ErrGaps = errors.New("the source's times are finer than the ends of the windows")

// lookForGaps lets a table that cannot take a record twice go on, with its later windows overlapping.
func (p *pass) lookForGaps(received *response.Page) error {
	s := p.series
	if s.reader.values == nil || !s.set.LeavesGaps() {
		return nil
	}
	isAllUncommitted := !s.set.Resumes() && s.reader.extraction.source.Segments == nil
	for i := range received.Len() {
		point, _, ok := p.value(received.Page, i)
		if ok && s.set.CloseGapsFor(point) && (s.set.CanReread() || isAllUncommitted) {
			return ErrGaps
		}
	}
	return nil
}
