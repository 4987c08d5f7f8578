package app_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestMetricsCountWritesRepairsAndRestarts(t *testing.T) {
	const record = `{"run_id":"a","ts":"2024-06-13T10:00:00Z","skills_injected":[{"name":"ship"},{"name":"test"}]}`
	data := t.TempDir()
	s := apptest.New(t, func(c *app.Config) { c.ClickHouse, c.Data = "", data })
	want := func(lines ...string) {
		t.Helper()
		for _, line := range lines {
			await(t, s, http.MethodGet, "/metrics", nil, http.StatusOK, "\nskilltriage_"+line+"\n")
		}
	}
	s.PostRuns(record)
	want(`inserted_rows_total{table="verdicts"} 2`, `insert_duration_seconds_count{table="runs"} 1`,
		"sweeps_total 1", "repairs_total 0", "engine_restarts_total 0")
	if strings.Contains(s.Get("/metrics"), "\nskilltriage_writer_wait_seconds_count 0\n") {
		t.Error("no write's wait was counted")
	}

	killEngine(data)
	if reply := s.Do(http.MethodPost, "/api/v1/runs", record); reply.Status != http.StatusServiceUnavailable {
		t.Fatalf("with the engine gone: %d %s", reply.Status, reply.Body)
	}
	await(t, s, http.MethodPost, "/api/v1/runs", record, http.StatusOK, "")
	want("engine_restarts_total 1")
	if strings.Contains(s.Get("/metrics"), "\nskilltriage_repairs_total 0\n") {
		t.Error("the repair after the failed write was not counted")
	}
}
