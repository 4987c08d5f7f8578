package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Usage returns every skill that was listed, has a verdict, or has versions or rules, or only f's if it names one.
// Those with the most failures come first.
func (s *Service) Usage(ctx context.Context, f api.Filter) ([]api.Usage, error) {
	var listings []listing
	var skills map[string]api.Usage
	var gaps api.RunGaps
	group, ctx := safe.WithContext(ctx)
	group.Go(func() (err error) { gaps, err = s.runGaps(ctx, f); return err })
	group.Go(func() (err error) { listings, err = s.listings(ctx, f); return err })
	group.Go(func() (err error) { skills, err = s.verdictUsage(ctx, f); return err })
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("count the use of skills: %w", err)
	}
	for _, name := range s.knownSkills(f) {
		u := skills[name]
		u.Skill, u.Published = name, len(s.store.Catalog().Skill(name).History.Versions()) > 0
		skills[name] = u
	}
	for _, l := range listings {
		u := skills[l.Skill]
		u.Skill, u.Listed, u.NameOnly = l.Skill, l.Listed, l.NameOnly
		u.ListingTokens = s.listingTokens(l, gaps)
		skills[l.Skill] = u
	}
	for name, u := range skills {
		u.ListingUnknown = u.Listed == 0 && gaps.NoListing > 0
		// Rollups do not say which runs listed a skill, but more than those with only a listing must include another.
		mayHaveLoaded := u.Listed <= gaps.OnlyListing && gaps.NoLoads > 0 && (u.Listed > 0 || gaps.NoLoads == gaps.All)
		u.LoadsUnknown = u.Verdicts == 0 && mayHaveLoaded || u.Loaded == 0 && u.Verdicts > 0 && u.Buckets[triage.Unknown] == u.Verdicts
		skills[name] = u
	}
	s.markOtherNames(skills)
	return slices.SortedFunc(maps.Values(skills), func(a, b api.Usage) int {
		return cmp.Or(cmp.Compare(b.Failures(), a.Failures()), cmp.Compare(b.Verdicts, a.Verdicts),
			cmp.Compare(b.Listed, a.Listed), cmp.Compare(a.Skill, b.Skill))
	}), nil
}

// SkillUsage returns the usage of f's skill, or ErrNotFound if nothing at all is known of it.
func (s *Service) SkillUsage(ctx context.Context, f api.Filter) (api.Usage, error) {
	skills, err := s.Usage(ctx, f)
	if len(skills) > 0 {
		return skills[0], nil
	}
	if err == nil {
		skills, err = s.Usage(ctx, api.Filter{Skill: f.Skill, Source: api.AllSources})
	}
	if err == nil && len(skills) == 0 {
		err = fmt.Errorf("skill %q: %w", f.Skill, ErrNotFound)
	}
	return api.Usage{Skill: f.Skill}, err
}

// knownSkills returns the skills with versions, rules or labels, or only f's if it names one.
func (s *Service) knownSkills(f api.Filter) []string {
	var known []string
	for _, entry := range s.store.Catalog().Skills() {
		if f.Skill == "" || f.Skill == entry.Name {
			known = append(known, entry.Name)
		}
	}
	return known
}

func (s *Service) verdictUsage(ctx context.Context, f api.Filter) (map[string]api.Usage, error) {
	kinds, err := s.verdictKinds(ctx, f)
	skills := map[string]api.Usage{}
	for _, k := range kinds {
		u, ok := skills[k.Skill]
		if !ok {
			u = api.Usage{Skill: k.Skill, Buckets: map[triage.Bucket]int64{}}
		}
		countIf := func(holds bool) int64 {
			if holds {
				return k.count
			}
			return 0
		}
		u.Buckets[k.Bucket] += k.count
		u.Verdicts += k.count
		u.Loaded += countIf(k.Loaded)
		u.ByModel += countIf(k.Loaded && k.Via == run.ViaModel)
		u.Typed += countIf(k.Loaded && k.Via == run.ViaUser)
		u.ByRead += countIf(k.Loaded && k.Via == run.ViaRead)
		u.ViaUnknown += countIf(k.Loaded && k.Via == "")
		u.Unversioned += countIf(k.Loaded && !k.Stale && !s.isPublished(k.Skill, k.Version))
		u.LoadFailed += countIf(k.Cause == cause.LoadFailed)
		u.Stale += countIf(k.Stale)
		u.Reported += countIf(k.Reported)
		skills[k.Skill] = u
	}
	return skills, err
}

// isPublished reports whether a label is that of one of the skill's published versions.
func (s *Service) isPublished(name, label string) bool {
	return slices.ContainsFunc(s.store.Catalog().Skill(name).History.Versions(), func(v skill.Version) bool { return v.Label == label })
}

// inRunRollups reports whether run_hours and facet_hours can count f's runs.
func inRunRollups(f api.Filter) bool {
	return wholeHours(f) && len(f.Attrs) == 0 && !f.NarrowsRuns() && !f.NarrowsVerdicts()
}

// CountRuns counts the runs that f picks. If f asks something of a verdict but names no skill, it counts verdicts
// instead, of which a run may have several.
func (s *Service) CountRuns(ctx context.Context, f api.Filter) (n int64, err error) {
	if !f.NarrowsVerdicts() {
		gaps, err := s.runGaps(ctx, f)
		return gaps.All, err
	}
	kinds, err := s.verdictKinds(ctx, inUTC(f))
	for _, k := range kinds {
		n += k.count
	}
	return n, err
}
