package skill

import (
	"regexp"
	"strings"
)

// placeholders is what Claude Code replaces in a body: arguments, its own variables, and the output of commands.
const placeholders = `\\?\$ARGUMENTS(?:\[\d+\])?|\\?\$\d+\b|\$\{CLAUDE_[A-Z_]+\}` + "|(?:^|\\s)!`[^`]+`|```!(?s:.*?)```"

var placeholder = regexp.MustCompile(placeholders)

// argumentsSuffix follows a body whose arguments no placeholder took.
const argumentsSuffix = "\n\nARGUMENTS: "

// template is a canonical body cut at its placeholders.
type template struct {
	// pieces are trimmed, because the white space beside an erased placeholder may be trimmed too.
	pieces []string
	size   int
}

func newTemplate(file string) template {
	tpl := template{pieces: []string{Canonical(file)}}
	if strings.Contains(file, "$") || strings.Contains(file, "!`") || strings.Contains(file, "```!") {
		tpl.pieces = placeholderOf(file).Split(" "+tpl.pieces[0]+" ", -1)
	}
	for i, piece := range tpl.pieces {
		tpl.pieces[i] = strings.TrimSpace(piece)
		tpl.size += len(tpl.pieces[i])
	}
	return tpl
}

// placeholderOf adds the arguments that a file declares to the placeholders.
func placeholderOf(file string) *regexp.Regexp {
	pattern := placeholders
	for _, name := range ReadFrontmatter(file).Arguments {
		pattern += `|\\?\$` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `\b`
	}
	if pattern == placeholders {
		return placeholder
	}
	return regexp.MustCompile(pattern)
}

// produces reports whether a canonical body is the template filled in, with or without arguments appended.
func (t template) produces(body string) bool {
	if t.spans(body) {
		return true
	}
	before, _, appended := strings.Cut(body, argumentsSuffix)
	return appended && t.spans(strings.TrimSpace(before))
}

// spans reports whether text has the pieces in order, the first at its start and the last at its end.
func (t template) spans(text string) bool {
	last := len(t.pieces) - 1
	if last == 0 {
		return text == t.pieces[0]
	}
	text, starts := strings.CutPrefix(text, t.pieces[0])
	text, ends := strings.CutSuffix(text, t.pieces[last])
	return starts && ends && inOrder(text, t.pieces[1:last])
}

func (t template) within(text string) bool { return inOrder(text, t.pieces) }

func inOrder(text string, pieces []string) (found bool) {
	for _, piece := range pieces {
		_, text, found = strings.Cut(text, piece)
		if !found {
			return false
		}
	}
	return true
}
