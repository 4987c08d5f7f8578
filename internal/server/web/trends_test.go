package web_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func trendRules(skill string) string {
	return "rules:\n  - {id: preflight, require: {command: make preflight}, before: {command: ship " + skill + "}}\n"
}

// neededRun is a run that needed the skill, loaded version 1 of it and followed it.
func neededRun(skill string, at time.Time) *run.Record {
	return &run.Record{
		ID: fmt.Sprint(skill, at.UnixMilli()), Time: at, Attributes: map[string]string{},
		Selection: &run.Selection{Candidates: []run.Candidate{{Name: skill}, {Name: "notes"}, {Name: "other"}}, Selected: []string{skill}},
		Injected:  []run.Injection{{Name: skill, Version: "1"}},
		Calls:     []run.Call{{I: 1, Name: "bash", Command: "make preflight", Exit: new(0)}, {I: 2, Name: "bash", Command: "ship " + skill, Exit: new(0)}},
	}
}

func loseTo(r *run.Record, rival string) {
	r.Selection.Selected, r.Injected = []string{rival}, []run.Injection{{Name: rival}}
}

func skipCheck(r *run.Record) { r.Calls = r.Calls[1:] }

func mayDay(day int) time.Time { return time.Date(2024, time.May, day, 0, 0, 0, 0, time.UTC) }

// plantedDrops has 24 runs a day of three skills through May. On the 16th one starts to lose to a rival, one gets a
// worse version, and one goes wrong on one model. The first also has an innocent release on the 12th that a third of
// the workers never pick up.
func plantedDrops(t *testing.T) *apptest.Server {
	s := apptest.New(t)
	released := map[string]int{"rivalled": 12, "edited": 16, "modelled": 25}
	var records []any
	for skill, release := range released {
		s.PostVersion(skill, "1", "2024-01-01T00:00:00Z", "one")
		s.PostVersion(skill, "2", mayDay(release).Format(time.RFC3339), "two")
		s.PutRules(skill, trendRules(skill))
		for day := 1; day <= 30; day++ {
			for hour := range 24 {
				r := neededRun(skill, mayDay(day).Add(time.Duration(hour)*time.Hour+time.Minute))
				r.Attributes["model"], r.Attributes["ticket"] = []string{"small", "large", "huge", "tiny"}[(hour/3+day)%4], r.ID
				if day >= release && (skill != "rivalled" || hour%3 != 0) {
					r.Injected[0].Version = "2"
				}
				switch after := day >= 16; {
				case hour == 22:
					loseTo(r, "other")
				case after && skill == "rivalled" && (hour+day)%4 == 0:
					loseTo(r, "notes")
				case hour == 23, after && skill == "edited" && (hour+day)%4 == 0, after && skill == "modelled" && r.Attributes["model"] == "small":
					skipCheck(r)
				}
				records = append(records, r)
			}
		}
	}
	s.PostRuns(records...)
	return s
}

func TestTrendsOfPlantedDrops(t *testing.T) {
	s := plantedDrops(t)
	for _, check := range []func(*testing.T, *apptest.Server){testChanges, testFindingLinks, testSplits, testCompare, testTrendPages, testAlertLinks} {
		check(t, s)
	}
}

// testAlertLinks restarts the server with a webhook, and follows the link of each drop that it posts.
func testAlertLinks(t *testing.T, s *apptest.Server) {
	texts := make(chan string, 10)
	slack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message struct{ Text string }
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
			t.Error(err)
		}
		if !strings.HasPrefix(message.Text, "New problem") {
			texts <- message.Text
		}
	}))
	defer slack.Close()
	s.Config.Alerts.AlertWebhook = slack.URL
	s.Restart()
	message := regexp.MustCompile(`^\w+: (\w+ fell from .*? May\.).*\n<` + regexp.QuoteMeta(s.URL) + `(/.*)\|`)
	for range 3 {
		select {
		case text := <-texts:
			if m := message.FindStringSubmatch(text); m == nil || !strings.Contains(s.Get(m[2]), m[1]) {
				t.Errorf("the link does not lead to the drop in %q", text)
			}
		case <-time.After(time.Minute):
			t.Fatal("a drop was not posted")
		}
	}
}

func testChanges(t *testing.T, s *apptest.Server) {
	const (
		edited   = "edited compliance 2024-05-16T00:00:00Z: version=2"
		modelled = "modelled compliance 2024-05-16T00:00:00Z: attr.model=small"
		rivalled = "rivalled activation 2024-05-16T00:00:00Z: rival=notes"
	)
	for params, want := range map[string][]string{
		"":                               {edited, modelled, rivalled},
		"limit=1":                        {edited},
		"skill=rivalled":                 {rivalled},
		"from=2024-05-16T10:30:00Z":      {edited, modelled, rivalled},
		"from=2024-05-17":                {edited, modelled, rivalled},
		"to=2024-05-16":                  nil,
		"source=eval":                    nil,
		"skill=modelled&attr.model=huge": nil,
		"bucket=never_loaded&cause=outranked&reported=true": {edited, modelled, rivalled},
		"skill=edited&tz=Asia/Kolkata":                      {strings.Replace(edited, "Z", "+05:30", 1)},
	} {
		var reply struct{ Changes []api.Change }
		s.GetJSON("/api/v1/changes?"+params, &reply)
		var got []string
		for _, c := range reply.Changes {
			line := fmt.Sprintf("%s %s %s:", c.Skill, c.Metric, c.At.Format(time.RFC3339))
			for _, suspect := range c.Suspects {
				line += " " + suspect.Kind + "=" + suspect.Value
			}
			got = append(got, line)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", params, diff)
		}
	}
}

