package views

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// evidence is what calls mean to the leading verdict's rules, in whichever turn they were made.
type evidence struct {
	byCall map[*run.Call][]callMark
	// byTurn holds the marked calls of other turns. A turn is there also if only its end counts.
	byTurn map[int][]*run.Call
}

var attemptRoles = map[rule.Mode]string{rule.Require: "check", rule.Step: "step", rule.Starts: "script"}

func (r RunView) callMarks() evidence {
	found := evidence{map[*run.Call][]callMark{}, map[int][]*run.Call{}}
	if r.Lead == nil {
		return found
	}
	note := func(e rule.Event, text string, tone Tone) {
		if e.Call == nil || e.Call.Name+e.Call.Command+e.Call.Path == "" {
			return
		}
		if e.Turn() != r.Turn && found.byCall[e.Call] == nil {
			found.byTurn[e.Turn()] = append(found.byTurn[e.Turn()], e.Call)
		}
		found.byCall[e.Call] = append(found.byCall[e.Call], callMark{Link{Text: text}, tone})
	}
	for _, o := range r.Lead.Outcomes {
		action := "guarded action"
		if o.Of.Mode == rule.Forbid {
			action = "forbidden"
		}
		note(o.Attempt, attemptRoles[o.Of.Mode]+": "+o.Rule, resultTone(o.Result))
		note(o.Since, "voids the check: "+o.Rule, ToneWarn)
		note(o.Action, action+": "+o.Rule, resultTone(o.Result))
		note(o.Unsure(), "leaves open: "+o.Rule, ToneWarn)
		note(o.Wrapper, "may wrap the check: "+o.Rule, ToneWarn)
		if o.Result == cause.CountedBefore {
			note(o.Uncertain, "counted here: "+o.Rule, ToneBad)
		}
	}
	if need := r.Lead.NeededAt(); r.Lead.Rule == "" || !r.Lead.Loaded {
		note(need, "needed the skill", bucketTone(r.Lead.Bucket))
	}
	if turn := r.Lead.SettledIn(); turn != r.Turn && found.byTurn[turn] == nil {
		found.byTurn[turn] = nil
	}
	return found
}

// rowsOfTurns returns a heading and the marked calls for each of the wanted turns that has evidence.
func (r RunView) rowsOfTurns(found evidence, wanted func(turn int) bool) (rows []timelineRow) {
	for _, turn := range slices.Sorted(maps.Keys(found.byTurn)) {
		if !wanted(turn) {
			continue
		}
		when := "later"
		if turn < r.Turn {
			when = "earlier"
		}
		heading := Link{fmt.Sprintf("Turn %d, %s in the session", turn+1, when), r.turnURL(turn)}
		rows = append(rows, timelineRow{event: callMark{heading, ToneAccent}, eventNote: turnTitle(r.Turns()[turn])})
		for _, call := range slices.SortedFunc(slices.Values(found.byTurn[turn]), func(a, b *run.Call) int { return cmp.Compare(a.I, b.I) }) {
			rows = append(rows, timelineRow{call: call, marks: found.byCall[call], turnURL: r.turnURL(turn)})
		}
	}
	if rows != nil && wanted(r.Turn-1) {
		rows = append(rows, timelineRow{event: callMark{Link{Text: "This turn"}, ToneAccent}})
	}
	return rows
}
