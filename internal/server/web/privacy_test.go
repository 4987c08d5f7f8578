package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

const oneDay = 24 * time.Hour

// tablesHolding names the tables in which any row holds text.
func tablesHolding(t *testing.T, s *apptest.Server, text string) string {
	t.Helper()
	s.Settle()
	tables, err := s.DB.Tables(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, table := range tables {
		var rows uint64
		err := s.DB.Get(t.Context(), `SELECT count() FROM `+table.Name+` WHERE position(formatRow('TSVRaw', *), {text:String}) > 0`,
			clickhouse.Params{"text": text}, &rows)
		if err != nil {
			t.Fatal(err)
		}
		if rows > 0 {
			names = append(names, table.Name)
		}
	}
	return strings.Join(names, " ")
}

const privateRun = `{"run_id":"private","ts":"2024-06-13T10:00:00Z","request":"ship it for Zanzibar","response":"Zanzibar has it",
	"skills_injected":[{"name":"ship","body":"Ship to Zanzibar.","has_arguments":true}],
	"tool_calls":[{"command":"make preflight","exit":0,"output":"FAIL Zanzibar"},{"command":"./deploy.sh prod","exit":0}]}`

func TestTextExpiresAndTheVerdictStays(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("ship", preflightRules)
	s.PostRuns(privateRun)
	s.Advance(29 * oneDay)
	s.PostRuns(strings.Replace(privateRun, "has it", "has it now", 1))
	if got := tablesHolding(t, s, "Zanzibar"); got != "bodies texts" {
		t.Errorf("before expiry the text is in %q", got)
	}

	s.Advance(2 * oneDay)
	s.PutRules("ship", preflightRules+"  - {id: no-force, forbid: {command: git push --force}}\n")
	wantStored(t, s, 1, "private ship ran_and_failed masked")
	s.PostRuns(privateRun)
	wantStored(t, s, 1, "private ship ran_and_failed masked")
	if got := tablesHolding(t, s, "Zanzibar"); got != "" {
		t.Errorf("after expiry the text is in %q", got)
	}

	s.PostRuns(turn("young", "10:00", ""))
	s.Advance(336 * oneDay)
	wantStored(t, s, 1, "young ship unchecked")
	if got := tablesHolding(t, s, "make preflight"); got != "rule_sets" {
		t.Errorf("after a year the run's commands are in %q", got)
	}
}

func TestBodyBecomesUserTextWhenItsTemplateArrives(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(`{"run_id":"a","ts":1718272800,"skills_injected":[{"name":"ship","body":"Ship the release to Zanzibar and tell the team."}]}`)
	s.PostVersion("ship", "1", "2024-01-01T00:00:00Z", "Ship the release to $ARGUMENTS and tell the team.")
	s.Advance(31 * oneDay)
	if got := tablesHolding(t, s, "Zanzibar"); got != "" {
		t.Errorf("the arguments are still in %q", got)
	}
}

func loading(id, body, more string) string {
	return fmt.Sprintf(`{"run_id":%q,"ts":1718272800,"tool_calls":[],"skills_injected":[{"name":"ship","body":%q%s}]}`, id, body, more)
}

func TestBodyStaysUserTextWhateverOtherRunsSayOfIt(t *testing.T) {
	silent, telling := loading("silent", "Ship to Zanzibar.", ""), loading("telling", "Ship to Zanzibar.", `,"has_arguments":true`)
	ends := map[string]func(*apptest.Server){
		"expiry":   func(s *apptest.Server) { s.Advance(31 * oneDay) },
		"deletion": func(s *apptest.Server) { s.Must(http.MethodDelete, "/api/v1/runs/telling", nil) },
	}
	for name, end := range ends {
		for _, order := range [][2]string{{silent, telling}, {telling, silent}} {
			s := apptest.New(t)
			s.PostRuns(order[0])
			s.PostRuns(order[1])
			end(s)
			if got := tablesHolding(t, s, "Zanzibar"); got != "" {
				t.Errorf("after %s the arguments are in %q; first came %s", name, got, order[0])
			}
		}
	}
}

func TestResendingAnOldRunDoesNotExpireALaterOnesBody(t *testing.T) {
	s := apptest.New(t)
	const body, told = "Ship to Zanzibar.", `,"has_arguments":true`
	s.PostRuns(loading("old", body, told))
	s.Advance(20 * oneDay)
	s.PostRuns(loading("new", body, told))
	s.PostRuns(loading("old", body, told))
	s.Advance(20 * oneDay)
	if got := tablesHolding(t, s, "Zanzibar"); !strings.Contains(got, "bodies") {
		t.Errorf("after 20 days the text is only in %q", got)
	}
	s.Advance(11 * oneDay)
	if got := tablesHolding(t, s, "Zanzibar"); got != "" {
		t.Errorf("after 31 days the text is still in %q", got)
	}
}

func TestPublishedBodyNeverExpires(t *testing.T) {
	s := apptest.New(t)
	s.PostVersion("ship", "1", "2024-01-01T00:00:00Z", "Ship it.")
	s.PostRuns(loading("a", "Ship it.", `,"has_arguments":true`))
	s.Advance(31 * oneDay)
	s.Restart()
	if got := s.Store.Catalog().Skill("ship").History.Versions()[0].Body; got != "Ship it." {
		t.Errorf("the version's body is %q", got)
	}
}

func TestDeletingARunKeepsTheVerdictOfOneWithTheSameBody(t *testing.T) {
	s := apptest.New(t)
	s.PostVersion("ship", "1", "2024-01-01T00:00:00Z", "Ship the release to $ARGUMENTS and tell the team.")
	const filled = "Ship the release to Zanzibar and tell the team."
	s.PostRuns(loading("a", filled, ""), loading("b", filled, ""))
	s.Must(http.MethodDelete, "/api/v1/runs/a", nil)
	s.PutRules("ship", preflightRules)
	s.Settle()
	for _, path := range []string{"/api/v1/runs", "/api/v1/runs/b"} {
		if got := s.Get(path); !strings.Contains(got, `"version":"1"`) {
			t.Errorf("%s lost the version: %s", path, got)
		}
	}
}

func TestSecretsAreNeverStored(t *testing.T) {
	s := apptest.New(t)
	secret := "ghp_" + strings.Repeat("aB3", 12)
	s.PostRuns(strings.ReplaceAll(strings.Replace(privateRun, "make preflight", "TOKEN=Zanzibar make", 1), "Zanzibar", secret))
	s.PostVersion("ship", "1", "2024-01-01T00:00:00Z", "Use "+secret)
	s.Must(http.MethodPost, "/api/v1/reports", map[string]string{"run_id": "private", "note": "it leaked " + secret})
	s.Do(http.MethodPost, "/api/v1/runs", `{"run_id":"b","ts":"`+secret+`"}`)
	if got := tablesHolding(t, s, secret[:20]); got != "" {
		t.Errorf("the secret is in %q", got)
	}
}

func TestDeletedRunStaysDeleted(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("ship", preflightRules)
	private := strings.Replace(privateRun, `"ts"`, `"session_id":"s","ts"`, 1)
	s.PostRuns(private, turn("next", "11:00", `"session_id":"s",`, "./deploy.sh prod"))
	s.Must(http.MethodPost, "/api/v1/reports", map[string]string{"run_id": "private", "note": "Zanzibar complained"})
	wantStored(t, s, 2, "next ship ran_and_failed masked", "private ship ran_and_failed masked")

	s.Must(http.MethodDelete, "/api/v1/runs/private", nil)
	s.Restart()
	if reply := s.Must(http.MethodPost, "/api/v1/runs", private); !strings.Contains(reply, "was deleted") {
		t.Errorf("sending it again gave %s", reply)
	}
	wantStored(t, s, 1, "next ship loaded_disregarded skipped")
	if got := tablesHolding(t, s, "Zanzibar"); got != "" {
		t.Errorf("its text is in %q", got)
	}
	if reply := s.Do(http.MethodDelete, "/api/v1/runs/private", nil); reply.Status != http.StatusNotFound {
		t.Errorf("deleting it again gave %d", reply.Status)
	}
}

func TestSamplingKeepsWholeSessionsAndAllEvals(t *testing.T) {
	s := apptest.New(t, func(c *app.Config) { c.Sample = 0.1 })
	var records []any
	for i := range 1000 {
		session := fmt.Sprintf(`"session_id":"s%d",`, i)
		records = append(records, turn(fmt.Sprint(i, "a"), "10:00", session, "ls"), turn(fmt.Sprint(i, "b"), "10:01", session, "ls"))
	}
	for i := range 50 {
		records = append(records, turn(fmt.Sprint("eval", i), "10:00", `"source":"eval",`, "ls"))
	}
	s.PostRuns(records...)
	var evals, sessions, broken uint64
	err := s.DB.Get(t.Context(), `SELECT countIf(eval), countIf(NOT eval), countIf(NOT eval AND turns != 2) FROM
		(SELECT max(startsWith(run_id, 'eval')) AS eval, count() AS turns FROM runs GROUP BY thread)`, nil, &evals, &sessions, &broken)
	if err != nil {
		t.Fatal(err)
	}
	if evals != 50 || sessions < 70 || sessions > 130 || broken != 0 {
		t.Errorf("kept %d of 50 evals and %d of 1000 sessions, %d of them in part", evals, sessions, broken)
	}
}
