package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/clickhouse"
)

// SkillVersionRates are the rates of one version of a skill.
type SkillVersionRates struct {
	Skill string `json:"skill"`
	VersionRates
}

// LatestVersionRates returns, for each skill with rates that got a new version in f's range, that version and the one
// before it.
func (s *Service) LatestVersionRates(ctx context.Context, f Filter) ([]SkillVersionRates, error) {
	sc := s.verdictDays(f)
	sql := `SELECT skill, version, min(ts), max(ts), ` + ratesTotals + `
		FROM (SELECT skill, version, ts, ` + ratesColumns + sc.from() + `AND version != '' GROUP BY skill, version, ts HAVING total > 0)
		GROUP BY skill, version HAVING sum(activation_n + compliance_n) > 0`
	skills := map[string][]SkillVersionRates{}
	err := s.db.Each(ctx, sql, sc.params, func(scan clickhouse.Scan) error {
		var v SkillVersionRates
		err := scan(v.targets(&v.Skill, &v.Version, &v.First, &v.Last)...)
		skills[v.Skill] = append(skills[v.Skill], v)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the rates of the latest versions: %w", err)
	}
	var pairs []SkillVersionRates
	for _, name := range slices.Sorted(maps.Keys(skills)) {
		versions, date := skills[name], s.versionDater(name)
		slices.SortFunc(versions, func(a, b SkillVersionRates) int {
			return cmp.Or(date(b.Version, b.First).Compare(date(a.Version, a.First)), cmp.Compare(b.Version, a.Version))
		})
		if len(versions) > 1 && !date(versions[0].Version, versions[0].First).Before(f.From) {
			pairs = append(pairs, versions[:2]...)
		}
	}
	return pairs, nil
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
