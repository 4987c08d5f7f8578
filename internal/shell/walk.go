package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxDepth bounds shells within shells and functions within functions.
	maxDepth = 8
	// maxStatements bounds the work that calling functions can add to a line.
	maxStatements = 10_000
	// maxGates is how far back in a line a command can be and still count as gating another.
	maxGates = 256
	// maxWrappers bounds the programs of one command.
	maxWrappers = 16
	// maxFrames bounds the parser's stack, which nothing but its input would.
	maxFrames = 5000
)

// walker collects a line's commands.
type walker struct {
	scope
	source     string
	commands   []Command
	functions  map[string]function
	depth      int
	statements int
}

// scope is the shell's state, which a subshell cannot change for its parent.
type scope struct {
	dialect           Dialect
	errexit, pipefail bool
	// tested is set where the shell looks at an exit status itself, which suspends errexit.
	tested bool
}

type function struct {
	body   *syntax.Stmt
	source string
}

// status relates the exit status of a piece of a line to its commands, by their indexes.
type status struct {
	// own are the commands whose exit status it takes on.
	own []int
	// passed are the commands that passed if it is 0.
	passed []int
	// fatal are the commands whose failure ends the shell there, under errexit.
	fatal []int
}

func (w *walker) list(stmts []*syntax.Stmt) status {
	var fatal []int
	var last status
	for n, stmt := range stmts {
		from := len(w.commands)
		last = w.stmt(stmt)
		w.gate(fatal, from)
		fatal = append(fatal, last.fatal...)
		if n < len(stmts)-1 && w.exitsOnError() {
			fatal = append(fatal, last.own...)
		}
	}
	return status{own: last.own, passed: slices.Concat(last.passed, fatal), fatal: fatal}
}

func (w *walker) exitsOnError() bool { return w.errexit && !w.tested }

// gate notes that the commands found since from run only if the gates passed.
func (w *walker) gate(gates []int, from int) {
	for _, i := range gates[max(0, len(gates)-maxGates):] {
		c := &w.commands[i]
		if c.gateTo == 0 {
			c.gateFrom = from
		}
		c.gateTo = len(w.commands)
	}
}

func (w *walker) stmt(stmt *syntax.Stmt) status {
	w.statements++
	for _, redirect := range stmt.Redirs {
		w.substitutions(redirect)
	}
	walk := func() status { return w.command(stmt) }
	switch {
	case stmt.Background:
		w.subshell(walk)
	case stmt.Negated:
		w.test(walk)
	default:
		return walk()
	}
	return status{}
}

func (w *walker) command(stmt *syntax.Stmt) status {
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return w.callExpr(cmd, stmt.Redirs)
	case *syntax.BinaryCmd:
		stmts, ops := operands(cmd)
		if isPipe(cmd.Op) {
			return w.pipeline(stmts)
		}
		return w.chain(stmts, ops)
	case *syntax.Block:
		return w.list(cmd.Stmts)
	case *syntax.Subshell:
		return w.subshell(func() status { return w.list(cmd.Stmts) })
	case *syntax.IfClause:
		return w.branches(cmd)
	case *syntax.CaseClause:
		return w.cases(cmd)
	case *syntax.WhileClause:
		w.test(func() status { return w.list(cmd.Cond) })
		return w.loop(cmd.Do)
	case *syntax.ForClause:
		w.substitutions(cmd.Loop)
		return w.loop(cmd.Do)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.stmt(cmd.Stmt)
		}
	case *syntax.CoprocClause:
		w.subshell(func() status { return w.stmt(cmd.Stmt) })
	case *syntax.FuncDecl:
		w.declare(cmd)
	default:
		w.substitutions(cmd)
	}
	return status{}
}

func isPipe(op syntax.BinCmdOperator) bool { return op != syntax.AndStmt && op != syntax.OrStmt }

// operands unrolls a pipeline or a chain of && and ||, which the parser nests to the left. ops[i] follows stmts[i].
func operands(cmd *syntax.BinaryCmd) (stmts []*syntax.Stmt, ops []syntax.BinCmdOperator) {
	for {
		stmts, ops = append(stmts, cmd.Y), append(ops, cmd.Op)
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || cmd.X.Negated || isPipe(left.Op) != isPipe(cmd.Op) {
			break
		}
		cmd = left
	}
	stmts = append(stmts, cmd.X)
	slices.Reverse(stmts)
	slices.Reverse(ops)
	return stmts, ops
}

