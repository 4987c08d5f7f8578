package views

import (
	"cmp"
	"math"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// usageLinks lead to the runs behind each figure of a api.Usage.
type usageLinks struct {
	verdicts, checked, failures, listed, nameOnly, loaded, byModel, byRead, typed, loadFailed, stale, reported string
}

// linksOf takes the filter under which the usage of the named skill was read.
func linksOf(f api.Filter, name string) usageLinks {
	f.Skill = name
	link := func(f api.Filter, narrow func(*api.Filter)) string {
		narrow(&f)
		return api.RunsURL(f)
	}
	listed, nameOnly := listingLinks(f, name)
	return usageLinks{
		verdicts:   api.RunsURL(f),
		checked:    api.RunsURL(f.Checked()),
		failures:   api.RunsURL(f.Failing()),
		listed:     listed,
		nameOnly:   nameOnly,
		loaded:     link(f, func(f *api.Filter) { f.Loaded = true }),
		byModel:    link(f, func(f *api.Filter) { f.Loaded, f.Via = true, run.ViaModel }),
		byRead:     link(f, func(f *api.Filter) { f.Loaded, f.Via = true, run.ViaRead }),
		typed:      link(f, func(f *api.Filter) { f.Loaded, f.Via = true, run.ViaUser }),
		loadFailed: api.RunsURL(f.WithCause(cause.LoadFailed)),
		stale:      link(f, func(f *api.Filter) { f.Stale = true }),
		reported:   link(f, func(f *api.Filter) { f.Reported = true }),
	}
}

// listingLinks lead to the runs that had the named skill as a candidate, and to those that had it by name only.
func listingLinks(f api.Filter, name string) (listed, nameOnly string) {
	all, bare := f.RunsOnly(), f.RunsOnly()
	all.Listed, bare.NameOnly = name, name
	return api.RunsURL(all), api.RunsURL(bare)
}

// usageFigure is one figure of a api.Usage. It is unknown if the records cannot show that its count of 0 is right.
type usageFigure struct {
	title   string
	count   int64
	href    string
	unknown bool
}

func usageFigures(f api.Filter, u api.Usage) []usageFigure {
	links, viaUnknown := linksOf(f, u.Skill), u.LoadsUnknown || u.ViaUnknown > 0
	return []usageFigure{
		{"Listed", u.Listed, links.listed, u.ListingUnknown},
		{"Loaded", u.Loaded, links.loaded, u.LoadsUnknown},
		{"Failed to load", u.LoadFailed, links.loadFailed, u.LoadsUnknown},
		{"Typed by the user", u.Typed, links.typed, viaUnknown},
		{"Chosen by the model", u.ByModel, links.byModel, viaUnknown},
		{"Read as a file", u.ByRead, links.byRead, viaUnknown},
		{"Listed by name only", u.NameOnly, links.nameOnly, u.ListingUnknown},
	}
}

// tableFigures are those for which a table has room.
func tableFigures(f api.Filter, u api.Usage) []usageFigure { return usageFigures(f, u)[:4] }

// skillGroups sorts skills by how much is known of them.
type skillGroups struct{ rated, unrated, unused []api.Usage }

// groupSkills calls a skill unused only if f leaves all its verdicts in. Of those, the costliest come first.
func groupSkills(f api.Filter, skills []api.Usage, rates map[string]api.Series) skillGroups {
	var g skillGroups
	for _, u := range skills {
		switch {
		case anyRate(rates[u.Skill].Total):
			g.rated = append(g.rated, u)
		case u.Verdicts > 0:
			g.unrated = append(g.unrated, u)
		case f.WithSkill("").CountsVerdicts():
		case u.Unused():
			g.unused = append(g.unused, u)
		case u.LoadsUnknown:
			g.unrated = append(g.unrated, u)
		}
	}
	slices.SortStableFunc(g.unused, func(a, b api.Usage) int { return cmp.Compare(b.ListingTokens, a.ListingTokens) })
	return g
}

// split returns the rows to show at once and those to fold away, which are never just one or two.
func split[T any](rows []T, shown int) (first, rest []T) {
	if len(rows) <= shown+2 {
		return rows, nil
	}
	return rows[:shown], rows[shown:]
}

func formatTokens(tokens float64) string {
	if tokens < 1 {
		return "<1 token"
	}
	return format.CountOf(int64(math.Round(tokens)), "token")
}

func failureMix(f api.Filter, u api.Usage) []Bar {
	var parts []Bar
	for _, b := range triage.Failures() {
		parts = append(parts, Bar{b.Title(), api.RunsURL(f.WithSkill(u.Skill).WithBucket(b)), u.Buckets[b], bucketTone(b)})
	}
	return parts
}
