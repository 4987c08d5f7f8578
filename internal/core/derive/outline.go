package derive

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// scope is a section, a list or a list's item: something whose wording bears on all the sentences within it.
type scope struct {
	parent *scope
	// title is a section's heading. lead is what introduces a list, or an item's own first paragraph.
	title, lead string
	level       int
	// step says that the scope is a numbered item or a section headed as a step. Its siblings share its parent.
	step bool
	// list says that the scope is a whole list, and so that its lead is not one of its sentences.
	list bool
	// quoted says that the scope is a block quote or a table, whose words are shown and not spoken.
	quoted    bool
	sentences []*sentence
	known     *traits
}

// sentence is a sentence of prose, with the commands of the code block that it leads into.
type sentence struct {
	in *scope
	// text has no emphasis, and ‹N› in place of the piece of code or the link at index N of code.
	text string
	code []string
	// fenced are the commands of the code block. annotated says that it has comments or branches, which may set conditions.
	fenced    []command
	annotated bool
	// start and end are its offsets in the body. quoteEnd is where the prose ends.
	start, quoteEnd, end int
	// heading says that the sentence is its section's title.
	heading bool
}

// scopes returns the scopes that hold s, innermost first.
func (s *sentence) scopes() (all []*scope) {
	for in := s.in; in != nil; in = in.parent {
		all = append(all, in)
	}
	return all
}

var markdown = goldmark.New(goldmark.WithExtensions(extension.Table, extension.TaskList))

// outliner turns a Markdown document into sentences.
type outliner struct {
	source    []byte
	sentences []*sentence
}

func outline(body string) []*sentence {
	o := outliner{source: []byte(body)}
	section := &scope{}
	for node := markdown.Parser().Parse(text.NewReader(o.source)).FirstChild(); node != nil; node = node.NextSibling() {
		heading, isHeading := node.(*ast.Heading)
		if !isHeading {
			o.block(node, section)
			continue
		}
		for section.level >= heading.Level {
			section = section.parent
		}
		section = &scope{parent: section, level: heading.Level}
		if title := o.prose(heading); title.text != "" {
			section.title, section.step, title.heading = title.text, says().StepHeading.MatchString(title.text), true
			o.add(&title.sentence, section)
		}
	}
	return o.sentences
}

func (o *outliner) add(s *sentence, in *scope) {
	s.in, o.sentences = in, append(o.sentences, s)
	for ; in != nil; in = in.parent {
		in.sentences = append(in.sentences, s)
	}
}

// maxNesting bounds the lists and quotes within each other that are read.
const maxNesting = 12

func (o *outliner) block(node ast.Node, in *scope) {
	if len((&sentence{in: in}).scopes()) > maxNesting {
		return
	}
	switch node := node.(type) {
	case *ast.Paragraph, *ast.TextBlock, *table.TableRow:
		for _, s := range o.prose(node).split() {
			o.add(s, in)
		}
	case *ast.FencedCodeBlock:
		o.fence(node, in)
	case *ast.List:
		o.list(node, in)
	case *ast.Blockquote, *table.Table:
		o.children(node, &scope{parent: in, quoted: true})
	}
}

func (o *outliner) children(node ast.Node, in *scope) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		o.block(child, in)
	}
}

func (o *outliner) list(list *ast.List, in *scope) {
	all := &scope{parent: in, list: true}
	previous, afterProse := list.PreviousSibling(), len(in.sentences) > 0
	switch {
	case !afterProse || previous == nil:
	case list.IsOrdered() && list.Start > 1 && o.last().in.step && o.last().in.level == 0:
		// A code block that is not indented ends a list in Markdown, but not for its reader.
		all = o.last().in.parent
	case previous.Kind() == ast.KindParagraph || previous.Kind() == ast.KindTextBlock:
		all.lead = o.last().text
	}
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		own := &scope{parent: all, step: list.IsOrdered()}
		if first := item.FirstChild(); first != nil && item.ChildCount() > 1 && first.Kind() != ast.KindFencedCodeBlock {
			own.lead = o.prose(first).text
		}
		o.children(item, own)
	}
}

func (o *outliner) last() *sentence { return o.sentences[len(o.sentences)-1] }

var shellLanguages = []string{"", "sh", "bash", "shell", "zsh", "console", "terminal", "shell-session"}

// fence gives a block's commands to the sentence that leads into it, or to a sentence of its own if that has some already.
func (o *outliner) fence(block *ast.FencedCodeBlock, in *scope) {
	language, lines := strings.ToLower(string(block.Language(o.source))), block.Lines()
	if lines.Len() == 0 || !slices.Contains(shellLanguages, language) {
		return
	}
	commands, annotated := fencedCommands(string(lines.Value(o.source)), language != "")
	if commands == nil {
		return
	}
	start, end := lines.At(0).Start, lines.At(lines.Len()-1).Stop-1
	if len(in.sentences) == 0 || o.last().fenced != nil {
		o.add(&sentence{start: start, quoteEnd: lines.At(0).Stop - 1, annotated: len(in.sentences) > 0}, in)
	}
	s := o.last()
	s.fenced, s.annotated, s.end = commands, annotated || s.annotated, end
}

