package extract

import (
	"context"
	"encoding/binary"

	"golang.org/x/sync/errgroup"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/spill"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

// Spool keeps pages of records on disk, to be walked again once their columns are known.
// The zero value is ready, and Add may be called concurrently.
type Spool struct{ log spill.Log }

// spooledHeader starts a message. After it come the request and the shared values, each after its length, and then
// the records.
type spooledHeader struct {
	Ordinal      uint64
	Origin       chclient.Origin
	Place        Place
	Page, Values uint32
	// PagesBefore, SkipsFirstOf and Series are the read's. The ids of the series follow the header.
	PagesBefore, SkipsFirstOf, Series uint32
	// RecordsBefore and BytesBefore sum up the earlier parts of the page's response.
	RecordsBefore, BytesBefore int64
	// Keyed is set if the records are the members of an object. Otherwise they are one a line.
	Keyed bool
}

// Add keeps a page, and values that its rows share.
// It builds its message in buffer, which it returns for the next call.
func (s *Spool) Add(page *Page, shared [][]byte, buffer []byte) ([]byte, error) {
	header := spooledHeader{
		Ordinal: page.Read.Ordinal, Origin: page.Read.Origin, Place: page.Read.Place,
		Page: uint32(page.Number), Values: uint32(len(shared)),
		PagesBefore: page.Read.pagesBefore, SkipsFirstOf: page.Read.skipsFirstOf, Series: uint32(len(page.Read.Series)),
		RecordsBefore: int64(page.before().Records), BytesBefore: page.before().Bytes,
		Keyed: page.Records != nil && page.Records.Key(0) != nil,
	}
	message, _ := binary.Append(buffer[:0], binary.LittleEndian, header) // Fixed fields cannot fail.
	message, _ = binary.Append(message, binary.LittleEndian, page.Read.Series)
	message = appendSized(message, []byte(page.Request()))
	for _, value := range shared {
		message = appendSized(message, value)
	}
	if header.Keyed {
		message = appendMembers(message, page.Records)
	} else if page.Records != nil {
		message = appendLines(message, page.Records)
	}
	return message, s.log.Append(message)
}

func appendSized(message, part []byte) []byte {
	return append(binary.AppendUvarint(message, uint64(len(part))), part...)
}

// cutSized undoes appendSized. An empty part is nil.
func cutSized(message []byte) (part, rest []byte) {
	size, start := binary.Uvarint(message)
	end := start + int(size)
	if size == 0 {
		return nil, message[end:]
	}
	return message[start:end], message[end:]
}

func appendLines(message []byte, records *jsonpath.Page) []byte {
	for i := range records.Len() {
		message = append(append(message, records.Record(i)...), '\n')
	}
	return message
}

func appendMembers(message []byte, records *jsonpath.Page) []byte {
	separator := byte('{')
	for i := range records.Len() {
		message = append(append(message, separator), records.Key(i)...)
		message = append(append(message, ':'), records.Record(i)...)
		separator = ','
	}
	return append(message, '}')
}

// Close empties the spool, which can then be used again.
func (s *Spool) Close() { s.log.Close() }

// Feed returns the spooled pages as a source, walked with another shape.
func (s *Spool) Feed(shape *jsonpath.Shape) Feed {
	return func(ctx context.Context, newWorker NewWorker) error {
		produce := func(ctx context.Context, batches chan<- Batch) error { return s.replay(ctx, shape, batches) }
		return runWorkers(ctx, produce, newWorker)
	}
}

// replay walks pages concurrently, and sends them in order.
func (s *Spool) replay(ctx context.Context, shape *jsonpath.Shape, batches chan<- Batch) error {
	group, ctx := errgroup.WithContext(ctx)
	walked := make(chan chan Batch, workers)
	group.Go(func() error {
		defer close(walked)
		for i := range s.log.Len() {
			result := make(chan Batch, 1)
			if err := send(ctx, walked, result); err != nil {
				return err
			}
			group.Go(func() error {
				defer close(result)
				page, err := s.page(i, shape)
				if err == nil {
					result <- Batch{page}
				}
				return err
			})
		}
		return nil
	})
	group.Go(func() error {
		for result := range walked {
			if err := send(ctx, batches, <-result); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (s *Spool) page(i int, shape *jsonpath.Shape) (Page, error) {
	message, err := s.log.Read(i, nil)
	if err != nil {
		return Page{}, err
	}
	var header spooledHeader
	size, _ := binary.Decode(message, binary.LittleEndian, &header) // Add wrote it.
	read := &Read{Ordinal: header.Ordinal, Origin: header.Origin, Place: header.Place}
	read.pagesBefore, read.skipsFirstOf = header.PagesBefore, header.SkipsFirstOf
	read.Series = make([]uint64, header.Series)
	seriesSize, _ := binary.Decode(message[size:], binary.LittleEndian, read.Series)
	request, body := cutSized(message[size+seriesSize:])
	page := Page{
		Read: read, Number: int(header.Page),
		request: string(request), Shared: make([][]byte, header.Values),
	}
	page.spooledBefore.Records, page.spooledBefore.Bytes = int(header.RecordsBefore), header.BytesBefore
	for n := range page.Shared {
		page.Shared[n], body = cutSized(body)
	}
	if len(body) == 0 {
		return page, nil
	}
	layout := jsonpath.Layout{Shape: shape, Lines: true}
	if header.Keyed {
		layout = jsonpath.Layout{Shape: shape, Records: jsonpath.EachMember()}
	}
	page.Records, err = jsonpath.Walk(body, layout)
	return page, err
}
