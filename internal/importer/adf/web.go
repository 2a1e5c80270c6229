package adf

import (
	"fmt"
	"net/textproto"
	"regexp"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/credential"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/flow"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/naming"
)

// webOutput reads members of a Web activity's response. A token is fetched by the provider, and never
// through a data source, whose result would reach state.
func (j *job) webOutput(web *flow.Activity, members access) (symbolic.Value, access, error) {
	if secret, found := j.vaultRead(web); found && strings.EqualFold(members.key(0), "value") {
		return secret, members[1:], nil
	}
	r := j.webRequest(web)
	if j.until.holds(web) && r.has(j.holes, changesEachTurn) {
		return j.turnResult(web, members), nil, nil
	}
	if r.method != "" && r.method != "POST" {
		return symbolic.Value{}, nil, fmt.Errorf(
			"activity %q is neither a GET nor a POST, and would run at every plan", web.Name)
	}
	output := symbolic.Output{Activity: web, Path: members.path()}
	switch {
	case credential.IsName(members.key(len(members) - 1)):
		return j.token(output), nil, nil
	case len(members) == 1 && naming.Plain(members.key(0)) == "tokentype":
		return symbolic.Value{Text: "Bearer"}, nil, nil // OAuth2 has no other type that can be pasted into a header.
	case j.known.Logins[web.Place()] || web.At("policy", "secureOutput").Says("true"):
		variable := j.unresolvedCode(output.Path, fmt.Errorf(
			"the response of %q also holds a token or is marked secure, so it must stay out of state", web.Name))
		return j.holes.Of(symbolic.Hole{Code: variable, Kind: symbolic.Any, Output: output}), nil, nil
	}
	v, err := j.webResponse(r, web, members)
	if h, single := j.holes.Only(v.Text); single && len(members) > 0 {
		h.Output = output
		v.Text = j.holes.Mark(h)
	}
	return v, nil, err
}

// readsResponse reports whether code uses the data source that a Web activity has become.
func readsResponse(code string) bool { return strings.Contains(code, requestType) }

func (j *job) token(output symbolic.Output) symbolic.Value {
	output.IsToken = true
	j.known.Logins[output.Activity.Place()] = true
	return j.holes.Of(symbolic.Hole{Output: output})
}

var vaultURL = regexp.MustCompile(`(?i)^https://([\w-]+)\.vault\.[^/]+/+secrets/([^/?]+)`)

// vaultRead recognises the usual way for a pipeline to read Key Vault.
func (j *job) vaultRead(web *flow.Activity) (symbolic.Value, bool) {
	url := j.text(web.Settings(), "url", scope{activity: web})
	if m := vaultURL.FindStringSubmatch(url); m != nil {
		return j.vaultSecret(m[1], m[2]), true
	}
	if strings.Contains(strings.ToLower(web.Settings().Text("authentication", "resource")), "://vault.") {
		return j.secret(web.Name, fmt.Sprintf("the Key Vault secret that %s reads", web.Place())), true
	}
	return symbolic.Value{}, false
}

func (j *job) webRequest(web *flow.Activity) *request {
	j = j.at(web.Place(), web.Name)
	s, settings := scope{activity: web}, web.Settings()
	r := &request{serviceName: web.Name, serviceTitle: web.Place()}
	r.base = j.concealText(strings.TrimSpace(j.text(settings, "url", s)), web.Name)
	r.headers = j.headers(r, settings.At("headers"), false, s)
	j.setBody(r, j.text(settings, "method", s), j.text(settings, "body", s))
	j.authenticate(r, settings.At("authentication"), settings.Text("authentication", "type"), s)
	j.setTimeout(r, settings, "httpRequestTimeout", s)
	return r
}

// webResponse declares the call as a data source, and reads members of its response.
func (j *job) webResponse(r *request, web *flow.Activity, members access) (symbolic.Value, error) {
	if r.has(j.holes, j.changesWithinLoad) {
		return symbolic.Value{}, fmt.Errorf("activity %q is called for each item of the ForEach", web.Name)
	}
	r.base, r.relative = j.cutOrigin(r.base)
	j.splitURL(r)
	b := &hclgen.Block{Title: web.Place()}
	b.Set("linked_service", j.declareService(r))
	j.writeRequest(b, r)
	b.Append(&r.notes)
	if r.method == "POST" {
		b.Remark("This POST is sent at every plan.")
	}
	source := j.declare(requestType, web.Name, b)

	switch first := members.key(0); {
	case first == "Response": // Data Factory puts here a body that is not a JSON object.
		return j.holes.Members(j.holes.Computed(symbolic.Text, source+".response_body"), members[1:])
	case strings.EqualFold(first, "ADFWebActivityResponseHeaders") && members.key(1) != "":
		header := hclgen.Quote(textproto.CanonicalMIMEHeaderKey(members.key(1)))
		return j.holes.Members(j.holes.Computed(symbolic.Text, source+".response_headers["+header+"]"), members[2:])
	}
	return j.holes.Members(j.holes.Computed(symbolic.Any, source+".json"), members)
}
