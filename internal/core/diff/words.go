package diff

import (
	"regexp"
	"strings"
)

var word = regexp.MustCompile(`[\pL\pN_]+|\s+|.`)

// markWords pairs each run of removed lines with the added lines that follow it, and marks the words that differ.
func markWords(lines []Line) {
	for i := 0; i < len(lines); {
		removed := leading(lines[i:], Removed)
		added := leading(lines[i+len(removed):], Added)
		for k := range min(len(removed), len(added)) {
			markPair(&removed[k], &added[k])
		}
		i += max(1, len(removed)+len(added))
	}
}

func leading(lines []Line, op Op) []Line {
	for i, line := range lines {
		if line.Op != op {
			return lines[:i]
		}
	}
	return lines
}

// markPair leaves the lines alone unless half of the shorter one survives: marks on a rewritten line are noise.
func markPair(removed, added *Line) {
	before, after := removed.Spans[0].Text, added.Spans[0].Text
	a, b := word.FindAllString(before, -1), word.FindAllString(after, -1)
	inA, inB := marker{line: before}, marker{line: after}
	kept := 0
	for _, s := range Align(a, b) {
		if s.A >= 0 {
			inA.add(a[s.A], s.Op != Same)
		}
		if s.B >= 0 {
			inB.add(b[s.B], s.Op != Same)
		}
		if s.Op == Same {
			kept += len(a[s.A])
		}
	}
	if kept > 0 && 2*kept >= min(len(before), len(after)) {
		removed.Spans, added.Spans = inA.spans, inB.spans
	}
}

// marker cuts a line into spans, which cover it up to end.
type marker struct {
	line  string
	spans []Span
	end   int
}

// add takes the line's next word. Two changed words with only white space between them become one mark.
func (m *marker) add(word string, changed bool) {
	start, n := m.end, len(m.spans)
	m.end += len(word)
	if changed && n >= 2 && !m.spans[n-1].Changed && strings.TrimSpace(m.spans[n-1].Text) == "" {
		start, n = start-len(m.spans[n-1].Text), n-1
	}
	if n > 0 && m.spans[n-1].Changed == changed {
		start, n = start-len(m.spans[n-1].Text), n-1
	}
	m.spans = append(m.spans[:n], Span{m.line[start:m.end], changed})
}
