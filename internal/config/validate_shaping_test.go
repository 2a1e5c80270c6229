package config

import (
	"regexp"
	"strings"
	"testing"
)

func TestShapingThatCannotWorkIsRefused(t *testing.T) {
	add := func(columns ...Column) func(*Pipeline) {
		return func(p *Pipeline) { p.Columns = append(p.Columns, columns...) }
	}
	query := func(parent Parent) func(*Pipeline) {
		return func(p *Pipeline) {
			parent.Bind = map[string]string{"v": "count() && more"}
			if parent.SQL == "" {
				parent.Bind["v"] = "id"
			}
			p.Dataset.Parameters, p.Parents = map[string]*string{"v": nil}, []Parent{parent}
		}
	}
	for _, c := range []struct {
		change      func(*Pipeline)
		at, pattern string
	}{
		{add(Column{Name: "login", Path: "user.login", Type: "String"}), "", ""},
		{add(Column{Name: "user", Type: "String"}), "column.2", `plain value that column "email" hashes`},
		{add(Column{Name: "raw", Path: "@this", Type: "String"}), "column.2", "plain value"},
		{add(Column{Name: "raw", Path: "user|@pretty", Type: "String"}), "column.2", "plain value"},
		{add(Column{Name: "some", Path: "{id,user.email}", Type: "String"}), "column.2", "plain value"},
		{add(Column{Name: "some", Path: "{id,user.login}", Type: "String"}), "", ""},
		{add(Column{Name: "copy", Path: "$.user.email", Type: "String"}), "column.2", "plain value"},
		{add(Column{Name: "page", Path: "@this", From: FromPage, Type: "String"}), "column.2", "plain value"},
		{add(Column{Name: "first", Path: "0.user", From: FromPage, Type: "String"}), "column.2", "plain value"},
		{add(Column{Name: "first", Path: "0.id", From: FromPage, Type: "String"}), "", ""},
		{add(Column{Name: "to", Path: "to.0", Type: "String"}, Column{Name: "h", Path: "to.#.mail", Type: "String", Hash: SHA256}),
			"column.2", "plain value"},
		{func(p *Pipeline) {
			p.Dataset.Format, p.Dataset.RecordsPath = XML, "l.r"
			add(Column{Name: "own", Path: "user.email._own_text", Type: "String"})(p)
		}, "column.2", "plain value"},
		{add(Column{Name: "total", From: FromPage, Type: "String"}), "", ""},
		{func(p *Pipeline) {
			p.Explode = "order.lines"
			add(Column{Name: "order", From: FromParent, Type: "String"})(p)
		}, "column.2", "plain value"},
		{add(Column{Name: "h", Type: "FixedString(32)", Hash: SHA256}), "column.2.type", "64 hex digits"},
		{add(Column{Name: "h", Type: "String", Hash: SHA256, Value: new("x")}), "column.2.hash", "does nothing"},
		{add(Column{Name: "n", Type: "Int8", SQL: "id", Path: "id"}), "column.2.path", "does nothing in a column with sql"},
		{add(Column{Name: "n", Type: "Int8", SQL: " "}), "column.2.sql", "empty"},
		{add(Column{Name: "k", Type: "String", From: FromKey}), "column.2.from", `records_path in ".\*"`},
		{add(Column{Name: "a", Type: "Int8", RenamedFrom: "a"}), "column.2.renamed_from", "own name"},
		{add(Column{Name: "a", Type: "Int8", RenamedFrom: "z"}, Column{Name: "b", Type: "Int8", RenamedFrom: "z"}),
			"column.3.renamed_from", "only one can"},
		{add(Column{Name: "a", Type: "Int8", RenamedFrom: "z"}, Column{Name: "b", Type: "Int8", RenamedFrom: "a"}),
			"column.3.renamed_from", "one column at a time"},
		{func(p *Pipeline) { p.Columns[0].SQL, p.Key = "1", []string{"id"} }, "key.0", "computed by ClickHouse"},
		{func(p *Pipeline) { p.Columns[0].SQL, p.Mode, p.Key, p.LatestBy = "1", Upsert, []string{"email"}, "id" },
			"latest_by", "computed by ClickHouse"},
		{func(p *Pipeline) { p.Columns = []Column{{Name: "n", Type: "Int8", SQL: "1"}} }, "column.0.sql", "No column reads"},
		{func(p *Pipeline) { p.Key, p.Infer = []string{"n"}, &Infer{Exclude: []string{"n"}} }, "infer.exclude.0", "key needs"},
		{func(p *Pipeline) { p.Columns[1].Path, p.Infer = "[first,last]", &Infer{} }, "column.1.path", "cannot tell which"},
		{query(Parent{SQL: "/* ids */ (WITH 1 AS n SELECT n)"}), "", ""},
		{query(Parent{}), "parent.0", "set dataset, or sql"},
		{query(Parent{SQL: "SELECT 1", Dataset: Dataset{Format: JSON}}), "parent.0.sql", "not from both"},
		{query(Parent{SQL: "-- SELECT\nDROP TABLE t"}), "parent.0.sql", "Only a query that reads"},
		{query(Parent{SQL: "SELECT '{{region}}'"}), "parent.0.sql", "placeholder"},
	} {
		p := Pipeline{Table: "t", Columns: []Column{
			{Name: "id", Type: "Int64"}, {Name: "email", Path: "user.email", Type: "String", Hash: SHA256},
		}}
		c.change(&p)
		problems := p.Validate()
		if c.at == "" && len(problems) == 0 {
			continue
		}
		isWanted := len(problems) == 1 && strings.Join(problems[0].At, ".") == c.at
		if !isWanted || !regexp.MustCompile(c.pattern).MatchString(problems[0].Text) {
			t.Errorf("want one problem at %q that matches %q, got %+v", c.at, c.pattern, problems)
		}
	}
}
