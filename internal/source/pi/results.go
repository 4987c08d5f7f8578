package pi

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

// nestedCalls are those that a tool made itself, as a script in code mode does. Their outputs are not recorded.
type nestedCalls struct {
	Calls []struct {
		Name, Status, Error string
		Arguments           json.RawMessage
	}
	Complete bool
}

func (f *file) result(e *entry) {
	m := &e.Message
	c := f.calls[m.ToolCallID]
	if c == nil {
		f.Skip("tool results without a call")
		return
	}
	delete(f.calls, m.ToolCallID)
	c.Finish(outcome(c, session.Result{Time: e.Timestamp.Time, Text: m.text(), Failed: m.IsError, Message: f.leaf.id}))
	if m.NestedCalls == nil {
		return
	}
	c.CallsMissing = !m.NestedCalls.Complete
	for _, nested := range m.NestedCalls.Calls {
		call := f.Call(session.Use{Tool: nested.Name, Arguments: nested.Arguments})
		c.CallsMissing = c.CallsMissing || nested.Arguments == nil
		if nested.Status != "unfinished" {
			r := outcome(call, session.Result{Text: nested.Error, Failed: nested.Status != "ok", Cut: true, Message: f.leaf.id})
			// A script gets a command's exit code as a value, so that the call is fine says nothing of it.
			if !r.Failed {
				r.Exit = nil
			}
			call.Finish(r)
		}
	}
}

var (
	commandEnd = regexp.MustCompile(`(?:\A|\n\n)Command (?:exited with code (-?\d+)|(timed out) after[^\n]*|aborted|terminated[^\n]*)\z`)
	commandCut = regexp.MustCompile(`\n\n\[Showing (?:lines|last) [^\n]*?(?:[/\\](pi-\w+-[0-9a-f]+\.log))?\]\z`)
	readCut    = regexp.MustCompile(`\n\n\[[^\n]*Use offset=(\d+) to continue\.?\]\z`)
)

// outcome takes the runtime's remarks off a result.
func outcome(c *session.Call, r session.Result) session.Result {
	switch c.Kind() {
	case session.Shell:
		return commandOutcome(r)
	case session.Read:
		r.From = c.Offset
		if more := readCut.FindStringSubmatch(source.LastLines(r.Text, 2)); more != nil {
			next, _ := strconv.Atoi(more[1])
			r.Text, r.To = strings.TrimSuffix(r.Text, more[0])+"\n", next-1
		}
	}
	return r
}

func commandOutcome(r session.Result) session.Result {
	switch end := commandEnd.FindStringSubmatch(source.LastLines(r.Text, 2)); {
	case !r.Failed:
		r.Exit = new(0)
	case end == nil:
	case end[1] != "":
		code, _ := strconv.Atoi(end[1])
		r.Text, r.Exit = strings.TrimSuffix(r.Text, end[0]), &code
	case end[2] != "":
		r.Status = run.Timeout
	default:
		r.Status = run.Interrupted
	}
	if cut := commandCut.FindStringSubmatch(source.LastLines(r.Text, 2)); cut != nil {
		r.Text, r.Cut = strings.TrimSuffix(r.Text, cut[0]), true
		if cut[1] != "" {
			r.SideFile = filepath.Join(os.TempDir(), cut[1])
		}
	}
	return r
}
