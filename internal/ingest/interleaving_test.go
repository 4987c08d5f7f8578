package ingest_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/store"
)

// turns returns sessions of two turns. The first of each runs the check, which prints FAIL, and the second acts.
func turns(sessions int) (records []*run.Record) {
	for i := range 2 * sessions {
		records = append(records, &run.Record{
			ID: fmt.Sprint("r", i), SessionID: fmt.Sprint("s", i/2), Time: june.AddDate(0, 0, i), Request: fmt.Sprint("request ", i),
			Attributes: map[string]string{"model": "small"}, Injected: []run.Injection{{Name: "ship"}},
			Calls: []run.Call{{Command: []string{"check", "act"}[i%2], Exit: new(0), Output: "FAIL"}},
		})
	}
	return records
}

func passing(r *run.Record) *run.Record {
	changed := *r
	changed.Calls = []run.Call{{Command: "check", Exit: new(0), Output: "ok"}}
	return &changed
}

func TestWritesBetweenAPassesReadAndItsWrite(t *testing.T) {
	records := turns(3)
	for name, write := range map[string]func(*rig){
		"an earlier turn is sent again": func(r *rig) { r.add(passing(records[0])) },
		"a turn moves in time and to another session": func(r *rig) {
			moved := *records[1]
			moved.SessionID, moved.Time = "s2", june.AddDate(1, 0, 0)
			r.add(&moved)
		},
		"a run is reported": func(r *rig) {
			_, err := r.AddMark(r.t.Context(), triage.Mark{RunID: "r1", Kind: triage.MarkReport})
			r.must(err)
		},
		"runs are erased and purged": func(r *rig) {
			r.must(r.Erase(r.t.Context(), erasure.Selection{Runs: []string{"r0"}, Sessions: []run.SessionKey{run.SessionKeyOf("s1")}}))
			r.must(r.Purge(r.t.Context()))
		},
		"the runs expire": func(r *rig) {
			r.skew.Store(int64(13 * month))
			r.must(r.Expire(r.t.Context()))
		},
		"the rules change back": func(r *rig) { r.putRules("ship", failsIf("panic")) },
		"a write fails and is repaired": func(r *rig) {
			allow := r.refuse("verdict_days")
			if r.tryAdd(passing(records[0])) == nil {
				r.t.Error("the write did not fail")
			}
			allow()
			r.add(passing(records[2]))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.putRules("ship", failsIf("panic"))
			r.add(records...)
			r.settle()
			release := r.holdPass(func() { r.putRules("ship", failsIf("FAIL")) })
			write(r)
			release()
			r.wantWhole(records)
		})
	}
}

func TestAChangeDoesNotStartThePassAgain(t *testing.T) {
	r, records := newRig(t), turns(10)
	r.add(records...)
	r.settle()
	release := r.holdPass(func() { r.putRules("ship", failsIf("FAIL")) })
	var judged, labelled atomic.Int64
	r.judgeBy(func(c triage.Input, catalog *triage.Catalog) []triage.Verdict {
		if c.Only == nil {
			labelled.Add(1)
		} else {
			judged.Add(1)
		}
		return triage.Judge(c, catalog)
	})
	for _, record := range records[:3] {
		r.must(r.AddLabels(t.Context(), []triage.Label{{Skill: "ship", RequestKey: run.RequestKey(record.Request)}}))
	}
	release()
	r.wantWhole(records)
	// The pass had judged one run when it was held.
	if got := [2]int64{judged.Load() + 1, labelled.Load()}; got != [2]int64{20, 3} {
		t.Errorf("the rules and the labels had %d runs judged, want 20 and 3", got)
	}
}

func TestJobsKeepTheirReachAcrossACrash(t *testing.T) {
	r, records := newRig(t), turns(3)
	r.putRules("ship", failsIf("FAIL"))
	r.add(records...)
	r.settle()
	allow := r.refuse("verdicts")
	key := run.RequestKey("request 1")
	r.must(r.AddLabels(t.Context(), []triage.Label{{Skill: "other", RequestKey: key, Wanted: true}}))
	r.Abandon()
	allow()
	jobs, err := r.store.Jobs(t.Context())
	if diff := cmp.Diff(store.Reach{Requests: []uint64{key}}, jobs["other"].Reach); diff != "" || err != nil || len(jobs) != 1 {
		t.Errorf("got %v, %v: %s", jobs, err, diff)
	}
	r.open()
	r.wantWhole(records)
	if got := r.column(`SELECT run_id FROM verdicts FINAL WHERE skill = 'other'`); !slices.Equal(got, []string{"r1"}) {
		t.Errorf("the label gave verdicts to %q", got)
	}
}

func TestAnErasureCutShortAtAnyTableIsFinished(t *testing.T) {
	for _, table := range []string{"verdicts", "run_index", "verdict_days", "facet_hours"} {
		t.Run(table, func(t *testing.T) {
			r, records := newRig(t), turns(3)
			r.putRules("ship", failsIf("FAIL"))
			r.add(records...)
			allow := r.refuse(table)
			if r.Erase(t.Context(), erasure.Selection{Runs: []string{"r0"}, Sessions: []run.SessionKey{run.SessionKeyOf("s1")}}) == nil {
				t.Error("the erasure did not fail")
			}
			r.Abandon()
			allow()
			r.open()
			r.add(records...)
			r.wantWhole(records)
			if got := r.column(`SELECT DISTINCT run_id FROM texts ORDER BY run_id`); !slices.Equal(got, []string{"r1", "r4", "r5"}) {
				t.Errorf("left are %q", got)
			}
		})
	}
}

