package format

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/csvjson"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
)

// csvRows is a CSV file from some row on. The body stays as it came, for messages.
type csvRows struct {
	reader csvjson.Reader
	// isContinued is set past the file's first chunk.
	isContinued bool
	// guessesDelimiter is set if only the header tells the delimiter.
	guessesDelimiter bool
}

func newCSVRows(settings *config.CSVOptions) csvRows {
	var options csvjson.Options
	if settings != nil {
		options = csvjson.Options{SkipLines: settings.SkipRows, Columns: settings.Columns}
		if settings.Delimiter != "" {
			options.Delimiter = settings.Delimiter[0]
		}
	}
	guessesDelimiter := options.Delimiter == 0 && len(options.Columns) == 0
	return csvRows{reader: csvjson.NewReader(options), guessesDelimiter: guessesDelimiter}
}

func (csvRows) Traits() Traits {
	return Traits{Name: "CSV", Accept: "text/csv, */*;q=0.1", IsSequence: true, IsTable: true}
}

func (f csvRows) Parse(r *httpclient.Response, _ jsonpath.Path, shape *jsonpath.Shape) (*jsonpath.Page, error) {
	// An API that serves CSV tells of its failures in JSON, which conditions must be able to read.
	if !r.Succeeded() {
		return jsonpath.Walk(r.Body, jsonpath.Layout{Shape: shape})
	}
	if !f.isContinued && StartsLikeJSON(r.Body) {
		document, err := jsonpath.Walk(r.Body, jsonpath.Layout{Shape: shape, Lines: true})
		if err == nil || IsTruncated(err) {
			return document, &Mismatch{Problem: "it is JSON", Fix: "Check the dataset's format. " +
				"If the API answers so while it has no file, add retry_when or empty_when"}
		}
	}
	page, err := f.reader.Parse(r.Body, shape)
	if failure, ok := errors.AsType[*csvjson.Error](err); ok {
		return nil, &Mismatch{Problem: failure.Error(), Fix: failure.Fix, Truncated: failure.Truncated}
	}
	if err == nil && f.guessesDelimiter && !f.isContinued && startsWithTitle(page) {
		page.Release()
		return nil, &Mismatch{
			Problem: "its first line has one cell and seems to be a title, since the next two have a delimiter",
			Fix:     `Set csv.skip_rows. If the file has only one column, set csv.delimiter = ","`,
		}
	}
	return page, err
}

// startsWithTitle reports whether a page of one column would have several, were its first row the header.
// With commas, its rows would have been refused as ragged.
func startsWithTitle(page *jsonpath.Page) bool {
	if len(page.Fields()) != 1 || page.Len() < 2 {
		return false
	}
	cell := func(i int) string { return gjson.GetBytes(page.Record(i), "@values.0").Str }
	header, row := cell(0), cell(1)
	return slices.ContainsFunc([]string{";", "\t", "|"}, func(delimiter string) bool {
		n := strings.Count(header, delimiter)
		return n > 0 && n == strings.Count(row, delimiter)
	})
}

func (csvRows) Check(*jsonpath.Page, jsonpath.Path, bool) error { return nil }

func (f csvRows) Cut(text []byte) (int, Format) {
	n, reader := f.reader.Cut(text)
	return n, csvRows{reader: reader, isContinued: true}
}

// StartsLikeJSON reports whether a text opens an object or an array.
func StartsLikeJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	return bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("["))
}
