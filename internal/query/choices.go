package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

const (
	maxAttributeChoices = 30
	maxValueChoices     = 8
	maxVersionChoices   = 200
)

// Choices returns the values that occur in about f's period, whatever else f asks. It reads only the rollups.
func (s *Service) Choices(ctx context.Context, f api.Filter) (api.Choices, error) {
	var c api.Choices
	group, ctx := safe.WithContext(ctx)
	group.Go(func() error {
		judged, err := s.judgedSkills(ctx, f)
		c.Skills = slices.Compact(slices.Sorted(slices.Values(append(judged, s.knownSkills(api.Filter{})...))))
		return err
	})
	group.Go(func() error { return s.addVerdictChoices(ctx, &c, f) })
	group.Go(func() (err error) { c.Attributes, err = s.attributeChoices(ctx, roughPeriod(f)); return err })
	if err := group.Wait(); err != nil {
		return api.Choices{}, fmt.Errorf("read the filter's choices: %w", err)
	}
	return c, nil
}

// roughPeriod returns f's source and range, widened to whole days in UTC.
func roughPeriod(f api.Filter) api.Filter {
	period := api.Filter{Source: f.Source, From: f.From.Truncate(oneDay)}
	if !f.To.IsZero() {
		period.To = f.To.Add(oneDay - 1).Truncate(oneDay)
	}
	return period
}

// judgedSkills names, some more than once, the skills that have a verdict in about f's period.
func (s *Service) judgedSkills(ctx context.Context, f api.Filter) ([]string, error) {
	if f.Skill != "" {
		sc := s.verdictDays(roughPeriod(f))
		return clickhouse.Column[string](ctx, s.db, `SELECT skill`+sc.from()+`GROUP BY skill HAVING sum(n) > 0`, sc.params)
	}
	// The page reads every skill's kinds anyway.
	kinds, err := s.verdictKinds(ctx, roughPeriod(f))
	skills := make([]string, len(kinds))
	for i, k := range kinds {
		skills[i] = k.skill
	}
	return skills, err
}

func (s *Service) addVerdictChoices(ctx context.Context, c *api.Choices, f api.Filter) error {
	kinds, err := s.verdictKinds(ctx, roughPeriod(f).WithSkill(f.Skill))
	causes, seen := map[cause.Cause]bool{}, map[string]time.Time{}
	for _, k := range kinds {
		if first, ok := seen[k.version]; k.skill == f.Skill && k.version != "" && (!ok || k.first.Before(first)) {
			seen[k.version] = k.first
		}
		if f.Bucket == "" || slices.Contains(api.BucketsOf(f.Bucket), k.bucket) {
			causes[k.cause] = true
		}
	}
	versions := s.oldestFirst(f.Skill, seen)
	slices.Reverse(versions)
	c.Versions = versions[:min(len(versions), maxVersionChoices)]
	c.Causes = slices.DeleteFunc(cause.OfVerdicts(), func(cause cause.Cause) bool { return !causes[cause] })
	return err
}

func (s *Service) attributeChoices(ctx context.Context, period api.Filter) ([]api.AttributeChoice, error) {
	sc := s.runRows(period)
	sc.table = "facet_hours"
	sc.params["values"], sc.params["rows"] = maxValueChoices+1, maxAttributeChoices*(maxValueChoices+1)
	sql := `SELECT name, value` + sc.from() + `AND kind = 'attr' GROUP BY name, value HAVING sum(n) > 0
		ORDER BY name, sum(n) DESC, value LIMIT {values:UInt32} BY name LIMIT {rows:UInt32}`
	var choices []api.AttributeChoice
	err := s.db.Each(ctx, sql, sc.params, func(scan clickhouse.Scan) error {
		var name, value string
		if err := scan(&name, &value); err != nil {
			return err
		}
		if len(choices) == 0 || choices[len(choices)-1].Name != name {
			choices = append(choices, api.AttributeChoice{Name: name})
		}
		a := &choices[len(choices)-1]
		// The rollup has an attribute with very many values under the empty one.
		a.More = value == "" || len(a.Values) == maxValueChoices
		if !a.More {
			a.Values = append(a.Values, value)
		}
		return nil
	})
	return choices, err
}
