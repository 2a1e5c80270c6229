package catalog

import (
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// State says which entries of the state table belong to a commit. Entries are written in batches before the commit,
// and count only once a stamp names their batch. Where two batches have one id, the later has its value.
type State struct {
	Batches []StateBatch `json:"batches"`
	// KeyBatches hold the entries about single keys, if the pipeline keeps any.
	KeyBatches []StateBatch `json:"key_batches,omitempty"`
	// Obsolete counts the batches that stamps have ceased to name since the state table was last swept.
	Obsolete int `json:"obsolete,omitempty"`
	// Keys holds encrypted copies of the key under which parts of the entries are sealed.
	Keys map[string]string `json:"keys,omitempty"`
}

// StateBatch is the entries that one commit wrote.
type StateBatch struct {
	ID      string `json:"id"`
	Entries int64  `json:"entries"`
}

// UnfinishedLoad is a load that has committed some of its rows.
type UnfinishedLoad struct {
	ID string `json:"id"`
	// Settings is the fingerprint of its pipeline, and StartedAt is by the source's clock.
	Settings  string    `json:"settings"`
	StartedAt time.Time `json:"started_at"`
	// FromInitial is set if the load began with no watermarks.
	FromInitial bool `json:"from_initial,omitempty"`
	// NextPass is above the numbers of its passes over the source. Journal names its warehouse.Journal, if it has one.
	NextPass uint32 `json:"next_pass,omitempty"`
	Journal  string `json:"journal,omitempty"`
	// Compared names the columns whose hashes the journal holds, if it holds those of whole rows.
	Compared []string `json:"compared,omitempty"`
}

// Journal returns the batch of the state table that holds an unfinished load's journal, or "". The stamp may be nil.
func (s *Stamp) Journal() string {
	if s == nil || s.Unfinished == nil {
		return ""
	}
	return s.Unfinished.Journal
}

// StateName is _pagehouse_state_<hash of the table's name>, in the table's database. It has no epoch, since it
// outlasts every run.
func StateName(table chsql.TableName) chsql.TableName {
	return table.Sibling(chsql.Prefix + "state_" + nameHash(table))
}