// testFindingLinks follows each link that says how many runs it leads to.
func testFindingLinks(t *testing.T, s *apptest.Server) {
	links := regexp.MustCompile(`href="/runs\?([^"]*)">(\d+) (?:failing )?runs<`).FindAllStringSubmatch(s.Get("/changes"), -1)
	if len(links) != 5 {
		t.Errorf("%d counted links, want 5", len(links))
	}
	for _, link := range links {
		var series api.Series
		s.GetJSON("/api/v1/rates?"+html.UnescapeString(link[1]), &series)
		if got := fmt.Sprint(series.Total.Verdicts()); got != link[2] {
			t.Errorf("%s has %s runs, and its link says %s", link[1], got, link[2])
		}
	}
}

func testSplits(t *testing.T, s *apptest.Server) {
	var misses api.Misses
	s.GetJSON("/api/v1/rates/misses?skill=rivalled&from=2024-05-16&to=2024-05-17", &misses)
	if diff := cmp.Diff(api.Misses{
		api.Activation: {{Bucket: "never_loaded", Cause: "outranked", Rival: "notes", Runs: 6}, {Bucket: "never_loaded", Cause: "outranked", Rival: "other", Runs: 1}},
		api.Compliance: {{Bucket: "loaded_disregarded", Cause: "skipped", Runs: 1}},
	}, misses); diff != "" {
		t.Errorf("misses (-want +got):\n%s", diff)
	}

	var reply struct{ Versions []api.VersionRates }
	s.GetJSON("/api/v1/rates/versions?skill=edited&from=2024-05-15&to=2024-05-17", &reply)
	day := func(label string, day int, followed int64) api.VersionRates {
		return api.VersionRates{Version: label, First: mayDay(day), Last: mayDay(day).Add(23 * time.Hour), Rates: api.Rates{
			Activation: stats.Rate{K: 23, N: 24}, Compliance: stats.Rate{K: followed, N: 23}, NotJudged: stats.Rate{N: 24},
		}}
	}
	if diff := cmp.Diff([]api.VersionRates{day("2", 16, 16), day("1", 15, 22)}, reply.Versions); diff != "" {
		t.Errorf("versions (-want +got):\n%s", diff)
	}
}

func testCompare(t *testing.T, s *apptest.Server) {
	for params, want := range map[string]api.Trait{
		"skill=modelled&bucket=loaded_disregarded": {Kind: "attr.model", Value: "small"},
		"skill=edited&bucket=loaded_disregarded":   {Kind: "version", Value: "2"},
		"skill=rivalled&bucket=never_loaded":       {Kind: "with", Value: "notes"},
		"skill=edited&to=2024-05-16&cause=skipped": {},
		"skill=nobody": {},
	} {
		var contrast api.Contrast
		s.GetJSON("/api/v1/compare/traits?"+params, &contrast)
		var got api.Trait
		if len(contrast.Traits) > 0 && contrast.Traits[0].SetsApart {
			got = contrast.Traits[0].Trait
		}
		if got != want {
			t.Errorf("%s: %v sets the runs apart, want %v", params, got, want)
		}
	}
	for path, want := range map[string][2]stats.Reading{
		"versions?skill=edited&a=1&b=2":                                          {stats.Same, stats.Lower},
		"versions?skill=edited&a=2&b=1&bucket=followed":                          {stats.Same, stats.Higher},
		"versions?skill=edited&a=1&b=9":                                          {stats.TooFew, stats.TooFew},
		"periods?skill=rivalled&a_to=2024-05-16&b_from=2024-05-16":               {stats.Lower, stats.Same},
		"periods?skill=edited&a_to=2024-05-02&b_from=2024-05-02&b_to=2024-05-03": {stats.TooFew, stats.TooFew},
	} {
		var c api.Comparison
		s.GetJSON("/api/v1/compare/"+path, &c)
		if got := [2]stats.Reading{c.Measures[0].Difference.Reading, c.Measures[1].Difference.Reading}; got != want {
			t.Errorf("%s: %v, want %v", path, got, want)
		}
	}
}

