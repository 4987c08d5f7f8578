package claudecode

import (
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/run"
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
