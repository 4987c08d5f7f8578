package rule

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

const ruleKeys = "id, quote, require, step, forbid, starts, before, if, since, scope, when, fails_if, passes_if"

var modes = []Mode{Require, Step, Forbid, Starts}

// keysOfMode are the keys that only some modes take.
var keysOfMode = map[string][]Mode{
	"before": {Require, Step}, "since": {Require, Step}, "fails_if": {Require}, "passes_if": {Require},
}

// parser reads a document's nodes, and goes on after a mistake so that all are reported at once.
type parser struct {
	mistakes Mistakes
	// within names the rule being read.
	within string
}

// field is one entry of a mapping.
type field struct {
	name       string
	key, value *yaml.Node
}

func (p *parser) fail(node *yaml.Node, format string, args ...any) {
	p.mistakes = append(p.mistakes, Mistake{node.Line, node.Column, p.within + fmt.Sprintf(format, args...)})
}

func (p *parser) document(root *yaml.Node) *Set {
	set := &Set{}
	if root == nil {
		return set
	}
	for _, f := range p.fields(root, "the file must be a mapping with the key rules") {
		switch {
		case f.name == "needed_when":
			set.NeededWhen = p.matchers(f, false)
		case f.name == "everywhere":
			set.Everywhere = p.flag(f)
		case f.name == "from_text":
			set.FromText = new(p.flag(f))
		case f.name == "off":
			if list := resolve(f.value); list.Kind != yaml.SequenceNode || len(list.Content) > 0 {
				set.Off = p.texts(f)
			}
		case f.name != "rules":
			p.fail(f.key, "unknown key %q: the keys here are rules, needed_when, everywhere, from_text and off", f.name)
		case resolve(f.value).Kind == yaml.SequenceNode:
			set.Rules = p.rules(resolve(f.value).Content)
		case !isNull(f.value):
			p.fail(f.value, "rules must be a list, each rule starting with a dash")
		}
	}
	return set
}

func (p *parser) rules(nodes []*yaml.Node) []Rule {
	rules := make([]Rule, len(nodes))
	lines := map[string]int{}
	for i, node := range nodes {
		p.within = fmt.Sprintf("rule %d: ", i+1)
		rules[i] = p.rule(node)
		if line, taken := lines[rules[i].ID]; taken && rules[i].ID != "" {
			p.fail(node, "the rule on line %d has the same id", line)
		}
		lines[rules[i].ID] = node.Line
	}
	p.within = ""
	return rules
}

func (p *parser) rule(node *yaml.Node) Rule {
	r := Rule{Line: node.Line}
	fields := p.fields(node, "must be a mapping with an id, and require, step or forbid")
	if resolve(node).Kind != yaml.MappingNode {
		return r
	}
	keys := map[string]field{}
	for _, f := range fields {
		keys[f.name] = f
	}
	r.ID = p.id(node, keys["id"])
	for _, f := range fields {
		switch f.name {
		case "id":
		case "quote":
			r.Quotes = p.texts(f)
		case string(Require), string(Step), string(Forbid), string(Starts):
			r.Mode = Mode(f.name)
			r.Calls = p.matchers(f, r.Demands() && keys["before"].key == nil)
		case "scope":
			r.Reach = Reach(p.text(f.name, f.value))
			if r.Reach != InUse && r.Reach != Once && r.Reach != "" {
				p.fail(f.value, "scope must be use or once")
			}
		case "if":
			r.If = p.matchers(f, false)
		case "before":
			r.Before = p.matchers(f, false)
		case "since":
			r.Since = p.matchers(f, false)
		case "when":
			r.When = p.conditions(f)
		case "fails_if":
			r.FailsIf = p.regexp(f)
		case "passes_if":
			r.PassesIf = p.regexp(f)
		default:
			p.fail(f.key, "unknown key %q: a rule has %s", f.name, ruleKeys)
		}
	}
	p.checkKeys(node, keys)
	return r
}

func (p *parser) id(rule *yaml.Node, f field) string {
	if f.key == nil {
		p.fail(rule, "needs an id")
		return ""
	}
	id := p.text(f.name, f.value)
	if len(id) > maxIDBytes || strings.ContainsFunc(id, unicode.IsControl) {
		p.fail(f.value, "id must be one line of at most %d bytes", maxIDBytes)
	} else if id != "" {
		p.within = fmt.Sprintf("rule %q: ", id)
	}
	return id
}

