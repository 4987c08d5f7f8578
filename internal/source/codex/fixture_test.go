package codex_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/codex"
)

const (
	threadID   = "01a00000-0500-7000-8000-000000000001"
	deployFile = "/app/.codex/skills/deploy/SKILL.md"
	deployText = "---\nname: deploy\n---\nRun make check.\nThen ship.\n"
)

var began = time.Date(2026, 10, 1, 9, 0, 0, 0, time.UTC)

type object = map[string]any

// line is one line of a rollout, less its time and ordinal.
type line struct {
	kind    string
	payload object
}

// rollout writes the lines a second apart.
func rollout(lines ...line) string {
	var text strings.Builder
	for i, l := range lines {
		envelope := object{"timestamp": began.Add(time.Duration(i) * time.Second), "type": l.kind, "payload": l.payload}
		if lines[0].payload["history_mode"] == "paginated" {
			envelope["ordinal"] = i
		}
		text.WriteString(encode(envelope) + "\n")
	}
	return text.String()
}

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func meta(pairs ...any) line {
	return line{"session_meta", with(object{"id": threadID, "cwd": "/app"}, pairs)}
}

func paginated(pairs ...any) line { return meta(append(pairs, "history_mode", "paginated")...) }

func event(kind string, pairs ...any) line {
	return line{"event_msg", with(object{"type": kind}, pairs)}
}

func response(kind string, pairs ...any) line {
	return line{"response_item", with(object{"type": kind}, pairs)}
}

func with(o object, pairs []any) object {
	for i := 0; i < len(pairs); i += 2 {
		o[pairs[i].(string)] = pairs[i+1]
	}
	return o
}

func texts(all ...string) (parts []object) {
	for _, text := range all {
		parts = append(parts, object{"type": "input_text", "text": text})
	}
	return parts
}

func message(role string, all ...string) line {
	return response("message", "role", role, "content", texts(all...))
}

func start(id string) line { return event("task_started", "turn_id", id) }
func end(id string) line   { return event("task_complete", "turn_id", id) }
func ask(text string) line { return event("user_message", "message", text) }

func list() line {
	return message("developer", "other", "<skills_instructions>\n### Skill roots\n- `r0` = `/app/.codex/skills`\n### Available skills\n"+
		"- deploy: Ship (file: x). (file: r0/deploy/SKILL.md)\n- tools:Release Notes: (file: /home/me/plugins/notes/SKILL.md)\n"+
		"### How to use\n- not: a skill (file: y)\n</skills_instructions>")
}

func block(name, text string) line {
	return message("user", "<skill>\n<name>"+name+"</name>\n<path>/app/.codex/skills/"+name+"/SKILL.md</path>\n"+text+"\n</skill>")
}

func call(id, tool string, args object) line {
	return response("function_call", "call_id", id, "name", tool, "arguments", encode(args))
}

func exec(id, command string) line { return call(id, "exec_command", object{"cmd": command}) }

func patched(id, patch string) line {
	return response("custom_tool_call", "call_id", id, "name", "apply_patch", "input", "*** Begin Patch\n"+patch+"\n*** End Patch")
}

func output(id string, value any) line {
	return response("function_call_output", "call_id", id, "output", value)
}

func exited(id string, code int, text string) line {
	return output(id, fmt.Sprintf("Chunk ID: 1a\nWall time: 0.25 seconds\nProcess exited with code %d\nOutput:\n%s", code, text))
}

func script(id, code string) line {
	return response("custom_tool_call", "call_id", id, "name", "exec", "input", code)
}

func printed(id, state string, all ...string) line {
	return output(id, texts(append([]string{"Script " + state + "\nWall time 0.1 seconds\nOutput:\n"}, all...)...))
}

func completed(turn string, second int, item object) line {
	return event("item_completed", "turn_id", turn, "started_at_ms", began.UnixMilli()+int64(second)*1000, "item", item)
}

func execution(id, command string, code int, text string) object {
	return object{"type": "CommandExecution", "id": id, "command": []string{"/bin/bash", "-lc", command}, "cwd": "file:///app",
		"exit_code": code, "aggregated_output": text, "duration": object{"secs": 1, "nanos": 5e8}}
}

func read(t testing.TB, path, text string) ([]*run.Record, []source.Skip) {
	t.Helper()
	var records []*run.Record
	out := &source.Output{Emit: func(r *run.Record, _ int) error {
		records = append(records, r)
		return nil
	}}
	if err := codex.Format().Read(t.Context(), source.Input{Reader: strings.NewReader(text), Path: path}, out); err != nil {
		t.Fatal(err)
	}
	return records, out.Skipped
}

func runs(t *testing.T, lines ...line) []*run.Record {
	t.Helper()
	records, _ := read(t, "", rollout(lines...))
	return records
}

// calls writes a run's calls as "command=exit", with the tool's name if it has no command, and any status.
func calls(r *run.Record) string {
	var all []string
	for _, c := range r.Calls {
		text := c.Command
		if text == "" {
			text = "<" + c.Name + ">"
		}
		if c.Exit != nil {
			text += fmt.Sprint("=", *c.Exit)
		}
		all = append(all, strings.TrimSpace(text+" "+string(c.Status)))
	}
	return strings.Join(all, ", ")
}

// loads writes a run's injected skills, saying of each whether it has the body of deployText, another or none.
func loads(r *run.Record) string {
	var all []string
	for _, in := range r.Injected {
		text := in.Name + " " + string(in.Via)
		if in.At != nil {
			text += fmt.Sprint(" at ", *in.At)
		}
		if in.LostAt != nil {
			text += fmt.Sprint(" lost ", *in.LostAt)
		}
		if in.Partial {
			text += " partial"
		}
		switch in.Body {
		case deployText:
			text += " exact"
		case "":
			text += " unseen"
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}
