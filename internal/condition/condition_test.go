package condition

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

func compile(t *testing.T, settings config.Condition, xml bool) *Condition {
	t.Helper()
	c, err := Compile(settings, xml)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAConditionOnARecord(t *testing.T) {
	for _, c := range []struct {
		settings config.Condition
		// Each is the JSON text of a value, or "" for a missing one.
		met, unmet, incomparable []string
	}{
		{config.Condition{Is: config.IsMissing}, []string{"", "null"}, []string{`""`, "0"}, nil},
		{config.Condition{Is: config.IsPresent}, []string{`""`, "false"}, []string{"", "null"}, nil},
		{config.Condition{Is: config.IsEmpty}, []string{`""`, "null", "[ ]", "{}"}, []string{"", "0", "[0]"}, nil},
		{config.Condition{Equals: new("7")}, []string{"7", `"7"`}, []string{"", "7.0", "70"}, nil},
		{config.Condition{Contains: new("é/l")}, []string{`"café/latte"`, `"\u00e9\/l"`, `{"a":["\u00e9\/l"]}`}, []string{"", "null", `"É/L"`}, nil},
		{config.Condition{Contains: new("ul")}, []string{`"null"`}, []string{"null"}, nil},
		{
			config.Condition{GreaterThan: new("9007199254740992")}, []string{"9007199254740993", `"9007199254740992.001"`, "1e30"},
			[]string{"", "null", `""`, "9007199254740992", "9007199254740992.0", "-1"}, []string{`"junk"`, "true", "[1]", `"2024-01-01"`},
		},
		{config.Condition{GreaterThan: new("1"), LessThan: new("10.5")}, []string{"2", `" 10 "`}, []string{"1", "10.50", "100"}, nil},
		{
			config.Condition{LessThan: new("2024-01-31")}, []string{`"2024-01-31T00:59:59+01:00"`, `"Tue, 30 Jan 2024 10:00:00 GMT"`},
			[]string{`"2024-01-30T23:00:00-01:00"`, `"2024-01-31 00:00:00.001"`}, []string{"1706659199", `"soon"`},
		},
	} {
		c.settings.Path = "v"
		condition := compile(t, c.settings, false)
		check := func(values []string, want bool, wantErr error) {
			for _, value := range values {
				if met, err := condition.MetByValue([]byte(value)); met != want || !errors.Is(err, wantErr) {
					t.Errorf("%s, for %s: got %v, %v", condition, value, met, err)
				}
			}
		}
		check(c.met, true, nil)
		check(c.unmet, false, nil)
		check(c.incomparable, false, ErrIncomparable)
	}
}

func TestAnXMLElementIsTestedByItsText(t *testing.T) {
	c := compile(t, config.Condition{Path: "price", GreaterThan: new("5")}, true)
	if met, err := c.MetByValue([]byte(`{"_attrs":{"unit":"EUR"},"_text":"12"}`)); !met || err != nil {
		t.Errorf("got %v, %v", met, err)
	}
}

func TestAConditionOnAResponse(t *testing.T) {
	disabled := config.Condition{Status: 400, Path: "@this", Contains: new("not enabled")}
	for _, c := range []struct {
		settings config.Condition
		status   int
		body     string
		want     bool
	}{
		{config.Condition{Status: 404}, 404, "", true},
		{disabled, 400, "Feature not enabled", true},
		{disabled, 400, `{"message":"not\u0020enabled"}`, true},
		{disabled, 403, "Feature not enabled", false},
		{disabled, 400, "Bad request", false},
		{config.Condition{Path: "@this", Equals: new("OK")}, 200, "OK\n", true},
		{config.Condition{Path: "@this", Equals: new("OK")}, 200, `"OK"`, true},
		{config.Condition{Path: "code", Contains: new("OK")}, 200, "OK", false},
		{config.Condition{Path: "header:X-Left", LessThan: new("10")}, 200, "", true},
		{config.Condition{Path: "n", LessThan: new("10")}, 200, `{"n":"few"}`, false},
	} {
		r := Response{Status: c.status, Header: http.Header{"X-Left": {"9"}}, Body: []byte(c.body)}
		r.Document, _ = jsonpath.Walk(r.Body, jsonpath.Layout{})
		if condition := compile(t, c.settings, false); condition.MetByResponse(r) != c.want {
			t.Errorf("%s, for %d %q: want %v", condition, c.status, c.body, c.want)
		}
	}
}

func TestNumbersCompareExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() (string, *big.Rat) {
		text := fmt.Sprint(9223372036854775805+random.Uint64N(5), []string{"", ".0", ".000000001", "0e-1"}[random.IntN(4)])
		exact, _ := new(big.Rat).SetString(text)
		return text, exact
	}
	for range 500 {
		value, exactValue := number()
		limit, exactLimit := number()
		met, err := compile(t, config.Condition{Path: "@this", LessThan: &limit}, false).MetByValue([]byte(value))
		if err != nil || met != (exactValue.Cmp(exactLimit) < 0) {
			t.Fatalf("%s < %s gives %v, %v", value, limit, met, err)
		}
	}
}