func testTrendPages(t *testing.T, s *apptest.Server) {
	for path, want := range map[string]string{
		"/changes?skill=rivalled":                                   "Activation fell from 96% to 72% on 16 May.</strong> From then on notes won 85% of the misses.",
		"/changes?skill=edited":                                     `href="/skills/edited/diff?b=2"`,
		"/changes?to=2024-05-10":                                    "No rate moved",
		"/changes?skill=nobody":                                     "There are no rates to test",
		"/rates":                                                    "Rates by skill",
		"/rates?skill=rivalled&step=hour":                           "outranked by notes",
		"/rates?skill=edited&range=all&step=hour":                   "Compliance by day",
		"/rates?skill=nobody&range=all":                             "No rule was met or broken",
		"/rates?reported=true":                                      "do not apply here",
		"/compare?skill=modelled&bucket=loaded_disregarded":         "of these runs had model small",
		"/compare?skill=edited":                                     "B is worse",
		"/compare?skill=edited&from=2024-05-02T12:00&to=2024-05-03": "Too few runs to tell: 2 against 10 followed.",
		"/compare?from=1971-01-01&to=2099-01-01":                    "Pick a skill",
	} {
		if page := s.Get(path); !strings.Contains(page, want) {
			t.Errorf("%s lacks %q", path, want)
		}
	}
	for path, want := range map[string]string{
		"rates?step=month":                                  "step",
		"rates/versions":                                    "skill",
		"changes?limit=0":                                   "limit",
		"compare/versions?skill=edited":                     "a and b",
		"compare/versions?skill=edited&a=1":                 "parameter b",
		"compare/periods":                                   "a_from",
		"compare/periods?a_from=yesterday":                  "a_from",
		"compare/periods?b_from=2024-05-02&b_to=2024-05-01": "b_to",
	} {
		if reply := s.Do(http.MethodGet, "/api/v1/"+path, nil); reply.Status != http.StatusBadRequest || !strings.Contains(reply.Body, want) {
			t.Errorf("%s: %d %s", path, reply.Status, reply.Body)
		}
	}
}

func TestRatePeriodsFollowTheTimeZone(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("deploy", trendRules("deploy"))
	var records []any
	for _, first := range []time.Time{
		time.Date(2018, time.November, 2, 0, 0, 0, 0, time.UTC), time.Date(2024, time.October, 25, 0, 0, 0, 0, time.UTC),
	} {
		for quarter := range 4 * 24 * 5 {
			records = append(records, neededRun("deploy", first.Add(time.Duration(quarter)*15*time.Minute)))
		}
	}
	moved := neededRun("deploy", mayDay(1))
	s.PostRuns(append(records, moved)...)
	moved.Source = run.Eval
	s.PostRuns(moved)

	for _, c := range []struct {
		zone, step, from, to string
		want                 []string
	}{
		{"Europe/Berlin", "day", "2024-10-26", "2024-10-29", []string{"26 00:00+02:00 96", "27 00:00+02:00 100", "28 00:00+01:00 96"}},
		{"Europe/Berlin", "hour", "2024-10-27T01:00", "2024-10-27T03:00", []string{"27 01:00+02:00 4", "27 02:00+02:00 4", "27 02:00+01:00 4"}},
		{"Europe/Berlin", "week", "2024-10-26", "2024-10-29", []string{"21 00:00+02:00 196", "28 00:00+01:00 96"}},
		{"America/Sao_Paulo", "day", "2018-11-03", "2018-11-06", []string{"03 00:00-03:00 96", "04 01:00-02:00 92", "05 00:00-02:00 96"}},
		{"Asia/Kathmandu", "day", "2024-10-25T00:00:00Z", "2024-10-26T00:00:00Z", []string{"25 00:00+05:45 73", "26 00:00+05:45 23"}},
		{"Asia/Kolkata", "hour", "2024-10-25T00:00:00Z", "2024-10-25T02:00:00Z", []string{"25 05:00+05:30 2", "25 06:00+05:30 4", "25 07:00+05:30 2"}},
		{"UTC", "day", "2018-11-06", "2024-10-26", []string{"06 00:00+00:00 96", "25 00:00+00:00 96"}},
	} {
		var series api.Series
		s.GetJSON("/api/v1/rates?"+url.Values{"tz": {c.zone}, "step": {c.step}, "from": {c.from}, "to": {c.to}}.Encode(), &series)
		var got []string
		for _, p := range series.Points {
			got = append(got, fmt.Sprint(p.T.Format("02 15:04-07:00 "), p.Activation.N))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s by %s (-want +got):\n%s", c.zone, c.step, diff)
		}
	}
}

func TestVersionRatesGoByPublicationAndNotByFirstSight(t *testing.T) {
	s := apptest.New(t)
	s.PostVersion("ship", "old", "2024-05-01T00:00:00Z", "Deploy.")
	s.PostVersion("ship", "new", "2024-06-01T00:00:00Z", "Check, then deploy.")
	s.PostRuns(`{"run_id":"a","ts":"2024-06-10T10:00:00Z","skills_injected":[{"name":"ship","version":"new"}]}`,
		`{"run_id":"b","ts":"2024-06-11T10:00:00Z","skills_injected":[{"name":"ship","version":"old"}]}`)
	var got struct{ Versions []struct{ Version string } }
	s.GetJSON("/api/v1/rates/versions?skill=ship", &got)
	if len(got.Versions) != 2 || got.Versions[0].Version != "new" {
		t.Errorf("got %v, want new and then old", got.Versions)
	}
}
