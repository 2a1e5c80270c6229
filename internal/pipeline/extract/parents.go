package extract

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/fieldpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// parentLevel is a parent dataset or query, which turns each read of itself into reads of the next dataset.
type parentLevel struct {
	reader   reader
	settings config.Parent
	// binds holds the names in settings.Bind, in the order of the reader's shape.
	binds []string
	seen  *parentSet
}

func (e *extraction) newParentLevel(depth int, settings config.Parent) (level *parentLevel, err error) {
	if settings.SQL != "" {
		return e.newQueryLevel(depth, settings), nil
	}
	binds := slices.Sorted(maps.Keys(settings.Bind))
	paths := make([]jsonpath.Path, len(binds))
	for i, name := range binds {
		paths[i], err = fieldpath.Parse(settings.Bind[name], settings.Dataset.Format)
		if err != nil {
			return nil, err
		}
	}
	r, err := e.newReader(depth, jsonpath.NewShape(paths))
	if err != nil {
		return nil, err
	}
	r.binds = len(binds)
	r.shape.ExpectPrefixesOf(fieldpath.InParents(e.source.Pipeline)...)
	r.shape.Hide(fieldpath.HiddenElements(e.source.Pipeline)...)
	return &parentLevel{reader: r, settings: settings, binds: binds, seen: newParentSet(e.source.Pipeline, depth)}, nil
}

// expand does several reads at once, and returns their children in order. Each read has a short queue of its own,
// and the queues are emptied in turn.
func (l *parentLevel) expand(ctx context.Context, group *errgroup.Group, reads <-chan *Read) <-chan *Read {
	if l.settings.SQL != "" {
		return l.expandQuery(ctx, group, reads)
	}
	queues := make(chan chan []*Read, l.reader.dataset.Concurrency())
	group.Go(func() error {
		defer close(queues)
		for read := range reads {
			queue := make(chan []*Read, 1)
			if err := send(ctx, queues, queue); err != nil {
				return err
			}
			group.Go(func() error {
				defer close(queue)
				return l.reader.read(ctx, read, func(batch Batch) error { return l.enqueue(ctx, queue, batch) })
			})
		}
		return nil
	})
	return l.childrenInOrder(ctx, group, queues)
}

// childrenInOrder empties the queues in turn, and passes over a parent that is listed again.
func (l *parentLevel) childrenInOrder(
	ctx context.Context, group *errgroup.Group, queues <-chan chan []*Read,
) <-chan *Read {
	children := make(chan *Read)
	group.Go(func() error {
		defer close(children)
		defer l.seen.close()
		return l.drainInOrder(ctx, queues, children)
	})
	return children
}

func (l *parentLevel) drainInOrder(ctx context.Context, queues <-chan chan []*Read, children chan<- *Read) error {
	for queue := range queues {
		for some := range queue {
			for _, child := range some {
				isNew, err := l.seen.add(child)
				if isNew && err == nil {
					err = send(ctx, children, child)
				}
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// enqueue makes a read of each record in a batch of parents.
func (l *parentLevel) enqueue(ctx context.Context, queue chan<- []*Read, batch Batch) error {
	const atOnce = 256
	defer batch.release()
	var children []*Read
	cursor := l.reader.shape.NewCursor()
	for _, page := range batch {
		for i := range page.Records.Len() {
			cursor.Seek(page.Records, i)
			child, err := l.child(page.Read, cursor)
			if err != nil {
				return fmt.Errorf("%w\nIt is %s", err, page.Locate(i))
			}
			children = append(children, child)
			if len(children) < atOnce {
				continue
			}
			if err := send(ctx, queue, children); err != nil {
				return err
			}
			children = nil
		}
	}
	return send(ctx, queue, children)
}

// child returns the read that the cursor's record causes.
func (l *parentLevel) child(parent *Read, cursor *jsonpath.Cursor) (*Read, error) {
	child := &Read{
		Origin: parent.Origin, Place: parent.Place, Parent: slices.Clone(cursor.Record()), Series: parent.Series,
		parameters: maps.Clone(parent.parameters), iteration: parent.iteration, defaults: parent.defaults,
	}
	for n, name := range l.binds {
		value := cursor.Value(n)
		if value == nil || value[0] == 'n' {
			path := l.settings.Bind[name]
			return nil, fmt.Errorf("bind takes %q from the path %q, and a parent record has no value there.%s",
				name, path, fieldpath.Nearest(path, cursor.Record(), nil))
		}
		text, err := record.ScalarText(value, l.settings.Dataset.Format == config.XML)
		if err != nil {
			text = jsonpath.AppendCompact(nil, value)
		}
		child.parameters[name] = string(text)
	}
	return child, nil
}
