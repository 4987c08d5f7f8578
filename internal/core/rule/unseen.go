package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/summary"
)

// allowForUnseen reopens a result that calls which the record lacks could change. Subagents and scripts count from a position on.
func (c *checker) allowForUnseen(f finding, from position) finding {
	if c.Calls.only(Skill, Reply) {
		return f
	}
	last := startOf(0)
	if f.Attempt.Call != nil && f.result != cause.TooLate {
		last = f.Attempt.position
	}
	limit := f.Action.position
	if c.Before == nil {
		limit = endOf(c.Use.Last)
	}
	gap := c.lastGap(last, limit, from)
	switch {
	case f.result == cause.Met && c.Since != nil && gap.Call != nil && gap.turn <= f.Action.turn,
		f.result.Broken() && gap.Call != nil && !c.voidAfter(gap, f.Action).Sure():
		f.result, f.Uncertain = gap.uncertainty, gap
	case f.result.Kind() == cause.Disregarded:
		return c.allowForScripts(f, slices.MaxFunc([]position{last, from}, position.compare), limit)
	}
	return f
}

// lastGap returns the last place between two positions where calls are missing. A subagent counts only after from, and not
// for a read, which would not have reached its parent. The start of the session counts only for a guarded action, since a use begins with its load.
func (c *checker) lastGap(after, before, from position) Event {
	for _, gap := range slices.Backward(within(c.trace.gaps, after, before)) {
		if gap.uncertainty == cause.StartMissing && c.Before != nil || gap.uncertainty == cause.SubagentMissing && gap.compare(from) > 0 && !c.Calls.only(Read, Skill) {
			return gap
		}
	}
	return Event{}
}

// maxScriptSearch is how many calls back a script that wraps a check is looked for.
const maxScriptSearch = 200

var checkingName = regexp.MustCompile(`(?i)test|check|lint|verif|validat|\bci\b`)

// allowForScripts looks for a script that may have run a check which seems skipped. One that printed the check's own
// summary leaves the result open, and one that only has a likely name is pointed at.
func (c *checker) allowForScripts(f finding, after, before position) finding {
	if !c.Calls.has(Command) {
		return f
	}
	searched := 0
	for _, t := range slices.Backward(c.trace.turns[after.turn : before.turn+1]) {
		for place := min(len(t.run.Calls)-1, t.lastPlace(before)); place >= 0; place-- {
			searched++
			if searched > maxScriptSearch {
				return f
			}
			for step, command := range t.commands(place) {
				if !command.RunsScript() {
					continue
				}
				script := t.event(&Matcher{Kind: Command, kind: kindNamed(Command)}, place, step)
				script.subject = strings.Join(command.Innermost(), " ")
				switch {
				case script.idle() || script.compare(after) <= 0 || script.compare(before) >= 0:
				case c.printedSummary(script) && !c.voidAfter(script, f.Action).Sure():
					f.result, f.Uncertain = cause.MayBeWrapped, script
					return f
				case f.Wrapper.Call == nil && checkingName.MatchString(script.subject) && checkingName.MatchString(c.Calls.Describe().String()):
					f.Wrapper = script
				}
			}
		}
	}
	return f
}

func (t *turn) lastPlace(before position) int {
	if before.turn == t.index {
		return before.place
	}
	return len(t.run.Calls)
}

func (c *checker) printedSummary(script Event) bool {
	shows := func() bool {
		return slices.ContainsFunc(c.Calls, func(m Matcher) bool {
			return m.Kind == Command && summary.Shows(strings.Fields(m.Pattern), script.Call.Output)
		})
	}
	return c.memory.Holds(!script.in.run.TextExpired, shows, c.factAbout(script, "wraps", c.Calls.Describe().String())...)
}
