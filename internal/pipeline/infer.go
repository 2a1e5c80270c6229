package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/naming"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/extract"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// transferInferred reads the source into a spool while it infers the columns, and then converts the spool.
func (r *run) transferInferred(ctx context.Context, to destination) error {
	var spool extract.Spool
	defer spool.Close()
	inference, err := r.spoolSource(ctx, &spool)
	if err != nil {
		return err
	}
	columns, err := r.chooseColumns(inference)
	if err != nil {
		return err
	}
	if !isProvisional(columns) {
		if err := r.retypeWatermarks(columns); err != nil {
			return err
		}
	}
	mapping, err := r.newMapping(columns)
	if err != nil {
		return err
	}
	return r.convert(ctx, mapping, spool.Feed(mapping.Layout().Shape), to)
}

func (r *run) spoolSource(ctx context.Context, spool *extract.Spool) (inference *record.Inference, err error) {
	// Until the others are known, only the key is wanted beside the declared columns, to check for shifted pages.
	columns := convert.Declared(r.pipeline)
	for _, name := range r.pipeline.Key {
		if !r.pipeline.Declares(name) {
			columns = append(columns, record.Column{Name: name})
		}
	}
	mapping, err := r.newMapping(columns)
	if err != nil {
		return nil, err
	}
	err = r.source.RetryOnPageShift(func() (err error) {
		spool.Close()
		inference, err = convert.Infer(ctx, mapping, r.sourceFeed(mapping), spool)
		return err
	})
	return inference, err
}

// chooseColumns returns the declared columns, and after them the inferred ones.
func (r *run) chooseColumns(inference *record.Inference) ([]record.Column, error) {
	if inference.Records() == 0 && r.awaitsFirstRows() && needsInferredColumns(r.pipeline) {
		return provisionalColumns(r.pipeline), nil
	}
	inferred, err := r.inferredColumns(inference)
	if err != nil {
		return nil, err
	}
	columns := append(convert.Declared(r.pipeline), inferred...)
	if len(columns) == 0 {
		return nil, errors.New("the source has no fields to infer columns from. " +
			"Check records_path, explode and infer.exclude, or declare the columns")
	}
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return columns, checkNamedFields(r.pipeline, names)
}

// inferredColumns returns the columns that hold both the records read and the rows that stay.
func (r *run) inferredColumns(inference *record.Inference) ([]record.Column, error) {
	earlier, err := r.earlierColumns(inference)
	if err != nil {
		return nil, err
	}
	columns, err := r.applyNewFields(inference.Columns(earlier, func(string) bool { return r.keepsRows() }), earlier)
	if err != nil {
		return nil, err
	}
	for i, c := range columns {
		isValidity := r.pipeline.Mode == config.History && config.IsValidityColumn(c.Name)
		if c.Name == "" || strings.HasPrefix(c.Name, config.ReservedPrefix) || isValidity {
			return nil, fmt.Errorf("the source has a field called %q, which cannot be a column's name. "+
				"Add it to infer.exclude, or add a column block that reads it under another name", c.Name)
		}
		if slices.Contains(r.pipeline.Key, c.Name) {
			columns[i].Type = c.Type.Required()
		}
	}
	return columns, nil
}

// earlierColumns returns the table's columns that an earlier run inferred, or that a field is named after.
func (r *run) earlierColumns(inference *record.Inference) (columns []record.Column, err error) {
	if r.awaitsFirstRows() {
		return nil, nil
	}
	rules := convert.NewFieldRules(r.pipeline)
	for _, name := range r.table.ColumnNames() {
		isWanted := inference.Saw(name) || r.keepsUnseen(name, rules, inference)
		if !isWanted || r.isBeingRenamed(name) {
			continue
		}
		t, err := record.ParseType(r.table.TypeOf(name))
		if err != nil {
			return nil, fmt.Errorf("column %q of %s: %w", name, r.table.Name, err)
		}
		if i := convert.ColumnIndex(r.memory.widenedKey, name); i >= 0 {
			t = r.memory.widenedKey[i].Type
		}
		columns = append(columns, record.Column{Name: name, Type: t})
	}
	return columns, nil
}

// keepsUnseen reports whether a column of the table stays, although no record has a field for it.
func (r *run) keepsUnseen(name string, rules *convert.FieldRules, inference *record.Inference) bool {
	if r.stamp.IsHistory() && config.IsValidityColumn(name) {
		return false
	}
	stamped, ours := r.stampedColumn(name)
	if !ours || stamped.SQL != "" || rules.RulesOut(name) {
		return false
	}
	// A column whose block was removed is inferred from here on, if the source has had a field of its name.
	isItsField := func(field string) bool { return isColumnOf(name, field) }
	if stamped.Declared && !slices.ContainsFunc(r.stamp.Fields, isItsField) {
		return false
	}
	if r.keepsRows() || !r.reshaped() {
		return true
	}
	// Under another flatten, the field's values are in other columns.
	return !slices.ContainsFunc(inference.Names(), func(seen string) bool { return differInDepth(seen, name) })
}

// checkNamedFields does for inferred columns what validation does for column blocks.
func checkNamedFields(p config.Pipeline, fields []string) error {
	const lacking = "%s names %q, and no record has that field.%s"
	if missing := without(p.Key, fields); len(missing) > 0 {
		return fmt.Errorf(lacking, "key", missing[0], naming.DidYouMean(missing[0], fields))
	}
	if i := p.Incremental; i != nil && i.Column != "" && !slices.Contains(fields, i.Column) {
		return fmt.Errorf(lacking, "incremental.column", i.Column, naming.DidYouMean(i.Column, fields))
	}
	return nil
}
