package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The tokens of a line that is read without its grammar. A quote that is never closed runs to the end.
const (
	looseOperator = `&&|\|\||[;|\n(){}]`
	looseRedirect = `[\d*]?>>?(?:&\d|[ \t]*[^\s;|&()]+)`
)

var looseTokens = map[Dialect]*regexp.Regexp{
	Bash: regexp.MustCompile(`(?s)#[^\n]*|\\\n|<<.*|` + looseRedirect + `|` + looseOperator + `|&` +
		`|(?:'[^']*'?|"(?:\\.|[^"\\])*"?|\$\{[^}]*\}|\\[^\n]|[^\s;|&(){}'"\\])+`),
	PowerShell: regexp.MustCompile(`(?s)#[^\n]*|<#.*?#>|` + "`\n" + `|@'\n.*?(?:\n'@|\z)|@"\n.*?(?:\n"@|\z)|` + looseRedirect + `|` + looseOperator + `|&` +
		`|(?:'[^']*'?|"(?:` + "`" + `.|[^"` + "`" + `])*"?|\$\{[^}]*\}|[^\s;|&(){}'"])+`),
}

var (
	looseIgnored = regexp.MustCompile("^(?:#|<#|<<|[\\\\`]\n|[\\d*]?>)")
	spacedWord   = regexp.MustCompile(`(?:'[^']*'?|"[^"]*"?|[^ \t'"])+`)
	looseQuoted  = regexp.MustCompile(`(?s)'([^']*)'?|"([^"]*)"?`)
)

// Words splits text at white space outside quotes, and keeps its backslashes. If the text has an operator or a
// redirection it is more than one simple command's words, and ok is false.
func Words(text string) (words []string, ok bool) {
	for _, token := range spacedWord.FindAllString(strings.TrimSpace(text), -1) {
		if token[0] == '#' || strings.ContainsAny(looseQuoted.ReplaceAllString(token, ""), ";|&<>()\n") {
			return nil, false
		}
		words = append(words, unquote(token))
	}
	return words, true
}

func unquote(token string) string { return looseQuoted.ReplaceAllString(token, "$1$2") }

// looseStatements reads a line as commands joined by &&, || and pipes. Brackets only part commands.
func looseStatements(line string, dialect Dialect) []*syntax.Stmt {
	var b looseBuilder
	for _, token := range looseTokens[dialect].FindAllString(line, -1) {
		switch token {
		case "&&":
			b.join(syntax.AndStmt)
		case "||":
			b.join(syntax.OrStmt)
		case "|":
			b.pipe()
		case "&":
			// With no command before it, this is PowerShell's call operator.
			if b.call != nil {
				b.end(true)
			}
		case ";", "\n", "(", ")", "{", "}":
			if b.call != nil {
				b.end(false)
			}
		default:
			if !looseIgnored.MatchString(token) {
				b.word(token)
			}
		}
	}
	b.end(false)
	return b.done
}

// looseBuilder builds statements from left to right. The call is open, and will end the pipeline, which will end the chain.
type looseBuilder struct {
	done            []*syntax.Stmt
	chain, pipeline *syntax.Stmt
	op              syntax.BinCmdOperator
	call            *syntax.CallExpr
	// variable says that the open call is so far one PowerShell variable, which "=" would assign to.
	variable bool
}

func (b *looseBuilder) word(token string) {
	first := b.call == nil
	switch {
	case first && syntax.IsKeyword(token):
		return
	case b.variable && token == "=":
		b.call = nil
	default:
		if first {
			b.call = &syntax.CallExpr{}
		}
		b.call.Args = append(b.call.Args, &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: unquote(token)}}})
	}
	b.variable = first && token[0] == '$'
}

func (b *looseBuilder) pipe() {
	if b.call != nil {
		b.pipeline = joined(b.pipeline, syntax.Pipe, &syntax.Stmt{Cmd: b.call})
	}
	b.call, b.variable = nil, false
}

func (b *looseBuilder) join(next syntax.BinCmdOperator) {
	b.pipe()
	if b.pipeline != nil {
		b.chain = joined(b.chain, b.op, b.pipeline)
	}
	b.pipeline, b.op = nil, next
}

func (b *looseBuilder) end(background bool) {
	b.join(b.op)
	if b.chain != nil {
		b.chain.Background = background
		b.done, b.chain = append(b.done, b.chain), nil
	}
}

func joined(left *syntax.Stmt, op syntax.BinCmdOperator, right *syntax.Stmt) *syntax.Stmt {
	if left == nil {
		return right
	}
	return &syntax.Stmt{Cmd: &syntax.BinaryCmd{Op: op, X: left, Y: right}}
}
