package derive

import (
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/rule"
)

// step is a numbered item, or a section headed as a step, with what it tells the agent to do.
type step struct {
	// orders are its sentences that have a command or a file to read.
	orders []*sentence
	// actions are the commands by which it is known to have been done, and weighty those among them that have consequences.
	actions, weighty []string
	reads            []string
	// delegates says that it starts subagents.
	delegates bool
	// plain says that nothing in it sets a condition or leaves a choice.
	plain bool
	// item says that it is an item of a list. A section is often a part of a manual, and not the end of a procedure.
	item bool
}

// readSteps reads numbered steps. One is skipped only once a later one was done.
func (r *reader) readSteps() {
	var procedures [][]step
	for _, scopes := range r.procedures() {
		steps := make([]step, len(scopes))
		for i, in := range scopes {
			steps[i] = r.newStep(in)
		}
		if slices.ContainsFunc(steps, func(s step) bool { return s.orders != nil }) {
			procedures = append(procedures, steps)
		}
	}
	acting := 0
	for _, steps := range procedures {
		if slices.ContainsFunc(steps, func(s step) bool { return s.actions != nil || s.delegates }) {
			acting++
		}
	}
	for _, steps := range procedures {
		for i := range steps {
			// In a skill with several procedures, a command may be run for the sake of another one.
			r.readStep(steps, i, acting == 1)
		}
	}
}

// procedures returns the steps of each outermost procedure. Steps within a step are part of that step.
func (r *reader) procedures() (all [][]*scope) {
	place := map[*scope]int{}
	for _, s := range r.sentences {
		var outer *scope
		for _, in := range s.scopes() {
			if in.step {
				outer = in
			}
		}
		if outer == nil || outer.sentences[0] != s || s.aside() {
			continue
		}
		if _, known := place[outer.parent]; !known {
			place[outer.parent], all = len(all), append(all, nil)
		}
		all[place[outer.parent]] = append(all[place[outer.parent]], outer)
	}
	return all
}

func (r *reader) newStep(in *scope) step {
	s := step{plain: !excuses(in), item: in.level == 0}
	for i, sentence := range in.sentences {
		if i < 2 && says().Delegating.MatchString(sentence.clause()) && !hedged(sentence.text) {
			s.delegates = true
		}
		if i > 0 && !sentence.namesAnything() {
			continue
		}
		commands, files := r.toldBy(sentence), sentence.references()
		certain := !hedged(sentence.text) && !sentence.annotated && !sentence.underCondition()
		if commands != nil || files != nil {
			s.orders = append(s.orders, sentence)
		}
		if i == 0 || commands != nil {
			s.plain = s.plain && (certain || len(s.orders) > 1 && !negated.MatchString(sentence.text) && in.level > 0)
		}
		if named, _ := actionNamed(sentence.clause()); named != nil && i == 0 {
			s.actions, s.weighty = append(s.actions, named...), append(s.weighty, named...)
		}
		for _, c := range commands {
			if c.looks || !certain {
				continue
			}
			s.actions = append(s.actions, c.guard())
			if says().Consequential.MatchString(c.guard()) {
				s.weighty = append(s.weighty, c.guard())
			}
		}
		if certain {
			s.reads = append(s.reads, files...)
		}
	}
	return s
}

// toldBy returns the commands that the whole sentence tells the agent to run.
func (r *reader) toldBy(s *sentence) []command {
	commands, known := r.told[s]
	if !known {
		commands = s.told(s.text)
		r.told[s] = commands
	}
	return commands
}

func (r *reader) readStep(steps []step, i int, only bool) {
	own := steps[i]
	later, weighty := laterActions(steps, i)
	var commands []string
	for _, s := range own.orders {
		if !hedged(s.text) && !s.underCondition() {
			commands = append(commands, heads(r.toldBy(s))...)
		}
	}
	one := len(slices.Compact(commands)) == 1
	for _, s := range own.orders {
		if r.found[s] != nil || hedged(s.text) || s.underCondition() || s.forOthers() {
			continue
		}
		sure := only && own.plain && !s.labelled() && weighty != nil && !s.annotated
		before := Match{Commands: later}
		if weighty != nil {
			before.Commands = weighty
		}
		if before.Commands == nil && i+1 < len(steps) && steps[i+1].delegates {
			before.Tools, sure = []string{"Agent", "Task"}, only && own.plain && !s.labelled() && !s.annotated
		}
		imperative := says().Imperative.MatchString(s.clause()) || s.fenced != nil && (s.heading || s.text == "")
		for _, head := range heads(r.toldBy(s)) {
			if before.patterns() != nil {
				spec := r.demand(s, head)
				spec.Before, spec.Scope = before, rule.Once
				r.add(s, sure && one && imperative, spec)
			}
		}
		r.readStepFiles(s, steps[i+1:], before, sure)
	}
}

// readStepFiles asks for the reading of what a step links to. Files are often read together, so their order is not held against anyone.
func (r *reader) readStepFiles(s *sentence, later []step, done Match, sure bool) {
	files := s.references()
	for _, next := range later {
		done.Reads = append(done.Reads, slices.DeleteFunc(slices.Clone(next.reads), func(file string) bool { return slices.Contains(files, file) })...)
	}
	for _, file := range files {
		if s.in.sentences[0] != s && !says().Read.MatchString(s.clause()) || s.labelled() {
			continue
		}
		done.Reads = unique(done.Reads)
		spec := Spec{Mode: rule.Step, Calls: Match{Reads: []string{file}}, If: done}
		r.add(s, sure && done.Commands != nil && len(files) == 1 && says().Read.MatchString(s.clause()), spec)
	}
}

// laterActions returns the commands of the steps after the one at i, and those of them that have consequences or end the procedure.
// A command that also belongs to this step or an earlier one does not show how far the agent has got.
func laterActions(steps []step, i int) (all, weighty []string) {
	var earlier []string
	for _, s := range steps[:i+1] {
		earlier = append(earlier, s.actions...)
	}
	add := func(list []string, more []string) []string {
		for _, command := range more {
			if !slices.Contains(earlier, command) && !slices.Contains(list, command) {
				list = append(list, command)
			}
		}
		return list
	}
	for j, s := range steps[i+1:] {
		all, weighty = add(all, s.actions), add(weighty, s.weighty)
		if i+j+2 == len(steps) && s.plain && s.item {
			weighty = add(weighty, s.actions)
		}
	}
	return all, weighty
}
