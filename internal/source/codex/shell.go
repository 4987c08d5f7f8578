package codex

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// unknownPart stands in a path for what a variable or "~" expands to.
	unknownPart = "\x00"
	// endOfFile is the last line of a read that has no limit.
	endOfFile = math.MaxInt32
	// maxShellBytes is far more than a line that reads a skill has, and keeps the parser's recursion shallow.
	maxShellBytes = 32 << 10
)

var (
	sedRange  = regexp.MustCompile(`^(\d{1,9})(?:,(\d{1,9}|\$))?p$`)
	headCount = regexp.MustCompile(`^(?:-n ?|--lines[= ]|-)(\d{1,9})$`)
)

// fileRead is a command that prints lines of a SKILL.md file.
type fileRead struct {
	// file is the resolved path, and given is the path as the command has it.
	file, given string
	// from and to are the lines asked for. They are zero if the command picks lines in some other way.
	from, to int
	// numbered says that each line comes out after its number and a tab.
	numbered bool
}

// shellUse is what a command line does with skills' files.
type shellUse struct {
	reads []fileRead
	// programs are the paths of the programs and scripts that it runs.
	programs []string
	// noisy says that something besides the reads may print.
	noisy bool
	dir   string
}

// inspectShell parses a command line that starts in dir. Nothing is run.
func inspectShell(line, dir string) shellUse {
	use := shellUse{dir: slashed(dir)}
	if len(line) > maxShellBytes {
		return use
	}
	if file, err := syntax.NewParser().Parse(strings.NewReader(line), ""); err == nil {
		use.statements(file.Stmts)
	}
	return use
}

func (u *shellUse) statements(list []*syntax.Stmt) {
	for _, stmt := range list {
		if slices.ContainsFunc(stmt.Redirs, redirectsOutput) {
			continue
		}
		switch cmd := stmt.Cmd.(type) {
		case *syntax.Subshell:
			dir := u.dir
			u.statements(cmd.Stmts)
			u.dir = dir
		case *syntax.Block:
			u.statements(cmd.Stmts)
		case *syntax.IfClause:
			u.noisy = true
			u.statements(cmd.Then)
		case *syntax.BinaryCmd:
			if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
				u.pipe(cmd.X, cmd.Y)
			} else {
				u.statements([]*syntax.Stmt{cmd.X, cmd.Y})
			}
		case *syntax.CallExpr:
			u.simple(words(cmd))
		default:
			u.noisy = true
		}
	}
}

func redirectsOutput(r *syntax.Redirect) bool {
	return (r.N == nil || r.N.Value == "1") && slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}, r.Op)
}

// pipe keeps the reads on the left if the command on the right prints lines as it gets them.
func (u *shellUse) pipe(left, right *syntax.Stmt) {
	before := len(u.reads)
	piped := shellUse{dir: u.dir}
	piped.statements([]*syntax.Stmt{left})
	u.programs, u.noisy = append(u.programs, piped.programs...), u.noisy || piped.noisy
	if call, ok := right.Cmd.(*syntax.CallExpr); ok && !slices.ContainsFunc(right.Redirs, redirectsOutput) {
		if filter, files, ok := printer(words(call)); ok && len(files) == 0 {
			for _, read := range piped.reads {
				if len(piped.reads) > 1 || read.from != 1 || read.to != endOfFile {
					filter.from, filter.to = 0, 0
				}
				read.from, read.to, read.numbered = filter.from, filter.to, read.numbered || filter.numbered
				u.reads = append(u.reads, read)
			}
		}
	}
	u.noisy = u.noisy || len(u.reads) == before
}

