package claudecode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

func initLine(uuid string) object {
	return object{
		"type": "system", "subtype": "init", "uuid": uuid, "session_id": "s1", "cwd": "/srv/shop", "model": "m1",
		"skills": []string{"ops:deploy", "notes"}, "plugins": []object{{"name": "ops", "version": "1.4.0"}},
	}
}

func streamed() []object {
	synthetic := func(text string) object { return user(text).with("isSynthetic", true) }
	return []object{
		initLine("i1"),
		asks("t1", "deploy", "x"), asks("t2", "notes", ""), launched("t1").at(5), launched("t2"),
		synthetic("Stop hook feedback: no"), synthetic("D\n\nARGUMENTS: x"), synthetic("N"),
		uses("t3", "Agent", nil), user("check").with("parent_tool_use_id", "t3"), bash("t4", "inner").with("parent_tool_use_id", "t3"),
		bash("t5", "slow"), returns("t5", "").with("tool_use_result", object{"backgroundTaskId": "b1"}),
		{"type": "system", "subtype": "task_notification", "task_id": "b1", "status": "failed", "summary": "failed with exit code 2"},
		bash("t6", "rm"), fails("t6", "not allowed"),
		{"type": "result", "result": "Done.", "permission_denials": []object{{"tool_use_id": "t6"}}},
		initLine("i2"), user("replayed"), says("Yes."),
	}
}

func importStream(t *testing.T, in source.Input, lines ...object) []run.Record {
	t.Helper()
	in.Reader = strings.NewReader(encode(lines...))
	got, err := importInput(t, StreamFormat(), in)
	if err != nil {
		t.Fatal(err)
	}
	return got.runs
}

func TestStream(t *testing.T) {
	got := importStream(t, source.Input{Request: "given"}, streamed()...)
	check(t, []string{"i1 10:00:05 given Done.", "i2 10:00:05 replayed Yes."}, each(got, func(r run.Record) string {
		return r.ID + " " + r.Time.Format(time.TimeOnly) + " " + r.Request + mark(" ", r.Response)
	}))
	check(t, []string{"ops:deploy=0, notes=0, Agent, inner@t3, slow=2, rm denied", ""}, each(got, callsOf))
	check(t, []string{
		`[ops:deploy notes] {ops:deploy model at 1 v1.4.0 "D"} {notes model at 2 "N"}`,
		`[] {ops:deploy carried v1.4.0 "D"} {notes carried "N"}`,
	}, each(got, skillsOf))
	check(t, []run.Candidate{{Name: "ops:deploy"}, {Name: "notes"}}, got[0].Selection.Candidates)
}

func TestStreamTakesATypedSkillFromTheRequest(t *testing.T) {
	check(t, `[notes] {notes user ""}`, skillsOf(importStream(t, source.Input{Request: "/notes v2"}, initLine("i1"))[0]))
}

func TestStreamWithoutTimesIsDatedByItsFile(t *testing.T) {
	path, saved := filepath.Join(writeFiles(t, map[string]string{"out": ""}), "out"), time.Date(2026, 2, 3, 4, 5, 6, 0, time.UTC)
	if err := os.Chtimes(path, saved, saved); err != nil {
		t.Fatal(err)
	}
	check(t, saved, importStream(t, source.Input{Path: path}, initLine("i1"), says("Hi."))[0].Time)
}

func TestATurnIsNamedByTheFirstReplyEachTimeTheAgentWakes(t *testing.T) {
	reply := func(id string, line object) object {
		line["message"].(object)["id"] = id
		return line
	}
	lines := []object{
		reply("m1", says("Looking.")).with("requestId", "r1"), reply("m1", bash("t1", "ls")), returns("t1", ""), reply("m2", says("Done.")),
		user(notifies("b1", "completed", "done")), reply("m3", says("Seen.")),
	}
	named := func(r run.Record) string { return string(r.Origin) + " " + strings.Join(r.TurnIDs, " ") }
	check(t, []string{"transcript m1 r1 m3"}, each(importLines(t, append([]object{user("go")}, lines...)...), named))
	check(t, []string{"stream m1 r1 m3"}, each(importStream(t, source.Input{}, append([]object{initLine("i1")}, lines...)...), named))
}
