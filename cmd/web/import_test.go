package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/runtimes"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

const (
	claudeProjects = "testdata/claude-code"
	claudeSession  = claudeProjects + "/shop/s1.jsonl"
)

func runWithInput(ctx context.Context, stdin io.Reader, args ...string) (stdout, stderr string, err error) {
	var out, log bytes.Buffer
	err = execute(ctx, args, streams{stdin, &out, &log})
	return out.String(), log.String(), err
}

func storedRuns(server *apptest.Server) int {
	var status struct{ Runs int }
	server.GetJSON("/api/v1/status", &status)
	return status.Runs
}

// This is the recipe of docs/importing.md.
func TestImportClaudeCode(t *testing.T) {
	server := apptest.New(t)
	server.PostVersion("deploy-release", "v7", "2026-06-01T00:00:00Z", "---\nname: deploy-release\n---\n\nTo ship $ARGUMENTS, run `make preflight` first.\n")
	server.PutRules("deploy-release", "rules:\n- {id: preflight, quote: run `make preflight`, require: {command: make preflight}, before: {command: ./deploy.sh prod}}")
	var after [2]string
	for i := range after {
		out, _, err := runWithInput(t.Context(), nil, "import", claudeProjects, "--server", server.URL)
		if want := "Imported 2 runs with 4 tool calls from 2 files.\n  Claude Code transcript: 2 runs in 2 files\n"; err != nil || out != want {
			t.Fatalf("got %q, %v", out, err)
		}
		server.Settle()
		after[i] = fmt.Sprint(storedRuns(server), server.Get("/api/v1/buckets"), server.Get("/api/v1/runs"))
	}
	if after[0] != after[1] {
		t.Errorf("the second import changed\n%s\nto\n%s", after[0], after[1])
	}
	// The second turn has the skill only as a carried, filled-in template, and its preflight was a subagent's in the first.
	var found struct {
		Runs []struct {
			ID string `json:"run_id"`
		}
	}
	server.GetJSON("/api/v1/runs?version=v7&bucket=ran_and_failed&cause=carried_on", &found)
	if got := fmt.Sprint(found.Runs); got != "[{u9}]" {
		t.Errorf("runs of v7 that carried on: %s", got)
	}
}

// madeUpHome gives the test an empty home folder, and no variable that leads a runtime's logs or skills out of it.
func madeUpHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	unset := source.Home{Getenv: func(name string) string {
		t.Setenv(name, "")
		return ""
	}}
	runtimes.Logs(unset)
	runtimes.Skills(unset)
	return home
}

func TestImportAllFindsTheLogsThatExist(t *testing.T) {
	if err := os.CopyFS(filepath.Join(madeUpHome(t), ".claude", "projects"), os.DirFS(claudeProjects)); err != nil {
		t.Fatal(err)
	}
	_, log, err := runWithInput(t.Context(), nil, "import", "--all", "--print")
	if want := "Printed 2 runs with 4 tool calls from 2 files.\n  Claude Code transcript: 2 runs in 2 files\n"; err != nil || log != want {
		t.Errorf("got %q, %v", log, err)
	}
}

// Cursor records no results, so it can show that a step was taken or skipped, but never that a check passed.
func TestCursorDecidesOnlyWhatItRecords(t *testing.T) {
	server := apptest.New(t)
	server.PostVersion("deploy", "v1", "2026-01-01T00:00:00Z", "Run `make check` first.")
	for _, c := range []struct{ rule, first, want string }{
		{"require", "make check", "{unknown no_exit}"},
		{"step", "make check", "{followed }"},
		{"require", "ls", "{loaded_disregarded skipped}"},
	} {
		server.PutRules("deploy", "rules: [{id: a, "+c.rule+": {command: make check}, before: {command: ./deploy.sh}}]")
		transcript := fmt.Sprintf(`{"role":"user","message":{"content":"%s %s"}}
{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Read","input":{"path":"/app/.cursor/skills/deploy/SKILL.md"}},`+
			`{"type":"tool_use","name":"Shell","input":{"command":%[2]q}},{"type":"tool_use","name":"Shell","input":{"command":"./deploy.sh"}}]}}
{"type":"turn_ended","status":"success"}`, c.rule, c.first)
		if _, _, err := runWithInput(t.Context(), strings.NewReader(transcript), "import", "--server", server.URL); err != nil {
			t.Fatal(err)
		}
		var found struct {
			Runs []struct {
				Verdicts []struct{ Bucket, Cause string }
			}
		}
		server.GetJSON("/api/v1/runs", &found)
		if got := fmt.Sprint(found.Runs[0].Verdicts); got != "["+c.want+"]" {
			t.Errorf("%s, after %s: got %s, want %s", c.rule, c.first, got, c.want)
		}
	}
}

