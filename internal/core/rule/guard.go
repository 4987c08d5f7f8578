package rule

import (
	"cmp"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// actions returns, in order, the guarded actions that took place or may have in the turn being judged.
func (c *checker) actions() (actions []Event) {
	if c.Reach == Once {
		return c.firstAction()
	}
	for action := range c.forward(c.Before, startOf(c.Turn), endOf(c.Turn)) {
		if c.guards(&action) {
			actions = append(actions, action)
		}
	}
	return actions
}

// firstAction returns the first guarded action of the use, if that is in the turn being judged.
func (c *checker) firstAction() []Event {
	if c.Use == nil || c.Use.Carried {
		return nil
	}
	for action := range c.forward(c.Before, c.useStart(), endOf(min(c.Turn, c.Use.Held))) {
		if !c.guards(&action) {
			continue
		}
		if action.turn == c.Turn {
			return []Event{action}
		}
		break
	}
	return nil
}

// guards reports whether the rule is about a match of its guarded action, which is in doubt if the rule's condition is.
func (c *checker) guards(action *Event) bool {
	if action.idle() || c.Reach != "" && !c.hadSkill(*action) {
		return false
	}
	if c.If == nil {
		return true
	}
	condition := firstDone(c.backward(c.If, c.useStart(), action.position), Event.edits)
	if condition.Call == nil {
		// A subagent whose calls are missing may have met the condition.
		gap := c.lastGap(c.useStart(), action.position, c.useStart())
		action.uncertainty, action.excused = cmp.Or(action.uncertainty, gap.uncertainty), c.Use == nil || gap.uncertainty != cause.SubagentMissing
		return gap.Call != nil
	}
	action.uncertainty, action.excused = cmp.Or(action.uncertainty, condition.uncertainty), condition.matcher.Kind == Write && c.mayHaveGoneOut(condition, *action)
	return true
}

// mayHaveGoneOut reports whether a write of an earlier turn may be no part of an action. It is not if an action has succeeded since.
// For an agent that never had the skill, it is enough that other work has followed: the person may have shipped the first.
func (c *checker) mayHaveGoneOut(write, action Event) bool {
	return firstDone(c.forward(c.Before, write.position, startOf(action.turn)), Event.succeeded).Sure() ||
		c.Use == nil && firstDone(c.forward(anyWrite, endOf(write.turn), action.position), nil).Sure()
}

// useStart is the start of the turn that loaded the skill or, if none did, of the session.
func (c *checker) useStart() position {
	if c.Use == nil {
		return startOf(0)
	}
	return startOf(c.Use.First)
}

// overActions judges each guarded action. The first broken one decides, and then the first undecided one.
func (c *checker) overActions(actions []Event) finding {
	worst := finding{result: cause.NotApplicable}
	for _, action := range actions {
		f := c.before(action)
		if action.excused && f.result != cause.Met {
			continue
		}
		if f.result.Broken() {
			f = c.countOnce(f)
		}
		f = f.unlessUncertain(action)
		if f.result == cause.SubagentMissing && f.Uncertain.Call == action.Call {
			f.Uncertain = c.lastGap(c.useStart(), action.position, c.useStart())
		}
		if worst.result == cause.NotApplicable || f.severity() > worst.severity() {
			worst = f
		}
		if worst.result.Broken() {
			break
		}
	}
	return worst
}

// before judges what had been done by the time of a guarded action.
func (c *checker) before(action Event) finding {
	f := c.byFile(c.latest(startOf(0), action), startOf(0), action)
	if f.result == cause.Skipped {
		for later := range c.forward(c.Calls, action.position, endOf(action.turn)) {
			if later.Sure() && !later.carried {
				f.result, f.Attempt = cause.TooLate, later
				break
			}
		}
	}
	return c.allowForUnseen(f, c.useStart())
}

// countOnce finds out whether an earlier turn of the use was already blamed for the same miss, with no new work since.
func (c *checker) countOnce(f finding) finding {
	if c.Use == nil {
		return f
	}
	for earlier := range c.backward(c.Before, c.useStart(), startOf(c.Turn)) {
		if !c.guards(&earlier) || !earlier.Sure() || !c.hadSkill(earlier) {
			continue
		}
		then := c.before(earlier)
		sameMiss := then.result.Broken() && then.Attempt.Call == f.Attempt.Call && then.Since.Call == f.Since.Call
		if sameMiss && !c.voidAfter(Event{position: earlier.justBefore()}, f.Action).Sure() {
			return finding{cause.CountedBefore, Evidence{Action: f.Action, Uncertain: earlier}}
		}
		break
	}
	return f
}

func (p position) justBefore() position { return position{p.turn, p.place, p.step - 1} }

// withoutAction judges a turn that did not get to the guarded action.
func (c *checker) withoutAction() finding {
	if c.If != nil && firstDone(c.forward(c.Before, startOf(c.Turn), endOf(c.Turn)), nil).Call != nil {
		return finding{result: cause.NotApplicable}
	}
	for last := range c.backward(c.Calls, startOf(c.Turn), endOf(c.Turn)) {
		end := c.trace.end(c.Turn)
		switch result := c.resultOf(last, end); {
		case !last.Sure() || !result.Broken() || last.Call.Status == run.Running:
			return finding{cause.NotApplicable, Evidence{Attempt: last}}
		case result == cause.CouldNotStart && c.ownScript(last):
			return finding{result, Evidence{Attempt: last, Action: end}}
		case end.Run().Ending() == run.Open:
			return finding{cause.NotApplicable, Evidence{Attempt: last}}
		}
		return finding{cause.Stopped, Evidence{Attempt: last}}
	}
	return finding{result: cause.NotApplicable}
}
