package moves

import (
	"encoding/json"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
)

// entry is what is remembered of one key. It is stored as JSON, so its names must stay.
type entry struct {
	// Edit is the latest that is known of the record. A row or tombstone from before it is outdated.
	Edit watermark.Edit `json:"edit,omitzero"`
	// In holds the series that have the key. The stored row came from the last of them.
	In []uint64 `json:"in,omitempty"`
	// Left holds the last tombstone of each series that has lost the key, since it may be sent again.
	Left []departure `json:"left,omitempty"`
}

type departure struct {
	Series uint64         `json:"series"`
	Edit   watermark.Edit `json:"edit,omitzero"`
}

// enter notes that a series has the key, and gives its row.
func (e *entry) enter(series uint64) {
	e.forget(series)
	e.In = append(e.In, series)
}

// leave notes a series' tombstone.
func (e *entry) leave(tombstone event) {
	e.forget(tombstone.series)
	e.Left = append(e.Left, departureOf(tombstone))
}

// outdate notes that a series' copy is not the latest. Its tombstone may be yet to come.
func (e *entry) outdate(series uint64) {
	if !e.hasLeft(series) {
		e.leave(event{series: series})
	}
}

func (e *entry) hasLeft(series uint64) bool {
	return slices.ContainsFunc(e.Left, func(d departure) bool { return d.Series == series })
}

func (e *entry) forget(series uint64) {
	e.In = slices.DeleteFunc(e.In, func(other uint64) bool { return other == series })
	e.Left = slices.DeleteFunc(e.Left, func(d departure) bool { return d.Series == series })
}

func departureOf(tombstone event) departure {
	return departure{Series: tombstone.series, Edit: tombstone.edit}
}

func (e *entry) clone() entry {
	return entry{Edit: e.Edit, In: slices.Clone(e.In), Left: slices.Clone(e.Left)}
}

func (e *entry) equal(other entry) bool {
	return e.Edit == other.Edit && slices.Equal(e.In, other.In) && slices.Equal(e.Left, other.Left)
}

func (e *entry) encode() []byte {
	encoded, _ := json.Marshal(e) // Plain fields cannot fail.
	return encoded
}

// decodeEntry takes an entry that cannot be read for none.
func decodeEntry(encoded []byte) entry {
	var e entry
	if err := json.Unmarshal(encoded, &e); err != nil {
		return entry{}
	}
	return e
}
