package coverage

import (
	"cmp"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/rule"
)

// fewest is how many uses or calls it takes for a share of them to say anything.
const fewest = 3

// Highlight is a line that deserves a look: Count of Of runs, uses or calls fell into the Group.
type Highlight struct {
	Item      Item
	Group     Group
	Count, Of int
}

// Highlights returns the lines that most often went wrong or unheeded, the worst first. Of lines that name the same thing, one is taken.
func Highlights(t Text, r *Report) []Highlight {
	var all []Highlight
	for _, item := range t.Items {
		if found := highlightsOf(item, r.Line(item.ID)); found != nil && !item.Off {
			all = append(all, slices.MaxFunc(found, func(a, b Highlight) int { return cmp.Compare(a.Count, b.Count) }))
		}
	}
	slices.SortStableFunc(all, func(a, b Highlight) int { return cmp.Compare(b.Count, a.Count) })
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(h Highlight) bool {
		subject := h.Item.Subject().Describe().String()
		repeated := seen[subject]
		seen[subject] = true
		return repeated
	})
}

// highlightsOf blames only by an item that is in force. Of any other it gives plain counts.
func highlightsOf(item Item, t Tally) (found []Highlight) {
	for _, g := range []Group{Skipped, Failed} {
		if n := t.Count(g); n > 0 && item.InForce {
			found = append(found, Highlight{item, g, n, t.Count(Due)})
		}
	}
	if item.Rule == nil || item.Rule.Mode == rule.Forbid {
		return found
	}
	if known := t.KnownTimes(); t.FailedTimes >= fewest && 3*t.FailedTimes >= known {
		found = append(found, Highlight{item, Errors, t.FailedTimes, known})
	}
	// What is asked for only before some action, or after some edit, is rightly left out of most uses.
	always := item.Checkable() && item.Rule.Demands() && item.Rule.Before == nil && (item.Rule.If == nil || item.Subject()[0].Kind == rule.Read)
	if uses := t.Count(Uses); always && uses >= fewest && 2*t.Count(Unused) > uses {
		found = append(found, Highlight{item, Unused, t.Count(Unused), uses})
	}
	return found
}
