package views

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/skilltriage/skilltriage/internal/core/coverage"
	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/rule"
)

const (
	// A text of up to unfoldedLines is shown whole. In a longer one, folds hold at least minTextFold lines.
	unfoldedLines = 60
	minTextFold   = 8
	// maxListedLines keeps the page of an absurdly long text small.
	maxListedLines = 5000
)

// annotator says what a listing shows beside an item that is not for a reader, and in which colour it marks the item's lines.
type annotator struct {
	note func(coverage.Item) templ.Component
	tone func(coverage.Item) Tone
	// below is optional. It gives what stands under the item's passage, over the whole width.
	below func(coverage.Item) templ.Component
}

// textLine is a line of a skill's text. Its number is 0 if the text has no such line.
type textLine struct {
	number  int
	text    string
	heading bool
}

func (l textLine) label() string {
	if l.number == 0 {
		return ""
	}
	return strconv.Itoa(l.number)
}

// passage is one line, or the lines that some items share. Its items stand beside it, so that no note tears a sentence apart.
type passage struct {
	lines []textLine
	items []coverage.Item
	// readers counts its instructions that need a reader.
	readers int
}

func (p passage) notable() bool { return len(p.items) > 0 }

// class marks the passage with the most urgent tone of its items.
func (p passage) class(a annotator) string {
	for _, tone := range []Tone{ToneBad, ToneWarn, ToneGood, ToneAccent, ToneNeutral} {
		if slices.ContainsFunc(p.items, func(item coverage.Item) bool { return a.tone(item) == tone }) {
			return "marked " + tone.class()
		}
	}
	return ""
}

func passagesOf(t coverage.Text) []passage {
	shown := min(len(t.Lines), maxListedLines)
	listed := passage{lines: []textLine{{text: "description: " + t.Description}}}
	var unplaced []passage
	byLine := map[int][]coverage.Item{}
	for _, item := range t.Items {
		switch first := item.Lines.First; {
		case first > 0 && first <= shown:
			byLine[first] = append(byLine[first], item)
		case item.Grade == derive.ForAReader:
		case item.ID == derive.NeedID && t.Description != "":
			listed.items = []coverage.Item{item}
		case first > 0:
			unplaced = append(unplaced, passage{lines: []textLine{{number: first, text: "…"}}, items: []coverage.Item{item}})
		default:
			unplaced = append(unplaced, passage{lines: []textLine{{text: "(a rule that quotes no line of this text)"}}, items: []coverage.Item{item}})
		}
	}
	var passages []passage
	if t.Description != "" {
		passages = append(passages, listed)
	}
	end, fenced := 0, false
	for i, text := range t.Lines[:shown] {
		if i >= end {
			passages = append(passages, passage{})
		}
		p := &passages[len(passages)-1]
		fenced = fenced != strings.HasPrefix(strings.TrimSpace(text), "```")
		p.lines = append(p.lines, textLine{i + 1, text, !fenced && strings.HasPrefix(text, "#")})
		for _, item := range byLine[i+1] {
			if item.Grade == derive.ForAReader {
				p.readers++
			} else {
				p.items, end = append(p.items, item), max(end, item.Lines.Last)
			}
		}
	}
	if more := len(t.Lines) - shown; more > 0 {
		passages = append(passages, passage{lines: []textLine{{text: "(" + format.CountOf(more, "more line") + ")"}}})
	}
	return append(passages, unplaced...)
}

func foldText(t coverage.Text) []rowGroup[passage] {
	passages := passagesOf(t)
	if len(t.Lines) <= unfoldedLines {
		return []rowGroup[passage]{{rows: passages}}
	}
	return foldAround(passages, passage.notable, minTextFold, len(passages))
}

// textFoldTitle is for passages without items, which are of one line each.
func textFoldTitle(passages []passage) string {
	title, readers := fmt.Sprintf("Lines %d–%d", passages[0].lines[0].number, passages[len(passages)-1].lines[0].number), 0
	for _, p := range passages {
		readers += p.readers
	}
	if readers > 0 {
		title += " · " + format.CountOf(readers, "instruction") + " for a reader"
	}
	return title
}

var quoteMarkup = regexp.MustCompile("`([^`]+)`|\\*\\*(\\pL[^*`]*)\\*\\*")

// quotePhrases shows a sentence of Markdown with its code set apart, and without the marks around bold words.
func quotePhrases(quote string) (list []phrase) {
	add := func(text string, code bool) { list = append(list, phrase{Phrase: rule.Phrase{Text: text, Code: code}}) }
	at := 0
	for _, m := range quoteMarkup.FindAllStringIndex(quote, -1) {
		add(quote[at:m[0]], false)
		add(strings.Trim(quote[m[0]:m[1]], quote[m[0]:m[0]+1]), quote[m[0]] == '`')
		at = m[1]
	}
	add(quote[at:], false)
	return list
}

// asSentence capitalises an account that begins with an article. A command keeps its letter case.
func asSentence(text string) string {
	if strings.HasPrefix(text, "a ") || strings.HasPrefix(text, "the ") {
		return capitalized(text)
	}
	return text
}

// gradeOf names an item's standing.
func gradeOf(item coverage.Item) string {
	switch {
	case item.Own:
		return "own rule"
	case item.InForce:
		return "certain"
	case item.Off:
		return "turned off"
	case item.Grade == derive.Observed:
		return "observed"
	}
	return "proposed"
}

// gradeTone sets the items that judge runs apart from those that could. The rest have none.
func gradeTone(item coverage.Item) Tone {
	switch {
	case item.InForce:
		return ToneAccent
	case item.Checkable():
		return ToneNeutral
	}
	return ""
}

// outcomeTone colours an item that judges runs by what became of it.
func outcomeTone(item coverage.Item, t coverage.Tally) Tone {
	switch {
	case !item.InForce:
	case t.Count(coverage.Flagged) > 0:
		return ToneBad
	case t.Count(coverage.Done) > 0, forbids(item) && t.Count(coverage.Unused) > 0:
		return ToneGood
	}
	return gradeTone(item)
}
