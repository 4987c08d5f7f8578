package query

import (
	"net/url"
	"testing"

	"github.com/skilltriage/skilltriage/internal/api"
)

func TestRollupServesOnlyWhatItCanCount(t *testing.T) {
	for query, want := range map[string]string{
		"skill=a&bucket=failed&rule=r&result=met&reported=true": "verdict_hours",
		"from=2024-06-13&tz=America/New_York":                   "verdict_hours",
		"from=2024-06-13T14:41":                                 "verdicts",
		"tz=Asia/Kolkata":                                       "verdicts",
		"tz=Australia/Lord_Howe":                                "verdicts",
		"attr.model=m":                                          "verdicts",
		"with=b":                                                "verdicts",
		"listed=b":                                              "verdicts",
	} {
		q, _ := url.ParseQuery(query)
		f, err := api.ParseFilter(q)
		if got := new(Service).verdictHours(f).table; err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", query, got, err, want)
		}
	}
}
