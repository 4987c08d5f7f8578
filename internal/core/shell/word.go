package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// substituted stands for the output of commands. They are listed in their own right, and must not match a second
// time as part of another.
const substituted = "$(…)"

// word is text after expansion, as far as the line shows it.
type word struct {
	text string
	// open says that it has expansions whose value is unknown. The head is the number of bytes before the first of
	// them, and the tail the number after the last.
	open       bool
	head, tail int
	// glob says that it has a pattern outside quotes.
	glob bool
	// status is set if its only unknown expansion is an exit status.
	status *report
}

func literal(text string) word { return word{text: text} }

func unknown(text string) word { return word{text: text, open: true} }

func (v word) isStatus() bool { return v.status != nil && v.head == 0 && v.tail == 0 }

const globCharacters = "*?[{"

// matched returns a pattern as one of the names that it matches, which is unknown from its first wildcard on.
func (v word) matched() word {
	first := strings.IndexAny(v.text, globCharacters)
	if !v.glob || first < 0 {
		return v
	}
	if v.open {
		first = min(first, v.head)
	}
	return word{text: v.text, open: true, head: first}
}

func concat(parts ...word) word {
	if len(parts) == 1 {
		return parts[0]
	}
	var all word
	var text strings.Builder
	for _, part := range parts {
		switch {
		case !part.open:
			all.tail += len(part.text)
		case all.open:
			all.tail, all.status = part.tail, nil
		default:
			all.open, all.head, all.tail, all.status = true, text.Len()+part.head, part.tail, part.status
		}
		all.glob = all.glob || part.glob
		text.WriteString(part.text)
	}
	if !all.open {
		all.tail = 0
	}
	all.text = text.String()
	return all
}

func spaced(words []word) word {
	parts := make([]word, 0, 2*len(words))
	for i, v := range words {
		if i > 0 {
			parts = append(parts, literal(" "))
		}
		parts = append(parts, v)
	}
	return concat(parts...)
}

// arguments are a command's words. They have marks, one a word, only if some word is not literal.
type arguments struct {
	text  []string
	marks []word
}

func newArguments(words []word) arguments {
	a := arguments{text: make([]string, len(words))}
	for i, v := range words {
		a.text[i] = v.text
		if v.open || v.glob {
			a.marks = words
		}
	}
	return a
}

func (a arguments) at(i int) word {
	if a.marks == nil {
		return literal(a.text[i])
	}
	return a.marks[i]
}

func (a arguments) from(i int) arguments {
	if a.marks != nil {
		a.marks = a.marks[i:]
	}
	return arguments{a.text[i:], a.marks}
}

func (a arguments) words() []word {
	words := make([]word, len(a.text))
	for i := range words {
		words[i] = a.at(i)
	}
	return words
}

// expand returns a word as one piece of text, and walks the commands inside it.
func (w *walker) expand(source *syntax.Word) word {
	if source == nil {
		return word{}
	}
	return w.join(source.Parts, false)
}

// appendFields appends the arguments that a word expands to.
func (w *walker) appendFields(fields []word, source *syntax.Word) []word {
	if len(source.Parts) != 1 {
		return append(fields, w.expand(source))
	}
	part := source.Parts[0]
	quotes, quoted := part.(*syntax.DblQuoted)
	if quoted && len(quotes.Parts) == 1 {
		part = quotes.Parts[0]
	}
	param, isVariable := part.(*syntax.ParamExp)
	if !isVariable {
		return append(fields, w.expand(source))
	}
	if items, ok := w.items(param); ok {
		return append(fields, items...)
	}
	value := w.parameter(param)
	if quoted || value.open || w.dialect == PowerShell {
		return append(fields, value)
	}
	for field := range strings.FieldsSeq(value.text) {
		fields = append(fields, word{text: field, glob: hasGlob(field)})
	}
	return fields
}

func (w *walker) join(parts []syntax.WordPart, quoted bool) word {
	if len(parts) == 1 {
		return w.part(parts[0], quoted)
	}
	words := make([]word, len(parts))
	for i, part := range parts {
		words[i] = w.part(part, quoted)
	}
	return concat(words...)
}

func (w *walker) part(part syntax.WordPart, quoted bool) word {
	switch part := part.(type) {
	case *syntax.Lit:
		v := word{text: part.Value, glob: !quoted && hasGlob(part.Value)}
		if !w.verbatim {
			v.text = unescape(v.text, quoted)
		}
		return v
	case *syntax.SglQuoted:
		if part.Dollar {
			return literal(escapes.Replace(part.Value))
		}
		return literal(part.Value)
	case *syntax.DblQuoted:
		return w.join(part.Parts, true)
	case *syntax.ParamExp:
		return w.parameter(part)
	case *syntax.CmdSubst:
		return w.substitute(part)
	case *syntax.ProcSubst:
		w.substitutions(part)
		return unknown(substituted)
	case *syntax.ExtGlob:
		return word{text: w.written(part), glob: true}
	}
	w.substitutions(part)
	return unknown(w.written(part))
}

// written returns a node's source.
func (w *walker) written(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(w.source))
	return w.source[min(int(node.Pos().Offset()), end):end]
}

// substitutions walks the commands inside a node's words, and forgets the variables that its arithmetic may change.
func (w *walker) substitutions(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch sub := node.(type) {
		case *syntax.CmdSubst:
			w.substitute(sub)
		case *syntax.ProcSubst:
			w.subshell(func() status { w.stdout, w.piped = Mixed, nil; return w.list(sub.Stmts) })
		default:
			w.forgetTarget(node)
			return true
		}
		return false
	})
}

// substitute walks $(…), and returns what it prints.
func (w *walker) substitute(sub *syntax.CmdSubst) word {
	w.printed = nil
	capture := w.newStream(Lost)
	inner := w.subshell(func() status {
		w.errexit, w.stdout, w.piped = false, capture, nil
		return w.list(sub.Stmts)
	})
	w.captured = inner
	if len(sub.Stmts) != 1 || w.printed == nil || w.commands[len(w.commands)-1].Stdout != capture {
		return unknown(substituted)
	}
	value := *w.printed
	trimmed := strings.TrimRight(value.text[value.head:], "\n")
	value.tail = max(0, value.tail-(len(value.text)-value.head-len(trimmed)))
	value.text = value.text[:value.head+len(trimmed)]
	return value
}

func hasGlob(text string) bool {
	at := strings.IndexAny(text, globCharacters)
	if at < 0 || text == "[" || text == "{}" {
		return false
	}
	return at == 0 || text[at-1] != '\\'
}

var (
	// windowsPath starts a word whose backslashes part folders, and escape nothing.
	windowsPath = regexp.MustCompile(`^(?:\.\.?|[A-Za-z]:)\\`)
	// escapes are those of $'…', echo -e and printf.
	escapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`, `\'`, `'`, `\"`, `"`)
)

func unescape(literal string, quoted bool) string {
	if !strings.Contains(literal, `\`) || windowsPath.MatchString(literal) {
		return literal
	}
	var text strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!quoted || strings.IndexByte("$`\"\\", literal[i+1]) >= 0) {
			i++
		}
		text.WriteByte(literal[i])
	}
	return text.String()
}
