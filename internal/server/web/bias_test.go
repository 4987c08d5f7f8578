package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestWorkersOnAnOldVersionMakeNoVersionLookWorse(t *testing.T) {
	s := newShipping(t)
	s.send(700, "1", 5, loseToNotes)
	s.publish("2")
	for range 35 {
		s.send(10, "1", 5, loseToNotes)
		s.send(10, "2", 5, loseToNotes)
	}
	var c api.Comparison
	s.GetJSON("/api/v1/compare/versions?skill=ship&a=1&b=2", &c)
	for _, m := range c.Measures {
		if m.Difference.Reading == stats.Higher || m.Difference.Reading == stats.Lower {
			t.Errorf("%s%s differs: %+v", m.Metric, m.Bucket, m)
		}
	}
	if m, want := c.Measures[0], (stats.Rate{K: 560, N: 700}); m.A != want || m.B != want || !m.Mixed || m.Difference.Reading == stats.Same {
		t.Errorf("activation is %+v, want %v on both sides and no claim that they are the same", m, want)
	}
	var versions api.VersionRatesReply
	s.GetJSON("/api/v1/rates/versions?skill=ship", &versions)
	for _, v := range versions.Versions {
		var series api.Series
		var list api.RunList
		s.GetJSON("/api/v1/rates?skill=ship&version="+v.Version, &series)
		s.GetJSON(api.RunsRoute.URL(api.Filter{Skill: "ship", Version: v.Version}.WithTally(api.Activation, triage.Hit).Values())+"&limit=1000", &list)
		if want := (stats.Rate{K: 560, N: 700}); v.Activation != want || series.Total.Activation != want || len(list.Runs) != 560 {
			t.Errorf("version %s has %v and %v, and links to %d hits", v.Version, v.Activation, series.Total.Activation, len(list.Runs))
		}
	}
	for _, version := range []string{"", "1", "2"} {
		var changes api.ChangesReply
		s.GetJSON("/api/v1/changes?skill=ship&version="+version, &changes)
		if len(changes.Changes) > 0 {
			t.Errorf("version %q shows %s", version, changes.Changes[0].Summary)
		}
	}
	for _, bucket := range []string{"failed", "never_loaded"} {
		var contrast api.Contrast
		s.GetJSON("/api/v1/compare/traits?skill=ship&bucket="+bucket, &contrast)
		for _, trait := range contrast.Traits {
			if trait.SetsApart && trait.Kind != api.KindWith {
				t.Errorf("%s: %+v sets the misses apart", bucket, trait)
			}
		}
	}
}

func TestADropThatLastsShowsInAShortRangeWithoutAnUnchangedSuspect(t *testing.T) {
	s := newShipping(t)
	s.send(48*20, "1", 20, loseToNotes)
	s.send(48*20, "1", 2, loseToNotes)
	for _, query := range []string{"range=24h", "range=7d", "range=90d"} {
		var reply api.ChangesReply
		s.GetJSON("/api/v1/changes?"+query, &reply)
		if len(reply.Changes) != 1 || !reply.Changes[0].Lasts || len(reply.Changes[0].Suspects) > 0 {
			t.Errorf("%s: got %+v, want one drop and no suspect", query, reply.Changes)
		}
	}
}

func TestTheDeepestDropNeedsAttentionFirst(t *testing.T) {
	s := apptest.New(t)
	var records []any
	for i, skill := range []string{"deep", "b", "c", "d"} {
		s.PutRules(skill, trendRules(skill))
		for hour := range 24 * 30 {
			r := neededRun(skill, mayDay(1).Add(time.Duration(hour)*time.Hour))
			if hour > 24*(10+3*i) && (i == 0 && hour%20 != 0 || hour%3 == 0) {
				skipCheck(r)
			}
			records = append(records, r)
		}
	}
	s.PostRuns(records...)
	drops, err := s.Query.Drops(t.Context(), api.Filter{}, 3)
	if err != nil || len(drops) != 3 || drops[0].Skill != "deep" {
		t.Errorf("got %+v, %v", drops, err)
	}
}

func TestAWorkerHasMovedOnOnlyWithAPublishedVersion(t *testing.T) {
	s := newShipping(t)
	s.publish("2")
	for worker, later := range map[string]run.Injection{
		"updated": {Name: "ship", Version: "2"}, "silent": {Name: "ship"}, "edited": {Name: "ship", BodySHA256: skill.Sum("one, edited")},
	} {
		s.send(1, "1", 1, func(r *run.Record) { r.Attributes["worker"] = worker })
		s.send(1, "1", 1, func(r *run.Record) { r.Attributes["worker"], r.Injected[0] = worker, later })
	}
	var holdouts api.Holdouts
	s.GetJSON("/api/v1/skills/ship/holdouts", &holdouts)
	got := map[string][2]bool{}
	for _, row := range holdouts.Rows {
		got[row.Value] = [2]bool{row.Behind, row.Unclear}
	}
	if diff := cmp.Diff(map[string][2]bool{"updated": {}, "silent": {true, true}, "edited": {true, true}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestKeptCountsFollowEveryWrite(t *testing.T) {
	s := newShipping(t)
	wantRuns := func(after string, want int64) {
		t.Helper()
		for _, query := range []string{"", "range=30d&tz=Asia/Kolkata", "from=2024-04-30T10:10&to=2024-06-01&tz=Europe/Berlin"} {
			var series api.Series
			s.GetJSON("/api/v1/rates?"+query, &series)
			if got := series.Total.Compliance.K; got != want {
				t.Errorf("after %s, %q has %d runs that followed, want %d", after, query, got, want)
			}
		}
	}
	s.send(200, "1", 0, nil)
	wantRuns("the first runs", 200)
	first := neededRun("ship", mayDay(1).Add(30*time.Minute))
	s.PostRuns(neededRun("ship", mayDay(1).Add(time.Minute)))
	wantRuns("a late run", 201)
	skipCheck(first)
	first.Time = mayDay(3)
	s.PostRuns(first)
	wantRuns("a run that moved", 200)
	s.Must(http.MethodDelete, "/api/v1/runs/"+neededRun("ship", mayDay(2)).ID, nil)
	wantRuns("an erasure", 199)
	s.PutRules("ship", "rules: [{id: ship, step: {command: ship}}]")
	wantRuns("new rules", 200)
	s.Advance(20 * 365 * 24 * time.Hour)
	wantRuns("the sweep", 0)
}
