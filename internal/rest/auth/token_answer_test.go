package auth

import (
	"strconv"
	"testing"

	"github.com/tidwall/gjson"
)

func FuzzAWholeExpiryLeavesTheAnswerValid(f *testing.F) {
	f.Add([]byte(`{"access_token":"t","expires_in":3600.0}`))
	f.Add([]byte(` { "expires\u005fin" : 3.6e3, "access_token":"t" }`))
	f.Fuzz(func(t *testing.T, body []byte) {
		if !gjson.ValidBytes(body) {
			return
		}
		got := withWholeExpiry(body)
		if !gjson.ValidBytes(got) || gjson.GetBytes(got, "access_token").Raw != gjson.GetBytes(body, "access_token").Raw {
			t.Fatalf("%s becomes %s", body, got)
		}
		expiry := gjson.GetBytes(got, "expires_in")
		if _, err := strconv.ParseInt(expiry.Raw, 10, 64); expiry.Type == gjson.Number && err != nil {
			t.Errorf("%s becomes %s", body, got)
		}
	})
}
