package extract

import (
	"slices"
	"strings"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest"
)

// Summary is how the reads of one extraction went.
type Summary struct {
	// LongestRead is the most pages that one read had.
	LongestRead int64
	// Pages includes those of the parents.
	Pages int64
	// Records counts those of the pipeline's own dataset.
	Records int64
	// CutOff is the last request of a read that max_pages stopped.
	CutOff string
	// FirstDate is when the extraction began by the source's clock, or zero if no response had a Date.
	FirstDate time.Time
	// Held is set if a watermark is kept back because records were edited while they were read.
	Held bool
	// With no key, WentBack is set if a change token may have given records that an earlier run has loaded, and
	// HadNoToken if a read from initial had records.
	WentBack, HadNoToken bool
	// RefusedMargin is the API's answer, if it refused a read from before a watermark of format 1.
	RefusedMargin string
	// The passes so far have the numbers from FirstPass and below NextPass.
	FirstPass, NextPass uint32
	// More is set if only a part of the source has been read, and the extraction goes on.
	More bool

	// total is negative once a read has reported none.
	total       int64
	stopReasons []string
}

// Total is the number of records that the API reported, or -1 unless each read reported one.
func (s *Summary) Total() int64 {
	if len(s.stopReasons) == 0 {
		return -1
	}
	return s.total
}

// StopReason says why the reads ended.
func (s *Summary) StopReason() string { return strings.Join(s.stopReasons, "; ") }

// add takes in a read of any dataset.
func (s *Summary) add(outcome rest.Outcome) {
	s.Pages += outcome.Pages
	if outcome.CutOff {
		s.CutOff = outcome.LastRequest
	}
}

// addOwn takes in what counts only for a read of the pipeline's own dataset.
func (s *Summary) addOwn(outcome rest.Outcome) {
	const mostReasons = 3
	s.Records += outcome.Records
	if outcome.Total < 0 || s.total < 0 {
		s.total = -1
	} else {
		s.total += outcome.Total
	}
	s.LongestRead = max(s.LongestRead, outcome.Pages)
	if !slices.Contains(s.stopReasons, outcome.StopReason) {
		s.stopReasons = append(s.stopReasons, outcome.StopReason)
		slices.Sort(s.stopReasons)
		s.stopReasons = s.stopReasons[:min(len(s.stopReasons), mostReasons)]
	}
}
