package rule

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/shell"
)

// Actions returns, in order, the guarded actions that took place in the run being judged.
func (r *Rule) Actions(t *Trace) []Event { return t.own.done(r.Before) }

// Ended returns the rule's outcome for a result that rests on no call.
func (r *Rule) Ended(result Result) Outcome { return Outcome{Rule: r.ID, Of: r, Result: result} }

// Check says how the rule ended in the run being judged, given its Actions there.
// Whether the rule is in force is for the caller to know.
func (r *Rule) Check(t *Trace, actions []Event, memory *Memory) Outcome {
	c := checker{Rule: r, trace: t, memory: memory}
	result, evidence := c.check(actions)
	if (result == Skipped || result == NotApplicable) && Blind(t.own.run.Calls) && slices.Concat(r.Require, r.Before, r.Forbid).has(Command, Regex) {
		result = NoToolCalls
	}
	return Outcome{
		Rule: r.ID, Of: r, Result: result, Evidence: evidence,
		Attempt: evidence.Attempt.Number(), Action: evidence.Action.Number(), Since: evidence.Since.Number(),
	}
}

// checker checks one rule against one trace.
type checker struct {
	*Rule
	trace  *Trace
	memory *Memory
	// attempts and voids are the matches of Require and Since, as far back as they matter.
	attempts, voids []Event
}

func (c *checker) check(actions []Event) (Result, Evidence) {
	own := &c.trace.own
	switch {
	case c.Require != nil && c.Before == nil:
		return c.atEnd()
	case own.run.Calls == nil:
		return NoToolCalls, Evidence{}
	case c.Forbid != nil:
		if done := own.done(c.Forbid); len(done) > 0 {
			return Forbidden, Evidence{Action: done[0]}
		}
		return NotApplicable, Evidence{}
	case len(actions) == 0:
		return c.withoutAction()
	}
	c.attempts = own.find(c.Require)
	result, evidence := c.before(actions[0])
	for _, action := range actions[1:] {
		if result.Broken() {
			break
		}
		if next, nextEvidence := c.before(action); next.Broken() || next.Undecided() && !result.Undecided() {
			result, evidence = next, nextEvidence
		}
	}
	return result, evidence
}

func (c *checker) withoutAction() (Result, Evidence) {
	attempts := c.trace.own.find(c.Require)
	if len(attempts) == 0 {
		return NotApplicable, Evidence{}
	}
	last := attempts[len(attempts)-1]
	if c.resultOf(last).Broken() && last.Call.Status != run.Running {
		return Stopped, Evidence{Attempt: last}
	}
	return NotApplicable, Evidence{Attempt: last}
}

// atEnd checks a rule for which the end of the run stands in for the guarded action.
func (c *checker) atEnd() (Result, Evidence) {
	replied, replyKnown := c.replied()
	if replied {
		return Met, Evidence{}
	}
	own := &c.trace.own
	result, evidence := Skipped, Evidence{}
	if slices.ContainsFunc(c.Require, func(m Matcher) bool { return m.Kind != Reply }) {
		if own.run.Calls == nil {
			return NoToolCalls, Evidence{}
		}
		c.attempts = own.find(c.Require)
		result, evidence = c.before(Event{})
	}
	if result == Skipped && !replyKnown {
		result = NoReply
	}
	return result, evidence
}

// replied reports whether the reply meets the rule, and whether that is known.
func (c *checker) replied() (matched, known bool) {
	reply := c.trace.own.run.Response
	known = true
	for _, m := range c.Require {
		if m.Kind != Reply || matched {
			continue
		}
		if reply == nil && !c.trace.own.run.TextExpired {
			return false, false
		}
		yes, answered := c.memory.Ask(reply != nil, func() bool { return m.regexp.MatchString(*reply) }, "reply", m.Pattern)
		matched, known = yes, known && answered
	}
	return matched, known
}

