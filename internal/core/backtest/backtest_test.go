package backtest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/backtest"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

func day(n int) time.Time { return time.Date(2024, 6, n, 0, 0, 0, 0, time.UTC) }

// ran returns a run of the lines, of which those that start with a space fail.
func ran(id string, loaded bool, lines ...string) triage.Input {
	r := &run.Record{ID: id, Time: day(10), Injected: []run.Injection{}, Calls: []run.Call{}}
	if loaded {
		r.Injected = []run.Injection{{Name: "ship"}}
	}
	for i, line := range lines {
		r.Calls = append(r.Calls, run.Call{I: i + 1, Command: line, Exit: new(len(line) - len(strings.TrimSpace(line)))})
	}
	return triage.Input{Run: r}
}

func report(t *testing.T, rules string, cases ...triage.Input) *backtest.Report {
	t.Helper()
	draft, err := rule.Parse([]byte("rules: [" + rules + "]"))
	if err != nil {
		t.Fatal(err)
	}
	history := skill.NewHistory([]skill.Version{skill.NewVersion("ship", "1", day(1), "Check first. Be brief."), skill.NewVersion("ship", "2", day(2), "Check first.")})
	test := backtest.New(triage.NewCatalog([]triage.Skill{{Name: "ship", History: history}}), "ship", "", draft)
	for _, c := range cases {
		test.Try(c)
	}
	return test.Report()
}

func TestRun(t *testing.T) {
	r := report(t, "{id: a, quote: check first, require: {command: check}, before: {command: act}}",
		ran("obeys", true, "check", "act"), ran("skips", true, "act"), ran("skips too", true, "act"),
		ran("idles", true), ran("unloaded", false, "act"), ran("unrelated", false, "react"))
	wantBuckets := []backtest.BucketCount{{triage.NeverLoaded, 0, 1}, {triage.Disregarded, 0, 2}, {triage.Followed, 0, 1}, {triage.Unchecked, 4, 1}}
	if diff := cmp.Diff(wantBuckets, r.Buckets); diff != "" || r.Runs != 5 || r.Changed() != 4 || r.Warnings != nil {
		t.Errorf("%d runs, %d changed, warnings %v, %s", r.Runs, r.Changed(), r.Warnings, diff)
	}
	var got []string
	for _, c := range r.Changes {
		got = append(got, fmt.Sprintf("%d %s>%s %s", c.Runs, c.From.Bucket, c.To.Cause, c.Examples[0].RunID))
	}
	for _, s := range r.Rules[0].Results {
		got = append(got, fmt.Sprintf("%d %s: %s", s.Runs, s.Result, s.Examples[0].Text))
	}
	want := []string{
		"2 unchecked>skipped skips", "1 unchecked> obeys", "1 >not_selected unloaded",
		"1 met: check passed at call 1, before act ran at call 2.",
		"3 skipped: act ran at call 1 without check before it.",
		"1 not_applicable: the run did not get to act.",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWarnings(t *testing.T) {
	c := ran("r", true, "check")
	c.Run.TextExpired = true
	for keys, want := range map[string]string{
		"quote: never said, require: {command: check}":            "No version contains the quote “never said”",
		"quote: be brief, require: {command: check}":              "The latest version does not contain the quote",
		"require: [{command: check}, {command: chekc}]":           "require: {command: chekc} never matched",
		"require: {command: check}, since: {write: src/**}":       "since: {write: src/**} never matched",
		"require: {command: check}, when: {attr.project: absent}": "when holds in none",
		"require: {command: check}, fails_if: FAIL":               "lost their text",
	} {
		if got := report(t, "{id: a, "+keys+"}", c).Warnings; len(got) != 1 || !strings.Contains(got[0].Text, want) {
			t.Errorf("%s: got %v, want %s", keys, got, want)
		}
	}
}

func TestCommands(t *testing.T) {
	r := report(t, "",
		ran("1", true, "cd x && CI=1 timeout 9 make -j4 test", "make test", "bash ops/deploy.sh prod v1", "git commit -m fix", "$EDITOR x", "ls"),
		ran("2", true, " make test", " npm run lint | tail", "python -m pytest tests/a.py"),
		ran("3", false, "make test"))
	want := []backtest.Command{{"make test", 2, 2, 1}, {"./deploy.sh prod", 1, 1, 0}, {"git commit", 1, 1, 0}, {"npm run lint", 1, 0, 0}, {"pytest", 1, 1, 0}}
	if diff := cmp.Diff(want, r.Commands); diff != "" || r.Loaded != 2 {
		t.Errorf("of %d runs: %s", r.Loaded, diff)
	}
}
