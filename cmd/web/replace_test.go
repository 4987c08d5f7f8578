package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestTheOwnerPutsABlankedRunRight(t *testing.T) {
	s := apptest.New(t, func(c *app.Config) { c.Access.Token, c.Access.IngestToken = "all", "worker" })
	asWorker := []string{"Authorization", "Bearer worker"}
	copyOf := func(revision, request string) string {
		return `{"run_id":"a","ts":1718272800,"revision":` + revision + `,"request":"` + request + `"}` + "\n"
	}
	wantRequest := func(request string) {
		t.Helper()
		if got := s.Get("/api/v1/runs/a"); !strings.Contains(got, `"request":"`+request+`"`) {
			t.Errorf("want the request %q in %s", request, got)
		}
	}
	s.Must(http.MethodPost, "/api/v1/runs", copyOf("9223372036854775807", "blank"), asWorker...)

	reply := s.Must(http.MethodPost, "/api/v1/runs", `{"run_id":"b","ts":1718272800}`+"\n\n"+copyOf("5", "real"), asWorker...)
	if want := `"outdated":[{"line":3,"run_id":"a","revision":5,"stored_revision":9223372036854775807}]`; !strings.Contains(reply, want) {
		t.Errorf("got %s, want %s in it", reply, want)
	}
	if reply := s.Do(http.MethodPost, "/api/v1/runs?replace=true", copyOf("5", "real"), asWorker...); reply.Status != http.StatusForbidden {
		t.Errorf("a worker's replacement got %d", reply.Status)
	}
	file := filepath.Join(t.TempDir(), "runs.jsonl")
	if err := os.WriteFile(file, []byte(copyOf("4", "early")+copyOf("5", "real")+copyOf("3", "earliest")), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := outputOf(t, "import", file, "--server", s.URL, "--token=all")
	if err != nil || !strings.Contains(out, "Imported 0 runs from 1 file. Not stored: 1 run with a lower revision") || !strings.Contains(out, "runs.jsonl:2: run a") {
		t.Errorf("got %v:\n%s", err, out)
	}
	wantRequest("blank")

	out, err = outputOf(t, "import", file, "--replace", "--server", s.URL, "--token=all")
	if err != nil || !strings.Contains(out, "Imported 1 run") {
		t.Errorf("got %v:\n%s", err, out)
	}
	wantRequest("real")

	// Among the copies of one request the highest revision still wins, and senders can go on from it.
	s.Must(http.MethodPost, "/api/v1/runs?replace=true", copyOf("2", "second")+copyOf("1", "first"))
	wantRequest("second")
	s.Must(http.MethodPost, "/api/v1/runs", copyOf("3", "third"), asWorker...)
	wantRequest("third")
}
