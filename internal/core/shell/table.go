package shell

import (
	"cmp"
	"slices"
	"strings"
)

// Table finds a value by a command's words. Each value has patterns, such as "git diff !--exit-code":
//
//   - the first word is the program, in lower case, and "a|b" anywhere stands for either
//   - other bare words are its first operands, and "$" says that no more follow
//   - "-x" is a flag that it must have, and "!-x" one that it must not
//
// Of several patterns that match, the one with the most words wins, not counting those with !.
type Table[T comparable] map[string][]pattern[T]

type pattern[T any] struct {
	text            string
	value           T
	operands, flags [][]string
	without         []string
	closed          bool
}

// NewTable compiles the patterns of each value.
func NewTable[T comparable](patterns map[T][]string) Table[T] {
	table := Table[T]{}
	for value, texts := range patterns {
		for _, text := range texts {
			words := strings.Fields(text)
			p := pattern[T]{text: text, value: value}
			for _, word := range words[1:] {
				switch word[0] {
				case '$':
					p.closed = true
				case '!':
					p.without = append(p.without, strings.Split(word[1:], "|")...)
				case '-':
					p.flags = append(p.flags, strings.Split(word, "|"))
				default:
					p.operands = append(p.operands, strings.Split(word, "|"))
				}
			}
			for program := range strings.SplitSeq(words[0], "|") {
				table[program] = append(table[program], p)
			}
		}
	}
	for _, rows := range table {
		slices.SortFunc(rows, func(a, b pattern[T]) int { return cmp.Or(b.weight()-a.weight(), strings.Compare(a.text, b.text)) })
	}
	return table
}

func newSet(patterns ...string) Table[bool] { return NewTable(map[bool][]string{true: patterns}) }

func (p *pattern[T]) weight() int {
	if p.closed {
		return len(p.operands) + len(p.flags) + 1
	}
	return len(p.operands) + len(p.flags)
}

// Find returns the value for a command, given from its program on.
func (t Table[T]) Find(words []string) (value T, ok bool) {
	program := programName(words[0])
	rows := t[program]
	for i := range rows {
		if rows[i].matches(program, words[1:]) {
			return rows[i].value, true
		}
	}
	return value, false
}

func (t Table[T]) matches(words []string) bool {
	_, ok := t.Find(words)
	return ok
}

func (t Table[T]) has(program string) bool { return t[program] != nil }

func (p *pattern[T]) matches(program string, args []string) bool {
	rest := args
	for _, operand := range p.operands {
		rest = rest[skipFlags(program, rest):]
		if len(rest) == 0 || !slices.Contains(operand, rest[0]) {
			return false
		}
		rest = rest[1:]
	}
	if p.closed && skipFlags(program, rest) < len(rest) {
		return false
	}
	given := func(flag string) bool { return hasFlag(program, args, flag) }
	for _, flags := range p.flags {
		if !slices.ContainsFunc(flags, given) {
			return false
		}
	}
	return !slices.ContainsFunc(p.without, given)
}

// programName returns a program as the tables name it: by its base name in lower case, and any Python as python.
func programName(program string) string {
	name := strings.ToLower(BaseName(program))
	if version, ok := strings.CutPrefix(name, "python"); name == "py" || ok && strings.Trim(version, "0123456789.") == "" {
		return "python"
	}
	return name
}

// valuedFlags are the flags that can stand before a program's subcommand, and take the next word as their value.
var valuedFlags = map[string][]string{
	"git":    {"-C", "-c", "--git-dir", "--work-tree"},
	"jj":     {"-R", "--repository"},
	"gh":     {"-R", "--repo"},
	"go":     {"-C"},
	"cargo":  {"-C", "-Z", "--config", "--color"},
	"npm":    {"--prefix", "-w", "--workspace", "-C"},
	"pnpm":   {"--filter", "-F", "-C", "--dir"},
	"yarn":   {"--cwd"},
	"bun":    {"--filter", "-F", "--cwd", "--env-file", "--config", "--preload"},
	"uv":     {"--directory", "--project"},
	"poetry": {"-C", "--directory"},
	"mise":   {"-C", "--cd", "-E", "--env"},
	"docker": {"-f", "--file", "-p", "--project-name", "--profile", "--env-file", "--context"},
	"podman": {"-f", "--file", "-p", "--project-name", "--profile", "--env-file"},

	"kubectl": {"-n", "--namespace", "--context"},
	"tail":    {"-n", "-c"},
	"head":    {"-n", "-c"},
}

// skipFlags returns the index of the first of args that is no flag, or their number.
func skipFlags(program string, args []string) int {
	i := 0
	for ; i < len(args) && len(args[i]) > 1 && (args[i][0] == '-' || args[i][0] == '+'); i++ {
		if slices.Contains(valuedFlags[program], args[i]) {
			i++
		}
	}
	return min(i, len(args))
}

// unclustered are the programs whose long flags have one dash, so that -race is not -r -a -c -e.
var unclustered = []string{"go", "gofmt", "gofumpt", "goimports", "staticcheck", "find", "mvn", "mvnw", "dotnet"}

// hasFlag reports whether args have a flag, alone, with a value, or as a letter among others.
func hasFlag(program string, args []string, flag string) bool {
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return false
		case len(name) < 2 || name[0] != '-':
		case name == flag, len(flag) > 2 && strings.EqualFold(name, flag):
			return true
		case len(flag) == 2 && name[1] != '-' && strings.Contains(name, flag[1:]) && !slices.Contains(unclustered, program):
			if !strings.ContainsAny(name[1:], " -/") {
				return true
			}
		}
	}
	return false
}
