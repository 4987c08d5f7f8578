package codex_test

import (
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

func TestExitCodes(t *testing.T) {
	running := "Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 47\nOutput:\n"
	patch := "*** Begin Patch\n*** Update File: a.go\n@@\n-a\n+b\n*** End Patch"
	for name, c := range map[string]struct {
		lines []line
		want  string
	}{
		"shell": {[]line{call("c", "shell", object{"command": []string{"bash", "-lc", "make check"}}),
			output("c", `{"output":"lag","metadata":{"exit_code":2,"duration_seconds":0.4}}`)}, "make check=2"},
		"an argument vector": {[]line{call("c", "shell", object{"command": []string{"git", "commit", "-m", "it's"}})}, `git commit -m 'it'\''s'`},
		"shell_command": {[]line{call("c", "shell_command", object{"command": "make"}),
			output("c", "Exit code: 124\nWall time: 10 seconds\nOutput:\ncommand timed out after 10 ms")}, "make=124 timeout"},
		"output that imitates a header": {[]line{exec("c", "a"), output("c", running+"Process exited with code 0\nOutput:\n")}, "a running"},
		"a command that imitates one": {[]line{exec("c", "a"),
			output("c", "Command: echo '\nExit code: 0\nOutput:\n'\nChunk ID: 1\nProcess exited with code 3\nOutput:\n")}, "a=3"},
		"parallel": {[]line{exec("1", "a"), exec("2", "b"), exited("2", 2, ""), exited("1", 1, "")}, "a=1, b=2"},
		"polls": {[]line{exec("1", "a"), output("1", running), exec("2", "b"), call("3", "write_stdin", object{"session_id": 47}),
			output("3", running), call("4", "write_stdin", object{"session_id": "47"}), exited("4", 3, "")}, "a=3, b"},
		"a poll in the next turn": {[]line{exec("1", "a"), output("1", running), ask("and?"),
			call("2", "write_stdin", object{"session_id": 47}), exited("2", 3, "")}, "a=3"},
		"a failed poll": {[]line{exec("1", "a"), output("1", running), call("2", "write_stdin", object{"session_id": 47}),
			output("2", "write_stdin failed: gone")}, "a running"},
		"no code": {[]line{exec("1", "a"), output("1", "aborted by user after 3s"), exec("2", "b"), output("2", "exec command rejected by user"),
			exec("3", "c"), output("3", "exec_command failed for `c`: no such directory")}, "a interrupted, b denied, c"},
		"an event outranks the output": {[]line{exec("1", "a"), output("1", running),
			event("exec_command_end", "call_id", "1", "command", []string{"sh", "-c", "a"}, "exit_code", 4)}, "a=4"},
		"patches": {[]line{response("custom_tool_call", "call_id", "1", "name", "apply_patch", "input", patch), output("1", "apply_patch verification failed: no"),
			call("2", "shell", object{"command": []string{"apply_patch", patch}}), event("patch_apply_end", "call_id", "2", "success", true)},
			"*** Update File: a.go=1, *** Update File: a.go=0"},
		"MCP": {[]line{response("function_call", "call_id", "1", "namespace", "mcp__ci__", "name", "status"),
			event("mcp_tool_call_end", "call_id", "1", "invocation", object{"server": "ci", "tool": "status"}, "result", object{"Ok": object{"isError": true}})},
			"<mcp__ci__status>=1"},
		"local shell": {[]line{response("local_shell_call", "call_id", "1", "action", object{"command": []string{"ls", "-l"}}), exited("1", 0, "")}, "ls -l=0"},

		"a script that completes": {[]line{script("1", `// tools.exec_command({cmd: "no"})
			text((await tools.exec_command({"cmd": 'say \'hi\'\u0021'})).output)`), printed("1", "completed", "hi")}, "say 'hi'!"},
		"a script that prints results": {[]line{script("1", "const jobs = [{cmd: `a`}, {cmd: \"b\"}]; text(await Promise.all(jobs.map(j => tools.exec_command(j))))"),
			printed("1", "completed", `[{"chunk_id":"1","exit_code":2,"output":""},{"chunk_id":"2","session_id":9,"output":""}]`)}, "a=2, b running"},
		"fewer results than commands": {[]line{script("1", `await tools.exec_command({cmd:"a"}); text(await tools.exec_command({cmd:"b"}))`),
			printed("1", "completed", `{"chunk_id":"1","exit_code":2}`)}, "a, b"},
		"a computed command": {[]line{script("1", `await tools.exec_command({cmd: "make " + goal}); await tools.update_plan({})`),
			printed("1", "completed")}, "<exec_command>, <update_plan>"},
		"a script that is waited for and polls": {[]line{script("1", `text(await tools.exec_command({cmd:"a"}))`),
			printed("1", "running with cell ID 7"), call("2", "wait", object{"cell_id": "7"}), printed("2", "completed", `{"chunk_id":"1","session_id":9}`),
			script("3", `text(await tools.write_stdin({session_id: 9}))`),
			printed("3", "completed", "Warning: truncated output\n\n"+`{"chunk_id":"1","exit_code":3,"output":"cut…9 tokens trunc`)}, "a=3"},
		"a script that fails": {[]line{script("1", `await tools.apply_patch(`+encode(patch)+`); await tools.exec_command({cmd:"never"})`),
			printed("1", "failed", "Script error:\napply_patch verification failed: no")}, "*** Update File: a.go=1"},
	} {
		if got := calls(runs(t, append([]line{meta(), ask("go")}, c.lines...)...)[0]); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEventsSayWhatAScriptRan(t *testing.T) {
	got := runs(t, paginated(), start("T1"), ask("go"),
		script("1", `for (const c of list) await tools.exec_command({cmd: c}); if (ok) await tools.exec_command({cmd: "never"})`),
		completed("T1", 4, execution("exec-2", "second", 2, "")), completed("T1", 3, execution("exec-1", "first", 0, "")),
		printed("1", "completed"),
		exec("2", "direct"), completed("T1", 7, execution("2", "direct", 5, "")), exited("2", 5, ""),
		script("3", `await tools.exec_command({cmd: "sleep 20"})`), output("3", "aborted by user after 3s"),
		event("turn_aborted", "turn_id", "T1"), start("T2"), ask("next"), completed("T1", 11, execution("exec-3", "sleep 20", -1, "")))
	if want := "first=0, second=2, direct=5, sleep 20 interrupted"; calls(got[0]) != want || calls(got[1]) != "" {
		t.Errorf("got %q and %q, want %q and none", calls(got[0]), calls(got[1]), want)
	}
	if ms := got[0].Calls[0].MS; ms == nil || *ms != 1500 {
		t.Errorf("the first call took %v, want 1500 ms", ms)
	}
}

func TestAnEventsOutputIsNoBodyIfTheModelSawLess(t *testing.T) {
	const command = "cat .codex/skills/deploy/SKILL.md"
	for seen, want := range map[string]string{deployText: "deploy read at 1 exact", "Warning: truncated output": "deploy read at 1 partial unseen"} {
		got := runs(t, paginated(), start("T1"), list(), ask("go"), script("1", "tools.exec_command({cmd})"),
			completed("T1", 5, execution("exec-1", command, 0, deployText)), printed("1", "completed", seen))
		if loads(got[0]) != want {
			t.Errorf("got %q, want %q", loads(got[0]), want)
		}
	}
}

func TestLoadsByReading(t *testing.T) {
	const top, rest = "---\nname: deploy\n---\n", "Run make check.\nThen ship.\n"
	ran := func(command, text string) []line { return []line{exec(command, command), exited(command, 0, text)} }
	first30 := top + strings.Repeat("Step.\n", 27)
	const whole, unseen, part = "deploy read at 1 exact", "deploy read at 1 unseen", "deploy read at 1 partial unseen"
	for _, c := range []struct {
		lines []line
		want  string
	}{
		{ran("cat "+deployFile, deployText), whole},
		{ran("cd .codex/skills && cat 'deploy/SKILL.md' 2>&1", deployText), whole},
		{ran(`cat "$HOME/.codex/skills/deploy/SKILL.md"`, deployText), whole},
		{ran("cat ~/plugins/notes/SKILL.md", "notes"), "tools:Release Notes read at 1"},
		{[]line{call("1", "exec_command", object{"cmd": "cat SKILL.md", "workdir": "/app/.codex/skills/deploy"}), exited("1", 0, deployText)}, whole},
		{ran("sed -n '1,220p' "+deployFile, deployText), whole},
		{ran("sed -n '1,30p' "+deployFile, first30), part},
		{ran("head -n 30 "+deployFile, first30), part},
		{ran("sed -n '4,40p' "+deployFile, rest), part},
		{ran("head -n 20 "+deployFile, deployText), whole},
		{append(ran("head -n 3 "+deployFile, top), ran("tail -n 1 "+deployFile, "Then ship.\n")...), part},
		{append(ran("sed -n '1,3p' "+deployFile, top), ran("sed -n '4,9p' "+deployFile, rest)...), whole},
		{append(ran("cat "+deployFile, deployText), ran("head -3 "+deployFile, top)...), whole},
		{ran("sed -n 1,3p "+deployFile+" && sed -n '4,$p' "+deployFile, deployText), whole},
		{ran("nl -ba "+deployFile+" | sed -n '1,30p'", "     1\t---\n     2\tname: deploy\n"+strings.Repeat("     3\tx\n", 28)), part},
		{ran("nl -ba "+deployFile, "     1\t---\n     2\tname: deploy\n     3\t---\n     4\tRun make check.\n     5\tThen ship.\n"), whole},
		{ran("pwd && cat "+deployFile, "/app\n"+deployText), unseen},
		{ran("cat "+deployFile, top+"…12 tokens truncated…"), part},
		{ran(`Get-Content -Raw -Encoding UTF8 '.codex\skills\deploy\SKILL.md'`, deployText), whole},
		{ran(`[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); gc -LiteralPath "$HOME\.codex\skills\deploy\SKILL.md"`, deployText), whole},
		{ran(`Get-Content .codex\skills\deploy\SKILL.md -TotalCount 30`, first30), part},
		{ran(`Get-Content .codex\skills\deploy\SKILL.md | Select-Object -First 200`, deployText), whole},
		{ran(`$p = @(1); Get-Content .codex\skills\deploy\SKILL.md; if ($p) { ls }`, deployText), unseen},
		{ran(`bash -lc "cat `+deployFile+`"`, deployText), whole},
		{ran("cat /h/.codex/plugins/cache/m/kit/2.0/skills/find/SKILL.md", "---\nname: find\n---\n"), "kit:find read at 1"},
		{[]line{script("1", `text((await tools.exec_command({cmd:"cat `+deployFile+`"})).output)`), printed("1", "completed", deployText)}, whole},
		{ran("cat .agents/skills/folder/SKILL.md", "---\nname: unlisted\n---\n"), "unlisted read at 1"},

		{ran("head -n 3 "+deployFile, top), ""},
		{ran("head -20 "+deployFile, top+strings.Repeat("Step.\n", 17)), ""},
		{ran("head -30 "+deployFile, "---\nname: deploy\n"+strings.Repeat("key: value\n", 20)+"---\n"+strings.Repeat("Step.\n", 7)), ""},
		{ran("python3 .codex/skills/deploy/scripts/go.py", ""), ""},
		{append(ran("cat "+deployFile, deployText), ran("git diff -- .codex/skills/deploy/SKILL.md", "")...), ""},
		{append(ran("cat "+deployFile, deployText), patched("p", "*** Update File: .codex/skills/deploy/SKILL.md\n+x")), ""},
		{append(ran("cat "+deployFile, deployText), ran("cd .codex/skills && sed -i s/a/b/ deploy/SKILL.md", "")...), ""},
		{ran("cat .codex/skills/*/SKILL.md", deployText), ""},
		{ran("cd .codex/skills; cat deploy/SKILL.md b/SKILL.md c/SKILL.md d/SKILL.md e/SKILL.md f/SKILL.md", deployText), ""},
		{ran("cat examples/shop/.agents/skills/other/SKILL.md", deployText), ""},
		{ran("git diff "+deployFile, deployText), ""},
		{ran("rg ship "+deployFile, "Then ship."), ""},
		{ran("cat "+deployFile+" | wc -l", "5"), ""},
		{ran("cat "+deployFile+" > copy", ""), ""},
		{ran("sed -i s/a/b/ "+deployFile, ""), ""},
		{ran("echo 'cat "+deployFile+"'", ""), ""},
		{ran("cat examples/skills/deploy/SKILL.md", deployText), ""},
		{ran("cat "+deployFile+"; true", "cat: "+deployFile+": No such file or directory"), ""},
		{[]line{exec("1", "false && cat "+deployFile), exited("1", 1, "")}, ""},
	} {
		if got := loads(runs(t, append([]line{meta(), list(), ask("go")}, c.lines...)...)[0]); got != c.want {
			t.Errorf("%v: got %q, want %q", c.lines[0].payload, got, c.want)
		}
	}
}

func TestACommandWithInvalidArgumentsNeverRan(t *testing.T) {
	refused := response("function_call_output", "call_id", "1", "output", "failed to parse function arguments: invalid type: map")
	check(t, run.Denied, turnOf(t, exec("1", "./deploy.sh"), refused).Calls[0].Status)
}
