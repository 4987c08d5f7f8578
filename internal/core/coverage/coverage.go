// Package coverage counts what became of each line of a skill's text over many runs. It does no I/O.
package coverage

import (
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/triage"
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

var groupOf = map[cause.Kind]Group{cause.Kept: Done, cause.Disregarded: Skipped, cause.Failed: Failed, cause.Undecided: Unknown}

// Run is a run that is counted, with what happened in it.
type Run struct {
	ID   string
	Time time.Time
	// Request is the start of the run's, and Text says what happened.
	Request, Text string
}

func runOf(c triage.Input, text string) Run {
	return Run{c.Run.ID, c.Run.Time, rule.Clip(fmt.Sprintf("%.200s", c.Run.Request)), text}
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

// Add counts a run's verdict, which was asked for all its lines. Runs come newest first.
func (r *Report) Add(c triage.Input, v *triage.Verdict) {
	r.Runs++
	if r.Runs == 1 {
		r.Newest, r.Lines = c.Run.Time, map[string]*Tally{}
	}
	r.Oldest = c.Run.Time
	if v.BeginsUse {
		r.Uses = append(r.Uses, runOf(c, ""))
	}
	own := map[string]bool{}
	for i := range v.Outcomes {
		if o := &v.Outcomes[i]; !o.Of.Derived && v.Loaded {
			own[o.Rule] = true
			r.addOutcome(c, o.Rule, o)
		}
	}
	if v.Rules != nil && v.Rules.NeededWhen != nil {
		own[derive.NeedID] = true
		if v.NeededByWork {
			r.addNeed(c, v, v.Activation != triage.Miss, v.Finding())
		}
	}
	for i := range v.Lines {
		line := &v.Lines[i]
		switch {
		case own[line.ID]:
		case line.ID == derive.NeedID:
			r.addNeed(c, v, line.Outcome.Result == cause.Met, triage.Happened(line.Outcome.Action, c.Turn)+".")
		default:
			r.addOutcome(c, line.ID, &line.Outcome)
		}
		if line.Usage != nil {
			r.addUsage(c, line.ID, line.Usage)
		}
	}
}

func (r *Report) add(c triage.Input, id string, g Group, text string) *Tally {
	if r.Lines[id] == nil {
		r.Lines[id] = &Tally{Runs: map[Group][]Run{}}
	}
	t := r.Lines[id]
	t.Runs[g] = append(t.Runs[g], runOf(c, text))
	return t
}

func (r *Report) addOutcome(c triage.Input, id string, o *rule.Outcome) {
	if g := groupOf[o.Result.Kind()]; g != "" {
		r.add(c, id, g, triage.Account(o)+".")
	}
}

func (r *Report) addNeed(c triage.Input, v *triage.Verdict, loaded bool, text string) {
	g := Skipped
	switch {
	case v.Activation == triage.Undecided, !v.Loaded && v.Bucket == triage.Unknown:
		g = Unknown
	case loaded:
		g = Done
	}
	r.add(c, derive.NeedID, g, text)
}

func (r *Report) addUsage(c triage.Input, id string, u *rule.Usage) {
	if u.Times == 0 && u.Partial {
		r.add(c, id, Unseen, "The record does not show all that the agent did.")
		return
	}
	if u.Times == 0 {
		r.add(c, id, Unused, "")
		return
	}
	t := r.add(c, id, Used, triage.Happened(u.First, c.Turn)+".")
	t.Times, t.FailedTimes, t.UnknownTimes = t.Times+u.Times, t.FailedTimes+u.Failed, t.UnknownTimes+u.Unknown
	if u.Failed > 0 {
		r.add(c, id, Errors, fmt.Sprintf("%d of %d ended in errors, the first when %s.", u.Failed, u.Times-u.Unknown, triage.Happened(u.FirstFailed, c.Turn)))
	}
}
