package rest

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

func TestAFailedLoginIsNoEmptyToken(t *testing.T) {
	for _, login := range []answer{{status: 400}, {body: `{"token":" "}`}, {body: `{"token":null}`}} {
		login.to = "/login"
		a := serve(t, script(login, answer{to: "*", body: "[{}]"}))
		pool, service := testPool(), config.Service{
			BaseURL: a.URL, Headers: one("X-Session", "{{token}}"),
			TokenRequest: &config.TokenRequest{RelativeURL: "login", TokenPath: "token"},
		}
		for range 2 {
			_, _, err := readIDs(t.Context(), pool, config.Dataset{Service: service}, Read{})
			wantError(t, err, "fetching a token")
		}
	}
}

func TestRenewWhen(t *testing.T) {
	renewing := func(conditions ...config.Condition) config.Dataset {
		return config.Dataset{Service: config.Service{
			Headers: one("X-Session", "{{token}}"), RenewWhen: conditions,
			TokenRequest: &config.TokenRequest{RelativeURL: "login", TokenPath: "@this"},
		}}
	}
	after := func(expired answer) []answer {
		expired.to = "/v"
		return []answer{
			{to: "/v/login", body: "token-one", once: true}, {to: "/v/login", body: "token-two"},
			{to: "/v", needs: "X-Session: token-two", body: items("", 1)}, expired,
		}
	}
	code := config.Condition{Path: "error.code", Equals: new("602")}
	play(t, []scenario{
		{name: "in a 200", dataset: renewing(code), answers: after(answer{body: items(`"error":{"code":602}`)}), ids: "1", retries: 1},
		{name: "in XML", dataset: renewing(code), answers: after(answer{status: 500, body: "<error><code>602</code></error>"}), ids: "1", retries: 1},
		{name: "by status", dataset: renewing(config.Condition{Status: 403}), answers: after(answer{status: 403}), ids: "1", retries: 1},
		{name: "on a login page", dataset: renewing(config.Condition{Path: "@this", Contains: new("Sign in")}),
			answers: after(answer{body: "<html>Sign in"}), ids: "1", retries: 1},
		{name: "only once", dataset: renewing(code), fails: "renew_when applies.*credentials", requests: 4, retries: 1,
			answers: []answer{{to: "/v/login", body: "token-one"}, {to: "/v", body: `{"error":{"code":602}}`}}},
		{name: "not for an outage", dataset: renewing(config.Condition{Path: "items", Is: config.IsMissing}), ids: "1", requests: 3, retries: 1,
			answers: []answer{{to: "/v/login", body: "token-one"}, {to: "/v", status: 503, body: "{}", once: true}, {to: "/v", body: items("", 1)}}},
	})
}

func TestCookies(t *testing.T) {
	login := answer{to: "/v", status: 302, header: map[string]string{"Location": "/w", "Set-Cookie": "s=c00k1e77; Path=/"}}
	play(t, []scenario{
		{name: "follow a redirect", answers: []answer{login, {to: "/w", needs: "Cookie: s=c00k1e77", body: items("", 1)}}, ids: "1"},
		{name: "are redacted", answers: []answer{login, {to: "/w", status: 400, body: "no c00k1e77"}}, fails: `no \[redacted\]`},
		{name: "yield to a configured one", dataset: config.Dataset{Service: config.Service{Headers: one("Cookie", "s={{secret.key}}")}},
			answers: []answer{login, {to: "/w", needs: "Cookie: s=" + testSecret, body: items("", 1)}}, ids: "1"},
		{name: "come from a login",
			dataset: config.Dataset{Service: config.Service{TokenRequest: &config.TokenRequest{RelativeURL: "login", TokenPath: "header:Set-Cookie"}}},
			answers: []answer{{to: "/v/login", status: 204, header: login.header}, {to: "/v", needs: "Cookie: s=c00k1e77", body: items("", 1)}}, ids: "1"},
	})
}

