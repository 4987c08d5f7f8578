package query

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// entryBytes is what a listing puts around a name and a description: "- ", ": " and the line's end.
const entryBytes = 5

// listing counts the runs that had a skill as a candidate, and those that had it by name only.
type listing struct {
	Skill            string
	Listed, NameOnly int64
}

// listingKind is a candidate, with the word "listed" or "name_only".
type listingKind struct{ skill, how string }

// listings looks at the runs of f.RunsOnly, and returns only f's skill if it names one.
func (s *Service) listings(ctx context.Context, f api.Filter) ([]listing, error) {
	c, err := counting[listingKind]{
		name: "listings of " + strconv.Quote(f.Skill), columns: "name, kind",
		targets: func(k *listingKind) []any { return []any{&k.skill, &k.how} },
		rows: func(runs api.Filter) (string, clickhouse.Params) {
			sc := s.runRows(runs)
			sc.params["skill"] = f.Skill
			wanted := `name != ''`
			if f.Skill != "" {
				wanted = `name = {skill:String}`
			}
			if inRunRollups(runs) {
				sc.table = "facet_hours"
				return sc.from() + `AND kind IN ('listed', 'name_only') AND ` + wanted, sc.params
			}
			// Runs mostly share their listing, so grouping them first leaves little to unfold.
			return `FROM (SELECT day AS ts, runs AS n, kind, arrayJoin(splitByChar('\n', CAST(names AS String))) AS name
				FROM (SELECT toStartOfDay(ts) AS day, listed, name_only, sum(n) AS runs` + sc.from() + `GROUP BY ALL)
				ARRAY JOIN ['listed', 'name_only'] AS kind, [listed, name_only] AS names) WHERE ` + wanted, sc.params
		},
		written: func(w store.Write, add func(listingKind, writtenRow)) {
			for i := range w.Runs {
				r := &w.Runs[i]
				for how, names := range map[string]string{"listed": r.Listed, "name_only": r.NameOnly} {
					for name := range strings.SplitSeq(names, "\n") {
						if name != "" && (f.Skill == "" || name == f.Skill) {
							add(listingKind{name, how}, writtenRun(r))
						}
					}
				}
			}
		},
	}.count(ctx, s, inUTC(f.RunsOnly()), api.Day)
	bySkill := map[string]listing{}
	for i, total := range c.totals() {
		k := c.kinds[i]
		l := bySkill[k.skill]
		bySkill[k.skill] = listing{k.skill, l.Listed + total*oneIf(k.how == "listed"), l.NameOnly + total*oneIf(k.how == "name_only")}
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(bySkill)), func(l listing) bool { return l.Listed == 0 }), err
}

// inUTC is for a total over f's range, which is the same in any zone, and quickest to count by the days of UTC.
func inUTC(f api.Filter) api.Filter {
	f.Zone = nil
	return f
}

// runKind is what a run's record says.
type runKind struct{ listing, loads, calls bool }

// runGaps looks at the runs of f.RunsOnly.
func (s *Service) runGaps(ctx context.Context, f api.Filter) (g api.RunGaps, err error) {
	c, err := counting[runKind]{
		name: "runs", columns: "has_candidates, has_loads, has_calls",
		targets: func(k *runKind) []any { return []any{&k.listing, &k.loads, &k.calls} },
		rows: func(runs api.Filter) (string, clickhouse.Params) {
			sc := s.runRows(runs)
			if inRunRollups(runs) {
				sc.table = "run_hours"
			}
			return `FROM (SELECT ts, n, has_candidates, toBool(has_selection OR has_injected) AS has_loads, has_calls` + sc.from() + `)`, sc.params
		},
		written: func(w store.Write, add func(runKind, writtenRow)) {
			for i := range w.Runs {
				r := &w.Runs[i]
				add(runKind{r.HasCandidates, r.HasSelection || r.HasInjected, r.HasCalls}, writtenRun(r))
			}
		},
	}.count(ctx, s, inUTC(f.RunsOnly()), api.Day)
	for i, runs := range c.totals() {
		k := c.kinds[i]
		g.All, g.OnlyListing = g.All+runs, g.OnlyListing+runs*oneIf(k.listing && !k.loads)
		g.NoListing, g.NoLoads, g.NoCalls = g.NoListing+runs*oneIf(!k.listing), g.NoLoads+runs*oneIf(!k.loads), g.NoCalls+runs*oneIf(!k.calls)
	}
	return g, err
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
