package provider

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/secret"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/template"
)

// session is the configured provider, which all resources share. Making one does no I/O.
type session struct {
	secrets  *secret.Store
	pool     *rest.Pool
	engine   *pipeline.Engine
	readOnly bool
	claims   claims
	samples  keySamples

	// A plan can reach the provider before its settings are known. Such a setting must not
	// fall back on the environment, which may name another server or another account.
	unknownConnection string // the first such setting
	unknownSecrets    []string
	noSecretIsKnown   bool
}

func newSession(cfg value, readOnly bool, userAgent string) *session {
	secrets := cfg.get("secrets")
	s := &session{secrets: secret.NewStore(secrets.textMap()), readOnly: readOnly, noSecretIsKnown: !secrets.IsKnown()}
	for name, secret := range secrets.members() {
		if !secret.IsKnown() {
			s.unknownSecrets = append(s.unknownSecrets, name)
		}
	}
	for _, name := range []string{"dsn", "password", "ca_file", "work_database"} {
		if !cfg.get(name).IsKnown() {
			s.unknownConnection = cmp.Or(s.unknownConnection, name)
		}
	}
	s.pool = rest.NewPool(s.secrets, userAgent)
	s.pool.SaveTokensIn(tokenStore{s})
	s.engine = pipeline.NewEngine(pipeline.Connection{
		DSN:          cfg.get("dsn").textOr(os.Getenv("PAGEHOUSE_DSN")),
		Password:     cfg.get("password").textOr(os.Getenv("PAGEHOUSE_PASSWORD")),
		CAFile:       cfg.get("ca_file").text(),
		WorkDatabase: cfg.get("work_database").text(),
	}, s.secrets, s.pool)
	return s
}

// readOnlyFrom takes a setting that is not known yet for true, since it may turn out to be.
func readOnlyFrom(cfg value) (bool, error) {
	if setting := cfg.get("read_only"); !setting.IsNull() {
		return !setting.IsKnown() || setting.flag(), nil
	}
	text := cmp.Or(os.Getenv("PAGEHOUSE_READ_ONLY"), "false")
	readOnly, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("PAGEHOUSE_READ_ONLY is %q. Set it to true or false", text)
	}
	return readOnly, nil
}

// notKnownYet names a provider setting that only the apply will know.
type notKnownYet string

func (n notKnownYet) Error() string {
	return "The provider's " + string(n) + " will not be known until apply."
}

// requireConnectionKnown fails while the connection's settings are unknown.
func (s *session) requireConnectionKnown() error {
	if s.unknownConnection != "" {
		return notKnownYet(s.unknownConnection)
	}
	return nil
}

// requireSecretsKnown fails while a secret that the settings name is unknown.
func (s *session) requireSecretsKnown(settings value) error {
	if !s.noSecretIsKnown && len(s.unknownSecrets) == 0 {
		return nil
	}
	for _, name := range secretsIn(settings) {
		if s.secretIsUnknown(name) {
			return notKnownYet("secret " + strconv.Quote(name))
		}
	}
	return nil
}

func (s *session) secretIsUnknown(secret string) bool {
	return s.noSecretIsKnown || slices.Contains(s.unknownSecrets, secret)
}

// requireSecretsSet fails if a pipeline's requests name a secret that is set nowhere.
func (s *session) requireSecretsSet(cfg value) error {
	// Elsewhere, as in a column's value, braces are only text.
	named := slices.Concat(secretsIn(cfg.get("dataset")), secretsIn(cfg.get("parent")))
	for _, name := range slices.DeleteFunc(named, s.secretIsUnknown) {
		if _, err := s.secrets.Lookup(name); err != nil {
			return err
		}
	}
	return nil
}

func secretsIn(settings value) (names []string) {
	for _, text := range settings.allTexts() {
		for _, placeholder := range template.Placeholders(text) {
			if name, isSecret := strings.CutPrefix(placeholder, template.SecretPrefix); isSecret {
				names = append(names, name)
			}
		}
	}
	return names
}
