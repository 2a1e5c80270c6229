package moves

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/watermark"
)

// entry is what is remembered of one key. It is stored as JSON, so its names must stay. Its lists are sorted by place,
// since thousands of parents may share a key.
type entry struct {
	// Edit is the latest that is known of the record. A row or tombstone from before it is outdated.
	Edit watermark.Edit `json:"edit,omitzero"`
	// In holds the places that have the key.
	In []uint64 `json:"in,omitempty"`
	// Left holds the last tombstone or outdated copy of each place that has lost the key, since it may be sent again.
	Left []departure `json:"left,omitempty"`
}

type departure struct {
	Place uint64         `json:"place"`
	Edit  watermark.Edit `json:"edit,omitzero"`
	// IsCopy is set if the place has given no tombstone, and Edit is that of its outdated row.
	IsCopy bool `json:"is_copy,omitempty"`
}

func departureOf(tombstone event) departure {
	return departure{Place: tombstone.place.ID, Edit: tombstone.edit}
}

// enter notes that a place has the key.
func (e *entry) enter(place uint64) {
	if i, found := e.findDeparture(place); found {
		e.Left = slices.Delete(e.Left, i, i+1)
	}
	if i, found := slices.BinarySearch(e.In, place); !found {
		e.In = slices.Insert(e.In, i, place)
	}
}

// leave notes that a place has lost the key.
func (e *entry) leave(d departure) {
	if i, found := slices.BinarySearch(e.In, d.Place); found {
		e.In = slices.Delete(e.In, i, i+1)
	}
	if i, found := e.findDeparture(d.Place); found {
		e.Left[i] = d
	} else {
		e.Left = slices.Insert(e.Left, i, d)
	}
}

// outdate notes that a place's copy is not the latest. Its tombstone may be yet to come.
func (e *entry) outdate(place uint64, edit watermark.Edit) {
	if i, found := e.findDeparture(place); !found || e.Left[i].IsCopy {
		e.leave(departure{Place: place, Edit: edit, IsCopy: true})
	}
}

// outdateAll does so for every place that has the key.
func (e *entry) outdateAll(edit watermark.Edit) {
	for len(e.In) > 0 {
		e.leave(departure{Place: e.In[len(e.In)-1], Edit: edit, IsCopy: true})
	}
}

func (e *entry) isIn(place uint64) bool {
	_, found := slices.BinarySearch(e.In, place)
	return found
}

func (e *entry) hasLeft(place uint64) bool {
	_, found := e.findDeparture(place)
	return found
}

func (e *entry) hasDeparture(d departure) bool {
	i, found := e.findDeparture(d.Place)
	return found && e.Left[i] == d
}

func (e *entry) findDeparture(place uint64) (index int, found bool) {
	return slices.BinarySearchFunc(e.Left, place, func(d departure, id uint64) int { return cmp.Compare(d.Place, id) })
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
