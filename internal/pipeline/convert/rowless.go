package convert

import (
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// This file has what a converter does with the records that give no row: dropped, deleted and rejected ones.

var jsonTrue, jsonFalse = []byte("true"), []byte("false")

// place is where the record at hand is.
type place struct {
	page *extract.Page
	// index counts the page's records. cursor stands on that record or, under explode, on its element.
	index  int
	cursor *jsonpath.Cursor
	at     record.Position
}

// applyFilter deals with the record at hand unless it is to be a row, and reports whether it did.
func (c *converter) applyFilter(here place) (done bool, err error) {
	fate, doubt := c.mapping.filter.decide(c.outer, c.inner)
	if doubt != nil {
		return true, c.reject(here, c.describeIncomparable(doubt))
	}
	if fate == kept {
		return false, nil
	}
	if c.watermark != nil {
		// A value that cannot be compared is passed over, like the rest of the record.
		_ = c.watermark.observe(c.values, here.page.Read)
	}
	if fate == dropped {
		c.noteRulePaths()
	}
	if c.plan.Tombstones {
		// No stored row has a key that does not fit, but a deletion whose key cannot be read must not go unnoticed.
		if refusal := c.addBareKey(here, fate); refusal != nil && fate == deleted {
			m := c.describe(refusal, here.page, here.cursor.Record())
			m.advice = "The record meets deleted_when, and needs its key. Correct the condition or the key's column"
			return true, c.reject(here, m)
		}
	}
	c.stats.Dropped++
	return true, c.flushIfFull(0)
}

// noteRulePaths marks the rules whose paths match in the record at hand.
func (c *converter) noteRulePaths() {
	for i := range c.mapping.filter {
		if !c.stats.ruleMatched[i] {
			c.stats.ruleMatched[i] = c.mapping.filter[i].value(c.outer, c.inner) != nil
		}
	}
}

// reject puts the record at hand aside.
func (c *converter) reject(here place, m misfit) error {
	raw := c.mapping.rawRow(here.cursor.Record())
	if err := c.rejects.add(here.page, here.index, raw, m); err != nil || !c.plan.KeepsRejected {
		return err
	}
	_ = c.addBareKey(here, kept) // No stored row has a key that does not fit.
	return c.flushIfFull(0)
}

// rejectExploded puts aside the page's ith record, rather than one of its elements.
func (c *converter) rejectExploded(page *extract.Page, i int, m misfit) error {
	return c.rejects.add(page, i, c.mapping.keepRead(c.outer.Record(), c.mapping.fromOuter), m)
}

// addBareKey gives the sink the key of the record at hand. It is a tombstone unless the filters keep the record.
func (c *converter) addBareKey(here place, recordFate fate) *record.Refusal {
	isTombstone := jsonTrue
	if recordFate == kept {
		isTombstone = jsonFalse
	}
	c.keyValues = c.keyValues[:0]
	for _, column := range c.plan.Key {
		c.keyValues = append(c.keyValues, c.values[column])
		c.unflushed += len(c.values[column])
	}
	c.keyValues = append(c.keyValues, isTombstone)
	if refusal := c.keyBlock.Add(c.keyValues); refusal != nil {
		return &record.Refusal{Column: c.plan.Key[refusal.Column], Reason: refusal.Reason}
	}
	c.unflushed += rowBytes
	if c.digester != nil {
		c.stats.Sum.Add(c.digester.BareKey(c.keyBlock, c.keyBlock.Rows()-1))
	}
	if c.placeSink != nil {
		edit := c.watermark.editOf(c.values, true)
		c.placeSink.Describe(Description{Place: here.page.Read.Place, Edit: edit, IsDeleted: recordFate == deleted})
	}
	c.sink.AddedBareKey(here.at, here.page.Read.Origin)
	return nil
}

// rejectIfKeysUnknown is for a record that has no elements to explode. If it is deleted, it does not say which rows go.
func (c *converter) rejectIfKeysUnknown(page *extract.Page, i int) error {
	knownOtherwise := len(c.plan.Scope) > 0 || c.plan.Complete
	if knownOtherwise || c.mapping.filter.decideWhole(c.outer) != deleted {
		return nil
	}
	return c.rejectExploded(page, i, misfit{
		reason: fmt.Sprintf("a record meets deleted_when, and has no elements at %q to say which keys go.",
			c.mapping.pipeline.Explode),
		advice: "Set replace_by, so that it removes all its rows",
	})
}

func (c *converter) describeIncomparable(doubt *incomparable) misfit {
	return misfit{
		reason: fmt.Sprintf("%s cannot tell whether %s: the value is %s.",
			doubt.rule.setting, doubt.rule.condition, c.excerptOfField(doubt.value)),
		advice: "Write the bound as a number or a time, as the values are, drop such records with skip_when",
	}
}
