package watermark

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// Observer finds the greatest values that one worker sees.
type Observer struct {
	set    *Set
	scale  *scale
	column record.Column

	// series holds the ids of the series that the rows at hand belong to, outermost first.
	series []uint64
	// mark is the stored watermark of the last of them, if it has one.
	mark     *Point
	greatest Point
	seen     bool
	// overtaken is about the latest value.
	overtaken bool
}

// NewObserver returns an observer of the incremental column. It serves one goroutine.
func (s *Set) NewObserver(column record.Column) *Observer {
	return &Observer{set: s, scale: s.values, column: column}
}

// Begin says which series the next values belong to.
func (o *Observer) Begin(series []uint64) error {
	if slices.Equal(series, o.series) {
		return nil
	}
	if err := o.Finish(); err != nil {
		return err
	}
	o.series = series
	id := series[len(series)-1]
	stored, err := o.set.stored.find(id)
	o.mark = greater(o.scale.watermarkOf(stored), o.set.oldMarks[id])
	return err
}

// Observe refuses a value that could be stored but could not be compared, since a watermark would pass it unseen.
func (o *Observer) Observe(value []byte) error {
	o.overtaken = false
	text, err := textOf(value, o.column)
	if err != nil {
		return o.refuse(err)
	}
	if text == nil {
		return nil
	}
	p, err := o.scale.parse(text)
	if err != nil {
		return o.refuse(err)
	}
	o.set.noteUnit(p)
	isReread := o.mark != nil && p.Compare(*o.mark) <= 0
	if isReread && !o.set.Reread() {
		o.set.reread.Store(true)
	}
	o.overtaken = !isReread && o.set.greatest != nil && p.Compare(*o.set.greatest) <= 0
	order := p.Compare(o.greatest)
	winsTie := order == 0 && string(text) > o.greatest.text
	if !o.seen || order > 0 || winsTie {
		p.text = string(text)
		o.greatest, o.seen = p, true
	}
	return nil
}

// Overtaken reports whether the latest value is past the watermark of its own series, and not past that of another.
func (o *Observer) Overtaken() bool { return o.overtaken }

func (o *Observer) refuse(reason error) error {
	typed := o.column.Type.IsNumber()
	if o.scale.IsTime {
		typed = o.column.Type.IsTime()
	}
	if typed {
		return nil // The column refuses the value, in its own words.
	}
	return fmt.Errorf("it is the incremental column, so its values are compared like initial, and %w", reason)
}

// Finish hands what was seen to the set.
func (o *Observer) Finish() error {
	if !o.seen {
		return nil
	}
	o.seen = false
	for _, id := range o.series {
		if err := o.set.note(id, greatestNote, []byte(o.greatest.text)); err != nil {
			return err
		}
	}
	return nil
}

// textOf returns the text of a column's JSON value, or nil if that counts as null.
func textOf(value []byte, column record.Column) ([]byte, error) {
	if value == nil || value[0] == 'n' {
		return nil, nil
	}
	text, err := record.ScalarText(value, column.XML)
	text = bytes.TrimSpace(text)
	if err != nil || len(text) == 0 || slices.Contains(column.NullIf, string(text)) {
		return nil, err
	}
	return text, nil
}
