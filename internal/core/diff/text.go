package diff

import (
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// contextLines is how many unchanged lines are shown on each side of a change or a rule.
const contextLines = 3

// Diff is the difference between two texts.
type Diff struct {
	// Hunks hold the changed lines and the rule's lines, with their context.
	Hunks []Hunk
	// Tail is the number of unchanged lines after the last hunk.
	Tail           int
	Added, Removed int
}

// Changed reports whether the texts differ.
func (d Diff) Changed() bool { return d.Added+d.Removed > 0 }

// Hunk is a group of lines worth showing.
type Hunk struct {
	// Skipped is the number of unchanged lines left out before the hunk.
	Skipped int
	Lines   []Line
}

// Line is one line of either text or of both.
type Line struct {
	Op Op
	// Old and New number the line in each text from 1, and are 0 in the text that lacks it.
	Old, New int
	// Spans joined are the line's text.
	Spans []Span
	// Rule says that the line holds some of a rule's quote.
	Rule bool
}

// Span is part of a line. Changed is set on the words that set the line apart from the one that it replaces or became.
type Span struct {
	Text    string
	Changed bool
}

// Texts compares two texts, and flags the lines that hold any of the quotes. Those lines are shown even where they did not
// change, so comparing a text with itself gives the excerpts around its quotes. A BOM and the kind of line end are no difference.
func Texts(before, after string, quotes []string) Diff {
	a, b := split(before), split(after)
	inA, inB := quoted(before, quotes), quoted(after, quotes)

	var d Diff
	var lines []Line
	for _, s := range Align(a, b) {
		line := Line{Op: s.Op, Old: s.A + 1, New: s.B + 1}
		switch s.Op {
		case Same:
			line.Spans, line.Rule = []Span{{Text: a[s.A]}}, inA[s.A] || inB[s.B]
		case Removed:
			line.Spans, line.Rule = []Span{{Text: a[s.A]}}, inA[s.A]
			d.Removed++
		case Added:
			line.Spans, line.Rule = []Span{{Text: b[s.B]}}, inB[s.B]
			d.Added++
		}
		lines = append(lines, line)
	}
	markWords(lines)
	d.Hunks, d.Tail = hunks(lines)
	return d
}

func split(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// quoted says of each line of text, by its index, whether it holds some of a quote.
func quoted(text string, quotes []string) map[int]bool {
	flags := map[int]bool{}
	for _, lines := range skill.FindQuotes(text, quotes) {
		for n := lines.First; n <= lines.Last; n++ {
			flags[n-1] = true
		}
	}
	return flags
}

// hunks keeps the lines near a change or a rule, and returns how many it left out at the end.
func hunks(lines []Line) (kept []Hunk, skipped int) {
	notable := func(l Line) bool { return l.Op != Same || l.Rule }
	for i, line := range lines {
		if !slices.ContainsFunc(lines[max(0, i-contextLines):min(len(lines), i+contextLines+1)], notable) {
			skipped++
			continue
		}
		if skipped > 0 || kept == nil {
			kept, skipped = append(kept, Hunk{Skipped: skipped}), 0
		}
		last := &kept[len(kept)-1]
		last.Lines = append(last.Lines, line)
	}
	return kept, skipped
}
