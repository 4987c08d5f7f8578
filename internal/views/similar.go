package views

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// SimilarView sets a run beside one in which the same skill did its job.
type SimilarView struct {
	This RunView
	// Good has no Run if there is no such run.
	Good RunView
	// Matches are the runs to choose from, best first.
	Matches []api.Match
}

// contrast is one fact of both runs.
type contrast struct{ name, this, good string }

func (s SimilarView) contrastOf(name string, fact func(RunView) string) contrast {
	return contrast{name, fact(s.This), fact(s.Good)}
}

func (s SimilarView) selectionContrasts() []contrast {
	return []contrast{
		s.contrastOf("Selected", func(r RunView) string { return nameList(r.selection().Selected) }),
		s.contrastOf(s.This.skill(), RunView.standing),
		{"Offered only here", onlyOffered(s.This, s.Good), onlyOffered(s.Good, s.This)},
		s.contrastOf("Selector", func(r RunView) string { return cmp.Or(r.selection().Selector, "unknown") }),
	}
}

func (s SimilarView) textContrasts() []contrast {
	return []contrast{
		s.contrastOf("Version", func(r RunView) string {
			if !r.Lead.Loaded {
				return "not loaded"
			}
			return cmp.Or(r.Lead.Version, "unknown")
		}),
		s.contrastOf("Skills loaded", func(r RunView) string {
			if r.Run.Injected == nil {
				return nameList(nil)
			}
			names := []string{}
			for _, in := range r.Run.Injected {
				names = append(names, in.Name)
			}
			return nameList(names)
		}),
	}
}

func (s SimilarView) attributeContrasts() []contrast {
	names := slices.AppendSeq(slices.Collect(maps.Keys(s.This.Run.Attributes)), maps.Keys(s.Good.Run.Attributes))
	slices.Sort(names)
	var rows []contrast
	for _, name := range slices.Compact(names) {
		rows = append(rows, s.contrastOf(name, func(r RunView) string { return cmp.Or(r.Run.Attributes[name], "not set") }))
	}
	return rows
}

// nameList keeps unknown apart from none.
func nameList(names []string) string {
	if names == nil {
		return "unknown"
	}
	return cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", "), "none")
}

// standing says how the leading verdict's skill stood among the candidates.
func (r RunView) standing() string {
	i := slices.IndexFunc(r.candidates(), func(c run.Candidate) bool { return c.Name == r.skill() })
	switch {
	case r.candidates() == nil:
		return "unknown"
	case i < 0:
		return "not a candidate"
	}
	c, text := r.candidates()[i], "a candidate"
	if c.Rank > 0 {
		text += fmt.Sprintf(", rank %d", c.Rank)
	}
	if c.Score != nil {
		text += ", score " + formatScore(*c.Score)
	}
	return text + map[run.Listing]string{run.ListedNameOnly: ", listed by name only", run.ListedCut: ", description cut short"}[c.Listing]
}

// onlyOffered lists the candidates of r that other did not have.
func onlyOffered(r, other RunView) string {
	if r.candidates() == nil || other.candidates() == nil {
		return nameList(nil)
	}
	shared, names := map[string]bool{}, []string{}
	for _, c := range other.candidates() {
		shared[c.Name] = true
	}
	for _, c := range r.candidates() {
		if !shared[c.Name] {
			names = append(names, c.Name)
		}
	}
	return nameList(names)
}

func matchDetail(m api.Match) string {
	return fmt.Sprintf("shares %s of the words, %s of the calls and %s of the attributes",
		format.Percent(m.Score.Request), format.Percent(m.Score.Calls), format.Percent(m.Score.Attributes))
}
