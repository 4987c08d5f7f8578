package summary

import (
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// attempt is one command that runs a known tool, with the part of the output that may be its own.
type attempt struct {
	*reading
	*tool
	section
	at     int
	view   view
	others []int
}

func (r *reading) attemptAt(at int) *attempt {
	s := r.sectionOf(at)
	return &attempt{reading: r, tool: r.tools[at], section: s, at: at, view: r.viewOf(at, len(s.text)), others: r.others(s, at)}
}

// byOutput reads a command's result from what it printed.
func (r *reading) byOutput(at int) Result {
	if !r.prints(at) {
		return Unsettled
	}
	a := r.attemptAt(at)
	switch {
	case slices.ContainsFunc(a.text, a.notFound) && r.ran(at):
		return Failed
	case a.tool == nil:
		return Unsettled
	case a.failed():
		return Failed
	case a.passed():
		return Passed
	}
	return a.byLastLine()
}

// summarized reports whether a known tool printed a line that no other command could have.
func (r *reading) summarized(at int) bool {
	if r.tools[at] == nil || !r.prints(at) {
		return false
	}
	a := r.attemptAt(at)
	return slices.ContainsFunc(a.text, func(line string) bool {
		return (a.Passes.match(line) || a.Fails.match(line)) && r.sharers(a.others, a.tool, line) == 0
	})
}

// notFound reports whether a line is a shell's complaint that one of the command's programs does not exist.
func (a *attempt) notFound(line string) bool {
	c := &a.line[a.at]
	return strings.Contains(line, " no") && slices.ContainsFunc(c.Programs, func(at int) bool {
		program := c.Words[at]
		return strings.HasSuffix(line, ": "+program+": command not found") || strings.HasSuffix(line, ": command not found: "+program) ||
			strings.HasSuffix(line, ": "+program+": not found") || strings.HasSuffix(line, ": no such file or directory: "+program) ||
			strings.Contains(line, "The term '"+program+"' is not recognized")
	})
}

func (a *attempt) failed() bool {
	// Some runtimes put standard error after all standard output, and so into a later section.
	suspects := slices.Clone(a.others)
	for i := range a.at {
		if a.tools[i] != nil && a.line[i].Stderr == shell.Shown && !a.line[i].Gates(a.at) && a.result(i) != Passed {
			suspects = append(suspects, i)
		}
	}
	// A command that passed printed no failure, unless it only passes on text.
	suspects = slices.DeleteFunc(suspects, func(i int) bool { return a.passedByExit(i) && (a.tools[i] != nil || a.runsHooks(i)) })
	own := func(line string) bool { return a.Fails.match(line) && a.sharers(suspects, a.tool, line) == 0 }
	return slices.ContainsFunc(a.text, own) || a.Runner == quiet && a.taskFailed(suspects) || a.failedByElimination()
}

// summaryLines is how far from its end a tool's line of a pass may lie.
const summaryLines = 5

// failedByElimination reports whether a failure that another command may have printed must be the command's too,
// since it would have printed a pass and none is there.
func (a *attempt) failedByElimination() bool {
	return !a.Silent && a.Runner == "" && !a.cut && a.view.showsEnd() && a.view.last >= summaryLines &&
		slices.ContainsFunc(a.text, a.Fails.match) && !slices.ContainsFunc(a.text, a.Passes.match) && a.ran(a.at)
}

// isObjection reports whether a line rules out a pass. A doubt does not if it is the failure of another tool that ran.
func (a *attempt) isObjection(line string) bool {
	anothers := func(other int) bool { return a.tools[other] != nil && a.tools[other].Fails.match(line) }
	return a.Fails.match(line) || a.objects(line) && !slices.ContainsFunc(a.others, anothers)
}

// mayHaveStopped reports whether something other than the tool may have ended it, and said nothing.
func (a *attempt) mayHaveStopped() bool {
	c := &a.line[a.at]
	timed := func(c *shell.Command) bool {
		return slices.ContainsFunc(c.Programs, func(at int) bool { return strings.HasSuffix(c.Words[at], "timeout") })
	}
	return timed(c) || slices.ContainsFunc(a.line[:a.at], func(outer shell.Command) bool { return outer.Delegates && timed(&outer) })
}

func (a *attempt) passed() bool {
	objections := a.text
	if a.line[a.at].Stderr == shell.Shown && a.Silent {
		objections = a.lines
	}
	if a.stopped || slices.ContainsFunc(objections, a.isObjection) {
		return false
	}
	if a.saidNothing() {
		return a.view.showsAnything(a.tool) && !a.mayHaveStopped() && a.ran(a.at)
	}
	if !a.view.showsFailure(a.tool) || a.cut && a.Whole || (a.Partial || a.Runner != "") && a.mayHaveStopped() {
		return false
	}
	if a.showsTasks() {
		return a.taskPassed()
	}
	return a.ownPass()
}

// saidNothing reports whether each line of the section is noise, or what another tool in it prints when it passes.
func (a *attempt) saidNothing() bool {
	return !a.cut && !slices.ContainsFunc(a.text, func(line string) bool {
		anothers := func(other int) bool { return a.tools[other] != nil && a.tools[other].harmless(line) }
		return !isNoise(line) && (a.Passes.match(line) || !slices.ContainsFunc(a.others, anothers))
	})
}

// intact returns the lines of the section after which none is missing.
func (a *attempt) intact() []string {
	return a.text[min(max(0, a.end-a.from), len(a.text)):]
}

// ownPass reports whether the section has one of the tool's Passes that must be the command's. Where other commands
// run a tool that prints the same, there must be one for each.
func (a *attempt) ownPass() bool {
	lines := a.intact()
	passes := a.passes(lines)
	others := slices.DeleteFunc(slices.Clone(a.others), a.runsHooks)
	if passes == nil || slices.ContainsFunc(others, func(other int) bool { return a.mimics(other, a.tool) }) {
		return false
	}
	// A runtime that cuts an output may drop its end, and then stops amid the lines of a tool that prints as it goes.
	if a.cut && a.Partial && !a.Passes.match(a.text[a.last()]) {
		return false
	}
	sharers := a.sharers(others, a.tool, lines[passes[0]])
	alone := sharers == 0 && len(others) == len(a.others)
	return alone || len(passes) > sharers && !a.cut && a.view.showsEnd() && a.ran(a.at)
}

// byLastLine reads the section's last line, which is the command's if nothing prints after it.
func (a *attempt) byLastLine() Result {
	c, last := &a.line[a.at], a.last()
	speaksLast := len(a.printers) > 0 && a.printers[len(a.printers)-1] == a.shownBy(a.at)
	if a.Silent || a.stopped || last < 0 || !speaksLast || !a.view.showsEnd() || a.view.last <= blankSlack && len(a.others) > 0 ||
		c.Stdout != c.Stderr || !a.ran(a.at) {
		return Unsettled
	}
	line := a.text[last]
	switch {
	case a.Fails.match(line):
		return Failed
	case len(a.others) > 0 && a.Runner == "" && !a.Whole && a.Lines <= 1 && a.Passes.match(line) && !a.mayHaveStopped():
		return Passed
	}
	return Unsettled
}
