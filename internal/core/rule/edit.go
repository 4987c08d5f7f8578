package rule

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is a valid rules file that is being changed.
type Document struct {
	root *yaml.Node
	// set is what it said before.
	set *Set
}

var comment = regexp.MustCompile(`(?m)^#.*\n`)

// Edit returns a rules file with a change made to it. Comments are kept.
func Edit(source string, change func(*Document)) (string, error) {
	set, err := Parse([]byte(source))
	if err != nil {
		return "", err
	}
	head, tree := "", &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{mapping()}}
	if root, _ := decode(source); root == nil || len(root.Content) == 0 {
		head = strings.Join(comment.FindAllString(source+"\n", -1), "")
	} else if err := yaml.Unmarshal([]byte(source), tree); err != nil {
		return "", err
	}
	change(&Document{tree.Content[0], set})

	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = encoder.Encode(tree)
	return head + text.String(), err
}

// entry returns the value of a key at the top of the file, which it adds if it is not there.
func (d *Document) entry(key string) *yaml.Node {
	for pair := range slices.Chunk(d.root.Content, 2) {
		if pair[0].Value == key {
			return resolve(pair[1])
		}
	}
	value := &yaml.Node{}
	// The short keys go before the list of rules.
	at := slices.IndexFunc(d.root.Content, func(n *yaml.Node) bool { return n.Value == "rules" })
	if at < 0 {
		at = len(d.root.Content)
	}
	name := scalar(key)
	if at == 0 && len(d.root.Content) > 0 {
		name.HeadComment, d.root.Content[0].HeadComment = d.root.Content[0].HeadComment, ""
	}
	d.root.Content, d.root.Style = slices.Insert(d.root.Content, at, name, value), 0
	return value
}

// Add appends a rule. If the rules from the skill's text were in force, they stay so.
func (d *Document) Add(rule *yaml.Node) {
	if d.set.FromText == nil && len(d.set.Rules) == 0 {
		*d.entry("from_text") = yaml.Node{Kind: yaml.ScalarNode, Value: "true"}
	}
	list := d.entry("rules")
	list.Kind, list.Tag, list.Value, list.Style, list.Content = yaml.SequenceNode, "", "", 0, append(list.Content, rule)
}

// SetNeed sets needed_when.
func (d *Document) SetNeed(matchers *yaml.Node) { *d.entry("needed_when") = *matchers }

// TurnOff keeps a rule from the skill's text from judging.
func (d *Document) TurnOff(id string) { d.setOff(append(d.othersOff(id), id)) }

// TurnOn takes TurnOff back.
func (d *Document) TurnOn(id string) { d.setOff(d.othersOff(id)) }

func (d *Document) othersOff(id string) []string {
	return slices.DeleteFunc(slices.Clone(d.set.Off), func(other string) bool { return other == id })
}

func (d *Document) setOff(ids []string) {
	list := d.entry("off")
	*list = yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, id := range ids {
		list.Content = append(list.Content, scalar(id))
	}
}

// Role is the part that a matcher has in a rule, named as in a rules file.
type Role string

// The roles that a command can be added in.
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
// with the command as its last rule's guarded action. The quote may be empty.
func AddCommand(source string, role Role, command, quote string) (string, error) {
	matcher := mapping(scalar(string(Command)), scalar(command))
	matcher.Style = yaml.FlowStyle
	var refusal error
	edited, err := Edit(source, func(d *Document) {
		switch {
		case role == AsRequire || role == AsForbid:
			added := mapping(scalar("id"), scalar(d.set.freeID(role, command)))
			if quote != "" {
				added.Content = append(added.Content, scalar("quote"), scalar(quote))
			}
			d.Add(added)
		case role != AsBefore || !d.set.AwaitsAction():
			refusal = fmt.Errorf("the last rule cannot take %q", role)
			return
		}
		rules := d.entry("rules").Content
		last := resolve(rules[len(rules)-1])
		last.Content = append(last.Content, scalar(string(role)), matcher)
	})
	if refusal != nil {
		return "", refusal
	}
	return edited, err
}

var notInIDs = regexp.MustCompile(`[^a-z0-9]+`)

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
