package rule

import (
	"slices"
	"sort"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Trace is a session as rules see it. It looks through each turn once for each list of matchers, so judging a turn costs
// no more in a long session than in a short one. It is not safe for concurrent use.
type Trace struct {
	turns []*turn
	// found holds the events of each list of matchers, by its first matcher.
	found map[*Matcher]*matches
	// finished holds the indexes of the turns that the agent brought to an end, among the first endingsRead.
	finished    []int
	endingsRead int
	// gaps are the places where calls are missing from the record.
	gaps []Event
	// skillFiles matches a read of any SKILL.md.
	skillFiles Matchers
}

// matches are the events of the first so many turns.
type matches struct {
	events []Event
	turns  int
}

// Append adds a turn. Its loads are given apart, under the names by which rules know them.
func (t *Trace) Append(r *run.Record, loads []run.Injection) {
	next := &turn{run: r, loads: loads, index: len(t.turns)}
	if next.index > 0 {
		last := t.turns[next.index-1]
		next.callsBefore = last.callsBefore + len(last.run.Calls)
	}
	t.turns = append(t.turns, next)
	if r.StartsMidway {
		t.gaps = append(t.gaps, Event{Call: &run.Call{}, in: next, position: position{next.index, -1, wholeCall}, uncertainty: cause.StartMissing})
	}
	for place := range r.Calls {
		if r.Calls[place].CallsMissing {
			gap := next.event(nil, place, wholeCall)
			gap.uncertainty = cause.SubagentMissing
			t.gaps = append(t.gaps, gap)
		}
	}
}

// Truncate forgets the turns from the one at index n on.
func (t *Trace) Truncate(n int) {
	t.turns, t.gaps = t.turns[:n], t.gaps[:countBefore(t.gaps, startOf(n))]
	t.finished, t.endingsRead = t.finished[:sort.SearchInts(t.finished, n)], min(t.endingsRead, n)
	for _, m := range t.found {
		m.events, m.turns = m.events[:countBefore(m.events, startOf(n))], min(m.turns, n)
	}
}

// between returns, in order, the events of the matchers that lie after one position and before another.
func (t *Trace) between(matchers Matchers, after, before position) []Event {
	if len(matchers) == 0 {
		return nil
	}
	m := t.found[&matchers[0]]
	if m == nil {
		if t.found == nil {
			t.found = map[*Matcher]*matches{}
		}
		m = &matches{}
		t.found[&matchers[0]] = m
	}
	for ; m.turns <= before.turn && m.turns < len(t.turns); m.turns++ {
		m.events = t.turns[m.turns].appendEvents(m.events, matchers)
	}
	return within(m.events, after, before)
}

func within(events []Event, after, before position) []Event {
	after.step++
	from := countBefore(events, after)
	return events[from:max(from, countBefore(events, before))]
}

func countBefore(events []Event, limit position) int {
	n, _ := slices.BinarySearchFunc(events, limit, func(e Event, limit position) int { return e.compare(limit) })
	return n
}

// firstFinished returns the first of the turns from one index to another that the agent brought to an end, or -1.
func (t *Trace) firstFinished(from, to int) int {
	for ; t.endingsRead <= to; t.endingsRead++ {
		if t.turns[t.endingsRead].run.Ending() == run.Finished {
			t.finished = append(t.finished, t.endingsRead)
		}
	}
	if i := sort.SearchInts(t.finished, from); i < len(t.finished) && t.finished[i] <= to {
		return t.finished[i]
	}
	return -1
}

// end returns the event that stands for the end of a turn.
func (t *Trace) end(turn int) Event { return Event{in: t.turns[turn], position: endOf(turn)} }

// MayMatch reports whether any of the matchers matches, or may match, a call of the turn.
func (t *Trace) MayMatch(matchers Matchers, turn int) bool {
	return len(t.turns[turn].appendEvents(nil, matchers)) > 0
}

// Matches reports whether the matcher matches, or may match, any call or reply of any turn.
func (t *Trace) Matches(m Matcher) bool {
	return slices.ContainsFunc(t.turns, func(turn *turn) bool {
		reply := turn.run.Response
		return m.Kind == Reply && reply != nil && m.regexp.MatchString(*reply) || t.MayMatch(Matchers{m}, turn.index)
	})
}
