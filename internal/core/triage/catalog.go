package triage

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Skill is what is known of one skill apart from its runs.
type Skill struct {
	Name string
	// History has the versions of all projects. Catalog.Copy gives those of one.
	History skill.History
	// Rules hold in every project that has no entry in ProjectRules.
	Rules        *rule.Set
	ProjectRules map[string]*rule.Set
	// Labels says, by run.Record.RequestKey, whether the skill should load for a request.
	Labels map[uint64]bool
}

// Label says whether a skill should load for the requests that have a run.RequestKey.
type Label struct {
	Skill      string
	RequestKey uint64
	Wanted     bool
}

// WithRules returns the skill with set as the rules of a project or, for the empty name, of all projects.
func (s Skill) WithRules(project string, set *rule.Set) Skill {
	if project == "" {
		s.Rules, s.ProjectRules = set, nil
		return s
	}
	all := map[string]*rule.Set{}
	maps.Copy(all, s.ProjectRules)
	all[project], s.ProjectRules = set, all
	return s
}

// RuleSets returns the rule sets that are in use in any project.
func (s Skill) RuleSets() []*rule.Set {
	sets := slices.Collect(maps.Values(s.ProjectRules))
	if s.Rules != nil {
		sets = append(sets, s.Rules)
	}
	return sets
}

// Catalog is what is known of all skills. It does not change once made, so it is safe to share.
type Catalog struct {
	skills  []Skill
	entries map[string]*entry
	// watched are the skills that a run can need without naming them: by what it does, or by a label.
	watched []*entry
	// aliases holds the skills that each other name may stand for.
	aliases map[string][]*entry
	seen    sightings
	library *derive.Library
}

// NewCatalog indexes skills for judging.
func NewCatalog(skills []Skill) *Catalog {
	entries := make(map[string]*entry, len(skills))
	for _, s := range skills {
		entries[s.Name] = newEntry(s)
	}
	return index(entries, sightings{}, derive.NewLibrary())
}

func index(entries map[string]*entry, seen sightings, library *derive.Library) *Catalog {
	c := &Catalog{entries: entries, aliases: map[string][]*entry{}, seen: seen, library: library}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e := entries[name]
		c.skills = append(c.skills, e.Skill)
		if len(e.Labels) > 0 || slices.ContainsFunc(e.RuleSets(), func(s *rule.Set) bool { return s.Triggers() != nil }) {
			c.watched = append(c.watched, e)
		}
		for _, alias := range e.aliases {
			c.aliases[alias] = append(c.aliases[alias], e)
		}
	}
	return c
}

// Skills returns, by name, the skills that have versions, rules or labels. The caller must not change them.
func (c *Catalog) Skills() []Skill { return c.skills }

// Skill returns what is known of the named skill, which may be only its name.
func (c *Catalog) Skill(name string) Skill { return c.entry(name).Skill }

// Copy returns the versions and rules of a skill that hold in a project, which may be unnamed.
func (c *Catalog) Copy(name, project string) *Copy { return c.entry(name).copyFor(project, "") }

// Projects returns, in order, the projects that have versions or rules of their own for the skill.
func (c *Catalog) Projects(name string) (projects []string) {
	for _, own := range c.entry(name).copies {
		projects = append(projects, own.Project)
	}
	return projects
}

// Library returns what has been derived from the skills' texts.
func (c *Catalog) Library() *derive.Library { return c.library }

var noCopy = &Copy{}

func (c *Catalog) entry(name string) *entry {
	if e, ok := c.entries[name]; ok {
		return e
	}
	return &entry{Skill: Skill{Name: name}, shared: noCopy}
}

// With returns a catalog in which s replaces the skill of its name.
func (c *Catalog) With(s Skill) *Catalog {
	entries := maps.Clone(c.entries)
	entries[s.Name] = newEntry(s)
	return index(entries, c.seen, c.library)
}

// FilledIn reports whether body is user text: a published version's, but only once its placeholders are filled in.
func (c *Catalog) FilledIn(skillName, body string) bool {
	return slices.ContainsFunc(append(slices.Clip(c.aliases[skillName]), c.entry(skillName), c.entry(bareName(skillName))), func(e *entry) bool {
		v := e.History.FilledIn(body, time.Time{})
		return v != nil && skill.Canonical(v.Body) != skill.Canonical(body)
	})
}

// bareName returns a skill's name without that of its plugin.
func bareName(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }
