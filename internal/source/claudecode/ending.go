package claudecode

import (
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// phase is where the main agent stands in a turn.
type phase int

const (
	working phase = iota
	// replied is an agent that has said its last word, unless a hook or a notification sets it going again.
	replied
	// stopped is one that the person, an error or a limit has stopped.
	stopped
)

func (t *turn) reach(p phase) {
	if t.phase != p {
		t.phase = p
		t.progress++
	}
}

// phaseAfter returns where a line of the model's leaves the agent. Older versions do not say why a message stopped.
func phaseAfter(l *line, blocks []block) phase {
	switch {
	case l.stopReason == "refusal":
		return stopped
	case l.stopReason == "tool_use", len(blocks) > 0 && blocks[len(blocks)-1].kind != "text":
		return working
	}
	return replied
}

// isAPIError reports whether a line that the runtime wrote in the model's place says that the model could not go on.
func (l *line) isAPIError() bool {
	return l.raw.field("isApiErrorMessage").isTrue() || l.raw.field("error").isSet() ||
		slices.ContainsFunc(l.content.texts(), func(text string) bool { return strings.HasPrefix(text, "API Error") })
}

// ending is empty for a turn that the model brought to its end, since only the reply tells whether that is a question.
// With last, the transcript ends in this turn.
func (t *turn) ending(last bool) run.Ending {
	switch {
	case t.phase == stopped:
		return run.Stopped
	case t.phase == replied && last && slices.ContainsFunc(t.calls, (*call).awaitsAgent):
		return run.Open
	case t.phase == replied:
		return ""
	case slices.ContainsFunc(t.calls, (*call).awaitsPerson):
		return run.Waiting
	case last:
		return run.Open
	}
	return run.Stopped
}

// awaitsAgent reports whether the call started a subagent whose report has yet to wake the main agent.
func (c *call) awaitsAgent() bool { return c.Agent == "" && c.Status == run.Running && c.Command == "" }

func (c *call) awaitsPerson() bool {
	return !c.answered && (c.Name == "ExitPlanMode" || strings.HasSuffix(c.Name, "AskUserQuestion"))
}
