package claudecode

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

func sidechain(id string, lines ...object) string {
	for i := range lines {
		lines[i] = lines[i].with("isSidechain", true).with("agentId", id)
	}
	return jsonl(id, lines...)
}

func TestSubagentsCallsJoinTheirParentsRun(t *testing.T) {
	got := importFolder(t, map[string]string{
		"s1.jsonl": jsonl("u",
			user("one").at(0), uses("t1", "Agent", nil).at(1), returnsWith("t1", object{"agentId": "a1", "status": "async_launched"}).at(2),
			bash("t2", "deploy").at(10), returns("t2", "").at(11),
			user("two").at(20), user(notifies("a1", "completed", "")).at(24), uses("t3", "Task", nil).at(25),
			user("three").at(40), uses("t4", "SendMessage", nil).at(41),
			uses("t5", "Agent", nil).at(50), returnsWith("t5", object{"agentId": "gone"}).at(51)),
		"s1/subagents/agent-a1.jsonl": sidechain("a1",
			user("check").at(2), bash("x1", "preflight").at(3), fails("x1", "Exit code 2").at(4), bash("x2", "late").at(22),
			user("again").at(42), bash("x3", "resumed").at(43)),
		"s1/subagents/workflows/w/agent-a2.jsonl": sidechain("a2", bash("y1", "interrupted").at(27)),
		"s1/subagents/agent-acompact-1.jsonl":     sidechain("acompact-1", user("sum up").at(5), bash("z1", "no").at(6)),
	})
	check(t, []string{"Agent=0, preflight@a1=2, deploy=0, late@a1", "Task, interrupted@a2", "SendMessage, resumed@a1, Agent=0"}, each(got.runs, callsOf))
	check(t, []source.Skip{{Reason: "subagents whose calls are not on record", Count: 1, Line: 9}}, got.skipped)
}

func TestSubagentLayouts(t *testing.T) {
	parent := jsonl("u", user("go"), uses("t1", "Task", nil), returnsWith("t1", object{"agentId": "a1"}), bash("t2", "after"))
	child := sidechain("a1", user("check"), bash("x1", "inner"))
	progress := encode(object{"type": "progress", "data": object{"type": "agent_progress", "message": bash("x1", "inner")}})
	for name, files := range map[string]map[string]string{
		"in the folder, and as progress": {"s1.jsonl": parent + progress, "s1/subagents/agent-a1.jsonl": child},
		"beside the session":             {"s1.jsonl": parent, "agent-a1.jsonl": child},
		"with the session that was copied": {
			"s1.jsonl": encode(object{"type": "queue-operation"}.at(3600)) + parent, "s0/subagents/agent-a1.jsonl": child,
		},
		"inline": {"s1.jsonl": strings.Join(strings.SplitAfter(parent, "\n")[:2], "") + child + strings.Join(strings.SplitAfter(parent, "\n")[2:], "")},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, []string{"Task=0, inner@a1, after"}, each(importFolder(t, files).runs, callsOf))
		})
	}
}

func TestSubagentsSkillsStayWithThem(t *testing.T) {
	preloaded := user([]object{{"type": "text", "text": "<command-name>style</command-name><skill-format>true</skill-format>"}, {"type": "text", "text": "S"}})
	launch := object{"type": "system", "subtype": "local_command", "content": `<forked-skill-launch>{"agentId":"a3","skillName":"audit"}</forked-skill-launch>`}
	got := importFolder(t, map[string]string{
		"s1.jsonl": jsonl("u",
			user("one"), uses("t1", "Agent", nil), returnsWith("t1", object{"agentId": "a1"}),
			user("two").at(20), asks("t2", "audit", "x").at(21), returnsWith("t2", object{"status": "forked", "agentId": "a2"}).at(30),
			user("/audit y").at(40), launch.at(41)),
		"s1/subagents/agent-a1.jsonl": sidechain("a1", user("check"), preloaded.with("isMeta", true), asks("x1", "deploy", ""), launched("x1"), bodyFor("x1", "B")),
		"s1/subagents/agent-a2.jsonl": sidechain("a2", meta("A\n\nARGUMENTS: x").at(22)),
		"s1/subagents/agent-a3.jsonl": sidechain("a3", user("A\n\nARGUMENTS: y").at(42)),
	})
	check(t, []string{
		`[deploy] {style preload in a1 "S"} {deploy model at 2 in a1 "B"}`,
		`[audit] {audit model at 1 in a2 "A"}`,
		`[audit] {audit user in a3 "A"}`,
	}, each(got.runs, skillsOf))
}

