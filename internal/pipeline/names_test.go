package pipeline

import (
	"fmt"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

func TestAFieldNamedAfterAVirtualColumn(t *testing.T) {
	for _, name := range []string{"_part", "_partition_id", "_row_exists", "_block_number", "_block_offset"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.Mode, f.Key = config.Upsert, []string{"id"}
			f.serve(fmt.Sprintf(`{"id":1,%q:5}`, name))
			f.refuse(fmt.Sprintf(`virtual column %q.*path = %[1]q`, name))
			f.Columns, f.Infer = []config.Column{{Name: "v", Type: "Int64", Path: name}}, &config.Infer{}
			f.load()
			f.expect("", "5|1")
		})
	}
}

func TestAColumnThatHidesThePartIsRenamed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "_part Int64", "_partition_id Int64")
	f.Key = []string{"id"}
	f.serve(`{"id":1,"_part":5,"_partition_id":6}`, `{"id":2,"_part":5,"_partition_id":6}`)
	f.load()
	f.settle()

	f.Mode = config.Upsert
	f.serve(`{"id":2,"_part":7,"_partition_id":8}`)
	f.refuse("renamed_from")
	for i, name := range []string{"_part", "_partition_id"} {
		f.Columns[i+1] = config.Column{Name: name[1:], Type: "Int64", Path: name, RenamedFrom: name}
	}
	f.settle()
	f.expect("SELECT id, part, partition_id FROM t ORDER BY id", "1|5|6", "2|7|8")
}

func TestAnInsertNeedsNoVirtualColumn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "_part Int64")
	f.takes("since")
	f.Mode, f.Publish = config.Append, config.Insert
	f.Incremental = &config.Incremental{Column: "id", Parameter: "since", Initial: "0"}
	for _, id := range []string{"1", "2"} {
		f.serve(`{"id":` + id + `,"_part":5}`)
		f.settle()
	}
	f.expect("", "1|5", "2|5")
}

func TestNaNIsNoKey(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Float64", "v Float64")
	f.Key = []string{"id"}
	f.serve(`{"id":"NaN","v":1}`, `{"id":"Infinity","v":"NaN"}`)
	f.settle()

	for _, mode := range []string{config.Append, config.Upsert, config.History} {
		f.Mode, f.Table = mode, mode
		f.refuse(`"id".*NaN equals nothing.*skip_when`)
	}
	f.Mode, f.Table, f.MaxRejectedRows = config.Upsert, "rejecting", 1
	f.load()
	f.load()
	f.expect("SELECT * FROM rejecting", "inf|nan")
}

func TestANullFromSQLNamesItsColumn(t *testing.T) {
	t.Parallel()
	eachProtocol(t, []string{"id Int64", "v Nullable(String)", "loud String", "size Nullable(Int64)"}, func(f *fixture) {
		const advice = `sql of column "loud" gives null.*ifNull`
		f.Mode, f.Key = config.Upsert, []string{"id"}
		f.Columns[2].SQL, f.Columns[3].SQL = "upper(v)", "length(v)"
		f.serve(`{"id":1}`)
		f.refuse(advice)
		f.Columns[2].SQL = "ifNull(upper(v), '')"
		f.load()
		f.Columns[2].SQL = "upper(v)"
		f.refuse(advice)
	})
}
