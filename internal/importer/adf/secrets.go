package adf

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/credential"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/export"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/flow"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/importer/adf/symbolic"
)

// secret gives {{secret.name}}. Secrets with the same description are one.
func (j *job) secret(name, description string) symbolic.Value {
	description = printable(description)
	address := j.file.Declare(hclgen.Secret, name, strings.ToLower(description), &hclgen.Block{Title: description})
	return symbolic.Value{Text: j.holes.Placeholder(address)}
}

func (j *job) secretTask(secret symbolic.Value, text string) {
	h, _ := j.holes.Only(secret.Text)
	j.file.Block(h.Placeholder).Task = j.task("{{%s}} %s.", h.Placeholder, text)
}

func isStoredSecret(n export.Node) bool {
	return n.Kind() == "securestring" || n.Kind() == "azurekeyvaultsecret"
}

// secretExpression matches a SecureString that takes a parameter. Any other may start with "@" by chance.
var secretExpression = regexp.MustCompile(`(?i)^@.*(linkedService|pipeline|activity|dataset|variables)\(|@\{\s*\w+\(`)

// storedSecret converts a SecureString or a Key Vault reference.
func (j *job) storedSecret(n export.Node, owner string, s scope) symbolic.Value {
	if n.Kind() == "azurekeyvaultsecret" {
		return j.vaultSecret(n.Text("store", "referenceName"), j.text(n, "secretName", s))
	}
	text := n.Text("value")
	if secretExpression.MatchString(text) {
		return j.conceal(j.evaluate(n.At("value"), s), owner, s.setting)
	}
	whole := credential.Secret{
		Value:       text,
		Name:        owner + " " + s.setting,
		Description: fmt.Sprintf("the whole value of %s in %q", s.setting, owner),
	}
	j.known.Remember(whole)
	_, bare := credential.CutScheme(text)
	j.known.Remember(credential.Secret{
		Value:       bare,
		Name:        whole.Name + " token",
		Description: fmt.Sprintf("%s in %q, without its first word", s.setting, owner),
	})
	return j.secret(whole.Name, whole.Description)
}

func (j *job) vaultSecret(vault, name string) symbolic.Value {
	name = j.holes.ByDefault(name)
	if symbolic.IsFixed(name) {
		return j.secret(name, fmt.Sprintf("secret %q of Key Vault %q", name, vault))
	}
	code := j.holes.Template(name)
	description := fmt.Sprintf("the secret of Key Vault %q whose name %q computes", vault, j.name)
	v := j.secret(j.name+" vault secret", j.known.Describe(code, description))
	if j.usesAnyItem(code) {
		j.secretTask(v, "is one secret for the whole loop, where Data Factory read one for each item")
	}
	return v
}

// labels are what may stand around secrets in a credential, as in "Custom {{secret.a}}:{{secret.b}}".
var labels = regexp.MustCompile(
	`^(?:(?:[A-Za-z][A-Za-z_-]{0,19} )?[ ,;]*(?:[A-Za-z_]{1,20}=)?[":/]?[` + symbolic.HoleClass + `]"?)+$`)

// conceal gives a value known to be a credential in a form that names it and does not hold it.
func (j *job) conceal(v symbolic.Value, owner, setting string) symbolic.Value {
	scheme, rest := credential.CutScheme(j.holes.AsText(v))
	if rest == "" {
		return v
	}
	sealed := j.holes.Refill(rest, j.seal)
	if labels.MatchString(sealed) && j.holes.All(sealed, symbolic.Hole.IsSealed) {
		return symbolic.Value{Text: scheme + sealed}
	}
	if known, found := j.known.Find(scheme + rest); found {
		return j.secret(known.Name, known.Description)
	}
	if known, found := j.known.Find(rest); found {
		return symbolic.Value{Text: scheme + j.secret(known.Name, known.Description).Text}
	}
	j.noteHolders(j.holes.Template(rest))
	description := fmt.Sprintf("%s in %q", setting, owner)
	if scheme != "" {
		description += fmt.Sprintf(", without the %q before it", scheme)
	}
	added := credential.Secret{Value: j.holes.ByDefault(rest), Name: owner + " " + setting}
	added.Description = j.known.Describe(j.holes.Template(added.Value), description)
	j.known.Remember(added)
	secret := j.secret(added.Name, added.Description)
	// A parameter that is the whole credential simply becomes the secret.
	if h, _ := j.holes.Only(rest); !symbolic.IsFixed(sealed) && !h.IsParameter() {
		j.secretTask(secret, "stands for "+setting+", which Data Factory computed. Give it the finished value")
	}
	return symbolic.Value{Text: scheme + secret.Text}
}

// seal takes a hole of a credential. If it is an activity's result, that stays out of Terraform.
func (j *job) seal(h symbolic.Hole) string {
	switch {
	case h.Output.Activity == nil:
		return j.holes.Mark(h)
	case h.Output.Activity.Kind() == flow.Web:
		return j.token(h.Output).Text
	}
	return j.foreignSecret(h.Output).Text
}

var variableAddress = regexp.MustCompile(`\bvar\.\w+`)

// noteHolders takes the code of a credential. An array or object that it is read from holds it under any name.
func (j *job) noteHolders(code string) {
	sources := []string{code}
	if j.usesAnyItem(code) {
		for _, l := range j.loops {
			sources = append(sources, l.items)
		}
	}
	for _, address := range variableAddress.FindAllString(strings.Join(sources, " "), -1) {
		j.known.Holders[address] = true
	}
}

// concealText replaces every credential in a URL, header or body.
func (j *job) concealText(text, owner string) string {
	return j.concealValues(credential.ReplaceNamed(j.holes, text, func(name, found string) string {
		if h, single := j.holes.Only(found); single && changesEachTurn(h) {
			return found // A cursor may be called a token.
		}
		return j.conceal(symbolic.Value{Text: found}, owner, name).Text
	}))
}

// concealValues replaces what is known, or looks, to be a secret, whatever name it stands under.
func (j *job) concealValues(text string) string {
	for _, known := range j.known.Secrets {
		if strings.Contains(text, known.Value) {
			text = strings.ReplaceAll(text, known.Value, j.secret(known.Name, known.Description).Text)
		}
	}
	return credential.ReplaceOpaque(text, func(run string) string {
		description := fmt.Sprintf("the %d characters that look like a key in the request of %q", len(run), j.name)
		added := credential.Secret{Value: run, Name: j.name + " key", Description: j.known.Describe(run, description)}
		j.known.Remember(added)
		return j.secret(added.Name, added.Description).Text
	})
}
