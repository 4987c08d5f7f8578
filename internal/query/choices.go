package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

const (
	maxAttributeChoices = 30
	maxValueChoices     = 8
	maxVersionChoices   = 200
)

// Choices are the values that the filter bar offers.
type Choices struct {
	Skills []string
	// Versions are those of the filter's skill, newest first.
	Versions   []string
	Causes     []cause.Cause
	Attributes []AttributeChoice
}

// AttributeChoice is an attribute with its most common values.
type AttributeChoice struct {
	Name   string
	Values []string
	// More is set when it has other values too.
	More bool
}

// Choices returns the values that occur in about f's period, whatever else f asks. It reads only the rollups.
func (s *Service) Choices(ctx context.Context, f Filter) (Choices, error) {
	var c Choices
	group, ctx := safe.WithContext(ctx)
	group.Go(func() error {
		judged, err := s.judgedSkills(ctx, f)
		c.Skills = slices.Compact(slices.Sorted(slices.Values(append(judged, s.knownSkills(Filter{})...))))
		return err
	})
	group.Go(func() error { return s.addVerdictChoices(ctx, &c, f) })
	group.Go(func() (err error) { c.Attributes, err = s.attributeChoices(ctx, f.roughPeriod()); return err })
	if err := group.Wait(); err != nil {
		return Choices{}, fmt.Errorf("read the filter's choices: %w", err)
	}
	return c, nil
}

// roughPeriod returns f's source and range, widened to whole days in UTC.
func (f Filter) roughPeriod() Filter {
	period := Filter{Source: f.Source, From: f.From.Truncate(oneDay)}
	if !f.To.IsZero() {
		period.To = f.To.Add(oneDay - 1).Truncate(oneDay)
	}
	return period
}

// judgedSkills names, some more than once, the skills that have a verdict in about f's period.
func (s *Service) judgedSkills(ctx context.Context, f Filter) ([]string, error) {
	if f.Skill != "" {
		sc := s.verdictDays(f.roughPeriod())
		return clickhouse.Column[string](ctx, s.db, `SELECT skill`+sc.from()+`GROUP BY skill HAVING sum(n) > 0`, sc.params)
	}
	// The page reads every skill's kinds anyway.
	kinds, err := s.verdictKinds(ctx, f.roughPeriod())
	skills := make([]string, len(kinds))
	for i, k := range kinds {
		skills[i] = k.skill
	}
	return skills, err
}

func (s *Service) addVerdictChoices(ctx context.Context, c *Choices, f Filter) error {
	kinds, err := s.verdictKinds(ctx, f.roughPeriod().WithSkill(f.Skill))
	causes, seen := map[cause.Cause]bool{}, map[string]time.Time{}
	for _, k := range kinds {
		if first, ok := seen[k.version]; k.skill == f.Skill && k.version != "" && (!ok || k.first.Before(first)) {
			seen[k.version] = k.first
		}
		if f.Bucket == "" || slices.Contains(bucketsOf(f.Bucket), k.bucket) {
			causes[k.cause] = true
		}
	}
	versions := s.oldestFirst(f.Skill, seen)
	slices.Reverse(versions)
	c.Versions = versions[:min(len(versions), maxVersionChoices)]
	c.Causes = slices.DeleteFunc(cause.OfVerdicts(), func(cause cause.Cause) bool { return !causes[cause] })
	return err
}

func (s *Service) attributeChoices(ctx context.Context, period Filter) ([]AttributeChoice, error) {
	sc := s.runRows(period)
	sc.table = "facet_hours"
	sc.params["values"], sc.params["rows"] = maxValueChoices+1, maxAttributeChoices*(maxValueChoices+1)
	sql := `SELECT name, value` + sc.from() + `AND kind = 'attr' GROUP BY name, value HAVING sum(n) > 0
		ORDER BY name, sum(n) DESC, value LIMIT {values:UInt32} BY name LIMIT {rows:UInt32}`
	var choices []AttributeChoice
	err := s.db.Each(ctx, sql, sc.params, func(scan clickhouse.Scan) error {
		var name, value string
		if err := scan(&name, &value); err != nil {
			return err
		}
		if len(choices) == 0 || choices[len(choices)-1].Name != name {
			choices = append(choices, AttributeChoice{Name: name})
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
