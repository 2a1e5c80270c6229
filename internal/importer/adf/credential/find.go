package credential

import (
	"regexp"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
)

// queryPair matches a pair of a query or a form.
var queryPair = regexp.MustCompile(`(?:^|[?&;])\s*([\w.$%\[\]-]+)=([^&#\r\n]+)`)

// pairPatterns match a name and its value, as two groups.
var pairPatterns = []*regexp.Regexp{
	queryPair,
	regexp.MustCompile(`"([^"\\]{1,64})"\s*:\s*"((?:[^"\\]|\\.)+)"`),     // a JSON string
	regexp.MustCompile(`"([^"\\]{1,64})"\s*:\s*(\d+)`),                   // a JSON number
	regexp.MustCompile(`\b(\w{1,64})\\?['"]?\s*:\s*(?:'|\\")([^'"\\]+)`), // loose or nested JSON
	regexp.MustCompile(`<([\w:.-]+)[^<>]*>([^<>]*[^<>\s][^<>]*)</`),      // an XML element
	regexp.MustCompile(`\s([\w:.-]{1,64})=["']([^"'<>]+)["']`),           // an XML attribute
	regexp.MustCompile(`name="(\w+)"\r?\n\r?\n([^\r\n]+)`),               // a multipart form
}

var (
	// UserInfo matches the user and the password of a URL. Its groups are "://user:" and the password.
	UserInfo = regexp.MustCompile(`(://[^/?#:@]*:)([^/?#]+)@`)
	// opaque matches JSON web tokens and long runs of letters and digits.
	opaque = regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]+\.[\w-]*|[A-Za-z0-9]{32,}`)
)

// ReplaceNamed replaces each credential that a URL or a body names with what hide gives for it.
func ReplaceNamed(holes *symbolic.Table, text string, hide func(name, found string) string) string {
	text = replacePairs(UserInfo, text, func(_, password string) string { return hide("password", password) })
	for _, pattern := range pairPatterns {
		text = replacePairs(pattern, text, func(name, found string) string {
			// In a query a code may be the key of an Azure function. In a document it is seldom more than a code.
			isPlainCode := pattern != queryPair && strings.EqualFold(name, "code") && !LooksLikeKey(found, 16)
			if !isPlainCode && isPair(name, holes.ByDefault(found)) {
				return hide(name, found)
			}
			return found
		})
	}
	return text
}

func replacePairs(pattern *regexp.Regexp, text string, replace func(name, found string) string) string {
	var out strings.Builder
	done := 0
	for _, m := range pattern.FindAllStringSubmatchIndex(text, -1) {
		name, found := text[m[2]:m[3]], text[m[4]:m[5]]
		out.WriteString(text[done:m[4]] + replace(name, found))
		done = m[5]
	}
	return out.String() + text[done:]
}

// ReplaceOpaque replaces each run of characters that looks like a key with what hide gives for it.
func ReplaceOpaque(text string, hide func(run string) string) string {
	return opaque.ReplaceAllStringFunc(text, func(run string) string {
		isNumber := strings.Trim(run, "0123456789") == ""
		if isNumber || !keyLike.MatchString(run) {
			return run
		}
		return hide(run)
	})
}
