package rule

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// textKey is a key that narrows a matcher by a regexp.
type textKey struct {
	name string
	// lead stands before the regexp in a sentence.
	lead  string
	field func(*Narrowing) **regexp.Regexp
}

var textKeys = []textKey{
	{"with", " with ", func(n *Narrowing) **regexp.Regexp { return &n.With }},
	{"without", " without ", func(n *Narrowing) **regexp.Regexp { return &n.Without }},
	{"prints", " that prints ", func(n *Narrowing) **regexp.Regexp { return &n.Prints }},
}

func kindNames() string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = string(k.name)
	}
	return strings.Join(names, ", ")
}

func (p *parser) matchers(f field, replyAllowed bool) Matchers {
	var matchers Matchers
	for _, item := range p.items(f) {
		mistakes := len(p.mistakes)
		own := p.matcher(p.fields(item, f.name+" must be a matcher such as {command: make test}, or a list of them"), replyAllowed)
		if own == nil && len(p.mistakes) == mistakes && resolve(item).Kind == yaml.MappingNode {
			p.fail(item, "%s needs one of %s", f.name, kindNames())
		}
		matchers = append(matchers, own...)
	}
	return matchers
}

// matcher reads one mapping. It gives several matchers where the value is a list.
func (p *parser) matcher(fields []field, replyAllowed bool) (matchers Matchers) {
	var narrowing Narrowing
	var kind Kind
	for _, f := range fields {
		switch text := slices.IndexFunc(textKeys, func(key textKey) bool { return key.name == f.name }); {
		case text >= 0:
			*textKeys[text].field(&narrowing) = p.regexp(f)
		case f.name == "exact":
			narrowing.Exact = p.flag(f)
		case kindNamed(Kind(f.name)) == nil:
			p.fail(f.key, "unknown key %q: a matcher is one of %s, and may add exact, with, without and prints", f.name, kindNames())
		default:
			if kind != "" {
				p.fail(f.key, "a matcher has one key: for any of several, write a list of matchers")
			}
			kind = Kind(f.name)
			if kind == Reply && !replyAllowed {
				p.fail(f.key, "reply works only in require, in a rule without before")
			}
			matchers = append(matchers, p.patterns(f)...)
		}
	}
	switch {
	case narrowing.Exact && kind != Command && kind != "":
		p.fail(fields[0].key, "exact goes with command, not with %s", kind)
	case narrowing.narrowedByText() && kind == Reply:
		p.fail(fields[0].key, "with, without and prints go with a matcher of calls, not with reply")
	}
	for i := range matchers {
		matchers[i].Narrowing = narrowing
	}
	return matchers
}

// patterns reads a matcher's value, where a list is short for a list of matchers of one kind.
func (p *parser) patterns(f field) (matchers Matchers) {
	for _, item := range p.items(f) {
		pattern := p.text(f.name, item)
		if pattern == "" {
			continue
		}
		m, err := NewMatcher(Kind(f.name), restoreEscapes(pattern))
		if err != nil {
			p.fail(item, "%s %v", f.name, err)
		}
		matchers = append(matchers, m)
	}
	return matchers
}
