package claudecode

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

// object is a line, or a part of one.
type object map[string]any

func (o object) with(key string, value any) object {
	changed := maps.Clone(o)
	changed[key] = value
	return changed
}

func (o object) at(second int) object {
	return o.with("timestamp", time.Date(2026, 7, 1, 10, 0, second, 0, time.UTC))
}

// jsonl gives the lines their envelope: each follows the one before, a second later.
func jsonl(idPrefix string, lines ...object) string {
	var text strings.Builder
	var parent any
	for i, fields := range lines {
		l := object{"uuid": fmt.Sprint(idPrefix, i), "parentUuid": parent, "sessionId": "s1", "cwd": "/home/dev/shop", "version": "2.1.217"}.at(i)
		maps.Copy(l, fields)
		text.WriteString(encode(l))
		parent = l["uuid"]
	}
	return text.String()
}

func encode(lines ...object) string {
	var text strings.Builder
	for _, l := range lines {
		if err := json.NewEncoder(&text).Encode(l); err != nil {
			panic(err)
		}
	}
	return text.String()
}

func user(content any) object { return object{"type": "user", "message": object{"content": content}} }
func meta(text string) object {
	return user([]object{{"type": "text", "text": text}}).with("isMeta", true)
}

func assistant(blocks ...object) object {
	return object{"type": "assistant", "message": object{"model": "m1", "content": blocks}}
}

func says(text string) object { return assistant(object{"type": "text", "text": text}) }

func uses(id, tool string, input object) object {
	return assistant(object{"type": "tool_use", "id": id, "name": tool, "input": input})
}

func bash(id, command string) object { return uses(id, "Bash", object{"command": command}) }

func returns(id, text string) object {
	return user([]object{{"type": "tool_result", "tool_use_id": id, "content": text}})
}

func returnsWith(id string, result object) object {
	return returns(id, "").with("toolUseResult", result)
}

func fails(id, text string) object {
	return user([]object{{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": true}}).with("toolUseResult", "Error: "+text)
}

func attach(kind string, fields object) object {
	return object{"type": "attachment", "attachment": fields.with("type", kind)}
}

func lists(content string) object {
	return attach("skill_listing", object{"content": content, "isInitial": true})
}

func asks(id, name, args string) object {
	return uses(id, "Skill", object{"skill": name, "args": args})
}
func launched(id string) object      { return returns(id, "Launching skill") }
func bodyFor(id, text string) object { return meta(text).with("sourceToolUseID", id) }

func types(name, args string) object {
	return user("<command-message>" + name + "</command-message>\n<command-name>/" + name + "</command-name>\n<command-args>" + args + "</command-args>")
}

func notifies(task, status, summary string) string {
	return "<task-notification>\n<task-id>" + task + "</task-id>\n<status>" + status + "</status>\n<summary>" + summary + "</summary>\n</task-notification>"
}

const (
	deployFile = "/home/dev/shop/.claude/skills/deploy/SKILL.md"
	inProject  = baseHeader + "/home/dev/shop/.claude/skills/deploy\n\n"
	inPlugin   = baseHeader + `C:\Users\dev\.claude\plugins\cache\market\ops\1.4.0\skills\deploy` + "\n\n"
)

func compaction() object {
	return object{"type": "system", "subtype": "compact_boundary", "parentUuid": nil}
}

func reads(id string) object { return uses(id, "Read", object{"file_path": deployFile}) }

func showsFile(id, content string, count, total int) object {
	return returnsWith(id, object{"type": "text", "file": object{"content": content, "startLine": 1, "numLines": count, "totalLines": total}})
}

type imported struct {
	runs    []run.Record
	skipped []source.Skip
}

func importInput(t testing.TB, format source.Format, in source.Input) (imported, error) {
	t.Helper()
	var got imported
	out := &source.Output{Emit: func(r *run.Record, _ int) error {
		_, err := r.Normalize()
		got.runs = append(got.runs, *r)
		return err
	}}
	err := format.Read(t.Context(), in, out)
	got.skipped = out.Skipped
	return got, err
}

func importText(t testing.TB, text string) imported {
	t.Helper()
	got, err := importInput(t, Format(), source.Input{Reader: strings.NewReader(text)})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func importLines(t testing.TB, lines ...object) []run.Record {
	t.Helper()
	return importText(t, jsonl("u", lines...)).runs
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// importFolder reads s1.jsonl with the other files around it.
func importFolder(t *testing.T, files map[string]string) imported {
	t.Helper()
	in := source.Input{Reader: strings.NewReader(files["s1.jsonl"]), Path: filepath.Join(writeFiles(t, files), "s1.jsonl")}
	got, err := importInput(t, Format(), in)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// each describes every run in a line.
func each(runs []run.Record, describe func(run.Record) string) []string {
	var lines []string
	for _, r := range runs {
		lines = append(lines, describe(r))
	}
	return lines
}

func mark[T any](label string, value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(label, *value)
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func skillsOf(r run.Record) string {
	text := fmt.Sprint(r.Selection.Selected)
	for _, in := range r.Injected {
		text += fmt.Sprintf(" {%s %s%s%s%s%s%s%s %q}", in.Name, in.Via, mark(" at ", in.At), mark(" lost ", in.LostAt),
			when(in.Version != "", " v"+in.Version), when(in.Partial, " partial"), when(in.HasArguments, " args"),
			when(in.Agent != "", " in "+in.Agent), in.Body)
	}
	return text
}

func callsOf(r run.Record) string {
	var calls []string
	for _, c := range r.Calls {
		name := c.Command + c.Skill
		calls = append(calls, name+when(name == "", c.Name)+when(c.Agent != "", "@"+c.Agent)+mark("=", c.Exit)+when(c.Status != "", " "+string(c.Status)))
	}
	return strings.Join(calls, ", ")
}

func check[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