func (w *walker) pipeline(stmts []*syntax.Stmt) (all status) {
	for _, stmt := range stmts {
		if !w.pipefail {
			all = status{}
		}
		all = all.and(w.subshell(func() status { return w.stmt(stmt) }))
	}
	return all
}

func (w *walker) chain(stmts []*syntax.Stmt, ops []syntax.BinCmdOperator) status {
	var passed []int
	for i, op := range ops {
		from := len(w.commands)
		operand := w.test(func() status { return w.stmt(stmts[i]) })
		w.gate(passed, from)
		if passed = append(passed, operand.passed...); op == syntax.OrStmt {
			passed = nil
		}
	}
	from := len(w.commands)
	last := w.stmt(stmts[len(ops)])
	w.gate(passed, from)
	return status{own: last.own, passed: append(passed, last.passed...)}
}

func (s status) and(other status) status {
	return status{append(s.own, other.own...), append(s.passed, other.passed...), append(s.fatal, other.fatal...)}
}

// branches walks an if clause. The record does not say which branch ran, so each is taken to have.
func (w *walker) branches(clause *syntax.IfClause) (all status) {
	for ; clause != nil; clause = clause.Else {
		w.test(func() status { return w.list(clause.Cond) })
		all = all.and(w.list(clause.Then))
	}
	return all
}

func (w *walker) cases(clause *syntax.CaseClause) (all status) {
	w.substitutions(clause.Word)
	for _, item := range clause.Items {
		all = all.and(w.list(item.Stmts))
	}
	return all
}

// loop walks a loop's body, where the next round hides how the last one ended unless a failure ends the shell.
func (w *walker) loop(body []*syntax.Stmt) status {
	round := w.list(body)
	if !w.exitsOnError() {
		return status{}
	}
	return round
}

func (w *walker) test(walk func() status) status {
	defer func(outer bool) { w.tested = outer }(w.tested)
	w.tested = true
	return walk()
}

func (w *walker) subshell(walk func() status) status {
	outer := w.scope
	inner := walk()
	w.scope = outer
	if !w.exitsOnError() {
		inner.fatal = nil
	}
	return inner
}

// substitutions walks the commands inside a node's words, and returns the status of the last $(…).
func (w *walker) substitutions(node syntax.Node) (last status) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch sub := node.(type) {
		case *syntax.CmdSubst:
			last = w.subshell(func() status { w.errexit = false; return w.list(sub.Stmts) })
		case *syntax.ProcSubst:
			w.subshell(func() status { return w.list(sub.Stmts) })
		default:
			return true
		}
		return false
	})
	return last
}

func (w *walker) callExpr(call *syntax.CallExpr, redirects []*syntax.Redirect) status {
	substituted := w.substitutions(call)
	if len(call.Args) == 0 {
		return substituted
	}
	words := make([]string, 0, len(call.Assigns)+len(call.Args))
	for _, assign := range call.Assigns {
		if assign.Name != nil {
			words = append(words, assign.Name.Value+"="+w.text(assign.Value))
		}
	}
	for _, arg := range call.Args {
		words = append(words, w.text(arg))
	}
	var input strings.Builder
	for _, redirect := range redirects {
		input.WriteString(w.text(redirect.Hdoc))
		if redirect.Op == syntax.WordHdoc {
			input.WriteString(w.text(redirect.Word))
		}
	}
	return w.call(words, input.String())
}

// declare remembers a function, whose commands count only where it is called.
func (w *walker) declare(decl *syntax.FuncDecl) {
	if decl.Name == nil || decl.Body == nil {
		return
	}
	if w.functions == nil {
		w.functions = map[string]function{}
	}
	w.functions[decl.Name.Value] = function{decl.Body, w.source}
}

func (w *walker) callFunction(f function) status {
	if w.depth >= maxDepth || w.statements >= maxStatements {
		return status{}
	}
	w.depth++
	defer func(outer string) { w.source = outer; w.depth-- }(w.source)
	w.source = f.source
	return w.stmt(f.body)
}
