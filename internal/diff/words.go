package diff

import (
	"regexp"
	"strings"
)

var word = regexp.MustCompile(`[\pL\pN_]+|\s+|.`)

// maxMarkedBytes bounds the work of marking words in one diff. Lines past it are shown as changed whole.
const maxMarkedBytes = 32 << 10

// markWords pairs each run of removed lines with the added lines that follow it, and marks the words that differ.
func markWords(lines []Line) {
	budget := maxMarkedBytes
	for i := 0; i < len(lines); {
		removed := leading(lines[i:], Removed)
		added := leading(lines[i+len(removed):], Added)
		for k := range min(len(removed), len(added)) {
			if budget -= len(removed[k].Spans[0].Text) + len(added[k].Spans[0].Text); budget < 0 {
				return
			}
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
	var inA, inB []Span
	shared := 0
	for _, s := range Align(a, b) {
		if s.A >= 0 {
			inA = extend(inA, a[s.A], s.Op != Same)
		}
		if s.B >= 0 {
			inB = extend(inB, b[s.B], s.Op != Same)
		}
		if s.Op == Same {
			shared += len(a[s.A])
		}
	}
	if shared > 0 && 2*shared >= min(len(before), len(after)) {
		removed.Spans, added.Spans = inA, inB
	}
}

// extend adds text to the spans. Two changed words with only white space between them become one mark.
func extend(spans []Span, text string, changed bool) []Span {
	n := len(spans)
	if changed && n >= 2 && !spans[n-1].Changed && strings.TrimSpace(spans[n-1].Text) == "" {
		spans, text, n = spans[:n-1], spans[n-1].Text+text, n-1
	}
	if n > 0 && spans[n-1].Changed == changed {
		spans[n-1].Text += text
		return spans
	}
	return append(spans, Span{text, changed})
}
