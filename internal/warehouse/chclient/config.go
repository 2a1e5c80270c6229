package chclient

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// Config says how to reach ClickHouse.
type Config struct {
	DSN string
	// Password, if set, replaces the DSN's.
	Password string
	CAFile   string
}

// Password returns the password in a DSN, so that it can be kept out of messages.
func Password(dsn string) string {
	options, err := parseDSN(dsn)
	if err != nil {
		return ""
	}
	return options.Auth.Password
}

// parseDSN lets https:// mean TLS, for which the driver wants ?secure=true as well.
func parseDSN(dsn string) (*clickhouse.Options, error) {
	if u, err := url.Parse(dsn); err == nil && u.Scheme == "https" && !u.Query().Has("secure") {
		u.RawQuery += "&secure=true"
		dsn = u.String()
	}
	return clickhouse.ParseDSN(dsn)
}

func (config Config) options() (*clickhouse.Options, error) {
	options, err := parseDSN(config.DSN)
	if err != nil {
		// The driver's own message can quote a part of the password.
		return nil, errors.New("the dsn cannot be read. " +
			"Its form is clickhouse://user:password@host:9000/database?secure=true. " +
			"Percent-encode the password, or give it as the provider's password")
	}
	if config.Password != "" {
		options.Auth.Password = config.Password
	}
	if config.CAFile != "" {
		options.TLS, err = withCA(options.TLS, config.CAFile)
		if err != nil {
			return nil, err
		}
	}
	if options.DialTimeout == 0 {
		options.DialTimeout = 30 * time.Second
	}
	// The driver's default would cut a long statement short. The run's own timeout bounds it.
	options.ReadTimeout = 30 * 24 * time.Hour
	options.MaxOpenConns = 1024
	options.MaxIdleConns = 32
	// These go with every query, the driver's own first one too. system.settings cannot say whether that is needed,
	// since it always shows them as 0. Any user may send a setting that changes nothing.
	options.Settings["limit"] = "0"
	options.Settings["offset"] = "0"
	options.DialStrategy = dialFirstHost
	if options.Protocol == clickhouse.Native && options.TLS == nil {
		options.DialContext = drainingDialer{timeout: options.DialTimeout}.dial
	}
	return options, nil
}

func dialFirstHost(
	ctx context.Context, _ int, options *clickhouse.Options, dial clickhouse.Dial,
) (clickhouse.DialResult, error) {
	ctx, done := hideDeadline(ctx)
	defer done()
	return dial(ctx, options.Addr[0], options)
}

// withCA returns a copy of a TLS configuration that trusts only the certificates in a file.
func withCA(config *tls.Config, caFile string) (*tls.Config, error) {
	if config == nil {
		return nil, errors.New("ca_file is set, but the dsn does not use TLS. Add ?secure=true, or use https://")
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("reading ca_file: %w", err)
	}
	config = config.Clone()
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("ca_file %s holds no PEM certificate", caFile)
	}
	return config, nil
}
