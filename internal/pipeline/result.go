package pipeline

import (
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/kept"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// Options are what a caller knows beyond the settings.
type Options struct {
	// Owner is the token of the resource that runs; it is stamped on the table.
	// A run with no owner keeps the table's.
	Owner string
	// Passphrase, if set, is a random text that the resource keeps. It opens the stored tokens and cursors whatever
	// becomes of the source's credentials.
	Passphrase string
	// Imported lets the run take a table that it did not create, if the columns agree.
	Imported bool
	// Previous is where the table stood before its name or database changed.
	Previous *TableName
	// Forced appends a snapshot even if it equals the last.
	Forced bool
	// KeptReads is where a scan keeps the rows that it read for a load. If it is empty, none are kept.
	KeptReads kept.Directory
	// KeptReadKey, from a Forecast, makes a load use the rows of that scan if they are still good.
	KeptReadKey []byte
	// Progress, if set, is called every few seconds, and at each wait. Calls never overlap.
	Progress func(Progress)
}

// TableName names a table. An empty database is the DSN's.
type TableName struct {
	Database string
	Table    string
}

// Diff is what a run does to a table.
type Diff struct {
	Added   int64
	Changed int64
	Removed int64
}

// Empty reports whether the table stays as it is.
func (d Diff) Empty() bool { return d == Diff{} }

// Warning is something that the user should read although nothing failed.
type Warning struct {
	Summary string
	Detail  string
	// QuotesKeys is set if the detail shows keys as the table holds them.
	QuotesKeys bool
}

// Run holds a run's figures. They are both the last_run attribute and a row of the run log.
type Run = warehouse.RunEntry

// Result is what a load did.
type Result struct {
	Run Run
	// Rows is what the table holds now.
	Rows int64
	// Diff is what the load did. Under replace, unless a scan compared them, the old rows are not read:
	// they all count as removed, and the new ones as added.
	Diff      Diff
	Watermark string
	Warnings  []Warning
}

// Status is what ClickHouse alone can tell about a pipeline's table.
type Status struct {
	Exists    bool
	Rows      int64
	Watermark string
	// Drift says how the table differs from what the last run left: dropped, truncated or altered.
	// If it is not empty, a run is needed.
	Drift string
}

// Forecast is what a run would do now.
type Forecast struct {
	// Rows is what the table would hold.
	Rows int64
	Diff Diff
	// Reshapes is set when the run would add or widen inferred columns, whatever Diff says.
	Reshapes bool
	// SavesRereading is set when the scan found that it had to read from initial, as each will until a run commits.
	SavesRereading bool
	// Warnings hold the sample keys, and fields that appeared or vanished.
	Warnings []Warning
	// KeptReadKey is set if the rows were kept for the run.
	KeptReadKey []byte
}

// NeedsRun reports whether a run would change the table, or what is remembered of it.
func (f Forecast) NeedsRun() bool { return !f.Diff.Empty() || f.Reshapes || f.SavesRereading }

// Progress is a run's state at one moment.
type Progress struct {
	Pages   int64
	Rows    int64
	Elapsed time.Duration
	// Left is zero when the source reports no total.
	Left time.Duration
	// Wait is set when this report is about a pause, and says for what and how long.
	Wait string
}
