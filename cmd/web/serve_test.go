package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

// sendUntilRefused has four senders post batches until each meets a failure. It calls interrupt while they are at it.
func sendUntilRefused(p *process, next *atomic.Int64, interrupt func()) (acknowledged []int) {
	var mu sync.Mutex
	var senders sync.WaitGroup
	busy := make(chan struct{})
	for range 4 {
		senders.Go(func() {
			for {
				batch := int(next.Add(1) - 1)
				if status, _, _ := p.call(http.MethodPost, "/api/v1/runs", batchOfRuns(batch)); status != http.StatusOK {
					return
				}
				mu.Lock()
				acknowledged = append(acknowledged, batch)
				if len(acknowledged) == 10 {
					close(busy)
				}
				mu.Unlock()
			}
		})
	}
	<-busy
	interrupt()
	senders.Wait()
	return acknowledged
}

func TestKillDuringIngestLosesNothing(t *testing.T) {
	data := t.TempDir()
	p := startProcess(t, data)
	p.insist(http.MethodPut, "/api/v1/skills/ship/rules", shipRules)
	var next atomic.Int64
	var acknowledged []int
	for _, victim := range []string{"server", "engine", "both", "drain"} {
		acknowledged = append(acknowledged, sendUntilRefused(p, &next, func() {
			if victim == "engine" || victim == "both" {
				p.killEngine()
			}
			if victim == "server" || victim == "both" {
				_ = p.end(syscall.SIGKILL)
			}
			if victim == "drain" {
				if err := p.end(syscall.SIGTERM); err != nil {
					t.Errorf("shutdown: %v", err)
				}
			}
		})...)
		if victim != "engine" {
			p = startProcess(t, data)
		}
		// Any write waits for the repair.
		p.insist(http.MethodPost, "/api/v1/runs", batchOfRuns(acknowledged[0]))

		stored := p.column(`SELECT run_id FROM runs FINAL ORDER BY run_id`)
		for _, batch := range acknowledged {
			for i := range runsPerBatch {
				if _, found := slices.BinarySearch(stored, fmt.Sprintf("b%d-%d", batch, i)); !found {
					t.Fatalf("%s: acknowledged run b%d-%d is lost", victim, batch, i)
				}
			}
		}
		for _, table := range []string{"verdicts", "run_index", "run_keys"} {
			if got := p.column(`SELECT run_id FROM ` + table + ` FINAL ORDER BY run_id`); !slices.Equal(got, stored) {
				t.Fatalf("%s: %s has %d rows for %d runs", victim, table, len(got), len(stored))
			}
		}
	}

	batches := int(next.Load())
	for batch := range batches {
		p.insist(http.MethodPost, "/api/v1/runs", batchOfRuns(batch))
	}
	want := fmt.Sprint(batches * runsPerBatch)
	for _, rollup := range []string{"verdict_hours", "run_hours"} {
		if got := p.column(`SELECT toString(sum(n)) FROM ` + rollup)[0]; got != want {
			t.Errorf("after sending everything again %s counts %s runs, want %s", rollup, got, want)
		}
	}
}

func TestAcknowledgedSpansBecomeARunAfterAKill(t *testing.T) {
	p := startProcess(t, t.TempDir())
	const trace = "0123456789abcdef0123456789abcdef"
	p.insist(http.MethodPost, "/v1/traces", `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"`+trace+`","spanId":"0123456789abcdef",
		"name":"invoke_agent","startTimeUnixNano":"1718272800000000000","endTimeUnixNano":"1718272801000000000",
		"attributes":[{"key":"gen_ai.operation.name","value":{"stringValue":"invoke_agent"}}]}]}]}]}`)
	_ = p.end(syscall.SIGKILL)
	if status, _, reply := startProcess(t, p.data).call(http.MethodGet, "/api/v1/runs/"+trace, ""); status != http.StatusOK {
		t.Errorf("got %d %s", status, reply)
	}
}

func TestServerSaysSoWhileTheEngineIsAway(t *testing.T) {
	p := startProcess(t, t.TempDir())
	// With its script gone the engine cannot come back until the script does.
	script := filepath.Join(p.data, "start.sql")
	if err := os.Rename(script, script+".away"); err != nil {
		t.Fatal(err)
	}
	p.killEngine()
	for _, request := range [][2]string{{"POST", "/api/v1/runs"}, {"GET", "/healthz"}, {"GET", "/api/v1/status"}, {"GET", "/"}, {"GET", "/runs/a"}} {
		status, header, reply := p.call(request[0], request[1], map[string]string{"POST": batchOfRuns(0)}[request[0]])
		if status != http.StatusServiceUnavailable || header.Get("Retry-After") == "" || !strings.Contains(reply, "ClickHouse is not answering") {
			t.Errorf("%s: got %d with Retry-After %q: %.200s", request, status, header.Get("Retry-After"), reply)
		}
	}
	if err := os.Rename(script+".away", script); err != nil {
		t.Fatal(err)
	}
	p.insist(http.MethodPost, "/api/v1/runs", batchOfRuns(0))
}

func TestDataFolderIsPrivateAndHasOneUser(t *testing.T) {
	p := startProcess(t, filepath.Join(t.TempDir(), "data"))
	if info, err := os.Stat(filepath.Join(p.data, engine.DSNFile)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the DSN file: %v, %v", info, err)
	}
	if _, err := outputOf(t, "serve", "--listen=127.0.0.1:0", "--data", p.data); err == nil || !strings.Contains(err.Error(), "another skilltriage") {
		t.Errorf("a second server gave %v", err)
	}
}

func TestMissingEngineNamesTheWaysOut(t *testing.T) {
	t.Setenv("CHDB_LIB_PATH", "")
	t.Setenv("PATH", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	_, err := outputOf(t, "serve", "--listen=127.0.0.1:0", "--data", t.TempDir())
	for _, want := range []string{"install npm", "CHDB_LIB_PATH", "--clickhouse"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestStartUpLogSaysWhenTheServerSamples(t *testing.T) {
	config, err := app.Defaults()
	if err != nil {
		t.Fatal(err)
	}
	config.Sample, config.Data, config.Listen, config.GRPCListen = 0.1, t.TempDir(), "127.0.0.1:0", ""
	var log strings.Builder
	server, err := app.Start(t.Context(), config, slog.New(slog.NewTextHandler(&log, nil)), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	if err := server.Close(); err != nil || !strings.Contains(log.String(), "sample=0.1") {
		t.Errorf("got %v, and the log:\n%s", err, &log)
	}
}
