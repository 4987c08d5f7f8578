package codex

import (
	"cmp"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/run"
)

// step is one thing in a turn: a compaction, a skill's injection, or else a tool call.
type step struct {
	compacts bool
	load     *run.Injection

	call  run.Call
	start time.Time
	dir   string
	// script is set on a call that was found in a script's source, where it may never have been reached.
	script *script
	// unreached says that the script failed before it came to this call.
	unreached bool
	// answered says that a result was matched to the call, and reported that an event was, which outranks it.
	answered, reported bool
	// text is the whole output, kept only if the call may have read a skill. It is mixed with other calls' if shared.
	text              string
	shared, truncated bool
}

// result is what an output or an event says about a call.
type result struct {
	text   string
	exit   *int
	ms     *int
	status run.Status
	// process is set while the command runs on.
	process string
	// failed says that the tool gave up without an exit code.
	failed bool
}

func (s *step) isCommand() bool {
	switch s.call.Name {
	case execTool, "shell", "shell_command", "local_shell", "container.exec":
		return true
	}
	return false
}

func (s *step) mayReadSkill() bool {
	return strings.Contains(s.call.Command, skillFile) || strings.HasSuffix(s.call.Path, skillFile)
}

// answer takes an output that the model saw. After the first, they are those of polls.
func (s *step) answer(res result, now time.Time) {
	s.truncated = s.truncated || (s.mayReadSkill() && isTruncated(res.text))
	if s.reported {
		return
	}
	if s.answered {
		res.text, res.ms = cmp.Or(s.text, s.call.Output)+res.text, new(int(now.Sub(s.start).Milliseconds()))
	}
	s.answered = true
	s.set(res)
}

// report takes the event of the call's end.
func (s *step) report(res result) {
	s.truncated = s.truncated || (s.mayReadSkill() && isTruncated(res.text))
	res.text, res.ms = cmp.Or(res.text, s.text, s.call.Output), cmp.Or(res.ms, s.call.MS)
	s.reported, s.shared = true, false
	s.set(res)
}

func (s *step) set(res result) {
	s.call.Exit, s.call.MS, s.call.Status = res.exit, res.ms, res.status
	switch {
	case res.failed && !s.isCommand():
		s.call.Exit = new(1)
	case res.exit != nil && *res.exit == -1:
		s.call.Exit, s.call.Status = nil, run.Interrupted
	}
	s.call.SetOutput(res.text)
	if s.mayReadSkill() {
		s.text = res.text
	}
}

// tookPlace reports whether the call is more than a line of a script. With events, every command that ended has one.
func (s *step) tookPlace(withEvents bool) bool {
	switch {
	case s.script == nil || s.reported:
		return true
	case s.unreached:
		return false
	case withEvents && (s.isCommand() || s.call.Name == patchTool):
		return s.call.Exit != nil || s.call.Status != "" || (!s.script.over && s.call.Command != "" && s == s.script.unfinished())
	}
	return true
}

func (s *step) finish(number int, aborted bool) run.Call {
	s.call.I = number
	unanswered := !s.answered && !s.reported && (s.script == nil || !s.script.over)
	if unanswered && aborted && s.isCommand() {
		s.call.Status = run.Interrupted
	}
	return s.call
}
