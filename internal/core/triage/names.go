package triage

import (
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// otherNames returns the names in the skill's frontmatter, those that it had before, and its name without its plugin's.
func (e *entry) otherNames() []string {
	names := []string{bareName(e.Name)}
	prefix := strings.TrimSuffix(e.Name, bareName(e.Name))
	for _, c := range append([]*Copy{e.shared}, e.copies...) {
		for _, text := range c.texts {
			if text.Name != "" {
				names = append(names, text.Name, prefix+text.Name)
			}
		}
	}
	for _, v := range e.History.Versions() {
		names = append(names, v.Aliases...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == e.Name })
}

// NameToday returns the name under which a skill that a run mentions gets its verdict.
//
// Another name counts only where nothing speaks for two skills: no skill has that name now, and the run does not list both.
// Across projects, or with a plugin's name added, the text or the description must be the same too.
func (c *Catalog) NameToday(name string, r *run.Record) string {
	known := c.aliases[name]
	bare := bareName(name)
	if known == nil && (bare == name || c.aliases[bare] == nil && c.entries[bare] == nil) {
		return name
	}
	hash, description := loadedHash(r, name), ""
	if candidate := listed(r, name); candidate != nil {
		description = candidate.Description
	}
	own := c.entry(name).copyFor(r.Project(), hash)
	if own.hasLiveVersion() && (own.Project == r.Project() || own.Project == "" || own.hasText(hash)) {
		return name
	}
	possible := known
	if bare != name {
		possible = append(slices.Concat(known, c.aliases[bare]), c.entry(bare))
	}
	for i, e := range possible {
		other := e.copyFor(r.Project(), hash)
		sameProject := i < len(known) && other.synced && other.Project == r.Project() && name != bareName(e.Name)
		if other.hasLiveVersion() && listed(r, e.Name) == nil && (sameProject || other.hasText(hash) || other.hasDescription(description)) {
			return e.Name
		}
	}
	return name
}

// Aliases returns the other names that the skill's versions give it. The caller must not change them.
func (c *Catalog) Aliases(name string) []string { return c.entry(name).aliases }

// Related returns the skill's name with all those under which a run may mention it, and those that it may stand for.
func (c *Catalog) Related(name string) []string {
	names := append([]string{name}, c.entry(name).aliases...)
	for other := range c.seen.first {
		if other != bareName(other) && slices.Contains(names, bareName(other)) {
			names = append(names, other)
		}
	}
	for _, e := range append(slices.Concat(c.aliases[name], c.aliases[bareName(name)]), c.entry(bareName(name))) {
		names = append(names, e.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func listed(r *run.Record, name string) *run.Candidate {
	if r.Selection == nil {
		return nil
	}
	for i := range r.Selection.Candidates {
		if r.Selection.Candidates[i].Name == name {
			return &r.Selection.Candidates[i]
		}
	}
	return nil
}

func loadedHash(r *run.Record, name string) string {
	for i := range r.Injected {
		if in := &r.Injected[i]; in.Name == name && in.BodySHA256 != "" {
			return in.BodySHA256
		}
	}
	return ""
}
