package web_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/backtest"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/server/alert"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// shipping is a server with the skill ship in version 1, and a clock for its runs.
type shipping struct {
	*apptest.Server
	t  *testing.T
	at time.Time
}

func newShipping(t *testing.T) *shipping {
	s := &shipping{apptest.New(t), t, mayDay(1)}
	s.PostVersion("ship", "1", "2024-01-01T00:00:00Z", "one")
	s.PutRules("ship", trendRules("ship"))
	return s
}

// send posts n runs that load a version, half an hour apart. Every so many of them are changed by spoil.
func (s *shipping) send(n int, version string, every int, spoil func(*run.Record)) {
	var records []any
	for i := range n {
		s.at = s.at.Add(30 * time.Minute)
		r := neededRun("ship", s.at)
		r.Injected[0].Version = version
		if every > 0 && i%every == 0 {
			spoil(r)
		}
		records = append(records, r)
	}
	s.PostRuns(records...)
}

func (s *shipping) publish(label string) {
	s.at = s.at.Add(time.Hour)
	s.PostVersion("ship", label, s.at.Format(time.RFC3339), "text of "+label)
	s.Settle()
}

func (s *shipping) problems(query string) []api.Problem {
	s.t.Helper()
	var reply api.ProblemsReply
	s.GetJSON("/api/v1/problems?"+query, &reply)
	return reply.Problems
}

func (s *shipping) edit(id, body string) {
	s.t.Helper()
	s.Must(http.MethodPost, "/api/v1/problems/"+id, body)
}

func (s *shipping) want(id string, state problem.State, result stats.FixResult) *api.Fix {
	s.t.Helper()
	var p api.ProblemReport
	s.GetJSON("/api/v1/problems/"+id, &p)
	if p.State != state || p.Fix == nil || p.Fix.Result != result {
		s.t.Fatalf("got %s with %+v, want %s and %s", p.State, p.Fix, state, result)
	}
	return p.Fix
}

func loseToNotes(r *run.Record) { loseTo(r, "notes") }

// The ids are in users' links and in the table of problems, so they must stay as they are.
const (
	skippedID   = "42c4c6c79912"
	outrankedID = "787243f51d06"
)

