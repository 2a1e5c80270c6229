package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/kept"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
)

// keptVersion changes with the layout of a kept read, so that another build reads the source again.
const keptVersion = 6

// keptSummary is what a load needs, beside the rows, to commit a read that a scan made.
type keptSummary struct {
	Basis  keptBasis
	ReadAt time.Time
	Plan   warehouse.Plan
	// Outcome lacks the state entries and the rejected records, which the file holds.
	Outcome outcome
	// Patches is set if the file has only the rows that differ from a table with this checksum, which had that version.
	Patches        *warehouse.TableChecksum
	PatchedVersion string
	// Diff is what the scan found.
	Diff Diff
}

// keptBasis is all that a read depended on besides the source. It is loaded only while that is still the same.
type keptBasis struct {
	Version int
	// Settings covers every setting, since a limit or a condition may refuse a read that the earlier ones allowed.
	Settings [sha256.Size]byte
	// The comment holds the stamp, which every run changes.
	TableUUID, TableComment string
	AlteredColumn           string
	Truncated               bool
}

// allSettings is the same for two pipelines only if every setting is.
func allSettings(p config.Pipeline) []byte {
	settings, _ := json.Marshal(p) // Validation has refused the one value that could fail, a rate that is no number.
	return settings
}

func newKeptBasis(p config.Pipeline, table *catalog.Table) keptBasis {
	basis := keptBasis{Version: keptVersion, Settings: sha256.Sum256(allSettings(p))}
	if table != nil {
		basis.TableUUID = table.UUID
		basis.TableComment = table.Comment
		basis.AlteredColumn = alteredColumn(table)
		basis.Truncated = truncated(table)
	}
	return basis
}

// keep finishes the scan's kept read, and returns its key.
func (s *scanner) keep(read outcome, diff Diff) ([]byte, error) {
	r := s.run
	summary := keptSummary{
		Basis:   newKeptBasis(r.pipeline, r.table),
		ReadAt:  time.Now(),
		Plan:    s.keptPlan(),
		Outcome: read,
		Diff:    diff,
	}
	if s.patches() {
		summary.Patches = new(s.storedRows.Checksum())
		summary.PatchedVersion = s.storedVersion
		summary.Outcome.Rows = s.kept.Rows()
	}
	if err := s.kept.AddState(read.State); err != nil {
		return nil, err
	}
	if err := s.kept.AddRejections(read.Rejections); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(summary)
	if err != nil {
		return nil, err
	}
	return s.kept.Finish(encoded)
}

// keptPlan is what a load does with the rows that the scan keeps.
func (s *scanner) keptPlan() warehouse.Plan {
	if s.patches() {
		return s.run.plan.AsPatch()
	}
	return s.run.plan
}

// keptRead is a scan's read that a load has opened.
type keptRead struct {
	file    *kept.Reader
	summary keptSummary
}

// openKeptRead returns the read that the options name, or nil if it is missing, damaged or too old.
func openKeptRead(options Options) *keptRead {
	if options.KeptReadKey == nil {
		return nil
	}
	file, err := options.KeptReads.Open(options.Owner, options.KeptReadKey)
	if err != nil {
		return nil
	}
	read := &keptRead{file: file}
	err = json.Unmarshal(file.Summary(), &read.summary)
	if err != nil || time.Since(read.summary.ReadAt) > kept.MaxAge {
		file.Close()
		return nil
	}
	return read
}

// removeKeptRead deletes the pipeline's kept read, and any expired one.
func removeKeptRead(options Options) {
	if options.KeptReads != "" {
		options.KeptReads.Remove(options.Owner)
		options.KeptReads.RemoveExpired()
	}
}

// stillApplies reports whether the table is the one that the read was made for.
func (k *keptRead) stillApplies(ctx context.Context, client *warehouse.Client, r *run) (bool, error) {
	if k.summary.Basis != newKeptBasis(r.pipeline, r.table) {
		return false, nil
	}
	if k.summary.Patches == nil {
		return true, nil
	}
	// A patch leaves the other rows alone, so no client may have changed them.
	stored := client.Stored(r.table, k.summary.Plan)
	return stored.IsUnchanged(ctx, *k.summary.Patches, k.summary.PatchedVersion)
}
