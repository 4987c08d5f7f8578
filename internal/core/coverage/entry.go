package coverage

import (
	"fmt"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Entry is what one run adds to a report.
type Entry struct {
	Run
	beginsUse bool
	notes     []note
}

// note puts a run into one of a line's groups, and adds to the line's counts of calls.
type note struct {
	line                   string
	group                  Group
	text                   string
	times, failed, unknown int
}

// EntryOf takes a run's verdict, which was asked for all its lines.
func EntryOf(c triage.Input, v *triage.Verdict) *Entry {
	// The id is cut from the record, and would keep all of that in memory.
	e := &Entry{Run: Run{ID: strings.Clone(c.Run.ID), Time: c.Run.Time, Request: rule.Clip(fmt.Sprintf("%.200s", c.Run.Request))}, beginsUse: v.BeginsUse}
	own := map[string]bool{}
	for i := range v.Outcomes {
		if o := &v.Outcomes[i]; !o.Of.Derived && v.Loaded {
			own[o.Rule] = true
			e.noteOutcome(o.Rule, o)
		}
	}
	if v.Rules != nil && v.Rules.NeededWhen != nil {
		own[derive.NeedID] = true
		if v.NeededByWork {
			e.noteNeed(v, v.Activation != triage.Miss, v.Finding())
		}
	}
	for i := range v.Lines {
		line := &v.Lines[i]
		switch {
		case own[line.ID]:
		case line.ID == derive.NeedID:
			e.noteNeed(v, line.Outcome.Result == cause.Met, triage.Happened(line.Outcome.Action, c.Turn)+".")
		default:
			e.noteOutcome(line.ID, &line.Outcome)
		}
		if line.Usage != nil {
			e.noteUsage(line.ID, line.Usage, c.Turn)
		}
	}
	return e
}

func (e *Entry) note(line string, g Group, text string) {
	e.notes = append(e.notes, note{line: line, group: g, text: text})
}

var groupOf = map[cause.Kind]Group{cause.Kept: Done, cause.Disregarded: Skipped, cause.Failed: Failed, cause.Undecided: Unknown}

func (e *Entry) noteOutcome(line string, o *rule.Outcome) {
	if g := groupOf[o.Result.Kind()]; g != "" {
		e.note(line, g, triage.Account(o)+".")
	}
}

func (e *Entry) noteNeed(v *triage.Verdict, loaded bool, text string) {
	g := Skipped
	switch {
	case v.Activation == triage.Undecided, !v.Loaded && v.Bucket == triage.Unknown:
		g = Unknown
	case loaded:
		g = Done
	}
	e.note(derive.NeedID, g, text)
}

func (e *Entry) noteUsage(line string, u *rule.Usage, turn int) {
	switch {
	case u.Times > 0:
		e.notes = append(e.notes, note{line, Used, triage.Happened(u.First, turn) + ".", u.Times, u.Failed, u.Unknown})
	case u.Partial:
		e.note(line, Unseen, "The record does not show all that the agent did.")
	default:
		e.note(line, Unused, "")
	}
	if u.Failed > 0 {
		e.note(line, Errors, fmt.Sprintf("%d of %d ended in errors, the first when %s.", u.Failed, u.Times-u.Unknown, triage.Happened(u.FirstFailed, turn)))
	}
}
