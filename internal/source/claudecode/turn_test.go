package claudecode

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

func TestEndings(t *testing.T) {
	call, result := bash("t", "make"), returns("t", "")
	remark := says("Next, the tests.")
	remark["message"].(object)["stop_reason"] = "tool_use"
	limit := object{"type": "assistant", "isApiErrorMessage": true, "message": object{"model": "<synthetic>", "content": "You've hit your limit"}}
	refused := fails("t", "The user doesn't want to proceed with this tool use")
	for name, c := range map[string]struct {
		lines []object
		want  run.Ending
	}{
		"a reply":                  {[]object{call, result, says("Done.")}, ""},
		"no reply, but the end":    {[]object{call, result, {"type": "system", "subtype": "turn_duration"}}, ""},
		"only the prompt":          {nil, run.Open},
		"at a result":              {[]object{call, result}, run.Open},
		"at a remark":              {[]object{remark}, run.Open},
		"sent back by a hook":      {[]object{says("Done."), meta("Stop hook feedback: no")}, run.Open},
		"a subagent is at work":    {[]object{uses("t", "Agent", nil), returnsWith("t", object{"status": "async_launched", "agentId": "a"}), says("Soon.")}, run.Open},
		"interrupted":              {[]object{says("I"), user("[Request interrupted by user]")}, run.Stopped},
		"refused":                  {[]object{call, refused}, run.Stopped},
		"refused, and goes on":     {[]object{call, refused, says("Then not.")}, ""},
		"a limit":                  {[]object{call, result, limit}, run.Stopped},
		"left for the next prompt": {[]object{call, user("never mind")}, run.Stopped},
		"a question":               {[]object{uses("t", "AskUserQuestion", nil)}, run.Waiting},
		"a plan":                   {[]object{uses("t", "ExitPlanMode", nil), user("later")}, run.Waiting},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, c.want, importLines(t, append([]object{user("go")}, c.lines...)...)[0].Ended)
		})
	}
}

func TestWorkThatFollowsNoPrompt(t *testing.T) {
	command := func(name, args string) object {
		return user("<command-name>/" + name + "</command-name>\n<command-args>" + args + "</command-args>")
	}
	summary, work := user("Summary").with("isCompactSummary", true), bash("t", "make")
	for name, c := range map[string]struct {
		lines []object
		want  []string
	}{
		"a goal":               {[]object{command("goal", "tidy"), work}, []string{"u0 /goal tidy: make"}},
		"a goal later":         {[]object{user("a"), command("goal", "tidy"), work, command("goal", "clear")}, []string{"u0 a: ", "u1 /goal tidy: make"}},
		"another command":      {[]object{command("again", "x"), work}, []string{"u1 /again x: make"}},
		"a machine's message":  {[]object{user("wake").with("origin", object{"kind": "channel"}), work}, []string{"u1 wake: make"}},
		"at a summary":         {[]object{compaction(), summary, work, user("a")}, []string{"u2 : make midway", "u3 a: "}},
		"a summary, then rest": {[]object{summary, user("a"), work}, []string{"u1 a: make midway"}},
		"in mid-turn":          {[]object{work, user("a")}, []string{"u0 : make midway, loads unknown", "u1 a: , loads unknown"}},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, c.want, each(importLines(t, c.lines...), func(r run.Record) string {
				return fmt.Sprint(r.ID, " ", r.Request, ": ", callsOf(r), when(r.StartsMidway, " midway"), when(r.Injected == nil, ", loads unknown"))
			}))
		})
	}
}

func TestJoinedLines(t *testing.T) {
	text := jsonl("u", release()...)
	got := importText(t, strings.ReplaceAll(text, "}\n{", "}{"))
	check(t, importText(t, text).runs, got.runs)
	check(t, nil, got.skipped)
}

func placeOf(r run.Record) string {
	text := r.Project() + " " + r.Workdir
	for _, c := range r.Calls {
		text += when(c.Dir != "", " from "+c.Dir)
	}
	return text
}

func TestASessionStaysInItsProjectUntilItMoves(t *testing.T) {
	in := func(cwd string) []object {
		return []object{user("go").with("cwd", cwd), bash(cwd, "ls").with("cwd", cwd), returns(cwd, "").with("cwd", cwd)}
	}
	lines := []object{user("go"), bash("t", "cd web").with("cwd", "/home/dev/shop/web"), returns("t", "").with("cwd", "/home/dev/site")}
	for _, cwd := range []string{"/home/dev/shop/web", "/home/dev", "/tmp/scratch", "/home/dev/shop/.claude/worktrees/fix", "/home/dev/site"} {
		lines = append(lines, in(cwd)...)
	}
	check(t, []string{
		"shop /home/dev/shop", "shop /home/dev/shop from /home/dev/shop/web", "shop /home/dev/shop from /home/dev", "shop /home/dev/shop from /tmp/scratch",
		"shop /home/dev/shop/.claude/worktrees/fix", "site /home/dev/site",
	}, each(importLines(t, lines...), placeOf))
}

func TestAPullRequestNamesTheRepository(t *testing.T) {
	for command, want := range map[string]string{
		"gh pr create":                   "store /home/dev/shop",
		"cd web && gh pr create":         "store /home/dev/shop",
		"cd ../lib && gh pr create":      "shop /home/dev/shop",
		"gh pr create --repo team/store": "shop /home/dev/shop",
		"gh pr view 1":                   "shop /home/dev/shop",
	} {
		text := jsonl("u", user("a"), user("b"), bash("t", command), object{"type": "pr-link", "prRepository": "team/store"})
		check(t, []string{want, want}, each(importFolder(t, map[string]string{"s1.jsonl": text}).runs, placeOf))
	}
}
