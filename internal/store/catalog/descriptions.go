package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// maxDescriptions bounds what is kept of a skill whose description differs from run to run.
const maxDescriptions = 100

type descriptionRow struct {
	Skill string    `ch:"skill"`
	Text  string    `ch:"description"`
	At    time.Time `ch:"at"`
}

// descriptionIndex holds the table descriptions by skill, oldest first.
type descriptionIndex struct {
	mu      sync.RWMutex
	bySkill map[string][]descriptionRow
}

func (s *Skills) loadDescriptions(ctx context.Context) error {
	var rows []descriptionRow
	if err := s.db.Select(ctx, &rows, `SELECT `+clickhouse.Columns[descriptionRow]()+` FROM descriptions FINAL ORDER BY at`, nil); err != nil {
		return fmt.Errorf("read descriptions: %w", err)
	}
	bySkill := map[string][]descriptionRow{}
	for _, row := range rows {
		bySkill[row.Skill] = append(bySkill[row.Skill], row)
	}
	s.descriptions.mu.Lock()
	defer s.descriptions.mu.Unlock()
	s.descriptions.bySkill = bySkill
	return nil
}

// LearnDescriptions notes the descriptions under which the runs list skills. One run of each listing is enough.
func (s *Skills) LearnDescriptions(ctx context.Context, runs []*run.Record) error {
	var added []descriptionRow
	s.descriptions.mu.Lock()
	for _, r := range runs {
		for _, c := range r.Selection.Candidates {
			known := s.descriptions.bySkill[c.Name]
			isKnown := slices.ContainsFunc(known, func(row descriptionRow) bool { return row.Text == c.Description })
			if isKnown || c.Description == "" || len(known) >= maxDescriptions || c.Listing == run.ListedCut && known != nil {
				continue
			}
			row := descriptionRow{strings.Clone(c.Name), strings.Clone(c.Description), r.Time}
			known = append(slices.Clip(known), row)
			slices.SortStableFunc(known, func(a, b descriptionRow) int { return a.At.Compare(b.At) })
			added, s.descriptions.bySkill[row.Skill] = append(added, row), known
		}
	}
	s.descriptions.mu.Unlock()
	return clickhouse.Insert(ctx, s.db, "descriptions", added)
}

func (s *Skills) listedAs(name string) []descriptionRow {
	s.descriptions.mu.RLock()
	defer s.descriptions.mu.RUnlock()
	return s.descriptions.bySkill[name]
}

// Description returns the newest description under which a skill was listed, or nothing.
func (s *Skills) Description(name string) string {
	if rows := s.listedAs(name); len(rows) > 0 {
		return rows[len(rows)-1].Text
	}
	return ""
}

// DerivedTriggers returns the matchers by which any of a skill's descriptions, listed or published, says that it is needed.
func (s *Skills) DerivedTriggers(name string) (triggers []rule.Matchers) {
	catalog := s.Catalog()
	add := func(need *derive.Need) {
		if need != nil {
			triggers = append(triggers, need.Matchers)
		}
	}
	for _, row := range s.listedAs(name) {
		add(catalog.Library().Need(row.Text, nil))
	}
	for _, v := range catalog.Skill(name).History.Versions() {
		front := skill.ReadFrontmatter(v.Body)
		add(catalog.Library().Need(front.Description, front.Paths))
	}
	return triggers
}
