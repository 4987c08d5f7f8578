package codex_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/codex"
)

func firstTurn() []line {
	return []line{
		start("T1"), list(), {"turn_context", object{"model": "m1", "cwd": "/app"}},
		message("user", "<environment_context>not the request"),
		completed("T1", 5, object{"type": "UserMessage", "content": texts("open files\n## My request for Codex:\n$deploy ship it\n")}),
		block("deploy", deployText), exec("c1", "make check"), exited("c1", 2, "lag\n"),
		event("task_complete", "turn_id", "T1", "last_agent_message", "Shipped."),
	}
}

func TestATurnIsARun(t *testing.T) {
	want := []*run.Record{{
		ID: threadID + ":T1", SessionID: threadID, Revision: source.Revision(15), Workdir: "/app", Time: began.Add(time.Second),
		Request: "$deploy ship it", Response: new("Shipped."),
		Attributes: map[string]string{"runtime": "codex", "model": "m1", "project": "app"},
		Selection: &run.Selection{
			Candidates: []run.Candidate{{Name: "deploy", Listing: run.ListedFull, Description: "Ship (file: x)."}, {Name: "tools:Release Notes", Listing: run.ListedNameOnly}},
			Selected:   []string{"deploy"},
		},
		Injected: []run.Injection{{Name: "deploy", Body: deployText, Via: run.ViaUser, Dir: "/app/.codex/skills/deploy"}},
		Calls:    []run.Call{{I: 1, Name: "exec_command", Command: "make check", Exit: new(2), MS: new(250), Output: "lag\n"}},
	}}
	if diff := cmp.Diff(want, runs(t, append([]line{paginated()}, firstTurn()...)...)); diff != "" {
		t.Error(diff)
	}
}

func TestAShorterCopyNeverWinsAndALongerFileChangesNoFinishedTurn(t *testing.T) {
	lines := append(append([]line{paginated()}, firstTurn()...), start("T2"), list(), ask("more"))
	whole := runs(t, lines...)[0]
	for n := range lines {
		for _, r := range runs(t, lines[:n]...) {
			if r.ID == whole.ID && r.Revision >= whole.Revision && !cmp.Equal(r, whole) {
				t.Errorf("the first %d lines give revision %d of a different run", n, r.Revision)
			}
		}
	}
}

func TestOldRolloutsHaveNoTurnEventsAndListSkillsWithTheProjectsInstructions(t *testing.T) {
	instructions := func(entries string) line {
		return message("user", "# AGENTS.md instructions for /app\n\n## Skills\n- ours: no (file: z)\n\n## Skills\n"+entries+"</INSTRUCTIONS>")
	}
	got := runs(t, meta(), ask("one"), message("assistant", "1"), instructions("- a: A. (file: /s/a/SKILL.md)\n"), ask("two"),
		message("user", "<skills_instructions>\n- typed: no (file: z)"), ask("three"))
	if len(got) != 3 || *got[0].Response != "1" || got[0].Selection.Candidates != nil || got[2].ID != threadID+":3" {
		t.Fatalf("got %s", encode(got))
	}
	if diff := cmp.Diff([]run.Candidate{{Name: "a", Listing: run.ListedFull, Description: "A."}}, got[2].Selection.Candidates); diff != "" {
		t.Error(diff)
	}
}

func TestSkillsStayUntilCompactionOrRollback(t *testing.T) {
	compacted := func(kept ...object) line { return line{"compacted", object{"replacement_history": kept}} }
	got := runs(t, meta(),
		start("1"), ask("$deploy"), block("deploy", deployText), end("1"),
		start("2"), ask("$other"), block("other", "text\n</skill> inside"), end("2"), event("thread_rolled_back", "num_turns", 1),
		start("3"), ask("on"), exec("a", "a"), compacted(block("kept", "text").payload), exec("b", "b"), end("3"),
		start("4"), ask("on"), ask("and this"), end("4"),
		start("5"), message("assistant", "a summary"), compacted(), end("5"),
		start("6"), ask("on"))
	var all []string
	for _, r := range got {
		all = append(all, r.Request+": "+loads(r))
	}
	want := []string{"$deploy: deploy user exact", "$other: deploy carried exact, other user",
		"on: deploy carried lost 2 exact, kept carried at 1",
		"on\n\nand this: deploy carried lost 1 exact, kept carried", "on: deploy carried lost 1 exact, kept carried lost 1"}
	if diff := cmp.Diff(want, all); diff != "" {
		t.Error(diff)
	}
}

func TestInheritedTurnsAreContextAndNotRuns(t *testing.T) {
	const older, newer = "01a00000-0400-7000-8000-000000000002", "01a00000-0600-7000-8000-000000000003"
	spawned := object{"subagent": object{"thread_spawn": object{"parent_thread_id": "parent"}}}
	replay := []line{meta("id", "parent"), start(older), list(), ask("$deploy"), block("deploy", deployText), exec("1", "a"), end(older),
		start(newer), response("agent_message", "content", texts("Sender: /root\nPayload:\n")), exec("2", "b")}
	for name, first := range map[string]line{
		"by ordinal": paginated("subagent_history_start_ordinal", 8, "source", spawned),
		"by age":     meta("forked_from_id", "parent", "source", spawned),
	} {
		got := runs(t, append([]line{first}, replay...)...)
		if len(got) != 1 || got[0].ID != threadID+":"+newer || got[0].SessionID != "parent" || calls(got[0]) != "b" ||
			loads(got[0]) != "deploy carried exact" || len(got[0].Selection.Candidates) != 2 {
			t.Errorf("%s: got %s", name, encode(got))
		}
	}

	copied := rollout(meta("forked_from_id", "parent"), ask("old"), exec("1", "a"), ask("new"), exec("2", "b"))
	got, _ := read(t, "", strings.NewReplacer("09:00:01Z", "09:00:00Z", "09:00:02Z", "09:00:00Z").Replace(copied))
	if len(got) != 1 || got[0].Request != "new" {
		t.Errorf("with no turn ids: got %s", encode(got))
	}
}

