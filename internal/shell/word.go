package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// windowsPath starts a word whose backslashes part folders, and escape nothing.
var windowsPath = regexp.MustCompile(`^(?:\.\.?|[A-Za-z]:)\\`)

// text returns a word without its quotes.
func (w *walker) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return w.join(word.Parts, false)
}

func (w *walker) join(parts []syntax.WordPart, quoted bool) string {
	if len(parts) == 1 {
		return w.part(parts[0], quoted)
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(w.part(part, quoted))
	}
	return text.String()
}

func (w *walker) part(part syntax.WordPart, quoted bool) string {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value, quoted)
	case *syntax.SglQuoted:
		return part.Value
	case *syntax.DblQuoted:
		return w.join(part.Parts, true)
	case *syntax.CmdSubst, *syntax.ProcSubst:
		// Its commands are listed in their own right, and must not match a second time as part of this one.
		return "$(…)"
	}
	end := min(int(part.End().Offset()), len(w.source))
	return w.source[min(int(part.Pos().Offset()), end):end]
}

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
