package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
)

// maxVersionRates is the most versions that RatesByVersion returns.
const maxVersionRates = 1000

// RatesByVersion returns the rates of each version of f's skill that has verdicts, dated by Hour or Day. The newest is first.
func (s *Service) RatesByVersion(ctx context.Context, f api.Filter, step api.Step) ([]api.VersionRates, error) {
	skills, err := s.versionRates(ctx, f, step)
	versions := skills[f.Skill]
	return append([]api.VersionRates{}, versions[:min(len(versions), maxVersionRates)]...), err
}

// LatestVersionRates returns, for each skill with rates that got a new version in f's range, that version and the one
// before it.
func (s *Service) LatestVersionRates(ctx context.Context, f api.Filter) ([]api.SkillVersionRates, error) {
	skills, err := s.versionRates(ctx, f, api.Day)
	var pairs []api.SkillVersionRates
	for _, name := range slices.Sorted(maps.Keys(skills)) {
		rated := slices.DeleteFunc(skills[name], func(v api.VersionRates) bool { return v.Version == "" || v.Activation.N+v.Compliance.N == 0 })
		if len(rated) > 1 && !s.versionDater(name)(rated[0].Version, rated[0].First).Before(firstDay(f)) {
			pairs = append(pairs, api.SkillVersionRates{Skill: name, VersionRates: rated[0]}, api.SkillVersionRates{Skill: name, VersionRates: rated[1]})
		}
	}
	return pairs, err
}

// versionRates returns each skill's versions, newest first.
func (s *Service) versionRates(ctx context.Context, f api.Filter, step api.Step) (map[string][]api.VersionRates, error) {
	points, err := s.points(ctx, f, step, true)
	skills := map[string][]api.VersionRates{}
	for key, list := range points {
		v := api.VersionRates{Version: key.version, First: list[0].T.UTC(), Last: list[len(list)-1].T.UTC()}
		for _, p := range list {
			v.Rates = v.Add(p.Rates)
		}
		skills[key.skill] = append(skills[key.skill], v)
	}
	for name, versions := range skills {
		date := s.versionDater(name)
		slices.SortFunc(versions, func(a, b api.VersionRates) int {
			return cmp.Or(date(b.Version, b.First).Compare(date(a.Version, a.First)), b.First.Compare(a.First), cmp.Compare(b.Version, a.Version))
		})
	}
	return skills, err
}

// versionDater dates a skill's versions: by publication or, failing that, by when they were first seen. First sight
// alone would make an old version on a stuck worker look new.
func (s *Service) versionDater(skill string) func(label string, seen time.Time) time.Time {
	published := map[string]time.Time{}
	for _, v := range s.store.Catalog().Skill(skill).History.Versions() {
		published[v.Label] = v.PublishedAt
	}
	return func(label string, seen time.Time) time.Time {
		if at, ok := published[label]; ok {
			return at
		}
		return seen
	}
}

// oldestFirst orders a skill's version labels, given when each was first seen.
func (s *Service) oldestFirst(skill string, seen map[string]time.Time) []string {
	date := s.versionDater(skill)
	return slices.SortedFunc(maps.Keys(seen), func(a, b string) int {
		return cmp.Or(date(a, seen[a]).Compare(date(b, seen[b])), cmp.Compare(a, b))
	})
}