// paragraph is the prose of one block.
type paragraph struct {
	sentence
	// marks relate places in text to offsets in the body.
	marks []mark
}

type mark struct{ place, offset int }

func (o *outliner) prose(block ast.Node) *paragraph {
	p := &paragraph{}
	var words strings.Builder
	write := func(text string, from, to int) {
		p.marks = append(p.marks, mark{words.Len(), from})
		words.WriteString(text)
		p.end = max(p.end, to)
	}
	code := func(node ast.Node, value string) {
		first, isText := firstText(node)
		if isText {
			write(fmt.Sprintf("‹%d›", len(p.code)), first.Segment.Start, first.Segment.Stop)
			p.code = append(p.code, value)
		}
	}
	_ = ast.Walk(block, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.CodeSpan:
			code(node, o.plain(node))
			return ast.WalkSkipChildren, nil
		case *ast.Link:
			code(node, string(node.Destination))
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			value := plainSpaces.Replace(string(node.Segment.Value(o.source)))
			if node.SoftLineBreak() || node.HardLineBreak() {
				value += " "
			}
			write(value, node.Segment.Start, node.Segment.Stop)
		case *table.TableCell:
			words.WriteString(" ")
		}
		return ast.WalkContinue, nil
	})
	p.text = words.String()
	if len(p.marks) > 0 {
		p.start = p.marks[0].offset
	}
	p.quoteEnd = p.end
	return p
}

// plainSpaces also keeps the text from having the mark that stands for code.
var plainSpaces = strings.NewReplacer("\n", " ", "\u00a0", " ", "‹", "   ")

func firstText(node ast.Node) (*ast.Text, bool) {
	for ; node != nil; node = node.FirstChild() {
		if text, ok := node.(*ast.Text); ok {
			return text, true
		}
	}
	return nil, false
}

func (o *outliner) plain(span *ast.CodeSpan) string {
	var value []byte
	for child := span.FirstChild(); child != nil; child = child.NextSibling() {
		if text, ok := child.(*ast.Text); ok {
			value = append(value, text.Segment.Value(o.source)...)
		}
	}
	return strings.TrimSpace(plainSpaces.Replace(string(value)))
}

var (
	sentenceEnd  = regexp.MustCompile(`[.!?]\)?\s+[\p{Lu}‹]|[。！？]\s*\S`)
	abbreviation = regexp.MustCompile(`(?i)\b(?:e\.g|i\.e|vs|etc)$`)
)

func (p *paragraph) split() (sentences []*sentence) {
	from := 0
	cut := func(to int) {
		if text := strings.TrimSpace(p.text[from:to]); text != "" {
			text = withoutVariants(text, p.code)
			end := p.end
			if to < len(p.text) {
				end = p.offset(len(strings.TrimRight(p.text[:to], " ")))
			}
			sentences = append(sentences, &sentence{text: text, code: p.code, start: p.offset(from), quoteEnd: end, end: end})
		}
		from = to
	}
	for _, at := range sentenceEnd.FindAllStringIndex(p.text, -1) {
		if !abbreviation.MatchString(p.text[max(0, at[0]-4):at[0]]) {
			letters := []rune(p.text[at[0]:at[1]])
			cut(at[1] - len(string(letters[len(letters)-1])))
		}
	}
	cut(len(p.text))
	return sentences
}

var variant = regexp.MustCompile(`‹(\d+)› \(or ‹(\d+)›[^()‹]*\)`)

// withoutVariants drops a remark that offers a command with more arguments, since either way is the same command.
func withoutVariants(text string, code []string) string {
	return variant.ReplaceAllStringFunc(text, func(found string) string {
		both := (&sentence{code: code}).spans(found)
		if strings.HasPrefix(both[1].code, both[0].code+" ") {
			return strings.TrimSuffix(found, both[0].after)
		}
		return found
	})
}

// offset returns where in the body a place in the paragraph's text lies.
func (p *paragraph) offset(place int) int {
	i := sort.Search(len(p.marks), func(i int) bool { return p.marks[i].place > place }) - 1
	if i < 0 {
		return p.start
	}
	return min(p.marks[i].offset+place-p.marks[i].place, p.end)
}

var codeMark = regexp.MustCompile(`‹(\d+)›`)

// span is a piece of code in a sentence, with the words before and after it.
type span struct{ code, before, after string }

// spans returns the pieces of code in a part of the sentence's text.
func (s *sentence) spans(part string) (spans []span) {
	for _, at := range codeMark.FindAllStringSubmatchIndex(part, -1) {
		i, _ := strconv.Atoi(part[at[2]:at[3]])
		spans = append(spans, span{s.code[i], part[:at[0]], part[at[1]:]})
	}
	return spans
}

// spelled returns a part of the sentence's text with its code put back in.
func (s *sentence) spelled(part string) string {
	return codeMark.ReplaceAllStringFunc(part, func(mark string) string { return s.spans(mark)[0].code })
}
