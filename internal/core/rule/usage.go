package rule

import (
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
)

// Usage is how often what a rule is about was done during a use, whatever the rule asks.
type Usage struct {
	// Times counts the calls. Failed are known to have ended in errors, and of Unknown the record does not show how they ended.
	Times, Failed, Unknown int
	// Partial says that the use may have had more such calls than the record shows.
	Partial bool
	// First and FirstFailed are the first of each.
	First, FirstFailed Event
}

// Usage counts the rule's calls in the use that the turn begins. It is nil for any other turn.
func (r *Rule) Usage(t *Trace, scope Scope) *Usage {
	c := checker{Rule: &Rule{Mode: Require, Calls: r.Calls}, Scope: scope, trace: t, memory: &Memory{}}
	if !c.opensUse() || c.Use.Carried {
		return nil
	}
	u := &Usage{Partial: c.lastGap(c.useStart(), endOf(c.Use.Held), c.useStart()).Call != nil}
	for _, held := range t.turns[c.Use.First : c.Use.Held+1] {
		u.Partial = u.Partial || held.run.Calls == nil
	}
	var last Event
	for e := range c.forward(r.Calls, c.useStart(), endOf(c.Use.Held)) {
		u.Partial = u.Partial || !e.idle() && !e.Sure()
		if e.idle() || !e.Sure() || e.Call == last.Call {
			continue
		}
		u.Times++
		if u.Times == 1 {
			u.First = e
		}
		last = e
		switch result := c.resultOf(e, Event{}); {
		case result.Undecided(), result == cause.Unfinished:
			u.Unknown++
		case result.Kind() == cause.Failed:
			u.Failed++
			if u.Failed == 1 {
				u.FirstFailed = e
			}
		}
	}
	return u
}

// Done returns what the agent is known to have done in a turn that any of the matchers matches.
// Of writes, only those count that leave new text.
func (ms Matchers) Done(t *Trace, turn int, memory *Memory) []Event {
	_, actions := (&Rule{ID: "needed_when", Mode: Starts, Before: ms}).Check(t, Scope{Turn: turn}, memory)
	return slices.DeleteFunc(actions, func(e Event) bool { return !e.edits() })
}

// ReadSkillFile reports whether the agent that made an event's call had read the SKILL.md in a folder of that name before.
func (t *Trace) ReadSkillFile(folder string, before Event) bool {
	if t.skillFiles == nil {
		m, _ := NewMatcher(Read, "SKILL.md")
		t.skillFiles = Matchers{m}
	}
	for _, e := range t.between(t.skillFiles, startOf(0), before.position) {
		if !e.idle() && e.Call.Agent == before.Call.Agent && strings.Contains(slashed(e.subject), folder+"/") {
			return true
		}
	}
	return false
}
