package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

const (
	// notableShare is the share of bare listings below which they are left to the skill's page.
	notableShare = 0.05
	// scriptsNamed bounds the skills whose texts are read for the name of a script.
	scriptsNamed = 10
)

// Findings reads only rollups, where f allows it. It ignores f's conditions on outcome.
func (s *Service) Findings(ctx context.Context, f api.Filter) (api.Findings, error) {
	f, ctx = f.AnyOutcome(), s.ForPage(ctx)
	found := api.Findings{List: []api.Finding{}, Unversioned: []string{}}
	var skills []api.Usage
	var misses, scripts []api.Finding
	group, groupCtx := safe.WithContext(ctx)
	group.Go(func() (err error) { skills, err = s.Usage(groupCtx, f); return err })
	group.Go(func() (err error) { found.Gaps, err = s.runGaps(groupCtx, f); return err })
	group.Go(func() (err error) { misses, err = s.missedLoads(groupCtx, f); return err })
	group.Go(func() (err error) { scripts, err = s.failedScripts(groupCtx, f); return err })
	if err := group.Wait(); err != nil {
		return api.Findings{}, fmt.Errorf("make findings: %w", err)
	}
	found.List = append(found.List, misses...)
	for _, u := range skills {
		if i := slices.IndexFunc(scripts, func(d api.Finding) bool { return d.Skill == u.Skill }); i >= 0 {
			scripts[i].Of = u.Loaded
			found.List = append(found.List, scripts[i])
		}
		if u.LoadFailed > 0 {
			found.List = append(found.List, api.Finding{Kind: api.LoadFailed, Skill: u.Skill, Count: u.LoadFailed, Of: u.Loaded + u.LoadFailed})
		}
		if u.Stale > 0 {
			found.List = append(found.List, api.Finding{Kind: api.OldVersion, Skill: u.Skill, Count: u.Stale, Of: u.Versioned()})
		} else if u.Loaded > 0 && u.Versioned() == 0 {
			found.Unversioned = append(found.Unversioned, u.Skill)
		}
	}
	slices.SortFunc(found.List, func(a, b api.Finding) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Of, b.Of), cmp.Compare(a.Skill, b.Skill), cmp.Compare(a.Kind, b.Kind))
	})
	if bare := bareListings(skills); bare.Count > 0 {
		found.List = append(found.List, bare)
	}
	// The unused skills break no run, but cost every session something, so they stay on a short list.
	if unused := neverUsed(skills); unused.Count > 0 && !f.WithSkill("").NarrowsVerdicts() {
		found.List = slices.Insert(found.List, min(len(found.List), api.TopFindings-1), unused)
	}
	return found, nil
}

// missedLoads leaves out a skill whose every miss is a failed load, which is a finding of its own.
func (s *Service) missedLoads(ctx context.Context, f api.Filter) ([]api.Finding, error) {
	kinds, err := s.verdictKinds(ctx, f.ForRate(api.Activation))
	skills, causes := map[string]api.Finding{}, map[string]map[cause.Cause]int64{}
	for _, k := range kinds {
		d := skills[k.Skill]
		switch k.Activation {
		case triage.Hit:
			d.Of += k.count
		case triage.Miss:
			d.Of, d.Count, d.Late = d.Of+k.count, d.Count+k.count, d.Late || k.Loaded
			if causes[k.Skill] == nil {
				causes[k.Skill] = map[cause.Cause]int64{}
			}
			causes[k.Skill][k.Cause] += k.count
		}
		skills[k.Skill] = d
	}
	var found []api.Finding
	for name, counts := range causes {
		d := skills[name]
		d.Kind, d.Skill = api.NotLoaded, name
		for why, n := range counts {
			if n > counts[d.Cause] || n == counts[d.Cause] && why < d.Cause {
				d.Cause = why
			}
		}
		if counts[cause.LoadFailed] < d.Count {
			found = append(found, d)
		}
	}
	return found, err
}

// failedScripts returns, for each skill, the rule whose program most often could not start, whether or not it decided the verdict.
func (s *Service) failedScripts(ctx context.Context, f api.Filter) (found []api.Finding, err error) {
	f.Loaded, f.Result = true, cause.CouldNotStart
	kinds, err := s.verdictKinds(ctx, f)
	counts := map[[2]string]int64{}
	for _, k := range kinds {
		for rule, result := range eachOutcome(k.VerdictKind) {
			if result == cause.CouldNotStart {
				counts[[2]string{k.Skill, rule}] += k.count
			}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(counts), func(a, b [2]string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), slices.Compare(a[:], b[:]))
	}) {
		if !slices.ContainsFunc(found, func(d api.Finding) bool { return d.Skill == key[0] }) {
			found = append(found, api.Finding{Kind: api.CouldNotStart, Skill: key[0], Rule: key[1], Count: counts[key]})
		}
	}
	for i := 0; err == nil && i < min(len(found), scriptsNamed); i++ {
		found[i].Script, err = s.scriptOf(ctx, f.WithSkill(found[i].Skill), found[i].Rule)
	}
	return found, err
}

// scriptOf returns what a rule of f's skill runs. The text is read only for a rule that is not the skill's own.
func (s *Service) scriptOf(ctx context.Context, f api.Filter, id string) (string, error) {
	for _, r := range s.Copy(f).Rules.All() {
		if r.ID == id {
			return r.Calls.Describe().String(), nil
		}
	}
	text, err := s.SkillText(ctx, f)
	if item := text.Item(id); item != nil && item.Rule != nil {
		return item.Rule.Calls.Describe().String(), nil
	}
	return "", err
}

// bareListings is one finding for all skills in use, since a full listing drops many descriptions at once.
func bareListings(skills []api.Usage) api.Finding {
	skills = slices.DeleteFunc(slices.Clone(skills), func(u api.Usage) bool {
		return u.Verdicts == 0 || float64(u.NameOnly) <= notableShare*float64(u.Listed)
	})
	if len(skills) == 0 {
		return api.Finding{}
	}
	slices.SortStableFunc(skills, func(a, b api.Usage) int { return cmp.Compare(b.NameOnly, a.NameOnly) })
	d := api.Finding{Kind: api.NameOnly, Skill: skills[0].Skill, Count: skills[0].NameOnly, Of: skills[0].Listed}
	for _, u := range skills[1:] {
		d.Skills = append(d.Skills, u.Skill)
	}
	return d
}

func neverUsed(skills []api.Usage) api.Finding {
	d := api.Finding{Kind: api.NeverUsed}
	for _, u := range skills {
		if u.Listed > 0 && u.SameAs == "" {
			d.Of++
		}
		if u.Listed > 0 && u.Unused() {
			d.Count, d.Skills = d.Count+1, append(d.Skills, u.Skill)
		}
	}
	d.Tokens = api.UnusedTokens(skills)
	return d
}
