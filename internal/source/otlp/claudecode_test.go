package otlp_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/otlp"
)

func claudeSpan(kind string, id, parent uint64, pairs ...any) span {
	s := operation("", id, parent, append(pairs, "span.type", kind, "session.id", "s"))
	delete(s.attrs, "gen_ai.operation.name")
	return s
}

func prompted(text string) span { return claudeSpan("interaction", 1, 0, "user_prompt", text) }

func replied(id uint64, pairs ...any) span {
	return claudeSpan("llm_request", id, 1, append([]any{"stop_reason", "end_turn", "query_source_safe", "sdk"}, pairs...)...)
}

func called(id uint64, name string, printed attrs, pairs ...any) span {
	s := claudeSpan("tool", id, 1, append(pairs, "tool_name", name)...)
	s.printed = printed
	return s
}

// ended is the span that says how the tool with the id ended.
func ended(tool uint64, success bool, pairs ...any) span {
	return claudeSpan("tool.execution", tool+1, tool, append(pairs, "success", success)...)
}

func claudeRuns(spans ...span) []*run.Record {
	return otlp.Assemble(otlp.Extract(export(attrs{"service.name": "claude-code"}, spans...)).Traces[0])
}

func TestATurnOfClaudeCode(t *testing.T) {
	half := new(500)
	want := []*run.Record{{
		ID: traceID, Registry: run.Registry{TraceID: traceID}, Revision: source.Revision(10), SessionID: "s", Time: began.Add(time.Second),
		Request: "ship it", Attributes: map[string]string{"runtime": "claude-code", "model": "m"},
		Origin: run.FromTraces, TurnIDs: []string{"msg_1", "req_1"}, CarriesLoads: true, LoadsMissing: true,
		Selection: &run.Selection{Selected: []string{"deploy"}},
		Injected:  []run.Injection{{Name: "deploy", Via: run.ViaModel, At: new(1)}},
		Calls: []run.Call{
			{I: 1, Name: "Skill", Skill: "deploy", Exit: new(0), MS: half, InputCut: true, OutputCut: true},
			{I: 2, Name: "Bash", Command: "make check", Exit: new(1), MS: half, OutputCut: true},
			{I: 3, Name: "Bash", Command: "./deploy.sh", Exit: new(0), MS: half, Output: "deployed"},
		},
	}}
	got := claudeRuns(prompted("ship it"),
		replied(2, "query_source_safe", "generate_session_title", "model", "small", "request_id", "req_0"),
		replied(3, "stop_reason", "tool_use", "model", "m", "gen_ai.response.id", "msg_1", "request_id", "req_1"),
		called(4, "Skill", nil, "skill_name", "deploy"), ended(4, true),
		called(6, "Bash", nil, "full_command", "make check"), ended(6, false, "error", "Shell command failed"),
		called(8, "Bash", attrs{"output": "deployed"}, "full_command", "./deploy.sh"), ended(8, true), replied(10))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestASuccessOfClaudeCodeIsNotAlwaysExit0(t *testing.T) {
	for _, c := range []struct {
		command string
		printed attrs
		took    time.Duration
		known   bool
	}{
		{"make check", attrs{"output": "ok"}, time.Second, true},
		{"go test ./find | tail", attrs{"output": "ok"}, 121 * time.Second, true},
		{"make check", nil, time.Second, false},
		{"make check", attrs{"output": ""}, time.Second, false},
		{"make check", attrs{"output": "so far"}, 120*time.Second + 40*time.Millisecond, false},
		{"make check", attrs{"output": "so far"}, 3*time.Second + 40*time.Millisecond, false},
		{"make gen && git -C a diff --exit-code", attrs{"output": "+x"}, time.Second, false},
		{"make check && LANG=C grep ok log", attrs{"output": "failed"}, time.Second, false},
	} {
		outcome := ended(2, true)
		outcome.took = c.took
		call := claudeRuns(prompted("go"), called(2, "Bash", c.printed, "full_command", c.command), outcome, replied(4))[0].Calls[0]
		if known := call.Exit != nil; known != c.known {
			t.Errorf("%q printed %v in %v: exit known is %v", c.command, c.printed, c.took, known)
		}
	}
}

func TestCallsOfClaudeCode(t *testing.T) {
	command := called(2, "Bash", attrs{"output": "ok"}, "full_command", "make")
	for name, c := range map[string]struct {
		spans []span
		want  run.Call
	}{
		"no outcome yet": {[]span{command}, run.Call{Name: "Bash", Command: "make", Output: "ok"}},
		"refused": {[]span{called(2, "Bash", nil, "full_command", "make"), claudeSpan("tool.blocked_on_user", 3, 2, "decision", "reject")},
			run.Call{Name: "Bash", Command: "make", Status: run.Denied, OutputCut: true}},
		"a read that failed": {[]span{called(2, "Read", nil, "file_path", "/a"), ended(2, false, "error", "No such file."), replied(4)},
			run.Call{Name: "Read", Path: "/a", Exit: new(1), Output: "No such file.", InputCut: true, OutputCut: true}},
		"interrupted": {[]span{called(2, "Bash", nil, "full_command", "make"), ended(2, false)}, run.Call{Name: "Bash", Command: "make", OutputCut: true}},
		"an edit": {[]span{called(2, "Edit", attrs{"diff": `[{"lines":[" a","-b","+c","+d"]}]`}, "file_path", "/a"), ended(2, true)},
			run.Call{Name: "Edit", Path: "/a", Exit: new(0), Input: "c\nd", OutputCut: true}},
		"a write": {[]span{called(2, "Write", attrs{"content": "new"}, "file_path", "/a"), ended(2, true)},
			run.Call{Name: "Write", Path: "/a", Exit: new(0), Input: "new", OutputCut: true}},
		"an edit with no content": {[]span{called(2, "Edit", nil, "file_path", "/a"), ended(2, true)},
			run.Call{Name: "Edit", Path: "/a", Exit: new(0), InputCut: true, OutputCut: true}},
		"a subagent with no spans": {[]span{called(2, "Agent", nil, "subagent_type", "Plan"), ended(2, true)},
			run.Call{Name: "Agent", Input: "Plan", Exit: new(0), CallsMissing: true, InputCut: true, OutputCut: true}},
	} {
		c.want.I, c.want.MS = 1, new(500)
		if diff := cmp.Diff([]run.Call{c.want}, claudeRuns(append(c.spans, prompted("go"))...)[0].Calls); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	long := called(2, "Bash", attrs{"output": strings.Repeat("line\n", 6000)}, "full_command", "make")
	if call := claudeRuns(long, ended(2, true))[0].Calls[0]; !call.LacksEnd() || call.FailuresKept {
		t.Errorf("the start of a long output passes for the whole: %+v", call)
	}
}

func TestLoadsOfClaudeCode(t *testing.T) {
	atTerminal := replied(9, "query_source_safe", "repl_main_thread")
	load := called(2, "Skill", nil, "skill_name", "deploy")
	for name, c := range map[string]struct {
		spans []span
		want  []run.Injection
	}{
		"none":               {[]span{prompted("go"), replied(9)}, nil},
		"details off":        {[]span{prompted("<REDACTED>"), called(2, "Skill", nil), ended(2, true), replied(9)}, nil},
		"failed":             {[]span{prompted("go"), load, ended(2, false), replied(9)}, nil},
		"typed":              {[]span{prompted("/deploy 4.2"), atTerminal}, []run.Injection{{Name: "deploy", Via: run.ViaUser, Arguments: "4.2"}}},
		"typed to claude -p": {[]span{prompted("/deploy 4.2"), replied(9)}, nil},
		"a goal":             {[]span{prompted("/goal ship"), atTerminal}, nil},
		"a path":             {[]span{prompted("/etc/hosts is wrong"), atTerminal}, nil},
		"forked": {[]span{prompted("go"), load, ended(2, true), claudeSpan("llm_request", 4, 3, "agent_id", "a1")},
			[]run.Injection{{Name: "deploy", Via: run.ViaModel, At: new(1), Agent: "a1"}}},
	} {
		r := claudeRuns(c.spans...)[0]
		if diff := cmp.Diff(c.want, r.Injected); diff != "" || !r.LoadsMissing || c.want == nil && r.Selection != nil || r.Request == "<REDACTED>" {
			t.Errorf("%s: got %s", name, r.AppendJSON(nil))
		}
	}
}

func TestEndingsOfClaudeCode(t *testing.T) {
	subagent := func(stop string) []span {
		return []span{
			prompted("go"), called(2, "Agent", nil), ended(2, true), replied(4),
			claudeSpan("llm_request", 5, 3, "agent_id", "a1", "query_source_safe", "agent.custom", "stop_reason", stop),
		}
	}
	for name, c := range map[string]struct {
		spans []span
		want  run.Ending
	}{
		"replied":              {[]span{prompted("go"), replied(2)}, ""},
		"interrupted":          {[]span{prompted("go"), replied(2, "stop_reason", "tool_use")}, run.Stopped},
		"an API error":         {[]span{prompted("go"), replied(2, "success", false)}, run.Stopped},
		"under way":            {[]span{replied(2, "stop_reason", "tool_use"), called(3, "Bash", nil)}, run.Open},
		"a subagent at work":   {subagent("tool_use"), run.Open},
		"a subagent that ends": {subagent("end_turn"), ""},
	} {
		if got := claudeRuns(c.spans...)[0].Ended; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBuiltInCommandsAndNoticesOfClaudeCodeAreNoRuns(t *testing.T) {
	for name, spans := range map[string][]span{
		"a command":  {prompted("/cost")},
		"compaction": {prompted("<REDACTED>"), replied(2, "query_source_safe", "compact")},
		"a notice":   {prompted("<task-notification>done</task-notification>"), replied(2)},
	} {
		if got := claudeRuns(spans...); got != nil {
			t.Errorf("%s: got %s", name, got[0].AppendJSON(nil))
		}
	}
}
