package triage

import (
	"slices"

	"github.com/skilltriage/skilltriage/internal/rule"
	"github.com/skilltriage/skilltriage/internal/run"
)

// court is what the hearings of one run's skills share.
type court struct {
	Case
	trace    *rule.Trace
	hints    []hint
	injected []run.Injection
	// selected is nil when the record does not say.
	selected []string
}

// hearing works out one skill's verdict.
type hearing struct {
	*court
	skill   *entry
	verdict Verdict
	memory  rule.Memory

	loads      []load
	loadsKnown bool
	// missedBy says why the agent took the verdict's action without a skill that did load.
	missedBy Cause
}

// Judge returns a verdict for each skill that the run selected, loaded or needed, ordered by skill.
// It is a pure function, and changes neither argument.
func Judge(c Case, catalog *Catalog) []Verdict {
	shared := &court{Case: c, trace: rule.NewTrace(c.Run, c.Earlier), injected: injections(c)}
	if c.Run.Selection != nil {
		shared.selected = c.Run.Selection.Selected
	}
	if c.Run.Injected == nil || len(c.Run.PromptChecked) > 0 {
		shared.hints = catalog.hints(c.Run)
	}
	names := shared.concerned(catalog)
	var verdicts []Verdict
	for i, name := range names {
		h := hearing{court: shared, skill: catalog.entry(name), memory: rule.Memory{Known: c.Memory}}
		if h.hear() {
			verdicts = append(slices.Grow(verdicts, len(names)-i), h.verdict)
		}
	}
	return verdicts
}

// concerned returns, in order, the skills that may get a verdict.
func (c *court) concerned(catalog *Catalog) []string {
	r := c.Run
	names := append(append(append(make([]string, 0, 8), c.selected...), r.Expected...), r.Reported.Skills...)
	for i := range c.injected {
		names = append(names, c.injected[i].Name)
	}
	for _, found := range c.hints {
		names = append(names, found.skill)
	}
	for _, mark := range c.Marks {
		if mark.Kind == MarkReport && mark.Skill != "" {
			names = append(names, mark.Skill)
		}
	}
	unasked := func(name string) bool { return c.Only != nil && !slices.Contains(c.Only, name) }
	names = slices.DeleteFunc(names, unasked)
	for _, e := range catalog.watched {
		if !unasked(e.Name) && !slices.Contains(names, e.Name) && (e.Labels[r.RequestKey] || c.guarded(e)) {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// guarded reports whether a guarded action of any of the skill's rules took place, in force or not.
func (c *court) guarded(e *entry) bool {
	rules := e.Rules.All()
	for i := range rules {
		if len(rules[i].Actions(c.trace)) > 0 {
			return true
		}
	}
	return false
}

// hear fills in the verdict, and reports whether the skill gets one.
func (h *hearing) hear() bool {
	v := &h.verdict
	h.loads, h.loadsKnown = h.findLoads()
	v.Skill, v.Loaded, v.Current = h.skill.Name, h.loads != nil, h.skill.History.Current(h.Run.Time)
	h.checkRules()
	v.Need = h.need()
	if v.Need == NotNeeded && !h.isSelected() && !h.loadedHere() && (!v.Loaded || v.Broken() == nil) {
		return false
	}
	v.Reported = h.reportedByName() || h.Run.Reported.All || h.marked(MarkReport, "")
	h.decide()
	v.Activation, v.Compliance = h.activation(), h.compliance()
	h.stateFacts()
	v.Memory = h.remembered()
	return true
}

func (h *hearing) isSelected() bool { return slices.Contains(h.selected, h.skill.Name) }

// loadedHere reports whether this run loaded the skill, and did not only carry it from an earlier turn.
func (h *hearing) loadedHere() bool {
	return slices.ContainsFunc(h.loads, func(l load) bool { return l.Via != run.ViaCarried })
}

func (h *hearing) marked(kind MarkKind, skill string) bool {
	return slices.ContainsFunc(h.Marks, func(m Mark) bool { return m.Kind == kind && m.Skill == skill })
}

func (h *hearing) reportedByName() bool {
	return slices.Contains(h.Run.Reported.Skills, h.skill.Name) || h.marked(MarkReport, h.skill.Name)
}

// labelledAs reports whether the skill's trigger set has the run's request as wanted, or as unwanted.
func (h *hearing) labelledAs(wanted bool) bool {
	label, ok := h.skill.Labels[h.Run.RequestKey]
	return ok && label == wanted
}

func (h *hearing) unwanted() bool {
	return slices.Contains(h.Run.Unwanted, h.skill.Name) || h.labelledAs(false) || h.marked(MarkUnwanted, h.skill.Name)
}

func (h *hearing) need() Need {
	switch {
	case h.verdict.action.Call != nil:
		return NeededByAction
	case slices.Contains(h.Run.Expected, h.skill.Name) || h.labelledAs(true):
		return NeededByLabel
	case h.reportedByName():
		return NeededByReport
	}
	return NotNeeded
}

// checkRules says how each rule ended, and notes the guarded action that made the skill needed.
func (h *hearing) checkRules() {
	v, rules := &h.verdict, h.skill.Rules.All()
	if len(rules) == 0 {
		return
	}
	exists := v.Loaded || h.skill.History.Published(h.Run.Time)
	v.Outcomes = make([]rule.Outcome, len(rules))
	for i := range rules {
		switch r := &rules[i]; {
		case !exists || h.skill.quotes(v.Current, i) == No || !r.Holds(h.Run.Attributes):
			v.Outcomes[i] = r.Ended(rule.NotInForce)
		case r.Require != nil && r.Before == nil && !h.loadedHere():
			v.Outcomes[i] = r.Ended(rule.NotApplicable)
		default:
			actions := r.Actions(h.trace)
			h.noteActions(r, actions)
			v.Outcomes[i] = r.Check(h.trace, actions, &h.memory)
			if v.Outcomes[i].Result == rule.NotApplicable && r.Forbid != nil && h.skill.Rules.OnlyForbids() {
				v.Outcomes[i].Result = rule.Met
			}
		}
	}
}

// noteActions keeps the first guarded action that was taken without the skill or, failing that, the first of all.
func (h *hearing) noteActions(r *rule.Rule, actions []rule.Event) {
	v := &h.verdict
	for _, action := range actions {
		missed := h.missed(momentOf(action))
		first := v.action.Call == nil || action.Call.I < v.action.Call.I
		if missed != "" && (first || h.missedBy == "") || first && h.missedBy == "" {
			v.action, v.Rule, h.missedBy = action, r.ID, missed
		}
	}
}

// remembered returns the verdict's memory. Once text is gone nothing is forgotten, as a rule may be restored.
func (h *hearing) remembered() Memory {
	facts := slices.Concat(h.memory.Used, h.Memory)
	slices.Sort(facts)
	return slices.Compact(facts)
}
