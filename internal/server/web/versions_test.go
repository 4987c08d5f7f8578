package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestVersionHistory(t *testing.T) {
	june := func(day int) time.Time { return time.Date(2024, 6, day, 0, 0, 0, 0, time.UTC) }
	load := func(day int, worker, body string) run.Record {
		return run.Record{
			ID: fmt.Sprint(worker, day), Time: june(day), Attributes: map[string]string{"worker": worker, "pool": "eu"},
			Injected: []run.Injection{{Name: "deploy", Body: body}},
		}
	}
	s := apptest.New(t)
	// The runs come first, so that their verdicts are replaced and the old rows have not merged away.
	s.PostRuns(
		load(2, "a", "one"), load(11, "a", "one"), load(19, "a", "one"),
		load(12, "b", "one"), load(13, "b", "two"), load(11, "c", "two"), load(14, "d", "a <local> edit"),
	)
	s.PostVersion("deploy", "v1", "2024-06-01T00:00:00Z", "one")
	s.PostVersion("deploy", "v1.1", "2024-06-05T00:00:00Z", "---\ndescription: reworded\n---\none")
	s.PostVersion("deploy", "v2", "2024-06-10T00:00:00Z", "two")
	s.Must(http.MethodPost, "/api/v1/skills/deploy/versions", map[string]string{"version": "v3", "published_at": "2024-06-15T00:00:00Z", "body_sha256": skill.Sum("three")})
	s.Settle()

	seen := "seen:" + skill.Sum("a <local> edit")[:12]
	var history api.VersionHistory
	s.GetJSON("/api/v1/skills/deploy/versions?from=2024-06-10", &history)
	var got []string
	for _, v := range history.All() {
		got = append(got, fmt.Sprintf("%s %s day %d, %d runs, current %t", v.Label, v.Origin, v.PublishedAt.Day(), v.Runs, v.Current))
	}
	if diff := cmp.Diff([]string{
		"v3 api day 15, 0 runs, current true", seen + " observed day 14, 1 runs, current false", "v2 api day 10, 2 runs, current false",
		"v1.1 api day 5, 3 runs, current false", "v1 api day 1, 0 runs, current false",
	}, got); diff != "" {
		t.Error(diff)
	}

	for by, want := range map[string]api.Holdouts{
		"": {Attribute: "worker", Values: 4, Stale: 2, Behind: 1, Rows: []api.Holdout{
			{Value: "a", Version: "v1.1", Runs: 2, Since: june(10), Last: june(19), Behind: true},
			{Value: "b", Version: "v1.1", Runs: 1, Since: june(10), Last: june(12)},
		}},
		"pool": {Attribute: "pool", Values: 1, Stale: 1, Behind: 1, Rows: []api.Holdout{
			{Value: "eu", Version: "v1.1", Runs: 3, Since: june(10), Last: june(19), Behind: true},
		}},
	} {
		var got api.Holdouts
		s.GetJSON("/api/v1/skills/deploy/holdouts?by="+by, &got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(by, diff)
		}
	}

	for path, want := range map[string]string{
		"/skills/deploy/versions":        "9 days",
		"/skills/deploy/diff?b=v1.1":     "3 lines added, 0 removed",
		"/skills/deploy/diff?a=v1&b=v2":  "1 line added, 1 removed",
		"/skills/deploy/diff?b=v1":       "this is the first version",
		"/skills/deploy/diff?b=" + seen:  "&lt;local&gt;",
		"/skills/deploy/diff":            "a text is not known",
		"/skills/deploy/diff?a=v0&b=v1":  "Not Found",
		"/skills/unheard-of/versions":    "skilltriage sync",
		"/api/v1/skills/nobody/versions": `"versions":[],"observed":[]`,
	} {
		if reply := s.Do(http.MethodGet, path, nil); !strings.Contains(reply.Body, want) {
			t.Errorf("%s lacks %q: %d %s", path, want, reply.Status, reply.Body)
		}
	}
}
