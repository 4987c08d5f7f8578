package triage

import (
	"maps"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Copy is a skill as one project has it.
type Copy struct {
	// Project is empty for versions and rules that belong to no project.
	Project string
	History skill.History
	Rules   *rule.Set

	// synced says that the project has versions of its own.
	synced   bool
	triggers []rule.Matchers
	// texts holds what is read from each version whose body is known.
	texts map[*skill.Version]*versionText
}

type versionText struct {
	skill.Frontmatter
	// quoted says whether the text has the quote of each rule.
	quoted []bool
}

// entry is a skill prepared for judging.
type entry struct {
	Skill
	// copies are the projects' own, by project. shared is what belongs to no project.
	copies []*Copy
	shared *Copy
	// aliases are the other names by which a run may know the skill.
	aliases []string
}

func newEntry(s Skill) *entry {
	byProject := map[string][]skill.Version{}
	for project := range s.ProjectRules {
		byProject[project] = nil
	}
	for _, v := range s.History.Versions() {
		byProject[v.Project] = append(byProject[v.Project], v)
	}
	unowned := byProject[""]
	delete(byProject, "")
	// Versions from a registry or the API hold in every project. Those that git gave without naming a project
	// stand in only where a project has sent none.
	everywhere := slices.DeleteFunc(slices.Clone(unowned), func(v skill.Version) bool { return v.Origin == skill.FromGit })

	e := &entry{Skill: s, shared: newCopy("", unowned, s.Rules)}
	for _, project := range slices.Sorted(maps.Keys(byProject)) {
		rules, own := s.ProjectRules[project]
		if !own {
			rules = s.Rules
		}
		versions := slices.Concat(byProject[project], everywhere)
		if byProject[project] == nil {
			versions = borrowed(unowned, byProject)
		}
		c := newCopy(project, versions, rules)
		c.synced = byProject[project] != nil
		e.copies = append(e.copies, c)
	}
	e.aliases = e.otherNames()
	return e
}

// borrowed returns the versions for a project that has rules of its own but no text: those that belong to no project or,
// if there are none, those of the first project that has any.
func borrowed(unowned []skill.Version, byProject map[string][]skill.Version) []skill.Version {
	for _, project := range slices.Sorted(maps.Keys(byProject)) {
		if unowned == nil {
			unowned = byProject[project]
		}
	}
	return unowned
}

func newCopy(project string, versions []skill.Version, rules *rule.Set) *Copy {
	c := &Copy{Project: project, History: skill.NewHistory(versions), Rules: rules, triggers: rules.Triggers(), texts: map[*skill.Version]*versionText{}}
	versions = c.History.Versions()
	for i := range versions {
		v := &versions[i]
		if v.Body == "" {
			continue
		}
		text := &versionText{Frontmatter: skill.ReadFrontmatter(v.Body)}
		if len(rules.All()) > 0 {
			folded := skill.Fold(v.Body)
			for j := range rules.Rules {
				text.quoted = append(text.quoted, rules.Rules[j].QuotedIn(folded))
			}
		}
		c.texts[v] = text
	}
	return c
}

// copyFor returns the copy by which a run in a project is judged, given the hash of the text that it loaded, if any.
// That is the project's own, or another in one of its folders that has the text. A project with none uses
// another project's: one with the text, or else the first.
func (e *entry) copyFor(project, hash string) *Copy {
	var own, first, sameText *Copy
	for _, c := range e.copies {
		switch {
		case c.Project == project:
			own = c
		case !c.synced:
		case c.hasText(hash) && (sameText == nil || c.liesIn(project)):
			sameText = c
		case first == nil:
			first = c
		}
	}
	switch {
	case own != nil && (sameText == nil || !sameText.liesIn(project) || own.hasText(hash)):
		return own
	case sameText != nil:
		return sameText
	case first == nil, e.shared.hasText(hash):
		return e.shared
	}
	return first
}

// liesIn reports whether c is a further copy in a folder of the project.
func (c *Copy) liesIn(project string) bool { return strings.HasPrefix(c.Project, project+"/") }

func (c *Copy) hasText(hash string) bool {
	versions := c.History.Versions()
	for i := range versions {
		if versions[i].HasHash(hash) {
			return true
		}
	}
	return false
}

func (c *Copy) hasDescription(listed string) bool {
	listed = skill.Fold(strings.TrimRight(listed, ".…"))
	for _, text := range c.texts {
		if listed != "" && strings.HasPrefix(skill.Fold(text.Description), listed) {
			return true
		}
	}
	return false
}

// hasLiveVersion reports whether the copy has a version that was not withdrawn.
func (c *Copy) hasLiveVersion() bool {
	return slices.ContainsFunc(c.History.Versions(), func(v skill.Version) bool { return v.WithdrawnAt.IsZero() })
}

// quotes says whether a version, which may be nil, has the quote of the rule at index i.
func (c *Copy) quotes(v *skill.Version, i int) Answer {
	text := c.texts[v]
	if text == nil || text.quoted == nil || c.Rules.Rules[i].Quotes == nil {
		return NotKnown
	}
	return answer(text.quoted[i])
}

// frontmatter returns that of a version, which is empty if the version is nil or its text is not known.
func (c *Copy) frontmatter(v *skill.Version) skill.Frontmatter {
	if text := c.texts[v]; text != nil {
		return text.Frontmatter
	}
	return skill.Frontmatter{}
}
