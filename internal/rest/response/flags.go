package response

import (
	"net/http"
	"slices"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/condition"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonvalue"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect"
)

// StopWatches reports whether a stop_when condition tests the value at a path.
func (p *Page) StopWatches(path string) bool { return testsPath(p.parser.stopWhen, path) }

func testsPath(conditions []*condition.Condition, path string) bool {
	return path != "" && slices.ContainsFunc(conditions, func(c *condition.Condition) bool {
		return TrimRoot(c.Settings().Path) == path
	})
}

// StopNamesCause reports whether the page meets a stop_when that is too specific to be met by an outage.
func (p *Page) StopNamesCause() bool {
	return p.Stop != nil && specificityOf(p.Stop.Settings()) >= byCode
}

// IsPlainlyEmpty reports whether an excused response is a success that only lacks records, as Google's last pages do.
// Otherwise it is a refusal, or a message in place of a page.
func (p *Page) IsPlainlyEmpty() bool {
	if !p.Response.Succeeded() || p.Response.Status == http.StatusAccepted || p.Failure().Error.Found() {
		return false
	}
	hasList := p.document != nil && !p.parser.RecordsAreRoot() && p.document.Missing() == nil
	return hasList || p.EmptyWhen == nil || specificityOf(p.EmptyWhen.Settings()) != byCode
}

// SaysNoMore reports whether the response says in words that there are no more records.
func (p *Page) SaysNoMore() bool {
	return p.document != nil && detect.SaysNoMore(p.document.Envelope())
}

// MoreFlag returns the field by which the page says that more follows: one that is known by its name,
// or else a boolean that stop_when watches and that has the other value.
func (p *Page) MoreFlag() detect.Hint {
	if more := p.Hints().More; more.Found() {
		return more
	}
	for _, c := range p.parser.stopWhen {
		stop := c.Settings()
		if stop.Equals == nil || detect.IsFailureFlag(stop.Path) {
			continue
		}
		text := jsonvalue.Text(c.Find(p.Subject()))
		if pair := strings.ToLower(text + " " + *stop.Equals); pair == "true false" || pair == "false true" {
			return detect.Hint{Path: stop.Path, Text: text}
		}
	}
	return detect.Hint{}
}
