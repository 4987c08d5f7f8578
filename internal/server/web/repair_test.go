package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// refuseInserts makes every insert into a table fail, as a crash at that point would, until the returned call.
func refuseInserts(t *testing.T, s *apptest.Server, table string) (allow func()) {
	alter := func(change string) {
		t.Helper()
		if err := s.DB.Exec(t.Context(), "ALTER TABLE "+table+" "+change, nil); err != nil {
			t.Fatal(err)
		}
	}
	alter("ADD CONSTRAINT refuse CHECK toUInt8(0)")
	return func() { alter("DROP CONSTRAINT refuse") }
}

func TestWriteCutShortAtAnyTableIsRepaired(t *testing.T) {
	for _, table := range []string{"runs", "texts", "run_keys", "run_index", "verdicts", "verdict_hours", "verdict_days", "run_hours", "facet_hours"} {
		t.Run(table, func(t *testing.T) {
			s := apptest.New(t)
			s.PutRules("ship", preflightRules)
			s.PostRuns(turn("a", "10:00", `"attributes":{"model":"m"},`, "./deploy.sh prod"))

			allow := refuseInserts(t, s, table)
			moved := turn("a", "15:00", `"session_id":"s","attributes":{"model":"m"},`, "make preflight", "./deploy.sh prod")
			if reply := s.Do(http.MethodPost, "/api/v1/runs", moved); reply.Status < 500 {
				t.Fatalf("got %d %s", reply.Status, reply.Body)
			}
			allow()
			s.Restart()
			if table == "runs" {
				wantStored(t, s, 1, "a ship loaded_disregarded skipped")
			} else {
				wantStored(t, s, 1, "a ship followed")
			}
			s.PostRuns(moved)
			wantStored(t, s, 1, "a ship followed")
		})
	}
}

func TestNoRunIsStoredWithoutItsBody(t *testing.T) {
	s := apptest.New(t)
	allow := refuseInserts(t, s, "bodies")
	if reply := s.Do(http.MethodPost, "/api/v1/runs", privateRun); reply.Status < 500 {
		t.Fatalf("got %d %s", reply.Status, reply.Body)
	}
	allow()
	s.Restart()
	wantStored(t, s, 0)
}

func TestRejudgingResumesAfterARestart(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(turn("a", "10:00", "", "./deploy.sh prod"))
	// With this table unreadable the rules are stored, but no pass can find the runs to judge.
	rename := func(from, to string) {
		t.Helper()
		if err := s.DB.Exec(t.Context(), "ALTER TABLE runs RENAME COLUMN "+from+" TO "+to, nil); err != nil {
			t.Fatal(err)
		}
	}
	rename("has_hints", "hidden")
	s.Must(http.MethodPut, "/api/v1/skills/ship/rules", preflightRules)
	s.Restart()
	if status := s.Get("/api/v1/status"); strings.Contains(status, `"rejudging":0`) {
		t.Errorf("the job was forgotten: %s", status)
	}
	rename("hidden", "has_hints")
	wantStored(t, s, 1, "a ship loaded_disregarded skipped")
}

func TestTokenCountIsLearnedFromOtherRuns(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(`{"run_id":"mute","ts":1718272800,"prompt_block_tokens":[1840],"tool_calls":[{"command":"./deploy.sh prod"}]}`)
	s.PostVersion("ship", "1", "2024-01-01T00:00:00Z", "Ship it.")
	s.PutRules("ship", preflightRules)
	wantStored(t, s, 1, "mute ship unknown no_selection")
	s.PostRuns(`{"run_id":"plain","ts":1718272800,"skills_injected":[{"name":"ship","version":"1","tokens":1840}],"tool_calls":[]}`)
	wantStored(t, s, 2, "mute ship loaded_disregarded skipped", "plain ship unchecked")
}
