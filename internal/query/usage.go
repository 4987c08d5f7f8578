package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Usage is what is known of a skill without any rule or label. Each figure counts runs.
type Usage struct {
	Skill string `json:"skill"`
	// Published is set if the skill has a published version. Without one, no load is known to be stale.
	Published bool `json:"published"`
	// Listed and NameOnly are taken over Filter.RunsOnly, since most runs that list a skill have no verdict for it.
	Listed   int64 `json:"listed"`
	NameOnly int64 `json:"name_only"`

	Verdicts   int64                   `json:"verdicts"`
	Buckets    map[triage.Bucket]int64 `json:"buckets"`
	Loaded     int64                   `json:"loaded"`
	ByModel    int64                   `json:"by_model"`
	Typed      int64                   `json:"typed"`
	LoadFailed int64                   `json:"load_failed"`
	Stale      int64                   `json:"stale"`
	Reported   int64                   `json:"reported"`
	// ByRead counts the loads that were a read of the file, and ViaUnknown those that do not say how they came about.
	ByRead     int64 `json:"by_read,omitempty"`
	ViaUnknown int64 `json:"via_unknown,omitempty"`
	// Unversioned counts the loads that lead to no published version.
	Unversioned int64 `json:"unversioned,omitempty"`

	// ListingUnknown says that no run is known to have listed the skill, and that some do not say.
	// LoadsUnknown says that none is known to have loaded it, and that the runs which listed or needed it may all be such as do not say.
	ListingUnknown bool `json:"listing_unknown,omitempty"`
	LoadsUnknown   bool `json:"loads_unknown,omitempty"`
	// SameAs is the skill that got the verdicts, if this is only another name of it.
	SameAs string `json:"same_as,omitempty"`
	// ListingTokens estimates what listing the skill adds to a session. It is 0 if its description is not known.
	ListingTokens float64 `json:"listing_tokens,omitempty"`
}

// Checked counts the verdicts that say whether the skill did its job.
func (u Usage) Checked() int64 { return u.Failures() + u.Buckets[triage.Followed] }

// Versioned counts the loads of which it is known whether they were an old version.
func (u Usage) Versioned() int64 {
	if !u.Published {
		return 0
	}
	return u.Loaded - u.Unversioned
}

// Unused reports whether the skill is known not to have been selected, loaded or needed.
func (u Usage) Unused() bool { return u.Verdicts == 0 && u.SameAs == "" && !u.LoadsUnknown }

// Failures counts the skill's verdicts in the four failure buckets.
func (u Usage) Failures() int64 {
	var n int64
	for _, b := range triage.Failures() {
		n += u.Buckets[b]
	}
	return n
}

// RunsOnly returns f without what it asks of a verdict, the skill included.
func (f Filter) RunsOnly() Filter {
	runs := f.Period()
	runs.Listed, runs.NameOnly, runs.Attrs, runs.Search, runs.Audit = f.Listed, f.NameOnly, f.Attrs, f.Search, f.Audit
	runs.Session = f.Session
	return runs
}

// Usage returns every skill that was listed, has a verdict, or has versions or rules, or only f's if it names one.
// Those with the most failures come first.
func (s *Service) Usage(ctx context.Context, f Filter) ([]Usage, error) {
	var listings []listing
	var skills map[string]Usage
	var gaps RunGaps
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
		mayHaveLoaded := u.Listed <= gaps.onlyListing && gaps.NoLoads > 0 && (u.Listed > 0 || gaps.NoLoads == gaps.All)
		u.LoadsUnknown = u.Verdicts == 0 && mayHaveLoaded || u.Loaded == 0 && u.Verdicts > 0 && u.Buckets[triage.Unknown] == u.Verdicts
		skills[name] = u
	}
	s.markOtherNames(skills)
	return slices.SortedFunc(maps.Values(skills), func(a, b Usage) int {
		return cmp.Or(cmp.Compare(b.Failures(), a.Failures()), cmp.Compare(b.Verdicts, a.Verdicts),
			cmp.Compare(b.Listed, a.Listed), cmp.Compare(a.Skill, b.Skill))
	}), nil
}

// SkillUsage returns the usage of f's skill, or ErrNotFound if nothing at all is known of it.
func (s *Service) SkillUsage(ctx context.Context, f Filter) (Usage, error) {
	skills, err := s.Usage(ctx, f)
	if len(skills) > 0 {
		return skills[0], nil
	}
	if err == nil {
		skills, err = s.Usage(ctx, Filter{Skill: f.Skill, Source: AllSources})
	}
	if err == nil && len(skills) == 0 {
		err = fmt.Errorf("skill %q: %w", f.Skill, ErrNotFound)
	}
	return Usage{Skill: f.Skill}, err
}

// knownSkills returns the skills with versions, rules or labels, or only f's if it names one.
func (s *Service) knownSkills(f Filter) []string {
	var known []string
	for _, entry := range s.store.Catalog().Skills() {
		if f.Skill == "" || f.Skill == entry.Name {
			known = append(known, entry.Name)
		}
	}
	return known
}

func (s *Service) verdictUsage(ctx context.Context, f Filter) (map[string]Usage, error) {
	kinds, err := s.verdictKinds(ctx, f)
	skills := map[string]Usage{}
	for _, k := range kinds {
		u, ok := skills[k.skill]
		if !ok {
			u = Usage{Skill: k.skill, Buckets: map[triage.Bucket]int64{}}
		}
		countIf := func(holds bool) int64 {
			if holds {
				return k.count
			}
			return 0
		}
		u.Buckets[k.bucket] += k.count
		u.Verdicts += k.count
		u.Loaded += countIf(k.loaded)
		u.ByModel += countIf(k.loaded && k.via == run.ViaModel)
		u.Typed += countIf(k.loaded && k.via == run.ViaUser)
		u.ByRead += countIf(k.loaded && k.via == run.ViaRead)
		u.ViaUnknown += countIf(k.loaded && k.via == "")
		u.Unversioned += countIf(k.loaded && !k.stale && !s.isPublished(k.skill, k.version))
		u.LoadFailed += countIf(k.cause == cause.LoadFailed)
		u.Stale += countIf(k.stale)
		u.Reported += countIf(k.reported)
		skills[k.skill] = u
	}
	return skills, err
}

// isPublished reports whether a label is that of one of the skill's published versions.
func (s *Service) isPublished(name, label string) bool {
	return slices.ContainsFunc(s.store.Catalog().Skill(name).History.Versions(), func(v skill.Version) bool { return v.Label == label })
}

// inRunRollups reports whether run_hours and facet_hours can count f's runs.
func (f Filter) inRunRollups() bool {
	return f.wholeHours() && len(f.Attrs) == 0 && !f.narrowsRuns() && !f.narrowsVerdicts()
}

// CountRuns counts the runs that f picks. If f asks something of a verdict but names no skill, it counts verdicts
// instead, of which a run may have several.
func (s *Service) CountRuns(ctx context.Context, f Filter) (int64, error) {
	sc := s.runRows(f)
	switch {
	case f.narrowsVerdicts():
		sc = s.verdictDays(f)
	case f.inRunRollups():
		sc.table = "run_hours"
	}
	var n int64
	if err := s.db.Get(ctx, `SELECT sum(n)`+sc.from(), sc.params, &n); err != nil {
		return 0, fmt.Errorf("count runs: %w", err)
	}
	return n, nil
}

// CountsVerdicts reports whether CountRuns counts verdicts for f.
func (f Filter) CountsVerdicts() bool { return f.Skill == "" && f.narrowsVerdicts() }
