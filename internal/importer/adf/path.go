package adf

import (
	"errors"
	"regexp"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/translator"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

var headerPath = regexp.MustCompile(`(?i)^headers?(?:\.(.+)|\.?\['(.+)'\])$`)

// path gives the code of a path into a response's body.
func (j *job) path(text, setting string) string {
	if !symbolic.IsFixed(text) {
		code, err := j.holes.Code(symbolic.Value{Text: j.outsideLoops(text, setting)})
		if err != nil {
			return j.unresolvedCode(setting, err)
		}
		return code
	}
	text = translator.Tidy(text)
	if _, err := jsonpath.Parse(text); err != nil {
		return j.unresolvedCode(setting, err)
	}
	return hclgen.Quote(text)
}

// responsePath is path for a pagination rule, which may also read a header.
func (j *job) responsePath(text, setting string) string {
	if m := headerPath.FindStringSubmatch(text); m != nil && headerName.MatchString(m[1]+m[2]) {
		return hclgen.Quote(config.HeaderPrefix + m[1] + m[2])
	}
	example := j.holes.Example(text)
	h, _ := j.holes.First(example)
	isGivenLater := h.IsParameter() || h.Shape != nil
	if !translator.IsRooted(example) && !isGivenLater {
		return j.unresolvedCode(setting, errors.New("it is neither a JSONPath nor a header"))
	}
	return j.path(text, setting)
}
