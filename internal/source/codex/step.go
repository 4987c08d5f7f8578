package codex

import (
	"cmp"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// step is one thing in a turn: a compaction, a skill's injection, or else a tool call.
type step struct {
	compacts bool
	load     *run.Injection

	call  run.Call
	start time.Time
	dir   string
	// number is the call's place among the thread's. If it was detached, which is left running, then outlasted is
	// that of the last call to begin before it ended.
	number, outlasted int
	detached          bool
	// stopped says that the model typed Ctrl-C at the command.
	stopped bool
	// script is set on a call that was found in a script's source, where it may never have been reached.
	script *script
	// unreached says that the script failed before it came to this call.
	unreached bool
	// answered says that a result was matched to the call, and reported that an event was, which outranks it.
	answered, reported bool
	// answeredAt is when the model got the first result.
	answeredAt time.Time
	// printedAll says that the event had the command's output, which some versions leave out of it.
	printedAll bool
	// seen has the output as the model got it, and seenAll says that this went up to the exit with nothing left out.
	seen    run.Call
	seenAll bool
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
	// failed says that the tool gave up without an exit code, and unstarted that it did so before it ran anything.
	failed, unstarted bool
}

func (s *step) isCommand() bool {
	switch s.call.Name {
	case execTool, "shell", "shell_command", "local_shell", "container.exec":
		return true
	}
	return false
}

func (s *step) mayReadSkill() bool {
	return strings.Contains(s.call.Command, skillfile.Name) || strings.HasSuffix(s.call.Path, skillfile.Name)
}

// answer takes an output that the model saw. After the first, they are those of polls.
func (s *step) answer(res result, now time.Time) {
	s.truncated = s.truncated || (s.mayReadSkill() && isTruncated(res.text))
	if !s.printedAll {
		s.print(res.text)
	}
	if s.script == nil {
		addOutput(&s.seen, res.text)
		s.seenAll = res.exit != nil && (!s.seen.OutputCut || s.seen.FailuresKept)
	}
	if s.answered {
		res.ms = new(int(now.Sub(s.start).Milliseconds()))
	} else {
		s.answeredAt = now
	}
	s.answered = true
	if !s.reported {
		s.end(res)
	}
}

// report takes the event of the call's end.
func (s *step) report(res result) {
	s.truncated = s.truncated || (s.mayReadSkill() && isTruncated(res.text))
	if res.text != "" {
		// The event of a command that was left running can lack what it printed first.
		first, _, _ := strings.Cut(strings.TrimSpace(s.seen.Output), "\n")
		if s.seen.OutputCut || strings.Contains(res.text, first) {
			s.call.Output, s.call.OutputCut, s.call.FailuresKept, s.text = "", false, false, ""
		}
		s.shared, s.printedAll = false, true
		s.print(res.text)
	}
	s.reported, res.ms = true, cmp.Or(res.ms, s.call.MS)
	s.end(res)
}

func (s *step) print(text string) {
	addOutput(&s.call, text)
	if s.mayReadSkill() {
		s.text += text
	}
}

func addOutput(call *run.Call, text string) {
	if isTruncated(text) {
		call.OutputCut, call.FailuresKept = true, false
	}
	call.SetOutput(call.Output + text)
}

func (s *step) end(res result) {
	s.call.Exit, s.call.MS, s.call.Status = res.exit, res.ms, res.status
	switch {
	case res.failed && !s.isCommand():
		s.call.Exit = new(1)
	case res.unstarted:
		s.call.Status = run.Denied
	case res.exit != nil && (*res.exit == -1 || *res.exit != 0 && s.stopped):
		s.call.Exit, s.call.Status = nil, run.Interrupted
	case res.exit == nil && res.status == "" && s.saysIfItFails():
		s.call.Exit = new(0)
	}
}

// saysIfItFails reports whether the tool is one of Codex's own, whose answer is a success unless it is a known error.
func (s *step) saysIfItFails() bool {
	switch s.call.Name {
	case "update_plan", "view_image", "request_user_input", "wait_agent", "close_agent":
		return true
	}
	return s.delegates()
}

// delegates reports whether the call sets a subagent to work, whose calls are in runs of its own.
func (s *step) delegates() bool {
	return s.call.Name == spawnTool || s.call.Name == "send_input" || s.call.Name == "followup_task"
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
	if s.seenAll && s.seen.Output != "" {
		s.call.Output, s.call.OutputCut, s.call.FailuresKept = s.seen.Output, s.seen.OutputCut, s.seen.FailuresKept
	}
	// A script need not print what its calls returned.
	if s.script != nil && !s.reported && (!s.answered || s.shared) {
		s.call.OutputCut = true
	}
	s.call.CallsMissing = s.delegates() && s.call.Status != run.Denied && (s.call.Exit == nil || *s.call.Exit == 0)
	return s.call
}
