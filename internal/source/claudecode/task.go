package claudecode

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
)

// notice is news of a background task: a notification, or the result of a call that asked after it.
type notice struct {
	task, call      string
	status, summary string
	exit            *int
	output          string
}

func readPoll(id, task value) notice {
	return notice{
		task:   id.text(),
		status: task.field("status").text(),
		exit:   task.field("exitCode").number(),
		output: cmp.Or(task.field("output").text(), task.field("stdout").text()),
	}
}

// notified takes the notifications in a text, if there are any. A prompt typed while the agent was busy has none.
func (s *session) notified(l *line, text string) {
	for _, part := range strings.Split(text, "<task-notification>")[1:] {
		s.finishTask(l, notice{
			task: element(part, "task-id"), call: element(part, "tool-use-id"),
			status: element(part, "status"), summary: element(part, "summary"),
		})
	}
}

var summaryExit = regexp.MustCompile(`exit code (-?\d{1,10})\)?\s*\z`)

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
		c.ended, c.Output = l.time, ""
	}
	c.Exit = cmp.Or(n.exit, c.Exit)
	if n.output != "" {
		s.keepOutput(c, n.output, l.number)
	}
	c.turn.progress++
}
