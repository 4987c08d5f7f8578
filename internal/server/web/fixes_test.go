package web_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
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

// sendFrom is send for the runs of a project, of which every so many skip the check.
func (s *shipping) sendFrom(project string, n int, version string, every int) {
	i := 0
	s.send(n, version, 1, func(r *run.Record) {
		r.Attributes["project"] = project
		if every > 0 && i%every == 0 {
			skipCheck(r)
		}
		i++
	})
}

func (s *shipping) publishWith(label string, fields map[string]any) {
	s.at = s.at.Add(time.Hour)
	version := map[string]any{"version": label, "published_at": s.at, "body": "text of " + label}
	maps.Copy(version, fields)
	s.Must(http.MethodPost, api.VersionsRoute.Path("ship"), version)
	s.Settle()
}

func TestAnotherProjectsCopyNeitherConfirmsNorReopens(t *testing.T) {
	t.Parallel()
	s := &shipping{apptest.New(t), t, mayDay(1)}
	s.PutRules("ship", trendRules("ship"))
	shop, blog := map[string]any{"project": "shop"}, map[string]any{"project": "blog"}
	s.publishWith("shop1", shop)
	s.publishWith("blog1", blog)
	s.sendFrom("shop", 40, "shop1", 2)
	s.edit(skippedID, `{"version": "next"}`)
	s.at = time.Now()
	s.publishWith("blog2", blog)
	s.sendFrom("blog", 40, "blog2", 0)
	s.want(skippedID, problem.Resolved, stats.TooEarly)
	s.publishWith("shop2", shop)
	s.sendFrom("shop", 40, "shop2", 0)
	s.publishWith("blog3", blog)
	s.sendFrom("blog", 60, "blog3", 1)
	if fix := s.want(skippedID, problem.Resolved, stats.Confirmed); fix.Version != "shop2" || fix.Since != (stats.Rate{N: 40}) {
		t.Errorf("got %+v", fix)
	}
	wantWords(t, s.Get("/problems/"+skippedID), "only the runs in shop test this fix", "In the others, 60 runs failed this way since")

	s.edit(skippedID, `{"state": "resolved"}`)
	s.sendFrom("blog", 40, "blog3", 0)
	s.want(skippedID, problem.Resolved, stats.TooEarly)
}

func TestAVersionThatIsSyncedLateIsNotTheNextOne(t *testing.T) {
	t.Parallel()
	s := newShipping(t)
	s.send(100, "1", 3, skipCheck)
	committed := s.at.Add(time.Minute)
	s.send(20, "2", 3, skipCheck)
	s.edit(skippedID, `{"version": "next"}`)
	s.publishWith("2", map[string]any{"published_at": committed})
	s.publish("3")
	s.send(100, "3", 0, nil)
	if fix := s.want(skippedID, problem.Resolved, stats.Confirmed); fix.Version != "3" {
		t.Errorf("got %+v", fix)
	}
	if page := s.Get("/problems/" + skippedID); !strings.Contains(page, `value="3" selected`) {
		t.Error("the form does not offer the fix that stands")
	}
}

func TestAnUnnamedTextIsNotTheNextVersion(t *testing.T) {
	t.Parallel()
	s := &shipping{apptest.New(t), t, mayDay(1)}
	s.PutRules("ship", trendRules("ship"))
	s.send(40, "", 1, func(r *run.Record) { r.Injected[0].Body = "today's"; skipCheck(r) })
	s.edit(skippedID, `{"version": "next"}`)
	s.send(40, "", 1, func(r *run.Record) { r.Injected[0].Body = "an old branch's" })
	s.want(skippedID, problem.Resolved, stats.TooEarly)
}

func TestARollbackIsNotBlamedForTheVersionThatItWithdrew(t *testing.T) {
	t.Parallel()
	s := newShipping(t)
	s.send(40, "1", 4, skipCheck)
	s.publish("2")
	s.send(40, "2", 0, nil)
	s.publishWith("3", map[string]any{"withdrawn_at": s.at.Add(32 * time.Hour)})
	s.send(60, "3", 1, skipCheck)
	s.edit(skippedID, `{"version": "2"}`)
	s.at = s.at.Add(oneDay)
	s.send(30, "2", 0, nil)
	if fix := s.want(skippedID, problem.Resolved, stats.Confirmed); fix.Since != (stats.Rate{N: 70}) {
		t.Errorf("got %+v", fix)
	}
}

// burst posts n runs of version 2 within some seconds, and returns the last one's id.
func (s *shipping) burst(n int, at time.Time, spoil func(*run.Record)) (id string) {
	var records []any
	for i := range n {
		r := neededRun("ship", at.Add(time.Duration(i)*time.Millisecond))
		r.Injected[0].Version = "2"
		spoil(r)
		records, id = append(records, r), r.ID
	}
	s.PostRuns(records...)
	return id
}

