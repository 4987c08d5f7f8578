package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// chain walks statements joined by && and ||.
func (w *walker) chain(stmts []*syntax.Stmt, ops []syntax.BinCmdOperator) status {
	outer := w.need
	all := w.test(func() status { return w.stmt(stmts[0]) })
	all.fatal = nil
	// certain is the state before the first operand that may not run, and pending says that one has been walked.
	certain, pending := w.state, false
	// last is the latest operand, or all of them up to the latest ||.
	last := all
	for i, op := range ops {
		walk := func() status { return w.stmt(stmts[i+1]) }
		operand := walk
		if i < len(ops)-1 {
			operand = func() status { return w.test(walk) }
		}
		if op == syntax.OrStmt {
			if pending {
				w.forgetSince(certain)
			}
			w.need, w.last, w.stages, pending = outer, all.report, nil, false
			all = w.otherwise(all, operand)
			last = all
			continue
		}
		if !pending && (last.risk == fallible || last.jumps != 0) {
			certain, pending = w.state, true
		}
		switch {
		case last.jumps&^aborts != 0:
			w.require(need{})
		case last.risk == fallible:
			all.passed = append(all.passed, w.require(need{culprit: last.culprit}))
		}
		from := len(w.commands)
		last = operand()
		w.gate(all.passed, from)
		all.own, last.fatal, last.own = nil, nil, without(last.own, func(i int) bool { return i < from })
		if last.jumps != 0 {
			last.risk = fallible
		}
		all = all.and(last)
	}
	if pending {
		w.forgetSince(certain)
	}
	w.need = outer
	return all
}

// otherwise walks the right side of ||.
func (w *walker) otherwise(left status, walk func() status) status {
	right := w.branch(left.failure(), walk)
	either := status{report: report{own: right.own}, risk: max(left.risk, right.risk), jumps: left.jumps | right.jumps}
	switch {
	case left.risk != fallible:
		either.jumps = left.jumps
	case either.jumps != 0:
		either.risk = fallible
	}
	if right.alwaysAborts() {
		either.passed, either.culprit, either.risk = left.passed, left.culprit, left.risk
		either.fatal = slices.Clone(left.passed[max(0, len(left.passed)-maxGates):])
	}
	return either
}

// premise is what is known of the commands before a branch if it is taken.
type premise struct {
	passed []fact
	failed culprit
}

func (s status) success() premise {
	if s.negated != nil {
		return premise{failed: s.negated.culprit}
	}
	return premise{passed: s.passed}
}

func (s status) failure() premise {
	if s.negated != nil {
		return premise{passed: s.negated.passed}
	}
	return premise{failed: s.culprit}
}

// branch walks a piece of a line that may not have run.
func (w *walker) branch(p premise, walk func() status) status {
	before, from, needs := w.scope, len(w.commands), len(w.needs)
	w.require(need{})
	w.failed = p.failed
	s := walk()
	w.gate(p.passed, from)
	if p.failed != nobody {
		w.commands[p.failed.index()].fallback = span{int32(from), int32(len(w.commands))}
	}
	w.need, w.failed, w.last, w.stages = before.need, before.failed, before.last, before.stages
	// What the branch learns of earlier commands from $? holds only if it was taken.
	earlier := func(f fact) bool { return 0 <= f && f < from || f < 0 && ^f < needs }
	s.own, s.passed, s.fatal = without(s.own, earlier), without(s.passed, earlier), without(s.fatal, earlier)
	if s.alwaysAborts() {
		w.state = before.state
	}
	w.forgetSince(before.state)
	return s
}

func without(facts []fact, drop func(fact) bool) []fact {
	if !slices.ContainsFunc(facts, drop) {
		return facts
	}
	return slices.DeleteFunc(slices.Clone(facts), drop)
}

// branches walks an if clause. The exit status is taken to be that of each branch, if it ran.
func (w *walker) branches(clause *syntax.IfClause) status {
	if w.nested >= maxNested {
		return w.branch(premise{}, func() status { return w.flatBranches(clause) })
	}
	w.nested++
	defer func() { w.nested-- }()

	cond := w.test(func() status { return w.list(clause.Cond) })
	then := w.branch(cond.success(), func() status { return w.list(clause.Then) })
	other := status{risk: infallible}
	if next := clause.Else; next != nil {
		other = w.branch(cond.failure(), func() status {
			if len(next.Cond) == 0 {
				return w.list(next.Then)
			}
			return w.branches(next)
		})
	}
	all := then.and(other)
	all.culprit, all.jumps = nobody, all.jumps|cond.jumps
	switch {
	case cond.jumps != 0:
		all.risk = fallible
	case then.alwaysAborts():
		all.guard(cond.failure(), cond.success(), other)
	case other.alwaysAborts():
		all.guard(cond.success(), cond.failure(), then)
	}
	return all
}

// guard notes that one branch ends the shell with an error, so that going on shows the premise of the other.
func (s *status) guard(taken, avoided premise, branch status) {
	s.passed, s.fatal = slices.Concat(branch.passed, taken.passed), slices.Concat(branch.fatal, taken.passed)
	if branch.risk == infallible {
		s.culprit = avoided.failed
	}
}

