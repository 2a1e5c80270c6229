package config

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/template"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/weburl"
)

// placeholders says which placeholders a text may hold besides secrets.
type placeholders struct {
	names []string
	// advice says how to declare another.
	advice string
	// declaredIn names the top-level settings that declare them.
	declaredIn []string
}

// with returns these placeholders and some more.
func (p placeholders) with(names ...string) placeholders {
	p.names = slices.Concat(p.names, names)
	return p
}

// tokenPlaceholder returns {{token}}'s name if the service gives it a value.
func (s Service) tokenPlaceholder() []string {
	if s.fetchesToken() {
		return []string{template.Token}
	}
	return nil
}

// Validate returns the problems of a request that is made once, by itself.
func (r Request) Validate(service Service) []Problem {
	return validate(func(v validator) {
		r.validate(v, RequestMethods, service, placeholders{
			names:      service.tokenPlaceholder(),
			advice:     "a single request has no parameters, so write the value with Terraform's own ${...}",
			declaredIn: []string{"linked_service"},
		})
		r.validateOrigin(v, service)
		r.validateTokenIsSent(v, service)
	})
}

// validate covers what datasets, jobs, logins and single requests have in common.
func (r Request) validate(v validator, methods []string, service Service, allowed placeholders) {
	v.at("method").oneOf(strings.ToUpper(r.Method), methods)
	v.at("relative_url").relativeURL(r.RelativeURL, allowed)
	v.at("query").query(r.Query, allowed)
	v.at("headers").headers(r.Headers, allowed)
	v.at("body").text(r.Body, allowed)
	if r.Body == "" {
		return
	}
	if r.HTTPMethod() == http.MethodHead {
		v.at("body").given("method").fail(`A HEAD request has no body. Set method = "POST".`)
	}
	mediaType := strings.TrimSpace(contentType(r.Headers, service.Headers))
	isJSON := mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
	if isJSON && !isJSONTemplate(r.Body) {
		v.at("body").given("headers", "linked_service").fail(
			"The body is not valid JSON. Write it with jsonencode(), or set a Content-Type header for another kind.")
	}
}

// isJSONTemplate reports whether a text is JSON once its placeholders have values.
func isJSONTemplate(text string) bool {
	one := func(string) (string, error) { return "1", nil }
	sample, _ := template.Parse(strings.TrimSpace(text), template.InJSON).Expand(one) // "1" fits anywhere.
	return jsonpath.Valid([]byte(sample))
}

// validateOrigin refuses a whole URL that would take the service's credentials to another origin.
func (r Request) validateOrigin(v validator, service Service) {
	if service.BaseURL == "" || service.RewriteLinks || !weburl.IsAbsolute(r.RelativeURL) {
		return
	}
	base, baseErr := weburl.Parse(service.BaseURL)
	target, targetErr := weburl.Parse(r.RelativeURL)
	if baseErr != nil || targetErr != nil {
		return
	}
	weburl.Upgrade(target, base)
	if weburl.Origin(target) != weburl.Origin(base) {
		v.at("relative_url").given("linked_service").fail(
			"This URL is not at the linked service's origin, %s. Write the part that follows base_url.",
			weburl.Origin(base))
	}
}

func (r Request) validateTokenIsSent(v validator, service Service) {
	shared := Request{Query: service.Query, Headers: service.Headers}
	if service.TokenRequest == nil || r.Uses(template.Token) || shared.Uses(template.Token) {
		return
	}
	// A cookie is sent back without being asked for.
	if header, _ := HeaderName(service.TokenRequest.TokenPath); strings.EqualFold(header, "Set-Cookie") {
		return
	}
	v.at("linked_service").given("relative_url", "query", "headers", "body").fail(
		`The service fetches a token that is never sent. Give it headers = { Authorization = "Bearer {{token}}" }, ` +
			"or put {{token}} where the API wants it.")
}

func (v validator) absoluteURL(text string) {
	u, err := weburl.Parse(text)
	switch {
	case len(template.Placeholders(text)) > 0:
		v.fail("This URL cannot hold a placeholder. They go in relative_url, query, headers and body.")
	case err != nil || !weburl.IsAbsolute(strings.TrimSpace(text)) || u.Hostname() == "":
		v.fail("This must be a whole http or https URL, such as https://api.example.com/v2.")
	case u.User != nil:
		v.fail(`Credentials in a URL would be stored in state. ` +
			`Use a basic_auth block with password = "{{secret.name}}".`)
	default:
		v.queryCredentials(text)
	}
}

func (v validator) relativeURL(text string, allowed placeholders) {
	v.text(text, allowed)
	v.queryCredentials(text)
	_, query, _ := strings.Cut(text, "?")
	if strings.Contains(query, "#") {
		v.fail("Nothing after a # is sent, so the query would be cut short. " +
			"Write it as %%23, or move the value to query.")
	}
}

// text refuses the placeholders that would have no value.
func (v validator) text(text string, allowed placeholders) {
	for _, name := range template.Placeholders(text) {
		switch {
		case name == template.SecretPrefix:
			v.fail("{{%s}} lacks the name of its secret.", name)
		case template.IsSecret(name) || slices.Contains(allowed.names, name):
		case name == template.Token:
			v.given(allowed.declaredIn...).fail(
				"{{token}} has no value here. It comes from the linked service's token_request or oauth2 block.")
		case name == JobID || name == JobURL:
			v.given("job").fail("{{%s}} has no value here. A job block gives {{job.id}} through id_path, "+
				"and {{job.url}} through url_path.", name)
		default:
			bareName := name[strings.IndexByte(name, '.')+1:]
			v.given(allowed.declaredIn...).fail("{{%s}} is not declared: %s. A secret is written {{secret.%s}}.",
				name, allowed.advice, bareName)
		}
	}
}

func (v validator) headers(headers map[string]string, allowed placeholders) {
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		v := v.at(name)
		value := headers[name]
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			v.fail("%q is not a valid name for a header.", name)
		case !httpguts.ValidHeaderFieldValue(value):
			v.fail("A header cannot hold a line break or a control character.")
		case seen[strings.ToLower(name)]:
			v.fail("The header is set twice, since case does not tell names apart.")
		case IsCredentialHeader(name):
			v.credential(name, value)
		}
		seen[strings.ToLower(name)] = true
		v.text(value, allowed)
	}
}

func (v validator) query(query map[string]string, allowed placeholders) {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		v := v.at(name)
		if len(template.Placeholders(name)) > 0 {
			v.fail("A placeholder can stand in a value, but not in a name.")
		}
		if IsCredentialName(name) {
			v.credential(name, query[name])
		}
		v.text(query[name], allowed)
	}
}

func (v validator) placeholderName(name string, service Service) {
	isOneName := slices.Equal(template.Placeholders("{{"+name+"}}"), []string{name})
	switch {
	case !isOneName || template.IsSecret(name):
		v.fail("%q cannot name a placeholder. Use letters, digits, _ and -.", name)
	case name == template.Token && service.fetchesToken():
		v.given("linked_service").fail("{{token}} is the token that the linked service fetches. Choose another name.")
	}
}