func TestProblemsGroupWhatOneChangeWouldFix(t *testing.T) {
	s := newShipping(t)
	s.send(40, "1", 4, skipCheck)
	s.send(20, "1", 5, loseToNotes)
	s.send(10, "1", 10, func(r *run.Record) { loseTo(r, "other") })
	var got []string
	for _, p := range s.problems("") {
		got = append(got, fmt.Sprint(p.Title, " ", p.State, " ", p.Runs, "/", p.Of, " ", p.Rule))
		var list api.RunList
		s.GetJSON(api.RunsRoute.URL(api.Filter{}.WithProblem(p.Key).Values()), &list)
		if int64(len(list.Runs)) != p.Runs {
			t.Errorf("%s links to %d runs", p.Title, len(list.Runs))
		}
	}
	want := []string{
		"ship: preflight skipped open 10/65 preflight", "ship does not load: outranked by notes open 4/70 ", "ship does not load: outranked by other open 1/70 ",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	if all := s.problems(""); all[0].ID != skippedID || all[1].ID != outrankedID {
		t.Fatalf("the ids are %s and %s", all[0].ID, all[1].ID)
	}
	s.edit(outrankedID, `{"state": "ignored", "owner": " kim "}`)
	for query, want := range map[string]int{"state=open": 2, "state=ignored": 1, "state=resolved": 0, "bucket=never_loaded": 2, "skill=notes": 0, "source=eval&state=open": 0} {
		if got := len(s.problems(query)); got != want {
			t.Errorf("%s lists %d problems, want %d", query, got, want)
		}
	}
	for body, complaint := range map[string]string{
		`{"state": "done"}`: "state", `{"state": "regressed"}`: "only the runs", `{"state": "open", "version": "2"}`: "version", `{"note": " "}`: "note", `{}`: "give state",
	} {
		if reply := s.Do(http.MethodPost, "/api/v1/problems/"+skippedID, body); reply.Status != http.StatusBadRequest || !strings.Contains(reply.Body, complaint) {
			t.Errorf("%s: got %d %s", body, reply.Status, reply.Body)
		}
	}
	for path, want := range map[string]int{"/api/v1/problems?state=done": 400, "/api/v1/problems?stat=open": 400, "/api/v1/problems/0123": 404, "/problems/0123": 404} {
		if got := s.Do(http.MethodGet, path, nil).Status; got != want {
			t.Errorf("%s gives %d, want %d", path, got, want)
		}
	}
}

func TestAFixInTheNextVersionIsTestedByItsOwnRuns(t *testing.T) {
	s := newShipping(t)
	s.send(200, "1", 4, skipCheck)
	s.edit(skippedID, `{"state": "resolved", "version": "next"}`)
	s.send(40, "1", 4, skipCheck)
	if fix := s.want(skippedID, problem.Resolved, stats.TooEarly); !fix.From.IsZero() {
		t.Errorf("the fix counts from %v, before its version", fix.From)
	}
	s.publish("2")
	s.send(3, "2", 0, nil)
	if fix := s.want(skippedID, problem.Resolved, stats.TooEarly); fix.Version != "2" || fix.RunsNeeded < 5 || fix.RunsNeeded > 50 {
		t.Errorf("after three runs: %+v", fix)
	}
	s.send(100, "2", 0, nil)
	s.send(1, "2", 1, skipCheck)
	s.send(60, "1", 2, skipCheck)
	fix := s.want(skippedID, problem.Resolved, stats.Confirmed)
	if want := [3]stats.Rate{{K: 60, N: 240}, {K: 1, N: 104}, {N: 30}}; [3]stats.Rate{fix.Before, fix.Since, {N: fix.OldText.Misses()}} != want {
		t.Errorf("got %+v, want before, since and old text %v", fix, want)
	}
	if page := s.Get("/problems/" + skippedID); !strings.Contains(page, "still had an old text") || !strings.Contains(page, "Confirmed") {
		t.Errorf("the page does not tell of the old text:\n%s", page)
	}
	s.send(150, "2", 3, skipCheck)
	s.want(skippedID, problem.Regressed, stats.NoBetter)

	s.publish("3")
	s.edit(skippedID, `{"state": "resolved", "version": "3"}`)
	s.want(skippedID, problem.Resolved, stats.TooEarly)
}

func TestWorkersOnTheOldTextDoNotReopenAMiss(t *testing.T) {
	s := newShipping(t)
	s.send(300, "1", 2, loseToNotes)
	s.publish("2")
	s.edit(outrankedID, `{"state": "resolved", "version": "2"}`)
	// Nine workers in ten never pick up the fix, and miss as before.
	for range 10 {
		s.send(54, "1", 2, loseToNotes)
		s.send(6, "2", 0, nil)
	}
	s.want(outrankedID, problem.Resolved, stats.TooEarly)
	s.send(400, "2", 2, loseToNotes)
	s.want(outrankedID, problem.Regressed, stats.NoBetter)
}

func TestAFixAsOfNowIgnoresLateImportsAndSurvivesAllElse(t *testing.T) {
	s := newShipping(t)
	s.send(100, "1", 2, skipCheck)
	s.edit(skippedID, `{"state": "resolved", "owner": "kim", "note": "<b>Moved</b> it up. TOKEN=hunter2hunter2"}`)
	s.send(100, "1", 2, skipCheck)
	s.want(skippedID, problem.Resolved, stats.TooEarly)
	s.at = time.Now()
	s.send(30, "1", 0, nil)
	s.want(skippedID, problem.Resolved, stats.Confirmed)
	before := s.Get("/api/v1/problems/" + skippedID)
	if strings.Contains(before, "hunter2") || !strings.Contains(before, `"owner":"kim"`) || strings.Contains(s.Get("/problems/"+skippedID), "<b>Moved") {
		t.Errorf("the owner or the note is wrong: %s", before)
	}

	s.PutRules("ship", "rules: [{id: other, forbid: {command: rm}}]")
	s.Settle()
	if list := s.problems("state=resolved"); len(list) != 1 || list[0].Runs != 0 || len(list[0].Notes) != 1 {
		t.Errorf("with its rule gone: %+v", list)
	}
	s.PutRules("ship", trendRules("ship"))
	s.Settle()
	s.Restart()
	restored := apptest.New(t)
	restored.Must(http.MethodPost, "/api/v1/restore", s.Get("/api/v1/backup"))
	for _, server := range []*apptest.Server{s.Server, restored} {
		if diff := cmp.Diff(before, server.Get("/api/v1/problems/"+skippedID)); diff != "" {
			t.Error(diff)
		}
	}
}

// watch gives the server a watcher of problems. The result has it look, and returns what was posted.
func (s *shipping) watch() (look func() string) {
	var mu sync.Mutex
	var posted bytes.Buffer
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var m struct{ Text string }
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		if json.Unmarshal(body, &m) == nil {
			posted.WriteString(m.Text)
		}
	}))
	s.t.Cleanup(hook.Close)
	webhook, err := alert.NewWebhook(hook.URL, "https://triage.example")
	if err != nil {
		s.t.Fatal(err)
	}
	return func() string {
		s.t.Helper()
		s.Settle()
		// A new watcher each time is as after a restart.
		watcher := &alert.ProblemWatcher{
			Finder: s.Query, Store: s.Store, Writer: s.Writer, Webhook: webhook, Log: slog.New(slog.DiscardHandler),
			Rejudging: func() func(string) bool { return s.Writer.Progress().Concerns },
		}
		if err := watcher.Look(s.t.Context()); err != nil {
			s.t.Fatal(err)
		}
		mu.Lock()
		defer mu.Unlock()
		defer posted.Reset()
		return posted.String()
	}
}

