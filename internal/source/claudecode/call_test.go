package claudecode

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

func TestOutcomes(t *testing.T) {
	started := returnsWith("t", object{"backgroundTaskId": "b1"})
	for _, c := range []struct {
		want  string
		lines []object
	}{
		{"x", nil},
		{"x=0", []object{returns("t", "Exit code 3 is just text")}},
		{"x=1", []object{returnsWith("t", object{"returnCodeInterpretation": "No matches found"})}},
		{"x=127", []object{fails("t", "Exit code 127\nPermission to use is not the runtime speaking")}},
		{"x=143 timeout", []object{fails("t", "Exit code 143\nCommand timed out after 2m\npartial")}},
		{"x=137 interrupted", []object{fails("t", "Exit code 137\npartial\n[Request interrupted by user for tool use]")}},
		{"x denied", []object{fails("t", "The user doesn't want to take this action right now")}},
		{"x denied", []object{fails("t", "This command requires approval")}},
		{"x denied", []object{fails("t", "<tool_use_error>Sibling tool call errored</tool_use_error>")}},
		{"x denied", []object{fails("t", "no").with("toolDenialKind", "automode-unavailable")}},
		{"x", []object{fails("t", "a hook's own message")}},
		{"x running", []object{started}},
		{"x=0", []object{started, attach("queued_command", object{"prompt": notifies("b1", "completed", `"exit code 9" completed (exit code 0)`)})}},
		{"x=2", []object{started, user("a later run"), user(notifies("b1", "failed", "failed with exit code 2"))}},
		{"x interrupted", []object{started, user(notifies("b1", "killed", ""))}},
		{"x running", []object{started, user(notifies("b2", "completed", ""))}},
		{"x=4", []object{returns("t", "Command running in background with ID: b1. Output is in f"), user(notifies("b1", "failed", "exit code 4"))}},
		{"x=5, TaskOutput=0", []object{started, uses("p", "TaskOutput", nil), returnsWith("p", object{"task": object{"task_id": "b1", "status": "failed", "exitCode": 5}})}},
		{"x running, TaskOutput=0", []object{started, uses("p", "TaskOutput", nil), returnsWith("p", object{"task": object{"task_id": "b1", "status": "running", "exitCode": nil}})}},
		{"x=6, BashOutput=0", []object{started, uses("p", "BashOutput", nil), returnsWith("p", object{"shellId": "b1", "status": "completed", "exitCode": 6})}},
		{"x interrupted, TaskStop=0", []object{started, uses("p", "TaskStop", object{"task_id": "b1"}), returns("p", "")}},
		{"x running", []object{returnsWith("t", object{"taskId": "b1", "persistent": false})}},
		{"x, Edit=1", []object{uses("e", "Edit", nil), fails("e", "<tool_use_error>String not found</tool_use_error>")}},
	} {
		check(t, c.want, callsOf(importLines(t, append([]object{user("go"), bash("t", "x")}, c.lines...)...)[0]))
	}
}

func TestCallsKeepTheOrderOfTheFile(t *testing.T) {
	got := importLines(t, user("go"),
		fails("t2", "Exit code 2").at(9), bash("t1", "a").at(8), bash("t2", "b").at(3), bash("t3", "c").at(2), returns("t3", ""), returns("t1", "").at(8))
	check(t, "a=0, b=2, c=0", callsOf(got[0]))
	check(t, 6000, *got[0].Calls[1].MS)
}

func TestOutputIsKeptOnlyWhereRulesNeedIt(t *testing.T) {
	long := strings.Repeat("é", run.MaxOutputBytes) + "FAIL"
	calls := importLines(t, user("go"), bash("t1", "make"), returns("t1", long),
		returns("t2", "1\tsecret"), uses("t2", "Read", object{"file_path": "/a/.env"}))[0].Calls
	check(t, []string{"…\n" + long[len(long)-run.MaxOutputBytes/2:], ""}, []string{calls[0].Output, calls[1].Output})
}

func TestCallsThatShareAnID(t *testing.T) {
	inMessage := func(id, command string) object {
		line := bash("0", command)
		line["message"].(object)["id"] = id
		return line
	}
	got := importLines(t, user("go"), asks("0", "deploy", ""), launched("0"), bodyFor("0", "B"),
		inMessage("m1", "check"), fails("0", "Exit code 2"), inMessage("m2", "check"), returns("0", ""),
		inMessage("m3", "unanswered"), inMessage("m4", "a"), inMessage("m4", "a"), inMessage("m4", "b"), fails("0", "Exit code 3"), returns("0", ""))[0]
	check(t, "deploy=0, check=2, check=0, unanswered, a=3, b=0", callsOf(got))
	check(t, `[deploy] {deploy model at 1 "B"}`, skillsOf(got))
}

