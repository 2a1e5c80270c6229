package pipeline

import (
	"context"
	"fmt"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/diff"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
)

// describeChanges names a few of the rows that a run would add, change and remove, and the columns that change.
func (s *scanner) describeChanges(ctx context.Context, changes diff.Result, keptReadKey []byte) (Warning, error) {
	r := s.run
	stored := s.client.Stored(r.table, r.plan)
	key := strings.Join(r.pipeline.Key, ", ")
	lines := []string{fmt.Sprintf("A run would change %s. Rows by %s:", r.table.Name, key)}
	for _, kind := range []struct {
		name string
		rows diff.Rows
	}{{"added", changes.Added}, {"changed", changes.Changed}, {"removed", changes.Removed}} {
		if kind.rows.Count == 0 {
			continue
		}
		keys, err := s.sampleKeys(ctx, stored, kind.rows)
		if err != nil {
			return Warning{}, err
		}
		lines = append(lines, fmt.Sprintf("%d %s: %s", kind.rows.Count, kind.name, keys))
	}
	if changes.Changed.Count > 0 && keptReadKey != nil {
		columns, err := s.changedColumns(ctx, stored, changes, keptReadKey)
		if err != nil {
			return Warning{}, err
		}
		lines = append(lines, columns...)
	}
	return Warning{Summary: "The source changed", Detail: strings.Join(lines, "\n"), QuotesKeys: true}, nil
}

func (s *scanner) sampleKeys(ctx context.Context, stored *warehouse.Stored, rows diff.Rows) (string, error) {
	texts, err := stored.KeyTexts(ctx, rows.Keys)
	if err != nil {
		return "", err
	}
	for i, text := range texts {
		texts[i] = s.run.secrets.Excerpt([]byte(text))
	}
	if rows.Count > int64(len(texts)) {
		texts = append(texts, "...")
	}
	return strings.Join(texts, ", "), nil
}

// changedColumns returns a line that names the columns which differ in the changed rows, unless none does.
// It takes those rows from the kept read.
func (s *scanner) changedColumns(
	ctx context.Context, stored *warehouse.Stored, changes diff.Result, keptReadKey []byte,
) ([]string, error) {
	options := s.run.options
	file, err := options.KeptReads.Open(options.Owner, keptReadKey)
	if err != nil {
		return nil, nil // Another plan has replaced the file, and the forecast stands without the line.
	}
	defer file.Close()
	differ := diff.NewColumnDiffer(s.keptPlan(), stored, changes)
	if err := file.Replay(ctx, differ.NewSink); err != nil {
		return nil, err
	}
	sampled, differing, err := differ.Count(ctx)
	if err != nil {
		return nil, err
	}

	var columns []string
	for i, rows := range differing {
		if rows > 0 {
			columns = append(columns, fmt.Sprintf("%s (%d)", s.run.plan.Columns[i].Name, rows))
		}
	}
	if len(columns) == 0 {
		return nil, nil
	}
	heading := "Changed columns"
	if int64(sampled) < changes.Changed.Count {
		heading += fmt.Sprintf(", in a sample of %d rows", sampled)
	}
	return []string{heading + ": " + strings.Join(columns, ", ")}, nil
}
