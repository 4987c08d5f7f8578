package claudecode

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

func release() []object {
	return []object{
		user("ship 4.2.1"),
		lists("- deploy: Ship a release.\n- notes"),
		says("I will load the skill."),
		asks("t1", "deploy", "4.2.1"),
		launched("t1"),
		bodyFor("t1", inProject+"# Deploy\n\nRun `make preflight` first.\n\n\nARGUMENTS: 4.2.1"),
		bash("t2", "make preflight"),
		fails("t2", "Exit code 2\nmake: *** Error 1"),
		says("The preflight failed."),
	}
}

func TestWholeRecord(t *testing.T) {
	got := importLines(t, release()...)
	check(t, []run.Record{{
		ID: "u0", Revision: got[0].Revision, SessionID: "s1", Time: time.Date(2026, 7, 1, 10, 0, 0, 0, time.UTC), Source: run.Production,
		Workdir: "/home/dev/shop",
		Request: "ship 4.2.1", RequestKey: run.RequestKey("ship 4.2.1"), Response: new("The preflight failed."),
		Attributes: map[string]string{"model": "m1", "project": "shop", "runtime": "claude-code", "runtime_version": "2.1.217"},
		Selection: &run.Selection{
			Candidates: []run.Candidate{{Name: "deploy", Listing: run.ListedFull, Description: "Ship a release."}, {Name: "notes", Listing: run.ListedNameOnly}},
			Selected:   []string{"deploy"}, Selector: "model",
		},
		Injected: []run.Injection{{
			Name: "deploy", Via: run.ViaModel, At: new(1), Body: "# Deploy\n\nRun `make preflight` first.\n", BodySeen: true,
			Arguments: "4.2.1", Dir: "/home/dev/shop/.claude/skills/deploy",
			BodySHA256: "88b72f9802eaefb356fec77051f62d35147dd4c55e2f017ab67a540e73ea9d0a",
		}},
		Calls: []run.Call{
			{I: 1, Name: "Skill", Skill: "deploy", Input: `{"args":"4.2.1","skill":"deploy"}`, Exit: new(0), MS: new(1000)},
			{I: 2, Name: "Bash", Command: "make preflight", Exit: new(2), MS: new(1000), Output: "Exit code 2\nmake: *** Error 1"},
		},
	}}, got)
}

func TestOnlyHumanPromptsOpenRuns(t *testing.T) {
	got := importLines(t,
		user("plain"),
		user([]object{{"type": "tool_result", "tool_use_id": "x"}, {"type": "text", "text": "beside a result"}}),
		user("to a subagent").with("isSidechain", true),
		meta("Stop hook feedback: go on"),
		user("summary").with("isCompactSummary", true),
		user("from a peer").with("origin", object{"kind": "peer"}),
		user(notifies("b1", "completed", "")),
		user("[Request interrupted by user]"),
		user("<local-command-stdout>ok</local-command-stdout>"),
		user("<bash-input>ls</bash-input>"),
		user("<command-name>/clear</command-name>\n<command-message>clear</command-message>"),
		attach("queued_command", object{"commandMode": "prompt", "prompt": "typed while busy"}),
		user("typed").with("origin", object{"kind": "human"}),
		user([]object{{"type": "text", "text": "<ide_opened_file>a.go</ide_opened_file>"}, {"type": "text", "text": "<system-reminder>x</system-reminder>\nwrapped"}}),
		user("<div> is broken"),
		user([]object{{"type": "image"}}),
		types("deploy", "a </command-args> <command-name>/b</command-name>\nc"),
	)
	check(t, []string{"plain", "typed", "wrapped", "<div> is broken", "", "/deploy a </command-args> <command-name>/b</command-name>\nc"},
		each(got, func(r run.Record) string { return r.Request }))
}

