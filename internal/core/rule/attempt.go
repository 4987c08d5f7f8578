package rule

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/shell"
	"github.com/skilltriage/skilltriage/internal/core/summary"
)

// maxUnsure is how many attempts that may not have run are looked past for one that did.
const maxUnsure = 32

// latest judges the last attempt after a position and before an action, which may be the end of a turn.
// Where it is not known which attempt was the last, the result stands only if it is the same either way.
func (c *checker) latest(after position, action Event) finding {
	var possible []finding
	sure := finding{cause.Skipped, Evidence{Action: action}}
	for attempt := range c.backward(c.Calls, after, action.position) {
		if attempt.matcher.Kind == Read && !c.informs(attempt, action) || !c.concerns(attempt) {
			continue
		}
		if attempt.uncertainty == cause.MayHaveRun && attempt.IsCommand() && c.summary(attempt) != summary.Unsettled {
			// Its own summary shows that it ran.
			attempt.uncertainty = ""
		}
		f := c.judge(attempt, action)
		if attempt.Gates(action) || attempt.Sure() && !attempt.runningAt(action) {
			sure = f
			break
		}
		possible = append(possible, f)
		if len(possible) == maxUnsure {
			sure.result, sure.Uncertain = cause.MayHaveRun, attempt
			break
		}
	}
	for _, f := range slices.Backward(possible) {
		switch {
		case f.result == cause.Unfinished && f.Attempt.Sure() && sure.result == cause.Met:
		case f.Attempt.Sure(), f.result.Kind() == sure.result.Kind(), f.result.Broken() && sure.result.Broken():
			sure = f
		default:
			sure, sure.result, sure.Uncertain = f, f.Attempt.uncertainty, f.Attempt
		}
	}
	return sure
}

// informs reports whether a read put its text before the agent that has the skill or takes the action.
func (c *checker) informs(read, action Event) bool {
	agent := read.Call.Agent
	return action.Call != nil && action.Call.Agent == agent || c.Use == nil || slices.Contains(c.Use.Agents, agent)
}

// judge says how an attempt stands at the time of an action.
func (c *checker) judge(attempt, action Event) finding {
	f := finding{cause.Met, Evidence{Attempt: attempt, Action: action, Uncertain: attempt}}
	if c.dropped(attempt, action) {
		return finding{cause.Skipped, Evidence{Action: action}}
	}
	if !attempt.Gates(action) {
		f.result = c.resultOf(attempt, action)
	}
	if f.result.Broken() {
		return f
	}
	// Whether the attempt passed no longer matters once it is known to be outdated.
	if void := c.voidAfter(attempt, action); void.Sure() || void.Call != nil && f.result == cause.Met {
		f.result, f.Since = cause.Outdated, void
		return f.unlessUncertain(void)
	}
	return f
}

// dropped reports whether the attempt is the load of a skill that compaction took away before the action.
func (c *checker) dropped(attempt, action Event) bool {
	return attempt.matcher.Kind == Skill && action.Call != nil && action.in.lost(attempt.matcher, action.Call.I)
}

// anyWrite matches a write to any file of the project.
var anyWrite Matchers

func init() {
	m, _ := NewMatcher(Write, "**")
	anyWrite = Matchers{m}
}

// voidAfter returns what voided a pass before an action, or the zero Event. That is a match of Since or, for a rule
// without one, a write that followed once the guarded action had succeeded: a pass covers a repeat, but not new work.
func (c *checker) voidAfter(pass, action Event) Event {
	limit := action.position
	if action.Call == nil && c.Use != nil {
		limit = endOf(min(action.turn, c.Use.Held))
	}
	if c.Since != nil {
		return firstDone(c.forward(c.Since, pass.position, limit), func(e Event) bool { return e.changes() && c.concerns(e) })
	}
	if c.Before == nil || c.Before.has(Write) || !slices.ContainsFunc(c.Calls, func(m Matcher) bool { return !m.kind.lasts }) {
		return Event{}
	}
	// A rule that applies once certain files were written takes only those for new work.
	work := anyWrite
	if c.If != nil && c.If.only(Write) {
		work = c.If
	}
	isWork := func(e Event) bool { return e.Sure() && e.changes() && e.inCheckoutOf(action) }
	if write := firstDone(c.backward(work, endOf(pass.turn), limit), isWork); write.Call != nil && c.followsAction(pass, work) {
		return write
	}
	var possible Event
	for done := range c.forward(c.Before, pass.position, limit) {
		exit := done.Call.Exit
		if done.idle() || done.ExitIsOwn() && exit != nil && *exit != 0 {
			continue
		}
		afterIt := position{done.turn, done.place, math.MaxInt32}
		edit := firstDone(c.backward(work, afterIt, limit), func(e Event) bool { return isWork(e) && e.edits() })
		write := cmp.Or(edit, firstDone(c.backward(work, afterIt, limit), isWork))
		if gap := c.lastGap(afterIt, limit, afterIt); write.Call == nil && gap.Call != nil {
			return gap
		}
		if write.Call == nil || done.Sure() && done.succeeded() {
			return cmp.Or(write, possible)
		}
		if possible.Call == nil {
			possible, possible.uncertainty = write, cause.MayHaveRun
		}
	}
	return possible
}

