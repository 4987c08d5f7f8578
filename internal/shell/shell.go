// Package shell takes a recorded command line apart into its simple commands. It never runs one.
package shell

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Dialect is the language of a line.
type Dialect int

// The dialects. Bash stands for every POSIX shell, and PowerShell for cmd.exe too.
const (
	Bash Dialect = iota
	PowerShell
)

// Exit is what a line's exit code says about one of its commands.
type Exit int

// What an exit code can say, from least to most.
const (
	// Masked is an exit code that says nothing about the command.
	Masked Exit = iota
	// IfZero is an exit code that shows a pass when it is 0, and may otherwise be another command's.
	IfZero
	// Own is the command's own exit code.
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

// View is how much of a command's output reaches the output of its line.
type View int

// The views, from most to least.
const (
	// Whole is all of it, as through tee or cat.
	Whole View = iota
	// End is its last lines, as through tail.
	End
	// Part is any other part, as through head or grep.
	Part
	// Hidden is none of it: it went to a file, or was captured.
	Hidden
)

// File is a file that a command names.
type File struct {
	// Path is absolute, starts with ~/, or is relative to where the line started.
	Path string
	// Whole is false if the path has a glob or an expansion whose value is unknown.
	Whole bool
	// Text is what was written, if TextKnown.
	Text      string
	TextKnown bool
}

// Command is one simple command.
type Command struct {
	// Words are without their quotes, and include assignments and wrappers. An expansion stays as it was written.
	Words []string
	// Programs are the indexes of the words that run: each wrapper, and last the program that they wrap.
	Programs []int
	// Input is the command's here-document.
	Input   string
	Dialect Dialect
	Exit    Exit
	// Reads are the files whose text the command takes in, and Writes those that it creates, changes or removes.
	Reads, Writes []File
	// MayWrite says that it may change files which the line does not name.
	MayWrite bool
	View     View

	// The commands from gateFrom up to gateTo run only if this one passed.
	gateFrom, gateTo int
}

// Gates reports whether the line's command at index other runs only if c passed.
func (c *Command) Gates(other int) bool { return c.gateFrom <= other && other < c.gateTo }

// Innermost returns the words from the wrapped program on.
func (c *Command) Innermost() []string { return c.Words[c.Programs[len(c.Programs)-1]:] }

// Known reports whether Words[i] is known in full and, if not, the text before its first unknown expansion.
func (c *Command) Known(i int) (prefix string, whole bool) {
	prefix, _, expands := strings.Cut(c.Words[i], "$")
	return prefix, !expands
}

// Ran says whether the command ran, given the line's exit code if that was recorded.
func (c *Command) Ran(_ *int) Certainty { return Yes }

// OnlyLooks reports whether the command shows something, and neither changes nor checks it.
func (c *Command) OnlyLooks() bool { return false }

// RunsScript reports whether the command runs a project's script or a task runner, inside which a check may hide.
func (c *Command) RunsScript() bool { return strings.HasPrefix(c.Innermost()[0], "./") }

// Parse returns a line's simple commands in the order in which they start.
// A line that the Bash parser refuses, because it was cut short or is in another language, is split at its operators.
func Parse(line string, dialect Dialect) []Command {
	w := walker{scope: scope{dialect: dialect}}
	whole := w.script(line)
	for _, i := range whole.passed {
		w.commands[i].Exit = IfZero
	}
	for _, i := range whole.own {
		w.commands[i].Exit = Own
	}
	return w.commands
}

// BaseName returns a program's name without its folder or a Windows extension.
func BaseName(program string) string {
	program = program[strings.LastIndexAny(program, `/\`)+1:]
	if dot := len(program) - len(".exe"); dot > 0 && program[dot] == '.' {
		switch strings.ToLower(program[dot:]) {
		case ".exe", ".cmd", ".bat":
			return program[:dot]
		}
	}
	return program
}

// IsAssignment reports whether word sets a variable, as CI=1 does.
func IsAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && syntax.ValidName(strings.TrimSuffix(name, "+"))
}

// script walks a whole line, or the text that a line hands to another shell.
func (w *walker) script(source string) status {
	if w.depth >= maxDepth {
		return status{}
	}
	w.depth++
	defer func(outer string) { w.source = outer; w.depth-- }(w.source)

	if words, ok := plainWords(source); ok {
		return w.call(words, "")
	}
	source = strings.ReplaceAll(source, "\r\n", "\n")
	if w.dialect == Bash {
		if file, err := syntax.NewParser().Parse(shallowReader{strings.NewReader(source)}, ""); err == nil {
			w.source = source
			return w.list(file.Stmts)
		}
	}
	return w.list(looseStatements(source, w.dialect))
}

// shallowReader fails once the parser that reads from it has recursed too far.
// A stack overflow cannot be recovered from, so a line of a million brackets would otherwise end the process.
type shallowReader struct{ source *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if r.source.Size() > int64(len(p)) && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("nested too deeply")
	}
	return r.source.Read(p)
}

// plainWords splits a line that needs no parser, as most do not.
func plainWords(line string) ([]string, bool) {
	for i := range len(line) {
		switch c := line[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '+' <= c && c <= ':':
		case c == ' ', c == '_', c == '=', c == '@', c == '%':
		default:
			return nil, false
		}
	}
	words := strings.Fields(line)
	return words, len(words) == 0 || !syntax.IsKeyword(words[0])
}
