package gemini

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

const skillTool = "activate_skill"

func (c *chat) call(t *toolCall, m *message, agent string) {
	call := c.Call(session.Use{Tool: t.Name, Arguments: t.Args, Time: m.Timestamp.Time, Agent: agent})
	if t.Status == "success" || t.Status == "error" || t.Status == "cancelled" {
		call.Finish(outcome(t, call.Kind()))
	}
	if load, loaded := activated(t); loaded {
		c.Load(session.Load{Injection: load, Call: call, Message: t.ID})
	}
	if t.AgentID != "" {
		call.CallsMissing = !c.readSubagent(t.AgentID)
	}
}

func (t *toolCall) text() string {
	for _, p := range t.Result {
		if r := p.FunctionResponse; r != nil && (r.ID == t.ID || len(t.Result) == 1) {
			return cmp.Or(r.Response.Output, r.Response.Error)
		}
	}
	return textOf(t.Result)
}

var (
	denial   = regexp.MustCompile(`\A(?:\[Operation Cancelled\][^\n]*(?:denied|did not allow)|Tool execution[^\n]* denied by policy|Tool "[^\n]*" not found)`)
	tooLarge = regexp.MustCompile(`\A(?:Output too large\.|Tool output was too large|<tool_output_masked>)`)
	readCut  = regexp.MustCompile(`(?s)\A\s*IMPORTANT: The file content has been truncated\.\nStatus: Showing lines (\d+)-(\d+) of (\d+).*?--- FILE CONTENT \(truncated\) ---\n`)
)

func outcome(t *toolCall, kind session.Kind) session.Result {
	r := session.Result{Time: t.Timestamp.Time, Text: t.text(), Failed: t.Status != "success", Message: t.ID}
	r.Cut = tooLarge.MatchString(r.Text)
	switch {
	case r.Failed && denial.MatchString(r.Text):
		r.Status = run.Denied
	case t.Status == "cancelled":
		r.Status = run.Interrupted
	case kind == session.Shell:
		r = commandOutcome(r)
		if r.Cut && len(t.ResultDisplay) > len(r.Text) {
			r.Text, r.Cut = t.ResultDisplay, false
		}
	case kind == session.Read:
		if cut := readCut.FindStringSubmatch(r.Text); cut != nil {
			r.Text = r.Text[len(cut[0]):]
			r.From, _ = strconv.Atoi(cut[1])
			if cut[2] != cut[3] {
				r.To, _ = strconv.Atoi(cut[2])
			}
		}
	}
	return r
}

var (
	// Older releases repeat the command before its output, and write every line after it.
	commandStart = regexp.MustCompile(`(?s)\A(?:Command: .*?\nDirectory: [^\n]*\n)?Output: (?:\(empty\))?`)
	commandEnd   = regexp.MustCompile(`(?:\nError: \(none\))?(?:\nExit Code: (\S+))?(?:\nSignal: (\S+))?(?:\nBackground PIDs: [^\n]*)?\nProcess Group PGID: [^\n]*\z`)
)

// maxRemarks is how many lines may follow a command's output.
const maxRemarks = 5

// commandOutcome reads the lines after the output. Only with the last of them does a missing exit code mean 0.
func commandOutcome(r session.Result) session.Result {
	r.Text = strings.TrimSuffix(strings.TrimPrefix(r.Text, "<untrusted_context>\n"), "\n</untrusted_context>")
	end := commandEnd.FindStringSubmatch(source.LastLines(r.Text, maxRemarks))
	switch {
	case strings.HasPrefix(r.Text, "Command was automatically cancelled"):
		r.Status = run.Timeout
	case strings.HasPrefix(r.Text, "Command was cancelled"):
		r.Status = run.Interrupted
	case strings.HasPrefix(r.Text, "Command moved to background"), strings.HasPrefix(r.Text, "Command is running in background"):
		r.Status = run.Running
	case end == nil:
	case end[2] != "" && end[2] != "(none)" && end[2] != "0":
		r.Status = run.Interrupted
	default:
		if code, err := strconv.Atoi(cmp.Or(end[1], "0")); err == nil && (!r.Failed || code != 0) {
			r.Exit = &code
		}
		// With those lines, the command did run.
		r.Failed = false
	}
	if end != nil {
		r.Text = strings.TrimSuffix(r.Text, end[0])
		r.Text = r.Text[len(commandStart.FindString(r.Text)):]
	}
	return r
}

var (
	activation = regexp.MustCompile(`(?s)<activated_skill name="([^"]+)">\s*<instructions>\s*(.*)\n *</instructions>\s*(?:<available_resources>(.*))?`)
	skillDir   = regexp.MustCompile(`(?m)^\s*((?:/|[A-Za-z]:\\)[^\n]*?)[/\\]$`)
	offer      = regexp.MustCompile(`\(Available: ('[^\n]*?')\)`)
)

// activated returns the skill that a call loaded.
func activated(t *toolCall) (load run.Injection, loaded bool) {
	if t.Name != skillTool || t.Status != "success" {
		return load, false
	}
	args, _ := source.Parse[struct{ Name string }](t.Args)
	text := t.text()
	match := activation.FindStringSubmatch(text)
	if match == nil {
		return run.Injection{Name: args.Name, Via: run.ViaModel}, !strings.HasPrefix(text, "Error")
	}
	load = run.Injection{Name: match[1], Body: match[2], Via: run.ViaModel}
	if dir := skillDir.FindStringSubmatch(match[3]); dir != nil {
		load.Dir = dir[1]
	}
	return load, true
}

// offeredIn returns the skills that the skill tool's own description names, which a call has until it succeeds.
// The model saw their descriptions too, in a system prompt that is not recorded.
func offeredIn(m *message) (skills []source.Listed) {
	for _, t := range m.ToolCalls {
		names := offer.FindStringSubmatch(t.Description)
		if t.Name != skillTool || t.Status == "success" || names == nil {
			continue
		}
		for name := range strings.SplitSeq(names[1], ", ") {
			skills = append(skills, source.Listed{Candidate: run.Candidate{Name: strings.Trim(name, "'")}})
		}
		break
	}
	return skills
}

// takeTypedSkill takes out the call that the terminal interface made for a prompt "/name". It is written before that
// prompt, as if it were the model's last call of the turn before.
func (l *log) takeTypedSkill(prompt *message) *toolCall {
	if prompt == nil {
		return nil
	}
	command, _, _ := strings.Cut(textOf(prompt.DisplayContent), " ")
	for _, s := range slices.Backward(l.steps) {
		if s.message == nil || len(s.ToolCalls) == 0 {
			continue
		}
		last := len(s.ToolCalls) - 1
		call := s.ToolCalls[last]
		load, loaded := activated(&call)
		// The id of a call of the model's has two underscores there.
		if !loaded || !strings.HasPrefix(call.ID, skillTool+"-") || !strings.HasSuffix(strings.Replace(command, "/", ":", 1), ":"+load.Name) {
			return nil
		}
		s.ToolCalls = s.ToolCalls[:last]
		return &call
	}
	return nil
}
