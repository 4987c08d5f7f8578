package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

var june = time.Date(2024, 6, 10, 0, 0, 0, 0, time.UTC)

// world makes random sessions and rules about one skill, whose commands are its own so that worlds can share a server.
type world struct {
	*rand.Rand
	skill string
}

func newWorld(seed uint64) world {
	return world{rand.New(rand.NewPCG(seed, 9)), fmt.Sprint("skill", seed)}
}

func pick[T any](w world, options ...T) T { return options[w.IntN(len(options))] }

func (w world) call() run.Call {
	shell := func(line string) run.Call {
		return run.Call{Name: "Bash", Command: strings.ReplaceAll(line, "#", w.skill), Exit: new(pick(w, 0, 0, 0, 1)), Output: pick(w, "", "ok", "FAIL", "2 open")}
	}
	return pick(w,
		shell("check#"), shell("check#"), shell("check# | tail"), shell("act# prod"), shell("act# prod"), shell("act# $TARGET"),
		shell("check# && act# prod"), shell("force#"), shell("list#"), shell("cat notes#.md"), shell("echo x > src#/a.go"),
		run.Call{Name: "Edit", Path: "src" + w.skill + "/b.go", Input: pick(w, "", "skip()", "run()")},
		run.Call{Name: "Agent", CallsMissing: w.IntN(3) == 0})
}

func (w world) session(id string, turns int) []*run.Record {
	var records []*run.Record
	start, project := june.Add(time.Duration(w.IntN(5000))*time.Minute), pick(w, "shop", "shop", "blog", "wiki")
	implied, held := w.IntN(4) == 0, []run.Injection{}
	for i := range turns {
		r := &run.Record{
			ID: fmt.Sprintf("%s-%s-%d", w.skill, id, i), SessionID: w.skill + id, Time: start.Add(time.Duration(i) * time.Minute),
			Response: new(pick(w, "Done.", "Done.", "Shall I go on?")), Ended: pick(w, "", "", "", "", run.Stopped),
			Attributes: map[string]string{"project": project, "model": pick(w, "small", "large")}, CarriesLoads: implied,
			Selection: &run.Selection{Candidates: []run.Candidate{}, Selected: []string{}}, Injected: []run.Injection{}, Calls: []run.Call{},
		}
		for range w.IntN(5) {
			r.Calls = append(r.Calls, w.call())
		}
		if project != "wiki" && w.IntN(4) > 0 {
			r.Selection.Candidates = []run.Candidate{{Name: w.skill, Description: "Ship it."}}
		}
		if !implied {
			r.Injected = slices.Clone(held)
		}
		switch n := w.IntN(8); {
		case n < 2 && project != "wiki":
			r.Selection.Selected = []string{w.skill}
			r.Injected = append(r.Injected, run.Injection{Name: w.skill, Via: run.ViaModel, Body: "Check first."})
			held = []run.Injection{{Name: w.skill, Via: run.ViaCarried, Body: "Check first."}}
		case n == 2 && len(held) > 0 && !implied:
			held = []run.Injection{{Name: w.skill, Via: run.ViaCarried, Body: "Check first.", LostAt: new(1)}}
		}
		records = append(records, r)
	}
	return records
}

func (w world) runs() (records []*run.Record) {
	for i := range 12 {
		records = append(records, w.session(fmt.Sprint(i), pick(w, 1, 2, 3, 5, 20))...)
	}
	return records
}

// everyKindOfRule has # for the skill's name.
var everyKindOfRule = []string{
	"require: {command: check#}, before: {command: act# prod}",
	"require: {command: check#}, before: {command: act# prod}, since: {write: src#/**}, fails_if: FAIL",
	"step: {command: check#}, before: {command: act#}, when: {attr.project: wiki}",
	"require: {command: check#}",
	"require: {read: notes#.md}, before: {write: src#/**}",
	"step: {command: act#}, if: {command: list#, prints: '[1-9] open'}",
	"require: {command: check#}, if: {write: src#/**}, since: {write: src#/**}, quote: check first",
	"require: {reply: Done}",
	"forbid: {command: force#}",
	"forbid: {write: src#/**, with: skip}",
	"starts: {command: check#}",
}

func (w world) rules(kind int) string {
	text := pick(w, "", "", "needed_when: {write: src#/**}\n") + pick(w, "", "", "everywhere: true\n") + "rules:\n"
	for i, keys := range []string{everyKindOfRule[kind%len(everyKindOfRule)], pick(w, everyKindOfRule...)}[:1+w.IntN(2)] {
		text += fmt.Sprintf("- {id: r%d, %s}\n", i, keys)
	}
	return strings.ReplaceAll(text, "#", w.skill)
}

func post(s *apptest.Server, records []*run.Record) {
	values := make([]any, len(records))
	for i, r := range records {
		values[i] = r
	}
	s.PostRuns(values...)
}

// wantSettled checks that the stored verdicts of the runs are those that judging them afresh gives.
func wantSettled(t *testing.T, s *apptest.Server, records []*run.Record) {
	t.Helper()
	s.Settle()
	wantJudged(t, s.Store, records)
}

func wantJudged(t *testing.T, s *store.Store, records []*run.Record) {
	t.Helper()
	var ids []string
	for _, r := range records {
		ids = append(ids, r.ID)
	}
	stored, err := s.Verdicts(t.Context(), store.Scope{IDs: ids})
	if err != nil {
		t.Fatal(err)
	}
	inputs, err := s.RunInputs(t.Context(), ids)
	if err != nil {
		t.Fatal(err)
	}
	kept := map[string]bool{}
	for _, c := range inputs {
		kept[c.Run.ID] = true
		fresh := store.VerdictRows(c.Run, triage.Judge(c.Input, s.Catalog()))
		if len(store.AppendChanges(nil, stored[c.Run.ID], slices.Clone(fresh))) > 0 {
			t.Fatalf("%s is stored otherwise than it is judged: %s", c.Run.ID, cmp.Diff(fmt.Sprintf("%+v", stored[c.Run.ID]), fmt.Sprintf("%+v", fresh)))
		}
	}
	for id := range stored {
		if !kept[id] {
			t.Fatalf("%s is gone, and has a verdict", id)
		}
	}
}
