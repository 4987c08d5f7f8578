package triage

import (
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Sighting is a time at which a skill was listed or loaded in a project, which may be unnamed.
type Sighting struct {
	Skill, Project string
	At             time.Time
}

// sightings holds when each skill was first listed or loaded: anywhere, and by project.
type sightings struct {
	first     map[string]time.Time
	byProject map[string]map[string]time.Time
}

func seenBy(first map[string]time.Time, name string, t time.Time) bool {
	at, ok := first[name]
	return ok && !at.After(t)
}

// NewSightings returns, for each skill and project, the first of the runs' sightings that is earlier than any known.
func (c *Catalog) NewSightings(runs []*run.Record) []Sighting {
	news := map[Sighting]time.Time{}
	for _, r := range runs {
		project := r.Project()
		known := c.seen.byProject[project]
		note := func(name string) {
			if seenBy(known, name, r.Time) {
				return
			}
			key := Sighting{Skill: name, Project: project}
			if at, ok := news[key]; !ok || r.Time.Before(at) {
				news[key] = r.Time
			}
		}
		for i := range r.Injected {
			note(r.Injected[i].Name)
		}
		if r.Selection == nil {
			continue
		}
		for i := range r.Selection.Candidates {
			note(r.Selection.Candidates[i].Name)
		}
		for i := 0; r.Injected == nil && i < len(r.Selection.Selected); i++ {
			note(r.Selection.Selected[i])
		}
	}
	var list []Sighting
	for s, at := range news {
		s.At = at
		list = append(list, s)
	}
	return list
}

// WithSightings returns a catalog that knows of these too.
func (c *Catalog) WithSightings(list []Sighting) *Catalog {
	next := *c
	next.seen = sightings{map[string]time.Time{}, map[string]map[string]time.Time{}}
	maps.Copy(next.seen.first, c.seen.first)
	maps.Copy(next.seen.byProject, c.seen.byProject)
	copied := map[string]bool{}
	for _, s := range list {
		if !copied[s.Project] {
			copied[s.Project], next.seen.byProject[s.Project] = true, map[string]time.Time{}
			maps.Copy(next.seen.byProject[s.Project], c.seen.byProject[s.Project])
		}
		for _, first := range []map[string]time.Time{next.seen.first, next.seen.byProject[s.Project]} {
			if !seenBy(first, s.Skill, s.At) {
				first[s.Skill] = s.At
			}
		}
	}
	return &next
}

// Changes reports whether a new sighting can change the verdicts of later runs: it makes the skill exist earlier,
// or brings one that runs can need into a project. It changes none of the runs before it.
func (c *Catalog) Changes(s Sighting) bool {
	return !seenBy(c.seen.first, s.Skill, s.At) || s.Project != "" &&
		slices.ContainsFunc(c.watched, func(e *entry) bool { return e.Name == s.Skill || slices.Contains(e.aliases, s.Skill) })
}

// Seen reports whether any run has listed or loaded a skill of that name.
func (c *Catalog) Seen(name string) bool {
	_, seen := c.seen.first[name]
	return seen
}

// seenBy reports whether the skill had been listed or loaded by t, under any of its names.
func (e *entry) seenBy(first map[string]time.Time, t time.Time) bool {
	return seenBy(first, e.Name, t) ||
		slices.ContainsFunc(e.aliases, func(alias string) bool { return alias != bareName(e.Name) && seenBy(first, alias, t) })
}
