package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxDepth bounds shells within shells and functions within functions.
	maxDepth = 8
	// maxStatements bounds the work that calling functions and unrolling loops can add to a line.
	maxStatements = 10_000
	// maxRounds is the longest list of a for loop that is walked once for each item.
	maxRounds = 16
	// maxNested is how deep in branches and loops their conditions and assignments are still followed.
	maxNested = 16
	// maxGates is how far back in a line a command can be and still count as gating another, in commands and needs.
	maxGates = 512
	// maxWrappers bounds the programs of one command.
	maxWrappers = 16
	// maxFrames bounds the parser's stack, which nothing but its input would.
	maxFrames = 5000
	// maxCopied bounds the bytes that variables, folders, functions and loops can add to a line.
	maxCopied = 4 << 20
	// maxBindings is how many assignments back a variable is looked for.
	maxBindings = 128
)

// walker collects a line's commands.
type walker struct {
	scope
	source    string
	commands  []Command
	needs     []*need
	functions map[string]function
	// readers says where each pipe or file leads. Until the walk ends, a positive Stream counts into it from 1.
	readers []Stream
	// logs are the files that output went to, by path.
	logs map[string]log
	// printed is what the latest simple command prints, if the line spells that out.
	printed *word
	// captured is the status of the latest $(…).
	captured status
	// lastProgram is PowerShell's $LASTEXITCODE, which cmdlets leave alone.
	lastProgram                       report
	depth, nested, statements, copied int
}

// scope is the shell's state, which a subshell cannot change for its parent.
type scope struct {
	state
	dialect Dialect
	// tested is set where the shell looks at an exit status itself, which suspends errexit.
	tested bool
	// verbatim is set where a backslash escapes nothing.
	verbatim       bool
	need           *need
	stdout, stderr Stream
	// piped is the text on standard input, if the line spells that out.
	piped *word
	// last is $?, and stages is PIPESTATUS if the last statement was a pipeline.
	last   report
	stages []report
	// failed is a command that has failed if this place is reached.
	failed culprit
}

// afford reports whether the line may grow by size bytes, and counts them if so.
func (w *walker) afford(size int) bool {
	if w.copied+size > maxCopied {
		return false
	}
	w.copied += size
	return true
}

func (w *walker) exitsOnError() bool { return w.errexit && !w.tested }

func (w *walker) list(stmts []*syntax.Stmt) status {
	return w.sequence(len(stmts), func(i int) status { return w.stmt(stmts[i]) })
}

// sequence walks pieces of a line that follow each other, as statements or a loop's rounds do.
func (w *walker) sequence(count int, walk func(int) status) status {
	defer func(outer *need) { w.need = outer }(w.need)
	all := status{risk: infallible}
	last := all
	for i := range count {
		from := len(w.commands)
		next := walk(i)
		if all.ends {
			continue
		}
		last = next
		w.gate(all.fatal, from)
		all.fatal, all.jumps, all.ends = append(all.fatal, last.fatal...), all.jumps|last.jumps, last.ends
		if i < count-1 {
			w.goOn(&all, last)
		}
	}
	if all.jumps&aborts != 0 && count > 1 {
		last.risk, last.culprit = fallible, nobody
	}
	last.passed = slices.Concat(last.passed, all.fatal)
	last.fatal, last.jumps, last.ends = all.fatal, all.jumps, all.ends
	return last
}

// goOn notes what it takes for a sequence to go on after its last piece.
func (w *walker) goOn(all *status, last status) {
	if w.exitsOnError() {
		all.fatal = append(all.fatal, last.own...)
	}
	switch {
	case last.ends:
		w.require(need{unmeetable: true})
	case last.jumps&^aborts != 0:
		w.require(need{})
	case last.jumps == aborts, last.risk == fallible && w.exitsOnError():
		all.jumps |= aborts
		all.fatal = append(all.fatal, w.require(need{culprit: last.culprit}))
	}
}

