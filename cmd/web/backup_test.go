package main

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestBackupOfTheEmbeddedEngineRestoresIntoAServer(t *testing.T) {
	p := startProcess(t, t.TempDir())
	p.insist(http.MethodPost, "/api/v1/runs", batchOfRuns(0)+`{"run_id":"odd \\ \"id\"\t日本","ts":1718272800.5,"request":"a\u0000b\nc","response":"",
		"skills_injected":[{"name":"ship","body":"Ship.","tokens":3}],"tool_calls":[{"command":"ls","output":"\\N"}]}`)
	p.insist(http.MethodPut, "/api/v1/skills/ship/rules", shipRules)
	p.insist(http.MethodPost, "/api/v1/skills/ship/versions", `{"version":"1","published_at":1700000000,"body":"Ship it."}`)
	p.insist(http.MethodPost, "/api/v1/labels", `{"skill":"other","request":"ship it","wanted":true}`)
	p.insist(http.MethodPost, "/api/v1/reports", `{"run_id":"b0-1","note":"slow"}`)
	p.call(http.MethodDelete, "/api/v1/runs/b0-2", "")
	p.insist(http.MethodGet, "/api/v1/status", "")

	file := filepath.Join(t.TempDir(), "backup.zst")
	if _, err := outputOf(t, "backup", file, "--server", p.url); err != nil {
		t.Fatal(err)
	}
	s := apptest.New(t)
	restore := func(file string) error {
		_, err := outputOf(t, "restore", file, "--server", s.URL)
		return err
	}
	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, bad := range [][]byte{whole[:len(whole)-20], []byte("not a backup"), nil} {
		if err := os.WriteFile(file+".bad", bad, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := restore(file + ".bad"); err == nil || !strings.Contains(err.Error(), "cannot restore") {
			t.Errorf("a bad file of %d bytes gave %v", len(bad), err)
		}
	}
	if err := restore(file); err != nil {
		t.Fatal(err)
	}
	if err := restore(file); err == nil || !strings.Contains(err.Error(), "has data") {
		t.Errorf("restoring twice gave %v", err)
	}

	tables, err := s.DB.Tables(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range append(tables, clickhouse.Table{Name: "verdict_hours", Merges: true}, clickhouse.Table{Name: "run_hours", Merges: true}) {
		if table.Name == "checkpoints" || table.Name == "registries" {
			continue
		}
		sql := `SELECT formatRow('TSV', *) AS row FROM ` + table.Name + map[bool]string{true: " FINAL"}[table.Merges] + ` ORDER BY row`
		got, err := clickhouse.Column[string](t.Context(), s.DB, sql, nil)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(p.column(sql), got); diff != "" {
			t.Errorf("%s (-original +restored):\n%s", table.Name, diff)
		}
	}
	s.PostRuns(batchOfRuns(0))
	p.awaitErasing()
	if got, want := s.Get("/api/v1/status"), p.insist(http.MethodGet, "/api/v1/status", ""); got != want {
		t.Errorf("after a resend the status is %s, want %s", got, want)
	}
}

func TestBackupDuringIngestIsWhole(t *testing.T) {
	p := startProcess(t, t.TempDir())
	p.insist(http.MethodPut, "/api/v1/skills/ship/rules", shipRules)
	file := filepath.Join(t.TempDir(), "backup.zst")
	sendUntilRefused(p, new(atomic.Int64), func() {
		if _, err := outputOf(t, "backup", file, "--server", p.url); err != nil {
			t.Error(err)
		}
		_ = p.end(syscall.SIGTERM)
	})
	s := apptest.New(t)
	if _, err := outputOf(t, "restore", file, "--server", s.URL); err != nil {
		t.Fatal(err)
	}
	var runs, texts uint64
	var verdicts, indexed int64
	err := s.DB.Get(t.Context(), `SELECT count(), countIf(run_id IN (SELECT run_id FROM texts)),
		assumeNotNull((SELECT sum(n) FROM verdict_hours)), assumeNotNull((SELECT sum(n) FROM run_hours)) FROM runs FINAL`, nil, &runs, &texts, &verdicts, &indexed)
	if err != nil {
		t.Fatal(err)
	}
	if runs < 10*runsPerBatch || verdicts != int64(runs) || indexed != int64(runs) || texts < 10*runsPerBatch {
		t.Errorf("%d runs have %d texts, %d verdicts and %d index entries", runs, texts, verdicts, indexed)
	}
}

func TestRefusedRestoreOfALargeFileSaysWhy(t *testing.T) {
	s := apptest.New(t, func(c *app.Config) { c.Access.Token, c.Access.ReadToken = "all", "read" })
	file := filepath.Join(t.TempDir(), "large.zst")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(file, 1<<30); err != nil {
		t.Fatal(err)
	}
	refused := func(token, want string) {
		t.Helper()
		// The answer races with the upload, so one try proves little.
		for range 5 {
			if _, err := outputOf(t, "restore", file, "--server", s.URL, "--token="+token); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q in it", err, want)
				return
			}
		}
	}
	refused("", "wants a valid token")
	refused("read", "can only read")
	refused("all", "not a file that `skilltriage backup` wrote")
	s.PostRuns(batchOfRuns(0))
	refused("all", "has data")
}

func TestBackupNamesTheTargetThatItCannotWrite(t *testing.T) {
	s := apptest.New(t)
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("folder", 0o700), os.WriteFile("file", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for target, cause := range map[string]string{
		"missing/a.zst": "there is no folder missing",
		"missing/":      "there is no folder missing",
		"folder":        "it is a folder, so name a file in it",
		"folder/":       "it is a folder, so name a file in it",
		"file/a.zst":    "not a directory",
	} {
		want := "cannot write " + target + ": " + cause
		if _, err := outputOf(t, "backup", target, "--server", s.URL); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