func TestARelapseShowsOnItsOwnDay(t *testing.T) {
	t.Parallel()
	s := newShipping(t)
	s.send(40, "1", 3, skipCheck)
	s.publish("2")
	s.edit(skippedID, `{"version": "2"}`)
	today := time.Now().Truncate(oneDay)
	s.burst(300, today, func(*run.Record) {})
	s.want(skippedID, problem.Resolved, stats.Confirmed)
	s.burst(40, today.Add(time.Hour), skipCheck)
	s.want(skippedID, problem.Regressed, stats.NoBetter)
}

func TestOneDisputeDoesNotEraseARegression(t *testing.T) {
	t.Parallel()
	s := newShipping(t)
	look := s.watch()
	s.send(40, "1", 3, skipCheck)
	s.publish("2")
	s.edit(skippedID, `{"version": "2"}`)
	failed := s.burst(12, time.Now().Add(-time.Second), skipCheck)
	look()
	s.burst(150, time.Now().Add(time.Millisecond), func(*run.Record) {})
	s.Must(http.MethodPost, api.ReportsRoute.Path(), map[string]string{"run_id": failed, "skill": "ship", "kind": string(triage.MarkDispute)})
	look()
	if fix := s.want(skippedID, problem.Regressed, stats.NoBetter); fix.Since.K != 11 {
		t.Errorf("got %+v", fix)
	}
}

func TestAFixSaysWhenItsRuleIsNoLongerChecked(t *testing.T) {
	t.Parallel()
	s := newShipping(t)
	s.PutRules("ship", strings.Replace(trendRules("ship"), "id: preflight", "id: preflight, quote: one", 1))
	s.send(40, "1", 3, skipCheck)
	s.publish("2")
	s.edit(skippedID, `{"version": "2"}`)
	s.send(50, "2", 1, skipCheck)
	s.want(skippedID, problem.Resolved, stats.TooEarly)
	page := s.Get("/problems/" + skippedID)
	wantWords(t, page, "50 runs had the fix, but the rule was not checked there")
	if strings.Contains(page, "would settle it") {
		t.Error("the page promises that more such runs would settle it")
	}
}

// dispute disputes the verdicts of the n runs of a burst, and returns a function that undoes that.
func (s *shipping) dispute(n int, at time.Time) (undo func()) {
	var paths []string
	for i := range n {
		id := neededRun("ship", at.Add(time.Duration(i)*time.Millisecond)).ID
		reply := s.Must(http.MethodPost, api.ReportsRoute.Path(), map[string]string{"run_id": id, "skill": "ship", "kind": string(triage.MarkDispute)})
		var mark triage.Mark
		if err := json.Unmarshal([]byte(reply), &mark); err != nil {
			s.t.Fatal(err)
		}
		paths = append(paths, api.ReportRoute.Path(id, mark.ID))
	}
	return func() {
		for _, path := range paths {
			s.Must(http.MethodDelete, path, nil)
		}
	}
}

// regress has n failures reopen a fix in version 2, and the watcher post that.
func (s *shipping) regress(n int, at time.Time) (look func() string) {
	s.t.Helper()
	look = s.watch()
	s.send(100, "1", 10, skipCheck)
	s.publish("2")
	s.edit(skippedID, `{"version": "2"}`)
	s.burst(n, at, skipCheck)
	if posted := look(); !strings.HasPrefix(posted, "Regressed") {
		s.t.Fatalf("posted %q", posted)
	}
	return look
}

func TestARegressionThatUndoRestoresIsNotPostedAgain(t *testing.T) {
	t.Parallel()
	s, at := newShipping(t), time.Now().Add(-time.Minute)
	look := s.regress(6, at)
	undo := s.dispute(6, at)
	look()
	s.want(skippedID, problem.Resolved, stats.TooEarly)
	undo()
	if posted := look(); posted != "" {
		t.Errorf("posted %q", posted)
	}
	s.want(skippedID, problem.Regressed, stats.NoBetter)

	s.dispute(6, at)
	look()
	s.burst(6, time.Now(), skipCheck)
	if posted := look(); !strings.HasPrefix(posted, "Regressed") {
		t.Errorf("other failures posted %q", posted)
	}
}

func TestLaterStrayFailuresDoNotUpholdADisputedRegression(t *testing.T) {
	t.Parallel()
	s, at := newShipping(t), time.Now().Add(-time.Minute)
	s.regress(6, at)
	s.at = time.Now()
	s.send(600, "2", 100, skipCheck)
	s.want(skippedID, problem.Regressed, stats.NoBetter)
	s.dispute(6, at)
	s.want(skippedID, problem.Resolved, stats.Confirmed)
}

func TestGoodRunsDoNotEraseARegressionFromAClockThatIsAhead(t *testing.T) {
	t.Parallel()
	s, at := newShipping(t), time.Now().Add(2*time.Hour).Truncate(time.Hour)
	s.regress(6, at)
	s.burst(300, at.Add(time.Second), func(*run.Record) {})
	s.want(skippedID, problem.Regressed, stats.NoBetter)
}

