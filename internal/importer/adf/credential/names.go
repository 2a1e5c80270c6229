package credential

import (
	"regexp"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/export"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/naming"
)

var (
	// credentialName is wider than the provider's own test.
	credentialName = regexp.MustCompile(`(password|passwd|passphrase|pwd|secret|token|jwt|bearer|signature|` +
		`authorization|authentication|credentials?|cookie|assertion|` +
		`(api|app|application|access|auth|client|consumer|developer|functions?|license|master|private|secret|` +
		`subscription|user)key)(value)?$|^x?(auth|pass|sig|sas|pat)$`)
	cursorName = regexp.MustCompile(
		`(page|paging|pagination|next|continuation|continue|skip|sync|delta|cursor|resumption|scroll)token$`)

	// These name a credential only if the value looks like one: key=name sorts, and code=US filters.
	doubtfulName = regexp.MustCompile(`(key|code|appid|hash|session|sessionid)$`)
	likelyName   = regexp.MustCompile(`^x?(key|code|appid)$`)
	keyLike      = regexp.MustCompile(`^[\w+/=%.~-]*\d[\w+/=%.~-]*$`)

	// plainWord is too likely to stand elsewhere with another meaning.
	plainWord = regexp.MustCompile(`^(?s:.{0,5}|[a-z]{0,11}|\*+)$`)

	schemePattern = regexp.MustCompile(
		`(?i)^(?:bearer|basic|token|key|api-?key|oauth|ssws|bot|jwt|zoho-oauthtoken) +(?:token=)?`)
)

// IsName reports whether any value under this name is a credential.
func IsName(name string) bool {
	plain := naming.Plain(name)
	if config.IsCredentialName(name) {
		return true
	}
	return credentialName.MatchString(plain) && !cursorName.MatchString(plain)
}

// isPair reports whether text is a credential under this name.
func isPair(name, text string) bool {
	plain := naming.Plain(name)
	if likelyName.MatchString(plain) {
		return len(text) >= 8 && symbolic.IsFixed(text) && !plainWord.MatchString(text)
	}
	if IsName(name) {
		return true
	}
	return doubtfulName.MatchString(plain) && LooksLikeKey(text, 16)
}

// LooksLikeKey reports whether text is one word of at least this length with a digit in it.
func LooksLikeKey(text string, length int) bool {
	return len(text) >= length && keyLike.MatchString(text)
}

// IsHeader is isPair for a header.
func IsHeader(name, text string) bool {
	scheme, _ := CutScheme(text)
	plain := naming.Plain(name)
	namesKey := strings.HasSuffix(plain, "key") && plain != "idempotencykey"
	return scheme != "" || namesKey || config.IsCredentialHeader(name) || isPair(name, text)
}

// IsParameter reports whether a parameter, as it is declared, holds a credential.
func IsParameter(name string, declared export.Node) bool {
	switch declared.Kind() {
	case "securestring":
		return true
	case "string", "":
		return isPair(name, declared.Any("defaultValue", "value").String())
	}
	return false
}

// CutScheme parts a word such as "Bearer " from the credential after it.
func CutScheme(text string) (scheme, rest string) {
	scheme = schemePattern.FindString(text)
	return scheme, text[len(scheme):]
}
