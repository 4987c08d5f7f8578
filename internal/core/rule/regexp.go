package rule

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

func (m *Matcher) compileRegexp() (err error) {
	m.regexp, err = compileRegexp(m.Pattern)
	if err == nil {
		m.literal = longestLiteral(requiredText(m.Pattern))
	}
	return err
}

func compileRegexp(pattern string) (*regexp.Regexp, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("is not a regexp in RE2 syntax: %s: %q", problem.Code, problem.Expr)
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > maxRegexpSteps {
		return nil, fmt.Errorf("repeats too much: written out, a regexp may have %d steps", maxRegexpSteps)
	}
	return regexp.Compile(pattern)
}

// restoreEscapes undoes what YAML makes of \b in double quotes. Nobody looks for a backspace.
func restoreEscapes(pattern string) string { return strings.ReplaceAll(pattern, "\b", `\b`) }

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
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err == nil {
		visit(tree)
	}
	return pieces
}

// onlyFailureLines reports whether every match of the regexp lies within a line that mentions a failure.
// Such lines are kept from a long output, so there the regexp misses nothing.
func onlyFailureLines(pattern *regexp.Regexp) bool {
	tree, err := syntax.Parse(pattern.String(), syntax.Perl)
	return err == nil && !spansLines(tree) && mentionsFailure(tree, "")
}

// mentionsFailure is given the literal text before re, since the parser takes a common prefix out of alternatives.
func mentionsFailure(re *syntax.Regexp, before string) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return run.MentionsFailure(before + string(re.Rune))
	case syntax.OpCapture, syntax.OpPlus:
		return mentionsFailure(re.Sub[0], before)
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !mentionsFailure(sub, before) })
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			switch {
			case mentionsFailure(sub, before):
				return true
			case sub.Op == syntax.OpLiteral:
				before += string(sub.Rune)
			case sub.Op == syntax.OpCharClass && len(sub.Rune) == 4 && unicode.ToLower(sub.Rune[0]) == sub.Rune[3]:
				before += string(sub.Rune[0])
			default:
				before = ""
			}
		}
	}
	return false
}

func spansLines(re *syntax.Regexp) bool {
	return re.Op == syntax.OpAnyChar || re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\n') || slices.ContainsFunc(re.Sub, spansLines)
}
