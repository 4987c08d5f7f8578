package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestSourcesCountEachRunOnceAndNameWhatIsMissing(t *testing.T) {
	s := apptest.New(t)
	if got := s.Get("/api/v1/sources"); got != `{"sources":[]}` {
		t.Errorf("with no runs: %s", got)
	}
	const bot = `"ts":1718289667,"attributes":{"runtime":"bot"}`
	s.PostRuns(`{"run_id":"a",` + bot + `}`)
	s.Must(http.MethodPost, "/api/v1/runs", strings.Join([]string{
		`{"run_id":"a",` + bot + `,"skill_selection":{"selected":[]},"skills_injected":[{"name":"x","version":"1"}],"tool_calls":[{"command":"ls"}]}`,
		`{"run_id":"b",` + bot + `,"source":"eval","skill_selection":{"candidates":[],"selected":[]},"skills_injected":[]}`,
		`{"run_id":"c"}`, `{"run_id":"d"}`,
	}, "\n"))

	var got struct{ Sources []api.Runtime }
	s.GetJSON("/api/v1/sources", &got)
	with := func(counts ...int64) map[run.Field]int64 {
		return map[run.Field]int64{"skill_selection": counts[0], "candidates": counts[1], "skills_injected": counts[2],
			"body_or_version": counts[3], "tool_calls": counts[4], "exit_codes": counts[5]}
	}
	want := []api.Runtime{
		{Name: "bot", Runs: 2, EvalRuns: 1, With: with(2, 1, 2, 2, 1, 0), Rejections: []api.Rejection{},
			Gaps: []api.Gap{{Field: "candidates", Runs: 1}, {Field: "tool_calls", Runs: 1}, {Field: "exit_codes", Runs: 1}}},
		{With: with(0, 0, 0, 0, 0, 0), Gaps: []api.Gap{}, Rejected: 2, Rejections: []api.Rejection{{Reason: "ts: required", Count: 2}}},
	}
	if diff := cmp.Diff(want, got.Sources, cmpopts.IgnoreTypes(time.Time{}), cmpopts.IgnoreFields(api.Gap{}, "Fix")); diff != "" {
		t.Fatal(diff)
	}
	if r := got.Sources[0]; time.Since(r.LastSeen) > 2*time.Hour || !strings.Contains(r.Gaps[2].Fix, "process.exit.code") {
		t.Errorf("last seen %v, with the fix %q", r.LastSeen, r.Gaps[2].Fix)
	}
}

func TestShellCallsWithoutCommandsAreAGap(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(`{"run_id":"a","ts":1718289667,"skill_selection":{"candidates":[],"selected":[]},"skills_injected":[],` +
		`"tool_calls":[{"name":"bash","exit":2}]}`)

	var got struct{ Sources []api.Runtime }
	s.GetJSON("/api/v1/sources", &got)
	want := []api.Gap{{Field: "tool_calls", Runs: 1}}
	if diff := cmp.Diff(want, got.Sources[0].Gaps, cmpopts.IgnoreFields(api.Gap{}, "Fix", "LastSeen")); diff != "" {
		t.Error(diff)
	}
}

func TestSourcesPageSaysWhenTheServerSamples(t *testing.T) {
	if page := apptest.New(t).Get("/sources"); strings.Contains(page, "--sample") {
		t.Error("a server that keeps everything speaks of sampling")
	}
	s := apptest.New(t, func(c *app.Config) { c.Sample = 0.007 })
	if page := s.Get("/sources"); !strings.Contains(page, "keeps 0.7% of production sessions") {
		t.Errorf("the page does not give the share:\n%s", page)
	}
}