func TestFinalReply(t *testing.T) {
	synthetic := object{"type": "assistant", "message": object{"model": "<synthetic>", "content": []object{{"type": "text", "text": "API Error"}}}}
	got := importLines(t,
		user("a"), says("first"), bash("t1", "ls"), returns("t1", ""), says("last"), synthetic,
		user("b"), says("about to"), bash("t2", "ls"), user("[Request interrupted by user]"))
	check(t, []string{"m1=last", "m1"}, each(got, func(r run.Record) string { return r.Attributes["model"] + mark("=", r.Response) }))
}

func TestCandidates(t *testing.T) {
	delta := func(content string) object {
		return attach("skill_listing", object{"content": content, "isInitial": false})
	}
	got := importLines(t,
		user("no listing"),
		user("additions alone"), delta("- early: x"),
		user("parsed"), lists("- deploy: Ship.\nUse: for hotfixes.\n- ops:undo: Long…\n- ops:bare"),
		user("added to"), delta("- ops:bare: Now described.\n- extra"),
		user("named"), attach("skill_listing", object{"isInitial": true, "names": []string{"a", "b"}, "content": "- a: Use for:\n- releases: all\n- b"}),
		user("none"), lists(""),
	)
	check(t, []string{
		"unknown", "unknown", "deploy=full ops:undo=cut ops:bare=name_only ",
		"deploy=full ops:undo=cut ops:bare=full extra=name_only ", "a=full b=name_only ", "",
	}, each(got, func(r run.Record) string {
		text := when(r.Selection.Candidates == nil, "unknown")
		for _, c := range r.Selection.Candidates {
			text += fmt.Sprintf("%s=%s ", c.Name, c.Listing)
		}
		return text
	}))
}

func TestBadLinesCostNothingElse(t *testing.T) {
	lines := strings.SplitAfter(jsonl("u", release()...), "\n")
	text := strings.Join(slices.Concat(
		[]string{encode(object{"type": "cost-state"}, object{"type": "later-bookkeeping", "sessionId": "s1"})}, lines[:3],
		[]string{"{oops\n", "\r\n", `{"type":"novel"}` + "\n", `{"type":"assistant","message":7}` + "\n", lines[0]}, lines[3:],
		[]string{encode(returns("t9", "stray")), `{"type":"user","mess`}), "")
	got := importText(t, text)
	check(t, []string{"deploy=0, make preflight=2"}, each(got.runs, callsOf))
	check(t, []source.Skip{
		{Reason: "lines that cannot be parsed", Count: 1, Line: 6},
		{Reason: `lines of the unknown type "novel"`, Count: 1, Line: 8},
		{Reason: "repeated lines", Count: 1, Line: 10},
		{Reason: "half-written last lines", Count: 1, Line: 18},
		{Reason: "tool results without a call", Count: 1, Line: 3},
	}, got.skipped)
}

func TestJoinedSessionsShareNothing(t *testing.T) {
	other := user("elsewhere").with("sessionId", "s2").with("cwd", `D:\work\site\.claude\worktrees\fix`)
	r := importText(t, jsonl("u", release()...)+jsonl("v", other)).runs[1]
	check(t, "s2 site [] true", fmt.Sprint(r.SessionID, " ", r.Attributes["project"], " ", skillsOf(r), " ", r.Selection.Candidates == nil))
}

func TestRevisionRisesWithEveryChange(t *testing.T) {
	lines := append(release(),
		bash("t3", "make test"), returnsWith("t3", object{"backgroundTaskId": "b1"}),
		reads("t4"), showsFile("t4", "text", 1, 1), uses("t5", "Edit", object{"file_path": deployFile}), compaction(), bash("t6", "ls"),
		says("Done."), bash("t7", "ls"), user("next").with("version", "2.2.0"), bash("t8", "ls"),
		user(notifies("b1", "failed", "failed with exit code 3")))
	before := importLines(t, lines[0])[0]
	for n := 2; n <= len(lines); n++ {
		after := importLines(t, lines[:n]...)[0]
		if after.Revision <= before.Revision && string(after.AppendJSON(nil)) != string(before.AppendJSON(nil)) {
			t.Errorf("line %d changed the run, and the revision went from %d to %d", n, before.Revision, after.Revision)
		}
		before = after
	}
}

