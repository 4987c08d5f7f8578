package main

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// released has a folder for each released schema, with a data folder and a backup that keepRelease wrote. None may change.
const released = "testdata/released"

// atRelease stops the clock, so that nothing in a fixture expires.
func atRelease(c *app.Config) {
	c.Now = func() time.Time { return time.Date(2024, 6, 14, 0, 0, 0, 0, time.UTC) }
}

func inFolder(dir string) func(*app.Config) {
	return func(c *app.Config) { c.ClickHouse, c.Data = "", dir }
}

const keptRuns = `
{"run_id":"failed","session_id":"s","ts":"2024-06-13T10:00:00Z","request":"ship the hotfix","response":"Shipped.","attributes":{"worker":"w-7"},
 "skills_injected":[{"name":"ship","body":"Run make preflight."}],
 "tool_calls":[{"i":14,"name":"bash","command":"make preflight","exit":2,"ms":51200,"output":"replica lag"},{"i":16,"command":"./deploy.sh","exit":0}]}
{"run_id":"stale","ts":"2024-06-13T11:00:00Z","skills_injected":[{"name":"ship","body":"Deploy."}],"tool_calls":[{"command":"./deploy.sh","exit":0}]}
{"run_id":"missed","ts":"2024-06-13T12:00:00Z","request":"release it","skill_selection":{"candidates":["ship"],"selected":[]},"tool_calls":[]}
{"run_id":"deleted","ts":"2024-06-13T13:00:00Z"}`

const keptRules = `rules: [{id: preflight, quote: make preflight, require: {command: make preflight}, before: {command: ./deploy.sh}}]`

func keptSpan(id, attributes string) string {
	return `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"` + keptTrace + `","spanId":"` + id + `",
		"startTimeUnixNano":"1718287200000000000","attributes":[` + attributes + `]}]}]}]}`
}

const keptTrace = "0af7651916cd43dd8448eb211c80319c"

func stringAttribute(key, value string) string {
	return fmt.Sprintf(`{"key":%q,"value":{"stringValue":%q}}`, key, value)
}

// keepRelease writes the fixture of the present schema, unless it has one.
func keepRelease(t *testing.T) {
	data := t.TempDir()
	s := apptest.New(t, atRelease, inFolder(data))
	dir := fixtureOf(t, s)
	if err := os.Mkdir(dir, 0o750); err != nil {
		t.Fatal(err)
	}
	s.PostVersion("ship", "v1", "2024-05-01T00:00:00Z", "Deploy.")
	s.PostVersion("ship", "v2", "2024-06-01T00:00:00Z", "Run make preflight.")
	s.PutRules("ship", keptRules)
	s.PostRuns(keptRuns)
	s.Must(http.MethodDelete, "/api/v1/runs/deleted", nil)
	s.Must(http.MethodPost, "/api/v1/labels", `{"skill":"ship","request":"release it","wanted":true}`)
	s.Must(http.MethodPost, "/api/v1/reports", `{"run_id":"failed","note":"It took the site down."}`)
	s.Must(http.MethodPost, "/v1/traces", keptSpan("0000000000000001", stringAttribute("gen_ai.operation.name", "invoke_agent")))
	s.Settle()
	s.Must(http.MethodPost, "/postmortems", url.Values{"view": {"/"}, "title": {"The hotfix"}, "run": {"failed"}})
	if _, err := outputOf(t, "backup", filepath.Join(dir, "backup.zst"), "--server", s.URL); err != nil {
		t.Fatal(err)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	tar(t, "-czf", filepath.Join(dir, "data.tar.gz"), "--owner=0", "--group=0", "--numeric-owner", "-C", data, "tables")
}

func fixtureOf(t *testing.T, s *apptest.Server) string {
	schema, err := s.DB.SchemaVersion(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(released, fmt.Sprint("schema-", schema))
}

func tar(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "tar", args...).CombinedOutput(); err != nil {
		t.Fatalf("tar: %v: %s", err, out)
	}
}

func TestReleasedDataOpens(t *testing.T) {
	if *update {
		keepRelease(t)
	}
	if _, err := os.Stat(fixtureOf(t, apptest.New(t))); err != nil {
		t.Fatalf("this schema has no fixture yet, so run this test with -update: %v", err)
	}
	fixtures, _ := filepath.Glob(filepath.Join(released, "*"))
	for _, dir := range fixtures {
		t.Run(filepath.Base(dir)+" as a folder", func(t *testing.T) {
			data := t.TempDir()
			tar(t, "-xzf", filepath.Join(dir, "data.tar.gz"), "-C", data)
			wantKeptData(t, apptest.New(t, atRelease, inFolder(data)))
		})
		t.Run(filepath.Base(dir)+" as a backup", func(t *testing.T) {
			s := apptest.New(t, atRelease)
			if _, err := outputOf(t, "restore", filepath.Join(dir, "backup.zst"), "--server", s.URL); err != nil {
				t.Fatal(err)
			}
			wantKeptData(t, s)
		})
	}
}

func wantKeptData(t *testing.T, s *apptest.Server) {
	want := func(path string, parts ...string) {
		t.Helper()
		body := s.Get(path)
		for _, part := range parts {
			if !strings.Contains(body, part) {
				t.Errorf("%s lacks %s:\n%.1500s", path, part, body)
			}
		}
	}
	s.Settle()
	want("/api/v1/status", `"runs":4`)
	want("/api/v1/buckets", `"ran_and_failed":1`, `"loaded_stale":1`, `"never_loaded":1`)
	want("/api/v1/runs?attr.worker=w-7&reported=true&q=preflight", `"run_id":"failed"`)
	want("/api/v1/runs/failed", `"request":"ship the hotfix"`, `"response":"Shipped."`, `"output":"replica lag"`,
		`"i":14,"name":"bash","command":"make preflight","exit":2,"ms":51200`, "It took the site down.")
	want("/api/v1/skills/ship/rules", `"id":"preflight"`)
	want("/skills/ship/diff?a=v1&b=v2", "Deploy", "preflight")
	want(regexp.MustCompile(`/postmortems/\w{8,}`).FindString(s.Get("/postmortems"))+"/markdown", "The hotfix", "exited 2 at call 14")

	// What was stored still takes part in what comes later.
	s.PostRuns(keptRuns)
	want("/api/v1/status", `"runs":4`)
	s.Must(http.MethodPost, "/v1/traces", keptSpan("0000000000000002",
		stringAttribute("gen_ai.operation.name", "execute_tool")+","+stringAttribute("gen_ai.tool.name", "lookup")))
	want("/api/v1/runs/"+keptTrace, `"name":"lookup"`)
	s.PutRules("ship", `rules: [{id: deploy, require: {command: ./deploy.sh}}]`)
	want("/api/v1/buckets", `"ran_and_failed":0`, `"never_loaded":1`)
}
