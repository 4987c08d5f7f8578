package shell

// Exit is what an exit code says about a command.
type Exit int

// What an exit code can say, from least to most.
const (
	// Masked is an exit code that says nothing about the command.
	Masked Exit = iota
	// IfZero is an exit code that shows a pass when it is 0, and may otherwise be another command's.
	IfZero
	// Own is the command's own exit code, provided that the command ran.
	Own
)

// Certainty is an answer that a record may leave open.
type Certainty int

// The answers, from least to most.
const (
	No Certainty = iota
	Maybe
	Yes
)

// span is the commands from one index up to another.
type span struct{ from, to int32 }

func (s span) has(i int) bool { return int(s.from) <= i && i < int(s.to) }

// Gates reports whether the line's command at index other runs only if c passed, or did not run.
func (c *Command) Gates(other int) bool { return c.gates[0].has(other) || c.gates[1].has(other) }

// FallsBackTo reports whether the line's command at index other runs only if c failed.
func (c *Command) FallsBackTo(other int) bool { return c.fallback.has(other) }

// Ran says whether the command ran, given the line's exit code if that was recorded.
func (c *Command) Ran(exit *int) Certainty {
	switch {
	case c.need == nil:
		return Yes
	case c.need.unmeetable:
		return No
	case c.need.shownByZero && exit != nil && *exit == 0:
		return Yes
	}
	return Maybe
}

// RanIf reports whether the command surely ran, given which of the commands before it are known to have passed.
func (c *Command) RanIf(passed func(index int) bool) bool {
	for n := c.need; n != nil; n = n.outer {
		if n.culprit == nobody || !passed(n.culprit.index()) {
			return false
		}
	}
	return true
}

// need is a condition under which a command runs, besides its outer ones.
type need struct {
	outer *need
	// culprit is the command whose pass meets it.
	culprit                 culprit
	unmeetable, shownByZero bool
}

// culprit is a command's index plus one, so that its zero value is no command.
type culprit int

const nobody culprit = 0

func (c culprit) index() int { return int(c) - 1 }

// fact is something that an exit status can show: that the command at an index passed or, if it is negative,
// that the need at its complement was met.
type fact = int

// report relates an exit status to the commands of the line.
type report struct {
	// own are the commands whose exit status it takes on.
	own []int
	// passed is what holds if it is 0.
	passed []fact
	// culprit is the command that failed if it is not.
	culprit culprit
}

// risk is how likely a piece of a line is to fail.
type risk uint8

const (
	fallible risk = iota
	// reliable commands practically never fail, so what follows them counts as run.
	reliable
	// infallible commands fail so much more rarely still that a failure is put down to a command before them.
	infallible
)

// jumps is the set of ways in which a piece of a line may skip what follows it.
type jumps uint8

const (
	// aborts is an exit with a status other than 0, and quits is any other exit.
	aborts jumps = 1 << iota
	quits
	returns
	breaks
	continues
)

// status is how a piece of a line ends.
type status struct {
	report
	// negated is the status of which this one is the opposite.
	negated *report
	// fatal is what holds if the shell goes on afterwards.
	fatal []fact
	risk  risk
	jumps jumps
	// ends says that it always takes one of its jumps.
	ends bool
}

func (s status) alwaysAborts() bool { return s.ends && s.jumps == aborts }

// and is the status that is 0 only if both are.
func (s status) and(other status) status {
	both := status{
		report: report{own: append(s.own, other.own...), passed: append(s.passed, other.passed...)},
		fatal:  append(s.fatal, other.fatal...), risk: min(s.risk, other.risk), jumps: s.jumps | other.jumps,
	}
	switch {
	case other.risk == infallible:
		both.culprit = s.culprit
	case s.risk != fallible:
		both.culprit = other.culprit
	}
	return both
}

// require makes the commands that follow depend on a new need, and returns the fact that it was met.
func (w *walker) require(n need) fact {
	n.outer = w.need
	w.need = &n
	w.needs = append(w.needs, w.need)
	return ^(len(w.needs) - 1)
}

// gate notes that the commands found since from run only if the facts hold.
func (w *walker) gate(facts []fact, from int) {
	gated := span{int32(from), int32(len(w.commands))}
	for _, i := range facts[max(0, len(facts)-maxGates):] {
		if i < 0 {
			continue
		}
		gates := &w.commands[i].gates
		at := 0
		if gates[0].to != 0 && gates[0].to < gated.from {
			at = 1
		}
		if gates[at].to == 0 || gates[at].to < gated.from {
			gates[at].from = gated.from
		}
		gates[at].from, gates[at].to = min(gates[at].from, gated.from), gated.to
	}
}

// settle applies the status of the whole line to its commands and needs.
func (w *walker) settle(whole status) {
	for _, i := range whole.passed {
		if i < 0 {
			w.needs[^i].shownByZero = true
		} else {
			w.commands[i].Exit = IfZero
		}
	}
	for _, i := range whole.own {
		w.commands[i].Exit = Own
	}
	if whole.culprit != nobody && w.commands[whole.culprit.index()].Exit == IfZero {
		w.commands[whole.culprit.index()].Exit = Own
	}
	for _, n := range w.needs {
		if n.outer != nil {
			n.shownByZero = n.shownByZero && n.outer.shownByZero
			n.unmeetable = n.unmeetable || n.outer.unmeetable
		}
	}
}
