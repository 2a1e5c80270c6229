package paging

import (
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/rest/request"
)

// FuzzCountIn requires that advancing a position change its count and nothing else.
func FuzzCountIn(f *testing.F) {
	f.Add("http://h/?limit=5&offset=10&a", "")
	f.Add("", `"20"`)
	f.Fuzz(func(t *testing.T, link, value string) {
		var rule Rule
		rule.Param = "offset"
		count, found := rule.CountIn(request.Position{Link: link, Value: value})
		if !found || count.number.value > 1<<60 {
			return
		}
		want := count
		want.number.value++
		if got, _ := rule.CountIn(count.After(1)); got != want {
			t.Errorf("%+v is followed by %+v", count, got)
		}
	})
}
