package web_test

import (
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// sendPadded says something of the skill ship by every way in, with spaces around its name.
func sendPadded(s *apptest.Server) {
	s.PostVersion(" ship ", " v1 ", "2024-06-01T00:00:00Z", "Run make preflight.")
	s.PutRules("ship\u00a0", preflightRules)
	s.PostRuns(
		`{"run_id":"skipped","ts":"2024-06-13T10:00:00Z","skills_injected":[{"name":" ship","version":"v1"}],
			"tool_calls":[{"name":"Skill","skill":" ship "},{"command":"./deploy.sh prod","exit":0}]}`,
		`{"run_id":"labelled","ts":"2024-06-13T11:00:00Z","request":"release it","skill_selection":{"candidates":["ship "],"selected":[]},"tool_calls":[]}`,
		`{"run_id":"reported","ts":"2024-06-13T12:00:00Z","skill_selection":{"candidates":["ship"],"selected":[]},"tool_calls":[]}`)
	s.Must(http.MethodPost, "/api/v1/labels", `{"skill":"\tship","request":"release it","wanted":true}`)
	s.Must(http.MethodPost, "/api/v1/reports", `{"run_id":"reported","skill":" ship "}`)
}

func wantOneSkill(t *testing.T, s *apptest.Server) {
	t.Helper()
	s.Settle()
	wantWords(t, s.Get("/api/v1/buckets?skill=%20ship%20"), `"loaded_disregarded":1`, `"never_loaded":2`)
	wantWords(t, s.Get("/api/v1/skills/ship/versions"), `"version":"v1"`)
	if diff := cmp.Diff([]string{"skipped"}, listedIDs(s, "/api/v1/runs?version=v1%20&loaded=true")); diff != "" {
		t.Error(diff)
	}
	wantWords(t, s.Get("/skills/%20ship%20"), "preflight")
	var linked []string
	for _, page := range []string{"/", "/runs", "/runs/skipped", "/runs/reported"} {
		for _, link := range regexp.MustCompile(`href="/skills/([^"/?#]*)`).FindAllStringSubmatch(s.Get(page), -1) {
			name, _ := url.PathUnescape(link[1])
			linked = append(linked, name)
		}
	}
	if diff := cmp.Diff([]string{"ship"}, slices.Compact(slices.Sorted(slices.Values(linked)))); diff != "" {
		t.Errorf("the skills that pages link to (-want +got):\n%s", diff)
	}
}

func TestSpacesAroundANameMeanNothing(t *testing.T) {
	s := apptest.New(t)
	sendPadded(s)
	wantOneSkill(t, s)
}

// The backup is of schema 8, whose server was sent the same as in sendPadded and kept the spaces.
func TestStoredNamesLoseTheirSpaces(t *testing.T) {
	backup, err := os.ReadFile("testdata/padded-names.zst")
	if err != nil {
		t.Fatal(err)
	}
	s := apptest.New(t, func(c *app.Config) { c.Now = func() time.Time { return time.Date(2024, 6, 14, 0, 0, 0, 0, time.UTC) } })
	s.Must(http.MethodPost, "/api/v1/restore", backup)
	wantOneSkill(t, s)
	s.Restart()
	wantOneSkill(t, s)
}
