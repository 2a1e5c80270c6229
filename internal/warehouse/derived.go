package warehouse

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// stampDerived returns a stamp's columns with the derived ones in their places.
func stampDerived(columns []catalog.StampedColumn, derived []schema.Derived) []catalog.StampedColumn {
	columns = slices.Clone(columns)
	for _, d := range derived {
		stamped := catalog.StampedColumn{Name: d.Column.Name, Type: d.Column.Type.String(), SQL: d.SQL}
		columns = slices.Insert(columns, min(d.Position, len(columns)), stamped)
	}
	return columns
}

// ExplainNull adds to the server's refusal of a null which of the plan's sql columns may have been given it.
func (p Plan) ExplainNull(err error) error {
	var names []string
	for _, d := range p.Derived {
		if !d.Column.Type.Nullable() {
			names = append(names, strconv.Quote(d.Column.Name))
		}
	}
	if len(names) == 0 || !chclient.HasCode(err, chclient.CodeNullNotAllowed) {
		return err
	}
	return fmt.Errorf("the sql of column %s gives null for a row, and its type is not Nullable. "+
		"Make the type Nullable, or wrap the sql in ifNull.\n%w", strings.Join(names, " or "), err)
}
