package watermark

import "time"

// Edit says when a record was edited: its value in the incremental column, a time or a number, to nine decimal places.
// It is stored as JSON, so its names must stay.
type Edit struct {
	IsKnown bool  `json:"known"`
	Whole   int64 `json:"whole"`
	Nanos   int   `json:"nanos,omitempty"`
}

// IsBefore is false unless both edits are known.
func (e Edit) IsBefore(other Edit) bool {
	if !e.IsKnown || !other.IsKnown {
		return false
	}
	return Point{whole: e.Whole, nanos: e.Nanos}.Compare(Point{whole: other.Whole, nanos: other.Nanos}) < 0
}

// IsWellBefore is IsBefore by more than two halves of one change would differ: the margin, or for a number as much as
// the margin has seconds.
func (e Edit) IsWellBefore(other Edit) bool {
	other.Whole -= int64(margin / time.Second)
	return e.IsBefore(other)
}

// EditOf reads a record's JSON value. A time in the future is not known, so that the source can correct it. Nor is
// a tombstone's value at or before initial, such as the zero time: that is not why the record was sent.
func (o *Observer) EditOf(value []byte, isTombstone bool) Edit {
	text, err := textOf(value, o.column)
	if err != nil || text == nil {
		return Edit{}
	}
	p, err := o.scale.parse(text)
	if err != nil || (o.scale.IsTime && p.time().After(time.Now().Add(margin))) {
		return Edit{}
	}
	if initial := o.set.initial; isTombstone && (!initial.IsPlaced() || p.Compare(initial) <= 0) {
		return Edit{}
	}
	if p.wide == nil {
		return Edit{IsKnown: true, Whole: p.whole, Nanos: p.nanos}
	}
	whole := p.wide.Floor()
	if !whole.BigInt().IsInt64() {
		return Edit{}
	}
	return Edit{IsKnown: true, Whole: whole.IntPart(), Nanos: int(p.wide.Sub(whole).Shift(9).IntPart())}
}
