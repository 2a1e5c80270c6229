package jsonvalue

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

// Quote returns text as a JSON string.
func Quote(text string) string { return string(jsonpath.AppendQuoted(nil, []byte(text))) }

// FromText returns text as a string value.
func FromText(text string) gjson.Result { return gjson.Parse(Quote(text)) }

// FromHeader returns a header's lines as one string value, which does not exist if the header is absent.
func FromHeader(header http.Header, name string) gjson.Result {
	values := header.Values(name)
	if values == nil {
		return gjson.Result{}
	}
	return FromText(strings.Join(values, ", "))
}

// Text returns a string's text, or any other value as it is spelt, so that no number is rounded.
func Text(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return strings.TrimSpace(value.Raw)
}

// IsEmpty reports whether a value is missing, null, "", [] or {}.
func IsEmpty(value gjson.Result) bool {
	switch value.Type {
	case gjson.Null:
		return true
	case gjson.String:
		return value.Str == ""
	case gjson.JSON:
		empty := true
		value.ForEach(func(_, _ gjson.Result) bool {
			empty = false
			return false
		})
		return empty
	default:
		return false
	}
}

// rangePrefix matches what comes before the total in a Content-Range of records, such as "items 0-24/319".
var rangePrefix = regexp.MustCompile(`^([\w-]+[ =])?(\d+-\d+|\*)/`)

// WholeNumber reads a count, which may be in a string, end a range, or be written with a fraction of zero.
func WholeNumber(value gjson.Result) (int64, bool) {
	text := strings.TrimSpace(Text(value))
	if strings.Contains(text, "/") {
		text = rangePrefix.ReplaceAllString(text, "")
	}
	if n, err := strconv.ParseInt(text, 10, 62); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	isExact := err == nil && f > -1<<53 && f < 1<<53
	return int64(f), isExact && f == float64(int64(f))
}

// ownText returns the text of a converted XML element, without that of the elements within it.
func ownText(element gjson.Result) gjson.Result {
	if own := element.Get(jsonpath.XMLOwnText); own.Exists() {
		return own
	}
	return element.Get(jsonpath.XMLText)
}

// XMLScalar returns the text of a converted XML element that may have attributes beside it.
func XMLScalar(value gjson.Result) gjson.Result {
	if !value.IsObject() {
		return value
	}
	if text := ownText(value); text.Exists() {
		return text
	}
	// An element with no text is empty, unless it has an attribute that the path was probably meant to reach.
	onlyAttributes := value.Get("@keys").Raw == `["`+jsonpath.XMLAttributes+`"]`
	if onlyAttributes && value.Get(jsonpath.XMLAttributes+".[href,url,token,value]").Raw == "[]" {
		return FromText("")
	}
	return value
}