func TestARunWhoseTextACrashLostIsNotPassed(t *testing.T) {
	r, records := newRig(t), turns(1)
	r.putRules("ship", failsIf("FAIL"))
	allow := r.refuse("texts")
	if r.tryAdd(records...) == nil {
		t.Error("the write did not fail")
	}
	allow()
	for _, want := range []string{"unknown", "ran_and_failed"} {
		r.settle()
		if got := r.column(`SELECT CAST(bucket AS String) FROM verdicts FINAL WHERE run_id = 'r1'`); !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %s", got, want)
		}
		r.add(records...)
	}
}

func TestARunThatMakesTheJudgePanicStopsNothing(t *testing.T) {
	// A regexp that was never compiled panics on any output.
	trap, err := rule.Parse([]byte(failsIf("FAIL")))
	if err != nil {
		t.Fatal(err)
	}
	trap.Rules[0].FailsIf = new(regexp.Regexp)
	r, records := newRig(t), turns(2)
	r.judgeBy(func(c triage.Input, catalog *triage.Catalog) []triage.Verdict {
		if c.Run.ID == "r1" {
			catalog = catalog.With(triage.Skill{Name: "ship", Rules: trap})
		}
		return triage.Judge(c, catalog)
	})
	wantVerdicts := func(when, other string) {
		t.Helper()
		r.settle()
		got := r.column(`SELECT concat(bucket, ' ', cause) FROM verdicts FINAL WHERE run_id IN ('r1', 'r3') ORDER BY run_id`)
		if !slices.Equal(got, []string{"unknown judge_failed", other}) {
			t.Errorf("%s: got %q", when, got)
		}
	}
	r.putRules("ship", failsIf("FAIL"))
	allow := r.refuse("verdicts")
	_ = r.tryAdd(records...)
	r.Abandon()
	allow()
	r.open()
	wantVerdicts("after a start", "ran_and_failed masked")
	r.putRules("ship", failsIf("panic"))
	wantVerdicts("after a pass", "followed ")
	r.add(passing(records[0]))
	wantVerdicts("after a write", "followed ")
}

func TestRandomWritesSideBySideWithFailures(t *testing.T) {
	r := newRig(t)
	var all []*run.Record
	var writers sync.WaitGroup
	for seed := range uint64(3) {
		w := newWorld(seed)
		records := w.runs()
		for i, record := range records {
			record.Request = fmt.Sprint("request ", i%7)
		}
		all = append(all, records...)
		writers.Go(func() {
			// Any of these may fail, and then may or may not have happened.
			for batch := range slices.Chunk(records, 8) {
				_ = r.tryAdd(batch...)
				some := pick(w, records...)
				switch w.IntN(5) {
				case 0, 1:
					_, _ = r.PutRules(t.Context(), ingest.Rules{Skill: w.skill, Source: []byte(w.rules(w.IntN(100))), Origin: api.RulesFromAPI})
				case 2:
					_ = r.AddLabels(t.Context(), []triage.Label{{Skill: w.skill, RequestKey: run.RequestKey(some.Request), Wanted: w.IntN(2) == 0}})
				case 3:
					_ = r.DeleteRun(t.Context(), some.ID)
				case 4:
					_ = r.tryAdd(passing(some))
				}
			}
		})
	}
	done := make(chan struct{})
	go func() {
		writers.Wait()
		close(done)
	}()
	for w, running := newWorld(9), true; running; {
		allow := r.refuse(pick(w, "runs", "texts", "run_keys", "run_index", "verdicts", "verdict_days", "facet_hours", "judged"))
		_ = r.tryAdd(passing(pick(w, all...)))
		allow()
		select {
		case <-done:
			running = false
		case <-time.After(time.Second):
		}
	}
	r.wantWhole(all)
}

// writerFunc is an io.Writer.
type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestWritesInTheMiddleOfABackup(t *testing.T) {
	r, records := newRig(t), turns(3)
	// The compressor passes this on while the runs are being read, before their texts.
	noise := make([]byte, 300<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	records[4].Calls[0].Command = fmt.Sprintf("check %x", noise)
	r.putRules("ship", failsIf("FAIL"))
	r.add(records...)
	r.settle()
	var backup bytes.Buffer
	meanwhile := sync.OnceValue(func() error {
		return errors.Join(r.tryAdd(passing(records[0])), r.Erase(t.Context(), erasure.Selection{Sessions: []run.SessionKey{run.SessionKeyOf("s1")}}))
	})
	r.must(r.Backup(t.Context(), writerFunc(func(p []byte) (int, error) {
		n, _ := backup.Write(p)
		return n, meanwhile()
	})))
	restored := newRig(t)
	restored.must(restored.Restore(t.Context(), &backup))
	restored.wantWhole(records)
	got := restored.column(`SELECT concat(run_id, ' ', bucket) FROM verdicts FINAL WHERE run_id IN ('r1', 'r3', 'r5') ORDER BY run_id`)
	if !slices.Equal(got, []string{"r1 followed", "r5 ran_and_failed"}) {
		t.Errorf("got %q", got)
	}
}
