package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The tokens of a line that is read without its grammar. A quote that is never closed runs to the end.
const (
	looseOperator = `&&|\|\||[;|\n(){}]`
	looseRedirect = `[\d*]?>>?(?:&\d|[ \t]*(?:'[^']*'|"[^"]*"|[^\s;|&()]+))`
)

var looseTokens = map[Dialect]*regexp.Regexp{
	Bash: regexp.MustCompile(`(?s)#[^\n]*|\\\n|<<.*|` + looseRedirect + `|` + looseOperator + `|&` +
		`|(?:'[^']*'?|"(?:\\.|[^"\\])*"?|\$\{[^}]*\}|\\[^\n]|[^\s;|&(){}'"\\])+`),
	PowerShell: regexp.MustCompile(`(?s)#[^\n]*|<#.*?#>|` + "`\n" + `|@'\n.*?(?:\n'@|\z)|@"\n.*?(?:\n"@|\z)|` + looseRedirect + `|` + looseOperator + `|&` +
		`|(?:'[^']*'?|"(?:` + "`" + `.|[^"` + "`" + `])*"?|\$\{[^}]*\}|[^\s;|&(){}'"])+`),
}

var (
	looseIgnored     = regexp.MustCompile("^(?:#|<#|<<|[\\\\`]\n)")
	looseRedirection = regexp.MustCompile(`(?s)^([\d*]?)(>[>&]?)[ \t]*(.+)`)
	looseAssignment  = regexp.MustCompile(`(?s)^(\$[\w:]+)(\+?=)(.*)`)
)

// conditionals are the keywords that open a part of a line which may not run.
var conditionals = map[Dialect][]string{
	Bash:       {"if", "while", "until", "case"},
	PowerShell: {"if", "elseif", "else", "while", "switch", "catch", "function"},
}

// looseStatements reads a line as commands joined by &&, || and pipes. Brackets only part commands,
// except for those of a conditional.
func looseStatements(line string, dialect Dialect) []*syntax.Stmt {
	b := looseBuilder{dialect: dialect}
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
			b.invokes = b.call == nil
			b.part(true)
		case ";", "\n", "(", ")":
			b.part(false)
		case "{":
			b.part(false)
			b.openBrace()
		case "}":
			b.part(false)
			b.closeBrace()
		default:
			b.token(token)
		}
	}
	b.end(false)
	for len(b.blocks) > 0 {
		b.closeBlock()
	}
	return b.done
}

// looseBuilder builds statements from left to right. The call is open, and will end the pipeline, which will end the chain.
type looseBuilder struct {
	dialect         Dialect
	done            []*syntax.Stmt
	chain, pipeline *syntax.Stmt
	op              syntax.BinCmdOperator
	call            *syntax.CallExpr
	redirects       []*syntax.Redirect
	// variable is the PowerShell variable that the open call consists of so far, and target the one that the pipeline
	// is assigned to.
	variable string
	target   *syntax.Assign
	// invokes says that the call operator came last.
	invokes bool
	// keyword is a conditional whose body has not begun, and blocks are the bodies that have not ended.
	keyword *looseBlock
	blocks  []looseBlock
}

// looseBlock says where among the finished statements a condition starts, and where its body does.
type looseBlock struct {
	conditional bool
	cond, body  int
}

func (b *looseBuilder) token(token string) {
	if looseIgnored.MatchString(token) {
		return
	}
	if parts := looseRedirection.FindStringSubmatch(token); parts != nil {
		b.redirect(parts[1], parts[2], parts[3])
		return
	}
	if b.call == nil && b.takeKeyword(token) {
		return
	}
	if parts := looseAssignment.FindStringSubmatch(token); b.call == nil && parts != nil {
		b.word(parts[1])
		b.word(parts[2])
		token = parts[3]
	}
	if token != "" {
		b.word(token)
	}
}

func (b *looseBuilder) redirect(descriptor, op, target string) {
	redirect := &syntax.Redirect{Op: syntax.RdrOut, Word: looseWord(target, b.dialect)}
	switch op {
	case ">>":
		redirect.Op = syntax.AppOut
	case ">&":
		redirect.Op = syntax.DplOut
	}
	if descriptor != "" {
		redirect.N = &syntax.Lit{Value: descriptor}
	}
	b.redirects = append(b.redirects, redirect)
}

