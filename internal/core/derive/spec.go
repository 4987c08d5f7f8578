package derive

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltriage/skilltriage/internal/core/rule"
)

// Spec is a rule in the form of a rules file. Derived rules are compiled from that form, so one that is
// written to a file or accepted judges exactly as it did before.
type Spec struct {
	ID, Quote                string
	Mode                     rule.Mode
	Calls, If, Before, Since Match
	Scope                    rule.Reach
}

// Match is a list of matchers.
type Match struct {
	Commands, Writes, Reads, Tools, Skills []string
	Exact                                  bool
}

func (m Match) patterns() []string {
	return slices.Concat(m.Commands, m.Writes, m.Reads, m.Tools, m.Skills)
}

// Node returns the matchers as YAML on one line, or nil if there are none.
func (m Match) Node() *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	kinds := []rule.Kind{rule.Command, rule.Write, rule.Read, rule.Tool, rule.Skill}
	for i, patterns := range [][]string{m.Commands, m.Writes, m.Reads, m.Tools, m.Skills} {
		if len(patterns) == 0 {
			continue
		}
		values := &yaml.Node{Kind: yaml.SequenceNode}
		for _, pattern := range patterns {
			values.Content = append(values.Content, scalar(pattern))
		}
		matcher := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Content: []*yaml.Node{scalar(string(kinds[i])), single(values)}}
		if m.Exact {
			matcher.Content = append(matcher.Content, scalar("exact"), &yaml.Node{Kind: yaml.ScalarNode, Value: "true"})
		}
		list.Content = append(list.Content, matcher)
	}
	if len(list.Content) == 0 {
		return nil
	}
	return single(list)
}

func single(list *yaml.Node) *yaml.Node {
	if len(list.Content) == 1 {
		return list.Content[0]
	}
	return list
}

func scalar(text string) *yaml.Node {
	if text == "" {
		return nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// Node returns the rule as an item of a rules file.
func (s Spec) Node() *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	keys := []string{"id", "quote", "if", string(s.Mode), "before", "since", "scope"}
	for i, value := range []*yaml.Node{scalar(s.ID), scalar(s.Quote), s.If.Node(), s.Calls.Node(), s.Before.Node(), s.Since.Node(), scalar(string(s.Scope))} {
		if value != nil {
			node.Content = append(node.Content, scalar(keys[i]), value)
		}
	}
	return node
}

// compile returns nil for a spec that is no valid rule, as odd text can make one.
func (s Spec) compile() *rule.Rule {
	list := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{s.Node()}}
	set, err := rule.FromNode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{scalar("rules"), list}})
	if err != nil {
		return nil
	}
	set.Rules[0].Derived = true
	return &set.Rules[0]
}

// key is equal for specs that ask the same.
func (s Spec) key() string {
	return strings.Join(slices.Concat([]string{string(s.Mode)}, s.Calls.patterns(), s.If.patterns(), s.Before.patterns()), "\n")
}

var notInIDs = regexp.MustCompile(`[^a-z0-9]+`)

// name makes up an id that stays the same when other parts of the text change.
func (s Spec) name(grade Grade) string {
	subject := s.Calls.patterns()[0]
	verb := map[rule.Mode]string{rule.Forbid: "no", rule.Starts: "start", rule.Require: "run", rule.Step: "run"}[s.Mode]
	switch {
	case s.Calls.Reads != nil:
		verb, subject = "read", strings.TrimSuffix(path.Base(subject), path.Ext(subject))
	case s.Calls.Commands == nil:
		verb = "use"
	}
	if grade == Observed {
		verb = "named"
	}
	id := strings.Trim(notInIDs.ReplaceAllString(strings.ToLower(verb+" "+subject), "-"), "-")
	return id[:min(len(id), 60)]
}
