// Package rule parses a skill's rules and checks a session's tool calls against them.
package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Set is a skill's rules, in the order of their file. A nil Set has none.
type Set struct {
	Rules []Rule
	// NeededWhen matches what the agent should not do without the skill.
	NeededWhen Matchers
	// Everywhere makes the skill needed also in projects that never had it.
	Everywhere bool
	// FromText says whether the certain rules from the skill's text hold besides these. Without it, they do if Rules is empty.
	FromText *bool
	// Off holds the ids of those that are turned off.
	Off []string
}

// Reach is how far a rule holds, named by its key scope in a rules file.
type Reach string

// The reaches. With the empty one, a guarded action makes the skill needed, and a rule holds for the whole use.
const (
	// InUse holds only for an agent that has the skill.
	InUse Reach = "use"
	// Once holds for one pass through the skill: its first guarded action, or else until the agent first finishes a turn.
	Once Reach = "once"
)

// Mode is what a rule asks of the calls that it is about, named by its key in a rules file.
type Mode string

// The modes.
const (
	// Require asks for a call that passes.
	Require Mode = "require"
	// Step asks for a call, however it ends.
	Step Mode = "step"
	// Forbid asks for no such call.
	Forbid Mode = "forbid"
	// Starts asks for nothing, but if the call is made its program must be able to start.
	Starts Mode = "starts"
)

// Rule is one thing that a skill requires or forbids.
type Rule struct {
	ID string
	// Line is where the rule starts in its file.
	Line int
	// Quotes are the wordings in which the skill says so. A rule may have none.
	Quotes []string
	Mode   Mode
	// Calls are what the rule is about.
	Calls Matchers
	// If must have happened for the rule to apply. Before is the guarded action: without one, the rule is settled by the
	// whole use of the skill. Since voids an earlier pass.
	If, Before, Since Matchers
	// FailsIf and PassesIf read an attempt's output, and may be nil.
	FailsIf, PassesIf *regexp.Regexp
	When              []Condition
	Reach             Reach
	// Derived says that the rule comes from the skill's text, and not from a rules file.
	Derived bool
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

// OnlyForbids reports whether every rule is a ban.
func (s *Set) OnlyForbids() bool {
	return !slices.ContainsFunc(s.All(), func(r Rule) bool { return r.Mode != Forbid })
}

// TakesFromText reports whether the certain rule with this id, from the skill's text, holds besides the set's own.
func (s *Set) TakesFromText(id string) bool {
	if s == nil {
		return true
	}
	replaced := slices.Contains(s.Off, id) || slices.ContainsFunc(s.Rules, func(r Rule) bool { return r.ID == id })
	return !replaced && (s.FromText == nil && len(s.Rules) == 0 || s.FromText != nil && *s.FromText)
}

// Triggers returns the lists of matchers by which a run can come to need the skill.
func (s *Set) Triggers() (triggers []Matchers) {
	if s != nil && s.NeededWhen != nil {
		triggers = append(triggers, s.NeededWhen)
	}
	for _, r := range s.All() {
		if r.Before != nil && r.Reach == "" {
			triggers = append(triggers, r.Before)
		}
	}
	return triggers
}

// Literals returns lower-case strings of which a run must contain at least one, in a call's tool name, command, path,
// skill or folder with quotes and backslashes removed, for any of the triggers to match.
// When ok is false no such list exists and any run may.
func Literals(triggers []Matchers) (literals []string, ok bool) {
	for _, m := range slices.Concat(triggers...) {
		// A skill can load without a call that names it.
		if m.literal == "" || m.Kind == Skill {
			return nil, false
		}
		literals = append(literals, m.literal)
	}
	slices.Sort(literals)
	return slices.Compact(literals), true
}

// Demands reports whether the rule asks for a call to be made.
func (r *Rule) Demands() bool { return r.Mode == Require || r.Mode == Step }

// Holds reports whether a run with these attributes meets the rule's conditions.
func (r *Rule) Holds(attributes map[string]string) bool {
	for _, c := range r.When {
		if value, ok := attributes[c.Attribute]; !ok || !slices.Contains(c.Values, value) {
			return false
		}
	}
	return true
}

// NamesProject reports whether the rule says itself in which projects it holds.
func (r *Rule) NamesProject() bool {
	return slices.ContainsFunc(r.When, func(c Condition) bool { return c.Attribute == "project" })
}

// Matchers returns all of the rule's matchers.
func (r *Rule) Matchers() Matchers { return slices.Concat(r.Calls, r.If, r.Before, r.Since) }

// ReadsText reports whether the rule has a regexp on input, output or the reply, which expire.
func (r *Rule) ReadsText() bool {
	return r.FailsIf != nil || r.PassesIf != nil ||
		r.Calls.readText() || r.If.readText() || r.Before.readText() || r.Since.readText()
}

// QuotedIn reports whether a text, in the form that skill.Fold gives it, has one of the rule's quotes.
func (r *Rule) QuotedIn(folded string) bool {
	return slices.ContainsFunc(r.Quotes, func(quote string) bool { return strings.Contains(folded, skill.Fold(quote)) })
}
