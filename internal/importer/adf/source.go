package adf

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/export"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/flow"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
)

// connector is the type of a source's linked service, in lower case.
type connector string

const (
	restConnector  connector = "restservice"
	httpConnector  connector = "httpserver"
	odataConnector connector = "odata"
)

// connectors gives the connector that each type of dataset, location or source belongs to.
var connectors = map[string]connector{
	"restresource":       restConnector,
	"restsource":         restConnector,
	"httpfile":           httpConnector,
	"httpserverlocation": httpConnector,
	"httpsource":         httpConnector,
	"httpreadsettings":   httpConnector,
	"odataresource":      odataConnector,
	"odatasource":        odataConnector,
}

// source is a dataset on the web as one copy reads it.
type source struct {
	connector        connector
	dataset, service *export.Resource
	// reference gives the dataset its arguments, and settings is the copy's "source".
	reference, settings export.Node
}

func sourceDataset(factory *export.Factory, a *flow.Activity) *export.Resource {
	return factory.Find(export.Dataset, a.At("inputs").First().Text("referenceName"), a.Run.Pipeline)
}

func linkedService(factory *export.Factory, dataset *export.Resource) *export.Resource {
	return factory.Find(export.LinkedService, dataset.Text("linkedServiceName", "referenceName"), dataset)
}

func datasetConnector(d *export.Resource) connector {
	return cmp.Or(connectors[d.Kind()], connectors[d.At("typeProperties", "location").Kind()])
}

// isWebCopy also takes the copy of a table in a web page, so that it is reported.
func isWebCopy(factory *export.Factory, a *flow.Activity) bool {
	if a.Kind() != flow.Copy {
		return false
	}
	settings := a.Settings().At("source")
	if d := sourceDataset(factory, a); d != nil && datasetConnector(d) != "" {
		return true
	}
	return connectors[settings.Kind()] != "" || connectors[settings.At("storeSettings").Kind()] != "" ||
		settings.Kind() == "websource"
}

// copySource finds what the job's copy reads.
func (j *job) copySource() (source, error) {
	reference := j.activity.At("inputs").First()
	d := sourceDataset(j.factory, j.activity)
	if d == nil {
		return source{}, fmt.Errorf("dataset %q is not in the export", reference.Text("referenceName"))
	}
	src, err := j.newSource(d)
	src.reference, src.settings = reference, j.activity.Settings().At("source")
	return src, err
}

// templateArgument finds the name in what a template leaves open.
var templateArgument = regexp.MustCompile(`^@\{\w+\('(.+)'\)\}$`)

func (j *job) newSource(d *export.Resource) (source, error) {
	j.usage.reached[d] = true
	src := source{dataset: d, service: linkedService(j.factory, d), connector: datasetConnector(d)}
	if src.service == nil {
		// The templates of the gallery leave their linked services to whoever deploys them.
		name := templateArgument.ReplaceAllString(d.Text("linkedServiceName", "referenceName"), "$1")
		src.service = &export.Resource{Class: export.LinkedService, Name: cmp.Or(name, d.Name)}
	} else {
		src.connector = connector(src.service.Kind())
	}
	if !slices.Contains([]connector{restConnector, httpConnector, odataConnector}, src.connector) {
		return src, fmt.Errorf("dataset %q is of type %q, and its linked service is none of REST, HTTP and OData",
			d.Name, d.Text("type"))
	}
	return src, nil
}

// datasetScope is where the expressions of the source's dataset stand.
func (j *job) datasetScope(src source) scope {
	return j.bind(src.dataset, src.reference, scope{activity: j.activity})
}

// sourceSetting finds a setting of the request: in the copy or, in older exports, in its dataset.
func (j *job) sourceSetting(src source, key string) (export.Node, scope) {
	for _, n := range []export.Node{src.settings.At("storeSettings", key), src.settings.At(key)} {
		if n.Exists() {
			return n, scope{activity: j.activity, setting: key}
		}
	}
	own := src.dataset.At("typeProperties")
	if n := own.At("location", key); n.Exists() {
		return n, j.datasetScope(src).of(key)
	}
	return own.At(key), j.datasetScope(src).of(key)
}

func (j *job) sourceText(src source, key string) string {
	return j.holes.AsText(j.evaluate(j.sourceSetting(src, key)))
}

func (j *job) relativeURL(src source) string {
	if src.connector != odataConnector {
		return strings.TrimSpace(j.sourceText(src, "relativeUrl"))
	}
	path := j.sourceText(src, "path")
	if query := strings.TrimPrefix(strings.TrimSpace(j.sourceText(src, "query")), "?"); query != "" {
		return path + "?" + query
	}
	return path
}

// sourceURL gives the two parts of the source's URL as the export has them, credentials included.
func (j *job) sourceURL(src source) (base, relative string) {
	service := j.at(src.service.Place(), src.service.Name)
	s := service.bind(src.service, src.dataset.At("linkedServiceName"), j.datasetScope(src))
	return strings.TrimSpace(service.text(src.service.At("typeProperties"), "url", s)), j.relativeURL(src)
}

// requestSettings are converted, or say only how Data Factory spends its own resources.
var requestSettings = []string{
	"type", "relativeUrl", "requestMethod", "additionalHeaders", "requestBody", "paginationRules",
	"httpRequestTimeout", "requestTimeout", "requestInterval", "additionalColumns", "storeSettings", "formatSettings",
	"sourceRetryCount", "sourceRetryWait", "maxConcurrentConnections", "disableMetricsCollection",
	"enablePartitionDiscovery", "recursive", "path", "query",
}

func (j *job) sourceRequest(src source) *request {
	r := j.serviceRequest(src.service, src.dataset.At("linkedServiceName"), j.datasetScope(src))
	r.relative = j.concealText(j.relativeURL(src), src.dataset.Name)
	headers, s := j.sourceSetting(src, "additionalHeaders")
	r.headers = j.headers(r, headers, false, s)
	accept := lookUp(r.headers, "Accept")
	if src.connector == restConnector && accept != "" && accept != "application/json" {
		r.notes.Remark("The Accept header is left out: Data Factory ignores it, and asks for JSON.")
		r.headers = slices.DeleteFunc(r.headers, named("Accept"))
	}
	// The copy's header wins over the service's.
	r.serviceHeaders = slices.DeleteFunc(r.serviceHeaders, func(h field) bool {
		return lookUp(r.headers, h.name) != ""
	})

	j.setBody(r, j.sourceText(src, "requestMethod"), j.sourceText(src, "requestBody"))
	if r.method != "" && r.method != "POST" && symbolic.IsFixed(r.method) {
		r.method = j.unresolved("requestMethod", fmt.Errorf("%s is neither GET nor POST", r.method)).Text
	}
	r.method = j.outsideLoops(r.method, "requestMethod")

	own, store := scope{activity: j.activity}, src.settings.At("storeSettings")
	if store.Exists() {
		j.setTimeout(r, store, "requestTimeout", own)
	} else {
		j.setTimeout(r, src.settings, "httpRequestTimeout", own)
	}
	j.setRate(r, src.settings, own)
	j.reportUnknown(&r.notes, src.settings, requestSettings)
	j.reportUnknown(&r.notes, store, requestSettings)
	j.reportUnknown(&r.notes, src.dataset.At("typeProperties"), slices.Concat(requestSettings, formatSettings))
	return r
}
