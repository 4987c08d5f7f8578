package triage

import (
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/rule"
	"github.com/skilltriage/skilltriage/internal/skill"
)

// Skill is what is known of one skill apart from its runs.
type Skill struct {
	Name    string
	History skill.History
	Rules   *rule.Set
	// Labels says, by run.Record.RequestKey, whether the skill should load for a request.
	Labels map[uint64]bool
}

// Catalog is what is known of all skills. It does not change once made, so it is safe to share.
type Catalog struct {
	skills  []Skill
	entries map[string]*entry
	// watched are the skills that a run can need without naming them: by a guarded action, or by a label.
	watched []*entry
}

// entry is a skill prepared for judging.
type entry struct {
	Skill
	// quoted says, for each version whose body is known, whether it has the quote of each rule.
	quoted map[*skill.Version][]bool
}

// NewCatalog indexes skills for judging.
func NewCatalog(skills []Skill) *Catalog {
	entries := make(map[string]*entry, len(skills))
	for _, s := range skills {
		entries[s.Name] = newEntry(s)
	}
	return index(entries)
}

func index(entries map[string]*entry) *Catalog {
	c := &Catalog{entries: entries}
	for _, e := range entries {
		c.skills = append(c.skills, e.Skill)
		if len(e.Labels) > 0 || slices.ContainsFunc(e.Rules.All(), func(r rule.Rule) bool { return r.Before != nil }) {
			c.watched = append(c.watched, e)
		}
	}
	slices.SortFunc(c.skills, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	return c
}

func newEntry(s Skill) *entry {
	e := &entry{Skill: s, quoted: map[*skill.Version][]bool{}}
	rules, versions := s.Rules.All(), s.History.Versions()
	for i := range versions {
		if v := &versions[i]; v.Body != "" && len(rules) > 0 {
			folded := skill.Fold(v.Body)
			for j := range rules {
				e.quoted[v] = append(e.quoted[v], rules[j].QuotedIn(folded))
			}
		}
	}
	return e
}

// quotes says whether a version, which may be nil, has the quote of the rule at index i.
func (e *entry) quotes(v *skill.Version, i int) Answer {
	quoted, known := e.quoted[v]
	if !known || e.Rules.Rules[i].Quotes == nil {
		return NotKnown
	}
	return answer(quoted[i])
}

// Skills returns the skills by name. The caller must not change them.
func (c *Catalog) Skills() []Skill { return c.skills }

// Skill returns what is known of the named skill, which may be only its name.
func (c *Catalog) Skill(name string) Skill { return c.entry(name).Skill }

func (c *Catalog) entry(name string) *entry {
	if e, ok := c.entries[name]; ok {
		return e
	}
	return &entry{Skill: Skill{Name: name}}
}

// With returns a catalog in which s replaces the skill of its name.
func (c *Catalog) With(s Skill) *Catalog {
	entries := map[string]*entry{s.Name: newEntry(s)}
	for name, e := range c.entries {
		if name != s.Name {
			entries[name] = e
		}
	}
	return index(entries)
}

// FilledIn reports whether body is user text: a published version's, but only once its placeholders are filled in.
func (c *Catalog) FilledIn(skillName, body string) bool {
	history := c.entry(skillName).History
	v := history.FilledIn(body, time.Time{})
	return v != nil && skill.Canonical(v.Body) != skill.Canonical(body)
}
