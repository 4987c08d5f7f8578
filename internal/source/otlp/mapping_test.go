package otlp_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/otlp"
)

func loaded(via run.Via, at *int) run.Injection {
	return run.Injection{Name: "deploy", Body: body, BodySHA256: skill.CanonicalSum(body), BodySeen: true, Via: via, At: at}
}

func TestTheConventions(t *testing.T) {
	history := append(said("user", "earlier"), said("user", "<current_datetime>now</current_datetime>\n\nship it")...)
	failed := tool(5, 1, "load_skill", skillName, "nope")
	failed.failed = true
	traces := export(attrs{"service.name": "shipper", "service.namespace": "shop", "skilltriage.source": "eval", "skilltriage.attr.worker": "w1"},
		agent(1, 0, "main", input, history, "gen_ai.output.messages", said("assistant", "Shipped."), "gen_ai.conversation.id", "c",
			"gen_ai.skill.definitions", `[{"name":"notes"}]`, "skilltriage.expected_skills", "deploy, notes"),
		operation("chat", 2, 1, []any{"gen_ai.request.model", "m", "gen_ai.system_instructions", []any{attrs{"type": "text", "content": offer}}}),
		tool(3, 1, "load_skill", skillName, "deploy", result, body, "gen_ai.skill.version", "1.4",
			"x-astron-skill-slug", "deploy", "x-astron-skill-version-id", 42),
		tool(4, 1, "bash", arguments, attrs{"command": "make check"}, result, "lag", "process.exit.code", 2, skillName, "deploy"),
		failed, agent(6, 1, "helper", input, said("user", "a task")), tool(7, 6, "view", arguments, `{"command":"view","path":"a.go"}`))

	load, half := loaded(run.ViaModel, new(1)), new(500)
	load.Version, load.Slug, load.VersionID = "1.4", "deploy", "42"
	want := []*run.Record{{
		ID: traceID, Registry: run.Registry{TraceID: traceID}, Revision: source.Revision(7), SessionID: "c", Time: began.Add(time.Second), CarriesLoads: true,
		Request: "ship it", Response: new("Shipped."), Source: run.Eval, Expected: []string{"deploy", "notes"},
		Attributes: map[string]string{"runtime": "shipper", "model": "m", "project": "shop", "worker": "w1"},
		Selection: &run.Selection{
			Candidates: []run.Candidate{{Name: "notes", Listing: run.ListedNameOnly}, {Name: "deploy", Listing: run.ListedFull, Description: "a & b"}},
			Selected:   []string{"deploy", "nope"},
		},
		Injected: []run.Injection{load},
		Calls: []run.Call{
			{I: 1, Name: "load_skill", Skill: "deploy", Exit: new(0), MS: half},
			{I: 2, Name: "bash", Command: "make check", Exit: new(2), MS: half, Output: "lag"},
			{I: 3, Name: "load_skill", Skill: "nope", Exit: new(1), MS: half, OutputCut: true},
			{I: 4, Name: "view", Path: "a.go", Exit: new(0), MS: half, Agent: "helper", Input: `{"command":"view","path":"a.go"}`, OutputCut: true},
		},
	}}
	if diff := cmp.Diff(want, otlp.Assemble(otlp.Extract(traces).Traces[0])); diff != "" {
		t.Error(diff)
	}
}

