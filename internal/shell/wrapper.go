package shell

import (
	"slices"
	"strings"
)

// wrapper is a program that runs the rest of its arguments as a command.
type wrapper struct {
	// verb is a subcommand that must come first, as in "uv run".
	verb string
	// valued are the short flags that take a value, and inert the ones with which nothing is run.
	valued, inert string
	// long are the long flags that take a value.
	long []string
	// operands counts the arguments between the flags and the command.
	operands int
}

var wrappers = map[string]wrapper{
	"env":        {valued: "uCP", long: []string{"unset", "chdir"}},
	"sudo":       {valued: "ughpCDRTUrt", inert: "lveK", long: []string{"user", "group", "host", "prompt", "chdir", "role", "type"}},
	"doas":       {valued: "u"},
	"time":       {valued: "fo", long: []string{"format", "output"}},
	"timeout":    {valued: "sk", long: []string{"signal", "kill-after"}, operands: 1},
	"gtimeout":   {valued: "sk", long: []string{"signal", "kill-after"}, operands: 1},
	"nice":       {valued: "n", long: []string{"adjustment"}},
	"ionice":     {valued: "cn", long: []string{"class", "classdata"}},
	"stdbuf":     {valued: "ioe", long: []string{"input", "output", "error"}},
	"flock":      {valued: "wE", long: []string{"timeout", "conflict-exit-code"}, operands: 1},
	"xargs":      {valued: "aEILnPsd", long: []string{"max-args", "max-procs", "delimiter", "arg-file"}},
	"caffeinate": {valued: "tw"},
	"command":    {inert: "vV"},
	"exec":       {valued: "a"},
	"builtin":    {},
	"nohup":      {},
	"setsid":     {},
	"source":     {},
	".":          {},
	"npx":        {valued: "p", long: []string{"package"}},
	"bunx":       {valued: "p", long: []string{"package"}},
	"uvx":        {valued: "p", long: []string{"from", "with", "python"}},
	"uv":         {verb: "run", valued: "p", long: []string{"with", "python", "project", "directory", "extra", "group", "package", "env-file"}},
	"poetry":     {verb: "run"},
	"pipenv":     {verb: "run"},
	"bundle":     {verb: "exec"},
	"pnpm":       {verb: "exec"},
}

// skip returns how many of args stand before the wrapped command, which is all of them if there is none.
func (w wrapper) skip(args []string) int {
	i := 0
	if w.verb != "" {
		if len(args) == 0 || args[0] != w.verb {
			return len(args)
		}
		i++
	}
	for ; i < len(args) && strings.HasPrefix(args[i], "-"); i++ {
		flag := args[i][1:]
		name, long := strings.CutPrefix(flag, "-")
		value := strings.IndexAny(flag, w.valued)
		if value < 0 {
			value = len(flag)
		}
		switch {
		case flag == "-":
			return i + 1 + w.operands
		case name == "help" || name == "version", !long && strings.ContainsAny(flag[:value], w.inert):
			return len(args)
		case long && slices.Contains(w.long, name), !long && value == len(flag)-1:
			i++
		}
	}
	return i + w.operands
}

// handover is what a shell was asked to run: the file at words[at] or, if inline, the text from there on.
type handover struct {
	at     int
	inline bool
	text   string
	scope  scope
}

// call adds the simple command made of words, and then whatever it hands to a function or another shell.
func (w *walker) call(words []string, input string) status {
	c := Command{Words: words, Input: input, Dialect: w.dialect}
	next := handover{}
	for next.at < len(words) && !next.inline && len(c.Programs) < maxWrappers {
		at := next.at
		if IsAssignment(words[at]) {
			next.at++
			continue
		}
		c.Programs = append(c.Programs, at)
		next = w.lookThrough(BaseName(words[at]), words[at+1:])
		next.at += at + 1
	}
	if c.Programs == nil {
		return status{}
	}
	if next.inline {
		c.Words = words[:next.at]
	}
	index := len(w.commands)
	w.commands = append(w.commands, c)
	self := status{own: []int{index}, passed: []int{index}}

	program := c.Innermost()
	if f, ok := w.functions[program[0]]; ok {
		return self.and(w.callFunction(f))
	}
	if program[0] == "set" {
		w.options(program[1:])
	}
	if next.inline {
		return self.and(w.subshell(func() status { w.scope = next.scope; return w.script(next.text) }))
	}
	return self
}

// lookThrough finds in a program's arguments what it runs. If that is nothing, the place lies past their end.
func (w *walker) lookThrough(program string, args []string) handover {
	switch program {
	case "bash", "sh", "zsh", "dash", "ksh", "ash":
		return bashArguments(args)
	case "pwsh", "powershell", "PowerShell", "cmd":
		return windowsArguments(args)
	case "eval":
		return handover{inline: true, text: strings.Join(args, " "), scope: w.scope}
	}
	if wrapper, ok := wrappers[program]; ok {
		return handover{at: wrapper.skip(args)}
	}
	return handover{at: len(args)}
}

func bashArguments(args []string) handover {
	var h handover
	var flags string
	h.at, flags = h.scope.options(args)
	switch {
	case h.at >= len(args) || strings.ContainsAny(flags, "ns"):
		h.at = len(args)
	case strings.Contains(flags, "c"):
		h.inline, h.text = true, args[h.at]
	}
	return h
}

func windowsArguments(args []string) handover {
	for i, arg := range args {
		switch arg = strings.ToLower(arg); {
		case arg == "-command" || arg == "-c" || arg == "/c":
			return handover{at: i + 1, inline: true, text: strings.Join(args[i+1:], " "), scope: scope{dialect: PowerShell}}
		case strings.HasSuffix(arg, ".ps1"):
			return handover{at: i}
		}
	}
	return handover{at: len(args)}
}

// options applies the leading options of set or of a shell. It returns how many words they took, and the letters set.
func (s *scope) options(args []string) (n int, letters string) {
	for ; n < len(args) && len(args[n]) > 1 && strings.ContainsAny(args[n][:1], "-+"); n++ {
		arg, on := args[n], args[n][0] == '-'
		if arg == "--" {
			return n + 1, letters
		}
		if arg[1] == '-' {
			continue
		}
		name := ""
		if strings.ContainsAny(arg, "oO") && n+1 < len(args) {
			n++
			name = args[n]
		}
		if name == "errexit" || strings.Contains(arg, "e") {
			s.errexit = on
		}
		if name == "pipefail" {
			s.pipefail = on
		}
		if on {
			letters += arg[1:]
		}
	}
	return n, letters
}
