package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestAFailureThatIsFiledElsewhereConfirmsNothing(t *testing.T) {
	s := newShipping(t)
	s.PutRules("ship", strings.Replace(trendRules("ship"), "rules:\n", "rules:\n  - {id: force, forbid: {command: git push --force}}\n", 1))
	s.send(200, "1", 2, skipCheck)
	s.publish("2")
	s.edit(skippedID, `{"version": "2"}`)
	s.send(200, "2", 2, func(r *run.Record) { r.Calls[0].Command = "git push --force" })
	s.want(skippedID, problem.Regressed, stats.NoBetter)
}

func TestFailingInAnotherWayConfirmsNothing(t *testing.T) {
	s := newShipping(t)
	s.send(200, "1", 4, loseToNotes)
	s.publish("2")
	s.edit(outrankedID, `{"version": "2"}`)
	s.send(100, "2", 1, func(r *run.Record) { loseTo(r, "other") })
	if fix := s.want(outrankedID, problem.Resolved, stats.TooEarly); fix.Shifted != 100 {
		t.Errorf("got %+v", fix)
	}
	s.send(2000, "2", 0, nil)
	s.want(outrankedID, problem.Resolved, stats.Confirmed)
}

func TestAVersionIsComparedWithTheLevelThatItReplaced(t *testing.T) {
	for name, tc := range map[string]struct {
		runs, every [2]int
		state       problem.State
		result      stats.FixResult
	}{
		"a bad release is mended":   {[2]int{1000, 96}, [2]int{100, 1}, problem.Resolved, stats.Confirmed},
		"an earlier one had helped": {[2]int{192, 480}, [2]int{1, 10}, problem.Regressed, stats.NoBetter},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShipping(t)
			s.send(tc.runs[0], "1", tc.every[0], skipCheck)
			s.publish("2")
			s.send(tc.runs[1], "2", tc.every[1], skipCheck)
			s.publish("3")
			s.edit(skippedID, `{"version": "3"}`)
			s.send(1000, "3", 9, skipCheck)
			s.want(skippedID, tc.state, tc.result)
		})
	}
}

func TestAFixOfMissesIsTestedByLoadsThatNameNoVersion(t *testing.T) {
	s := newShipping(t)
	s.send(200, "", 2, loseToNotes)
	s.edit(outrankedID, `{"version": "next"}`)
	s.publish("2")
	s.send(600, "", 25, loseToNotes)
	if fix := s.want(outrankedID, problem.Resolved, stats.Confirmed); fix.Since != (stats.Rate{K: 24, N: 600}) {
		t.Errorf("got %+v", fix)
	}
}

func TestARegressionGoesWithItsEvidence(t *testing.T) {
	s := newShipping(t)
	look := s.watch()
	s.send(100, "1", 4, skipCheck)
	s.publish("2")
	s.edit(skippedID, `{"version": "2"}`)
	s.send(100, "2", 0, nil)
	s.PutRules("ship", strings.Replace(trendRules("ship"), "make preflight", "make prefligth", 1))
	look()
	s.want(skippedID, problem.Regressed, stats.NoBetter)
	s.PutRules("ship", trendRules("ship"))
	look()
	s.want(skippedID, problem.Resolved, stats.Confirmed)
	s.send(100, "2", 1, skipCheck)
	if posted := look(); !strings.HasPrefix(posted, "Regressed") {
		t.Errorf("a real relapse posted %q", posted)
	}
}

func TestAnOldTextIsNotTheNextVersion(t *testing.T) {
	for name, tc := range map[string]struct{ before, published, since string }{
		"a first sync":         {"", "1", "1"},
		"a worker that lagged": {"1.10", "", "1.2"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &shipping{apptest.New(t), t, mayDay(1)}
			s.PutRules("ship", trendRules("ship"))
			s.send(100, tc.before, 2, skipCheck)
			s.edit(skippedID, `{"version": "next"}`)
			if tc.published != "" {
				s.PostVersion("ship", tc.published, "2024-01-01T00:00:00Z", "one")
				s.Settle()
			}
			s.at = time.Now()
			s.send(60, tc.since, 2, skipCheck)
			if fix := s.want(skippedID, problem.Resolved, stats.TooEarly); !fix.From.IsZero() {
				t.Errorf("got %+v", fix)
			}
		})
	}
}

func TestRunsFromBeforeTheClaimDoNotReopen(t *testing.T) {
	s := newShipping(t)
	s.publish("2")
	s.send(20, "1", 2, skipCheck)
	s.send(100, "2", 0, nil)
	s.publish("3")
	s.send(100, "2", 2, skipCheck)
	stale := s.problems("bucket=loaded_stale")[0].ID
	s.edit(stale, `{"version": "3"}`)
	s.want(stale, problem.Resolved, stats.TooEarly)

	s.send(100, "3", 2, skipCheck)
	s.at = time.Now()
	s.send(40, "3", 1, skipCheck)
	s.Must(http.MethodPost, "/api/v1/problems/"+skippedID, `{"state": "resolved"}`)
	if fix := s.want(skippedID, problem.Resolved, stats.TooEarly); fix.Since.N != 0 {
		t.Errorf("runs from a clock that is ahead count: %+v", fix)
	}
}

func TestARunDatedAheadSilencesNoPost(t *testing.T) {
	s := newShipping(t)
	look := s.watch()
	s.PostRuns(neededRun("notes", time.Now().AddDate(1, 0, 0)))
	s.PutRules("ship", trendRules("ship")+"  - {id: rm, forbid: {command: rm}}\n")
	failure := neededRun("ship", time.Now())
	skipCheck(failure)
	s.PostRuns(failure)
	if posted := look(); !strings.Contains(posted, "preflight skipped") {
		t.Errorf("posted %q", posted)
	}
}

func TestAVersionsMissesAreOutOfAllRunsWhileItWasCurrent(t *testing.T) {
	s := newShipping(t)
	s.publish("2")
	s.send(50, "1", 5, loseToNotes)
	s.send(50, "2", 5, loseToNotes)
	s.publish("3")
	s.send(50, "3", 5, loseToNotes)
	p := s.problems("version=2")[0]
	var list api.RunList
	s.GetJSON(api.RunsRoute.URL(api.Filter{Version: "2"}.WithProblem(p.Key).Values()), &list)
	if p.Runs != 20 || p.Of != 100 || len(list.Runs) != 20 {
		t.Errorf("%d of %d, linked to %d runs", p.Runs, p.Of, len(list.Runs))
	}
}
