package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

const month = 31 * 24 * time.Hour

func TestExpiryChangesNoVerdict(t *testing.T) {
	s := apptest.New(t)
	var worlds []world
	rules, before := map[string]string{}, map[string]map[string]int64{}
	for seed := range uint64(len(everyKindOfRule)) {
		w := newWorld(seed)
		worlds, rules[w.skill] = append(worlds, w), w.rules(int(seed))
		s.PutRules(w.skill, rules[w.skill])
		post(s, w.runs())
	}
	s.Settle()
	for _, w := range worlds {
		before[w.skill] = savedCounts(t, s, w.skill)
	}
	s.Advance(month)
	for _, w := range worlds {
		s.PutRules(w.skill, rules[w.skill]+"# Judged again.\n")
		if diff := cmp.Diff(before[w.skill], savedCounts(t, s, w.skill)); diff != "" {
			t.Errorf("%s%s", rules[w.skill], diff)
		}
	}
}

// deploys returns 30 runs for each of the days, whose check prints what output gives for the day.
func deploys(from, to int, output func(day int) string) (records []*run.Record) {
	for day := from; day < to; day++ {
		for i := range 30 {
			records = append(records, &run.Record{
				ID: fmt.Sprint(day, "-", i), Time: june.AddDate(0, 0, day), Injected: []run.Injection{{Name: "ship"}},
				Calls: []run.Call{{Command: "check", Exit: new(0), Output: output(day)}, {Command: "act", Exit: new(0)}},
			})
		}
	}
	return records
}

func failsIf(pattern string) string {
	return "rules: [{id: a, require: {command: check}, before: {command: act}, fails_if: '" + pattern + "'}]"
}

func TestARegexpEditedAfterExpiryClearsNoFailure(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("ship", failsIf("FAIL"))
	post(s, deploys(0, 2, func(day int) string { return []string{"FAIL", "ok"}[day] }))
	s.Advance(month)

	s.PutRules("ship", failsIf("FAIL|panic"))
	want := map[string]int64{"ran_and_failed": 30, "unknown": 30, "a masked": 30, "a text_expired": 30}
	if diff := cmp.Diff(want, savedCounts(t, s, "ship")); diff != "" {
		t.Error(diff)
	}
	if page := s.Get("/runs/0-0"); !strings.Contains(page, "an earlier form of the rule") {
		t.Error("the run's page does not say where its failure comes from")
	}
	if misses := s.Get("/api/v1/runs?skill=ship&compliance=counted"); !strings.Contains(misses, `"runs":[]`) {
		t.Errorf("the failures count towards a rate that has lost its passes: %.200s", misses)
	}

	s.PutRules("ship", failsIf("FAIL"))
	want = map[string]int64{"ran_and_failed": 30, "followed": 30, "a masked": 30, "a met": 30}
	if diff := cmp.Diff(want, savedCounts(t, s, "ship")); diff != "" {
		t.Errorf("with the first rule back: %s", diff)
	}
}

func TestARunSentAgainDuringTheSweepIsANewRun(t *testing.T) {
	r, records := newRig(t), turns(2)
	r.putRules("ship", failsIf("FAIL"))
	r.add(records...)
	r.settle()
	r.skew.Store(int64(13 * month))
	if _, err := r.store.HideExpired(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.add(records[1])
	for range 2 {
		r.must(r.Expire(t.Context()))
		r.wantWhole(records)
		got := r.column(`SELECT concat(run_id, ' ', cause) FROM verdicts FINAL UNION ALL SELECT run_id FROM runs UNION ALL SELECT run_id FROM run_keys`)
		slices.Sort(got)
		if !slices.Equal(got, []string{"r1", "r1", "r1 skipped"}) {
			t.Errorf("left are %q", got)
		}
	}
}
