package rule

import (
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// overUse judges a rule with no guarded action by the whole use of the skill.
func (c *checker) overUse() finding {
	if finished := c.trace.firstFinished(c.Use.First, c.Use.Held); c.Reach == Once && finished >= 0 {
		onePass := *c.Use
		onePass.Held, c.Use = finished, &onePass
	}
	from := c.useStart()
	condition := firstDone(c.forward(c.If, from, endOf(c.Use.Held)), Event.edits)
	if c.If != nil && condition.Call == nil {
		return finding{result: cause.NotApplicable}
	}
	switch c.Mode {
	case Forbid:
		return c.banned(condition).unlessUncertain(condition)
	case Starts:
		return c.started()
	}
	return c.owed(max(c.Use.First, condition.turn)).unlessUncertain(condition)
}

func (c *checker) banned(condition Event) finding {
	from := c.useStart()
	if condition.Call != nil {
		from = condition.position
	}
	action := firstDone(c.forward(c.Calls, from, endOf(c.Use.Held)), c.hadSkill)
	if action.Call == nil {
		return finding{result: cause.NotApplicable}
	}
	return finding{cause.Forbidden, Evidence{Action: action}}.unlessUncertain(action)
}

// started is met by any attempt that could start, since an agent often finds its way to a script at the second try.
func (c *checker) started() finding {
	f := finding{result: cause.NotApplicable}
	for attempt := range c.forward(c.Calls, c.useStart(), endOf(c.Use.Last)) {
		end := c.trace.end(attempt.turn)
		switch {
		case attempt.idle():
		case !c.couldNotStart(attempt):
			return finding{cause.Met, Evidence{Attempt: attempt, Action: end}}
		case attempt.turn <= c.Use.Held:
			f = finding{cause.CouldNotStart, Evidence{Attempt: attempt, Action: end}}
		}
	}
	return f
}

// owed judges a check or step that fell due in the given turn. Nothing is missed until the agent has brought a turn to its
// end without it.
func (c *checker) owed(due int) finding {
	replied, unread := c.replied()
	if replied.in != nil {
		return finding{cause.Met, Evidence{Action: replied}}
	}
	end := c.trace.end(c.Use.Last)
	f := c.byFile(c.latest(c.earliestCounted(), end), c.earliestCounted(), end)
	if f.result == cause.Skipped && unread != "" {
		f.result = unread
	}
	if f.result == cause.Skipped && c.trace.turns[c.Turn].run.Calls == nil && !c.Calls.only(Reply) {
		f.result = cause.NoToolCalls
	}
	if !f.result.Broken() {
		f = c.orEarlierPass(f)
	}
	due = max(due, f.Attempt.turn, f.Since.turn)
	finished := c.trace.firstFinished(due, c.Use.Last)
	f.Action = c.trace.end(max(due, finished))
	if !f.result.Broken() || finished >= 0 || f.result == cause.CouldNotStart && c.ownScript(f.Attempt) {
		return c.allowForUnseen(f, c.useStart())
	}
	f.result, f.Action = unfinishedTurns[end.Run().Ending()], end
	return f
}

var unfinishedTurns = map[run.Ending]cause.Cause{run.Open: cause.TurnOpen, run.Stopped: cause.Interrupted, run.Waiting: cause.Waiting}

// earliestCounted is where attempts begin to count for a use. What the agent has read it still knows. What it did before
// the load counts if nothing has changed since, and no earlier use of the skill has claimed it.
func (c *checker) earliestCounted() position {
	start := c.useStart()
	switch {
	case c.Calls.only(Read, Skill):
		return startOf(0)
	case c.Use.Repeated || start.turn == 0:
		return start
	}
	for attempt := range c.backward(c.Calls, startOf(0), start) {
		if firstDone(c.forward(anyWrite, attempt.position, endOf(start.turn)), nil).Call == nil {
			return attempt.justBefore()
		}
		break
	}
	return start
}

// orEarlierPass points at the step, or the turn, that first met the rule. A later run of the check whose result is not known does not reopen it.
func (c *checker) orEarlierPass(f finding) finding {
	if c.Since != nil {
		return f
	}
	first := firstDone(c.forward(c.Calls, c.useStart(), f.Attempt.position), c.hadSkill)
	if f.result == cause.Met && first.Sure() && (c.Mode == Step || first.OnlyLooks() || first.matcher.Kind == Tool) {
		if then := c.judge(first, f.Action); then.result == cause.Met {
			return then
		}
	}
	if f.Attempt.turn <= c.Use.First {
		return f
	}
	for first := range c.forward(c.Calls, c.useStart(), startOf(f.Attempt.turn)) {
		if then := c.latest(c.useStart(), c.trace.end(first.turn)); then.result == cause.Met {
			return then
		}
		break
	}
	return f
}

// maxReplies is how many of a use's turns are searched for a required reply.
const maxReplies = 50

// replied returns the end of the first turn whose reply meets the rule or, if there is none, why that may not be known.
func (c *checker) replied() (end Event, unread cause.Cause) {
	for _, m := range c.Calls {
		for turn := c.Use.First; m.Kind == Reply && turn <= min(c.Use.Last, c.Use.First+maxReplies); turn++ {
			r, question := c.trace.turns[turn].run, []string{"reply", m.Pattern}
			if turn != c.Turn {
				question = append(question, r.ID)
			}
			matches, known := c.memory.Ask(r.Response != nil, func() bool { return m.regexp.MatchString(*r.Response) }, question...)
			switch {
			case matches:
				return c.trace.end(turn), ""
			case !known && r.TextExpired && !c.tried():
				unread = cause.TextExpired
			case !known:
				unread = cause.NoReply
			}
		}
	}
	return Event{}, unread
}