func TestImportNeedsTheToken(t *testing.T) {
	server := apptest.New(t, func(c *app.Config) { c.Access.Token = "a-token-long-enough-to-pass" })
	if _, _, err := runWithInput(t.Context(), nil, "import", claudeSession, "--server", server.URL); err == nil || !strings.Contains(err.Error(), "--token") {
		t.Errorf("without the token: %v", err)
	}
	t.Setenv("SKILLTRIAGE_TOKEN", server.Config.Access.Token)
	if _, _, err := runWithInput(t.Context(), nil, "import", claudeSession, "--server", server.URL); err != nil || storedRuns(server) != 2 {
		t.Errorf("with the token: %v", err)
	}
}

func TestImportsRejectionsReachTheSourcesPage(t *testing.T) {
	server := apptest.New(t)
	records := `{"run_id":"a","ts":1718289667,"attributes":{"runtime":"shipbot"}}
{"run_id":"b","attributes":{"runtime":"shipbot"}}
{"run_id":"c","attributes":{"runtime":"shipbot"}}`
	if _, _, err := runWithInput(t.Context(), strings.NewReader(records), "import", "--server", server.URL); err == nil {
		t.Error("the import passed")
	}
	var got struct {
		Sources []struct {
			Runtime        string
			Runs, Rejected int
			Rejections     []struct{ Reason string }
		}
	}
	server.GetJSON("/api/v1/sources", &got)
	if text := fmt.Sprint(got.Sources); !strings.HasPrefix(text, "[{shipbot 1 2 [{ts") {
		t.Errorf("sources: %s", text)
	}
}

func TestImportPrintsCompressedStandardInput(t *testing.T) {
	var zipped bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	fmt.Fprint(zip, "{\"run_id\":\"a\",\"ts\":1718289667}\n{\"run_id\":\"b\",\"ts\":\"soon\"}\n")
	_ = zip.Close()
	out, log, err := runWithInput(t.Context(), &zipped, "import", "--print", "--source", "eval")
	if diff := cmp.Diff(`{"run_id":"a","ts":"2024-06-13T14:41:07Z","source":"eval"}`+"\n", out); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(log, "standard input:2: ts") || err == nil || err.Error() != "1 record rejected" {
		t.Errorf("got %v and\n%s", err, log)
	}
}

func hookEvent(t *testing.T, transcript string) io.Reader {
	t.Helper()
	event, err := json.Marshal(map[string]string{"hook_event_name": "Stop", "transcript_path": transcript})
	if err != nil {
		t.Fatal(err)
	}
	return bytes.NewReader(event)
}

func TestHookSendsTheTranscript(t *testing.T) {
	server := apptest.New(t)
	out, log, err := runWithInput(t.Context(), hookEvent(t, claudeSession), "hook", "--server", server.URL, "--timeout", "1m")
	if out+log != "" || err != nil || storedRuns(server) != 2 {
		t.Errorf("got %q, %v and %d runs", out+log, err, storedRuns(server))
	}
}

