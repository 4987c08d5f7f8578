package triage

import (
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
)

// Version numbers the ways of judging. Raise it with any change that can alter a stored verdict:
// a server then judges its runs again when it starts.
const Version = 3

// runFacts is what the verdicts of one run share.
type runFacts struct {
	Input
	catalog *Catalog
	turn    turn
	hints   []hint
}

// judge works out one skill's verdict.
type judge struct {
	*runFacts
	skill   *entry
	copy    *Copy
	verdict Verdict
	memory  rule.Memory

	loads      []load
	loadsKnown bool
	use        *use
	// missedBy says why the agent took the verdict's action without a skill that did load.
	missedBy cause.Cause
	// quotedInHad says that the published text of the version which the agent had has the broken rule's quote.
	quotedInHad bool
	// textGone says that the text which the agent had has expired.
	textGone bool
}

// Judge returns a verdict for each skill that the run selected, loaded or needed, ordered by skill.
// The result depends on nothing but the arguments.
// It does not panic: a bug that a run brings out makes that run's verdicts unknown.
func Judge(c Input, catalog *Catalog) (verdicts []Verdict) {
	if c.Session == nil {
		c.Session = NewSession(c.Run)
	}
	c.Session.prepare(catalog)
	if c.Session.failure != nil {
		return failedVerdicts(c, c.Session.failure)
	}
	err := safe.Call(func() error {
		verdicts = judgeTurn(c, catalog)
		return nil
	})
	if err != nil {
		c.Session.forget()
		return failedVerdicts(c, err)
	}
	return verdicts
}

func judgeTurn(c Input, catalog *Catalog) []Verdict {
	facts := &runFacts{Input: c, catalog: catalog, turn: c.Session.turns[c.Turn]}
	if c.Run.Injected == nil || len(c.Run.PromptChecked) > 0 {
		facts.hints = catalog.hints(c.Run)
	}
	names := facts.skillsToJudge()
	var verdicts []Verdict
	for i, name := range names {
		j := judge{runFacts: facts, skill: catalog.entry(name), memory: rule.Memory{Known: facts.memoryOf(name), Implied: c.MemoryImplied}}
		if j.run() {
			verdicts = append(slices.Grow(verdicts, len(names)-i), j.verdict)
		}
	}
	return verdicts
}

