package chclient

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// Client talks to one server. It is safe for concurrent use.
type Client struct {
	conn     driver.Conn
	options  clickhouse.Options
	database string
	server   server
	// settings are sent with every statement.
	settings clickhouse.Settings
}

// Connect returns a client for the first of the DSN's hosts that answers. It stays with that host,
// since a lock and a stage may exist only there.
func Connect(ctx context.Context, config Config) (*Client, error) {
	options, err := config.options()
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, address := range options.Addr {
		c := &Client{options: *options, database: options.Auth.Database}
		c.options.Addr = []string{address}
		// The database may not exist yet, so every statement names it instead.
		c.options.Auth.Database = ""
		err = c.open(ctx)
		if err != nil {
			failures = append(failures, fmt.Errorf("connecting to ClickHouse at %s: %w", address, err))
			continue
		}
		if err := c.adapt(); err != nil {
			c.Close()
			return nil, err
		}
		return c, nil
	}
	return nil, fmt.Errorf("%w\n%s", errors.Join(failures...), connectionAdvice(err))
}

func connectionAdvice(err error) string {
	if HasCode(err, codeWrongPassword, codeNoPassword) {
		return "Check the user in dsn, and the password there, in the provider's password or in PAGEHOUSE_PASSWORD."
	}
	if HasCode(err, CodeReadOnly, codeSettingConstraint) {
		return "Check the settings in dsn. Also, the user's profile must have limit = 0 and offset = 0, " +
			"or let them be changed: other values cut results short with no error."
	}
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		return "For a private CA, set the provider's ca_file."
	}
	return "Check that ClickHouse is running, and the dsn: " +
		"clickhouse:// is for the native port (9000, or 9440 with ?secure=true), " +
		"http:// and https:// for the HTTP port (8123, 8443)."
}

// open connects, and works out which settings to send.
func (c *Client) open(ctx context.Context) error {
	options := c.options
	conn, err := clickhouse.Open(&options)
	if err != nil {
		return err
	}
	c.conn = conn
	c.server, err = c.readServer(ctx)
	if err != nil {
		c.Close()
		return cmp.Or(errors.Unwrap(err), err)
	}
	c.database = cmp.Or(c.database, c.server.defaultDatabase)
	return nil
}

// adapt refuses a server or a user that results cannot be trusted with, and otherwise chooses the settings to send.
func (c *Client) adapt() (err error) {
	if err := checkVersion(c.server.version); err != nil {
		return err
	}
	c.settings, err = c.server.profile.overrides()
	return err
}

// Close ends the client's connections.
func (c *Client) Close() { _ = c.conn.Close() }

// Database is the DSN's database, or else the user's default one.
func (c *Client) Database() string { return c.database }
