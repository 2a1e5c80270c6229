package warehouse

import (
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/schema"
)

// checkColumnNames refuses a column that would hide one of ClickHouse's virtual columns from a run that needs it.
func checkColumnNames(plan Plan, wanted schema.Definition) error {
	if !wanted.IsMergeTree() {
		return nil
	}
	names := []string{"_row_exists", "_block_number", "_block_offset"}
	keepsRows := !plan.Fresh || plan.NeedsReadOrder()
	if keepsRows && !plan.Insert {
		// A swap tells by these which rows other clients have added or removed.
		names = append(names, partColumn, "_partition_id")
	}
	for _, name := range names {
		if wanted.TypeOf(name) != "" {
			return fmt.Errorf("ClickHouse has a virtual column %q, which a column of that name would hide. "+
				"Declare the field in a column block with another name and path = %[1]q, "+
				"and add renamed_from = %[1]q if the table has that column already", name)
		}
	}
	return nil
}
