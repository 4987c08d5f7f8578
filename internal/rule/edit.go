package rule

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Role is the part that a matcher has in a rule, named as in a rules file.
type Role string

// The roles.
const (
	AsRequire      = Role(Require)
	AsForbid       = Role(Forbid)
	AsBefore  Role = "before"
)

// AwaitsAction reports whether the last rule requires a call and guards no action yet.
func (s *Set) AwaitsAction() bool {
	rules := s.All()
	if len(rules) == 0 {
		return false
	}
	last := rules[len(rules)-1]
	return last.Demands() && last.Before == nil && !last.Calls.has(Reply)
}

// AddCommand returns a valid document with a new rule that requires or forbids a command or, for AsBefore,
// with the command as its last rule's guarded action. The quote may be empty. Comments are kept.
func AddCommand(source string, role Role, command, quote string) (string, error) {
	set, err := Parse([]byte(source))
	if err != nil {
		return "", err
	}
	document, list, err := ruleList(source)
	if err != nil {
		return "", err
	}
	matcher := mapping(scalar(string(Command)), scalar(command))
	matcher.Style = yaml.FlowStyle
	switch {
	case role == AsRequire || role == AsForbid:
		added := mapping(scalar("id"), scalar(set.freeID(role, command)))
		if quote != "" {
			added.Content = append(added.Content, scalar("quote"), scalar(quote))
		}
		list.Content = append(list.Content, added)
	case role != AsBefore || !set.AwaitsAction():
		return "", fmt.Errorf("the last rule cannot take %q", role)
	}
	last := resolve(list.Content[len(list.Content)-1])
	last.Content = append(last.Content, scalar(string(role)), matcher)

	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = encoder.Encode(document)
	return text.String(), err
}

// ruleList returns a valid document's tree and its list of rules, which it makes if there is none.
func ruleList(source string) (document, list *yaml.Node, err error) {
	if root, _ := decode(source); root == nil || len(root.Content) == 0 {
		source = strings.Join(comment.FindAllString(source+"\n", -1), "") + "rules:\n"
	}
	document = &yaml.Node{}
	if err := yaml.Unmarshal([]byte(source), document); err != nil {
		return nil, nil, err
	}
	list = entry(document.Content[0], "rules")
	list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "", "", 0
	return document, list, nil
}

// entry returns the value of a mapping's key, which it adds if it is not there.
func entry(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return resolve(pair[1])
		}
	}
	value := &yaml.Node{}
	mapping.Content, mapping.Style = append(mapping.Content, scalar(key), value), 0
	return value
}

var (
	comment  = regexp.MustCompile(`(?m)^#.*\n`)
	notInIDs = regexp.MustCompile(`[^a-z0-9]+`)
)

// freeID makes up an id from a command, such as no-git-push, that no rule has.
func (s *Set) freeID(role Role, command string) string {
	if role == AsForbid {
		command = "no " + command
	}
	stem := strings.Trim(notInIDs.ReplaceAllString(strings.ToLower(Clip(command)), "-"), "-")
	id := stem
	for n := 2; id == "" || slices.ContainsFunc(s.Rules, func(r Rule) bool { return r.ID == id }); n++ {
		id = fmt.Sprintf("%s-%d", stem, n)
	}
	return id
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func mapping(keysAndValues ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: keysAndValues}
}
