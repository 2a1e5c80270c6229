package extract

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/spill"
)

// Query gives visit each row of a ClickHouse query as a line of JSON.
type Query func(ctx context.Context, sql string, visit func(line []byte) error) error

func (e *extraction) newQueryLevel(depth int, settings config.Parent) *parentLevel {
	binds := slices.Sorted(maps.Keys(settings.Bind))
	columns := make([]jsonpath.Path, len(binds))
	for i, name := range binds {
		columns[i] = jsonpath.Field(settings.Bind[name])
	}
	r := reader{extraction: e, shape: jsonpath.NewShape(columns)}
	return &parentLevel{reader: r, settings: settings, binds: binds, seen: newParentSet(e.source.Pipeline, depth)}
}

// expandQuery is expand for a parent whose records are the rows of a query. The query runs once, whatever the number
// of reads.
func (l *parentLevel) expandQuery(ctx context.Context, group *errgroup.Group, reads <-chan *Read) <-chan *Read {
	queue := make(chan []*Read, 1)
	queues := make(chan chan []*Read, 1)
	queues <- queue
	close(queues)
	group.Go(func() error {
		defer close(queue)
		var pages spill.Log
		defer pages.Close()
		if err := l.runQuery(ctx, &pages); err != nil {
			return fmt.Errorf("running the parent's sql: %w", err)
		}
		for read := range reads {
			if err := l.enqueueRows(ctx, queue, &pages, read); err != nil {
				return err
			}
		}
		return nil
	})
	return l.childrenInOrder(ctx, group, queues)
}

// runQuery streams the rows into a log. The API takes them far more slowly, and the server would not wait so long.
func (l *parentLevel) runQuery(ctx context.Context, pages *spill.Log) error {
	const pageBytes = 64 << 10
	var page []byte
	err := l.reader.extraction.source.Query(ctx, l.settings.SQL, func(line []byte) error {
		page = append(page, line...)
		if len(page) < pageBytes {
			return nil
		}
		err := pages.Append(page)
		page = page[:0]
		return err
	})
	if err != nil {
		return err
	}
	return pages.Append(page)
}

// enqueueRows makes a child of one read for each of the query's rows.
func (l *parentLevel) enqueueRows(ctx context.Context, queue chan<- []*Read, pages *spill.Log, read *Read) error {
	for i := range pages.Len() {
		lines, err := pages.Read(i, nil)
		if err != nil {
			return err
		}
		rows, err := jsonpath.Walk(lines, jsonpath.Layout{Shape: l.reader.shape, Lines: true})
		if err != nil {
			return fmt.Errorf("the parent's sql gives a value that is not text: %w. Wrap it in hex or toValidUTF8", err)
		}
		page := Page{Records: rows, Read: read, Number: i + 1, request: "from the parent's sql"}
		if err := l.enqueue(ctx, queue, Batch{page}); err != nil {
			return err
		}
	}
	return nil
}
