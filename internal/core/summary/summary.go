// Package summary reads in a line's output how one of its commands ended, for when the exit code is another's.
// It knows the summaries of well-known test runners, linters and compilers, and what the line's own echoes give away.
package summary

import (
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// Result is what an output says of a command.
type Result int

// The results.
const (
	Unsettled Result = iota
	Passed
	Failed
)

// maxCommands bounds the line, since each of its commands may be read against all the others.
const maxCommands = 128

// Read says what a line's output shows of the command line[at]. Any result but Unsettled also shows that it ran.
// If cut, only the output's end and its earlier lines that mention a failure were kept.
func Read(line []shell.Command, at int, output string, cut bool) Result {
	return ReadWithExit(line, at, output, cut, nil)
}

// ReadWithExit is Read for a line whose exit code may be known. A 0 shows that other commands ran and passed,
// and so whose the output is: in "a && b | tail", that an error is b's.
func ReadWithExit(line []shell.Command, at int, output string, cut bool, exit *int) Result {
	if output == "" || len(line) > maxCommands || onStashedTree(line, at) {
		return Unsettled
	}
	r := newReading(line, output, cut)
	r.exit = exit
	return r.result(at)
}

// SilentPass reports whether line[at] passed, if the line is known to have ended and to have printed nothing.
func SilentPass(line []shell.Command, at int) bool {
	return len(line) <= maxCommands && !onStashedTree(line, at) && newReading(line, "", false).result(at) == Passed
}

// Shows reports whether output holds the summary of the well-known tool that words run.
func Shows(words []string, output string) bool {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !shell.IsAssignment(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	line := shell.Parse(strings.Join(quoted, " "), shell.Bash)
	if len(line) == 0 {
		return false
	}
	t, lines := toolOf(&line[len(line)-1]), linesOf(output)
	return t != nil && (t.passes(lines) != nil || slices.ContainsFunc(lines, t.Fails.match))
}

var stashing = shell.NewTable(map[int][]string{+1: {"git stash $", "git stash push|save", "git stash -m"}, -1: {"git stash pop|apply"}})

// onStashedTree reports whether a command runs while the line has put the work aside, so that it checks something else.
func onStashedTree(line []shell.Command, at int) bool {
	stashes, restores := 0, false
	for i := range line {
		change, _ := stashing.Find(line[i].Innermost())
		if i < at {
			stashes += change
		}
		restores = restores || i > at && change < 0
	}
	return stashes > 0 && restores
}

// reading is a line with its output.
type reading struct {
	line  []shell.Command
	tools []*tool
	lines []string
	cut   bool
	exit  *int
	// end is the first of the lines from which on none is missing.
	end int
	// stopped says that the output may lack its end.
	stopped bool
	// echoed has for each command the line that it printed as an echo, or -1.
	echoed  []int
	results map[int]Result
}

// gapLine stands in a cut output between the failure lines and the end.
const gapLine = "…"

func newReading(line []shell.Command, output string, cut bool) *reading {
	r := &reading{line: line, tools: make([]*tool, len(line)), lines: linesOf(output), cut: cut, results: map[int]Result{}}
	for i := range line {
		r.tools[i] = toolOf(&line[i])
	}
	if cut {
		r.end = slices.Index(r.lines, gapLine) + 1
	}
	// Without the gap it was the runtime that cut the output, and it may have kept the start.
	r.stopped = cut && r.end == 0 || slices.ContainsFunc(r.lines, known().Doubts.match)
	r.findEchoes()
	return r
}

// result weighs all the evidence on a command. Where it conflicts, nothing is settled.
func (r *reading) result(at int) Result {
	if result, done := r.results[at]; done {
		return result
	}
	result := r.byStatus(at)
	if result == Unsettled {
		printed, implied := r.byOutput(at), r.byCourse(at)
		if printed == Unsettled || implied == Unsettled || printed == implied {
			result = max(printed, implied)
		}
	}
	r.results[at] = result
	return result
}

// ran reports whether a command surely ran, by what the output shows of the commands before it.
func (r *reading) ran(at int) bool {
	return r.line[at].Ran(r.exit) == shell.Yes || r.line[at].RanIf(func(before int) bool { return r.result(before) == Passed })
}

// passedByExit reports whether the line's exit code shows that a command passed.
func (r *reading) passedByExit(at int) bool {
	return r.exit != nil && *r.exit == 0 && r.line[at].Exit != shell.Masked
}

// byCourse reads a command's result from which of the later commands ran.
func (r *reading) byCourse(at int) Result {
	c := &r.line[at]
	result := Unsettled
	for later := at + 1; later < len(r.line); later++ {
		switch {
		case c.FallsBackTo(later) && r.surelyEchoed(later) && r.ran(at):
			return Failed
		case result == Unsettled && c.Gates(later) && (r.surelyEchoed(later) || r.summarized(later)) && r.ran(at):
			result = Passed
		}
	}
	return result
}
