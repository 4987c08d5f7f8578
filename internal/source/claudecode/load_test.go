package claudecode

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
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
	unknown := fails("t1", "<tool_use_error>Unknown skill: nope</tool_use_error>")
	readFrom := func(dir string) []object {
		return []object{ask, uses("t1", "Read", object{"file_path": dir + "/SKILL.md"}), showsFile("t1", "B", 1, 1)}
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
		{"a failed load is only selected", []object{ask, asks("t1", "deploy", ""), fails("t1", "cannot be used"), ask}, []string{`[deploy]`, `[]`}},
		{"a guessed name is not selected", []object{ask, asks("t1", "nope", ""), unknown}, []string{`[]`}},
		{"an unknown name that is listed", []object{ask, lists("- ops:nope"), asks("t1", "nope", ""), unknown}, []string{`[ops:nope]`}},
		{"a built-in command", []object{ask, asks("t1", "theme", ""), fails("t1", "Skill theme is not a prompt-based skill")}, []string{`[]`}},
		{"announced, and the agent goes on", []object{ask, asks("t1", "deploy", ""), launched("t1"), says("ok"), ask}, []string{`[deploy]`, `[]`}},
		{"announced, with a text that nothing links",
			[]object{ask, asks("t1", "deploy", ""), launched("t1"), meta("B"), says("ok")}, []string{`[deploy] {deploy model at 1 ""}`}},
		{"only the header", loaded(inProject, says("ok")), []string{`[deploy]`}},
		{"an announcement before the text", loaded("<command-message>loading</command-message>", bodyFor("t1", "B")), []string{`[deploy] {deploy model at 1 "B"}`}},
		{"typed, and the agent goes on", []object{types("deploy", ""), says("ok")}, []string{`[deploy]`}},
		{"typed, and an error comes", []object{types("deploy", ""), user("<local-command-stderr>failed</local-command-stderr>")}, []string{`[deploy]`}},
		{"called by the name in its frontmatter",
			[]object{ask, lists("- deploy (ship-it): Ship."), asks("t1", "ship-it", ""), launched("t1"), bodyFor("t1", inProject+"B")},
			[]string{`[deploy] {deploy model at 1 "B"}`}},
		{"read with cat", []object{ask, bash("t1", "cat .claude/skills/deploy/SKILL.md"), returns("t1", "B")}, []string{`[] {deploy read at 1 "B"}`}},
		{"read with PowerShell", []object{ask, uses("t1", "PowerShell", object{"command": `Get-Content -Raw .claude\skills\deploy\SKILL.md`}), returns("t1", "B")},
			[]string{`[] {deploy read at 1 "B"}`}},
		{"read with head", []object{ask, bash("t1", "head -30 "+deployFile), returns("t1", strings.Repeat("A\n", 30))}, []string{`[] {deploy read at 1 partial ""}`}},
		{"a peek with head", []object{ask, bash("t1", "head -12 "+deployFile), returns("t1", strings.Repeat("A\n", 12))}, []string{`[]`}},
		{"a peek with Read", []object{ask, reads("t1"), showsFile("t1", "B", 1, 9)}, []string{`[]`}},
		{"read in two windows",
			[]object{ask, reads("t1"), showsFile("t1", "A\n", 2, 3), reads("t2"),
				returnsWith("t2", object{"file": object{"content": "C", "startLine": 3, "numLines": 1, "totalLines": 3}})},
			[]string{`[] {deploy read at 1 ""}`}},
		{"read as source", readFrom("/home/dev/shop/plugins/kit/skills/deploy"), []string{`[]`}},
		{"read in another project", readFrom("/home/dev/site/.claude/skills/deploy"), []string{`[]`}},
		{"read in the home folder", readFrom("/home/dev/.claude/skills/deploy"), []string{`[] {deploy read at 1 "B"}`}},
		{"read through the shared folder", append(readFrom("/home/dev/shop/.agents/skills/deploy"), lists("- deploy")), []string{`[] {deploy read at 1 "B"}`}},
		{"read to be reviewed", []object{ask, bash("t0", "git diff .claude/skills/deploy/SKILL.md"), reads("t1"), showsFile("t1", "B", 1, 1)}, []string{`[]`}},
		{"read, and written by the shell", []object{ask, reads("t1"), showsFile("t1", "B", 1, 1), bash("t2", "echo x >> "+deployFile)}, []string{`[]`}},
		{"read among many", []object{ask, bash("t1", "cd .claude/skills && cat a/SKILL.md b/SKILL.md c/SKILL.md d/SKILL.md e/SKILL.md f/SKILL.md"), returns("t1", "B")},
			[]string{`[]`}},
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
		{"read in part", []object{ask, reads("t1"), showsFile("t1", strings.Repeat("B\n", 29)+"B", 30, 90)}, []string{`[] {deploy read at 1 partial ""}`}},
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
		{"lost in compaction", loaded("B", compaction(), bash("t2", "ls"), ask), []string{`[deploy] {deploy model at 1 lost 2 "B"}`, `[] {deploy carried lost 1 "B"}`}},
		{"compacted after the work was done", loaded("B", compaction(), ask, ask, types("deploy", ""), meta("C"), ask), []string{
			`[deploy] {deploy model at 1 "B"}`, `[] {deploy carried lost 1 "B"}`, `[] {deploy carried lost 1 "B"}`,
			`[deploy] {deploy user "C"}`, `[] {deploy carried "C"}`,
		}},
		{"among the lines that compaction keeps",
			loaded("B", compaction().with("compactMetadata", object{"preservedMessages": object{"uuids": []string{"u3"}}}), ask),
			[]string{`[deploy] {deploy model at 1 "B"}`, `[] {deploy carried "B"}`}},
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

func TestArgumentsStayWithTheTurnThatGaveThem(t *testing.T) {
	got := importLines(t, types("deploy", "order 900"), meta(inProject+"Over 900.50, ask."), user("on"))
	check(t, []string{"order 900 true /home/dev/shop/.claude/skills/deploy", " true /home/dev/shop/.claude/skills/deploy"},
		each(got, func(r run.Record) string {
			return fmt.Sprintf("%s %v %s", r.Injected[0].Arguments, r.Injected[0].HasArguments, r.Injected[0].Dir)
		}))
}

func TestFailedCallsKeepWhatWasAskedForAndTheError(t *testing.T) {
	calls := importLines(t, user("go"), asks("t1", "nope", ""), fails("t1", "Unknown skill: nope"),
		asks("t2", "theme", ""), fails("t2", "not a prompt: is not a prompt-based skill"), reads("t3"), fails("t3", "EACCES"))[0].Calls
	check(t, []string{"nope", "Unknown skill: nope", "", "EACCES"}, []string{calls[0].Skill, calls[0].Output, calls[1].Skill, calls[2].Output})
}

func TestListingKeepsDescriptionsAndIsLostInCompaction(t *testing.T) {
	listed := lists("- bar: |\n- ship (ship-it): Ship.\n  Use: often.")
	got := importLines(t, user("a"), listed, compaction(), user("b"), user("c"), listed)
	check(t, []run.Candidate{
		{Name: "bar", Listing: run.ListedFull, Description: "|"}, {Name: "ship", Listing: run.ListedFull, Description: "Ship.\n  Use: often."},
	}, got[1].Selection.Candidates)
	check(t, []string{"false", "true", "false"}, each(got, func(r run.Record) string { return fmt.Sprint(r.Selection.ListingLost) }))
}