func TestLoads(t *testing.T) {
	root := agent(1, 0, "main")
	copilot := func(trigger string) span {
		s := agent(1, 0, "")
		s.invoked = attrs{skillName: "deploy", "github.copilot.skill.content": body, "github.copilot.skill.invocation_trigger": trigger}
		return s
	}
	const adkArgs, adkResult = "gcp.vertex.agent.tool_call_args", "gcp.vertex.agent.tool_response"
	byModel := []run.Injection{loaded(run.ViaModel, new(1))}
	unseen := func(via run.Via) []run.Injection { return []run.Injection{{Name: "deploy", Via: via, At: new(1)}} }
	for name, c := range map[string]struct {
		spans []span
		want  []run.Injection
	}{
		"Copilot":          {[]span{copilot("agent-invoked"), tool(2, 1, "skill", skillName, "deploy", result, `Skill "deploy" loaded successfully.`)}, byModel},
		"Copilot, typed":   {[]span{copilot("user-invoked")}, []run.Injection{loaded(run.ViaUser, nil)}},
		"only the receipt": {[]span{tool(2, 1, "skill", arguments, `{"skill":"deploy"}`, result, `Skill "deploy" loaded successfully.`)}, unseen(run.ViaModel)},
		"ADK":              {[]span{tool(2, 1, "load_skill", adkArgs, `{"skill_name":"deploy"}`, adkResult, `{"instructions":`+strconv.Quote(body)+`}`)}, byModel},
		"ADK, missing":     {[]span{tool(2, 1, "load_skill", adkArgs, `{"name":"deploy"}`, adkResult, `{"error":"no","error_code":"SKILL_NOT_FOUND"}`)}, []run.Injection{}},
		"Strands, missing": {[]span{tool(2, 1, "skills", arguments, `{"skill_name":"deploy"}`, result, "Skill 'deploy' not found.")}, []run.Injection{}},
		"a JSON string":    {[]span{tool(2, 1, "fetch", skillName, "deploy", result, strconv.Quote(body))}, byModel},
		"a cut result":     {[]span{tool(2, 1, "load_skill", skillName, "deploy", result, `{"instructions":"# Dep`)}, unseen(run.ViaModel)},
		"a wrapper": {[]span{tool(2, 1, "activate_skill", arguments, `{"name":"deploy"}`,
			result, "<activated_skill name=\"deploy\">\n  <instructions>"+body+"</instructions>\n</activated_skill>")}, byModel},
		"a file read": {[]span{tool(2, 1, "read", arguments, `{"filePath":"/a/skills/deploy/SKILL.md"}`, result, "1. ---")},
			[]run.Injection{{Name: "deploy", Via: run.ViaRead, At: new(1), Dir: "/a/skills/deploy"}}},
		"a read to edit": {[]span{root, tool(2, 1, "read", arguments, `{"path":"/a/skills/deploy/SKILL.md"}`),
			tool(3, 1, "edit", arguments, `{"path":"/a/skills/deploy/SKILL.md","new_str":"x"}`)}, []run.Injection{}},
		"a read of what is not on offer": {[]span{agent(1, 0, "main", "gen_ai.skill.definitions", `[{"name":"notes"}]`),
			tool(2, 1, "read", arguments, `{"path":"/a/skills/deploy/SKILL.md"}`)}, []run.Injection{}},
		"its source": {[]span{tool(2, 1, "skill", skillName, "deploy", "gen_ai.skill.source.uri", "file:///a%20b/deploy/SKILL.md")},
			[]run.Injection{{Name: "deploy", Via: run.ViaModel, At: new(1), Dir: "/a b/deploy"}}},
		"a resource": {[]span{root, tool(2, 1, "fetch", skillName, "deploy", "gen_ai.skill.resource.name", "a.md")}, []run.Injection{}},
		"a pin on the agent": {[]span{agent(1, 0, "main", "x-astron-skill-slug", "deploy")},
			[]run.Injection{{Name: "deploy", Via: run.ViaPreload, Registry: run.Registry{Slug: "deploy"}}}},
		"nothing said": {[]span{tool(2, 1, "bash")}, nil},
	} {
		if diff := cmp.Diff(c.want, onlyRun(t, c.spans...).Injected); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestCalls(t *testing.T) {
	for _, c := range []struct {
		span span
		want run.Call
	}{
		{tool(2, 1, "bash"), run.Call{Name: "bash"}},
		{tool(2, 1, "bash", arguments, "make check"), run.Call{Name: "bash", Command: "make check"}},
		{tool(2, 1, "sh", arguments, `{"command":["bash","-lc","make"],"note":"cut sh`), run.Call{Name: "sh", Command: "make"}},
		{tool(2, 1, "shell", result, `{"exit_code":3,"output":"no"}`), run.Call{Name: "shell", Exit: new(3), Output: "no"}},
		{tool(2, 1, "bash", "error.type", "TimeoutError"), run.Call{Name: "bash", Status: run.Timeout}},
		{tool(2, 1, "apply_patch", arguments, "*** Begin Patch\n*** Add File: a\n+x"), run.Call{Name: "apply_patch", Command: "*** Add File: a", Input: "*** Add File: a\nx", Exit: new(0)}},
		{tool(2, 1, "run_skill_script", "adk.experimental.skill.name", "deploy", "adk.experimental.skill.script.path", "scripts/a.sh",
			"adk.experimental.skill.script.exit_code", 2), run.Call{Name: "run_skill_script", Command: "scripts/a.sh", Exit: new(2)}},
		{span{id: 2, attrs: attrs{"openinference.span.kind": "TOOL", "tool.name": "run", "input.value": `{"cmd":"ls"}`, "output.value": "__REDACTED__"}},
			run.Call{Name: "run", Command: "ls"}},
		{tool(2, 1, "bash", arguments, `{"cmd":"ls","workdir":"/a"}`, result, "a [9 lines truncated]"),
			run.Call{Name: "bash", Command: "ls", Dir: "/a", Output: "a [9 lines truncated]", OutputCut: true}},
		{tool(2, 1, "edit", arguments, `{"path":"a","old_str":"x","new_str":""}`), run.Call{Name: "edit", Path: "a", Input: "\n", Exit: new(0)}},
		{tool(2, 1, "ci", arguments, `{"job": "a`), run.Call{Name: "ci", Input: `{"job": "a`, InputCut: true, Exit: new(0)}},
		{tool(2, 1, "task", arguments, `{"agent_type":"reviewer","description":"Look","prompt":"long"}`),
			run.Call{Name: "task", Input: "reviewer\nLook", Exit: new(0), CallsMissing: true}},
	} {
		// A span with no result does not say that the call printed nothing.
		c.want.I, c.want.MS, c.want.OutputCut = 1, new(500), c.want.OutputCut || c.want.Output == ""
		if diff := cmp.Diff([]run.Call{c.want}, onlyRun(t, c.span).Calls); diff != "" {
			t.Errorf("%v:\n%s", c.span.attrs, diff)
		}
	}
}

func TestTheRequestMayBeOnAModelsSpan(t *testing.T) {
	for name, model := range map[string]attrs{
		"ADK": {
			"gcp.vertex.agent.llm_request": `{"contents":[{"role":"user","parts":[{"text":"ship it"}]},{"role":"user","parts":[{"functionResponse":{}}]}],` +
				`"config":{"system_instruction":` + strconv.Quote(offer) + `}}`,
			"gcp.vertex.agent.llm_response": `{"content":{"role":"model","parts":[{"text":"hm","thought":true},{"text":"Done."}]}}`,
		},
		"OpenInference": {
			"openinference.span.kind": "LLM", "llm.input_messages.0.message.role": "system", "llm.input_messages.0.message.content": offer,
			"llm.input_messages.1.message.role": "user", "llm.input_messages.1.message.contents.0.message_content.text": "ship it",
			"llm.output_messages.0.message.role": "assistant", "llm.output_messages.0.message.content": "Done.",
		},
	} {
		r := onlyRun(t, span{id: 1}, agent(2, 1, "main"), span{id: 3, parent: 2, attrs: model})
		if r.Request != "ship it" || r.Response == nil || *r.Response != "Done." || len(r.Selection.Candidates) != 2 {
			t.Errorf("%s: got %s", name, r.AppendJSON(nil))
		}
	}
}

func TestRedactionLeavesNoSecretAndKeepsTheHash(t *testing.T) {
	const secret = "hunter2hunter2"
	text := "curl https://me:" + secret + "@example.com"
	root := agent(1, 0, "main", input, said("user", text), "gen_ai.output.messages", said("assistant", text), "skilltriage.attr.password", secret)
	root.invoked = attrs{skillName: "other", "github.copilot.skill.content": text}
	trace := otlp.Extract(export(nil, root, tool(2, 1, "skill", skillName, "deploy", result, text), tool(3, 1, "bash", arguments, text, result, text),
		tool(4, 1, "post", arguments, attrs{"body": text}))).Traces[0]
	for i := range trace.Spans {
		trace.Spans[i].Redact()
	}
	if stored, _ := json.Marshal(trace.Spans); strings.Contains(string(stored), secret) {
		t.Errorf("the secret is in %s", stored)
	}
	r := otlp.Assemble(trace)[0]
	if _, err := r.Normalize(); err != nil || r.Injected[0].BodySHA256 != skill.CanonicalSum(text) {
		t.Errorf("got %s, %v", r.AppendJSON(nil), err)
	}
}

func TestEndings(t *testing.T) {
	call, failed := tool(2, 1, "bash"), agent(1, 0, "main")
	failed.failed = true
	for want, spans := range map[run.Ending][]span{"": {call, agent(1, 0, "main")}, run.Open: {call}, run.Stopped: {call, failed}} {
		if got := onlyRun(t, spans...).Ended; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOverlaps(t *testing.T) {
	lasting := func(s span, took time.Duration) span {
		s.took = took
		return s
	}
	r := onlyRun(t, agent(1, 0, "main"),
		lasting(tool(2, 1, "bash"), 2500*time.Millisecond), tool(3, 1, "bash"),
		// A millisecond is the rounding of a clock.
		lasting(tool(4, 1, "bash"), 1001*time.Millisecond),
		lasting(tool(5, 1, "ask"), time.Minute), agent(6, 5, "helper"), tool(7, 6, "bash"))
	var got []int
	for _, call := range r.Calls {
		got = append(got, call.Overlaps)
	}
	if want := []int{2, 0, 0, 0, 0}; !cmp.Equal(want, got) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWorkdir(t *testing.T) {
	const cwd = "process.working_directory"
	prompt := func(lines string) []any {
		return []any{"gen_ai.system_instructions", []any{attrs{"type": "text", "content": lines}}}
	}
	command := tool(3, 1, "bash", arguments, "ls")
	for name, c := range map[string]struct {
		resource     attrs
		spans        []span
		workdir, dir string
	}{
		"nothing said":    {nil, []span{agent(1, 0, "main"), command}, "", ""},
		"on the resource": {attrs{cwd: "/a"}, []span{agent(1, 0, "main"), command}, "/a", ""},
		"on the spans":    {attrs{cwd: "/"}, []span{agent(1, 0, "main", cwd, "/a"), tool(3, 1, "bash", arguments, "ls", cwd, "/b")}, "/a", "/b"},
		"a subagent's":    {nil, []span{agent(1, 0, "main"), agent(2, 1, "helper", cwd, "/b"), command}, "", ""},
		"Copilot in a subfolder": {nil, []span{
			agent(1, 0, "", prompt("* Current working directory: /a b/web\n* Git repository root: /a b\n")...), command,
		}, "/a b", "/a b/web"},
		"Copilot in no repository": {nil, []span{
			agent(1, 0, "", prompt("* Current working directory: C:\\a\r\n* Git repository root: Not a git repository\n")...), command,
		}, `C:\a`, ""},
	} {
		r := otlp.Assemble(otlp.Extract(export(c.resource, c.spans...)).Traces[0])[0]
		if r.Workdir != c.workdir || r.Calls[0].Dir != c.dir {
			t.Errorf("%s: got %q and %q, want %q and %q", name, r.Workdir, r.Calls[0].Dir, c.workdir, c.dir)
		}
	}
}