// followsAction reports whether a pass came after a guarded action had succeeded with no work in between, and so is about
// work that has gone out.
func (c *checker) followsAction(pass Event, work Matchers) bool {
	done := firstDone(c.backward(c.Before, startOf(0), pass.position), Event.succeeded)
	return done.Sure() && firstDone(c.forward(work, done.position, pass.position), Event.changes).Call == nil &&
		c.lastGap(done.position, pass.position, done.position).Call == nil
}

// succeeded reports whether the event's call ended well, as far as its exit code says.
func (e Event) succeeded() bool {
	return e.Call.Status == "" && (e.Call.Exit == nil || *e.Call.Exit == 0)
}

// resultOf says how an attempt went. The rule's regexps come first, then the exit code, then a well-known tool's summary.
func (c *checker) resultOf(attempt, action Event) cause.Cause {
	call := attempt.Call
	switch {
	case call.Status == run.Denied:
		return cause.Blocked
	case c.couldNotStart(attempt):
		return cause.CouldNotStart
	case c.Mode == Step || c.onlyLooks(attempt):
		return cause.Met
	case attempt.runningAt(action), call.Status == run.Running, call.Status != "" && attempt.endsLine():
		return cause.Unfinished
	}
	result := resultByExit(attempt)
	// Output is read only where it can change the result, which keeps the memory of most runs small.
	if result.Broken() && c.PassesIf == nil {
		return result
	}
	fails, unread := c.printed(c.FailsIf, attempt)
	if fails {
		return failure(call)
	}
	if result != cause.Met {
		passes, unreadPass := c.printed(c.PassesIf, attempt)
		switch {
		case passes:
			// The agent chose the view, and the author the words that show a pass in it.
			return cmp.Or(unread, cause.Met)
		case result.Broken():
			return cmp.Or(unreadPass, result)
		}
		result = c.summarized(attempt, result)
	}
	if result == cause.Met && c.FailsIf != nil && attempt.inLine() && attempt.command().View != shell.Whole && attempt.ExitIsOwn() {
		return cause.OutputNotSeen
	}
	if result == cause.Met || unread == cause.TextExpired && !result.Broken() {
		return cmp.Or(unread, result)
	}
	return result
}

// endsLine reports whether nothing follows the event in its line but the filters of its output. If such a line timed out,
// the event had not passed.
func (e Event) endsLine() bool {
	if e.ExitIsOwn() {
		return true
	}
	later := e.in.commands(e.place)[e.step+1:]
	return e.command().View != shell.Whole && !slices.ContainsFunc(later, func(c shell.Command) bool { return !c.OnlyLooks() })
}

// onlyLooks reports whether the attempt is a command with no result worth the name, which therefore only has to run.
func (c *checker) onlyLooks(attempt Event) bool {
	return c.FailsIf == nil && c.PassesIf == nil && attempt.OnlyLooks()
}

// OnlyLooks reports whether the event is a command that only shows something, or a read or write among other commands.
func (e Event) OnlyLooks() bool {
	return e.inLine() && (e.file != nil && !e.ExitIsOwn() || e.file == nil && (e.matcher.looks || e.command().OnlyLooks()))
}

func resultByExit(attempt Event) cause.Cause {
	switch exit := attempt.Call.Exit; {
	case !attempt.ExitIsOwn():
		return cause.ExitMasked
	case exit == nil && attempt.file != nil:
		return cause.Met
	case exit == nil:
		return cause.NoExit
	case *exit == 0:
		return cause.Met
	}
	return cause.CarriedOn
}

// failure names a failure that the output shows.
func failure(call *run.Call) cause.Cause {
	if call.Exit != nil && *call.Exit != 0 {
		return cause.CarriedOn
	}
	return cause.Masked
}

