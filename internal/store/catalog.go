package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Catalog returns what is known of all skills now.
func (s *Store) Catalog() *triage.Catalog { return s.catalog.Load() }

func (s *Store) loadCatalog(ctx context.Context) error {
	versions, err := s.versions(ctx)
	if err != nil {
		return fmt.Errorf("read versions: %w", err)
	}
	var sets []RuleSet
	err = s.db.Select(ctx, &sets, `SELECT `+clickhouse.Columns[RuleSet]()+` FROM rule_sets ORDER BY seq DESC LIMIT 1 BY skill, project`, nil)
	if err != nil {
		return fmt.Errorf("read rules: %w", err)
	}
	var labels []Label
	if err := s.db.Select(ctx, &labels, `SELECT `+clickhouse.Columns[Label]()+` FROM labels FINAL`, nil); err != nil {
		return fmt.Errorf("read labels: %w", err)
	}
	seen, err := s.readSightings(ctx, `SELECT skill, project, min(at) FROM sightings GROUP BY ALL`)
	if err != nil {
		return err
	}

	skills := map[string]triage.Skill{}
	edit := func(name string, change func(*triage.Skill)) {
		known := skills[name]
		known.Name = name
		change(&known)
		skills[name] = known
	}
	for name, list := range versions {
		edit(name, func(k *triage.Skill) { k.History = s.history(name, list) })
	}
	for _, set := range slices.Backward(sets) {
		rules, err := rule.Parse([]byte(set.Source))
		if err != nil {
			return fmt.Errorf("stored rules of %q: %w", set.Skill, err)
		}
		edit(set.Skill, func(k *triage.Skill) { *k = k.WithRules(set.Project, rules) })
	}
	for _, label := range labels {
		edit(label.Skill, label.addTo)
	}
	s.catalog.Store(triage.NewCatalog(slices.Collect(maps.Values(skills))).WithSightings(seen))
	return nil
}

// editSkill changes the catalog in memory, after the change was stored.
func (s *Store) editSkill(name string, change func(*triage.Skill)) {
	known := s.Catalog().Skill(name)
	change(&known)
	s.catalog.Store(s.Catalog().With(known))
}

// Label says whether a skill should load for the requests that have a key.
type Label struct {
	Skill      string `ch:"skill"`
	RequestKey uint64 `ch:"request_key"`
	Wanted     bool   `ch:"wanted"`
}

type labelRow struct {
	Label
	Seq Seq `ch:"seq"`
}

func (l Label) addTo(k *triage.Skill) {
	if k.Labels == nil {
		k.Labels = map[uint64]bool{}
	}
	k.Labels[l.RequestKey] = l.Wanted
}

// PutLabels stores the labels that are news, and returns their jobs.
func (s *Store) PutLabels(ctx context.Context, seq Seq, labels []Label) (Jobs, error) {
	var rows []labelRow
	requests := map[string][]uint64{}
	edited := map[string]*triage.Skill{}
	for _, label := range labels {
		known := edited[label.Skill]
		if known == nil {
			known = new(s.Catalog().Skill(label.Skill))
		}
		if wanted, ok := known.Labels[label.RequestKey]; ok && wanted == label.Wanted {
			continue
		}
		if edited[label.Skill] == nil {
			known.Labels, edited[label.Skill] = maps.Clone(known.Labels), known
		}
		label.addTo(known)
		rows, requests[label.Skill] = append(rows, labelRow{label, seq}), append(requests[label.Skill], label.RequestKey)
	}
	if err := clickhouse.Insert(ctx, s.db, "labels", rows); err != nil {
		return nil, err
	}
	jobs := Jobs{}
	for name, known := range edited {
		jobs[name] = NewStandardJob(seq, Reach{Requests: requests[name]})
		s.editSkill(name, func(k *triage.Skill) { k.Labels = known.Labels })
	}
	return jobs, nil
}
