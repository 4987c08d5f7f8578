package codex

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

const (
	execTool  = "exec_command"
	pollTool  = "write_stdin"
	patchTool = "apply_patch"
	spawnTool = "spawn_agent"
	controlC  = "\x03"
)

// awaited is a call or a script that more may be heard of.
type awaited struct {
	turn   *turn
	step   *step
	script *script
	// polled says that the id is not the step's own, but that of a call that asks after it.
	polled bool
}

func processKey(id string) string { return "process " + id }
func cellKey(id string) string    { return "cell " + id }

// lookUp searches the held turns, latest first, since a process can outlive its turn.
func (r *rollout) lookUp(key string) (awaited, bool) {
	for _, t := range slices.Backward(r.turns) {
		if a, ok := t.awaited[key]; ok && key != "" {
			return a, true
		}
	}
	return awaited{}, false
}

func (r *rollout) call(c responseItem) {
	t := r.last()
	if t == nil {
		t = r.beginTurn("")
	}
	r.touch(t)
	if c.Type == "custom_tool_call" && c.Name == "exec" {
		r.beginScript(t, c)
		return
	}
	given := []byte(cmp.Or(c.Arguments, c.Action))
	args := decode[arguments](given)
	if a, ok := r.askedAfter(c.Name, args); ok {
		a.polled, t.working = true, true
		if a.step != nil && strings.Contains(args.Chars, controlC) {
			a.step.stopped = true
		}
		t.awaited[c.CallID] = a
		return
	}
	s := &step{start: r.now, dir: cmp.Or(args.Workdir, args.WorkingDir)}
	s.call = run.Call{Name: toolName(c), Path: cmp.Or(args.Path, args.FilePath)}
	switch command := string(cmp.Or(args.Cmd, args.Command)); {
	case s.call.Name == patchTool || isPatch(command):
		s.call = patchCall(cmp.Or(c.Input, args.Input, command))
	case s.isCommand():
		s.call.Command = command
	case s.call.Name == spawnTool:
		s.call.SetInput(source.SubagentInput(cmp.Or(args.AgentType, "default"), args.TaskName))
	default:
		s.call.SetInput(cmp.Or(c.Input, source.CompactJSON(given)))
	}
	// The tools that the model's host runs have no output line.
	if c.Status == "completed" && c.Type != "custom_tool_call" && c.Type != "function_call" && !s.isCommand() {
		s.call.Exit, s.call.OutputCut = new(0), true
	}
	r.add(t, s)
	if t.calls <= run.MaxCalls {
		t.awaited[c.CallID] = awaited{turn: t, step: s}
	}
}

// askedAfter returns the process or the script that a call polls.
func (r *rollout) askedAfter(tool string, args arguments) (awaited, bool) {
	switch tool {
	case pollTool:
		return r.lookUp(processKey(string(args.SessionID)))
	case "wait":
		return r.lookUp(cellKey(string(args.CellID)))
	}
	return awaited{}, false
}

func toolName(c responseItem) string {
	if strings.HasPrefix(c.Namespace, "mcp__") {
		return strings.TrimSuffix(c.Namespace, "__") + "__" + strings.TrimPrefix(c.Name, "_")
	}
	return cmp.Or(c.Name, strings.TrimSuffix(c.Type, "_call"))
}

func patchCall(patch string) run.Call {
	call := run.Call{Name: patchTool, Command: source.PatchHeaders(patch)}
	call.SetInput(source.PatchText(patch))
	return call
}

func isPatch(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "*** Begin Patch") }

func (r *rollout) output(c responseItem) {
	a, ok := r.lookUp(c.CallID)
	if !ok {
		return
	}
	r.touch(a.turn)
	if a.script != nil {
		r.scriptOutput(a, c.Output)
		return
	}
	r.answer(a, parseOutput(c.Output.joined()))
}

// answer gives a result to its call. A poll that failed or was broken off says nothing about the process.
func (r *rollout) answer(a awaited, res result) {
	if a.polled && res.exit == nil && res.process == "" {
		return
	}
	r.touch(a.turn)
	a.step.answer(res, r.now)
	r.noteEnd(a.step)
	if res.process != "" {
		a.turn.awaited[processKey(res.process)] = awaited{turn: a.turn, step: a.step}
	}
}

// noteEnd notes how many calls had begun when a command that was left running is first known to have ended.
func (r *rollout) noteEnd(s *step) {
	switch {
	case s.call.Status == run.Running:
		s.detached = true
	case s.detached && s.outlasted == 0:
		s.outlasted = r.calls
	}
}