func TestCopiesOfARun(t *testing.T) {
	original := importLines(t, release()...)[0]
	copyIn := func(session string, opened int, lines []object) run.Record {
		text := encode(object{"type": "queue-operation"}.at(opened))
		return importText(t, text+strings.ReplaceAll(jsonl("u", lines...), `"s1"`, `"`+session+`"`)).runs[0]
	}
	if later := copyIn("s2", 3600, release()); later.ID != original.ID || later.Revision <= original.Revision {
		t.Errorf("the continued session should hold the run: %s %d, original %d", later.ID, later.Revision, original.Revision)
	}
	if shorter := copyIn("s2", 3600, release()[:8]); shorter.Revision >= original.Revision {
		t.Error("a shorter copy wins")
	}
	if twin := copyIn("s2", 0, release()); twin.Revision == original.Revision {
		t.Error("two equal copies tie, so the order of import would decide")
	}
	check(t, "u0", importText(t, jsonl("fork", user("ship").with("forkedFrom", object{"messageUuid": "u0"}))).runs[0].ID)
}

func TestOverlongRunGoesOnInFurtherRecords(t *testing.T) {
	large := strings.Repeat("x", maxTurnSize)
	for name, c := range map[string]struct {
		calls string
		want  []string
	}{
		"many calls":    {strings.Repeat(encode(bash("", "ls")), run.MaxCalls), []string{"u0 ship 4.2.1 100000 model", "u0+2 ship 4.2.1 2 carried done"}},
		"long commands": {encode(bash("a", large), returns("a", ""), bash("b", "ls")), []string{"u0 ship 4.2.1 3 model", "u0+2 ship 4.2.1 1 carried done"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := importText(t, jsonl("u", release()...)+c.calls+encode(says("done"))).runs
			check(t, c.want, each(got, func(r run.Record) string {
				return fmt.Sprint(r.ID, " ", r.Request, " ", len(r.Calls), " ", r.Injected[0].Via, mark(" ", r.Response))
			}))
			check(t, true, got[len(got)-1].Time.After(got[0].Time))
		})
	}
}

func TestDetect(t *testing.T) {
	for head, want := range map[string]dialect{
		jsonl("u", user("hi")):                                            transcript,
		`{"type":"summary","summary":"x","leafUuid":"u"}`:                 transcript,
		"junk\n" + `{"parentUuid":null,"message":{"content":"cut of`:      transcript,
		`{"type":"user","message":{"content":"cut of`:                     transcript,
		"warning\n" + `{"type":"system","subtype":"init","session_id":1}`: stream,
		`{"type":"assistant","parent_tool_use_id":null}`:                  stream,
		`{"type":"user","sessionId":"s","run_id":"r"}`:                    foreign,
		`{"display":"history","sessionId":"s"}`:                           foreign,
		`{"type":"result","session_id":"s"}`:                              foreign,
	} {
		if got := dialectOf([]byte(head)); got != want {
			t.Errorf("%s: got %d, want %d", head, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(jsonl("u", release()...), false)
	f.Add(encode(streamed()...), true)
	for _, c := range loadCases() {
		f.Add(jsonl("u", c.lines...), false)
	}
	f.Fuzz(func(t *testing.T, text string, asStream bool) {
		format := Format()
		if asStream {
			format = StreamFormat()
		}
		format.Detect([]byte(text))
		out := &source.Output{Emit: func(r *run.Record, _ int) error {
			for i, c := range r.Calls {
				check(t, i+1, c.I)
			}
			for _, in := range r.Injected {
				for _, number := range []*int{in.At, in.LostAt} {
					if number != nil && (*number < 1 || *number > max(1, len(r.Calls))) {
						t.Errorf("%s refers to call %d of %d", in.Name, *number, len(r.Calls))
					}
				}
			}
			if _, err := r.Normalize(); err != nil && !hasAnyPrefix(err.Error(), "run_id", "session_id", "ts") {
				t.Error(err)
			}
			return nil
		}}
		_ = format.Read(t.Context(), source.Input{Reader: strings.NewReader(text)}, out)
	})
}
