package rule

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/shell"
)

// Kind is what a matcher looks at.
type Kind string

// The kinds of matcher, named as in a rules file.
const (
	Command Kind = "command"
	Regex   Kind = "regex"
	Write   Kind = "write"
	Read    Kind = "read"
	Tool    Kind = "tool"
	Skill   Kind = "skill"
	Reply   Kind = "reply"
)

// Matchers matches what any one of them matches.
type Matchers []Matcher

func (ms Matchers) has(kinds ...Kind) bool {
	return slices.ContainsFunc(ms, func(m Matcher) bool { return slices.Contains(kinds, m.Kind) })
}

// Matcher picks out calls, or a reply.
type Matcher struct {
	Kind    Kind
	Pattern string

	// literal is in the searchable text of every call that matches. Only calls that have it are looked at closely.
	literal string
	// assignments and words are a command's, with the program first by its base name. A name is one word.
	assignments, words []wildcard
	regexp             *regexp.Regexp
	glob               string
}

func newMatcher(kind Kind, pattern string) (m Matcher, err error) {
	m = Matcher{Kind: kind, Pattern: pattern}
	switch kind {
	case Command:
		err = m.compileCommand()
	case Regex, Reply:
		if m.regexp, err = compileRegexp(pattern); err == nil {
			m.literal = longestLiteral(requiredText(pattern))
		}
	case Write, Read:
		err = m.compileGlob()
	case Tool, Skill:
		m.words = []wildcard{newWildcard(pattern)}
		m.literal = longestLiteral(m.words[0])
	}
	return m, err
}

func (m *Matcher) compileCommand() error {
	words, ok := shell.Words(m.Pattern)
	if !ok {
		return errors.New("must be one simple command, without ; && | < > ( ) or #: use a list for alternatives, or regex")
	}
	for _, word := range words {
		switch {
		case m.words != nil:
			m.words = append(m.words, newWildcard(word))
		case shell.IsAssignment(word):
			m.assignments = append(m.assignments, newWildcard(word))
		default:
			m.words = []wildcard{newWildcard(shell.BaseName(word))}
		}
	}
	if m.words == nil {
		return errors.New("names no program")
	}
	m.literal = longestLiteral(slices.Concat(m.words...))
	return nil
}

func compileRegexp(pattern string) (*regexp.Regexp, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("is not a regexp in RE2 syntax: %s: %q", problem.Code, problem.Expr)
	}
	if program, err := syntax.Compile(tree.Simplify()); err != nil || len(program.Inst) > maxRegexpSteps {
		return nil, fmt.Errorf("repeats too much: written out, a regexp may have %d steps", maxRegexpSteps)
	}
	return regexp.Compile(pattern)
}

// requiredText returns pieces of text that every match of a valid regexp has.
func requiredText(pattern string) (pieces []string) {
	var visit func(*syntax.Regexp)
	visit = func(re *syntax.Regexp) {
		switch re.Op {
		case syntax.OpLiteral:
			pieces = append(pieces, string(re.Rune))
		case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
			for _, sub := range re.Sub {
				visit(sub)
			}
		}
	}
	if tree, err := syntax.Parse(pattern, syntax.Perl); err == nil {
		visit(tree)
	}
	return pieces
}

// longestLiteral returns the longest stretch of the pieces that reads the same in a call however it was quoted,
// spaced or given its folders, in lower case. It is ASCII, so that a database lowers the call as this package does.
func longestLiteral(pieces []string) (longest string) {
	for _, piece := range pieces {
		for stretch := range strings.FieldsFuncSeq(piece, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("'\"`\\/$()", r) }) {
			if len(stretch) >= len(longest) {
				longest = stretch
			}
		}
	}
	return strings.ToLower(longest)
}

func (m *Matcher) matchesCommand(c *shell.Command) bool {
	fold := c.Dialect == shell.PowerShell
	for _, at := range c.Programs {
		if m.words[0].matches(shell.BaseName(c.Words[at]), fold) && inOrder(m.words[1:], c.Words[at+1:], fold) &&
			inOrder(m.assignments, c.Words[:at], fold) {
			return true
		}
	}
	return false
}

// matchesRegex tries the command whole, and from each wrapped program on, with and without that program's folder.
func (m *Matcher) matchesRegex(c *shell.Command) bool {
	whole := strings.Join(c.Words, " ")
	if m.regexp.MatchString(whole) {
		return true
	}
	for _, at := range c.Programs {
		text := strings.Join(c.Words[at:], " ")
		short := shell.BaseName(c.Words[at]) + text[len(c.Words[at]):]
		if text != whole && m.regexp.MatchString(text) || short != text && m.regexp.MatchString(short) {
			return true
		}
	}
	return false
}

// matchesSkill takes a plugin's skill with or without the plugin's name.
func (m *Matcher) matchesSkill(name string) bool {
	_, bare, prefixed := strings.Cut(name, ":")
	return name != "" && m.words[0].matches(name, true) || prefixed && m.words[0].matches(bare, true)
}

func inOrder(patterns []wildcard, words []string, fold bool) bool {
	for _, word := range words {
		if len(patterns) > 0 && patterns[0].matches(word, fold) {
			patterns = patterns[1:]
		}
	}
	return len(patterns) == 0
}

// wildcard is a word cut at each *, which stands for any text.
type wildcard []string

func newWildcard(pattern string) wildcard { return strings.Split(pattern, "*") }

func (w wildcard) matches(word string, fold bool) bool {
	if len(w) == 1 {
		return word == w[0] || fold && strings.EqualFold(word, w[0])
	}
	if fold {
		return newWildcard(strings.ToLower(strings.Join(w, "*"))).matches(strings.ToLower(word), false)
	}
	word, found := strings.CutPrefix(word, w[0])
	for i := 1; found && i < len(w)-1; i++ {
		_, word, found = strings.Cut(word, w[i])
	}
	return found && strings.HasSuffix(word, w[len(w)-1])
}
