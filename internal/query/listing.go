package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
)

// entryBytes is what a listing puts around a name and a description: "- ", ": " and the line's end.
const entryBytes = 5

type listing struct {
	Skill    string `ch:"candidate"`
	Listed   int64  `ch:"times"`
	NameOnly int64  `ch:"times_by_name"`
}

// listings counts the runs of f.RunsOnly that had each skill as a candidate. No caller may change them.
func (s *Service) listings(ctx context.Context, f api.Filter) ([]listing, error) {
	sc := s.runRows(f.RunsOnly())
	// Runs mostly share their listing, so grouping them first leaves little to unfold.
	sql := `SELECT candidate, sum(runs) AS times, sumIf(runs, has(splitByChar('\n', name_only), candidate)) AS times_by_name
		FROM (SELECT CAST(listed AS String) AS names, CAST(name_only AS String) AS name_only, runs
			FROM (SELECT listed, name_only, sum(n) AS runs` + sc.from() + `GROUP BY ALL))
		ARRAY JOIN splitByChar('\n', names) AS candidate WHERE candidate != ''`
	if inRunRollups(f.RunsOnly()) {
		sc.table = "facet_hours"
		sql = `SELECT name AS candidate, sumIf(n, kind = 'listed') AS times, sumIf(n, kind = 'name_only') AS times_by_name` +
			sc.from() + `AND kind IN ('listed', 'name_only')`
	}
	if sc.params["skill"] = f.Skill; f.Skill != "" {
		sql += ` AND candidate = {skill:String}`
	}
	return shared(ctx, sql, sc, func() (listings []listing, err error) {
		err = s.db.Select(ctx, &listings, sql+` GROUP BY candidate HAVING times > 0`, sc.params)
		return listings, err
	})
}

// runGaps looks at the runs of f.RunsOnly.
func (s *Service) runGaps(ctx context.Context, f api.Filter) (api.RunGaps, error) {
	sc := s.runRows(f.RunsOnly())
	if inRunRollups(f.RunsOnly()) {
		sc.table = "run_hours"
	}
	sql := `SELECT sum(n), sumIf(n, NOT has_candidates), sumIf(n, NOT (has_selection OR has_injected)), sumIf(n, NOT has_calls),
		sumIf(n, has_candidates AND NOT (has_selection OR has_injected))` + sc.from()
	return shared(ctx, sql, sc, func() (g api.RunGaps, err error) {
		if err := s.db.Get(ctx, sql, sc.params, &g.All, &g.NoListing, &g.NoLoads, &g.NoCalls, &g.OnlyListing); err != nil {
			return g, fmt.Errorf("count what runs leave out: %w", err)
		}
		return g, nil
	})
}

// listingTokens estimates a skill's entry in the listing, averaged over the runs that have one. An agent is given the
// listing once, so that is also the cost to a session. It is 0 if the description is not known.
func (s *Service) listingTokens(l listing, gaps api.RunGaps) float64 {
	description := s.store.Description(l.Skill)
	if description == "" {
		return 0
	}
	bytes := l.Listed*int64(len(l.Skill)+entryBytes) + (l.Listed-l.NameOnly)*int64(len(description))
	return float64(bytes) / api.BytesPerToken / float64(max(gaps.All-gaps.NoListing, l.Listed))
}

// markOtherNames notes which of the names without a verdict stand for a skill that has one. Where no version says so, a
// plugin's prefix alone does not make two skills one: their descriptions must not differ.
func (s *Service) markOtherNames(skills map[string]api.Usage) {
	catalog := s.store.Catalog()
	for _, used := range skills {
		if used.Verdicts == 0 {
			continue
		}
		aliases := catalog.Aliases(used.Skill)
		for _, name := range catalog.Related(used.Skill) {
			other, there := skills[name]
			if !there || other.Verdicts > 0 || other.SameAs != "" && other.SameAs < used.Skill {
				continue
			}
			a, b := s.store.Description(name), s.store.Description(used.Skill)
			if a == b || a == "" || b == "" || !other.Published && slices.Contains(aliases, name) {
				other.SameAs = used.Skill
				skills[name] = other
			}
		}
	}
}