func TestSubagentsFileLeadsToItsSession(t *testing.T) {
	child := sidechain("a1", user("check"))
	dir := writeFiles(t, map[string]string{"s1.jsonl": ""})
	session := filepath.Join(dir, "s1.jsonl")
	for path, want := range map[string]string{
		"s1/subagents/workflows/w/agent-a1.jsonl": session, "agent-a1.jsonl": session, "s2/subagents/agent-a1.jsonl": "", "s1.jsonl": "",
	} {
		check(t, want, parentOf(filepath.Join(dir, path), []byte(child)))
	}
	if _, err := importInput(t, Format(), source.Input{Reader: strings.NewReader(child)}); err == nil || !strings.Contains(err.Error(), "subagent's transcript") {
		t.Errorf("a subagent's file alone: got %v", err)
	}
}

// relays wraps a line of the subagent a1, which the call t1 started.
func relays(inner object) object {
	return object{"type": "progress", "parentToolUseID": "t1", "data": object{"type": "agent_progress", "agentId": "a1", "message": inner}}
}

func TestProgressLinesHoldASubagentsCalls(t *testing.T) {
	// They are written after the result, and here after the next call too.
	parent := jsonl("u", user("go"), uses("t1", "Task", nil), returnsWith("t1", object{"agentId": "a1", "totalToolUseCount": 2}).at(8), bash("t2", "after").at(9),
		relays(asks("x0", "deploy", "").at(2)), relays(launched("x0").at(3)),
		relays(bash("x1", "inner").at(4)), relays(fails("x1", "Exit code 2").at(5)))
	file := sidechain("a1", user("check"), asks("x0", "deploy", ""), launched("x0"), bash("x1", "inner"), fails("x1", "Exit code 2"))
	for _, files := range []map[string]string{{"s1.jsonl": parent}, {"s1.jsonl": parent, "s1/subagents/agent-a1.jsonl": file}} {
		got := importFolder(t, files)
		check(t, []string{"Task=0, deploy@a1=0, inner@a1=2, after"}, each(got.runs, callsOf))
		check(t, `[deploy] {deploy model at 2 in a1 ""}`, skillsOf(got.runs[0]))
		check(t, nil, got.skipped)
	}
}

func TestAResearcherLoadsNothingByReading(t *testing.T) {
	for kind, want := range map[string]string{"Explore": `[]`, "builder": `[] {deploy read at 2 in a1 "B"}`} {
		got := importLines(t, user("go"), uses("t1", "Task", object{"subagent_type": kind}), relays(reads("x1")), relays(showsFile("x1", "B", 1, 1)))
		check(t, want, skillsOf(got[0]))
	}
}

func TestCallsMissing(t *testing.T) {
	start := uses("t1", "Agent", nil)
	ended := func(result object) object { return returnsWith("t1", result) }
	async := ended(object{"agentId": "a1", "status": "async_launched"})
	launch := object{"type": "system", "subtype": "local_command", "content": `<forked-skill-launch>{"agentId":"a3","skillName":"audit"}</forked-skill-launch>`}
	workflow := func(id string) []object {
		return []object{uses("t1", "Workflow", nil), ended(object{"status": "async_launched", "taskId": "w", "transcriptDir": "/x/workflows/" + id})}
	}
	for name, c := range map[string]struct {
		lines []object
		want  bool
	}{
		"no file":                 {[]object{start, ended(object{"agentId": "a1"})}, true},
		"a file":                  {[]object{start, ended(object{"agentId": "kept"})}, false},
		"a file that is cut":      {[]object{start, ended(object{"agentId": "kept", "totalToolUseCount": 2})}, true},
		"no calls made":           {[]object{start, ended(object{"agentId": "a1", "totalToolUseCount": 0})}, false},
		"no calls, by its notice": {[]object{start, async, user(notifies("a1", "completed", "<usage><tool_uses>0</tool_uses></usage>"))}, false},
		"in the background":       {[]object{start, relays(bash("x", "a")), async}, true},
		"failed":                  {[]object{start, fails("t1", "no such agent")}, false},
		"no sign of a subagent":   {[]object{start, ended(object{})}, false},
		"forked":                  {[]object{asks("t1", "audit", ""), ended(object{"status": "forked", "agentId": "a1"})}, true},
		"typed and forked":        {[]object{launch}, true},
		"resumed":                 {[]object{uses("t1", "SendMessage", nil), ended(object{"resumedAgentId": "a1"})}, true},
		"a workflow":              {workflow("w1"), false},
		"a workflow, no files":    {workflow("w2"), true},
	} {
		got := importFolder(t, map[string]string{
			"s1.jsonl": jsonl("u", append([]object{user("go")}, c.lines...)...),
			"s1/subagents/workflows/w1/agent-kept.jsonl": sidechain("kept", user("check"), bash("k", "inner")),
		})
		missing := slices.ContainsFunc(got.runs[0].Calls, func(c run.Call) bool { return c.CallsMissing })
		if missing != c.want {
			t.Errorf("%s: got %v", name, missing)
		}
	}
}
