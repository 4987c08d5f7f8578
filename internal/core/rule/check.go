package rule

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/skilltriage/skilltriage/internal/core/cause"
)

// Scope is the turn being judged, and the skill's part in it.
type Scope struct {
	Turn  int
	Skill string
	// Use is nil if the skill was not loaded.
	Use *Use
}

// Use is the part of a session over which one load of a skill applies.
type Use struct {
	// First is the turn of the load, and Held the last one in which the agent had the text. What it does up to Last,
	// the turn before the next load, still counts in its favour.
	First, Held, Last int
	// After is the number of the call that brought the text, or nil if it was there from the start of First.
	After *int
	// Agents are those that had the text.
	Agents []string
	// Dir is the skill's folder, if that is known.
	Dir string
	// Carried says that the load itself lies before First, and Repeated that the session had an earlier use.
	Carried, Repeated bool
}

// Outcome is how a rule ended, with the events that decided it.
type Outcome struct {
	// Rule is the id of the rule Of.
	Rule   string
	Of     *Rule
	Result cause.Cause
	// Turn is the turn that was judged. The evidence may lie in others.
	Turn int
	Evidence
	// Remembered says that the result is that of an earlier form of the rule, since the text has expired.
	Remembered bool
	// Elsewhere says that the rule is settled on another run of the use.
	Elsewhere bool
}

// Evidence is the events on which an outcome rests. One that did not take place has no Call.
type Evidence struct {
	// Attempt is the check or step, and Since what voided it.
	Attempt, Since Event
	// Action is the guarded or forbidden action or, with no Call, the end of the turn by which the rule was due.
	Action Event
	// Uncertain is what leaves the result open, or the earlier action at which a miss was counted.
	Uncertain Event
	// Wrapper is a script that may have run a check which seems skipped.
	Wrapper Event
}

// Unsure returns the event that leaves the result open, unless that is the attempt or the action itself.
func (o *Outcome) Unsure() Event {
	if !o.Result.Undecided() || o.Uncertain.Call == o.Attempt.Call || o.Uncertain.Call == o.Action.Call || o.Uncertain.uncertainty == cause.StartMissing {
		return Event{}
	}
	return o.Uncertain
}

// finding is a result with its evidence.
type finding struct {
	result cause.Cause
	Evidence
}

// severity orders findings, of which the worst decides.
func (f finding) severity() int {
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

// Ended returns the rule's outcome for a result that rests on no call.
func (r *Rule) Ended(result cause.Cause) Outcome { return Outcome{Rule: r.ID, Of: r, Result: result} }

// Check says how the rule ended, and which guarded actions are known to have taken place in the turn being judged.
// Whether the rule is in force is for the caller to know.
func (r *Rule) Check(t *Trace, scope Scope, memory *Memory) (Outcome, []Event) {
	c := checker{Rule: r, Scope: scope, trace: t, memory: memory}
	actions := c.actions()
	f := c.check(actions)
	blind := Blind(t.turns[scope.Turn].run.Calls) && (r.Calls.has(Command, Regex) || r.Before.has(Command, Regex))
	if blind && (f.result == cause.Skipped || f.result == cause.NotApplicable && (r.Before != nil || c.opensUse())) {
		f.result = cause.NoToolCalls
	}
	o := Outcome{Rule: r.ID, Of: r, Result: f.result, Turn: scope.Turn, Evidence: f.Evidence, Elsewhere: r.Before == nil && !c.opensUse()}
	if r.ReadsText() {
		c.remember(&o)
	}
	return o, slices.DeleteFunc(actions, func(e Event) bool { return !e.Sure() || e.excused })
}

// checker checks one rule for one turn.
type checker struct {
	*Rule
	Scope
	trace  *Trace
	memory *Memory
	// unanswered says that the rule asked something of an expired text that is not remembered.
	unanswered bool
	// file is a written file's path while that is judged apart from the others.
	file string
}

func (c *checker) opensUse() bool { return c.Use != nil && c.Use.First == c.Turn }

func (c *checker) check(actions []Event) finding {
	noCalls := c.trace.turns[c.Turn].run.Calls == nil
	switch {
	case c.Before == nil && (!c.opensUse() || c.Use.Carried && (c.Mode != Forbid || c.Reach == Once)):
		return finding{result: cause.NotApplicable}
	case noCalls && !c.Calls.has(Reply):
		return finding{result: cause.NoToolCalls}
	case c.Before == nil:
		return c.overUse()
	case !c.Demands():
		return finding{result: cause.NotApplicable}
	case len(actions) == 0:
		return c.withoutAction()
	}
	return c.overActions(actions)
}

// forward yields, from the first on, the events between two positions that took place or may have.
func (c *checker) forward(matchers Matchers, after, before position) iter.Seq[Event] {
	return c.recalled(slices.All(c.trace.between(matchers, after, before)))
}

// backward is forward from the last on.
func (c *checker) backward(matchers Matchers, after, before position) iter.Seq[Event] {
	return c.recalled(slices.Backward(c.trace.between(matchers, after, before)))
}

// recalled notes in the memory what each event's text showed, and goes by the memory once the text has expired.
func (c *checker) recalled(events iter.Seq2[int, Event]) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for _, e := range events {
			fits := !e.readsExpiringText() || c.recall(&e)
			if fits && !yield(e) {
				return
			}
		}
	}
}

