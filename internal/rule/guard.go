package rule

import (
	"cmp"

	"github.com/skilltriage/skilltriage/internal/cause"
	"github.com/skilltriage/skilltriage/internal/run"
)

// actions returns, in order, the guarded actions that took place or may have in the turn being judged.
func (c *checker) actions() (actions []Event) {
	for action := range c.forward(c.Before, startOf(c.Turn), endOf(c.Turn)) {
		if c.guards(&action) {
			actions = append(actions, action)
		}
	}
	return actions
}

// guards reports whether the rule is about a match of its guarded action, which is in doubt if the rule's condition is.
func (c *checker) guards(action *Event) bool {
	if action.idle() || c.OnlyInUse && !c.hadSkill(*action) {
		return false
	}
	if c.If == nil {
		return true
	}
	condition := firstDone(c.backward(c.If, c.useStart(), action.position), nil)
	action.doubt = cmp.Or(action.doubt, condition.doubt)
	return condition.Call != nil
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
	rank := func(f finding) int {
		switch {
		case f.result.Broken():
			return 3
		case f.result.Undecided():
			return 2
		case f.result == cause.CountedBefore:
			return 1
		}
		return 0
	}
	var worst finding
	for i, action := range actions {
		f := c.before(action)
		if f.result.Broken() {
			f = c.countOnce(f)
		}
		if f = f.doubting(action); i == 0 || rank(f) > rank(worst) {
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
	f := c.latest(startOf(0), action)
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
			return finding{cause.CountedBefore, Evidence{Action: f.Action, Doubt: earlier}}
		}
		break
	}
	return f
}

func (p position) justBefore() position { return position{p.turn, p.place, p.step - 1} }

// withoutAction judges a turn that did not get to the guarded action.
func (c *checker) withoutAction() finding {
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
