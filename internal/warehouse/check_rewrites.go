package warehouse

import (
	"context"
	"fmt"
	"slices"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chsql"
)

// rewrittenColumns refuses a new hash or sql, or the end of a hash, that stored values cannot follow.
func (c rowCheck) rewrittenColumns(ctx context.Context) error {
	for _, name := range slices.Concat(c.change.Overwritten, c.change.Unhashed, c.change.Hashed) {
		harm := c.harmOfRewriting(name)
		if harm == "" {
			continue
		}
		filled, err := c.countFilled(ctx, name)
		if err != nil {
			return err
		}
		if filled > 0 {
			return fmt.Errorf("%d stored rows have a value in column %q, and %s. Put the column back as it was and "+
				"add one with another name, %s", filled, name, harm, c.startAgain)
		}
	}
	if err := c.unsortedObjects(ctx); err != nil {
		return err
	}
	return c.foreignHashes(ctx)
}

func (c rowCheck) harmOfRewriting(name string) string {
	switch {
	case slices.Contains(c.change.Overwritten, name):
		return "its sql would overwrite them"
	case slices.Contains(c.change.Unhashed, name):
		return "these are hashes, which cannot be turned back into the values"
	case !c.change.CanHash(name):
		return "as " + c.change.Stored(name).Type + " they have lost the source's spelling, on which a hash depends"
	}
	return ""
}

// unsortedObjects refuses to hash stored JSON text in which members may be out of order. A load sorts them first,
// which SQL cannot do, so one value would get two hashes.
func (c rowCheck) unsortedObjects(ctx context.Context) error {
	secondMember := chsql.QuoteString(`,"(?:[^"\\]|\\.)*":`)
	for _, name := range c.change.Hashed {
		text := "toString(" + chsql.QuoteIdent(name) + ")"
		rows, err := c.countWhere(ctx, fmt.Sprintf("%s AND match(%s, %s)", mayBeJSONSQL(text), text, secondMember))
		if err != nil {
			return err
		}
		if rows > 0 {
			return fmt.Errorf("%d stored rows have an object in column %q, whose members must be sorted for its hash, "+
				"and ClickHouse cannot do that. Drop the column in ClickHouse and run again, %s",
				rows, name, c.startAgain)
		}
	}
	return nil
}

// foreignHashes refuses to store hashes beside plain values that someone else stored, as in an imported table.
func (c rowCheck) foreignHashes(ctx context.Context) error {
	for _, name := range c.change.TakenAsHashed {
		isHash := fmt.Sprintf("match(toString(%s), '^[0-9a-f]{%d}$')", chsql.QuoteIdent(name), record.HashLength)
		plain, err := c.countWhere(ctx, isFilled(name)+" AND NOT "+isHash)
		if err != nil {
			return err
		}
		if plain > 0 {
			return fmt.Errorf("column %q has hash, and %d rows that pagehouse did not write have a plain value in it. "+
				"Run once without hash and then put it back, which hashes the stored values too, %s",
				name, plain, c.startAgain)
		}
	}
	return nil
}