func (u *shellUse) simple(argv []string) {
	if len(argv) == 0 {
		return
	}
	if argv[0] == "cd" && len(argv) == 2 {
		u.dir = resolve(u.dir, argv[1])
		return
	}
	read, files, ok := printer(argv)
	if !ok {
		u.noisy = true
		u.programs = append(u.programs, resolve(u.dir, program(argv)))
		return
	}
	for _, given := range files {
		if read.file, read.given = resolve(u.dir, given), given; path.Base(read.file) != skillFile {
			u.noisy = true
			continue
		}
		if n := len(u.reads) - 1; n >= 0 && u.reads[n].file == read.file && u.reads[n].from > 0 && u.reads[n].to+1 == read.from {
			u.reads[n].to = read.to
			continue
		}
		u.reads = append(u.reads, read)
	}
	// Over several files, head adds titles and sed counts lines straight through.
	u.noisy = u.noisy || len(files) != 1
}

// program returns the script that an interpreter is given, or else the command's own program.
func program(argv []string) string {
	switch path.Base(argv[0]) {
	case "python", "python3", "bash", "sh", "zsh", "node", "deno", "bun", "ruby", "perl", "pwsh", "uv":
		if i := slices.IndexFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") && arg != "run" }); i >= 0 {
			return argv[i+1]
		}
	}
	return argv[0]
}

// printer recognises a program that prints its files, or its input if it has none.
func printer(argv []string) (read fileRead, files []string, ok bool) {
	if len(argv) == 0 {
		return read, nil, false
	}
	var options []string
	for _, arg := range argv[1:] {
		if _, err := strconv.Atoi(arg); err == nil || strings.HasPrefix(arg, "-") {
			options = append(options, arg)
		} else {
			files = append(files, arg)
		}
	}
	flags := strings.Join(slices.DeleteFunc(options, func(o string) bool { return o == "--" }), " ")
	switch strings.ToLower(path.Base(argv[0])) {
	case "cat", "bat", "less", "more", "get-content":
		if slices.Contains([]string{"", "-n", "-Raw", "-Path", "-LiteralPath", "-Raw -Path", "-Raw -LiteralPath", "-Path -Raw", "-LiteralPath -Raw"}, flags) {
			read = fileRead{from: 1, to: endOfFile, numbered: flags == "-n"}
		}
	case "nl":
		read = fileRead{from: 1, to: endOfFile, numbered: true}
	case "head":
		if count := headCount.FindStringSubmatch(flags); count != nil {
			read = fileRead{from: 1, to: number(count[1])}
		}
	case "tail":
	case "sed":
		if len(files) == 0 || (flags != "-n" && flags != "-n -e" && flags != "-ne") {
			return read, nil, false
		}
		read, files = sedRead(files[0]), files[1:]
	default:
		return read, nil, false
	}
	return read, files, true
}

func sedRead(script string) fileRead {
	match := sedRange.FindStringSubmatch(script)
	switch {
	case match == nil:
		return fileRead{}
	case match[2] == "":
		return fileRead{from: number(match[1]), to: number(match[1])}
	case match[2] == "$":
		return fileRead{from: number(match[1]), to: endOfFile}
	}
	return fileRead{from: number(match[1]), to: number(match[2])}
}

// number converts digits that a pattern has matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func words(call *syntax.CallExpr) []string {
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		argv[i] = wordText(word.Parts)
		if rest, ok := strings.CutPrefix(argv[i], "~/"); ok {
			argv[i] = unknownPart + "/" + rest
		}
	}
	return argv
}

func wordText(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			// Other backslashes are more likely to be those of a Windows path.
			text.WriteString(strings.NewReplacer(`\ `, " ", `\$`, "$").Replace(part.Value))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(wordText(part.Parts))
		default:
			text.WriteString(unknownPart)
		}
	}
	return text.String()
}

// resolve returns the path of file as seen from dir. If a part of it is unknown, it begins with unknownPart.
func resolve(dir, file string) string {
	file = slashed(file)
	if at := strings.LastIndex(file, unknownPart); at >= 0 {
		return path.Clean(file[at:])
	}
	if path.IsAbs(file) || isDrivePath(file) {
		return path.Clean(file)
	}
	if dir == "" {
		dir = unknownPart
	}
	return path.Join(slashed(dir), file)
}

func isDrivePath(file string) bool { return len(file) > 2 && file[1:3] == ":/" }