// completed takes the event with which a command, a patch or an MCP call ends.
func (r *rollout) completed(ev event, done item) {
	call, ok := done.call()
	if !ok {
		return
	}
	a, known := r.lookUp(cmp.Or(done.CallID, done.ID))
	switch {
	case known && a.polled:
		return
	case !known || a.step == nil:
		a.turn = r.find(ev.TurnID)
		if a.turn == nil {
			return
		}
		a.step = r.claim(a.turn, call, ev.StartedAt)
	}
	r.touch(a.turn)
	a.step.dir = cmp.Or(directory(done.Cwd), a.step.dir)
	// A command that outlives its script was left running, though the script may not have printed that.
	a.step.detached = a.step.detached || a.step.script != nil && a.step.script.over
	a.step.report(done.result())
	r.noteEnd(a.step)
}

// claim returns the step for a call that a script made: the one found in its source, or else a new one.
func (r *rollout) claim(t *turn, call run.Call, startedAt int64) *step {
	s := t.unclaimed(call)
	if s == nil {
		s = &step{call: call, start: r.now, script: t.latestScript()}
		r.add(t, s)
	}
	s.call.Command = cmp.Or(s.call.Command, call.Command)
	if s.call.Input == "" && t.inputSize <= maxInputSize {
		s.call.Input, s.call.InputCut = call.Input, call.InputCut
		t.inputSize += len(call.Input)
	}
	if startedAt > 0 {
		s.start = time.UnixMilli(startedAt)
	}
	return s
}

// claimWindow bounds the search for a script's call, which is nearly always among the last.
const claimWindow = 500

// unclaimed prefers the latest script, and in it the first call, that fits.
func (t *turn) unclaimed(call run.Call) (found *step) {
	for _, s := range slices.Backward(t.steps[max(0, len(t.steps)-claimWindow):]) {
		if found != nil && s.script != found.script {
			break
		}
		if s.script == nil || s.reported || s.call.Name != call.Name {
			continue
		}
		if s.call.Command == call.Command || (!s.script.over && (call.Name == patchTool || (s.call.Command == "" && found == nil))) {
			found = s
		}
	}
	return found
}

// latestScript returns the script that is running, if one is.
func (t *turn) latestScript() *script {
	if a := t.awaited[latestScriptKey]; a.script != nil && !a.script.over {
		return a.script
	}
	return nil
}

// call returns the call that ended, unless the item is no call of the agent's.
func (i item) call() (run.Call, bool) {
	switch i.Type {
	case "CommandExecution", "exec_command_end":
		return run.Call{Name: execTool, Command: string(i.Command)}, i.Source != "user_shell" && i.Source != "unified_exec_interaction"
	case "FileChange", "patch_apply_end":
		return patchCall(i.patch()), true
	case "McpToolCall", "mcp_tool_call_end":
		tool := cmp.Or(i.Invocation, i.mcpTool)
		call := run.Call{Name: strings.ReplaceAll("mcp__"+tool.Server+"__"+tool.Tool, "-", "_")}
		call.SetInput(source.CompactJSON([]byte(tool.Arguments)))
		return call, tool.Tool != ""
	}
	return run.Call{}, false
}

// patch spells an event's changes as the patch that made them.
func (i item) patch() string {
	var patch strings.Builder
	for _, file := range slices.Sorted(maps.Keys(i.Changes)) {
		change := i.Changes[file]
		switch change.Type {
		case "add":
			patch.WriteString("*** Add File: " + file + "\n+" + strings.ReplaceAll(strings.TrimSuffix(change.Content, "\n"), "\n", "\n+") + "\n")
		case "delete":
			patch.WriteString("*** Delete File: " + file + "\n")
		default:
			patch.WriteString("*** Update File: " + file + "\n" + change.Diff + "\n")
		}
	}
	return patch.String()
}

func (i item) result() result {
	res := result{text: i.Output, exit: i.Exit}
	if i.Duration != nil {
		res.ms = new(i.Duration.Secs*1000 + i.Duration.Nanos/1e6)
	}
	switch {
	case i.Status == "declined":
		res.exit, res.status = nil, run.Denied
	case i.Command != "" || i.Exit != nil:
		res.status = timeoutStatus(res)
	case i.Status == "failed" || (i.Success != nil && !*i.Success) || i.Result.Err != nil || (i.Result.Ok != nil && i.Result.Ok.IsError):
		res.failed = true
	case i.Status == "completed" || i.Success != nil || i.Result.Ok != nil:
		res.exit = new(0)
	}
	return res
}

// directory returns the path of a working directory that may be a file URL.
func directory(cwd string) string {
	if u, err := url.Parse(cwd); err == nil && u.Scheme == "file" {
		if skillfile.IsDrivePath(strings.TrimPrefix(u.Path, "/")) {
			return strings.TrimPrefix(u.Path, "/")
		}
		return u.Path
	}
	return cwd
}
