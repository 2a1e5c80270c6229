package config

import (
	"math"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/template"
)

// mostResponseMiB keeps the offsets in a page within 31 bits.
const mostResponseMiB = 2047

var onlySecrets = placeholders{advice: "parameters belong to a dataset"}

// Validate returns every mistake that can be seen without a request or a file.
func (s Service) Validate() []Problem {
	return validate(func(v validator) {
		allowed := onlySecrets.with(s.tokenPlaceholder()...)
		allowed.declaredIn = []string{"token_request", "oauth2"}

		v.at("base_url").absoluteURL(s.BaseURL)
		v.at("headers").headers(s.Headers, allowed)
		v.at("query").query(s.Query, allowed)
		s.validateAuth(v)
		s.validateTLS(v.at("tls"))
		s.validateLimits(v)
	})
}

func (s Service) validateTLS(v validator) {
	if s.TLS == nil || *s.TLS == (TLS{}) {
		return
	}
	if (s.TLS.CertFile == "") != (s.TLS.KeyFile == "") {
		v.fail("A client certificate needs both cert_file and key_file.")
	}
	// Under oauth2 the settings may be meant for the token server.
	if strings.HasPrefix(s.BaseURL, "http:") && s.OAuth2 == nil {
		v.given("base_url").fail("tls does not apply to an http URL. Write base_url with https.")
	}
}

func (s Service) validateLimits(v validator) {
	if s.Timeout < 0 {
		v.at("timeout").fail(`This must be a positive duration, such as "90s".`)
	}
	if s.MaxRetries != nil {
		v.at("max_retries").atLeast(int64(*s.MaxRetries), 0)
	}
	v.at("max_concurrency").count(int64(s.MaxConcurrency))
	v.at("max_download_gib").count(int64(s.MaxDownloadGiB))
	rate := s.RequestsPerSecond
	if rate < 0 || math.IsNaN(rate) || math.IsInf(rate, 0) {
		v.at("requests_per_second").fail("This must be more than 0. Leave it out for no limit.")
	}
	if s.MaxResponseMiB < 0 || s.MaxResponseMiB > mostResponseMiB {
		v.at("max_response_mib").fail("This must be from 1 to %d.", mostResponseMiB)
	}
}

func (s Service) validateAuth(v validator) {
	hasOtherScheme := s.BasicAuth != nil || s.TokenRequest != nil
	if s.OAuth2 != nil && hasOtherScheme {
		v.at("oauth2").given("basic_auth", "token_request").fail(
			"oauth2 cannot be combined with basic_auth or token_request; keep one.")
	}

	// Basic authentication may sign the login whose token then takes its place.
	header := headerValue(s.Headers, "Authorization")
	sendsToken := slices.Contains(template.Placeholders(header), template.Token)
	schemeSetsHeader := s.BasicAuth != nil || s.OAuth2 != nil
	if header != "" && schemeSetsHeader && !sendsToken {
		v.at("headers").given("basic_auth", "oauth2").fail(
			"The Authorization header would replace the one that basic_auth or oauth2 sends; keep one.")
	}

	if s.BasicAuth != nil {
		s.BasicAuth.validate(v.at("basic_auth"))
	}
	if s.OAuth2 != nil {
		s.OAuth2.validate(v.at("oauth2"))
	}
	if s.TokenRequest != nil {
		s.TokenRequest.validate(v.at("token_request"), s)
	}

	validateResponseConditions(v.at("renew_when"), s.RenewWhen)
	if len(s.RenewWhen) > 0 && !s.fetchesToken() {
		v.at("renew_when").given("oauth2", "token_request").fail(
			"There is no token to renew. Add oauth2 or token_request, or use fail_when in the dataset.")
	}
}

func (b BasicAuth) validate(v validator) {
	v.at("username").text(b.Username, onlySecrets)
	v.at("password").text(b.Password, onlySecrets)
	keyIsUsername := namesSecret(b.Username) && slices.Contains(fillerPasswords, b.Password)
	if !keyIsUsername {
		v.at("password").credential("password", b.Password)
	}
}

func (o OAuth2) validate(v validator) {
	v.at("token_url").absoluteURL(o.TokenURL)
	v.at("client_id").text(o.ClientID, onlySecrets)
	v.secretSetting("client_secret", o.ClientSecret)
	v.secretSetting("refresh_token", o.RefreshToken)
	v.at("params").query(o.Params, onlySecrets)
	if o.JWT == nil {
		v.at("client_id").required(o.ClientID, "the id that the token server knows this client by")
		return
	}
	if o.RefreshToken != "" {
		v.at("refresh_token").fail("refresh_token and jwt are two different grants; keep one.")
	}
	o.JWT.validate(v.at("jwt"))
}

func (j JWT) validate(v validator) {
	v.at("private_key").required(j.PrivateKey, `the key that signs the assertion, as "{{secret.name}}"`)
	v.secretSetting("private_key", j.PrivateKey)
	v.at("issuer").required(j.Issuer, "who signs the assertion, such as a service account's address")
	v.at("issuer").text(j.Issuer, onlySecrets)
	v.at("subject").text(j.Subject, onlySecrets)
	v.at("audience").text(j.Audience, onlySecrets)
	v.at("key_id").text(j.KeyID, onlySecrets)
}

// secretSetting refuses a literal in a setting that always holds a credential.
func (v validator) secretSetting(name, value string) {
	v.at(name).text(value, onlySecrets)
	v.at(name).credential(name, value)
}

func (t TokenRequest) validate(v validator, service Service) {
	t.Request().validate(v, DatasetMethods, service, onlySecrets)
	v.at("body").bodyCredentials(t.Body)
	v.at("token_path").required(t.TokenPath, `the path of the token in the login's response, such as "access_token"`)
	v.at("token_path").responsePath(t.TokenPath)
}
