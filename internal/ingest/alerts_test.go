package ingest_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/server/alert"
	"github.com/skilltriage/skilltriage/internal/store"
)

// watch puts an alert watcher on the rig. The result has it look, and checks how many drops were posted in all.
func (r *rig) watch() (wantPosts func(want int64, after string)) {
	var posts atomic.Int64
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posts.Add(1) }))
	r.t.Cleanup(hook.Close)
	webhook, err := alert.NewWebhook(hook.URL, "https://triage.example/")
	r.must(err)
	watcher := &alert.Watcher{
		Finder: query.New(r.db, r.store), Store: r.store, Save: r.SaveAlerts, Webhook: webhook, Log: slog.New(slog.DiscardHandler),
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

func TestAnUpgradeJudgesEveryRunAgainAndRaisesNoAlert(t *testing.T) {
	r, records := newRig(t), deploys(0, 40, outputOn)
	r.putRules("ship", failsIf("FAIL|panic"))
	// The earlier release did not read outputs.
	r.judgeBy(func(input triage.Input, catalog *triage.Catalog) []triage.Verdict {
		blind := *input.Run
		blind.Calls = []run.Call{{I: 1, Command: "check", Exit: new(0), Output: "ok"}, input.Run.Calls[1]}
		return triage.Judge(triage.Input{Run: &blind}, catalog)
	})
	r.settle()
	r.add(records...)
	r.settle()
	r.must(r.Close())
	last, err := r.store.LastCheckpoint(t.Context())
	r.must(err)
	r.must(r.store.PutCheckpoint(t.Context(), store.Checkpoint{Seq: last.Seq + 1, Clean: true, Judge: triage.Version - 1}))
	const failures = `SELECT run_id FROM verdicts FINAL WHERE compliance = 'miss'`
	if failed := r.column(failures); len(failed) != 0 {
		t.Fatalf("the earlier release fails %d runs", len(failed))
	}

	r.judgeBy(triage.Judge)
	r.open()
	wantPosts := r.watch()
	wantPosts(0, "the start")
	r.wantWhole(records)
	if failed := r.column(failures); len(failed) != 600 {
		t.Fatalf("this release fails %d runs", len(failed))
	}
	wantPosts(0, "the upgrade")
	r.add(deploys(40, 80, outputOn)...)
	wantPosts(1, "a drop in new runs")

	if again := r.judgedAfter(func() {
		r.must(r.Close())
		r.open()
	}); again != nil {
		t.Errorf("the next start judged %d runs", len(again))
	}
}
