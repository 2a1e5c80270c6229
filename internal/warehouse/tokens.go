package warehouse

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// Tokens keeps sealed refresh tokens in the DSN's database. Each is the comment of an empty table, _pagehouse_token_ID.
// A comment is replaced in one step, leaves no older value behind, and needs only the grants that a lock needs.
type Tokens struct {
	client *Client
	timing Timing
}

// Tokens returns the store of refresh tokens.
func (c *Client) Tokens(timing Timing) Tokens { return Tokens{client: c, timing: timing} }

func (t Tokens) name(id string) chsql.TableName {
	return t.client.Resolve("", chsql.Prefix+"token_"+id)
}

// Load returns the text that is saved under an id, or "". It writes nothing.
func (t Tokens) Load(ctx context.Context, id string) (string, error) {
	snapshot, err := catalog.Read(ctx, t.client.conn, t.name(id))
	if err != nil || snapshot.Target == nil {
		return "", err
	}
	return snapshot.Target.Comment, nil
}

// Lock waits until no other run holds an id, and makes sure that its table exists.
func (t Tokens) Lock(ctx context.Context, id string, onWait func(string)) (unlock func(), err error) {
	name := t.name(id)
	lease, err := t.client.Lock(ctx, name, rand.Text(), t.timing, onWait)
	if err != nil {
		return nil, explainTokenGrants(name, err)
	}
	if lease.Table == nil {
		err = t.client.conn.Exec(ctx, "CREATE TABLE IF NOT EXISTS "+name.SQL()+" (unused UInt8) ENGINE = Null")
	}
	if err != nil {
		lease.Release(ctx)
		return nil, explainTokenGrants(name, err)
	}
	return func() { lease.Release(ctx) }, nil
}

// Save replaces the text under an id, whose lock the caller holds.
func (t Tokens) Save(ctx context.Context, id, text string) error {
	name := t.name(id)
	return explainTokenGrants(name, t.client.conn.Exec(ctx, chsql.ModifyComment(name, text)))
}

// explainTokenGrants adds the fix to an error, which may be nil, of a user who may not write.
func explainTokenGrants(name chsql.TableName, err error) error {
	if !chclient.HasCode(err, chclient.CodeAccessDenied, chclient.CodeReadOnly) {
		return err
	}
	return fmt.Errorf("%w\nRefresh tokens are saved in the DSN's database. "+
		"Name one there that this user may write to, "+
		"or GRANT SELECT, CREATE TABLE, ALTER TABLE, DROP TABLE ON %s.* and TABLE ENGINE ON Null",
		err, chsql.QuoteIdent(name.Database))
}
