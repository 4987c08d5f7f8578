package web_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

const preflightRules = `rules:
  - id: preflight
    require: {command: make preflight}
    before: {command: ./deploy.sh prod}
    fails_if: FAIL
`

// turn returns a run that loaded the skill "ship" and ran commands that all exit with 0. extra is more of its JSON.
func turn(id, ts, extra string, commands ...string) string {
	calls := make([]string, len(commands))
	for i, command := range commands {
		command, output, _ := strings.Cut(command, " => ")
		calls[i] = fmt.Sprintf(`{"name":"bash","command":%q,"exit":0,"output":%q}`, command, output)
	}
	return fmt.Sprintf(`{"run_id":%q,"ts":"2024-06-13T%s:00Z","skills_injected":[{"name":"ship"}],%s"tool_calls":[%s]}`,
		id, ts, extra, strings.Join(calls, ","))
}

// wantStored checks every verdict, as "run skill bucket cause", and that the rollups and the run count agree with them.
func wantStored(t *testing.T, s *apptest.Server, runs int, verdicts ...string) {
	t.Helper()
	s.Settle()
	column := func(sql string) []string {
		t.Helper()
		values, err := clickhouse.Column[string](t.Context(), s.DB, sql, nil)
		if err != nil {
			t.Fatal(err)
		}
		return values
	}
	got := column(`SELECT trim(concat(run_id, ' ', skill, ' ', bucket, ' ', cause)) AS v FROM verdicts FINAL ORDER BY v`)
	if diff := cmp.Diff(verdicts, got); diff != "" {
		t.Errorf("verdicts (-want +got):\n%s", diff)
	}
	const counts = `SELECT concat(toString(toStartOfHour(ts)), bucket, cause, toString(sum(n))) AS v FROM %s
		GROUP BY toStartOfHour(ts), bucket, cause HAVING sum(n) != 0 ORDER BY v`
	if diff := cmp.Diff(column(fmt.Sprintf(counts, "verdicts")), column(fmt.Sprintf(counts, "verdict_hours"))); diff != "" {
		t.Errorf("rollup (-verdicts +rollup):\n%s", diff)
	}
	const days = `SELECT concat(toString(toDate(ts)), bucket, cause, toString(sum(n))) AS v FROM %s
		GROUP BY toDate(ts), bucket, cause HAVING sum(n) != 0 ORDER BY v`
	if diff := cmp.Diff(column(fmt.Sprintf(days, "verdicts")), column(fmt.Sprintf(days, "verdict_days WHERE attr = ''"))); diff != "" {
		t.Errorf("daily rollup (-verdicts +rollup):\n%s", diff)
	}
	if got, want := s.Get("/api/v1/status"), fmt.Sprintf(`{"runs":%d,"rejudging":0`, runs); !strings.HasPrefix(got, want) {
		t.Errorf("status is %s, want %s", got, want)
	}
}

func TestResentRunReplacesTheOldOne(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("ship", preflightRules)
	skipped := turn("a", "10:00", `"revision":1,`, "./deploy.sh prod")
	s.PostRuns(skipped, skipped)
	s.PostRuns(skipped)
	wantStored(t, s, 1, "a ship loaded_disregarded skipped")

	s.PostRuns(turn("a", "15:00", `"revision":2,"session_id":"s",`, "make preflight", "./deploy.sh prod"))
	wantStored(t, s, 1, "a ship followed")

	s.PostRuns(skipped)
	wantStored(t, s, 1, "a ship followed")

	s.PostRuns(`{"run_id":"a","revision":2,"ts":"2024-01-01T00:00:00Z","skills_injected":[{"name":"other"}]}`)
	wantStored(t, s, 1, "a other unchecked")
}

func TestTurnsAreJudgedTogetherInAnyOrder(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("ship", preflightRules)
	s.PostRuns(turn("second", "10:05", `"session_id":"s",`, "./deploy.sh prod"))
	wantStored(t, s, 1, "second ship loaded_disregarded skipped")

	s.PostRuns(turn("first", "10:00", `"session_id":"s",`, "make preflight"))
	wantStored(t, s, 2, "first ship unchecked", "second ship followed")

	s.PostRuns(turn("first", "10:00", `"session_id":"elsewhere",`, "make preflight"))
	wantStored(t, s, 2, "first ship unchecked", "second ship loaded_disregarded skipped")
}

func TestRulesJudgeStoredRunsAgain(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(turn("loaded", "10:00", "", "./deploy.sh prod"),
		`{"run_id":"unloaded","ts":1718272800,"skills_injected":[],"tool_calls":[{"command":"./dep\"loy\".sh prod"}]}`)
	s.PostVersion("ship", "1", "2024-01-01T00:00:00Z", "Ship it.")
	s.PutRules("ship", preflightRules)
	wantStored(t, s, 2, "loaded ship loaded_disregarded skipped", "unloaded ship never_loaded not_selected")

	if reply := s.Do(http.MethodPut, "/api/v1/skills/ship/rules", "rules:\n  - id: x\n    requires: {}\n"); reply.Status != http.StatusBadRequest || !strings.Contains(reply.Body, "3:5") {
		t.Errorf("bad rules gave %d %s", reply.Status, reply.Body)
	}
	s.Restart()
	wantStored(t, s, 2, "loaded ship loaded_disregarded skipped", "unloaded ship never_loaded not_selected")

	s.PutRules("ship", "rules: []")
	wantStored(t, s, 2, "loaded ship unchecked")
}

