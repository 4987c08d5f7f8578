package query

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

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
		if len(rated) > 1 && !s.dateVersions(name, firstSights(rated))[rated[0].Version].Before(firstDay(f)) {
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
		dates := s.dateVersions(name, firstSights(versions))
		slices.SortFunc(versions, func(a, b api.VersionRates) int {
			return cmp.Or(dates[b.Version].Compare(dates[a.Version]), b.First.Compare(a.First), cmp.Compare(b.Version, a.Version))
		})
	}
	return skills, err
}

// dateVersions dates a skill's versions, given when each was first seen: by publication or, failing that, by first sight
// and by number. First sight alone would make an old version on a stuck worker look new.
func (s *Service) dateVersions(skill string, seen map[string]time.Time) map[string]time.Time {
	dates, published := maps.Clone(seen), s.Releases(skill)
	if len(published) == 0 {
		orderByNumber(dates)
	}
	for _, v := range published {
		if _, wanted := seen[v.Label]; wanted {
			dates[v.Label] = v.PublishedAt
		}
	}
	return dates
}

var gitHash = regexp.MustCompile(`^[0-9a-f]{7,}$`)

// orderByNumber dates each numbered version before the higher ones, since a worker on an old one may be the last to show up.
func orderByNumber(dates map[string]time.Time) {
	number := func(label string) string { return "v" + strings.TrimPrefix(label, "v") }
	// A git hash may happen to have only digits. The other hashes of its length give it away.
	hashLengths := map[int]bool{}
	for label := range dates {
		if gitHash.MatchString(label) && strings.ContainsAny(label, "abcdef") {
			hashLengths[len(label)] = true
		}
	}
	labels := slices.DeleteFunc(slices.Sorted(maps.Keys(dates)), func(label string) bool {
		return !semver.IsValid(number(label)) || hashLengths[len(label)] && gitHash.MatchString(label)
	})
	slices.SortStableFunc(labels, func(a, b string) int { return semver.Compare(number(b), number(a)) })
	for i := 1; i < len(labels); i++ {
		if higher := dates[labels[i-1]]; !dates[labels[i]].Before(higher) {
			dates[labels[i]] = higher.Add(-time.Millisecond)
		}
	}
}

// oldestFirst orders a skill's version labels, given when each was first seen.
func (s *Service) oldestFirst(skill string, seen map[string]time.Time) []string {
	dates := s.dateVersions(skill, seen)
	return slices.SortedFunc(maps.Keys(seen), func(a, b string) int { return cmp.Or(dates[a].Compare(dates[b]), cmp.Compare(a, b)) })
}

func firstSights(versions []api.VersionRates) map[string]time.Time {
	seen := map[string]time.Time{}
	for _, v := range versions {
		seen[v.Version] = v.First
	}
	return seen
}
