package chsql

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
)

// Prefix starts the names of our helper tables, bookkeeping columns and aliases. Users may not use it.
const Prefix = "_pagehouse_"

// TableName names a table.
type TableName struct{ Database, Table string }

// String is the name for people.
func (n TableName) String() string { return n.Database + "." + n.Table }

// SQL is the quoted name.
func (n TableName) SQL() string { return QuoteIdent(n.Database) + "." + QuoteIdent(n.Table) }

// Sibling names another table in the same database.
func (n TableName) Sibling(table string) TableName { return TableName{n.Database, table} }

// QuoteIdent quotes the name of a database, table or column.
func QuoteIdent(name string) string { return record.Quote(name, '`') }

// QuoteString quotes a string literal.
func QuoteString(value string) string { return record.Quote(value, '\'') }

// Uint is an integer literal.
func Uint(n uint64) string { return strconv.FormatUint(n, 10) }

// QuoteOpaque is QuoteIdent with every byte escaped that is not a letter, a digit or an underscore.
// The driver picks an INSERT apart with regular expressions, which must find nothing inside a name.
func QuoteOpaque(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		switch {
		case c == '_', '0' <= c && c <= '9', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
			b.WriteByte(c)
		default:
			fmt.Fprintf(&b, `\x%02X`, c)
		}
	}
	return "`" + b.String() + "`"
}

// List joins the SQL of some items with commas.
func List[T any](items []T, sql func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = sql(item)
	}
	return strings.Join(texts, ", ")
}

// Tuple is List in parentheses.
func Tuple[T any](items []T, sql func(T) string) string { return "(" + List(items, sql) + ")" }