func (w *walker) stmt(stmt *syntax.Stmt) (s status) {
	w.statements++
	walk := func() status { return w.redirected(stmt) }
	switch {
	case stmt.Background:
		w.subshell(func() status { w.stdout, w.stderr = Mixed, Mixed; return walk() })
		s.risk = infallible
	case stmt.Negated:
		inner := w.test(walk)
		s.negated, s.jumps = &inner.report, inner.jumps
	default:
		s = walk()
	}
	w.last = s.report
	if cmd, ok := stmt.Cmd.(*syntax.BinaryCmd); !ok || stmt.Background || !isPipe(cmd.Op) {
		w.stages = nil
	}
	return s
}

func (w *walker) redirected(stmt *syntax.Stmt) status {
	stdout, stderr := w.stdout, w.stderr
	r := w.redirect(stmt.Redirs)
	call, simple := stmt.Cmd.(*syntax.CallExpr)
	simple = simple && len(call.Args) > 0
	if !simple && (r.reads != nil || r.writes != nil) {
		// The shell opens the files itself, which is what it does for its command that does nothing.
		w.call(arguments{text: []string{":"}}, redirection{reads: r.reads, writes: r.writes, empty: stmt.Cmd == nil})
	}
	var s status
	if simple {
		s = w.callExpr(call, r)
	} else {
		w.piped = nil
		s = w.compound(stmt.Cmd)
		w.printed = nil
	}
	// With no command, exec redirects the shell itself.
	if !simple || len(call.Args) > 1 || call.Args[0].Lit() != "exec" {
		w.stdout, w.stderr = stdout, stderr
	}
	return s
}

func (w *walker) compound(cmd syntax.Command) status {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return w.assignAll(cmd.Assigns)
	case *syntax.DeclClause:
		w.declare(cmd)
	case *syntax.BinaryCmd:
		stmts, ops := operands(cmd)
		if isPipe(cmd.Op) {
			return w.pipeline(stmts, ops)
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
		return w.whileLoop(cmd)
	case *syntax.ForClause:
		return w.forLoop(cmd)
	case *syntax.TestClause:
		return w.testClause(cmd)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.stmt(cmd.Stmt)
		}
	case *syntax.CoprocClause:
		w.subshell(func() status { w.stdout = Lost; return w.stmt(cmd.Stmt) })
	case *syntax.FuncDecl:
		w.define(cmd)
	default:
		w.substitutions(cmd)
		return status{}
	}
	return status{risk: infallible}
}

func isPipe(op syntax.BinCmdOperator) bool { return op != syntax.AndStmt && op != syntax.OrStmt }

// operands unrolls a pipeline or a chain of && and ||, which the parser nests to the left. ops[i] follows stmts[i].
func operands(cmd *syntax.BinaryCmd) (stmts []*syntax.Stmt, ops []syntax.BinCmdOperator) {
	stmts, ops = make([]*syntax.Stmt, 0, 4), make([]syntax.BinCmdOperator, 0, 4)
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

func (w *walker) pipeline(stmts []*syntax.Stmt, ops []syntax.BinCmdOperator) (all status) {
	stages := make([]report, len(stmts))
	var in Stream
	var text *word
	for i, stmt := range stmts {
		out := w.stdout
		if i < len(ops) {
			out = w.newStream(Mixed)
		}
		stage := w.subshell(func() status {
			w.stdout, w.piped = out, text
			if i < len(ops) && ops[i] == syntax.PipeAll {
				w.stderr = out
			}
			return w.stmt(stmt)
		})
		text = nil
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && len(stage.own) > 0 {
			if i > 0 && stage.own[0] > 0 {
				w.readers[in-1] = Stream(stage.own[0])
			}
			if w.commands[stage.own[0]].Stdout == out {
				text = w.printed
			}
		}
		in, stages[i] = out, stage.report
		if i > 0 && w.pipefail {
			stage = all.and(stage)
		}
		all = stage
	}
	w.stages = stages
	return all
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
	inner.jumps, inner.ends = 0, false
	return inner
}
