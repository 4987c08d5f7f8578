package app_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/demotest"
)

// startShards starts two engines that know each other as the cluster "pair".
func startShards(t *testing.T) []*engine.Engine {
	var err error
	var ports [2]int
	remote := "<clickhouse><remote_servers><pair>"
	for i := range ports {
		ports[i], err = engine.FreePort()
		if err != nil {
			t.Fatal(err)
		}
		remote += fmt.Sprintf(`<shard><replica><host>127.0.0.1</host><port>%d</port>
			<user>skilltriage</user><password>shared</password></replica></shard>`, ports[i])
	}
	var shards []*engine.Engine
	for _, port := range ports {
		files := map[string]string{"config.d/pair.xml": remote + "</pair></remote_servers></clickhouse>"}
		shards = append(shards, startEngine(t, engine.Config{Port: port, Password: "shared"}, files))
	}
	return shards
}

var apiReads = []string{
	"/status", "/buckets", "/buckets?skill=deploy-release&reported=true", "/buckets?attr.runtime=claude-code&source=all",
	"/runs?limit=200", "/runs?limit=50&skill=deploy-release&bucket=never_loaded", "/runs?q=hotfix", "/runs?q=preflight&skill=deploy-release",
	"/runs?mismatch=true", "/runs/r-8814f2", "/runs/r-8814f2/registry",
	"/rates?step=day", "/rates?step=week&skill=deploy-release&tz=Asia/Kolkata", "/rates/misses", "/rates/versions?skill=deploy-release",
	"/changes", "/compare/traits?skill=deploy-release&bucket=loaded_stale", "/sources", "/audit",
	"/skills/deploy-release/versions", "/skills/deploy-release/holdouts", "/skills/deploy-release/rules",
}

// today matches the times by a server's own clock, which are later than the demo's, and what differs with its port.
var today = regexp.MustCompile(`"20(2[6-9]|[3-9]\d)-[^"]*"|127\.0\.0\.1(:|%3A)\d+|,"erasing":\d+`)

func wantSameAnswers(t *testing.T, single, other *apptest.Server) {
	t.Helper()
	for _, path := range apiReads {
		want, got := single.Get("/api/v1"+path), other.Get("/api/v1"+path)
		if diff := cmp.Diff(today.ReplaceAllString(want, ""), today.ReplaceAllString(got, "")); diff != "" {
			t.Errorf("%s (-single +other):\n%.2000s", path, diff)
		}
	}
}

func TestTwoShardsAnswerAsOneEngine(t *testing.T) {
	shards := startShards(t)
	single := demotest.New(t)
	sharded := demotest.New(t, func(c *app.Config) { c.ClickHouse, c.Cluster = shards[0].DSN("triage"), "pair" })
	wantSameAnswers(t, single, sharded)
	for _, page := range []string{"/", "/skills/deploy-release", "/skills/deploy-release/rules", "/skills/deploy-release/versions", "/runs/r-8814f2"} {
		sharded.Get(page)
	}

	var shardsUsed, split uint64
	err := sharded.DB.Get(t.Context(), `SELECT uniqExactArray(shards), countIf(length(shards) > 1) FROM (
		SELECT groupUniqArray(shard) AS shards FROM (
			SELECT run_id, _shard_num AS shard FROM runs UNION ALL SELECT run_id, _shard_num FROM verdicts UNION ALL SELECT run_id, _shard_num FROM texts)
		GROUP BY run_id)`, clickhouse.Params{}, &shardsUsed, &split)
	if err != nil || shardsUsed != 2 || split != 0 {
		t.Errorf("runs lie on %d shards, and %d are split (%v)", shardsUsed, split, err)
	}

	for _, s := range []*apptest.Server{single, sharded} {
		s.PutRules("deploy-release", "rules: [{id: tag, require: {command: git tag}, before: {command: ./deploy.sh}, fails_if: fatal}]")
		s.PostRuns(`{"run_id":"gone","ts":"2024-06-20T10:00:00Z","request":"hotfix","skills_injected":[{"name":"deploy-release"}]}`)
		s.Must(http.MethodDelete, "/api/v1/runs/gone", nil)
		s.Advance(31 * 24 * time.Hour)
		if err := s.Store.ReconcileRollups(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	wantSameAnswers(t, single, sharded)

	if err := shards[1].Close(); err != nil {
		t.Fatal(err)
	}
	// Counts that were read before are still whole, so these ask for others.
	for _, path := range []string{"/healthz", "/api/v1/status", "/api/v1/buckets?source=eval", "/api/v1/runs", "/api/v1/rates?source=eval", "/?source=eval"} {
		if reply := sharded.Do(http.MethodGet, path, nil); reply.Status != http.StatusServiceUnavailable {
			t.Errorf("%s with a shard lost: %d %.200s", path, reply.Status, reply.Body)
		}
	}
}
