package catalog

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// storedFormat is the version of a stamp, and of the helper tables' names and comments.
const storedFormat = 2

// Stamp is what a table's comment says about its last run. It commits with the rows.
type Stamp struct {
	Format int `json:"format"`
	// Owner is the token of the resource that the table belongs to, or empty once that is destroyed.
	Owner string `json:"owner,omitempty"`
	Run   string `json:"run,omitempty"`
	// Epoch is that of the run's lock.
	Epoch uint64 `json:"epoch"`
	Rows  int64  `json:"rows"`
	// Mode is the pipeline's. It is empty in a stamp of format 1.
	Mode string `json:"mode,omitempty"`
	// Columns are ours. The table may have more.
	Columns []StampedColumn `json:"columns"`
	// UniqueBy names the columns in which no two of the rows that we wrote, or of the current ones, are equal.
	UniqueBy []string      `json:"unique_by,omitempty"`
	Layout   schema.Layout `json:"layout"`
	// Final is set if the table may hold rows that later ones replace, so that it is read with FINAL.
	Final bool `json:"final,omitempty"`
	// ValidAt, in a history, is when the versions that the run added begin.
	ValidAt time.Time `json:"valid_at,omitzero"`

	// Source, Shape and Triggers are digests: of where rows come from, of all that affects them, and of the triggers.
	Source   string `json:"source,omitempty"`
	Shape    string `json:"shape,omitempty"`
	Triggers string `json:"triggers,omitempty"`
	// Selection, in an incremental pipeline, is a digest of what decides which records become rows.
	Selection string `json:"selection,omitempty"`
	// Fingerprint sums up the rows that the run read, where the table cannot be compared with the source.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Sample is set while the table holds only what max_pages let through.
	Sample bool `json:"sample,omitempty"`
	// Fields are the top-level names in the source's records.
	Fields []string `json:"fields,omitempty"`
	// LongestRead is the most pages that one of the run's reads had. The next run asks ahead for no more.
	LongestRead int64 `json:"longest_read,omitempty"`
	// RowsRead counts the rows that the source gave. By it the next plan chooses how to compare them with the table.
	RowsRead int64 `json:"rows_read,omitempty"`
	// Reset is the pipeline's incremental.reset at the last whole reload.
	Reset string `json:"reset,omitempty"`

	// State names the entries of the state table that commit with the rows. It is nil if there are none.
	State *State `json:"state,omitempty"`
	// Watermark is the least of those that the run read, and Initial the pipeline's incremental.initial.
	Watermark string `json:"watermark,omitempty"`
	Initial   string `json:"initial,omitempty"`
	// InclusiveEnds is set if incremental.end was inclusive, and Overlaps if the source's times are finer than that.
	InclusiveEnds bool `json:"inclusive_ends,omitempty"`
	Overlaps      bool `json:"overlaps,omitempty"`
	// Unfinished is set if the commit is of a part of the source.
	Unfinished *UnfinishedLoad `json:"unfinished,omitempty"`
	// NextBlock, if it is known, is above the block numbers of all the parts that the run left.
	NextBlock int64 `json:"next_block,omitempty"`
	// Witnesses is set along with State, unless the table is empty.
	Witnesses *Witnesses `json:"witnesses,omitempty"`
	// Marks, in format 1 only, holds each iteration's watermark, by a digest of its parameters.
	Marks map[string]Watermark `json:"marks,omitempty"`
}

// Witnesses stands for a few of the rows that a run left. A table that has none of them has been truncated.
type Witnesses struct {
	// Hashes has one for each row, of these Columns.
	Columns []string `json:"columns"`
	Hashes  []uint64 `json:"hashes"`
	// ChosenAt is a Unix time by the server's clock.
	ChosenAt int64 `json:"chosen_at"`
	// Expiry is that of the table's definition, and ExpireAt its greatest value, or 0 if that is not known.
	Expiry   string `json:"expiry,omitempty"`
	ExpireAt int64  `json:"expire_at,omitempty"`
}

// StampedColumn is one of our columns.
type StampedColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Declared is set for a declared column beside inferred ones.
	Declared bool `json:"declared,omitempty"`
	// Hashed is set if the column holds hashes, and SQL is the expression of a derived column.
	Hashed bool   `json:"hashed,omitempty"`
	SQL    string `json:"sql,omitempty"`
	// WatermarkName is set for the incremental column. It is the name that the column had when it got its watermarks.
	WatermarkName string `json:"watermark_name,omitempty"`
	// Reading is a digest of the column's block, kept where rows are recognised by their values.
	Reading string `json:"reading,omitempty"`
	// Since is the watermark's value when the column got this type or block, for as long as older rows may be read
	// again.
	Since string `json:"since,omitempty"`
}

// Watermark is how far an incremental read has come.
type Watermark struct {
	// Text is in the source's spelling, and Value an RFC 3339 time or a decimal number.
	Text  string `json:"text"`
	Value string `json:"value"`
}

// A stamp is the last line of a comment. What comes before it is the user's.
const stampPrefix = "pagehouse:"

// Comment returns a table's whole comment: the user's part, and then the stamp.
func (s Stamp) Comment(userComment string) string {
	// A stamp of format 1 that is only passed on stays one: the next run moves its watermarks to the state table.
	if s.Format == 0 {
		s.Format = storedFormat
	}
	encoded, _ := json.Marshal(s) // Plain fields cannot fail.
	if userComment != "" {
		userComment += "\n"
	}
	return userComment + stampPrefix + string(encoded)
}

// IsHistory reports whether the table keeps earlier versions of its rows. The stamp may be nil.
func (s *Stamp) IsHistory() bool { return s != nil && !s.ValidAt.IsZero() }

// Applied returns what the stamp's run asked of the table, or nil for a nil stamp.
func (s *Stamp) Applied() *schema.Applied {
	if s == nil {
		return nil
	}
	applied := &schema.Applied{Layout: s.Layout, SQL: map[string]string{}, Final: s.Final}
	for _, c := range s.Columns {
		applied.Columns = append(applied.Columns, c.Name)
		if c.Hashed {
			applied.Hashed = append(applied.Hashed, c.Name)
		}
		if c.SQL != "" {
			applied.SQL[c.Name] = c.SQL
		}
	}
	return applied
}

// parseComment returns a nil stamp for a comment that has none.
func parseComment(comment string) (userComment string, stamp *Stamp, err error) {
	lastLine := strings.LastIndexByte(comment, '\n') + 1
	encoded, stamped := strings.CutPrefix(comment[lastLine:], stampPrefix+"{")
	if !stamped {
		return comment, nil, nil
	}
	err = json.Unmarshal([]byte("{"+encoded), &stamp)
	if stamp != nil && stamp.Format > storedFormat {
		return "", nil, fmt.Errorf("it was written in format %d by a later pagehouse, and this one knows format %d. "+
			"Upgrade the provider", stamp.Format, storedFormat)
	}
	if err != nil {
		return "", nil, fmt.Errorf("the last line of its comment is damaged (%w). "+
			"Remove that line and import the table", err)
	}
	return comment[:max(lastLine-1, 0)], stamp, nil
}
