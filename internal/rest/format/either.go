package format

import (
	"bytes"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/xmljson"
)

// ParseJSONOrXML parses a response whose format no setting names, and leaves its body as it is.
func ParseJSONOrXML(r *httpclient.Response) (document *jsonpath.Page, isXML bool, err error) {
	text := r.Body
	isXML = bytes.HasPrefix(bytes.TrimSpace(text), []byte("<"))
	if isXML {
		text, err = xmljson.Append(nil, text, r.CharsetDeclared, xmljson.Names{})
		if err != nil {
			return nil, true, err
		}
	}
	document, err = jsonpath.Walk(text, jsonpath.Layout{})
	return document, isXML, err
}
