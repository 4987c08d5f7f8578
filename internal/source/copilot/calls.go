package copilot

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

// call is one that awaits its result.
type call struct {
	*session.Call
	args   arguments
	denied bool
}

type arguments struct {
	ShellID   string
	ViewRange []int `json:"view_range"`
}

// shellKey names a running command. Each agent counts its shells from the start.
type shellKey struct{ agent, id string }

func (l *log) startCall(e *event) {
	args, _ := source.Parse[arguments](e.Data.Arguments)
	c := &call{args: args, Call: l.Call(session.Use{Tool: e.Data.ToolName, Arguments: e.Data.Arguments, Time: e.Timestamp.Time, Agent: e.agent()})}
	l.calls[e.Data.ToolCallID] = c
	if parent := l.calls[e.Data.ParentToolCallID]; parent != nil {
		parent.CallsMissing = false
	}
	if c.Kind() == session.Skill {
		l.skills.asked = append(l.skills.asked, &request{call: c.Call})
	}
}

func (l *log) finishCall(e *event) {
	c := l.calls[e.Data.ToolCallID]
	if c == nil {
		l.Skip("tool results without a call")
		return
	}
	delete(l.calls, e.Data.ToolCallID)
	r := session.Result{Time: e.Timestamp.Time, Text: cmp.Or(e.Data.Result.Content, e.Data.Error.Message), Failed: !e.Data.Success}
	switch code := e.Data.Error.Code; {
	case r.Failed && (c.denied || code == "denied" || code == "rejected"):
		r.Status = run.Denied
	case code == "timeout":
		r.Status = run.Timeout
	case c.Kind() == session.Shell:
		r = readShell(r)
		r.Exit = cmp.Or(e.Data.ShellExecution.ExitCode.Value, r.Exit)
		if id := shellID.FindStringSubmatch(lastLine(e.Data.Result.Content)); r.Status == run.Running && id != nil {
			l.shells[shellKey{c.Agent, id[1]}] = &shell{Call: c.Call}
		}
	case c.Kind() == session.Read:
		r = readView(r, c.args.ViewRange)
	case c.args.ShellID != "" && !r.Failed:
		l.shells[shellKey{c.Agent, c.args.ShellID}].poll(readShell(r))
	}
	r.Message = l.skills.nextMessage()
	c.Finish(r)
	if c.Kind() == session.Skill {
		l.answer(c.Call, !r.Failed)
	}
}

// shell is a command that was left running.
type shell struct {
	*session.Call
	// unread is the call as it was before the notice of its end, until the rest of its output is asked for.
	unread *run.Call
}

// notify takes the end of a command that was left running. The notice does not say what it printed last.
func (l *log) notify(e *event) {
	kind := e.Data.Kind
	if s := l.shells[shellKey{e.agent(), kind.ShellID}]; s != nil && kind.Type == "shell_completed" && s.Status == run.Running {
		s.unread = new(s.Call.Call)
		s.Finish(session.Result{Time: e.Timestamp.Time, Exit: kind.ExitCode.Value, Text: source.UnseenEnd, Cut: true})
	}
}

// poll takes what another call returned about the command.
func (s *shell) poll(r session.Result) {
	switch {
	case s == nil, r.Exit == nil && r.Status == "":
	case s.Status == run.Running:
		s.Finish(r)
	case s.unread != nil && r.Exit != nil:
		s.Output, s.OutputCut, s.FailuresKept = s.unread.Output, s.unread.OutputCut, s.unread.FailuresKept
		s.unread, r.Time = nil, time.Time{}
		s.Finish(r)
	}
}

var (
	exited  = regexp.MustCompile(`\A<[^\n]*(?:completed|exited) with exit code (-?\d+)>\z`)
	running = regexp.MustCompile(`\A<command [^\n]*(?:is still running|started in [a-z ]*background)`)
	stopped = regexp.MustCompile(`\A<command with \w+: \S+ stopped>\z`)
	shellID = regexp.MustCompile(`with (?:shellId|id): ([^\s>]+)`)
	// tooLarge begins the notice that stands for a long output. The file is removed when Copilot CLI exits.
	tooLarge = regexp.MustCompile(`\AOutput too large to read at once[^\n]*?(?:[/\\]([\w-]*copilot-tool-output[\w-]*\.txt))?\n(?s:.*?)\nPreview[^\n]*\n`)
)

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// readShell takes the runtime's remarks off a command's output.
func readShell(r session.Result) session.Result {
	remark := lastLine(r.Text)
	switch exit := exited.FindStringSubmatch(remark); {
	case exit != nil:
		code, _ := strconv.Atoi(exit[1])
		r.Exit = &code
	case running.MatchString(remark):
		r.Status = run.Running
	case stopped.MatchString(remark):
		r.Status = run.Interrupted
	default:
		remark = ""
	}
	r.Text = strings.TrimSuffix(r.Text, remark)
	if notice := tooLarge.FindStringSubmatch(r.Text); notice != nil {
		r.Text, r.Cut = strings.TrimSuffix(r.Text[len(notice[0]):], "\n")+source.UnseenEnd, true
		if notice[1] != "" {
			r.SideFile = filepath.Join(os.TempDir(), notice[1])
		}
	}
	return r
}

var (
	lineNumber = regexp.MustCompile(`(?m)^\d+\. ?`)
	viewCut    = regexp.MustCompile(`(?m)\A(?:Output|File) too large|^\[Output truncated`)
)

// readView returns the lines of a file, which early releases number.
func readView(r session.Result, lines []int) session.Result {
	if len(lines) == 2 {
		r.From, r.To = lines[0], max(lines[1], 0)
	}
	if strings.HasPrefix(r.Text, strconv.Itoa(max(r.From, 1))+". ") {
		r.Text = lineNumber.ReplaceAllString(r.Text, "")
	}
	r.Cut = viewCut.MatchString(r.Text)
	return r
}