// takeKeyword reports whether the first word of a command is a keyword, and follows the conditionals among them.
func (b *looseBuilder) takeKeyword(token string) bool {
	if b.dialect == PowerShell {
		token = strings.ToLower(token)
	}
	switch {
	case slices.Contains(conditionals[b.dialect], token):
		b.keyword = &looseBlock{conditional: true, cond: len(b.done)}
		if b.dialect == Bash && token == "case" {
			b.openBlock()
		}
	case b.dialect == PowerShell:
		return token == "for" || token == "do" || token == "try" || token == "finally" || token == "foreach" && b.pipeline == nil
	case token == "then" && b.keyword != nil, token == "do":
		b.openBlock()
	case token == "fi", token == "done", token == "esac":
		b.closeBlock()
	case token == "else", token == "elif":
		b.closeBlock()
		b.keyword = &looseBlock{conditional: true, cond: len(b.done)}
		b.openBlock()
	default:
		return syntax.IsKeyword(token)
	}
	return true
}

func (b *looseBuilder) openBrace() {
	if b.dialect == PowerShell {
		b.openBlock()
	}
}

func (b *looseBuilder) closeBrace() {
	if b.dialect == PowerShell {
		b.closeBlock()
	}
}

func (b *looseBuilder) openBlock() {
	var block looseBlock
	if b.keyword != nil {
		block = *b.keyword
	}
	block.body = len(b.done)
	b.keyword, b.blocks = nil, append(b.blocks, block)
}

func (b *looseBuilder) closeBlock() {
	if len(b.blocks) == 0 {
		return
	}
	block := b.blocks[len(b.blocks)-1]
	b.keyword, b.blocks = nil, b.blocks[:len(b.blocks)-1]
	if block.conditional && len(b.blocks) < maxNested {
		clause := &syntax.IfClause{Cond: slices.Clone(b.done[block.cond:block.body]), Then: slices.Clone(b.done[block.body:])}
		b.done = append(b.done[:block.cond], &syntax.Stmt{Cmd: clause})
	}
}

func (b *looseBuilder) word(token string) {
	if b.variable != "" && (token == "=" || token == "+=") {
		b.target = &syntax.Assign{Name: &syntax.Lit{Value: b.variable}, Append: token == "+="}
		b.call, b.variable = nil, ""
		return
	}
	b.variable = ""
	if b.call == nil {
		b.call = &syntax.CallExpr{}
		// A statement that starts with a string or a variable is an expression, whose value PowerShell prints.
		if b.dialect == PowerShell && !b.invokes && strings.ContainsAny(token[:1], `'"$@`) {
			b.call.Args = append(b.call.Args, looseWord("echo", b.dialect))
		}
		if token[0] == '$' {
			b.variable = token[1:]
		}
	}
	b.invokes = false
	if name, value, _ := strings.Cut(token, "="); b.dialect == Bash && b.call.Args == nil && IsAssignment(token) {
		b.call.Assigns = append(b.call.Assigns, &syntax.Assign{Name: &syntax.Lit{Value: name}, Value: looseWord(value, b.dialect)})
		return
	}
	b.call.Args = append(b.call.Args, looseWord(token, b.dialect))
}

func (b *looseBuilder) pipe() {
	if b.call != nil {
		b.pipeline = joined(b.pipeline, syntax.Pipe, &syntax.Stmt{Cmd: b.call, Redirs: b.redirects})
	} else if b.redirects != nil {
		b.done = append(b.done, &syntax.Stmt{Cmd: &syntax.Block{}, Redirs: b.redirects})
	}
	b.call, b.redirects, b.variable = nil, nil, ""
}

func (b *looseBuilder) join(next syntax.BinCmdOperator) {
	b.pipe()
	if b.pipeline != nil && b.target != nil {
		b.target.Value = &syntax.Word{Parts: []syntax.WordPart{&syntax.CmdSubst{Stmts: []*syntax.Stmt{b.pipeline}}}}
		b.pipeline, b.target = &syntax.Stmt{Cmd: &syntax.CallExpr{Assigns: []*syntax.Assign{b.target}}}, nil
	}
	if b.pipeline != nil {
		b.chain = joined(b.chain, b.op, b.pipeline)
	}
	b.pipeline, b.op = nil, next
}

// part ends the open statement. After an operator there is none, and the statement goes on.
func (b *looseBuilder) part(background bool) {
	if b.call != nil {
		b.end(background)
	}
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
