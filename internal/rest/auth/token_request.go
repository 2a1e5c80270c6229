package auth

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonvalue"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/httpclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/request"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response"
)

// tokenRequest is a login call of the API's own design. Its result fills {{token}} when a request is built.
type tokenRequest struct {
	None
	client    *httpclient.Client
	builder   *request.Builder
	tokenPath string
	// static signs the login and every other request. It fetches no token.
	static httpclient.Authenticator
	cache  *tokenCache
}

func newTokenRequest(
	client *httpclient.Client, settings config.TokenRequest, static httpclient.Authenticator,
) *tokenRequest {
	t := &tokenRequest{
		client:    client,
		builder:   request.NewBuilder(client, settings.Request(), request.Options{IsLogin: true}),
		tokenPath: settings.TokenPath,
		static:    static,
	}
	t.cache = newTokenCache(t.login)
	return t
}

func (t *tokenRequest) Token(
	ctx context.Context, meter *httpclient.Meter, refused *httpclient.Token,
) (*httpclient.Token, error) {
	return t.cache.get(ctx, meter, refused)
}

func (t *tokenRequest) Sign(r *http.Request, _ *httpclient.Token) error { return t.static.Sign(r, nil) }

func (t *tokenRequest) login(ctx context.Context, meter *httpclient.Meter, _ string) (*httpclient.Token, error) {
	path, err := response.ParsePath(t.tokenPath, config.JSON)
	if err != nil {
		return nil, err
	}
	token := new(httpclient.Token)
	err = t.client.Do(ctx, httpclient.Call{
		Build:   t.builder.For(request.Values{}),
		Auth:    t.static,
		Meter:   meter,
		IsLogin: true,
		Handle: func(r *httpclient.Response) (err error) {
			defer r.Release()
			if !r.Succeeded() && !signedInByRedirect(r, path) {
				return r.StatusError()
			}
			token.Value, err = readToken(r, path)
			t.client.Secrets().Hide(token.Value)
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	return token, nil
}

// signedInByRedirect reports whether the token came with a redirect that leads nowhere, as a form's does where the
// page for people is not served. Any other failure may be how the login is refused.
func signedInByRedirect(r *httpclient.Response, path response.Path) bool {
	switch {
	case path.Header() == "":
		return false
	case r.Status == http.StatusFound, r.Status == http.StatusSeeOther:
		return r.Header.Get(path.Header()) != ""
	}
	return r.Status == http.StatusNotFound && latestHeader(r.Redirects, path.Header()).Exists()
}

// latestHeader returns a header from the first of these responses that has it.
func latestHeader(headers []http.Header, name string) gjson.Result {
	for _, header := range headers {
		if value := jsonvalue.FromHeader(header, name); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

// readToken never quotes the body in its error, since the body may hold the token somewhere else.
func readToken(r *httpclient.Response, path response.Path) (string, error) {
	var value gjson.Result
	switch body := strings.TrimSpace(string(r.Body)); {
	case path.Header() != "":
		value = latestHeader(append([]http.Header{r.Header}, r.Redirects...), path.Header())
	case jsonpath.Valid([]byte(body)):
		value = path.InBody().Get([]byte(body))
	case path.InBody().IsRoot():
		value = jsonvalue.FromText(body)
	}
	isScalar := value.Type == gjson.String || value.Type == gjson.Number
	if text := strings.TrimSpace(jsonvalue.Text(value)); text != "" && isScalar {
		return text, nil
	}
	fields := "Its body is not a JSON object"
	if root := gjson.ParseBytes(r.Body); root.IsObject() {
		fields = "Its fields are " + root.Get("@keys").Raw
	}
	return "", fmt.Errorf("%s, but token_path %q finds no token in it. %s", r.Summary(), path, fields)
}
