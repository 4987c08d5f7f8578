package ingest_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/server/alert"
)

// watch puts an alert watcher on the rig. The result has it look, and checks how many drops were posted in all.
func (r *rig) watch() (wantPosts func(want int64, after string)) {
	var posts atomic.Int64
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posts.Add(1) }))
	r.t.Cleanup(hook.Close)
	webhook, err := alert.NewWebhook(hook.URL, "https://triage.example/")
	r.must(err)
	watcher := &alert.Watcher{
		Finder: query.New(r.db, r.store), Store: r.store, Save: r.SaveAlert, Webhook: webhook, Log: slog.New(slog.DiscardHandler),
		Rejudging: func() func(string) bool { return r.Progress().Concerns },
	}
	r.BeforePass(watcher.BeforePass)
	return func(want int64, after string) {
		r.t.Helper()
		if err := watcher.Look(r.t.Context()); err != nil || posts.Load() != want {
			r.t.Fatalf("%d alerts after %s, want %d: %v", posts.Load(), after, want, err)
		}
	}
}

func outputOn(day int) string { return []string{"ok", "panic", "ok", "FAIL"}[day/20] }

func TestAChangeOfRulesRaisesNoAlert(t *testing.T) {
	r := newRig(t)
	wantPosts := r.watch()
	r.putRules("ship", failsIf("FAIL"))
	r.add(deploys(0, 40, outputOn)...)
	r.settle()
	wantPosts(0, "forty good days")
	r.putRules("ship", failsIf("FAIL|panic"))
	r.settle()
	if failed := r.column(`SELECT run_id FROM verdicts FINAL WHERE compliance = 'miss'`); len(failed) != 600 {
		t.Fatalf("the new rule fails %d runs", len(failed))
	}
	wantPosts(0, "a stricter rule")
	r.add(deploys(40, 80, outputOn)...)
	wantPosts(1, "a drop in new runs")
}

func TestALabelBeforeEveryLookDoesNotHideADrop(t *testing.T) {
	r := newRig(t)
	wantPosts := r.watch()
	r.putRules("ship", failsIf("FAIL"))
	for i, want := range []int64{0, 1, 1} {
		r.settle()
		r.add(deploys(40+20*min(i, 1), 60+20*min(i, 1), outputOn)...)
		r.must(r.AddLabels(t.Context(), []triage.Label{{Skill: "ship", RequestKey: uint64(i + 1), Wanted: true}}))
		r.settle()
		wantPosts(want, fmt.Sprint("label ", i))
	}
}

func TestASkillThatIsNeverSettledStillAlerts(t *testing.T) {
	r := newRig(t)
	wantPosts := r.watch()
	r.add(deploys(40, 60, outputOn)...)
	release := r.holdPass(func() { r.putRules("ship", failsIf("FAIL")) })
	r.add(deploys(60, 80, outputOn)...)
	r.putRules("ship", failsIf("FAIL|fatal"))
	wantPosts(0, "a drop during a pass")
	r.holdPass(release)
	wantPosts(1, "the start of the next pass")
}

func TestOneSkillsPassHoldsNoOtherSkillsAlert(t *testing.T) {
	r := newRig(t)
	wantPosts := r.watch()
	r.putRules("ship", failsIf("FAIL"))
	r.settle()
	r.add(deploys(40, 80, outputOn)...)
	r.holdPass(func() { r.putRules("other", failsIf("FAIL")) })
	wantPosts(1, "a change to another skill")
}