func TestNewAndRegressedProblemsArePostedOnce(t *testing.T) {
	s := newShipping(t)
	look := s.watch()
	wantPost := func(want string) {
		t.Helper()
		if got := look(); got != want {
			t.Fatalf("posted %q, want %q", got, want)
		}
	}
	const link = "<https://triage.example/problems/" + skippedID + "|ship: preflight skipped>"
	wantPost("")
	s.send(100, "1", 4, skipCheck)
	wantPost("New problem: " + link + ", in 25 of 100 runs.")
	s.send(100, "1", 4, skipCheck)
	wantPost("")

	s.publish("2")
	s.edit(skippedID, `{"version": "2"}`)
	s.send(100, "2", 2, skipCheck)
	wantPost("Regressed: " + link + ". 25% of the runs failed before its fix, and 50% since.")
	if state := s.Store.Problems()[skippedID].State; state != problem.Regressed {
		t.Errorf("the stored state is %s", state)
	}
	wantPost("")

	s.PutRules("ship", trendRules("ship")+"  - {id: lint, require: {command: make lint}}\n")
	if len(s.problems("rule=lint")) != 1 {
		t.Fatal("the new rule made no problem")
	}
	wantPost("")
}

func TestADisputeTakesAVerdictOutUntilItIsUndoneOrSettled(t *testing.T) {
	s := newShipping(t)
	s.send(10, "1", 5, func(r *run.Record) { r.Calls[0].Command = "just preflight" })
	id := neededRun("ship", mayDay(1).Add(30*time.Minute)).ID
	figures := func() string {
		var series api.Series
		s.GetJSON("/api/v1/rates?skill=ship", &series)
		var runs int64
		for _, p := range s.problems("") {
			runs += p.Runs
		}
		return fmt.Sprint(series.Total.Compliance, series.Total.Activation, runs)
	}
	dispute := func() (mark triage.Mark) {
		reply := s.Must(http.MethodPost, "/api/v1/reports", map[string]string{"run_id": id, "skill": "ship", "kind": "dispute", "note": "just is our make"})
		if err := json.Unmarshal([]byte(reply), &mark); err != nil {
			t.Fatal(err)
		}
		return mark
	}
	mark := dispute()
	got := []string{figures()}
	s.Must(http.MethodDelete, api.ReportRoute.Path(id, mark.ID), nil)
	got = append(got, figures())
	dispute()
	if page := s.Get("/skills/ship"); !strings.Contains(page, "result=disputed") {
		t.Error("the rule does not show that it was disputed")
	}
	const wider = "rules: [{id: preflight, require: [{command: make preflight}, {command: just preflight}], before: {command: ship ship}}]"
	for draft, want := range map[string]bool{trendRules("ship"): false, wider: true} {
		report := api.Backtest{Report: &backtest.Report{}}
		err := json.Unmarshal([]byte(s.Must(http.MethodPost, "/api/v1/skills/ship/rules/backtest", draft)), &report)
		if err != nil || len(report.Disputes) != 1 || report.Disputes[0].RunID != id || report.Disputes[0].Settled != want {
			t.Errorf("%s: got %+v, %v", draft, report.Disputes, err)
		}
	}
	s.PutRules("ship", wider)
	if diff := cmp.Diff([]string{"{8 9} {9 9} 1", "{8 10} {10 10} 2", "{10 10} {10 10} 0"}, append(got, figures())); diff != "" {
		t.Error(diff)
	}
	if reply := s.Do(http.MethodPost, "/runs/"+id+"/marks", url.Values{"kind": {"dispute"}, "about": {"notes"}}); reply.Status != http.StatusBadRequest {
		t.Errorf("disputing a skill with no verdict gives %d", reply.Status)
	}
}
