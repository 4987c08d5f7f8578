// Package shell takes a recorded command line apart into its simple commands, and says what each of them did.
// It never runs one.
package shell

import (
	"errors"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Dialect is the language of a line.
type Dialect int

// The dialects. Bash stands for every POSIX shell, and PowerShell for cmd.exe too.
const (
	Bash Dialect = iota
	PowerShell
)

// Command is one simple command.
type Command struct {
	// Words are without their quotes, and include assignments and wrappers. What the line itself sets is filled in.
	// Any other variable stays as it was written, and any other command substitution reads $(…).
	Words []string
	// Programs are the indexes of the words that run: each wrapper, and last the program that they wrap.
	Programs []int
	// Input is the text that the line gives the command to read: a here-document, or what an echo pipes into it.
	Input   string
	Dialect Dialect
	Exit    Exit
	// Reads are the files whose text the command takes in, and Writes those that it creates, changes or removes.
	Reads, Writes []File
	// MayWrite says that it may change files which the line does not name.
	MayWrite bool
	// Delegates says that it runs a function or an inline script, whose commands follow it and do its printing.
	Delegates bool
	// View is how much of its standard output reaches the line's.
	View           View
	Stdout, Stderr Stream
	// Echo is what it prints, if the line spells that out.
	Echo *Echo

	// marks is nil if every word is literal, and otherwise has one entry a word.
	marks []word
	need  *need
	// filter is Filter's answer, kept while views are worked out.
	filter View
	// gates are the commands that run only if this one passed, and fallback those that run only if it failed.
	gates    [2]span
	fallback span
}

// Innermost returns the words from the wrapped program on.
func (c *Command) Innermost() []string { return c.Words[c.program():] }

func (c *Command) program() int { return c.Programs[len(c.Programs)-1] }

// Known reports whether Words[i] is known in full. The prefix is its text before the first unknown expansion.
func (c *Command) Known(i int) (prefix string, whole bool) {
	if c.marks == nil || !c.marks[i].open {
		return c.Words[i], true
	}
	return c.Words[i][:c.marks[i].head], false
}

// Parse returns a line's simple commands in the order in which they start.
// A line that the Bash parser refuses, because it was cut short or is in another language, is split at its operators.
func Parse(line string, dialect Dialect) []Command {
	if startsAsPowerShell(line) {
		dialect = PowerShell
	}
	w := walker{scope: scope{dialect: dialect}}
	w.settle(w.script(line))
	w.connect()
	return w.commands
}

const cmdletPattern = `(?:Get|Set|Add|New|Remove|Copy|Move|Rename|Clear|Test|Write|Out|Select|Tee|Invoke|Push|Pop)-[A-Z]`

var (
	cmdlet          = regexp.MustCompile(`^` + cmdletPattern)
	powerShellStart = regexp.MustCompile(`^(?:\$[\w:]+ *=|@['"]\r?\n|& |` + cmdletPattern + `)`)
)

// startsAsPowerShell reports whether a line opens as no Bash line does. Some runtimes give every shell one tool name.
func startsAsPowerShell(line string) bool {
	return line != "" && line[0] <= 'Z' && powerShellStart.MatchString(line)
}

func isCmdlet(program string) bool {
	return program != "" && program[0] <= 'Z' && cmdlet.MatchString(program)
}

// BaseName returns a program's name without its folder, a Windows extension, or a package's @version.
func BaseName(program string) string {
	program = program[strings.LastIndexAny(program, `/\`)+1:]
	if at := strings.IndexByte(program, '@'); at > 0 {
		return program[:at]
	}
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

// parsers are reused, since each has some kilobytes of buffers.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// script walks a whole line, or the text that a line hands to another shell.
func (w *walker) script(source string) status {
	if w.depth >= maxDepth {
		return status{}
	}
	w.depth++
	defer func(outer string) { w.source = outer; w.depth-- }(w.source)

	if words, ok := plainWords(source); ok {
		return w.call(arguments{text: words}, redirection{})
	}
	source = strings.ReplaceAll(source, "\r\n", "\n")
	if w.dialect == Bash {
		parser := parsers.Get().(*syntax.Parser)
		file, err := parser.Parse(shallowReader{strings.NewReader(source)}, "")
		parsers.Put(parser)
		if err == nil {
			w.source = source
			return w.list(file.Stmts)
		}
	}
	w.verbatim = true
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
