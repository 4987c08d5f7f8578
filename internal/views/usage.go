package views

import (
	"cmp"
	"slices"

	"github.com/skilltriage/skilltriage/internal/cause"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/triage"
)

// usageLinks lead to the runs behind each figure of a query.Usage.
type usageLinks struct {
	verdicts, failures, listed, nameOnly, loaded, byModel, typed, loadFailed, stale, reported string
}

// linksOf takes the filter under which the usage of the named skill was read.
func linksOf(f query.Filter, name string) usageLinks {
	f.Skill = name
	link := func(f query.Filter, narrow func(*query.Filter)) string {
		narrow(&f)
		return RunsURL(f)
	}
	return usageLinks{
		verdicts:   RunsURL(f),
		failures:   RunsURL(f.Failing()),
		listed:     link(f.RunsOnly(), func(f *query.Filter) { f.Listed = name }),
		nameOnly:   link(f.RunsOnly(), func(f *query.Filter) { f.NameOnly = name }),
		loaded:     link(f, func(f *query.Filter) { f.Loaded = true }),
		byModel:    link(f, func(f *query.Filter) { f.Loaded, f.Via = true, run.ViaModel }),
		typed:      link(f, func(f *query.Filter) { f.Loaded, f.Via = true, run.ViaUser }),
		loadFailed: RunsURL(f.WithCause(cause.LoadFailed)),
		stale:      link(f, func(f *query.Filter) { f.Stale = true }),
		reported:   link(f, func(f *query.Filter) { f.Reported = true }),
	}
}

// usageFigure is one figure of a query.Usage.
type usageFigure struct {
	title string
	count int64
	href  string
}

func usageFigures(f query.Filter, u query.Usage) []usageFigure {
	links := linksOf(f, u.Skill)
	return []usageFigure{
		{"Listed", u.Listed, links.listed},
		{"Loaded", u.Loaded, links.loaded},
		{"Chosen by the model", u.ByModel, links.byModel},
		{"Typed by the user", u.Typed, links.typed},
		{"Listed by name only", u.NameOnly, links.nameOnly},
		{"Failed to load", u.LoadFailed, links.loadFailed},
	}
}

// skillGroups sorts skills by how much is known of them.
type skillGroups struct{ rated, unrated, unused []query.Usage }

// groupSkills calls a skill unused only if f leaves all its verdicts in.
func groupSkills(f query.Filter, skills []query.Usage, rates map[string]query.Series) skillGroups {
	var g skillGroups
	for _, u := range skills {
		switch {
		case anyRate(rates[u.Skill].Total):
			g.rated = append(g.rated, u)
		case u.Verdicts > 0:
			g.unrated = append(g.unrated, u)
		case !f.WithSkill("").CountsVerdicts():
			g.unused = append(g.unused, u)
		}
	}
	return g
}

func failureMix(f query.Filter, u query.Usage) []Bar {
	var parts []Bar
	for _, b := range triage.Failures() {
		parts = append(parts, Bar{b.Title(), RunsURL(f.WithSkill(u.Skill).WithBucket(b)), u.Buckets[b], bucketTone(b)})
	}
	return parts
}

// concern is something about a skill that deserves a look although no rate shifted.
type concern struct {
	skill, text string
	runs        int64
	href        string
	tone        Tone
}

// concerns returns the largest few. A rare stale load or bare listing is left to the table.
func concerns(f query.Filter, skills []query.Usage) []concern {
	const most, notable = 4, 0.05
	var out []concern
	for _, u := range skills {
		links := linksOf(f, u.Skill)
		if u.LoadFailed > 0 {
			out = append(out, concern{u.Skill, "was selected but failed to load", u.LoadFailed, links.loadFailed, bucketTone(triage.NeverLoaded)})
		}
		if float64(u.Stale) > notable*float64(u.Loaded) {
			text := "was an old version in " + formatShare(u.Stale, u.Loaded) + " of its loads"
			out = append(out, concern{u.Skill, text, u.Stale, links.stale, bucketTone(triage.LoadedStale)})
		}
		if u.Verdicts > 0 && float64(u.NameOnly) > notable*float64(u.Listed) {
			text := "had no description in " + formatShare(u.NameOnly, u.Listed) + " of its listings"
			out = append(out, concern{u.Skill, text, u.NameOnly, links.nameOnly, bucketTone(triage.NeverLoaded)})
		}
	}
	slices.SortStableFunc(out, func(a, b concern) int { return cmp.Compare(b.runs, a.runs) })
	return out[:min(most, len(out))]
}
