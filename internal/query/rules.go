package query

import (
	"context"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/clickhouse"
	"github.com/skilltriage/skilltriage/internal/rule"
)

// RuleTally is a rule in use with how it ended, in the order of rule.Results.
type RuleTally struct {
	Rule    *rule.Rule
	Results []ResultCount
}

// ResultCount is the number of verdicts in which a rule ended one way.
type ResultCount struct {
	Result rule.Result
	Runs   int64
}

// RuleTallies returns the rules of f's skill, each with how it ended in f's verdicts.
func (s *Service) RuleTallies(ctx context.Context, f Filter) ([]RuleTally, error) {
	rules := s.store.Catalog().Skill(f.Skill).Rules.All()
	if len(rules) == 0 {
		return nil, nil
	}
	sc, counts := s.verdictDays(f), map[string]int64{}
	const sql = `SELECT CAST(arrayJoin(outcomes) AS String) AS outcome, sum(n) %s GROUP BY outcome`
	err := s.db.Each(ctx, fmt.Sprintf(sql, sc.from()), sc.params, func(scan clickhouse.Scan) error {
		var outcome string
		var runs int64
		err := scan(&outcome, &runs)
		counts[outcome] = runs
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("count how the rules of %q ended: %w", f.Skill, err)
	}
	tallies := make([]RuleTally, len(rules))
	for i := range rules {
		tallies[i].Rule = &rules[i]
		for _, result := range rule.Results() {
			if runs := counts[string(result)+":"+rules[i].ID]; runs > 0 {
				tallies[i].Results = append(tallies[i].Results, ResultCount{result, runs})
			}
		}
	}
	return tallies, nil
}
