package catalog

import (
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

func FuzzParseHelperName(f *testing.F) {
	f.Add("orders_2", uint64(7))
	f.Fuzz(func(t *testing.T, table string, epoch uint64) {
		parseHelperName(table) // A user may have given a table any name.
		want := Helper{Role: RoleStage, Epoch: epoch}
		name := want.Name(chsql.TableName{Database: "d", Table: table}).Table
		if got, ok := parseHelperName(name); !ok || got != want {
			t.Errorf("%s is read as %+v", name, got)
		}
	})
}