// skillsToJudge returns, in order, the skills that may get a verdict.
func (f *runFacts) skillsToJudge() []string {
	r := f.Run
	names := append(append(make([]string, 0, 8), r.Expected...), r.Reported.Skills...)
	for i := range r.Calls {
		if r.Calls[i].Skill != "" {
			names = append(names, r.Calls[i].Skill)
		}
	}
	for _, mark := range f.Marks {
		if mark.Kind == MarkReport && mark.Skill != "" {
			names = append(names, mark.Skill)
		}
	}
	names = append(f.Session.renamed(names, r), f.turn.selected...)
	for i := range f.turn.loads {
		names = append(names, f.turn.loads[i].Name)
	}
	for _, found := range f.hints {
		names = append(names, found.skill)
	}
	names = append(names, f.triggeredByDescription()...)
	unasked := func(name string) bool { return f.Only != nil && !slices.Contains(f.Only, name) }
	names = slices.DeleteFunc(names, unasked)
	for _, e := range f.catalog.watched {
		if !unasked(e.Name) && !slices.Contains(names, e.Name) && (e.Labels[r.RequestKey] || f.triggered(e)) && f.standsFor(e.Name, e.Name) {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// memoryOf returns what the skill's verdict remembers, also if it was stored under another of the skill's names.
func (f *runFacts) memoryOf(skill string) (memory Memory) {
	for name, facts := range f.Memories {
		if name == skill || f.standsFor(name, skill) {
			memory = append(memory, facts...)
		}
	}
	return memory
}

// triggered reports whether the agent may have done something that the skill's rules guard, in force or not.
func (f *runFacts) triggered(e *entry) bool {
	return slices.ContainsFunc(e.copyFor(f.Run.Project(), "").triggers, func(m rule.Matchers) bool { return f.Session.trace.MayMatch(m, f.Turn) })
}

// standsFor reports whether a name that the run gives stands for the skill.
func (f *runFacts) standsFor(given, skill string) bool {
	if bareName(given) != bareName(skill) && f.catalog.aliases[bareName(given)] == nil && f.catalog.aliases[given] == nil {
		return false
	}
	return f.catalog.NameToday(given, f.Run) == skill
}

func (j *judge) isAmong(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return j.standsFor(name, j.skill.Name) })
}

// run fills in the verdict, and reports whether the skill gets one.
func (j *judge) run() bool {
	v := &j.verdict
	j.loads, j.loadsKnown = j.findLoads()
	j.copy = j.findCopy()
	v.Skill, v.Project, v.Loaded, v.turn = j.skill.Name, j.copy.Project, j.loads != nil, j.Turn
	v.Current, v.Rules, v.Candidate = j.copy.History.Current(j.Run.Time), j.copy.Rules, j.candidate()
	scope := rule.Scope{Turn: j.Turn, Skill: j.skill.Name, Use: j.findUse()}
	v.BeginsUse = j.loadedHere()
	if v.Rules != nil {
		j.checkRules(scope)
	}
	j.checkText(scope)
	v.Need = j.need()
	if v.Need == NotNeeded && !j.isSelected() && !j.loadedHere() && !j.failedToLoadExisting() && (!v.Loaded || !j.settlesRule()) {
		// The skill has no part in this run. With AllLines it may still have lines to show, in a Verdict with no bucket.
		return slices.ContainsFunc(v.Lines, func(l Line) bool { return l.Outcome.Result != cause.NotApplicable })
	}
	v.Reported = j.reportedByName() || j.Run.Reported.All || j.marked(MarkReport, "")
	j.decide()
	j.rememberText()
	v.Activation, v.Compliance = j.activation(), j.compliance()
	j.stateFacts()
	j.noteCircumstances()
	v.Memory = j.remembered()
	j.applyDispute()
	return true
}

// settlesRule reports whether a turn that only carries the skill broke a rule, or took an action that a rule guards within a use.
func (j *judge) settlesRule() bool {
	return j.verdict.first(func(o *rule.Outcome) bool { return o.Result.Broken() || o.Of.Before != nil && o.Action.Call != nil }) != nil
}

func (j *judge) candidate() *run.Candidate {
	own := listed(j.Run, j.skill.Name)
	if own != nil || j.Run.Selection == nil {
		return own
	}
	for i := range j.Run.Selection.Candidates {
		if c := &j.Run.Selection.Candidates[i]; j.standsFor(c.Name, j.skill.Name) {
			return c
		}
	}
	return nil
}

func (j *judge) isSelected() bool { return slices.Contains(j.turn.selected, j.skill.Name) }

// loadedHere reports whether this run loaded the skill, and did not only carry it from an earlier turn.
func (j *judge) loadedHere() bool {
	return slices.ContainsFunc(j.loads, func(l load) bool { return l.Via != run.ViaCarried })
}

// failedLoad returns the last call that asked for the skill, or read its file, and failed.
func (j *judge) failedLoad() *run.Call {
	for i := range slices.Backward(j.Run.Calls) {
		c := &j.Run.Calls[i]
		failed := c.Status == run.Denied || c.Exit != nil && *c.Exit != 0
		if failed && (c.Skill != "" && j.standsFor(c.Skill, j.skill.Name) || j.isSelected() && readsSkillFile(c, j.skill.Name)) {
			return c
		}
	}
	return nil
}

// failedToLoadExisting reports whether a load failed of a skill that exists. A name that the model made up is no skill's failure.
func (j *judge) failedToLoadExisting() bool {
	return !j.verdict.Loaded && j.failedLoad() != nil && j.exists()
}

// exists reports whether the skill was there at the time of the run: published and not withdrawn, or listed or loaded by then.
func (j *judge) exists() bool {
	v, at := &j.verdict, j.Run.Time
	return v.Loaded || v.Candidate != nil || v.Current != nil || !j.copy.History.Published(at) && j.skill.seenBy(j.catalog.seen.first, at)
}

// belongs reports whether the run's project had the skill, so that the run can need it.
func (j *judge) belongs() bool {
	v, project := &j.verdict, j.Run.Project()
	return v.Loaded || v.Candidate != nil || project == "" || j.copy.Project == project || v.Rules.Everywhere ||
		j.skill.seenBy(j.catalog.seen.byProject[project], j.Run.Time)
}

func (j *judge) marked(kind MarkKind, skill string) bool {
	return slices.ContainsFunc(j.Marks, func(m Mark) bool {
		return m.Kind == kind && (m.Skill == skill || m.Skill != "" && skill != "" && j.standsFor(m.Skill, skill))
	})
}

func (j *judge) reportedByName() bool {
	return j.isAmong(j.Run.Reported.Skills) || j.marked(MarkReport, j.skill.Name)
}

// labelledAs reports whether the skill's trigger set has the run's request as wanted, or as unwanted.
func (j *judge) labelledAs(wanted bool) bool {
	label, ok := j.skill.Labels[j.Run.RequestKey]
	return ok && label == wanted
}

func (j *judge) unwanted() bool {
	return j.isAmong(j.Run.Unwanted) || j.labelledAs(false) || j.marked(MarkUnwanted, j.skill.Name)
}

func (j *judge) need() Need {
	switch {
	case j.verdict.action.Call != nil:
		return NeededByAction
	case j.isAmong(j.Run.Expected) || j.labelledAs(true):
		return NeededByLabel
	case j.reportedByName():
		return NeededByReport
	}
	return NotNeeded
}

// checkRules says how each rule ended, and notes the action that made the skill needed.
func (j *judge) checkRules(scope rule.Scope) {
	v := &j.verdict
	exists := j.exists()
	belongs := exists && j.belongs()
	v.Outcomes = slices.Grow(v.Outcomes, len(v.Rules.Rules))
	for i := range v.Rules.Rules {
		r := &v.Rules.Rules[i]
		if !exists || !belongs && !r.NamesProject() || !r.Holds(j.Run.Attributes) || !j.hasRule(i) {
			v.Outcomes = append(v.Outcomes, r.Ended(cause.NotInForce))
			continue
		}
		outcome, actions := r.Check(&j.Session.trace, scope, &j.memory)
		if outcome.Result == cause.NotApplicable && j.loadedHere() && r.If == nil && v.Rules.OnlyForbids() {
			outcome.Result = cause.Met
		}
		v.Outcomes = append(v.Outcomes, outcome)
		if r.Reach == "" {
			j.noteActions(r.ID, actions)
		}
	}
	if belongs && v.Rules.NeededWhen != nil {
		work := slices.DeleteFunc(v.Rules.NeededWhen.Done(&j.Session.trace, j.Turn, &j.memory), j.readFileInstead)
		v.NeededByWork = len(work) > 0
		j.noteActions("", work)
	}
}

// noteActions keeps the first action that was taken without the skill or, failing that, the first of all.
func (j *judge) noteActions(ruleID string, actions []rule.Event) {
	v := &j.verdict
	for _, action := range actions {
		m := j.momentOf(action)
		missed := j.missed(m)
		first := v.action.Call == nil || action.Call.I < v.action.Call.I
		if missed != "" && (first || j.missedBy == "") || first && j.missedBy == "" {
			v.action, v.Rule, j.missedBy = action, ruleID, missed
		}
		if missed == "" && ruleID == "" && v.neededAfterLoss.Call == nil && j.lostBy(j.loadAt(m), m) {
			v.neededAfterLoss = action
		}
	}
}

// remembered returns the verdict's memory. Once text has expired, facts that no rule uses any more are kept too, since
// they cannot be learned again and the rule that used them may come back.
func (j *judge) remembered() Memory {
	facts := slices.Concat(j.memory.Used, j.memory.Known)
	slices.Sort(facts)
	return slices.Compact(facts)
}