func (c *checker) recall(e *Event) (fits bool) {
	fact := c.factAbout(*e, "fits", Matchers{*e.matcher}.Describe().String()+e.subject)
	if !e.unread {
		c.memory.Learn(append(fact, string(e.textUncertainty))...)
		return true
	}
	for _, uncertainty := range []cause.Cause{"", cause.NoInput, cause.OutputNotSeen} {
		if c.memory.Recall(append(fact, string(uncertainty))...) {
			e.uncertainty = cmp.Or(e.uncertainty, uncertainty)
			return true
		}
	}
	e.uncertainty = cmp.Or(e.uncertainty, cause.TextExpired)
	return !c.tried()
}

// factAbout words a fact about an event's call. The run is named only if it is not the one being judged,
// so that many runs share their facts, which then compress well.
func (c *checker) factAbout(e Event, topic, detail string) []string {
	other := ""
	if e.turn != c.Turn {
		other = e.in.run.ID
	}
	return []string{topic, detail, other, strconv.Itoa(e.Call.I)}
}

// tried reports whether this very rule was checked while the text was there. Only matches are remembered,
// so then what is not remembered did not match.
func (c *checker) tried() bool {
	tried := c.memory.Implied || c.memory.Recall("tried", c.Describe().String())
	c.unanswered = c.unanswered || !tried
	return tried
}

// remember keeps a failure from being cleared by a rule that is edited after its evidence has expired.
func (c *checker) remember(o *Outcome) {
	if !c.unanswered {
		c.memory.Learn("tried", c.Describe().String())
	}
	if o.Result.Broken() {
		c.memory.Learn("broken", c.ID, string(o.Result))
	}
	if !c.unanswered || !o.Result.Undecided() {
		return
	}
	for _, result := range cause.OfRules() {
		if result.Broken() && c.memory.Recall("broken", c.ID, string(result)) {
			o.Result, o.Remembered = result, true
		}
	}
}

// firstDone returns the first of the events in which something was done and that counts: a sure one if there is any.
func firstDone(events iter.Seq[Event], counts func(Event) bool) (first Event) {
	for e := range events {
		switch {
		case e.idle() || counts != nil && !counts(e):
		case e.Sure():
			return e
		case first.Call == nil:
			first = e
		}
	}
	return first
}

// hadSkill reports whether the agent that made the event's call had been given the skill by then.
func (c *checker) hadSkill(e Event) bool {
	u := c.Use
	return u != nil && slices.Contains(u.Agents, e.Call.Agent) && (e.turn > u.First || u.After == nil || e.Call.I > *u.After)
}

// unlessUncertain turns a failure that rests on an event which may not have taken place into an open question.
func (f finding) unlessUncertain(e Event) finding {
	if f.result.Broken() && e.uncertainty != "" {
		f.result, f.Uncertain = e.uncertainty, e
	}
	return f
}
