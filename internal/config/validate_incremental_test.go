package config

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func incrementalPipeline(i Incremental) Pipeline {
	p := Pipeline{Table: "t", Mode: Append, Incremental: &i, Columns: []Column{{Name: "at", Type: "DateTime"}}}
	p.Dataset = Dataset{Service: Service{BaseURL: "https://api.example.com"}, Parameters: map[string]*string{}}
	p.Dataset.Query = map[string]string{}
	for _, name := range []string{i.Parameter, i.EndParameter} {
		if name != "" {
			p.Dataset.Parameters[name], p.Dataset.Query[name] = nil, "{{"+name+"}}"
		}
	}
	return p
}

func TestIncrementalSettingsThatGoTogether(t *testing.T) {
	const moment = "2024-01-01T00:00:00Z"
	windows := func(initial, step, end string) Incremental {
		return Incremental{Column: "at", Parameter: "from", EndParameter: "to", Initial: initial, Step: step, End: end}
	}
	for _, c := range []struct {
		Incremental
		want string
	}{
		{Incremental{TokenPath: "next", Parameter: "sync"}, ""},
		{Incremental{Column: "at", Initial: moment, Order: NewestFirst}, ""},
		{windows(moment, "7d", ""), ""},
		{Incremental{Column: "at", Parameter: "from", Initial: moment, Lookback: "3d"}, ""},
		{Incremental{Column: "at", Parameter: "from", Initial: moment, Lookback: "1mo"}, `days such as "7d"`},
		{windows("2024-01-01", "1mo", EndInclusive), ""},
		{windows("2024-01-01", "24h", ""), `end = "inclusive"`},
		{windows(moment, "1w", ""), `months such as "1mo"`},
		{windows(moment, "0d", ""), "at least a second"},
		{Incremental{TokenPath: "next"}, "Set parameter"},
		{Incremental{TokenPath: "next", Parameter: "sync", Column: "at"}, "column does not apply"},
		{Incremental{Column: "at", Parameter: "from", Initial: moment, MaxRecords: 50}, "applies to windows"},
		{Incremental{Column: "at", Parameter: "from", Initial: moment, End: EndExclusive}, "applies to windows"},
		{Incremental{Column: "at", Parameter: "from", Initial: moment, ExpiredWhen: []Condition{{Status: 410}}}, "Only a token"},
	} {
		err := Err(incrementalPipeline(c.Incremental).Validate())
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v, want %q", c.Incremental, err, c.want)
		}
	}
}

func TestCommitEveryNeedsAModeThatKnowsItsRows(t *testing.T) {
	p := incrementalPipeline(Incremental{})
	p.Incremental, p.CommitEvery = nil, time.Minute
	if err := Err(p.Validate()); !strings.Contains(fmt.Sprint(err), "must know the rows") {
		t.Errorf("with no key, got %v", err)
	}
	p.Key = []string{"at"}
	if err := Err(p.Validate()); err != nil {
		t.Errorf("with a key, got %v", err)
	}
}
