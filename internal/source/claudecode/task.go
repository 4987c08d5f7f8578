package claudecode

import (
	"cmp"
	"iter"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/source"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// notice is news of a background task: a notification, or the result of a call that asked after it.
type notice struct {
	task, call      string
	status, summary string
	exit            *int
	output          string
	// printed says that output is all that the task printed, even if that is nothing.
	printed bool
	// agentCalls is how many calls a subagent made, if that is said.
	agentCalls *int
}

func readPoll(id, task value) notice {
	return notice{
		task:   id.text(),
		status: task.field("status").text(),
		exit:   task.field("exitCode").number(),
		output: cmp.Or(task.field("output").text(), task.field("stdout").text()+task.field("stderr").text()),
		// BashOutput returns only what is new since it was last called.
		printed: task.field("output").is('"'),
	}
}

// notified takes the notifications in a text, if there are any. A prompt typed while the agent was busy has none.
func (s *session) notified(l *line, text string) {
	for _, part := range strings.Split(text, "<task-notification>")[1:] {
		s.finishTask(l, notice{
			task: source.Element(part, "task-id"), call: source.Element(part, "tool-use-id"),
			status: source.Element(part, "status"), summary: source.Element(part, "summary"),
			output: source.Element(part, "result"), printed: strings.Contains(part, "<result>"),
			agentCalls: value(source.Element(source.Element(part, "usage"), "tool_uses")).number(),
		})
	}
}

var (
	summaryExit    = regexp.MustCompile(`exit code (-?\d{1,10})\)?\s*\z`)
	taskOutputFile = regexp.MustCompile(`[/\\]tasks[/\\]([\w-]+)\.output\b`)
)

// taskOfFile returns the background task whose output file a path or a command names, if any.
func taskOfFile(text string) string {
	if !strings.Contains(text, ".output") {
		return ""
	}
	if m := taskOutputFile.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// takePoll takes what a call did to a background task, or read of its output file once it had ended.
func (s *session) takePoll(l *line, c *call) {
	task := s.tasks[c.polls]
	switch {
	case task == nil || c.failed:
	case c.Name == "TaskStop" || c.Name == "KillShell" || c.Name == "KillBash":
		s.finishTask(l, notice{task: c.polls, status: "killed"})
	case c.Name == "Read" && task.Command != "" && task.Status != run.Running && task.OutputCut && c.shown.isWhole(c.windowed):
		s.finishTask(l, notice{task: c.polls, output: c.shown.file(), printed: true})
	}
}

// finishTask gives a call that went to the background its outcome, also when its run is over.
func (s *session) finishTask(l *line, n notice) {
	c := cmp.Or(s.tasks[n.task], s.calls[n.call])
	if c == nil || c.task == "" && c.Status != run.Running {
		return
	}
	if m := summaryExit.FindStringSubmatch(n.summary); m != nil {
		n.exit = value(m[1]).number()
	}
	if c.Status == run.Running {
		switch n.status {
		case "completed":
			c.Status, c.Exit = "", new(0)
		case "failed":
			c.Status, c.failed = "", true
		case "killed", "stopped":
			c.Status = run.Interrupted
		default:
			return
		}
		// The output so far only said that the task had started.
		c.ended, c.endedIn, c.endedAfter = l.time, s.turn, s.declared
		c.Output, c.OutputCut, c.FailuresKept = "", true, false
	}
	c.Exit, c.delegation.calls = cmp.Or(n.exit, c.Exit), cmp.Or(c.delegation.calls, n.agentCalls)
	if n.output != "" || n.printed {
		s.keepOutput(c, n.output, "", l.number)
		if !n.printed {
			c.OutputCut, c.FailuresKept = true, false
		}
	}
	c.turn.progress++
}

// overlaps counts the later calls that began before a background call ended. Its own polls count only where they
// stand before another such call, so that the number is always a distance in the record.
func (c *call) overlaps(later iter.Seq[*call]) (n int) {
	distance := 0
	for other := range later {
		distance++
		sameAgent := other.Agent == c.Agent
		switch {
		case sameAgent && other.number > c.endedAfter:
			return n
		case other.polls != "" && other.polls == c.task:
		case sameAgent || other.started.Before(c.ended):
			n = distance
		}
	}
	return n
}