// before judges the latest attempt before an action. The zero Event is the end of the run.
func (c *checker) before(action Event) (Result, Evidence) {
	evidence := Evidence{Action: action}
	if countBefore(c.attempts, action) == 0 {
		c.lookBack()
	}
	n := countBefore(c.attempts, action)
	if n == 0 {
		if later := slices.IndexFunc(c.attempts, func(e Event) bool { return e.compare(action) > 0 }); later >= 0 {
			evidence.Attempt = c.attempts[later]
			return TooLate, evidence
		}
		return Skipped, evidence
	}
	evidence.Attempt = c.attempts[n-1]
	if !evidence.Attempt.gates(action) {
		if result := c.resultOf(evidence.Attempt); result != Met {
			return result, evidence
		}
	}
	if evidence.Since = c.voided(evidence.Attempt, action); evidence.Since.Call != nil {
		return Outdated, evidence
	}
	return Met, evidence
}

// lookBack adds the attempts of the last earlier turn that has any.
func (c *checker) lookBack() {
	for i := len(c.trace.earlier) - 1; i >= 0; i-- {
		if attempts := c.trace.earlier[i].find(c.Require); len(attempts) > 0 {
			c.attempts = append(attempts, c.attempts...)
			return
		}
	}
}

// voided returns the first match of Since between a pass and an action, or the zero Event.
// Passes are asked about in order, so the matches are looked for once, from the first pass on.
func (c *checker) voided(pass, action Event) Event {
	if c.voids == nil {
		c.voids = pass.turn.findFrom(c.Since, pass.place)
		for ago := pass.turn.ago - 1; ago >= 0; ago-- {
			c.voids = append(c.voids, c.trace.turnAgo(ago).find(c.Since)...)
		}
		c.voids = append([]Event{}, slices.DeleteFunc(c.voids, Event.idle)...)
	}
	for _, void := range c.voids[countBefore(c.voids, pass):countBefore(c.voids, action)] {
		if void.compare(pass) > 0 {
			return void
		}
	}
	return Event{}
}

// countBefore returns how many of the ordered events come before limit, which as the zero Event is after them all.
func countBefore(events []Event, limit Event) int {
	if limit.Call == nil {
		return len(events)
	}
	n, _ := slices.BinarySearchFunc(events, limit, Event.compare)
	return n
}

// gates reports whether the action is in the attempt's own line, and runs only if the attempt passed.
func (e Event) gates(action Event) bool {
	return e.Call == action.Call && e.inLine() && e.turn.commands(e.place)[e.step].Gates(action.step)
}

// exitIsOwn reports whether the call's exit code, which was recorded or not, speaks for the event.
func (e Event) exitIsOwn() bool {
	if !e.inLine() {
		return true
	}
	exit := e.turn.commands(e.place)[e.step].Exit
	return exit == shell.Own || exit == shell.IfZero && (e.Call.Exit == nil || *e.Call.Exit == 0)
}

// resultOf says how an attempt went. Its output outranks its exit code.
func (c *checker) resultOf(attempt Event) Result {
	call := attempt.Call
	switch call.Status {
	case run.Denied:
		return Blocked
	case run.Timeout, run.Interrupted, run.Running:
		return Unfinished
	}
	byExit := resultByExit(attempt)
	// Output is read only where it can change the result, which keeps the memory of most runs empty.
	if byExit.Broken() && c.PassesIf == nil {
		return byExit
	}
	switch fails := c.printed(c.FailsIf, attempt); {
	case fails && byExit.Broken():
		return byExit
	case fails && call.Exit != nil && *call.Exit != 0:
		return CarriedOn
	case fails:
		return Masked
	case byExit != Met && c.printed(c.PassesIf, attempt):
		return Met
	}
	return byExit
}

func resultByExit(attempt Event) Result {
	switch exit := attempt.Call.Exit; {
	case !attempt.exitIsOwn():
		return ExitMasked
	case exit == nil:
		return NoExit
	case *exit == 0:
		return Met
	case *exit == 126 || *exit == 127:
		return CouldNotStart
	}
	return CarriedOn
}

// printed reports whether the attempt's output matches, or did while it was kept.
func (c *checker) printed(pattern *regexp.Regexp, attempt Event) bool {
	if pattern == nil {
		return false
	}
	expired := attempt.turn.run.TextExpired
	if !expired && (attempt.Call.Output == "" || !pattern.MatchString(attempt.Call.Output)) {
		return false
	}
	fact := []string{"output", pattern.String(), attempt.EarlierRun, strconv.Itoa(attempt.Call.I)}
	if expired {
		return c.memory.Recall(fact...)
	}
	c.memory.Learn(fact...)
	return true
}