func TestInputs(t *testing.T) {
	for want, line := range map[string]object{
		"":                  uses("t", "Bash", object{"command": "ls", "description": "List"}),
		"new":               uses("t", "Edit", object{"old_string": "old", "new_string": "new"}),
		"\n":                uses("t", "Edit", object{"old_string": "old", "new_string": ""}),
		"a\nb":              uses("t", "MultiEdit", object{"edits": []object{{"new_string": "a"}, {"new_string": "b"}}}),
		"text":              uses("t", "Write", object{"file_path": "f", "content": "text"}),
		"cell":              uses("t", "NotebookEdit", object{"new_source": "cell"}),
		"reviewer\nLook":    uses("t", "Agent", object{"subagent_type": "reviewer", "description": "Look", "prompt": "long"}),
		`{"job":["a b",1]}`: uses("t", "mcp__ci__run", object{"job": []any{"a b", 1}}),
	} {
		check(t, want, importLines(t, user("go"), line)[0].Calls[0].Input)
	}
}

func TestARunsTextIsBoundedAndSaysSo(t *testing.T) {
	lines, text := []object{user("go")}, strings.Repeat("x", run.MaxOutputBytes)
	for range maxOutputSize/len(text) + 2 {
		lines = append(lines, uses("t", "mcp__a", object{"a": text}), returns("t", text))
	}
	calls := importLines(t, lines...)[0].Calls
	check(t, []bool{false, false}, []bool{calls[0].InputCut, calls[0].OutputCut})
	check(t, run.Call{I: len(calls), Name: "mcp__a", Exit: new(0), MS: new(1000), InputCut: true, OutputCut: true}, calls[len(calls)-1])
}

func TestLongOutputs(t *testing.T) {
	saved := func(path string) object {
		return returns("t", "<persisted-output>\nOutput too large (1MB). Full output saved to: "+path+"\n\nPreview (first 2KB):\nok\n</persisted-output>").
			with("toolUseResult", object{"stdout": "ok\nok\n", "persistedOutputPath": path})
	}
	outputOf := func(result object) run.Call {
		return importFolder(t, map[string]string{
			"s1.jsonl":               jsonl("u", user("go"), bash("t", "make"), result),
			"s1/tool-results/b1.txt": "FAIL early\n" + strings.Repeat("ok\n", 300_000) + "3 FAILED\n",
		}).runs[0].Calls[0]
	}
	whole := outputOf(saved(`C:\elsewhere\tool-results\b1.txt`))
	if !strings.HasPrefix(whole.Output, "FAIL early\n…\nok\n") || !strings.HasSuffix(whole.Output, "ok\n3 FAILED\n") || !whole.OutputCut || !whole.FailuresKept {
		t.Errorf("with the side file: got %+v", whole)
	}
	outside := filepath.Join(writeFiles(t, map[string]string{"b2.txt": "not ours"}), "b2.txt")
	for want, result := range map[string]object{
		"ok\nok\n…\n": saved(outside),
		"Exit code 1\na\n... [9 characters truncated] ...\nz": fails("t", "Exit code 1\na\n... [9 characters truncated] ...\nz"),
	} {
		if got := outputOf(result); got.Output != want || !got.OutputCut || got.FailuresKept {
			t.Errorf("got %+v, want %q and no more", got, want)
		}
	}
}

func TestBackgroundCommands(t *testing.T) {
	done, other := user(notifies("b1", "completed", "")), bash("o", "other")
	poll := func(status string) []object {
		return []object{uses("p", "TaskOutput", object{"task_id": "b1"}), returnsWith("p", object{"task": object{"task_id": "b1", "status": status, "output": "so far"}})}
	}
	for name, c := range map[string]struct {
		lines    []object
		overlaps int
		output   string
	}{
		"awaited":                 {slices.Concat(poll("running"), poll("completed"), []object{other}), 0, "so far"},
		"a call between polls":    {slices.Concat(poll("running"), []object{other}, poll("completed")), 2, "so far"},
		"ends in the next turn":   {[]object{other, user("on"), other, done, bash("z", "after")}, 2, ""},
		"its output file is read": {[]object{done, uses("r", "Read", object{"file_path": "/tmp/c/tasks/b1.output"}), showsFile("r", "all", 1, 1)}, 0, "all"},
	} {
		got := importLines(t, append([]object{user("go"), bash("t", "check"), returnsWith("t", object{"backgroundTaskId": "b1"})}, c.lines...)...)[0].Calls[0]
		if got.Overlaps != c.overlaps || got.Output != c.output || got.OutputCut != (c.output == "") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
