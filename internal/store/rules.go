package store

import (
	"context"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// RuleSet is one saved rules document.
type RuleSet struct {
	Skill string `ch:"skill"`
	// Project is empty for rules that were saved for all projects.
	Project string    `ch:"project"`
	Seq     Seq       `ch:"seq"`
	SavedAt time.Time `ch:"saved_at"`
	Source  string    `ch:"source"`
	Origin  string    `ch:"origin"`
	Author  string    `ch:"author"`
}

// RuleSets returns every rules document that was saved for the skill in a project or for all, the one in use first.
// With no project named, it returns those of every project.
func (s *Store) RuleSets(ctx context.Context, skill, project string) ([]RuleSet, error) {
	var sets []RuleSet
	err := s.db.Select(ctx, &sets, `SELECT `+clickhouse.Columns[RuleSet]()+` FROM rule_sets FINAL
		WHERE skill = {skill:String} AND ({project:String} = '' OR project IN ('', {project:String})) ORDER BY seq DESC`,
		clickhouse.Params{"skill": skill, "project": project})
	if err != nil {
		return nil, fmt.Errorf("read the rules of %q: %w", skill, err)
	}
	return sets, nil
}

// PutRuleSet stores set, whose source parses to rules, and puts it in use.
func (s *Store) PutRuleSet(ctx context.Context, set RuleSet, rules *rule.Set) error {
	if err := clickhouse.Insert(ctx, s.db, "rule_sets", []RuleSet{set}); err != nil {
		return err
	}
	s.UseRules(set.Skill, set.Project, rules)
	return nil
}
