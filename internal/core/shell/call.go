package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) callExpr(call *syntax.CallExpr, r redirection) status {
	verbatim := w.verbatim
	w.verbatim = verbatim || isCmdlet(call.Args[0].Lit())
	words := make([]word, 0, len(call.Assigns)+len(call.Args))
	for _, assign := range call.Assigns {
		if assign.Name != nil {
			words = append(words, concat(literal(assign.Name.Value+"="), w.expand(assign.Value)))
		}
	}
	for _, arg := range call.Args {
		words = w.appendFields(words, arg)
	}
	w.verbatim = verbatim
	if r.input == nil {
		r.input = w.piped
	}
	return w.call(newArguments(words), r)
}

// call adds the simple command made of args, and then whatever it hands to a function or another shell.
func (w *walker) call(args arguments, r redirection) status {
	w.printed = nil
	c := Command{
		Words: args.text, marks: args.marks, Dialect: w.dialect, need: w.need,
		Reads: r.reads, Writes: r.writes, Stdout: w.stdout, Stderr: w.stderr,
	}
	if r.input != nil {
		c.Input = r.input.text
	}
	next, elsewhere := c.unwrap()
	// The ellipsis is what is left of a substitution when a word that had one is parsed as a script.
	if c.Programs == nil || c.Words[0] == "…" {
		return status{}
	}
	own := args.from(c.program())
	name := programName(own.text[0])
	if next.inline {
		c.Words = args.text[:next.at]
	}
	f, isFunction := w.functions[own.text[0]]
	c.Delegates = isFunction || next.inline
	if !c.Delegates {
		w.describe(&c, name, own.from(1), r, elsewhere)
	}
	index := len(w.commands)
	if index == cap(w.commands) {
		// Commands are large, and append would copy a long list of them far more often.
		w.commands = slices.Grow(w.commands, 2*index+1)
	}
	w.commands = append(w.commands, c)
	indexes := []int{index}
	self := status{report: report{own: indexes, passed: indexes, culprit: culprit(index + 1)}, risk: c.risk(name, !w.verbatim)}

	switch {
	case isFunction:
		return self.through(w.callFunction(f, own.from(1)))
	case next.inline:
		return self.through(w.handOver(next))
	case name != "echo" && !isCmdlet(own.text[0]) && !filters.has(name):
		w.lastProgram = self.report
	}
	return w.builtin(self, name, own.from(1))
}

// describe fills in what a command prints, reads and writes.
func (w *walker) describe(c *Command, name string, args arguments, r redirection, elsewhere bool) {
	w.printed = w.prints(name, args, r.input)
	if w.printed != nil {
		c.Echo = newEcho(*w.printed)
	}
	switch {
	case r.empty:
		for i := range c.Writes {
			c.Writes[i].TextKnown = true
		}
	case r.output > 0 && w.printed != nil:
		c.Writes[r.output-1].setText(w.printed)
	}
	if !elsewhere {
		w.touch(c, name, args, r.input)
		w.readLog(c, name, args)
	}
}

// through is the status of a command that stands for other commands.
func (s status) through(inner status) status {
	s.risk = infallible
	all := s.and(inner)
	all.culprit, all.ends = inner.culprit, inner.ends
	return all
}

// handOver walks the text that a command gives to eval or to a new shell.
func (w *walker) handOver(h handover) status {
	if h.text == substituted {
		return status{risk: reliable}
	}
	s := w.subshell(func() status {
		w.piped, w.verbatim = nil, false
		if !h.sameShell {
			w.dialect, w.errexit, w.pipefail = h.dialect, h.errexit, h.pipefail
			w.tested, w.variables, w.last, w.stages = false, nil, report{}, nil
		}
		if !w.afford(len(h.text)) {
			return status{}
		}
		return w.script(h.text)
	})
	if h.sameShell {
		w.variables = nil
	}
	w.printed = nil
	return s
}

// builtin applies a command that changes the shell's state or its course, and returns its status.
func (w *walker) builtin(s status, name string, args arguments) status {
	switch name {
	case "set":
		w.options.apply(args.text)
	case "cd", "chdir", "set-location", "sl", "pushd", "push-location":
		w.changeDir(args, strings.HasPrefix(name, "push"))
	case "popd", "pop-location":
		w.popDir()
	case "read", "unset", "mapfile", "readarray", "getopts":
		for _, arg := range args.text {
			w.forget(arg)
		}
	case "printf":
		if len(args.text) > 1 && args.text[0] == "-v" {
			w.forget(args.text[1])
		}
	case "shift":
		w.forget("@")
	case "exit":
		return w.exit(s, args)
	case "throw":
		s.jumps, s.ends = aborts, true
	case "return":
		s.jumps, s.ends = returns, true
	case "break":
		s.jumps, s.ends = breaks, true
	case "continue":
		s.jumps, s.ends = continues, true
	case "[", "test", "echo":
		return w.compare(s, name, args)
	}
	return s
}

// compare returns the status of a command that tests an earlier exit status, or else s.
// PowerShell's expressions, which is what its conditions are, are read as echo.
func (w *walker) compare(s status, name string, args arguments) status {
	if len(args.text) == 0 || name == "echo" && (w.dialect != PowerShell || !w.tested) {
		return s
	}
	op, right := "-eq", "0"
	if len(args.text) >= 3 && len(args.text) <= 4 {
		op, right = args.text[1], args.text[2]
	} else if name != "echo" || len(args.text) > 1 || args.text[0] != "$?" {
		return s
	}
	if compared, ok := comparison(args.at(0), op, right); ok {
		return compared
	}
	return s
}
