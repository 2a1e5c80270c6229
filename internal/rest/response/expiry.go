package response

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/condition"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// ErrExpired is wrapped by the error for a response that meets the conditions given to ExpireWhen.
var ErrExpired = errors.New("the token has expired")

// ExpireWhen names the responses that say that a sync token is not valid any more. It must come before any Parse.
func (ps *Parser) ExpireWhen(conditions []config.Condition) (err error) {
	ps.expiredWhen, err = condition.CompileAll(conditions, ps.Traits().IsXML)
	if slices.ContainsFunc(ps.expiredWhen, (*condition.Condition).ReadsBodyAsText) {
		ps.keepsText = true
	}
	return err
}

// ExpectTokenAt keeps a sync token from passing for the cursor of a next page. It must come before any Parse.
func (ps *Parser) ExpectTokenAt(path Path) { ps.tokenPath = TrimRoot(path.text) }

func (ps *Parser) checkExpiry(p *Page, least specificity) error {
	if c := firstMet(ps.expiredWhen, p, least); c != nil {
		return fmt.Errorf("%s, so %w (%s): %s", p.Response.Summary(), ErrExpired, c, p.Response.BodyExcerpt())
	}
	return nil
}
