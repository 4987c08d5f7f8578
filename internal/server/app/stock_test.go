package app_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/demotest"
)

// startEngine starts an engine whose folder first gets the given files.
func startEngine(t *testing.T, config engine.Config, files map[string]string) *engine.Engine {
	t.Helper()
	var err error
	config.Dir, config.Log = t.TempDir(), slog.Default()
	config.Library, err = engine.Library(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		writeFile(t, filepath.Join(config.Dir, name), text)
	}
	e, err := engine.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// foreignServer starts an engine that has none of our settings, but the given ones of its own.
func foreignServer(t *testing.T, server, mergeTree, profile string) *engine.Engine {
	return startEngine(t, engine.Config{}, map[string]string{
		"config.d/own.xml": `<clickhouse><merge_tree replace="replace">` + mergeTree + `</merge_tree>` + server + `</clickhouse>`,
		"users.d/own.xml":  `<clickhouse><profiles replace="replace"><default>` + profile + `</default></profiles></clickhouse>`,
	})
}

func TestServersSettingsChangeNoAnswer(t *testing.T) {
	servers := map[string]string{
		"stock": foreignServer(t, "", "", "").DSN("triage"),
		"tuned for other work": foreignServer(t, `<timezone>Asia/Kathmandu</timezone>`,
			`<non_replicated_deduplication_window>1000</non_replicated_deduplication_window>`,
			`<deduplicate_insert>enable</deduplicate_insert><wait_for_async_insert>0</wait_for_async_insert>
			<prefer_column_name_to_alias>1</prefer_column_name_to_alias><data_type_default_nullable>1</data_type_default_nullable>
			<aggregate_functions_null_for_empty>1</aggregate_functions_null_for_empty><limit>2</limit>
			<lightweight_deletes_sync>0</lightweight_deletes_sync><date_time_output_format>unix_timestamp</date_time_output_format>`,
		).DSN("triage") + "?async_insert=1",
	}
	exercise := func(s *apptest.Server) {
		// Each report takes the verdict back and stores it anew, so the rollups get the same block time and again.
		s.PostRuns(`{"run_id":"again","ts":"2024-06-20T10:00:00Z","skills_injected":[{"name":"deploy-release"}]}`)
		for _, note := range []string{"first", "second", "third"} {
			var report struct{ ID string }
			decode(t, s.Must(http.MethodPost, "/api/v1/reports", map[string]string{"run_id": "again", "note": note}), &report)
			s.Must(http.MethodDelete, "/api/v1/runs/again/reports/"+report.ID, nil)
		}
		s.PostRuns(`{"run_id":"gone","ts":"2024-06-20T10:00:00Z","request":"hotfix","skills_injected":[{"name":"deploy-release"}]}`)
		s.Must(http.MethodDelete, "/api/v1/runs/gone", nil)
		s.Advance(time.Hour)
	}
	embedded := demotest.New(t)
	exercise(embedded)
	for name, dsn := range servers {
		t.Run(name, func(t *testing.T) {
			s := demotest.New(t, func(c *app.Config) { c.ClickHouse = dsn })
			exercise(s)
			wantSameAnswers(t, embedded, s)

			got, err := clickhouse.Column[string](t.Context(), s.DB, `
				SELECT concat(name, ' = ', value) FROM system.settings WHERE name IN ('deduplicate_insert', 'optimize_on_insert')
				UNION ALL SELECT concat(name, ' lacks a setting') FROM system.tables WHERE database = currentDatabase()
					AND endsWith(engine, 'MergeTree') AND engine_full NOT LIKE '%min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 2%'`, nil)
			// The second shows that the embedded engine's profile is not in force.
			if diff := cmp.Diff([]string{"deduplicate_insert = disable", "optimize_on_insert = 1"}, slices.Sorted(slices.Values(got))); err != nil || diff != "" {
				t.Error(err, diff)
			}

			restored := apptest.New(t)
			restored.Must(http.MethodPost, "/api/v1/restore", s.Get("/api/v1/backup"))
			const days = "/api/v1/rates?step=day"
			if diff := cmp.Diff(embedded.Get(days), restored.Get(days)); diff != "" {
				t.Errorf("after a restore:\n%.2000s", diff)
			}
		})
	}
}

func decode(t *testing.T, text string, dest any) {
	t.Helper()
	err := json.Unmarshal([]byte(text), dest)
	if err != nil {
		t.Fatal(err)
	}
}

func TestClusterWithReplicasIsRefused(t *testing.T) {
	const replica = `<replica><host>127.0.0.1</host><port from_env="ENGINE_PORT"/></replica>`
	e := foreignServer(t, `<remote_servers><twins><shard>`+replica+replica+`</shard></twins></remote_servers>`, "", "")
	_, err := clickhouse.Open(t.Context(), e.DSN("triage"), "twins")
	if err == nil || !strings.Contains(err.Error(), `"twins" has a shard with several replicas`) {
		t.Errorf("got %v, want a refusal that names the cluster", err)
	}
}