func TestSyncedRulesDoNotUndoAnEdit(t *testing.T) {
	s := apptest.New(t)
	rules := func(id string) string { return "rules: [{id: " + id + ", forbid: {command: rm}}]\n" }
	for i, step := range []struct{ query, id, want string }{
		{"?origin=sync", "a", `{"changed":true}`},
		{"?origin=sync", "b", `{"changed":true}`},
		{"", "edited", `{"changed":true}`},
		{"?origin=sync", "b", `{"changed":false}`},
		{"?origin=sync", "c", "also changed on the server"},
		{"?origin=sync&force=true", "c", `{"changed":true}`},
	} {
		if reply := s.Do(http.MethodPut, "/api/v1/skills/ship/rules"+step.query, rules(step.id)); !strings.Contains(reply.Body, step.want) {
			t.Errorf("step %d: got %d %s, want %s", i, reply.Status, reply.Body, step.want)
		}
	}
}

func TestReportMayComeFirstAndBeTakenBack(t *testing.T) {
	s := apptest.New(t)
	const id = "a/b#c?d%"
	report := map[string]string{"run_id": id, "skill": "ship"}
	s.Must(http.MethodPost, "/api/v1/reports", report)
	s.Must(http.MethodPost, "/api/v1/reports", report)
	s.PostRuns(turn(id, "10:00", ""))
	wantStored(t, s, 1, id+" ship unexplained")

	marks := s.Store.Marks(id)
	if len(marks) != 1 {
		t.Fatalf("the same report twice made %d marks", len(marks))
	}
	s.Must(http.MethodDelete, "/api/v1/runs/"+url.PathEscape(id)+"/reports/"+marks[0].ID, nil)
	wantStored(t, s, 1, id+" ship unchecked")
}

func TestBadRecordDoesNotCostItsNeighbours(t *testing.T) {
	s := apptest.New(t)
	body := turn("a", "10:00", "") + "\n" + `{"run_id":"b","ts":"soon"}` + "\n" + turn("c", "10:00", "")
	reply := s.Do(http.MethodPost, "/api/v1/runs", gzipped(body), "Content-Encoding", "gzip")
	if !strings.HasPrefix(reply.Body, `{"accepted":2,"rejected":[{"line":2,"error":"ts: `) {
		t.Errorf("got %d %s", reply.Status, reply.Body)
	}
	wantStored(t, s, 2, "a ship unchecked", "c ship unchecked")
}

func TestBadBodiesAreRefusedWithTheirCause(t *testing.T) {
	s := apptest.New(t)
	cut := gzipped(turn("a", "10:00", ""))
	for _, c := range []struct {
		path, encoding string
		body           any
		status         int
		want           string
	}{
		{"/runs", "", "", 400, "no record"},
		{"/runs", "", `{"run_id":"a"}`, 400, "ts"},
		{"/runs", "gzip", "plain text", 400, "not gzip"},
		{"/runs", "gzip", cut[:len(cut)-6], 400, "unexpected EOF"},
		{"/runs", "br", "x", 415, "gzip or none"},
		{"/runs", "gzip", gzipped(strings.Repeat(" ", 65<<20)), 413, "64 MiB"},
		{"/runs", "", strings.Repeat(" ", 65<<20), 413, "64 MiB"},
		{"/reports", "", `{"skill":"ship"}`, 400, "run_id is missing"},
		{"/reports", "", `{"run_id":"a","note":7}`, 400, "note: "},
		{"/skills/ship/versions", "", `{"version":"1","body":"x"}`, 400, "published_at is missing"},
		{"/skills/ship/versions", "", `{"version":"1","published_at":1718272800}`, 400, "give body"},
		{"/skills/ship/versions", "", `{"version":"1","published_at":"June","body":"x"}`, 400, "published_at: "},
		{"/skills/ship/versions", "", `{"version":"1","published_at":1,"body":"x","body_sha256":"` + strings.Repeat("0", 64) + `"}`, 400, "neither of body"},
		{"/labels", "", `[{"skill":"ship","request":"go"}]`, 400, "label 1"},
		{"/nowhere", "", "", 404, "Cannot POST"},
	} {
		reply := s.Do(http.MethodPost, "/api/v1"+c.path, c.body, "Content-Encoding", c.encoding)
		if reply.Status != c.status || !strings.HasPrefix(reply.Body, `{"error":`) || !strings.Contains(reply.Body, c.want) {
			t.Errorf("%s: got %d %s, want %d with %q", c.path, reply.Status, reply.Body, c.status, c.want)
		}
	}
	wantStored(t, s, 0)
}

func gzipped(text string) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.Bytes()
}
