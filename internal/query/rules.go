package query

import (
	"context"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Copy returns the versions and rules of f's skill: those of f's project if it names one, and otherwise of the first.
func (s *Service) Copy(f api.Filter) *triage.Copy {
	catalog, project := s.store.Catalog(), f.Attrs["project"]
	if projects := catalog.Projects(f.Skill); project == "" && len(projects) > 0 {
		project = projects[0]
	}
	return catalog.Copy(f.Skill, project)
}

// RuleTallies returns the rules in force for f's skill, its own and those from its text, each with how it ended in f's verdicts.
func (s *Service) RuleTallies(ctx context.Context, f api.Filter) ([]api.RuleTally, error) {
	text, err := s.SkillText(ctx, f)
	if err != nil {
		return nil, err
	}
	var rules []*rule.Rule
	own := s.Copy(f).Rules
	for i := range own.All() {
		rules = append(rules, &own.Rules[i])
	}
	for _, item := range text.Items {
		if item.InForce && !item.Own && item.Rule != nil {
			rules = append(rules, item.Rule)
		}
	}
	if len(rules) == 0 {
		return nil, nil
	}
	kinds, err := s.verdictKinds(ctx, f)
	if err != nil {
		return nil, fmt.Errorf("count how the rules of %q ended: %w", f.Skill, err)
	}
	counts := map[string]int64{}
	for _, k := range kinds {
		for _, outcome := range k.Outcomes {
			counts[outcome] += k.count
		}
	}
	tallies := make([]api.RuleTally, len(rules))
	for i := range rules {
		tallies[i].Rule = rules[i]
		for _, result := range cause.OfRules() {
			if runs := counts[string(result)+":"+rules[i].ID]; runs > 0 {
				tallies[i].Results = append(tallies[i].Results, api.ResultCount{Result: result, Runs: runs})
			}
		}
	}
	return tallies, nil
}

// RuleSets returns every rules document that was saved for the skill in a project or for all, the one in use first.
// With no project named, it returns those of every project.
func (s *Service) RuleSets(ctx context.Context, skill, project string) ([]api.RuleSet, error) {
	stored, err := s.store.RuleSets(ctx, skill, project)
	var sets []api.RuleSet
	for _, set := range stored {
		sets = append(sets, api.RuleSet{
			ID: fmt.Sprint(set.Seq), Project: set.Project, Source: set.Source, SavedAt: set.SavedAt, Origin: set.Origin, Author: set.Author,
		})
	}
	return sets, err
}