// flatBranches walks a long run of elif without recursion, and learns nothing from its conditions.
func (w *walker) flatBranches(clause *syntax.IfClause) (all status) {
	for ; clause != nil; clause = clause.Else {
		w.test(func() status { return w.list(clause.Cond) })
		all.jumps |= w.branch(premise{}, func() status { return w.list(clause.Then) }).jumps
	}
	return all
}

func (w *walker) cases(clause *syntax.CaseClause) status {
	w.substitutions(clause.Word)
	all := status{risk: infallible}
	for _, item := range clause.Items {
		all = all.and(w.branch(premise{}, func() status { return w.list(item.Stmts) }))
	}
	all.culprit = nobody
	return all
}

func (w *walker) whileLoop(clause *syntax.WhileClause) status {
	w.forgetAssigned(clause)
	w.test(func() status { return w.list(clause.Cond) })
	return w.branch(premise{}, func() status { return w.loop(1, clause.Do, func(int) {}) })
}

// forLoop walks the body once for each item of a short list, and otherwise once, with the variable unknown.
func (w *walker) forLoop(clause *syntax.ForClause) status {
	var items []word
	iteration, listed := clause.Loop.(*syntax.WordIter)
	if listed && !clause.Select {
		for _, item := range iteration.Items {
			items = w.appendFields(items, item)
		}
	} else {
		w.substitutions(clause.Loop)
	}
	unrolls := len(items) > 0 && len(items) <= maxRounds && w.statements < maxStatements && w.afford(len(items)*size(clause))
	// An item that is not literal may stand for many rounds.
	if !unrolls || slices.ContainsFunc(items, func(item word) bool { return item.open || item.glob }) {
		w.forgetAssigned(clause)
	}
	if !unrolls {
		return w.loop(1, clause.Do, func(int) {})
	}
	return w.loop(len(items), clause.Do, func(i int) { w.bind(iteration.Name.Value, items[i].matched()) })
}

// size is the length of a node's source, or 0 if the node was built without one.
func size(node syntax.Node) int { return max(0, int(node.End().Offset())-int(node.Pos().Offset())) }

// loop walks a body's rounds. The next round hides how the last one ended, unless a failure ends the shell.
func (w *walker) loop(rounds int, body []*syntax.Stmt, begin func(round int)) status {
	before := w.state
	w.nested++
	all := w.sequence(rounds, func(i int) status {
		begin(i)
		round := w.list(body)
		round.ends = round.ends && round.jumps&continues == 0
		round.jumps &^= continues
		return round
	})
	w.nested--
	w.forgetSince(before)
	all.ends, all.culprit = false, nobody
	all.jumps &^= breaks
	if !w.exitsOnError() {
		all.own, all.passed = nil, slices.Clone(all.fatal)
	}
	return all
}

// testClause walks [[ … ]].
func (w *walker) testClause(clause *syntax.TestClause) status {
	if test, ok := clause.X.(*syntax.BinaryTest); ok {
		x, left := test.X.(*syntax.Word)
		y, right := test.Y.(*syntax.Word)
		if left && right {
			s, _ := comparison(w.expand(x), test.Op.String(), w.expand(y).text)
			return s
		}
	}
	w.substitutions(clause)
	return status{}
}

// comparison returns the status of a test that compares an earlier exit status with 0.
func comparison(left word, op, right string) (s status, ok bool) {
	if !left.isStatus() || right != "0" {
		return status{}, false
	}
	switch strings.ToLower(op) {
	case "-eq", "=", "==":
		return status{report: report{passed: slices.Clip(left.status.passed), culprit: left.status.culprit}}, true
	case "-ne", "!=", "-gt":
		return status{negated: left.status}, true
	}
	return status{}, false
}

// exit returns the status of the exit builtin, which is s if it is given a number.
func (w *walker) exit(s status, args arguments) status {
	from := &w.last
	if len(args.text) > 0 {
		from = nil
		if code := args.at(0); code.isStatus() {
			from = code.status
		}
	}
	s.risk, s.ends, s.jumps = fallible, true, quits
	switch {
	case from != nil:
		s.own, s.passed, s.culprit = append(s.own, from.own...), append(s.passed, from.passed...), from.culprit
		if from.culprit != nobody && from.culprit == w.failed {
			s.jumps = aborts
		}
	case !args.at(0).open && args.text[0] != "0":
		s.jumps = aborts
	}
	return s
}

type function struct {
	body   *syntax.Stmt
	source string
}

// define remembers a function, whose commands count only where it is called.
func (w *walker) define(decl *syntax.FuncDecl) {
	if decl.Name == nil || decl.Body == nil {
		return
	}
	if w.functions == nil {
		w.functions = map[string]function{}
	}
	w.functions[decl.Name.Value] = function{decl.Body, w.source}
}

func (w *walker) callFunction(f function, args arguments) status {
	if w.depth >= maxDepth || w.statements >= maxStatements || !w.afford(size(f.body)) {
		return status{}
	}
	w.depth++
	defer func(outer string) { w.source = outer; w.depth-- }(w.source)
	w.source = f.source
	before := w.state
	w.variables = &binding{outer: w.variables, name: "@", values: args.words(), list: true}
	s := w.stmt(f.body)
	w.forgetSince(before)
	if s.jumps&returns != 0 {
		s = status{jumps: s.jumps &^ returns}
	}
	return s
}
