// Package catalog stores what is known of skills apart from their runs: versions, rules in use, labels, and what runs
// have shown of them. Every verdict needs it, so all of it is kept in memory too, as a triage.Catalog.
package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Skills reads and writes the tables about skills. Reads are safe at any time, and writes must come one at a time.
type Skills struct {
	db     *clickhouse.DB
	bodies *bodies.Table
	now    func() time.Time

	// current is replaced by each change, so a reader keeps the one that it began with.
	current      atomic.Pointer[triage.Catalog]
	descriptions descriptionIndex
	// tokenCounts holds the table of that name, by skill. Only writes use it.
	tokenCounts map[string][]tokenCount
}

// New returns the skills in db. Call LoadSkills before anything else.
func New(db *clickhouse.DB, texts *bodies.Table, now func() time.Time) *Skills {
	return &Skills{db: db, bodies: texts, now: now}
}

// LoadSkills replaces what is in memory with what the database holds.
func (s *Skills) LoadSkills(ctx context.Context) error {
	for _, load := range []func(context.Context) error{s.loadTokenCounts, s.loadCatalog, s.loadDescriptions} {
		if err := load(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Catalog returns what is known of all skills now.
func (s *Skills) Catalog() *triage.Catalog { return s.current.Load() }

// rulesInUse is the last rules document that was saved for a skill in a project.
type rulesInUse struct {
	Skill   string `ch:"skill"`
	Project string `ch:"project"`
	Source  string `ch:"source"`
}

func (s *Skills) loadCatalog(ctx context.Context) error {
	versions, err := s.versions(ctx)
	if err != nil {
		return fmt.Errorf("read versions: %w", err)
	}
	var sets []rulesInUse
	err = s.db.Select(ctx, &sets, `SELECT `+clickhouse.Columns[rulesInUse]()+` FROM rule_sets ORDER BY seq DESC LIMIT 1 BY skill, project`, nil)
	if err != nil {
		return fmt.Errorf("read rules: %w", err)
	}
	var labels []labelRow
	if err := s.db.Select(ctx, &labels, `SELECT `+clickhouse.Columns[labelRow]()+` FROM labels FINAL`, nil); err != nil {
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
	s.current.Store(triage.NewCatalog(slices.Collect(maps.Values(skills))).WithSightings(seen))
	return nil
}

// UseRules puts a skill's rules in use in a project or, for the empty name, in all. They must be stored already.
func (s *Skills) UseRules(name, project string, rules *rule.Set) {
	s.editSkill(name, func(k *triage.Skill) { *k = k.WithRules(project, rules) })
}

// editSkill changes the catalog in memory, after the change was stored.
func (s *Skills) editSkill(name string, change func(*triage.Skill)) {
	known := s.Catalog().Skill(name)
	change(&known)
	s.current.Store(s.Catalog().With(known))
}
