package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// copyOfTurn is a turn with an origin. Its turn ids have spaces between them.
func copyOfTurn(id, session string, origin run.Origin, ids, extra string, commands ...string) string {
	list := strings.Join(strings.Fields(ids), `","`)
	return turn(id, "10:00", fmt.Sprintf(`"session_id":%q,"recorded_from":%q,"turn_ids":["%s"],%s`, session, origin, list, extra), commands...)
}

const deploy = "./deploy.sh prod"

func TestATurnCountsOnceInAnyOrderOfArrival(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("ship", preflightRules)
	var want []string
	for n, order := range []string{"abcd", "abdc", "acbd", "adcb", "bacd", "cabd", "cdab", "dabc", "dcba", "cadb"} {
		session := fmt.Sprint(n)
		copies := map[rune]string{
			// The agent woke twice, which gave two traces.
			'a': copyOfTurn(session+"-trace", session, run.FromTraces, "m1 m2", `"attributes":{"worker":"w","model":"x"},`, "make preflight"),
			'b': copyOfTurn(session+"-later", session, run.FromTraces, "m3", "", deploy),
			'c': copyOfTurn(session+"-stream", session, run.FromStream, "m1 m3", `"source":"eval",`, "make preflight", deploy),
			'd': copyOfTurn(session+"-log", session, run.FromTranscript, "m1 m3", `"attributes":{"model":"m"},`, "make preflight", deploy),
		}
		var all []any
		for _, name := range order {
			all = append(all, copies[name])
			if n > 0 {
				s.PostRuns(copies[name])
			}
		}
		s.PostRuns(all...)
		want = append(want, session+"-log ship followed")
		// The id of any copy leads to the run that counts.
		c, _, err := s.Store.RunInput(t.Context(), session+"-trace")
		if err != nil || c.Run.ID != session+"-log" || c.Run.Source != run.Eval || !cmp.Equal(c.Run.Attributes, map[string]string{"worker": "w", "model": "m"}) {
			t.Errorf("%s: got %+v, %v", order, c.Run, err)
		}
	}
	wantStored(t, s, len(want), want...)
	s.PutRules("ship", `rules: [{id: no, forbid: {command: make}}]`)
	for i := range want {
		want[i] = strings.Replace(want[i], "followed", "loaded_disregarded forbidden", 1)
	}
	wantStored(t, s, len(want), want...)
}

func TestOnlyCopiesFromAnotherOriginAndOneSessionAreTheSameTurn(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(copyOfTurn("a", "s", run.FromTranscript, "m1", ""), copyOfTurn("b", "s", run.FromTranscript, "m1", ""),
		copyOfTurn("c", "s", run.FromTraces, "m2", ""), copyOfTurn("d", "other", run.FromTraces, "m1", ""))
	wantStored(t, s, 4, "a ship unchecked", "b ship unchecked", "c ship unchecked", "d ship unchecked")
}

func TestTracesStandInForATranscriptThatBreaksOff(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("ship", preflightRules)
	s.PostRuns(copyOfTurn("log", "s", run.FromTranscript, "m1", `"ended":"open",`, "ls"))
	s.Must(http.MethodPost, "/api/v1/reports", `{"run_id":"log","note":"It broke."}`)
	s.PostRuns(copyOfTurn("trace", "s", run.FromTraces, "m1", "", "ls", "make preflight", deploy))
	wantStored(t, s, 1, "trace ship unexplained")
	s.PostRuns(copyOfTurn("log", "s", run.FromTranscript, "m1", `"ended":"open",`, "ls", "make preflight", deploy))
	wantStored(t, s, 1, "log ship unexplained")

	s.Must(http.MethodPost, "/api/v1/reports", `{"run_id":"trace","note":"It broke again."}`)
	if marks := s.Store.Marks("log"); len(marks) != 2 {
		t.Errorf("the run that counts has the marks %+v, want both reports", marks)
	}
}

func TestAReportOnALateCopyReachesTheRunThatCounts(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(copyOfTurn("log", "s", run.FromTranscript, "m1", ""))
	s.Must(http.MethodPost, "/api/v1/reports", `{"run_id":"trace"}`)
	s.PostRuns(copyOfTurn("trace", "s", run.FromTraces, "m1", ""))
	wantStored(t, s, 1, "log ship unexplained")
}

func TestCopiesFollowATurnIntoAForkedSession(t *testing.T) {
	s := apptest.New(t)
	trace := copyOfTurn("trace", "s", run.FromTraces, "m1", "")
	s.PostRuns(trace, copyOfTurn("log", "s", run.FromTranscript, "m1", ""))
	s.PostRuns(copyOfTurn("log", "fork", run.FromTranscript, "m1", ""))
	wantStored(t, s, 1, "log ship unchecked")
	s.PostRuns(trace)
	wantStored(t, s, 1, "log ship unchecked")
}

func TestDeletingATurnDeletesEveryCopyForGood(t *testing.T) {
	for _, id := range []string{"log", otlpTraceID(1)} {
		s := apptest.New(t)
		sendSpans := func() {
			postSpans(t, s, agentSpan(1, "gen_ai.conversation.id", "s", "github.copilot.interaction_id", "m1"), commandSpan(1, 2, "ls"))
		}
		sendSpans()
		s.PostRuns(copyOfTurn("log", "s", run.FromTranscript, "m1", "", "echo Zanzibar"))
		wantStored(t, s, 1, "log ship unchecked")
		s.Must(http.MethodDelete, "/api/v1/runs/"+id, nil)
		for range 2 {
			sendSpans()
			s.PostRuns(copyOfTurn("stream", "s", run.FromStream, "m1", "", "echo Zanzibar"))
			wantStored(t, s, 0)
			s.Restart()
		}
		if tables := tablesHolding(t, s, "Zanzibar"); tables != "" {
			t.Errorf("after deleting %s, the turn is in %s", id, tables)
		}
	}
}

func TestACopyThatLostIsTakenBackByARepair(t *testing.T) {
	for _, table := range []string{"run_index", "verdicts"} {
		s := apptest.New(t)
		s.PostRuns(copyOfTurn("trace", "s", run.FromTraces, "m1", ""))
		allow := refuseInserts(t, s, table)
		if reply := s.Do(http.MethodPost, "/api/v1/runs", copyOfTurn("log", "s", run.FromTranscript, "m1", "")); reply.Status < 500 {
			t.Fatalf("got %d %s", reply.Status, reply.Body)
		}
		allow()
		s.Restart()
		wantStored(t, s, 1, "log ship unchecked")
	}
}

func TestTracesOfClaudeCodeFromSchema8AccuseNobody(t *testing.T) {
	s := apptest.New(t)
	s.PostVersion("ship", "v1", "2024-05-01T00:00:00Z", "Run make preflight.")
	s.PostRuns(`{"runtimeTraceId":"t","ts":"2024-06-13T10:00:00Z","attributes":{"runtime":"claude-code"},"skill_selection":{"selected":[]},
		"skills_injected":[],"tool_calls":[{"command":"./deploy.sh prod"}]}`)
	s.PutRules("ship", preflightRules)
	wantStored(t, s, 1, "t ship unknown loads_missing")
}
