package pipeline

import (
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// An empty first read shows no fields, yet a table needs a column, and its keys may need inferred ones. Such a run
// makes a provisional table: the declared columns and a placeholder, with no key and the default engine. The first run
// with rows makes the real table of it, by an ordinary change of schema.

// placeholderName is the column that marks a provisional table.
const placeholderName = config.ReservedPrefix + "empty"

// awaitsFirstRows reports whether the run found no table, or a provisional one.
func (r *run) awaitsFirstRows() bool {
	if r.table == nil {
		return true
	}
	return r.table.Rows == 0 && r.table.TypeOf(placeholderName) != ""
}

// needsInferredColumns reports whether the declared columns may be too few to make the table that the settings ask for.
func needsInferredColumns(p config.Pipeline) bool {
	declared := convert.Declared(p)
	named := slices.Concat(p.Key, p.SortKey())
	if p.Incremental != nil && p.Incremental.Column != "" {
		named = append(named, p.Incremental.Column)
	}
	isUndeclared := func(name string) bool { return convert.ColumnIndex(declared, name) < 0 }
	hasSQL := p.TableEngine() != "" || p.PartitionBy != "" || len(declared) < len(p.Columns)
	return len(declared) == 0 || hasSQL || slices.ContainsFunc(named, isUndeclared)
}

func provisionalColumns(p config.Pipeline) []record.Column {
	t := record.MustParseType("Nullable(UInt8)")
	return append(convert.Declared(p), record.Column{Name: placeholderName, Type: t})
}

func isProvisional(columns []record.Column) bool {
	return convert.ColumnIndex(columns, placeholderName) >= 0
}

func provisionalPlan(columns []record.Column, insert bool) warehouse.Plan {
	plan := warehouse.Plan{Columns: columns, Write: warehouse.AddAll, Fresh: true, Insert: insert}
	for i := range columns {
		plan.Compared = append(plan.Compared, i)
	}
	return plan
}
