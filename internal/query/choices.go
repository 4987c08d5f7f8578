package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store"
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

func (s *Service) addVerdictChoices(ctx context.Context, c *api.Choices, f api.Filter) error {
	kinds, err := s.verdictKinds(ctx, roughPeriod(f))
	causes, seen := map[cause.Cause]bool{}, map[string]time.Time{}
	c.Skills = s.knownSkills(api.Filter{})
	for _, k := range kinds {
		c.Skills = append(c.Skills, k.Skill)
		if f.Skill != "" && k.Skill != f.Skill {
			continue
		}
		if first, ok := seen[k.Version]; k.Skill == f.Skill && k.Version != "" && (!ok || k.first.Before(first)) {
			seen[k.Version] = k.first
		}
		if f.Bucket == "" || slices.Contains(api.BucketsOf(f.Bucket), k.Bucket) {
			causes[k.Cause] = true
		}
	}
	c.Skills = slices.Compact(slices.Sorted(slices.Values(c.Skills)))
	versions := s.oldestFirst(f.Skill, seen)
	slices.Reverse(versions)
	c.Versions = versions[:min(len(versions), maxVersionChoices)]
	c.Causes = slices.DeleteFunc(cause.OfVerdicts(), func(cause cause.Cause) bool { return !causes[cause] })
	return err
}

type attributeValue struct{ name, value string }

func (s *Service) attributeChoices(ctx context.Context, period api.Filter) (choices []api.AttributeChoice, err error) {
	c, err := counting[attributeValue]{
		name: "attributes", columns: "name, value", targets: func(a *attributeValue) []any { return []any{&a.name, &a.value} },
		rows: func(f api.Filter) (string, clickhouse.Params) {
			sc := s.runRows(f)
			sc.table = "facet_hours"
			return sc.from() + `AND kind = 'attr'`, sc.params
		},
		written: func(w store.Write, add func(attributeValue, writtenRow)) {
			for i := range w.Runs {
				for name, value := range store.AttrsOf(w.Runs[i].Attrs) {
					if value, counted := s.store.Facet(name, value); counted {
						add(attributeValue{name, value}, writtenRun(&w.Runs[i]))
					}
				}
			}
		},
	}.count(ctx, s, period, api.Day)
	runs := map[attributeValue]int64{}
	for i, total := range c.totals() {
		if total > 0 {
			runs[c.kinds[i]] = total
		}
	}
	for _, found := range slices.SortedFunc(maps.Keys(runs), func(a, b attributeValue) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(runs[b], runs[a]), cmp.Compare(a.value, b.value))
	}) {
		if len(choices) == 0 || choices[len(choices)-1].Name != found.name {
			choices = append(choices, api.AttributeChoice{Name: found.name})
		}
		a := &choices[len(choices)-1]
		// The rollup has an attribute with very many values under the empty one.
		a.More = a.More || found.value == "" || len(a.Values) == maxValueChoices
		if !a.More {
			a.Values = append(a.Values, found.value)
		}
	}
	return choices[:min(len(choices), maxAttributeChoices)], err
}
