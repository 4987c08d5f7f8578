// Package rule parses a skill's rules and checks a list of tool calls against them.
package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/skill"
)

// Set is a skill's rules, in the order of their file. A nil Set has none.
type Set struct {
	Rules []Rule
}

// Rule is one thing that a skill requires or forbids. It has either Require or Forbid.
type Rule struct {
	ID string
	// Line is where the rule starts in its file.
	Line int
	// Quotes are the wordings in which the skill says so. A rule may have none.
	Quotes []string
	// Before is the guarded action. Without it, Require must be met before the run ends.
	Require, Before, Since, Forbid Matchers
	// FailsIf and PassesIf read an attempt's output, and may be nil.
	FailsIf, PassesIf *regexp.Regexp
	When              []Condition
}

// Condition holds for a run whose attribute has one of the values.
type Condition struct {
	Attribute string
	Values    []string
}

// All returns the rules, of which a nil Set has none.
func (s *Set) All() []Rule {
	if s == nil {
		return nil
	}
	return s.Rules
}

// OnlyForbids reports whether no rule requires anything.
func (s *Set) OnlyForbids() bool {
	return !slices.ContainsFunc(s.All(), func(r Rule) bool { return r.Require != nil })
}

// Literals returns lower-case strings of which a run must contain at least one, in a call's tool name, command, path
// or skill with quotes and backslashes removed, to need the skill through a guarded action.
// When ok is false no such list exists and any run may.
func (s *Set) Literals() (literals []string, ok bool) {
	for _, r := range s.All() {
		for _, m := range r.Before {
			// A skill can load without a call that names it.
			if m.literal == "" || m.Kind == Skill {
				return nil, false
			}
			literals = append(literals, m.literal)
		}
	}
	slices.Sort(literals)
	return slices.Compact(literals), true
}

// Holds reports whether a run with these attributes meets the rule's conditions.
func (r *Rule) Holds(attributes map[string]string) bool {
	for _, c := range r.When {
		if value, ok := attributes[c.Attribute]; !ok || !slices.Contains(c.Values, value) {
			return false
		}
	}
	return true
}

// ReadsText reports whether the rule looks at output or the reply, which expire.
func (r *Rule) ReadsText() bool {
	return r.FailsIf != nil || r.PassesIf != nil || r.Require.has(Reply)
}

// QuotedIn reports whether a text, in the form that skill.Fold gives it, has one of the rule's quotes.
func (r *Rule) QuotedIn(folded string) bool {
	return slices.ContainsFunc(r.Quotes, func(quote string) bool { return strings.Contains(folded, skill.Fold(quote)) })
}
