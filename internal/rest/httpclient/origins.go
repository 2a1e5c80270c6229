package httpclient

import (
	"net/http"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/secret"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/weburl"
)

// originGuard is the RoundTripper that keeps cookies and the client certificate to the origins that they are for.
type originGuard struct {
	base string
	// certified holds the origins that the service's settings name, which are shown its certificate.
	certified       []string
	withCertificate *http.Transport
	anonymous       *http.Transport
	cookies         cookies
}

func newOriginGuard(service config.Service, secrets *secret.Store) (*originGuard, error) {
	transport, err := newTransport(service)
	if err != nil {
		return nil, err
	}
	g := &originGuard{withCertificate: transport, anonymous: transport, cookies: newCookies(secrets)}
	if service.TLS != nil && service.TLS.CertFile != "" {
		// A transport of its own shares no connection and no TLS session with the other.
		service.TLS = &config.TLS{CAFile: service.TLS.CAFile}
		g.anonymous, err = newTransport(service)
		if err != nil {
			return nil, err
		}
	}
	g.base = originOf(service.BaseURL)
	g.certified = []string{g.base, originOf(service.LoginURL())}
	return g, nil
}

// originOf returns "" for a text that is not a whole URL.
func originOf(text string) string {
	u, err := weburl.Parse(text)
	if err != nil || !weburl.IsAbsolute(text) {
		return ""
	}
	return weburl.Origin(u)
}

func (g *originGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	origin := weburl.Origin(request.URL)
	transport := g.anonymous
	if slices.Contains(g.certified, origin) && origin == firstOrigin(request) {
		transport = g.withCertificate
	}
	if origin != g.base {
		return transport.RoundTrip(request)
	}
	response, err := transport.RoundTrip(g.cookies.addTo(request))
	if err == nil {
		g.cookies.keepFrom(response)
	}
	return response, err
}

// firstOrigin is where the chain of redirects that led to a request began.
func firstOrigin(request *http.Request) string {
	for request.Response != nil {
		request = request.Response.Request
	}
	return weburl.Origin(request.URL)
}
