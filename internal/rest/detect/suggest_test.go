package detect

import (
	"net/url"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

func FuzzSuggestionsAreValid(f *testing.F) {
	f.Add([]byte(`{"data":[{"id":1}],"links":{"next":{"href":"?a"}},"meta":{"total":{"value":3}},"has_more":true}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		if !jsonpath.Valid(body) {
			return
		}
		dataset := config.Dataset{RecordsPath: FindRecords(body, false)}
		first := FirstPage{RequestURL: new(url.URL), Hints: ReadHints(Surroundings{Envelope: body}), Records: 1, FirstRecord: body}
		for _, rule := range Suggest(first) {
			dataset.Pagination = &rule
			if problems := dataset.Validate(); problems != nil {
				t.Errorf("%+v is not valid: %v", rule, problems)
			}
		}
	})
}

func FuzzFoundPathsAreValid(f *testing.F) {
	f.Add([]byte(`{"columns":[{"name":"a"},{"name":"b"}],"rows":[[1,2]]}`))
	f.Add([]byte(`{"a.b":{"2024-01-01":{"v":1},"2024-01-02":{"v":2}}}`))
	f.Add([]byte(`[["a","b"],[1,2]]`))
	f.Fuzz(func(t *testing.T, body []byte) {
		if !jsonpath.Valid(body) {
			return
		}
		records := FindAnyRecords(body, false)
		for _, path := range []string{records, FindHeader(body, records), FindWrappedRecords(body, false)} {
			if _, err := jsonpath.Parse(path); err != nil {
				t.Errorf("%s gives %q: %v", body, path, err)
			}
		}
	})
}
