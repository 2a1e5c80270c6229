package format

import (
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/xmljson"
)

// xmlDocument is an XML document, which is converted to JSON.
type xmlDocument struct {
	// prefixed lists the names that the dataset's paths write with a prefix, which the JSON must then keep.
	prefixed []string
}

func newXMLDocument(dataset config.Dataset) xmlDocument {
	var d xmlDocument
	for _, path := range jsonpath.ParseValid(dataset.ResponsePaths()...) {
		d.prefixed = append(d.prefixed, path.PrefixedNames()...)
	}
	return d
}

func (xmlDocument) Traits() Traits {
	return Traits{Name: "XML", Accept: "application/xml, text/xml, */*;q=0.1", IsXML: true}
}

func (d xmlDocument) Parse(
	r *httpclient.Response, records jsonpath.Path, shape *jsonpath.Shape,
) (*jsonpath.Page, error) {
	names := xmljson.Names{
		Prefixed: slices.Concat(d.prefixed, shape.PrefixedNames(), records.PrefixedNames()),
		Hidden:   shape.HiddenNames(),
	}
	err := r.ConvertBody(func(dst, body []byte) ([]byte, error) {
		return xmljson.Append(dst, body, r.CharsetDeclared, names)
	})
	if err != nil {
		return nil, err
	}
	return jsonpath.Walk(r.Body, jsonpath.Layout{Records: records, Shape: shape})
}

// Check tells a wrong path from an empty list, which XML spells alike. The path is wrong if an error stands in the
// list's place or, on a first page, if something else there looks like the records.
func (xmlDocument) Check(document *jsonpath.Page, records jsonpath.Path, firstPage bool) error {
	if document.Len() > 0 || document.Get(records).Exists() {
		return nil
	}
	parentPath, wanted := records.Parent()
	parent := parentPath.Get(document.Body())
	if detect.FailureField(parent) != "" {
		return ErrNoMatch
	}
	if firstPage && detect.HoldsOtherRecords(parent, wanted) {
		return ErrNoMatch
	}
	return nil
}
