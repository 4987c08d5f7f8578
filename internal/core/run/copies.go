package run

import (
	"cmp"
	"maps"
	"slices"
)

// Origin is one of the ways in which a runtime tells of a turn.
type Origin string

// The origins. The empty one is of a record that has no copies from elsewhere.
const (
	FromTranscript Origin = "transcript"
	FromStream     Origin = "stream"
	FromTraces     Origin = "traces"
)

// origins is ordered from the one that records most to the one that records least.
var origins = []Origin{FromTranscript, FromStream, FromTraces}

// NoteTurnID adds an id by which other origins know the turn, unless it is empty or was noted.
func (r *Record) NoteTurnID(origin Origin, id string) {
	if id != "" && len(r.TurnIDs) < MaxListItems && !slices.Contains(r.TurnIDs, id) {
		r.Origin, r.TurnIDs = origin, append(r.TurnIDs, id)
	}
}

// HasTurnIDs reports whether the run can be told to be a copy of another.
func (r *Record) HasTurnIDs() bool { return r.SessionID != "" && r.Origin != "" && len(r.TurnIDs) > 0 }

// CountOnce decides which runs count among those that tell of the same turn, and sets CopyOf on the others. The runs
// that count take over what only the others say of the turn as a whole. The order of the runs makes no difference.
func CountOnce(runs []*Record) {
	for _, group := range sameTurns(runs) {
		slices.SortFunc(group, func(a, b *Record) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
		winner := fullestOrigin(group)
		first := group[slices.IndexFunc(group, func(r *Record) bool { return r.Origin == winner })]
		for _, r := range group {
			r.CopyOf = ""
			if r.Origin != winner {
				r.CopyOf = first.ID
				first.takeOver(r)
			}
		}
	}
}

// sameTurns groups the runs that are linked by their turn ids. One origin may have several runs in a group: a transcript
// has one run for a prompt and all that follows it, where traces have one for each time that the agent wakes.
func sameTurns(runs []*Record) (groups [][]*Record) {
	type key struct{ session, id string }
	holders := map[key][]*Record{}
	for _, r := range runs {
		for _, id := range r.TurnIDs {
			holders[key{r.SessionID, id}] = append(holders[key{r.SessionID, id}], r)
		}
	}
	grouped := make(map[*Record]bool, len(runs))
	for _, start := range runs {
		if grouped[start] {
			continue
		}
		group := []*Record{start}
		grouped[start] = true
		for i := 0; i < len(group); i++ {
			for _, id := range group[i].TurnIDs {
				k := key{start.SessionID, id}
				for _, r := range holders[k] {
					if !grouped[r] {
						group, grouped[r] = append(group, r), true
					}
				}
				delete(holders, k)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// fullestOrigin returns the origin that records most, unless its copy is incomplete and another has more calls.
func fullestOrigin(group []*Record) Origin {
	type extent struct {
		calls      int
		incomplete bool
	}
	extents := map[Origin]extent{}
	for _, r := range group {
		e := extents[r.Origin]
		incomplete := r.Ended == Open || slices.ContainsFunc(r.Calls, func(c Call) bool { return c.CallsMissing })
		extents[r.Origin] = extent{e.calls + len(r.Calls), e.incomplete || incomplete}
	}
	var best Origin
	for _, origin := range origins {
		e, present := extents[origin]
		if present && (best == "" || extents[best].incomplete && e.calls > extents[best].calls) {
			best = origin
		}
	}
	return best
}

// takeOver adds to r the request, attributes and labels that only a lesser copy has. Either copy can mark an eval.
func (r *Record) takeOver(lesser *Record) {
	if r.RequestKey == 0 {
		r.Request, r.RequestKey = lesser.Request, lesser.RequestKey
	}
	if lesser.Source == Eval {
		r.Source = Eval
	}
	attributes := map[string]string{}
	maps.Copy(attributes, lesser.Attributes)
	maps.Copy(attributes, r.Attributes)
	if len(attributes) > len(r.Attributes) && len(attributes) <= MaxAttributes {
		r.Attributes = attributes
	}
	if r.Expected == nil {
		r.Expected = lesser.Expected
	}
	if r.Unwanted == nil {
		r.Unwanted = lesser.Unwanted
	}
	if !r.Reported.All && r.Reported.Skills == nil {
		r.Reported = lesser.Reported
	}
}
