package claudecode

import (
	"testing"

	"github.com/skilltriage/skilltriage/internal/skill"
)

type loadCase struct {
	name  string
	lines []object
	want  []string
}

func loadCases() []loadCase {
	ask := user("go")
	loaded := func(text string, more ...object) []object {
		return append([]object{ask, asks("t1", "deploy", ""), launched("t1"), bodyFor("t1", text)}, more...)
	}
	restored := func(content string) object {
		return attach("invoked_skills", object{"skills": []object{{"name": "deploy", "content": content}}})
	}
	return []loadCase{
		{"a command file has no header, and is carried", loaded("B", ask),
			[]string{`[deploy] {deploy model at 1 "B"}`, `[] {deploy carried "B"}`}},
		{"a filled-in template is carried with its text",
			[]object{ask, asks("t1", "deploy", `"v 2"`), launched("t1"), bodyFor("t1", inProject+"Ship v 2.\n\nARGUMENTS: none"), ask},
			[]string{`[deploy] {deploy model at 1 args "Ship v 2.\n\nARGUMENTS: none"}`, `[] {deploy carried args "Ship v 2.\n\nARGUMENTS: none"}`}},
		{"the suffix has the arguments trimmed",
			[]object{ask, asks("t1", "deploy", " x\n"), launched("t1"), bodyFor("t1", "B\r\n\n\nARGUMENTS: x")},
			[]string{`[deploy] {deploy model at 1 "B\r\n"}`}},
		{"result and body come before the call",
			[]object{ask, launched("t1"), bodyFor("t1", "B\n\nARGUMENTS: x"), asks("t1", "deploy", "x")},
			[]string{`[deploy] {deploy model at 1 "B"}`}},
		{"a failed load is only selected",
			[]object{ask, asks("t1", "nope", ""), fails("t1", "<tool_use_error>Unknown skill: nope</tool_use_error>"), ask},
			[]string{`[nope]`, `[]`}},
		{"a launch without its text", []object{ask, asks("t1", "deploy", ""), launched("t1")}, []string{`[deploy] {deploy model at 1 ""}`}},
		{"already loaded",
			loaded(inPlugin+"B", lists("- ops:deploy"), ask, asks("t2", "deploy", "x"), launched("t2"), bodyFor("t2", "Skill /deploy is already loaded above; instructions unchanged. Arguments: x")),
			[]string{`[ops:deploy] {ops:deploy model at 1 v1.4.0 "B"}`, `[ops:deploy] {ops:deploy carried v1.4.0 "B"} {ops:deploy model at 1 v1.4.0 "B"}`}},
		{"a note before a new text", loaded("(Re-invocation of /deploy)", bodyFor("t1", "B")), []string{`[deploy] {deploy model at 1 "B"}`}},
		{"the first versions do not link the text",
			[]object{ask, uses("t1", "Skill", object{"command": "deploy"}), launched("t1"), meta("<command-message>loading</command-message>"), meta(inProject + "B")},
			[]string{`[deploy] {deploy model at 1 "B"}`}},
		{"a pasted header is no load", []object{user(inProject + "B"), meta(inProject + "B")}, []string{`[]`}},
		{"typed", []object{types("deploy", "x"), meta("B\n\nARGUMENTS: x"), meta("other")}, []string{`[deploy] {deploy user "B"}`}},
		{"typed, stacked",
			[]object{types("a", "").with("promptId", "p"), meta("A"), types("b", "").with("promptId", "p"), meta("B")},
			[]string{`[a b] {a user "A"} {b user "B"}`}},
		{"folded into the one listed skill that fits, before the listing has come",
			[]object{types("undo", ""), meta("U"), lists("- ops:undo\n- a:both\n- b:both\n- own\n- c:own"), asks("t1", "both", ""), asks("t2", "own", ""), ask},
			[]string{`[ops:undo both own] {ops:undo user "U"}`, `[] {ops:undo carried "U"}`}},
		{"a project's skill is not folded", []object{types("deploy", ""), meta(inProject + "B"), lists("- ops:deploy"), ask},
			[]string{`[deploy] {deploy user "B"}`, `[] {deploy carried "B"}`}},
		{"read whole", []object{ask, reads("t1"), showsFile("t1", "---\nname: x\n---\nB", 4, 4), ask},
			[]string{`[] {deploy read at 1 "---\nname: x\n---\nB"}`, `[] {deploy carried "---\nname: x\n---\nB"}`}},
		{"read in part", []object{ask, reads("t1"), showsFile("t1", "B", 1, 9)}, []string{`[] {deploy read at 1 partial ""}`}},
		{"read, with only the numbered text",
			[]object{ask, reads("t1"), returns("t1", "     1→A\n2\t\tB\n\n<system-reminder>x</system-reminder>")}, []string{`[] {deploy read at 1 "A\n\tB\n"}`}},
		{"read in vain", []object{ask, reads("t1"), fails("t1", "1\tno"), reads("t2"), returnsWith("t2", object{"type": "file_unchanged", "file": object{}})}, []string{`[]`}},
		{"read to be edited",
			[]object{ask, reads("t1"), showsFile("t1", "B", 1, 1), uses("t2", "Edit", object{"file_path": deployFile}), ask, reads("t3"), showsFile("t3", "C", 1, 1)},
			[]string{`[]`, `[]`}},
		{"editing leaves a proper load alone",
			loaded("B", reads("t2"), showsFile("t2", "B", 1, 1), ask, uses("t3", "Write", object{"file_path": deployFile})),
			[]string{`[deploy] {deploy model at 1 "B"} {deploy read at 2 "B"}`, `[] {deploy carried "B"}`}},
		{"added by a hook",
			[]object{attach("hook_additional_context", object{"content": []string{"other", "<X>\nRead:\n\n---\nname: deploy\ndescription: d\n---\nB\n</X>"}}), ask, lists("- ops:deploy"), ask},
			[]string{`[] {ops:deploy preload "---\nname: deploy\ndescription: d\n---\nB\n"}`, `[] {ops:deploy carried "---\nname: deploy\ndescription: d\n---\nB\n"}`}},
		{"lost in compaction", loaded("B", compaction(), bash("t2", "ls"), ask), []string{`[deploy] {deploy model at 1 lost 2 "B"}`, `[]`}},
		{"compacted after the work was done", loaded("B", compaction(), ask), []string{`[deploy] {deploy model at 1 "B"}`, `[]`}},
		{"put back after compaction", loaded("B", compaction(), restored("B"), bash("t2", "ls"), ask),
			[]string{`[deploy] {deploy model at 1 "B"}`, `[] {deploy carried "B"}`}},
		{"put back cut", loaded("B", compaction(), restored("B[... skill content truncated for compaction; use Read]"), bash("t2", "ls"), ask),
			[]string{`[deploy] {deploy model at 1 lost 2 "B"} {deploy carried at 1 partial ""}`, `[] {deploy carried partial ""}`}},
		{"forked, without the subagent's file",
			[]object{ask, asks("t1", "audit", ""), returnsWith("t1", object{"status": "forked", "agentId": "a1"}), ask},
			[]string{`[audit] {audit model at 1 in a1 ""}`, `[]`}},
	}
}

func TestLoads(t *testing.T) {
	for _, c := range loadCases() {
		t.Run(c.name, func(t *testing.T) { check(t, c.want, each(importLines(t, c.lines...), skillsOf)) })
	}
}

func TestBodyHashesLikeItsFile(t *testing.T) {
	for _, body := range []string{"# Deploy\r\n\r\nGo.\r\n", "---\nA rule, not frontmatter\n---\nGo."} {
		got := importLines(t, types("deploy", "now"), meta(inProject+body+"\n\nARGUMENTS: now"))
		check(t, skill.CanonicalSum("---\nname: deploy\n---\n\n"+body), got[0].Injected[0].BodySHA256)
	}
}
