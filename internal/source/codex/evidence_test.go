package codex_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

func check[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func turnOf(t *testing.T, lines ...line) *run.Record {
	t.Helper()
	return runs(t, append([]line{meta(), start("1"), list(), ask("go")}, lines...)...)[0]
}

// runsOn and endEvent are about the call with the id 1.
func runsOn(text string) line {
	return output("1", "Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 47\nOutput:\n"+text)
}

func poll(id, chars string) line {
	return call(id, "write_stdin", object{"session_id": 47, "chars": chars})
}

func endEvent(text string) line {
	return event("exec_command_end", "call_id", "1", "command", []string{"a"}, "exit_code", 0, "aggregated_output", text)
}

func TestEndings(t *testing.T) {
	said := func(phase string) line {
		return response("message", "role", "assistant", "phase", phase, "content", texts("hm"))
	}
	for name, c := range map[string]struct {
		lines []line
		want  run.Ending
	}{
		"complete":                 {[]line{exec("c", "a"), end("1")}, ""},
		"answered, not yet closed": {[]line{said("final_answer")}, ""},
		"at a remark":              {[]line{said("commentary")}, run.Open},
		"at a call":                {[]line{said("final_answer"), exec("c", "a")}, run.Open},
		"aborted":                  {[]line{event("turn_aborted", "turn_id", "1")}, run.Stopped},
		"an error":                 {[]line{event("task_complete", "turn_id", "1", "error", object{"message": "bad"})}, run.Stopped},
		"a limit":                  {[]line{event("error", "message", "usage limit"), end("1")}, run.Stopped},
		"left for the next turn":   {[]line{exec("c", "a"), start("2"), ask("on")}, run.Stopped},
		"a question":               {[]line{call("c", "request_user_input", object{})}, run.Waiting},
	} {
		t.Run(name, func(t *testing.T) { check(t, c.want, turnOf(t, c.lines...).Ended) })
	}
}

func TestInputsAndFolders(t *testing.T) {
	got := turnOf(t,
		patched("1", "*** Update File: a.go\n@@\n kept\n-old\n+new\n*** Add File: b.go\n++1"),
		call("2", "spawn_agent", object{"agent_type": "reviewer", "task_name": "look", "message": "a long task"}), output("2", "{}"),
		call("3", "spawn_agent", object{}), output("3", "collab spawn failed: too many"),
		response("function_call", "call_id", "4", "namespace", "mcp__ci", "name", "run", "arguments", `{ "job": "a b" }`),
		call("5", "exec_command", object{"cmd": "ls", "workdir": "web"}), call("6", "exec_command", object{"cmd": "ls", "workdir": "/app/"}),
		completed("1", 20, object{"type": "FileChange", "id": "e", "changes": object{"c.go": object{"type": "add", "content": "x\ny\n"}}}))
	var all []string
	for _, c := range got.Calls {
		all = append(all, fmt.Sprintf("%s|%s|%v", c.Input, c.Dir, c.CallsMissing))
	}
	check(t, []string{
		"*** Update File: a.go\nnew\n*** Add File: b.go\n+1\n||false", "reviewer\nlook||true", "default||false", `{"job":"a b"}||false`,
		"|/app/web|false", "||false", "*** Add File: c.go\nx\ny\n||false",
	}, all)
}

func TestOutputs(t *testing.T) {
	for name, c := range map[string]struct {
		lines []line
		want  string
		cut   bool
	}{
		"polls add up":                    {[]line{runsOn("a\n"), poll("2", ""), exited("2", 0, "b\n")}, "a\nb\n", false},
		"truncated":                       {[]line{exited("1", 0, "a…9 tokens truncated…z")}, "a…9 tokens truncated…z", true},
		"the event has what was cut":      {[]line{endEvent("a b z"), exited("1", 0, "a…9 tokens truncated…z")}, "a b z", false},
		"the event has no output":         {[]line{endEvent(""), exited("1", 0, "a")}, "a", false},
		"the event lacks the beginning":   {[]line{runsOn("a\n"), endEvent("b\n")}, "a\nb\n", false},
		"the model saw more than it says": {[]line{endEvent("b\n"), exited("1", 0, "a\nb\n")}, "a\nb\n", false},
	} {
		got := turnOf(t, append([]line{exec("1", "a")}, c.lines...)...).Calls[0]
		if got.Output != c.want || got.OutputCut != c.cut {
			t.Errorf("%s: got %q, cut %v", name, got.Output, got.OutputCut)
		}
	}
	silent := turnOf(t, script("1", `await tools.exec_command({cmd:"a"})`), printed("1", "completed")).Calls[0]
	check(t, true, silent.OutputCut)
}

func TestCommandsThatDidNotSimplyExit(t *testing.T) {
	check(t, "a interrupted", calls(turnOf(t, exec("1", "a"), runsOn(""), poll("2", "\x03"), exited("2", 130, ""))))
	check(t, "a=128", calls(turnOf(t, exec("1", "a"),
		output("1", "exec_command failed for `a`: SandboxDenied { message: \"no\", output: ExecToolCallOutput { exit_code: 128, stdout"))))
}

func TestOverlaps(t *testing.T) {
	for want, lines := range [][]line{
		{poll("2", ""), exited("2", 0, ""), exec("3", "after")},
		{exec("2", "during"), endEvent(""), exec("3", "after"), poll("4", ""), exited("4", 0, "")},
		{exec("2", "during"), end("1"), start("2"), ask("on"), exec("3", "during"), poll("4", ""), exited("4", 0, ""), exec("5", "after")},
	} {
		check(t, want, turnOf(t, append([]line{exec("1", "check"), runsOn("")}, lines...)...).Calls[0].Overlaps)
	}
}

func TestProject(t *testing.T) {
	in := func(id, cwd string) []line {
		return []line{start(id), {"turn_context", object{"cwd": cwd}}, ask(id), end(id)}
	}
	first := meta("cwd", "/u/shop/web", "git", object{"repository_url": "git@example.com:team/shop.git"})
	var all []string
	for _, r := range runs(t, slices.Concat([]line{first}, in("1", "/u/shop/web"), in("2", "/u/shop/.worktrees/fix"), in("3", "/u/site"))...) {
		all = append(all, r.Project()+" "+r.Workdir)
	}
	check(t, []string{"shop /u/shop", "shop /u/shop/.worktrees/fix", "site /u/site"}, all)
}

func TestAnUpdateAddsToTheList(t *testing.T) {
	const file = "/h/.codex/plugins/cache/m/kit/2.0/skills/find/SKILL.md"
	update := message("developer", "<skills_instructions>\n## Host skills update\n### Added or updated skills:\n"+
		"- deploy: Now this. (file: r0/deploy/SKILL.md)\n- kit:find: Find. (file: "+file+")\n</skills_instructions>")
	got := turnOf(t, update, exec("1", "cat "+file), exited("1", 0, "text"))
	check(t, []run.Candidate{
		{Name: "deploy", Listing: run.ListedFull, Description: "Now this."}, {Name: "tools:Release Notes", Listing: run.ListedNameOnly},
		{Name: "kit:find", Listing: run.ListedFull, Description: "Find."},
	}, got.Selection.Candidates)
	check(t, []run.Injection{{Name: "kit:find", Version: "2.0", Dir: strings.TrimSuffix(file, "/SKILL.md"), Via: run.ViaRead, At: new(1), Body: "text"}}, got.Injected)
	check(t, nil, runs(t, meta(), update, ask("go"))[0].Selection.Candidates)
}

func TestCompactionMayDropTheList(t *testing.T) {
	compacted := line{"compacted", object{"replacement_history": []object{}}}
	var lost []bool
	for _, r := range runs(t, meta(), start("1"), list(), ask("a"), compacted, end("1"), start("2"), ask("b"), end("2"), start("3"), list(), ask("c")) {
		lost = append(lost, r.Selection.ListingLost)
	}
	check(t, []bool{false, true, false}, lost)
}

func TestJoinedLines(t *testing.T) {
	text := rollout(append([]line{meta()}, firstTurn()...)...)
	want, _ := read(t, "", text)
	got, skipped := read(t, "", strings.ReplaceAll(text, "}\n{", "}{"))
	check(t, want, got)
	check(t, nil, skipped)
}

func TestACallSentAlongWithAReadComesBeforeItsText(t *testing.T) {
	got := turnOf(t, exec("1", "cat "+deployFile), exec("2", "git fetch"), exited("1", 0, deployText), exited("2", 0, ""), exec("3", "ls"), exited("3", 0, ""))
	check(t, new(2), got.Injected[0].At)
}
