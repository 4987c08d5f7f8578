package views

import (
	"regexp"
	"strings"
	"unicode"
)

// markdown builds a document in which all text stays text: every method escapes what it is given.
type markdown struct{ strings.Builder }

var (
	// Besides markup this catches what hosts add to it: mentions, emoji, mathematics and bare addresses.
	markdownInline = regexp.MustCompile("[\\\\`*_\\[\\]<>#|~&$@]")
	markdownLink   = regexp.MustCompile(`(?i):/|:[a-z+]+:|www\.`)
	markdownBlock  = regexp.MustCompile(`^(\d*)([-+=.)])`)
)

// markdownText returns s on one line, with nothing in it that a renderer would act on.
func markdownText(s string) string {
	s = strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	return markdownLink.ReplaceAllStringFunc(markdownInline.ReplaceAllString(s, `\$0`), func(m string) string {
		at := strings.IndexAny(m, ":.")
		return m[:at] + `\` + m[at:]
	})
}

// markdownLine is markdownText for the start of a line, where a few more characters begin a list or a heading.
func markdownLine(s string) string { return markdownBlock.ReplaceAllString(markdownText(s), `$1\$2`) }

func (m *markdown) block(lines ...string) { m.WriteString(strings.Join(lines, "\n") + "\n\n") }

func (m *markdown) heading(level int, text string) {
	m.block(strings.Repeat("#", level) + " " + markdownText(text))
}

// text keeps the paragraphs and line breaks of s.
func (m *markdown) text(s string) {
	var lines []string
	for line := range strings.SplitSeq(s+"\n", "\n") {
		line = markdownLine(line)
		if line != "" {
			lines = append(lines, line)
		} else if lines != nil {
			m.block(strings.Join(lines, "  \n"))
			lines = nil
		}
	}
}

func (m *markdown) list(items []string) {
	for _, item := range items {
		m.WriteString("- " + markdownLine(item) + "\n")
	}
	if len(items) > 0 {
		m.WriteString("\n")
	}
}

// links writes a row of links, whose addresses must be escaped as URLs are.
func (m *markdown) links(links ...Link) {
	var parts []string
	for _, l := range links {
		parts = append(parts, "["+markdownText(l.Text)+"](<"+l.Href+">)")
	}
	m.block(strings.Join(parts, " · "))
}

// table writes a section with a table, or nothing if there are no rows.
func (m *markdown) table(title string, head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	line := func(cells []string) string {
		text := "|"
		for _, cell := range cells {
			text += " " + markdownText(cell) + " |"
		}
		return text
	}
	lines := []string{line(head), "|" + strings.Repeat("---|", len(head))}
	for _, row := range rows {
		lines = append(lines, line(row))
	}
	m.heading(2, title)
	m.block(lines...)
}

// code writes lines as they are, in a fence that none of them can close.
func (m *markdown) code(language string, lines []string) {
	text, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	m.block(fence+language, text, fence)
}
