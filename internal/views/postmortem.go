package views

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/api/postmortem"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// PostmortemForm is a postmortem that has not been saved yet.
type PostmortemForm struct {
	View         postmortem.View
	Title, Notes string
	// Key tells this form from any other, so that sending it twice saves it once.
	Key string
	// Runs are on offer, and Chosen holds the ids of those that are ticked. MoreRuns is other ids as typed, one a line.
	Runs     []api.JudgedRun
	Chosen   []string
	MoreRuns string
	// Problem says why the form was not accepted.
	Problem string
}

func viewTitle(v postmortem.View) string {
	switch v.Kind {
	case postmortem.Run:
		return "Run " + v.RunID
	case postmortem.Skill:
		return "Skill summary"
	}
	return capitalized(string(v.Kind))
}

// fact is a named value.
type fact struct{ name, value string }

// viewFacts spells out a view and its filters.
func viewFacts(v postmortem.View, searched bool) []fact {
	f := v.Filter
	f.Search = ""
	facts := []fact{
		{"View", viewTitle(v)},
		{"Skill", cmp.Or(f.Skill, "All skills")},
		{"Period", format.Period(f.From, f.To, f.Location()) + " " + f.Location().String()},
		{"Source", sourceTitle(f.Source)},
	}
	if f.Version != "" {
		facts = append(facts, fact{"Version", f.Version})
	}
	if f.Reported {
		facts = append(facts, fact{"Runs", "Reported only"})
	}
	for _, c := range (filterBar{filter: f}).chips() {
		facts = append(facts, fact{c.name, c.value})
	}
	if searched {
		facts = append(facts, fact{"Search", "Narrowed by a search, whose text is not kept"})
	}
	return facts
}

func savedLine(p postmortem.Postmortem) string {
	line := "Saved " + format.Time(p.SavedAt, p.View.Filter.Location()) + " " + p.View.Filter.Location().String()
	if p.Author != "" {
		line += " by " + p.Author
	}
	if !p.CorrectedAt.IsZero() {
		line += "; title and notes corrected " + format.Time(p.CorrectedAt, p.View.Filter.Location())
	}
	if p.ErasedRuns > 0 {
		line += "; " + format.CountOf(p.ErasedRuns, "chosen run") + " erased since"
	}
	return line
}

// frozen hands a saved figure to a panel.
func frozen[T any](value T) Fetched[T] { return Fetched[T]{Value: value} }

func frozenReleases(p postmortem.Postmortem) []Mark {
	var versions []skill.Version
	for _, r := range p.Releases {
		versions = append(versions, skill.Version{Skill: p.View.Filter.Skill, Label: r.Label, PublishedAt: r.At})
	}
	return releaseMarks(versions)
}

// frozenRateMarks is empty for a view of all skills, whose rates no one skill's change explains.
func frozenRateMarks(p postmortem.Postmortem) map[api.Metric][]Mark {
	marks := map[api.Metric][]Mark{}
	if f := p.View.Filter; f.Skill != "" {
		for _, m := range api.Metrics() {
			marks[m] = append(frozenReleases(p), changeMarks(f.AnyOutcome(), m, p.Changes)...)
		}
	}
	return marks
}

func attributeLine(attributes map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		pairs = append(pairs, name+" "+attributes[name])
	}
	return strings.Join(pairs, " · ")
}

// verdictDetail gives what a frozen verdict's sentence leaves out.
func verdictDetail(v postmortem.Verdict) string {
	parts := []string{v.Skill}
	if v.Version != "" {
		parts = append(parts, "ran "+v.Version)
	}
	if v.Current != "" && v.Current != v.Version {
		parts = append(parts, "current then "+v.Current)
	}
	for _, o := range v.Rules {
		parts = append(parts, o.Rule+": "+o.Result.Title())
	}
	if v.Reported {
		parts = append(parts, "reported")
	}
	return strings.Join(parts, " · ")
}
