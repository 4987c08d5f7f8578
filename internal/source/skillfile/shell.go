package skillfile

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltriage/skilltriage/internal/source"
)

// maxShellBytes is far more than a line that reads a skill has, and keeps the parser's recursion shallow.
const maxShellBytes = 32 << 10

var (
	sedRange  = regexp.MustCompile(`^(\d{1,9})(?:,(\d{1,9}|\$))?p$`)
	headCount = regexp.MustCompile(`^(?:-n ?|--lines[= ]|-)(\d{1,9})$`)
	separator = regexp.MustCompile(`[;\n]`)
	// setsEncoding matches what agents put before a line to have PowerShell print UTF-8. It prints nothing itself.
	setsEncoding = regexp.MustCompile(`(?i)(?:\[(?:System\.)?Console\]::|\$)(?:In|Out)putEncoding\s*=[^;\n]*[;\n]`)
)

// ShellReads returns the reads of skills' files in a command line that starts in dir. Nothing is run.
// If alone, the line's output is that of one read and nothing else.
func ShellReads(line, dir string) (reads []Read, alone bool) {
	if !mayName(line) {
		return nil, false
	}
	use := shellUse{dir: Slashed(dir)}
	use.line(setsEncoding.ReplaceAllString(line, ""))
	return use.reads, len(use.reads) == 1 && !use.noisy
}

func mayName(line string) bool { return len(line) <= maxShellBytes && strings.Contains(line, Name) }

// shellUse is what a command line does with skills' files.
type shellUse struct {
	reads []Read
	// noisy says that something besides the reads may print.
	noisy bool
	dir   string
}

// line takes a line of a POSIX shell or, statement by statement, as much of PowerShell as reads the same.
func (u *shellUse) line(text string) {
	if u.parse(text) {
		return
	}
	u.noisy = true
	for _, statement := range separator.Split(text, -1) {
		u.parse(statement)
	}
}

func (u *shellUse) parse(text string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err == nil {
		u.statements(file.Stmts)
	}
	return err == nil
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
	u.noisy = u.noisy || piped.noisy
	if call, ok := right.Cmd.(*syntax.CallExpr); ok && !slices.ContainsFunc(right.Redirs, redirectsOutput) {
		if filter, files, ok := printer(words(call)); ok && len(files) == 0 {
			for _, read := range piped.reads {
				if len(piped.reads) > 1 || read.From != 1 || read.To != EndOfFile {
					filter.From, filter.To = 0, 0
				}
				read.From, read.To, read.numbered = filter.From, filter.To, read.numbered || filter.numbered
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
	if script, found := source.ShellScript(argv); found {
		dir := u.dir
		u.line(script)
		u.dir = dir
		return
	}
	if (argv[0] == "cd" || argv[0] == "Set-Location") && len(argv) == 2 {
		u.dir = Resolve(u.dir, argv[1])
		return
	}
	read, files, ok := printer(argv)
	if !ok {
		u.noisy = true
		return
	}
	for _, given := range files {
		read.File, read.given = Resolve(u.dir, given), given
		// A pattern reads whatever skills there are, which is to survey them.
		if path.Base(read.File) != Name || strings.ContainsAny(Folder(read.File), "*?{"+unknownPart) {
			u.noisy = true
			continue
		}
		if n := len(u.reads) - 1; n >= 0 && u.reads[n].File == read.File && u.reads[n].From > 0 && u.reads[n].To+1 == read.From {
			u.reads[n].To = read.To
			continue
		}
		u.reads = append(u.reads, read)
	}
	// Over several files, head adds titles and sed counts lines straight through.
	u.noisy = u.noisy || len(files) != 1
}

// printer recognises a program that prints its files, or its input if it has none.
func printer(argv []string) (read Read, files []string, ok bool) {
	if len(argv) == 0 {
		return read, nil, false
	}
	program := strings.ToLower(path.Base(argv[0]))
	if program == "get-content" || program == "gc" || program == "select-object" || program == "select" ||
		(program == "cat" || program == "type") && slices.ContainsFunc(argv, powerShellOption.MatchString) {
		read, files = cmdlet(argv[1:])
		return read, files, true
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
	switch program {
	case "cat", "bat", "less", "more", "type":
		if flags == "" || flags == "-n" {
			read = Read{From: 1, To: EndOfFile, numbered: flags == "-n"}
		}
	case "nl":
		read = Read{From: 1, To: EndOfFile, numbered: true}
	case "head":
		if count := headCount.FindStringSubmatch(flags); count != nil {
			read = Read{From: 1, To: number(count[1])}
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

var powerShellOption = regexp.MustCompile(`^-[A-Z][a-z]{2}`)

// cmdlet reads the arguments of PowerShell's Get-Content, or of the Select-Object that picks from its lines.
func cmdlet(args []string) (read Read, files []string) {
	skip, count, plain := 0, EndOfFile, true
	for i := 0; i < len(args); i++ {
		option, value := strings.ToLower(args[i]), args[min(i+1, len(args)-1)]
		switch option {
		case "-raw", "-force", "-path", "-literalpath":
		case "-encoding", "-erroraction":
			i++
		case "-totalcount", "-first", "-head":
			count, i = number(value), i+1
		case "-skip":
			skip, i = number(value), i+1
		default:
			if strings.HasPrefix(option, "-") {
				plain = false
			} else {
				files = append(files, args[i])
			}
		}
	}
	if plain {
		read = Read{From: skip + 1, To: min(skip+count, EndOfFile)}
	}
	return read, files
}

func sedRead(script string) Read {
	match := sedRange.FindStringSubmatch(script)
	switch {
	case match == nil:
		return Read{}
	case match[2] == "":
		return Read{From: number(match[1]), To: number(match[1])}
	case match[2] == "$":
		return Read{From: number(match[1]), To: EndOfFile}
	}
	return Read{From: number(match[1]), To: number(match[2])}
}

// number is zero for anything but a count.
func number(digits string) int {
	n, _ := strconv.ParseUint(digits, 10, 30)
	return int(n)
}

func words(call *syntax.CallExpr) []string {
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		argv[i] = wordText(word.Parts)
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
