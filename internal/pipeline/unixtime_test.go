package pipeline

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

func TestALateRecordIsLoadedUnderANumberThatIsAUnixTime(t *testing.T) {
	t.Parallel()
	for _, unit := range []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond} {
		f := incrementalFixture(t, config.Append, "Int64", "0")
		serve := func(times ...int64) {
			f.answer(func(r *http.Request) string {
				since, _ := strconv.ParseInt(r.FormValue("since"), 10, 64)
				var records []string
				for id, at := range times {
					if at > since {
						records = append(records, fmt.Sprintf(`{"id":%d,"at":%d}`, id, at))
					}
				}
				return array(records...)
			})
		}
		now := time.Now().UnixNano() / int64(unit)
		serve(now)
		f.settle()
		serve(now, now, now-int64(time.Minute/unit))
		f.change(Diff{Added: 2})
		f.expect("SELECT id FROM t ORDER BY id", "0", "1", "2")
	}
}

func TestAUnixTimeInTheFutureDoesNotMoveARecentWatermarkThere(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Append, "Int64", "0")
	now := time.Now()
	f.serve(fmt.Sprintf(`{"id":1,"at":%d}`, now.Add(-time.Hour).Unix()))
	f.load()
	f.serve(fmt.Sprintf(`{"id":2,"at":%d}`, now.AddDate(5, 0, 0).Unix()))
	if watermark, _ := strconv.ParseInt(f.load().Watermark, 10, 64); watermark == 0 || watermark > now.Unix() {
		t.Errorf("the watermark is %d at %d", watermark, now.Unix())
	}
}

func TestANumberFarFromThePresentIsTheWatermarkAsItIs(t *testing.T) {
	t.Parallel()
	for _, distance := range []time.Duration{-time.Hour, 48 * time.Hour} {
		f := incrementalFixture(t, config.Append, "Int64", "0")
		number := strconv.FormatInt(time.Now().Add(distance).Unix(), 10)
		f.serve(`{"id":1,"at":` + number + `}`)
		equal(t, f.load().Watermark, number)
	}
}

func TestAUnixTimeInTheFutureDoesNotMoveTheFirstWatermarkThere(t *testing.T) {
	t.Parallel()
	f := incrementalFixture(t, config.Append, "Int64", "0")
	now := time.Now()
	f.serve(`{"id":1,"at":253402300799000}`, fmt.Sprintf(`{"id":2,"at":%d}`, now.AddDate(-3, 0, 0).UnixMilli()))
	watermark, _ := strconv.ParseInt(f.load().Watermark, 10, 64)
	if watermark < now.Add(-time.Hour).UnixMilli() || watermark > now.UnixMilli() {
		t.Errorf("the watermark is %d at %d", watermark, now.UnixMilli())
	}
}
