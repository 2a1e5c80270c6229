package pipeline

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// dailyWindows loads the last three days from an API that compares exact times, and includes the end of a window.
// serve takes the records' times, counted from the first midnight.
func dailyWindows(t *testing.T) (f *fixture, serve func(...time.Duration)) {
	start := time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -3)
	f = incrementalFixture(t, config.Append, "DateTime64(3, 'UTC')", start.Format(time.RFC3339))
	f.takes("since", "until")
	f.Incremental.Step, f.Incremental.EndParameter, f.Incremental.End = "1d", "until", config.EndInclusive
	return f, func(offsets ...time.Duration) {
		f.answer(func(r *http.Request) string {
			since, _ := time.Parse(time.RFC3339, r.FormValue("since"))
			until, _ := time.Parse(time.RFC3339, r.FormValue("until"))
			if until.Sub(since) >= 24*time.Hour && f.Incremental.End == config.EndInclusive {
				t.Errorf("the window from %s to %s is longer than the step allows", since, until)
			}
			var records []string
			for id, offset := range offsets {
				if at := start.Add(offset); !at.Before(since) && !at.After(until) {
					records = append(records, fmt.Sprintf(`{"id":%d,"at":%q}`, id, at.Format(time.RFC3339Nano)))
				}
			}
			return array(records...)
		})
	}
}

const inLastSecond = 24*time.Hour - 500*time.Millisecond

func TestARecordInTheLastSecondOfAnInclusiveWindowIsLoaded(t *testing.T) {
	t.Parallel()
	for _, isInferred := range []bool{false, true} {
		f, serve := dailyWindows(t)
		if isInferred {
			f.Columns = nil
		}
		serve(inLastSecond, 24*time.Hour, 50*time.Hour+time.Millisecond)
		f.settle()
		f.expect("SELECT id FROM t ORDER BY id", "0", "1", "2")
	}
}

func TestATableThatSumsItsRowsGetsTheLastSecondOfItsFirstLoad(t *testing.T) {
	t.Parallel()
	f, serve := dailyWindows(t)
	f.Publish, f.Engine, f.OrderBy = config.Insert, "SummingMergeTree", []string{"at"}
	serve(-time.Hour, inLastSecond, 24*time.Hour-time.Second, 50*time.Hour+time.Millisecond)
	f.load()
	f.expect("SELECT id FROM t ORDER BY id", "1", "2", "3")
}

func TestTheFirstFractionOfASecondHasTheEarlierWindowsReadAgain(t *testing.T) {
	t.Parallel()
	f, serve := dailyWindows(t)
	serve(inLastSecond, 49*time.Hour)
	f.load()
	serve(inLastSecond, 49*time.Hour, 50*time.Hour+time.Millisecond)
	f.match(fmt.Sprint(f.load().Warnings), "finer than the inclusive ends")
	f.expect("SELECT id FROM t ORDER BY id", "0", "1", "2")
	equal(t, len(f.load().Warnings), 0)
}

func TestACorrectedEndLoadsWhatTheWindowsLeftOut(t *testing.T) {
	t.Parallel()
	f, serve := dailyWindows(t)
	serve(-time.Hour, 49*time.Hour)
	f.load()
	serve(inLastSecond, 49*time.Hour)
	f.Incremental.End = config.EndExclusive
	f.match(f.restartWarning(), "incremental.end has changed")
	f.settle()
	f.expect("SELECT id FROM t ORDER BY id", "0", "1")
}
