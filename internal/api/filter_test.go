package api

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"
)

func parseQuery(t *testing.T, query string) (Filter, error) {
	t.Helper()
	q, err := url.ParseQuery(query)
	if err != nil {
		t.Fatal(err)
	}
	return ParseFilter(q)
}

func TestFilterReadsAndWritesQueryStrings(t *testing.T) {
	const everything = "activation=counted&attr.a+b=x%26y&attr.none=&bucket=failed&cause=outranked&compliance=miss&listed=l&loaded=true" +
		"&name_only=n&q=make+preflight&range=7d&reported=true&result=met&rival=r&rule=id&skill=team%2Fdeploy&source=all&stale=true" +
		"&tz=Asia%2FKolkata&version=1.2.0%2Bbuild&via=user&with=w"
	for query, want := range map[string]string{
		everything:                                   everything,
		"skill=&bucket=&from=&reported=&page=2":      "",
		"source=production&range=30d&tz=UTC&stale=0": "",
		"from=2024-06-13&range=7d":                   "from=2024-06-13T00%3A00%3A00Z",
		"from=2024-06-13&tz=Europe/Berlin":           "from=2024-06-12T22%3A00%3A00Z&tz=Europe%2FBerlin",
		"to=2024-01-13T14:41&tz=Europe/Berlin":       "to=2024-01-13T13%3A41%3A00Z&tz=Europe%2FBerlin",
		"to=2024-06-13 14:41:07&tz=Europe/Berlin":    "to=2024-06-13T14%3A41%3A07Z&tz=Europe%2FBerlin",
		"to=2024-06-13T14:41:07+02:00":               "to=2024-06-13T12%3A41%3A07Z",
		"from=1718289667&to=1718289667123":           "from=2024-06-13T14%3A41%3A07Z&to=2024-06-13T14%3A41%3A07.123Z",
	} {
		f, err := parseQuery(t, query)
		if got := f.Values().Encode(); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", query, got, err, want)
		}
	}
}

func TestFilterNamesTheBadParameter(t *testing.T) {
	for query, name := range map[string]string{
		"bucket=broken": "bucket", "cause=luck": "cause", "source=staging": "source", "via=post": "via",
		"activation=most": "activation", "reported=maybe": "reported", "from=yesterday": "from", "to=2024-13-01": "to",
		"from=2024-06-02&to=2024-06-01": "to", "range=0d": "range", "range=1w": "range", "tz=Mars/Olympus": "tz", "tz=Local": "tz",
		"skill=%ff": "skill", "attr.model=%ff": "attr.model", "q=" + strings.Repeat("x", maxValueBytes+1): "q",
	} {
		_, err := parseQuery(t, query)
		if bad, ok := errors.AsType[*ParamError](err); !ok || bad.Name != name {
			t.Errorf("%.40s: got %v, want an error about %s", query, err, name)
		}
	}
}

func TestRelativeRangeBecomesAbsolute(t *testing.T) {
	f := Filter{}.OrDefaultRange().EndingAt(time.Date(2024, 6, 13, 14, 0, 0, 0, time.UTC))
	if got := f.Values().Encode(); got != "" {
		t.Errorf("the default range is written as %q", got)
	}
	if got, want := f.Absolute().Values().Encode(), "from=2024-05-14T15%3A00%3A00Z&to=2024-06-13T15%3A00%3A00Z"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