func TestAForkTakesItsContextFromItsParentsFile(t *testing.T) {
	parent := append(append([]line{paginated()}, firstTurn()...), start("T2"), ask("$late"), block("late", "text"))
	fork := rollout(paginated("id", "fork", "forked_from_id", threadID, "history_base", object{"end_ordinal_exclusive": 10}), start("F"), ask("go"))
	sessions := t.TempDir()
	path := filepath.Join(sessions, "2026", "10", "02", "rollout-fork.jsonl")

	alone, _ := read(t, path, fork)
	if s := alone[0].Selection; s.Candidates != nil || s.Selected != nil || alone[0].Injected != nil {
		t.Errorf("without the parent nothing is known of skills, but got %s", encode(alone))
	}

	day := filepath.Join(sessions, "2026", "10", "01")
	if err := os.MkdirAll(day, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(day, "rollout-2026-10-01T09-00-00-"+threadID+".jsonl"), []byte(rollout(parent...)), 0o600); err != nil {
		t.Fatal(err)
	}
	got, _ := read(t, path, fork)
	if len(got) != 1 || loads(got[0]) != "deploy carried exact" || len(got[0].Selection.Candidates) != 2 || got[0].Revision <= alone[0].Revision {
		t.Errorf("with the parent: got %s", encode(got))
	}
}

func TestBadLinesAreSkippedAndTurnsStream(t *testing.T) {
	lines := []line{meta()}
	for i := range 30 {
		lines = append(lines, ask(strconv.Itoa(i)), response("function_call", "name", 7, "arguments", object{}))
	}
	text := strings.Replace(rollout(lines...), "\n", "\n{broken\n", 1) + `{"type":"event_`
	got, skipped := read(t, "", text)
	if len(got) != 30 || len(skipped) != 2 {
		t.Errorf("got %d runs and skipped %v", len(got), skipped)
	}
}

func TestDetection(t *testing.T) {
	events := `{"type":"thread.started","thread_id":"t"}` + "\n"
	quoted := encode(object{"run_id": "r", "request": rollout(meta())})
	for head, want := range map[string][2]bool{rollout(meta()): {true, false}, "junk\n" + rollout(ask("a")): {true, false}, events: {false, true}, quoted: {}} {
		if got := [2]bool{codex.Format().Detect([]byte(head)), codex.ExecFormat().Detect([]byte(head))}; got != want {
			t.Errorf("%s: got %v, want %v", head, got, want)
		}
	}
	if err := codex.ExecFormat().Read(t.Context(), source.Input{}, nil); err == nil || !strings.Contains(err.Error(), "rollout") {
		t.Errorf("exec output gave %v, want to be asked for the rollout", err)
	}
}

func checkRuns(t *testing.T, records []*run.Record) {
	for _, r := range records {
		for i, c := range r.Calls {
			if c.I != i+1 || len(c.Output) > run.MaxOutputBytes {
				t.Errorf("call %d has the number %d and %d bytes of output", i+1, c.I, len(c.Output))
			}
		}
		for _, in := range r.Injected {
			if in.At != nil && (*in.At < 1 || *in.At > len(r.Calls)) {
				t.Errorf("%s was loaded at call %d of %d", in.Name, *in.At, len(r.Calls))
			}
		}
	}
}

func FuzzRollout(f *testing.F) {
	f.Add(rollout(append([]line{paginated()}, firstTurn()...)...))
	f.Add(rollout(meta(), ask("a"), script("1", `tools.exec_command({cmd:"a"})`), printed("1", "running with cell ID 7"),
		call("2", "wait", object{"cell_id": 7}), completed("", 1, execution("e", "a", 0, "")), printed("2", "failed", "Script error:\nx")))
	f.Fuzz(func(t *testing.T, text string) {
		records, _ := read(t, "", text)
		checkRuns(t, records)
	})
}

// FuzzCalls reaches the parsers of commands, scripts and outputs without having to get through JSON.
func FuzzCalls(f *testing.F) {
	f.Add("nl -ba "+deployFile+" | sed -n '1,9p'", `tools.exec_command({cmd:"head -2 `+deployFile+`"}); tools.write_stdin({session_id:1})`, deployText)
	f.Add("(cd /; cat a/SKILL.md)", "tools.apply_patch(`*** Begin Patch\\n*** Add File: a`)", `[{"chunk_id":"1","session_id":1}]`)
	f.Fuzz(func(t *testing.T, command, code, text string) {
		checkRuns(t, runs(t, meta(), list(), ask("go"), exec("1", command), exited("1", 0, text), exec("2", command), output("2", text),
			script("3", code), printed("3", "completed", text), script("4", code), printed("4", "failed", text, "Script error:\n"+text)))
	})
}

func TestTimesInOtherSpellings(t *testing.T) {
	text := strings.ReplaceAll(strings.ReplaceAll(rollout(meta(), ask("go")), "01T09:", "01 09:"), `Z"`, `"`)
	var got time.Time
	out := &source.Output{Emit: func(r *run.Record, _ int) error { got = r.Time; return nil }}
	if err := codex.Format().Read(t.Context(), source.Input{Reader: strings.NewReader(text)}, out); err != nil || !got.Equal(began.Add(time.Second)) {
		t.Error(got, err)
	}
}