// checkKeys reports keys that are missing or do not go together.
func (p *parser) checkKeys(rule *yaml.Node, keys map[string]field) {
	given := slices.DeleteFunc(slices.Clone(modes), func(mode Mode) bool { return keys[string(mode)].key == nil })
	switch len(given) {
	case 0:
		p.fail(rule, "needs require, step or forbid")
	case 1:
		for name, allowed := range keysOfMode {
			if key := keys[name].key; key != nil && !slices.Contains(allowed, given[0]) {
				p.fail(key, "%s goes with require, not with %s", name, given[0])
			}
		}
	default:
		p.fail(keys[string(given[1])].key, "has both %s and %s: make two rules", given[0], given[1])
	}
}

func (p *parser) conditions(f field) (conditions []Condition) {
	for _, c := range p.fields(f.value, "when must be a mapping such as {attr.project: shop}") {
		name, ok := strings.CutPrefix(c.name, "attr.")
		if !ok || name == "" {
			p.fail(c.key, "unknown key %q: when takes attributes, as attr.NAME", c.name)
		}
		conditions = append(conditions, Condition{name, p.texts(c)})
	}
	return conditions
}

func (p *parser) regexp(f field) *regexp.Regexp {
	compiled, err := compileRegexp(restoreEscapes(p.text(f.name, f.value)))
	if err != nil {
		p.fail(f.value, "%s %v", f.name, err)
	}
	return compiled
}

func (p *parser) flag(f field) (set bool) {
	if resolve(f.value).Decode(&set) != nil {
		p.fail(f.value, "%s must be true or false", f.name)
	}
	return set
}

// fields returns a mapping's entries, with those that it merges in by "<<".
func (p *parser) fields(node *yaml.Node, otherwise string) []field {
	mapping := resolve(node)
	if mapping.Kind != yaml.MappingNode {
		p.fail(node, "%s", otherwise)
		return nil
	}
	var fields, merged []field
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		f := field{resolve(pair[0]).Value, pair[0], pair[1]}
		switch {
		case f.key.ShortTag() == "!!merge":
			for _, item := range p.items(f) {
				merged = append(merged, p.fields(item, "<< must name a mapping")...)
			}
		case seen[f.name]:
			p.fail(f.key, "%q is given twice", f.name)
		default:
			fields, seen[f.name] = append(fields, f), true
		}
	}
	for _, f := range merged {
		if !seen[f.name] {
			fields, seen[f.name] = append(fields, f), true
		}
	}
	return fields
}

// items returns the items of a value that is a list, or else the value alone.
func (p *parser) items(f field) []*yaml.Node {
	list := resolve(f.value)
	if list.Kind != yaml.SequenceNode {
		return []*yaml.Node{f.value}
	}
	if len(list.Content) == 0 {
		p.fail(f.value, "%s is an empty list", f.name)
	}
	return list.Content
}

func (p *parser) texts(f field) (texts []string) {
	for _, item := range p.items(f) {
		texts = append(texts, p.text(f.name, item))
	}
	return texts
}

// text returns a scalar as it was written, so 42 and "42" are the same. After a mistake it is empty.
func (p *parser) text(name string, node *yaml.Node) string {
	switch value := resolve(node); {
	case value.Kind != yaml.ScalarNode:
		p.fail(node, "%s must be text: put it in quotes if it starts with [ or { or has a colon", name)
	case strings.HasPrefix(value.Tag, "!") && !strings.HasPrefix(value.Tag, "!!"):
		p.fail(node, "%s starts with !, which YAML takes for a tag: put it in quotes", name)
	case isNull(value) || strings.TrimSpace(value.Value) == "":
		p.fail(node, "%s is empty", name)
	case len(value.Value) > maxValueBytes:
		p.fail(node, "%s is longer than %d bytes", name, maxValueBytes)
	default:
		// A block scalar ends in a line break that its author did not mean as part of a pattern.
		return strings.TrimRight(value.Value, "\n")
	}
	return ""
}
