package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
	"github.com/skilltriage/skilltriage/internal/testkit/chtest"
)

func TestTwoServersOnOneDatabaseCountNothingTwice(t *testing.T) {
	t.Parallel()
	flag := "--clickhouse=" + chtest.DSN(t)
	wantStandby := func(p *process) {
		t.Helper()
		status, header, reply := p.call(http.MethodPost, "/api/v1/runs", batchOfRuns(0))
		health, _, _ := p.call(http.MethodGet, "/healthz", "")
		active, _, _ := p.call(http.MethodGet, "/healthz/active", "")
		if status != http.StatusServiceUnavailable || header.Get("Retry-After") == "" || health != http.StatusOK || active != http.StatusServiceUnavailable {
			t.Fatalf("a standby answered %d %s, and its health is %d and %d", status, reply, health, active)
		}
	}
	var next atomic.Int64
	wantEachOnce := func(p *process, when string) {
		t.Helper()
		for batch := range int(next.Load()) {
			p.insist(http.MethodPost, "/api/v1/runs", batchOfRuns(batch))
		}
		runs := next.Load() * runsPerBatch
		got := p.insist(http.MethodGet, "/api/v1/status", "") + p.insist(http.MethodGet, "/api/v1/buckets", "")
		if !strings.Contains(got, fmt.Sprintf(`"runs":%d,`, runs)) || !strings.Contains(got, fmt.Sprintf(`"loaded_disregarded":%d,`, runs)) {
			t.Fatalf("%s, %d runs are counted as %s", when, runs, got)
		}
	}
	first, second := startProcess(t, "", flag), startProcess(t, "", flag)
	first.insist(http.MethodPut, "/api/v1/skills/ship/rules", shipRules)
	wantStandby(second)
	sendUntilRefused(first, &next, func() { _ = first.end(syscall.SIGTERM) })
	wantEachOnce(second, "after a rolling restart")

	// The second hangs in the middle of its writes, and goes on once the third has done them too.
	third := startProcess(t, "", flag)
	wantStandby(third)
	sendUntilRefused(second, &next, func() {
		_ = second.cmd.Process.Signal(syscall.SIGSTOP)
		defer func() { _ = second.cmd.Process.Signal(syscall.SIGCONT) }()
		third.insist(http.MethodGet, "/healthz/active", "")
		wantEachOnce(third, "during a stall")
	})
	wantEachOnce(third, "after a stall")
	_ = third.end(syscall.SIGTERM)
	wantEachOnce(second, "once the stalled server is back in charge")
}

func TestNoSecondServerWritesToAnEmbeddedEngine(t *testing.T) {
	p := startProcess(t, t.TempDir())
	dsn, err := os.ReadFile(filepath.Join(p.data, engine.DSNFile))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	err = execute(ctx, []string{"serve", "--listen=127.0.0.1:0", "--grpc-listen=", "--clickhouse", strings.TrimSpace(string(dsn))}, streams{nil, t.Output(), t.Output()})
	if err == nil || !strings.Contains(err.Error(), "embeds its engine") {
		t.Errorf("got %v", err)
	}
}
