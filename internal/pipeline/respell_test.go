package pipeline

import (
	"fmt"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

func TestWideningToTextMakesNoVersion(t *testing.T) {
	for typeName, c := range map[string]struct{ same, before, after string }{
		"DateTime64(3, 'UTC')":              {`2020-03-01T12:00:00.123456+02:00`, `2020-03-01T00:00:00Z`, `2020-03-01T00:00:01Z`},
		"Nullable(DateTime('Europe/Oslo'))": {`2020-03-01 12:00:00`, `Sun, 01 Mar 2020 10:00:00 GMT`, `soon`},
		"Decimal(10, 2)":                    {`1.50`, `1.20`, `1.201`},
		"Decimal(12, 2)":                    {`1e2`, `1.2E-1`, `1.201E-1`},
		"Float64":                           {`1.0E-7`, `2.0`, `n/a`},
	} {
		t.Run(typeName, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "id Int64", "v "+typeName, "n Int64", "size Nullable(Int64)")
			f.Mode, f.Key, f.Columns[3].SQL = config.History, []string{"id"}, "length(toString(v))"
			row := func(id int, v string, n int) string { return fmt.Sprintf(`{"id":%d,"v":%q,"n":%d}`, id, v, n) }
			f.serve(row(1, c.same, 0), row(2, c.before, 0), row(3, c.same, 0), row(4, c.same, 0))
			f.load()
			f.db.Query("ALTER TABLE t ADD COLUMN mine UInt8")
			f.db.Query("ALTER TABLE t UPDATE mine = 7 WHERE true SETTINGS mutations_sync = 1")

			f.Columns[1].Type = "String"
			f.serve(row(1, c.same, 0), row(2, c.after, 0), row(3, c.same, 1), row(5, c.same, 0))
			f.settle()
			f.expect("SELECT id, _valid_to IS NULL FROM t ORDER BY id, _valid_from", "1|1", "2|0", "2|1", "3|0", "3|1", "4|0", "5|1")
			f.expect("SELECT v, size, mine, _valid_from = (SELECT min(_valid_from) FROM t) FROM t WHERE id = 1",
				fmt.Sprintf("%s|%d|7|1", c.same, len(c.same)))
		})
	}
}

func TestInferenceWidensAHistoryWithNoVersion(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Mode, f.Key = config.History, []string{"id"}
	old := []string{`{"id":1,"at":"2020-03-01T00:00:00Z","price":1.50}`, `{"id":2,"at":null,"price":2.0}`}
	f.serve(old...)
	f.load()
	f.serve(append(old, `{"id":3,"at":"never","price":"free"}`)...)
	f.settle()
	f.expect("SELECT id, at, price FROM t ORDER BY id", "1|2020-03-01T00:00:00Z|1.50", `2|\N|2.0`, "3|never|free")
}
