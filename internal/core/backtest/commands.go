package backtest

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/shell"
)

const commandsShown = 12

// Command is a pattern for a command matcher, with the number of runs that ran it, that show an exit code of its own, and
// in which that was a failure.
type Command struct {
	Pattern             string
	Runs, Known, Failed int
}

// exits is what a run shows of a command's own exit codes.
type exits struct{ known, failed bool }

var (
	// plumbing is the programs that every run uses to look around, which nobody writes a rule about.
	plumbing = strings.Fields(`cd pwd ls cat head tail less wc sort uniq cut tr tee echo printf grep rg find sed awk jq
		which true false set test [ sleep date exit export mkdir nl bash sh zsh eval`)
	plainProgram = regexp.MustCompile(`^\w[\w.+-]*$`)
	subcommand   = regexp.MustCompile(`^[a-z][a-z:_-]*$`)
	// runners are subcommands that say nothing without the word after them.
	runners = []string{"run", "exec", "compose"}
)

// frequentCommands returns the commands that most of the runs which loaded the skill ran, and how many runs those are.
func frequentCommands(trials []trial) (commands []Command, loaded int) {
	counts := map[string]Command{}
	for _, t := range trials {
		if !cmp.Or(t.after, t.before).Loaded {
			continue
		}
		loaded++
		for pattern, shown := range commandsOf(t) {
			count := counts[pattern]
			count.Pattern = pattern
			count.Runs++
			if shown.known {
				count.Known++
			}
			if shown.failed {
				count.Failed++
			}
			counts[pattern] = count
		}
	}
	commands = slices.SortedFunc(maps.Values(counts), func(a, b Command) int {
		return cmp.Or(b.Runs-a.Runs, strings.Compare(a.Pattern, b.Pattern))
	})
	return commands[:min(len(commands), commandsShown)], loaded
}

// commandsOf returns the patterns of a run's commands, each with what its own exit codes show.
func commandsOf(t trial) map[string]exits {
	shown := map[string]exits{}
	for i := range t.Run.Calls {
		call := &t.Run.Calls[i]
		for _, c := range rule.Commands(call) {
			if pattern := patternOf(c.Innermost()); pattern != "" {
				known := c.Exit == shell.Own && call.Exit != nil
				shown[pattern] = exits{shown[pattern].known || known, shown[pattern].failed || known && *call.Exit != 0}
			}
		}
	}
	return shown
}

// patternOf keeps a command's program and subcommand, such as "npm run lint", and drops what differs from run to run.
func patternOf(words []string) string {
	pattern := shell.BaseName(words[0])
	if !plainProgram.MatchString(pattern) || slices.Contains(plumbing, pattern) {
		return ""
	}
	if pattern != words[0] && strings.HasSuffix(pattern, ".sh") {
		pattern = "./" + pattern
	}
	for _, word := range words[1:] {
		if strings.HasPrefix(word, "-") && len(word) > len("-m") {
			continue
		}
		if !subcommand.MatchString(word) && word != "-m" {
			break
		}
		pattern += " " + word
		if word != "-m" && !slices.Contains(runners, word) {
			break
		}
	}
	return strings.TrimSuffix(pattern, " -m")
}