// printed reports whether the attempt's output matches or, if not, why that shows nothing.
func (c *checker) printed(pattern *regexp.Regexp, attempt Event) (matches bool, unread cause.Cause) {
	if pattern == nil {
		return false, ""
	}
	call, there := attempt.Call, !attempt.in.run.TextExpired
	holds := func(topic string, read func() bool) bool {
		return c.memory.Holds(there, read, c.factAbout(attempt, topic, pattern.String())...)
	}
	switch {
	case holds("output", func() bool { return call.Output != "" && pattern.MatchString(call.Output) }):
		return true, ""
	case holds("unseen", func() bool { return !seesAll(pattern, call) }):
		return false, cause.OutputNotSeen
	case !there && !c.tried():
		return false, cause.TextExpired
	}
	return false, ""
}

// summarized settles by a well-known tool's own summary what the exit code leaves open.
func (c *checker) summarized(attempt Event, open cause.Cause) cause.Cause {
	switch c.summary(attempt) {
	case summary.Passed:
		return cause.Met
	case summary.Failed:
		return failure(attempt.Call)
	}
	return open
}

func (c *checker) summary(attempt Event) summary.Result {
	if !attempt.inLine() {
		return summary.Unsettled
	}
	call, line, there := attempt.Call, attempt.in.commands(attempt.place), !attempt.in.run.TextExpired
	said := summary.Unsettled
	switch {
	case !there || call.LacksEnd():
	case call.Output != "":
		said = summary.ReadWithExit(line, attempt.step, call.Output, call.OutputCut, call.Exit)
	case call.Status == "" && attempt.in.recordsOutput() && summary.SilentPass(line, attempt.step):
		said = summary.Passed
	}
	for _, result := range []summary.Result{summary.Passed, summary.Failed} {
		if c.memory.Holds(there, func() bool { return said == result }, c.factAbout(attempt, "summary", fmt.Sprint(attempt.step, result))...) {
			return result
		}
	}
	return summary.Unsettled
}

// recordsOutput tells a call that printed nothing from one whose runtime does not record what calls print.
func (t *turn) recordsOutput() bool {
	return slices.ContainsFunc(t.run.Calls, func(c run.Call) bool { return c.Output != "" })
}

// startError is how shells and interpreters say that there is no such program or script, or that it may not be run.
var startError = regexp.MustCompile(`(?i)command not found|: not found|can't open (?:file|perl script)|cannot find module|module not found|` +
	`(?:^|\s|/)(?:ba|z|da)?sh(?::\d+)?: .*(?:no such file or directory|permission denied)|bad interpreter|is not recognized as`)

// StartError returns the line of the event's output which says that its program could not start, or nothing.
func (e Event) StartError() string {
	if !e.inLine() {
		return ""
	}
	program := shell.BaseName(e.command().Innermost()[0])
	for line := range strings.Lines(e.Call.Output) {
		if namesProgram(line, program) && startError.MatchString(line) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// namesProgram tells "bash: check.sh: not found" from "check.sh: line 3: jq: not found", which a script that did start prints.
func namesProgram(line, program string) bool {
	_, after, found := strings.Cut(line, program)
	return found && !strings.HasPrefix(after, ": line ") && !strings.HasPrefix(line, program+":") &&
		(strings.TrimSpace(after) == "" || strings.ContainsAny(after[:1], `:'"`))
}

func (c *checker) couldNotStart(attempt Event) bool {
	exit := attempt.Call.Exit
	if attempt.ExitIsOwn() && exit != nil {
		if *exit == 0 || *exit == 126 || *exit == 127 {
			return *exit != 0
		}
	}
	said := func() bool { return attempt.StartError() != "" }
	return attempt.file == nil && c.memory.Holds(!attempt.in.run.TextExpired, said, c.factAbout(attempt, "no start", strconv.Itoa(attempt.step))...)
}

func (c *checker) ownScript(attempt Event) bool {
	return c.Use != nil && attempt.RunsScriptOf(c.Skill, c.Use.Dir)
}

// RunsScriptOf reports whether the event runs a script that came with a skill, whose folder may not be known.
func (e Event) RunsScriptOf(skill, dir string) bool {
	if !e.inLine() {
		return false
	}
	script := slashed(e.command().Innermost()[0])
	folder := skill[strings.LastIndexAny(skill, ":/")+1:]
	return strings.Contains(script, "/"+folder+"/") || dir != "" && strings.HasPrefix(script, slashed(dir)) ||
		strings.HasPrefix(strings.TrimPrefix(script, "./"), "scripts/")
}