func TestARollbackIsNotBlamedForTheMissesOfTheVersionThatItWithdrew(t *testing.T) {
	t.Parallel()
	s := newShipping(t)
	s.send(40, "1", 10, loseToNotes)
	s.publish("2")
	s.send(40, "2", 0, nil)
	s.publishWith("3", map[string]any{"withdrawn_at": s.at.Add(32 * time.Hour)})
	s.send(60, "3", 1, loseToNotes)
	s.edit(outrankedID, `{"version": "2"}`)
	s.want(outrankedID, problem.Resolved, stats.TooEarly)
	s.at = time.Now()
	s.send(30, "2", 0, nil)
	s.want(outrankedID, problem.Resolved, stats.Confirmed)
}

func TestAFixThatIsRolledBackDoesNotStayConfirmed(t *testing.T) {
	t.Parallel()
	s := newShipping(t)
	s.send(40, "1", 2, skipCheck)
	s.at = time.Now()
	s.publishWith("2", map[string]any{"withdrawn_at": s.at.Add(32 * time.Hour)})
	s.edit(skippedID, `{"version": "2"}`)
	s.send(60, "2", 0, nil)
	s.want(skippedID, problem.Resolved, stats.Confirmed)
	s.at = s.at.Add(oneDay)
	s.send(100, "1", 2, skipCheck)
	s.want(skippedID, problem.Regressed, stats.NoBetter)
	s.publish("3")
	s.want(skippedID, problem.Regressed, stats.NoBetter)
}

func TestTheBannerIsGreenOnlyWhileAFixIsConfirmed(t *testing.T) {
	t.Parallel()
	s := newShipping(t)
	wantGreen := func(want bool) {
		t.Helper()
		page := s.Get("/problems/" + skippedID)
		if strings.Contains(page, `id="summary" class="verdict tone-good"`) != want || strings.Contains(page, "Fix confirmed") != want {
			t.Errorf("want a green banner: %v", want)
		}
	}
	s.send(40, "1", 2, skipCheck)
	s.publish("2")
	s.edit(skippedID, `{"version": "2"}`)
	wantGreen(false)
	s.send(40, "2", 0, nil)
	wantGreen(true)
	s.send(100, "2", 1, skipCheck)
	wantGreen(false)
}

func TestTheChartsLegendNamesTheFix(t *testing.T) {
	t.Parallel()
	s := newShipping(t)
	s.send(100, "1", 2, skipCheck)
	s.publish("2")
	s.edit(skippedID, `{"version": "2"}`)
	s.send(100, "2", 0, nil)
	if page := s.Get("/problems/" + skippedID); !strings.Contains(page, "The fix</li>") || strings.Contains(page, "Change</li>") {
		t.Error("the legend does not call the fix's mark that")
	}
}

func TestAFixInATextThatProjectsShareIsTestedByThemAll(t *testing.T) {
	for name, tc := range map[string]struct {
		ownTexts bool
		version  string
	}{
		"they have only rules of their own": {false, "next"},
		"the version belongs to no project": {true, "2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShipping(t)
			for _, project := range []string{"shop", "blog"} {
				s.Must(http.MethodPut, "/api/v1/skills/ship/rules?project="+project, trendRules("ship")+"  - {id: rm, forbid: {command: rm}}\n")
				if tc.ownTexts {
					s.publishWith(project+"1", map[string]any{"project": project, "published_at": "2023-01-01T00:00:00Z"})
				}
			}
			s.sendFrom("shop", 40, "1", 2)
			s.sendFrom("blog", 20, "1", 2)
			s.edit(skippedID, `{"version": "`+tc.version+`"}`)
			s.at = time.Now()
			s.publish("2")
			s.sendFrom("shop", 20, "2", 0)
			s.sendFrom("blog", 100, "2", 1)
			s.want(skippedID, problem.Regressed, stats.NoBetter)
		})
	}
}

func TestAHashOfDigitsIsNoVersionNumber(t *testing.T) {
	t.Parallel()
	s := &shipping{apptest.New(t), t, mayDay(1)}
	s.PutRules("ship", trendRules("ship"))
	s.send(40, "9081726", 2, skipCheck)
	s.send(40, "3fa9c1e", 2, skipCheck)
	s.edit(skippedID, `{"version": "1726354"}`)
	s.send(40, "1726354", 0, nil)
	if fix := s.want(skippedID, problem.Resolved, stats.Confirmed); fix.Since != (stats.Rate{N: 40}) {
		t.Errorf("got %+v", fix)
	}
}

func TestARestoredVersionCountsOnlyFromTheWithdrawal(t *testing.T) {
	t.Parallel()
	s := newShipping(t)
	s.send(40, "1", 2, skipCheck)
	s.at = time.Now()
	// The fix is in a script, so version 1 has the same text and is not stale.
	s.publishWith("2", map[string]any{"body": "one", "withdrawn_at": s.at.Add(32 * time.Hour)})
	s.edit(skippedID, `{"version": "2"}`)
	s.send(60, "1", 2, skipCheck)
	if fix := s.want(skippedID, problem.Resolved, stats.TooEarly); fix.OldText.K != 30 {
		t.Errorf("got %+v", fix)
	}
	s.at = s.at.Add(oneDay)
	s.send(100, "1", 2, skipCheck)
	s.want(skippedID, problem.Regressed, stats.NoBetter)
}
