package watermark

import (
	"encoding/json"
	"time"
)

// entry is what is remembered of one series. It is stored as JSON, so its names must stay.
type entry struct {
	// Text is the watermark in the source's spelling, and Value the same as an RFC 3339 time or a decimal number.
	Text  string `json:"text,omitempty"`
	Value string `json:"value,omitempty"`
	Token string `json:"token,omitempty"`
	// LastRecord is the hash of the last record before the token, or 0. Held is set if records after it are loaded.
	LastRecord uint64 `json:"last_record,omitempty"`
	Held       bool   `json:"held,omitempty"`
	// Quiet ends the windows after the watermark that were empty long after they closed.
	Quiet time.Time `json:"quiet,omitzero"`

	// Load names the unfinished load that wrote the rest. To any other load the rest means nothing.
	Load     string   `json:"load,omitempty"`
	Progress Progress `json:"progress,omitzero"`
	// Greatest is the text of the greatest value that the load has committed.
	Greatest string `json:"greatest,omitempty"`
}

// Progress is where the reads of a series stand.
type Progress struct {
	Done bool `json:"done,omitempty"`
	// Through ends the windows that have all been read, and Cursor is how far the next read has come.
	Through time.Time `json:"through,omitzero"`
	Cursor  Cursor    `json:"cursor,omitzero"`
	// Unconfirmed starts the first window whose pages shifted if a record was edited while they were read.
	Unconfirmed time.Time `json:"unconfirmed,omitzero"`

	// Keep stops the watermark from moving at all, and Limit from passing a time or a number, in its stored form.
	Keep  bool   `json:"keep,omitempty"`
	Limit string `json:"limit,omitempty"`
	// Quiet, Token and LastRecord are those of the entry once the series is done.
	Quiet      time.Time `json:"quiet,omitzero"`
	Token      string    `json:"token,omitempty"`
	LastRecord uint64    `json:"last_record,omitempty"`
	// OfParent is set for the reads of a parent dataset, which are done only when their children are.
	OfParent bool `json:"-"`
}

// Cursor is the last page of a read that has been handed on.
type Cursor struct {
	// Window is the start of the read's window, if it has one.
	Window time.Time `json:"window,omitzero"`
	// Position is how to ask for the page again.
	Position string `json:"position"`
	// Digest tells whether the page still has the same records.
	Digest uint64 `json:"digest"`
	// Pass numbers the read within the load, and Row is the position of the page's start in the read.
	Pass uint32 `json:"pass"`
	Row  uint64 `json:"row"`
}

// withoutProgress returns what outlasts a load.
func (e entry) withoutProgress() entry {
	return entry{Text: e.Text, Value: e.Value, Token: e.Token, LastRecord: e.LastRecord, Held: e.Held, Quiet: e.Quiet}
}

func (e entry) encode() []byte {
	encoded, _ := json.Marshal(e) // Plain fields cannot fail.
	return encoded
}

// decodeEntry takes an entry that cannot be read for none, so that its series starts from initial.
func decodeEntry(encoded []byte) entry {
	var e entry
	if err := json.Unmarshal(encoded, &e); err != nil {
		return entry{}
	}
	return e
}