func TestALoginThatRedirects(t *testing.T) {
	loggingIn := func(path string, headers map[string]string) config.Dataset {
		login := &config.TokenRequest{RelativeURL: "login", TokenPath: path}
		return config.Dataset{Service: config.Service{TokenRequest: login, Headers: headers}}
	}
	byCookie := loggingIn("header:Set-Cookie", nil)
	const cookie = "s=c00k1e77; Path=/"
	redirect := answer{to: "/v/login", status: 302, header: map[string]string{"Location": "/home", "Set-Cookie": cookie}}
	data, home := answer{to: "/v", needs: "Cookie: s=c00k1e77", body: items("", 1)}, answer{to: "/home", body: "<html>"}
	play(t, []scenario{
		{name: "to a page", dataset: byCookie, answers: []answer{redirect, home, data}, ids: "1", requests: 3},
		{name: "to none", dataset: byCookie, answers: []answer{redirect, data}, ids: "1"},
		{name: "with no address", dataset: byCookie, answers: []answer{{to: "/v/login", status: 302, header: one("Set-Cookie", cookie)}, data}, ids: "1"},
		{name: "to a refusal", dataset: byCookie, answers: []answer{redirect, {to: "/home", status: 403}, data}, fails: "403"},
		{name: "with no cookie", dataset: byCookie, answers: []answer{{to: "/v/login", status: 302, header: one("Location", "/home")}, home, data}, fails: "finds no token"},
		{
			name: "with its token in another header", dataset: loggingIn("header:X-Token", one("X-Auth", "{{token}}")), ids: "1",
			answers: []answer{
				{to: "/v/login", status: 303, header: map[string]string{"Location": "/home", "X-Token": "token-one"}}, home,
				{to: "/v", needs: "X-Auth: token-one", body: items("", 1)},
			},
		},
	})
}

func TestCookiesAndTheCertificateStayAtTheirOrigin(t *testing.T) {
	start := func(handler http.HandlerFunc) *httptest.Server {
		server := httptest.NewUnstartedServer(handler)
		server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
		server.StartTLS()
		t.Cleanup(server.Close)
		return server
	}
	elsewhere := start(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `[{"id":"%d certificates and %d cookies"}]`, len(r.TLS.PeerCertificates), len(r.Cookies()))
	})
	home := start(func(w http.ResponseWriter, r *http.Request) {
		if len(r.TLS.PeerCertificates) == 0 {
			t.Error("the service was shown no certificate")
		}
		w.Header().Set("Set-Cookie", "s=c00k1e77")
		http.Redirect(w, r, elsewhere.URL, http.StatusFound)
	})
	key, err := x509.MarshalPKCS8PrivateKey(home.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "pem")
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: home.Certificate().Raw})
	if err := os.WriteFile(file, append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600); err != nil {
		t.Fatal(err)
	}
	service := config.Service{BaseURL: home.URL, TLS: &config.TLS{CAFile: file, CertFile: file, KeyFile: file}}
	ids, _, err := readIDs(t.Context(), testPool(), config.Dataset{Service: service}, Read{})
	if err != nil || ids[0] != "0 certificates and 0 cookies" {
		t.Errorf("the other origin saw %q (%v)", ids, err)
	}
}

func TestASecondaryRateLimit(t *testing.T) {
	quota := map[string]string{"X-Ratelimit-Remaining": "4000", "X-Ratelimit-Reset": "3600"}
	refusal := func(message string) []answer {
		return []answer{{to: "/v", status: 403, header: quota, body: message, once: true}, {to: "/v", body: items("", 1)}}
	}
	play(t, []scenario{
		{name: "is waited out", answers: refusal(`{"message":"You have exceeded a secondary rate limit."}`), ids: "1", retries: 1},
		{name: "is not a lack of rights", answers: refusal(`{"message":"Resource not accessible"}`), fails: "may read this"},
	})
}
