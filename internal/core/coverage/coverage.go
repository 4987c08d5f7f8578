// Package coverage counts what became of each line of a skill's text over many runs. It does no I/O.
package coverage

import (
	"time"
)

// Group is one of the ways in which runs are counted for a line.
type Group string

// The groups. The first four say how a rule ended. The next four count uses, whatever the rule asks: Unseen ones
// may have had the call, and their records do not show it. The last three are made of others.
const (
	Done    Group = "done"
	Skipped Group = "skipped"
	Failed  Group = "failed"
	Unknown Group = "unknown"

	Used   Group = "used"
	Unused Group = "unused"
	Unseen Group = "unseen"
	Errors Group = "errors"

	Due     Group = "due"
	Flagged Group = "flagged"
	Uses    Group = "uses"
)

// Parts returns the groups that g is made of, or g alone.
func (g Group) Parts() []Group {
	switch g {
	case Due:
		return []Group{Skipped, Failed, Done}
	case Flagged:
		return []Group{Skipped, Failed}
	case Uses:
		return []Group{Used, Unused, Unseen}
	}
	return []Group{g}
}

// Run is a run that is counted, with what happened in it.
type Run struct {
	ID   string
	Time time.Time
	// Request is the start of the run's, and Text says what happened.
	Request, Text string
}

// Tally is what became of one line.
type Tally struct {
	Runs map[Group][]Run
	// Times counts the calls that the line names, FailedTimes those that ended in errors, and UnknownTimes those whose end is not known.
	Times, FailedTimes, UnknownTimes int
}

// KnownTimes counts the calls of which it is known how they ended.
func (t Tally) KnownTimes() int { return t.Times - t.UnknownTimes }

// Count returns the number of runs in a group.
func (t Tally) Count(g Group) (n int) {
	for _, part := range g.Parts() {
		n += len(t.Runs[part])
	}
	return n
}

// Report holds the tallies of a skill's lines, by the id of each line's rule. A rule of the skill's own takes the place of
// a derived one with its id.
type Report struct {
	Lines map[string]*Tally
	// Uses are the runs that loaded the skill. Runs counts all that added anything, from Oldest to Newest.
	Uses           []Run
	Runs           int
	Oldest, Newest time.Time
}

// Line returns the tally of a line, which is empty if no run bore on it.
func (r *Report) Line(id string) Tally {
	if r == nil || r.Lines[id] == nil {
		return Tally{}
	}
	return *r.Lines[id]
}

// Add counts a run. Runs come newest first.
func (r *Report) Add(e *Entry) {
	r.Runs++
	if r.Runs == 1 {
		r.Newest, r.Lines = e.Time, map[string]*Tally{}
	}
	r.Oldest = e.Time
	if e.beginsUse {
		r.Uses = append(r.Uses, e.Run)
	}
	for _, n := range e.notes {
		t := r.Lines[n.line]
		if t == nil {
			t = &Tally{Runs: map[Group][]Run{}}
			r.Lines[n.line] = t
		}
		t.Runs[n.group] = append(t.Runs[n.group], Run{e.ID, e.Time, e.Request, n.text})
		t.Times, t.FailedTimes, t.UnknownTimes = t.Times+n.times, t.FailedTimes+n.failed, t.UnknownTimes+n.unknown
	}
}
