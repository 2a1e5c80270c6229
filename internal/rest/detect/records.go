package detect

import (
	"strings"

	"github.com/agext/levenshtein"
	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonvalue"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/naming"
)

// maxListDepth bounds how deep in a document the records are looked for.
const maxListDepth = 5

// FindRecords returns the path of the likeliest list of records in a document, or "" if that is its root.
// xml says that the document was converted from XML.
func FindRecords(document []byte, xml bool) string {
	root := gjson.ParseBytes(document)
	if isEntity(root) && !hasRecordList(root) {
		// The document is one record, and the lists in it are its own.
		return ""
	}
	s := listSearch{xml: xml}
	s.search(root, "", 0)
	return s.bestPath
}

type listSearch struct {
	xml       bool
	bestPath  string
	bestScore int
}

func (s *listSearch) search(object gjson.Result, prefix string, depth int) {
	if !object.IsObject() || depth > maxListDepth {
		return
	}
	object.ForEach(func(key, value gjson.Result) bool {
		path, name := prefix+jsonpath.Escape(key.Str), naming.Plain(key.Str)
		if means(name, sideList) {
			return true
		}
		if score := listScore(value, name, s.xml && depth > 0); score > s.bestScore {
			s.bestPath, s.bestScore = path, score
			if name == "edges" && value.Get("0.node").IsObject() {
				s.bestPath += ".#.node"
			}
		}
		s.search(value, path+".", depth+1)
		return true
	})
}

// hasRecordList does not count "items", which is also what an order calls its lines.
func hasRecordList(object gjson.Result) (found bool) {
	object.ForEach(func(key, value gjson.Result) bool {
		found = value.IsArray() && means(naming.Plain(key.Str), recordList) && !strings.HasPrefix(key.Str, "item")
		return !found
	})
	return found
}

// listScore ranks a value as the list of records: objects over plain values, a usual name over
// another, then the longer. mayBeLone is set where one XML element may be a list of one.
func listScore(value gjson.Result, name string, mayBeLone bool) int {
	const named, objects = 1 << 28, 1 << 29
	score := 0
	if means(name, recordList) {
		score = named
	}
	switch {
	case value.IsArray() && value.Get("0").IsObject():
		return objects + score + min(len(value.Raw), named-1)
	case value.IsArray() && score > 0:
		return score + 1
	case value.IsArray() && jsonvalue.IsEmpty(value):
		return 1
	case mayBeLone && value.IsObject() && !value.Get(jsonpath.XMLText).Exists() && !wrapsElement(value):
		return score + min(len(value.Raw), named-1)
	}
	return 0
}

// wrapsElement reports whether an XML element holds nothing but one kind of child with children of its own.
func wrapsElement(element gjson.Result) bool {
	children, nested := 0, false
	element.ForEach(func(key, value gjson.Result) bool {
		if key.Str != jsonpath.XMLAttributes {
			children++
			nested = value.Type == gjson.JSON
		}
		return true
	})
	return children == 1 && nested
}

// HoldsOtherRecords reports whether an XML element that has no child called wanted seems to hold records all the same.
func HoldsOtherRecords(element gjson.Result, wanted string) bool {
	if !element.IsObject() {
		return false
	}
	if hasChildSpeltLike(element, wanted) {
		return true
	}
	document := []byte(`{"root":` + element.Raw + "}")
	found := FindRecords(document, true)
	if found == "" {
		return false
	}
	name := found[strings.LastIndexByte(found, '.')+1:]
	isRepeatedChild := strings.Count(found, ".") == 1 && gjson.GetBytes(document, found+".1").IsObject()
	hasID := gjson.GetBytes(document, found+".[id,_attrs.id]").Raw != "[]"
	hasRecordName := name == wanted || means(naming.Plain(name), recordElement)
	return isRepeatedChild || hasID || hasRecordName || wrapsElement(element)
}

func hasChildSpeltLike(element gjson.Result, wanted string) (found bool) {
	tolerance := min(2, len(wanted)/2)
	element.ForEach(func(key, value gjson.Result) bool {
		distance := levenshtein.Distance(naming.Plain(key.Str), naming.Plain(wanted), nil)
		found = value.Type == gjson.JSON && distance <= tolerance
		return !found
	})
	return found
}
