package adf

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/export"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/translator"
)

// formatSettings are those of a dataset that say how its file is read.
var formatSettings = []string{
	"location", "format", "encodingName", "nullValue", "compression", "compressionCodec", "compressionLevel",
	"columnDelimiter", "rowDelimiter", "quoteChar", "escapeChar", "firstRowAsHeader",
	"sheetName", "sheetIndex", "range",
}

// format is how the body of a response is read.
type format struct {
	// name is the provider's word for it, or "" if it is not known.
	name string
	// attributes and csv go into the dataset as they are.
	attributes, csv hclgen.Block
	// fields holds the names of delimited text's fields in their order, as far as the export shows them.
	fields []string
	// nullValue is the code of the text that stands for null, or "".
	nullValue string
}

// isFlat reports whether each line is a record, so that there are no records to look for.
func (f *format) isFlat() bool { return f.name == config.CSV || f.name == config.JSONLines }

// formatNames gives the format of each type of dataset, each older type of format, and each file extension.
var formatNames = map[string]string{
	"json": config.JSON, "jsonformat": config.JSON, "geojson": config.JSON,
	"jsonl": config.JSONLines, "ndjson": config.JSONLines,
	"xml": config.XML, "rss": config.XML,
	"delimitedtext": config.CSV, "textformat": config.CSV, "csv": config.CSV, "tsv": config.CSV,
}

var fileExtension = regexp.MustCompile(`(?i)\.([a-z]\w{1,7}?)(?:\.gz|\.gzip|\.zip)?$`)

// extensionOf gives the first extension among the names of files that tells a format, or "".
func extensionOf(files []string) string {
	for _, file := range files {
		if m := fileExtension.FindStringSubmatch(file); m != nil && formatNames[strings.ToLower(m[1])] != "" {
			return strings.ToLower(m[1])
		}
	}
	return ""
}

// readFormat works out the format of an HTTP source. files holds examples of the names that its file
// has at the source and at the sink.
func (j *job) readFormat(src source, entries []translator.Entry, files []string) *format {
	if src.connector != httpConnector {
		return &format{name: config.JSON}
	}
	settings, kind := src.dataset.At("typeProperties"), src.dataset.Text("type")
	if older := settings.At("format"); older.IsObject() {
		settings, kind = older, older.Text("type")
	}
	f, s := &format{name: formatNames[strings.ToLower(kind)]}, j.datasetScope(src)
	extension := extensionOf(files)
	isCopiedAsIs := strings.EqualFold(kind, "binary") || strings.EqualFold(kind, "httpfile")
	if isCopiedAsIs || (f.name == config.JSON && formatNames[extension] == config.JSONLines) {
		f.name = formatNames[extension]
	}
	switch {
	case f.name == "" && isCopiedAsIs:
		f.attributes.Set("format", j.unresolvedCode("format", errors.New(
			"the file was copied as it is, and its name does not show it to be csv, json, jsonl or xml")))
	case f.name == "":
		f.attributes.Set("format", j.unresolvedCode("format", fmt.Errorf(
			"%s cannot be read, so ask the source for csv, json, jsonl or xml", kind)))
	case f.name != config.JSON:
		f.attributes.SetText("format", f.name)
	}
	if encoding := j.fixedSetting(settings, "encodingName", s); !strings.HasPrefix(strings.ToUpper(encoding), "UTF-8") {
		f.attributes.Set("encoding", j.holes.Attribute(encoding))
	}
	f.nullValue = j.holes.Attribute(j.fixedSetting(settings, "nullValue", s))
	j.reportCompression(&f.attributes, src)
	switch {
	case f.name != config.CSV:
		if settings.Any("jsonNodeReference", "jsonPathDefinition").Exists() {
			f.attributes.Note(j.task("jsonNodeReference and jsonPathDefinition are not converted. " +
				"Write records_path and columns for them."))
		}
	case isCopiedAsIs && extension == "tsv":
		f.csv.SetText("delimiter", "\t")
	case !isCopiedAsIs:
		j.readDialect(f, settings, src)
		j.readHeader(f, settings, src, entries)
	}
	return f
}