func TestHookWaitsForALogThatCopilotHasYetToWrite(t *testing.T) {
	server := apptest.New(t)
	path := filepath.Join(t.TempDir(), "events.jsonl")
	event := fmt.Sprintf(`{"transcriptPath":%q,"timestamp":%d}`, path, time.Now().UnixMilli())
	const events = `{"type":"session.start","id":"e0","timestamp":"2026-01-05T10:00:00Z","data":{"sessionId":"s1","copilotVersion":"1.0.102"}}
{"type":"user.message","id":"e1","timestamp":"2026-01-05T10:00:01Z","data":{"content":"Ship it."}}
{"type":"assistant.message","id":"e2","timestamp":"2026-01-05T10:00:02Z","data":{"content":"Done."}}
`
	written := make(chan error)
	time.AfterFunc(100*time.Millisecond, func() { written <- os.WriteFile(path, []byte(events), 0o600) })
	_, log, err := runWithInput(t.Context(), strings.NewReader(event), "hook", "--server", server.URL, "--timeout", "1m", "--verbose")
	if err := errors.Join(err, <-written); err != nil || storedRuns(server) != 1 {
		t.Errorf("got %q, %v and %d runs", log, err, storedRuns(server))
	}
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic(errors.New("broken")) }

func TestHookIsSilentWhateverHappens(t *testing.T) {
	over := make(chan struct{})
	stalled := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-over }))
	defer stalled.Close()
	defer close(over)
	dead := httptest.NewServer(nil)
	dead.Close()
	silent, neverWritten := io.Pipe()
	defer neverWritten.Close()
	for name, c := range map[string]struct {
		stdin io.Reader
		flag  string
	}{
		"stalled server": {hookEvent(t, claudeSession), "--server=" + stalled.URL},
		"dead server":    {hookEvent(t, claudeSession), ""},
		"bad address":    {hookEvent(t, claudeSession), "--server=::"},
		"bad flag":       {hookEvent(t, claudeSession), "--nonsense"},
		"no file":        {hookEvent(t, filepath.Join(os.DevNull, "gone")), ""},
		"not JSON":       {strings.NewReader("oops"), ""},
		"silent input":   {silent, ""},
		"panic":          {panickingReader{}, ""},
	} {
		args := append([]string{"hook", "--timeout=100ms", "--server=" + dead.URL}, strings.Fields(c.flag)...)
		if out, log, err := runWithInput(t.Context(), c.stdin, args...); out+log != "" || err != nil {
			t.Errorf("%s: got %q, %v", name, out+log, err)
		}
	}
	if _, log, _ := runWithInput(t.Context(), hookEvent(t, claudeSession), "hook", "--verbose", "--timeout=1m", "--server="+dead.URL); !strings.Contains(log, "no server answers") {
		t.Errorf("--verbose said %q", log)
	}
}

func TestImportCountsOnlyTheRunsThatWereStored(t *testing.T) {
	server := apptest.New(t, func(c *app.Config) { c.Sample = 0.5 })
	const gone = `{"run_id":"gone","ts":1718289667,"source":"eval","revision":%d}` + "\n"
	server.PostRuns(fmt.Sprintf(gone, 1))
	server.Must(http.MethodDelete, "/api/v1/runs/gone", nil)
	// Each run comes twice, the second time as a better copy.
	var records strings.Builder
	for revision := 1; revision <= 2; revision++ {
		fmt.Fprintf(&records, gone, revision)
		for i := range 40 {
			fmt.Fprintf(&records, `{"run_id":"r%d","ts":1718289667,"revision":%d}`+"\n", i, revision)
		}
	}
	out, _, err := runWithInput(t.Context(), strings.NewReader(records.String()), "import", "--server", server.URL)
	stored := storedRuns(server)
	want := fmt.Sprintf("Imported %d runs from 1 file. Not stored: %d runs left out by the server's sampling, 1 run deleted earlier.\n", stored, 40-stored)
	if err != nil || !strings.HasPrefix(out, want) {
		t.Errorf("got %q, %v, want %q first", out, err, want)
	}
}
