package ingest_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// judgedAfter returns, in order, the runs that were judged from a change until the verdicts showed it.
func (r *rig) judgedAfter(change func()) []string {
	r.t.Helper()
	r.settle()
	var mu sync.Mutex
	var ids []string
	r.judgeBy(func(input triage.Input, catalog *triage.Catalog) []triage.Verdict {
		mu.Lock()
		defer mu.Unlock()
		ids = append(ids, input.Run.ID)
		return triage.Judge(input, catalog)
	})
	change()
	r.settle()
	r.judgeBy(triage.Judge)
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (r *rig) publish(label string, day int, body string, tokens ...int) {
	r.t.Helper()
	v := skill.NewVersion("ship", label, june.AddDate(0, 0, day), body)
	v.Origin, v.Tokens = skill.FromAPI, tokens
	r.must(r.AddVersions(r.t.Context(), v))
}

func loadOn(id string, day int, load run.Injection) *run.Record {
	load.Name = "ship"
	return &run.Record{ID: id, Time: june.AddDate(0, 0, day), Attributes: map[string]string{"project": "shop"}, Injected: []run.Injection{load}}
}

func TestAChangeReachesOnlyTheRunsThatItCanAlter(t *testing.T) {
	r, first := newRig(t), run.Injection{Body: "Ship it."}
	r.publish("v1", 0, "Ship it.", 100)
	records := []*run.Record{
		loadOn("old", 1, first), loadOn("old by label", 1, run.Injection{Version: "v1"}),
		loadOn("tried it out", 2, run.Injection{Body: "Ship it with care."}), loadOn("named it early", 2, run.Injection{Version: "v2"}),
		{ID: "its count", Time: june, BlockTokens: []int{200}}, {ID: "another count", Time: june, BlockTokens: []int{300}},
		loadOn("first turn", 9, first), loadOn("later turn", 11, first), loadOn("today", 12, first),
	}
	records[6].SessionID, records[7].SessionID = "s", "s"
	r.add(records...)
	for _, step := range []struct {
		name   string
		change func()
		want   []string
	}{
		{"the next version", func() { r.publish("v2", 10, "Ship it with care.", 200) },
			[]string{"first turn", "its count", "later turn", "named it early", "today", "tried it out"}},
		{"a version after every run", func() { r.publish("v3", 20, "Ship it twice.") }, nil},
		{"a token count that a run reports", func() { r.add(loadOn("counted", 13, run.Injection{Version: "v1", Tokens: 300})) },
			[]string{"another count", "counted"}},
		{"a version before all others", func() { r.publish("v0", -5, "Ship.") }, []string{
			"another count", "counted", "first turn", "its count", "later turn", "named it early", "old", "old by label", "today", "tried it out",
		}},
	} {
		if got := r.judgedAfter(step.change); !slices.Equal(got, step.want) {
			t.Errorf("%s had %q judged, want %q", step.name, got, step.want)
		}
		r.wantWhole(records)
	}

	// This is how the runs of an earlier schema are stored.
	r.must(r.db.Exec(t.Context(), `ALTER TABLE runs UPDATE text_refs = [], has_text_refs = false WHERE run_id = 'old' SETTINGS mutations_sync = 2`, nil))
	if got := r.judgedAfter(func() { r.publish("v4", 21, "Ship it again.") }); !slices.Equal(got, []string{"old"}) {
		t.Errorf("with a run that has no refs, %q were judged", got)
	}
}

func TestASkillSeenInAProjectReachesOnlyLaterRuns(t *testing.T) {
	r := newRig(t)
	r.putRules("ship", failsIf("FAIL"))
	records := []*run.Record{loadOn("elsewhere", 0, run.Injection{})}
	for day := 1; day <= 3; day += 2 {
		records = append(records, &run.Record{
			ID: fmt.Sprint("day ", day), Time: june.AddDate(0, 0, day), Attributes: map[string]string{"project": "blog"},
			Injected: []run.Injection{}, Calls: []run.Call{{Command: "act", Exit: new(0)}},
		})
	}
	r.add(records...)
	seen := loadOn("day 2", 2, run.Injection{})
	seen.Attributes["project"] = "blog"
	if got := r.judgedAfter(func() { r.add(seen) }); !slices.Equal(got, []string{"day 2", "day 3"}) {
		t.Errorf("%q were judged", got)
	}
	r.wantWhole(records)
	if got := r.column(`SELECT run_id FROM verdicts FINAL WHERE bucket = 'never_loaded'`); !slices.Equal(got, []string{"day 3"}) {
		t.Errorf("the skill was missed in %q", got)
	}
}
