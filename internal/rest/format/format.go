package format

import (
	"errors"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
)

// Format reads the bodies of one dataset. It must be safe for concurrent use.
type Format interface {
	Traits() Traits
	// Parse validates a body that is not blank, and locates the records and their wanted values.
	// It may replace the response's body with its conversion to JSON. With an error it may return a document
	// too, which only conditions read.
	Parse(r *httpclient.Response, records jsonpath.Path, shape *jsonpath.Shape) (*jsonpath.Page, error)
	// Check refuses a document that parsed but is not what the dataset describes, with ErrNoMatch or a *Mismatch.
	Check(document *jsonpath.Page, records jsonpath.Path, firstPage bool) error
}

// Sequence is a format whose files can be cut between records, and so be streamed. Its traits say IsSequence.
type Sequence interface {
	// Cut returns the length of the whole records that start a text which more will follow, or 0 if none has ended.
	// This format parses those, and rest cuts and parses what comes after them. Cut must be far quicker than Parse.
	Cut(text []byte) (n int, rest Format)
}

// Traits are the facts about a format that other packages need.
type Traits struct {
	// Name is for messages, and Accept for the request's header.
	Name, Accept string
	// IsSequence is set if a body is any number of records in a row and not one document. It may then be blank,
	// and has no envelope that could speak of paging.
	IsSequence bool
	// IsTable is set if a body is rows of cells under a header. It cannot report a failure, and a row that is cut
	// short may still parse.
	IsTable bool
	// IsXML is set if the document was converted from XML, where one element and a list of one look alike.
	IsXML bool
	// IsJSON is set if the body itself is JSON, which is UTF-8 unless it cannot be.
	IsJSON bool
}

// ErrNoMatch says that the records path matches nothing where an empty list is not the likely reason.
var ErrNoMatch = errors.New("it matches nothing")

// Mismatch says that a body is not as the dataset describes it.
type Mismatch struct {
	Problem, Fix string
	// Truncated is set if more of the body might have mended it.
	Truncated bool
}

func (m *Mismatch) Error() string { return m.Problem }

// IsTruncated reports whether an error of Parse may only mean that the body was cut short.
func IsTruncated(err error) bool {
	if mismatch, ok := errors.AsType[*Mismatch](err); ok {
		return mismatch.Truncated
	}
	syntax, ok := errors.AsType[*jsonpath.SyntaxError](err)
	return ok && syntax.Truncated
}

// For returns the format that a valid dataset names.
func For(dataset config.Dataset) Format {
	switch dataset.Format {
	case config.JSONLines:
		return jsonLines{}
	case config.CSV:
		return newCSVRows(dataset.CSV)
	case config.XML:
		return newXMLDocument(dataset)
	default:
		return jsonDocument{}
	}
}
