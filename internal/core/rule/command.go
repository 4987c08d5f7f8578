package rule

import (
	"errors"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// subcommands are the words that, first in a pattern, must be the program's subcommand: git stash push is no git push.
var subcommands = map[string][]string{
	"git": strings.Fields(`add am apply branch checkout cherry-pick clean clone commit config diff fetch init log merge pull push
		rebase reset restore revert rm show stash status switch tag worktree`),
	"go": strings.Fields("build fmt generate get install list mod run test vet"),
}

// scriptRunners run a package's script by its name, with or without "run".
var scriptRunners = []string{"npm", "pnpm", "yarn", "bun"}

// valuedOptions stand before a subcommand, with their value.
var valuedOptions = []string{"-C", "-c", "--git-dir", "--work-tree", "--namespace"}

// rehearsals are the flags with which a command does not do its work.
var rehearsals = []string{"--help", "--version", "--dry-run", "--collect-only"}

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
	if len(m.words) > 2 && slices.Contains(scriptRunners, m.words[0][0]) && m.words[1][0] == "run" {
		m.words = slices.Delete(m.words, 1, 2)
	}
	m.literal = longestLiteral(slices.Concat(m.words...))
	if parsed := shell.Parse(m.Pattern, shell.Bash); len(parsed) == 1 && len(words) > 1 {
		m.looks = parsed[0].OnlyLooks()
	}
	m.looseLiteral, m.loose = longestLiteral(m.words[0]), len(m.words) > 1
	return nil
}

func (m *Matcher) matchCommands(events []Event, t *turn, place int) []Event {
	commands := t.commands(place)
	for step := range commands {
		if fit := m.fitsCommand(&commands[step]); fit != shell.No {
			events = t.appendStep(events, m, place, step, "", fit)
		}
	}
	return events
}

func (m *Matcher) matchRegexp(events []Event, t *turn, place int) []Event {
	commands := t.commands(place)
	for step := range commands {
		if c := &commands[step]; m.fitsRegexp(c) {
			events = t.appendStep(events, m, place, step, strings.Join(c.Innermost(), " "), shell.Yes)
		}
	}
	return events
}

// appendStep adds the event of a line's command, unless the line's exit code shows that it did not run.
func (t *turn) appendStep(events []Event, m *Matcher, place, step int, subject string, fit shell.Certainty) []Event {
	e := t.event(m, place, step)
	e.subject = subject
	switch ran := e.command().Ran(e.Call.Exit); {
	case ran == shell.No:
		return events
	case ran == shell.Maybe || fit == shell.Maybe:
		e.uncertainty = cause.MayHaveRun
	}
	return append(events, e)
}

func (m *Matcher) fitsCommand(c *shell.Command) shell.Certainty {
	fold, best := c.Dialect == shell.PowerShell, shell.No
	for _, at := range c.Programs {
		if !m.words[0].matches(shell.BaseName(c.Words[at]), fold) || !inOrder(m.assignments, c.Words[:at], fold) {
			continue
		}
		args := c.Words[at+1:]
		if len(args) > 1 && len(m.words) > 1 && args[0] == "run" && m.words[1][0] != "run" && slices.Contains(scriptRunners, m.words[0][0]) {
			args = args[1:]
		}
		switch {
		case m.rehearsed(args) || m.otherSubcommand(args):
		case inOrder(m.words[1:], args, fold) && (!m.Exact || len(args) == len(m.words)-1):
			return shell.Yes
		case m.mayFit(c, at+1):
			best = shell.Maybe
		}
	}
	return best
}

func (m *Matcher) rehearsed(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return slices.Contains(rehearsals, flag) && !strings.Contains(m.Pattern, flag)
	})
}

func (m *Matcher) otherSubcommand(args []string) bool {
	if len(m.words) < 2 || len(m.words[1]) > 1 || !slices.Contains(subcommands[m.words[0][0]], m.words[1][0]) {
		return false
	}
	for i := 0; i < len(args); i++ {
		switch {
		case slices.Contains(valuedOptions, args[i]):
			i++
		case !strings.HasPrefix(args[i], "-"):
			return args[i] != m.words[1][0]
		}
	}
	return true
}

// mayFit reports whether the arguments from the word at first on would fit if a variable had the right value. A variable
// may stand for the operand that the pattern wants next. It is not taken for a flag, or for what follows another operand.
func (m *Matcher) mayFit(c *shell.Command, first int) bool {
	wanted, strayed := m.words[1:], false
	if m.Exact && len(c.Words)-first != len(wanted) {
		return false
	}
	for i := first; i < len(c.Words) && len(wanted) > 0; i++ {
		prefix, whole := c.Known(i)
		next := wanted[0][0]
		switch {
		case wanted[0].matches(c.Words[i], false),
			!whole && !strayed && strings.HasPrefix(next, prefix) && (prefix != "" || !strings.HasPrefix(next, "-")):
			wanted, strayed = wanted[1:], false
		case !strings.HasPrefix(c.Words[i], "-"):
			strayed = true
		}
	}
	return len(wanted) == 0
}

// fitsRegexp tries the command whole, and from each wrapped program on, with and without that program's folder.
// A here-document counts as a last argument.
func (m *Matcher) fitsRegexp(c *shell.Command) bool {
	fits := func(text string) bool {
		return m.regexp.MatchString(text) || c.Input != "" && isMessage(c) && m.regexp.MatchString(text+" "+c.Input)
	}
	whole := strings.Join(c.Words, " ")
	if fits(whole) {
		return true
	}
	for _, at := range c.Programs {
		text := strings.Join(c.Words[at:], " ")
		short := shell.BaseName(c.Words[at]) + text[len(c.Words[at]):]
		if text != whole && fits(text) || short != text && fits(short) {
			return true
		}
	}
	return false
}

// isMessage reports whether a command names its standard input as an argument, as git commit -F - does.
// Other here-documents are files and scripts, whose lines did not run as commands.
func isMessage(c *shell.Command) bool {
	args := c.Innermost()
	for i := 2; i < len(args); i++ {
		if (args[i] == "-" || args[i] == "/dev/stdin") && strings.HasPrefix(args[i-1], "-") || strings.HasSuffix(args[i], "=-") || args[i] == "-F-" {
			return true
		}
	}
	return false
}

func inOrder(patterns []wildcard, words []string, fold bool) bool {
	for _, word := range words {
		if len(patterns) > 0 && patterns[0].matches(word, fold) {
			patterns = patterns[1:]
		}
	}
	return len(patterns) == 0
}
