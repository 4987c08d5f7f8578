package ingest_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/alert"
	"github.com/skilltriage/skilltriage/internal/apptest"
	"github.com/skilltriage/skilltriage/internal/run"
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

func TestAChangeOfRulesRaisesNoAlert(t *testing.T) {
	var posts atomic.Int64
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posts.Add(1) }))
	defer hook.Close()
	webhook, err := alert.NewWebhook(hook.URL, "https://triage.example/")
	if err != nil {
		t.Fatal(err)
	}
	s := apptest.New(t)
	watcher := alert.Watcher{Finder: s.Query, Store: s.Store, Webhook: webhook, Rejudging: func() bool { return false }, Log: slog.New(slog.DiscardHandler)}
	wantPosts := func(want int64, after string) {
		t.Helper()
		if err := watcher.Look(t.Context()); err != nil || posts.Load() != want {
			t.Fatalf("%d alerts after %s, want %d: %v", posts.Load(), after, want, err)
		}
	}
	output := func(day int) string { return []string{"ok", "panic", "ok", "FAIL"}[day/20] }

	s.PutRules("ship", failsIf("FAIL"))
	post(s, deploys(0, 40, output))
	wantPosts(0, "forty good days")
	s.PutRules("ship", failsIf("FAIL|panic"))
	if changes := s.Get("/api/v1/changes?skill=ship"); !strings.Contains(changes, "compliance") {
		t.Fatalf("the new rule shows no drop: %s", changes)
	}
	wantPosts(0, "a stricter rule")
	post(s, deploys(40, 80, output))
	wantPosts(1, "a drop in new runs")
}
