package jsonpath

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// The members of a converted XML element that are not its children. Package xmljson says when each is there.
const (
	XMLAttributes = "_attrs"
	XMLText       = "_text"
	// XMLOwnText is the text without that of the elements within.
	XMLOwnText = "_own_text"
)

// IsXMLText reports whether a member of a converted XML element holds its text.
func IsXMLText(name string) bool { return name == XMLText || name == XMLOwnText }

// ForXML is the same path for a document made from XML, where one element and a list of one look alike.
func (p Path) ForXML() Path {
	p.xml = true
	return p
}

var prefixedName = regexp.MustCompile(`[\pL\d_-]+:[\pL\d_-]+`)

// PrefixedNames lists the XML names that the path writes with a prefix, such as media:title.
func (p Path) PrefixedNames() []string {
	names := prefixedName.FindAllString(strings.ReplaceAll(p.query, `\:`, ":"), -1)
	for _, s := range p.steps {
		if strings.Contains(s.key, ":") {
			names = append(names, s.key)
		}
	}
	return names
}

// inXML hides what depends on the instance: whether an element repeats, and whether it has attributes.
func (s step) inXML(value gjson.Result) gjson.Result {
	firstOrLast := s.isIndex && (s.index == 0 || s.index == -1)
	switch {
	case firstOrLast && !value.IsArray():
		return value
	case IsXMLText(s.key) && value.Type != gjson.JSON:
		return value
	case s.isIndex || !value.IsArray():
		return s.in(value)
	}
	var found []string
	for _, element := range value.Array() {
		for _, item := range s.inXML(element).Array() {
			found = append(found, item.Raw)
		}
	}
	if found == nil {
		return gjson.Result{}
	}
	return gjson.Parse("[" + strings.Join(found, ",") + "]")
}