// fixedSetting gives a setting that all requests of a run share, and that Terraform may see.
func (j *job) fixedSetting(n export.Node, key string, s scope) string {
	text := j.outsideLoops(j.text(n, key, s), key)
	if _, err := j.holes.Code(symbolic.Value{Text: text}); err != nil {
		return j.unresolved(key, err).Text
	}
	return text
}

// reportCompression notes any compression but gzip and zip, which the provider unpacks by itself.
func (j *job) reportCompression(b *hclgen.Block, src source) {
	own, s := src.dataset.At("typeProperties"), j.datasetScope(src)
	codec := j.text(own, "compressionCodec", s)
	if codec == "" {
		codec = j.text(own.At("compression"), "type", s)
	}
	isOwnCodec := src.dataset.Kind() == "parquet" || src.dataset.Kind() == "orc"
	known := []string{"", "none", "gzip", "zipdeflate"}
	if !isOwnCodec && !slices.Contains(known, strings.ToLower(j.holes.ByDefault(codec))) {
		b.Note(j.task("Compression %q is not unpacked. Ask the source for gzip, zip or no archive.", printable(codec)))
	}
}

func (j *job) readDialect(f *format, settings export.Node, src source) {
	s := j.datasetScope(src)
	delimiter := strings.ReplaceAll(j.fixedSetting(settings, "columnDelimiter", s), `\t`, "\t")
	switch {
	case utf8.RuneCountInString(delimiter) > 1 || strings.ContainsAny(delimiter, "\"\r\n"):
		f.attributes.Note(j.task("The delimiter is not converted, since it must be one character that is no quote."))
	case delimiter != ",":
		f.csv.Set("delimiter", j.holes.Attribute(delimiter))
	}
	skip := j.fixedSetting(src.settings.At("formatSettings"), "skipLineCount", scope{activity: j.activity})
	if skip == "" {
		skip = j.fixedSetting(settings, "skipLineCount", s)
	}
	if skip != "" && skip != "0" {
		f.csv.Set("skip_rows", j.wholeNumber(skip, "skipLineCount"))
	}
	if quote := j.holes.ByDefault(j.text(settings, "quoteChar", s)); quote != "" && quote != `"` {
		f.attributes.Note(j.task("quoteChar is not converted, so those quotes stay in the values."))
	}
	rowDelimiter := j.holes.ByDefault(j.text(settings, "rowDelimiter", s))
	if !slices.Contains([]string{"", "\n", "\r\n", `\n`, `\r\n`}, rowDelimiter) {
		f.attributes.Note(j.task("rowDelimiter is not converted. Rows must end in a line feed."))
	}
}

// maxFields bounds the names that are made up for a mapping by position.
const maxFields = 10_000

// readHeader finds the names of the fields: in the file's first row, or else as Data Factory gives them.
func (j *job) readHeader(f *format, settings export.Node, src source, entries []translator.Entry) {
	schema := src.dataset.Any("structure", "schema").Items()
	header := strings.ToLower(j.holes.ByDefault(j.text(settings, "firstRowAsHeader", j.datasetScope(src))))
	if header == "true" {
		for _, column := range schema {
			f.fields = append(f.fields, column.Text("name"))
		}
		return
	}
	count := len(schema)
	for _, e := range entries {
		count = max(count, min(e.Ordinal(), maxFields))
	}
	switch {
	case count == 0 && header == "":
		f.attributes.Remark("The first row is read as the header. If the file has none, give csv its columns.")
		return
	case count == 0:
		f.attributes.Note(j.task("The export does not take the first row as a header, and does not list the fields. " +
			"Here it is read as one. If the file has none, give csv its columns."))
		return
	case count > len(schema) || !symbolic.IsFixed(header):
		f.attributes.Note(j.task("The export does not show that these are all the fields of a file with no header. " +
			"Check the columns of csv."))
	}
	var names []string
	for i := range count {
		name := "Prop_" + strconv.Itoa(i)
		if i < len(schema) {
			name = cmp.Or(schema[i].Text("name"), name)
		}
		f.fields = append(f.fields, name)
		names = append(names, hclgen.Quote(name))
	}
	f.csv.Set("columns", hclgen.Tuple(names...))
}
