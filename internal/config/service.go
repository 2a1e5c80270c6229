package config

import "time"

// The defaults of a service.
const (
	DefaultTimeout        = 100 * time.Second
	DefaultMaxRetries     = 5
	DefaultMaxConcurrency = 8
	DefaultMaxResponseMiB = 256
	DefaultMaxDownloadGiB = 64
)

// Service is a pagehouse_rest_linked_service.
type Service struct {
	BaseURL           string
	Headers           map[string]string
	Query             map[string]string
	BasicAuth         *BasicAuth
	OAuth2            *OAuth2
	TokenRequest      *TokenRequest
	RenewWhen         []Condition
	TLS               *TLS
	Timeout           time.Duration
	MaxRetries        *int
	MaxConcurrency    int
	RequestsPerSecond float64
	RewriteLinks      bool
	MaxResponseMiB    int
	MaxDownloadGiB    int
}

// fetchesToken reports whether the service logs in, so that {{token}} has a value.
func (s Service) fetchesToken() bool { return s.TokenRequest != nil || s.OAuth2 != nil }

// LoginURL is where a valid service fetches its token, or "" if it fetches none. It may be relative to BaseURL.
func (s Service) LoginURL() string {
	switch {
	case s.OAuth2 != nil:
		return s.OAuth2.TokenURL
	case s.TokenRequest != nil:
		return s.TokenRequest.RelativeURL
	}
	return ""
}

// BasicAuth is HTTP basic authentication.
type BasicAuth struct {
	Username string
	Password string
}

// OAuth2 is the client credentials grant, unless RefreshToken or JWT chooses another.
type OAuth2 struct {
	TokenURL     string
	ClientID     string
	ClientSecret string
	RefreshToken string
	JWT          *JWT
	Scopes       []string
	Params       map[string]string
}

// JWT is the JWT bearer grant of RFC 7523.
type JWT struct {
	PrivateKey string
	Issuer     string
	Subject    string
	Audience   string
	KeyID      string
}

// TokenRequest is a login call whose result fills {{token}}.
type TokenRequest struct {
	RelativeURL string
	Method      string
	Headers     map[string]string
	Body        string
	TokenPath   string
}

// TLS names a private CA and a client certificate.
type TLS struct {
	CAFile   string
	CertFile string
	KeyFile  string
}
