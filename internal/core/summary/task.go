package summary

import "slices"

// tasks returns the tools whose summary in the section can only come from the runner's task.
func (a *attempt) tasks() []*tool {
	return slices.DeleteFunc(slices.Clone(known().Tools), func(t *tool) bool {
		runsToo := func(other int) bool { return a.tools[other] == t && t.Runner == "" }
		return t != a.tool && t.showsTasks() || slices.ContainsFunc(a.others, runsToo)
	})
}

// taskPassed reports whether a runner's task ended in some tool's pass, in a view that would have shown a failure.
func (a *attempt) taskPassed() bool {
	tasks, lines := a.tasks(), a.intact()
	for _, t := range tasks {
		if slices.ContainsFunc(a.text, t.Fails.match) {
			return false
		}
	}
	mimicked := slices.ContainsFunc(a.others, func(other int) bool { return a.mimics(other, a.tool) })
	if mimicked && (a.Runner == quiet || a.cut || !a.ran(a.at)) {
		return false
	}
	return slices.ContainsFunc(tasks, func(t *tool) bool {
		passes := t.passes(lines)
		if passes == nil || slices.ContainsFunc(lines, t.objects) {
			return false
		}
		return a.Runner == reporting && !a.cut || a.endsWith(t, lines[passes[len(passes)-1]+1:])
	})
}

// endsWith reports whether a tool's pass, with the given lines after it, is how the task ended.
// That is asked where the runner's own failure may not show.
func (a *attempt) endsWith(t *tool, rest []string) bool {
	goesOn := func(line string) bool { return !isNoise(line) && !t.harmless(line) }
	return a.view.showsFailure(t) && (!t.Whole || !a.cut) && !slices.ContainsFunc(rest, goesOn)
}

// taskFailed reports whether the last summary in a quiet runner's output is some tool's failure.
func (a *attempt) taskFailed(suspects []int) bool {
	if !a.view.showsEnd() {
		return false
	}
	tasks, lines := a.tasks(), a.text
	for i, line := range slices.Backward(lines) {
		for _, t := range tasks {
			if t.Fails.match(line) {
				passedLater := func(other *tool) bool { return other != t && other.passes(lines[i+1:]) != nil }
				return a.sharers(suspects, t, line) == 0 && !slices.ContainsFunc(tasks, passedLater)
			}
		}
	}
	return false
}
