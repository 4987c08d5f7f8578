// Package derive reads rules out of a skill's own text, with no model. It does no I/O.
//
// Being right comes before reach: an instruction is certain only where its wording leaves no other reading.
package derive

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Grade is how far an instruction can be relied on.
type Grade string

// The grades.
const (
	// Certain instructions judge runs.
	Certain Grade = "certain"
	// Proposed ones judge nothing until they are accepted.
	Proposed Grade = "proposed"
	// Observed ones only count how often what they name was used.
	Observed Grade = "observed"
	// ForAReader marks an instruction that no tool call can show.
	ForAReader Grade = "reader"
)

// Instruction is one thing that a skill's text asks for or names.
type Instruction struct {
	Grade Grade
	// Lines are its lines in the canonical body.
	Lines skill.Lines
	// Spec is the rule as a rules file would have it, and Rule its compiled form. Both are empty for a reader.
	Spec Spec
	Rule *rule.Rule
}

// Reading is what a skill's body says. It does not change once made.
type Reading struct {
	// Instructions are in the order of the text.
	Instructions []Instruction
	// Certain holds the rules of the certain ones.
	Certain []*rule.Rule
}

// The bounds of a reading. What lies beyond them is not read.
const (
	maxBodyBytes = 256 << 10
	maxRules     = 200
	maxQuote     = 400
)

// reader holds the state of one reading.
type reader struct {
	body      string
	sentences []*sentence
	// files are those that the description says the skill is for.
	files   []string
	english bool
	// found holds each sentence's instructions.
	found map[*sentence][]Instruction
	told  map[*sentence][]command
}

// Read derives instructions from a skill's body, with or without frontmatter. The description may be empty.
func Read(body, description string) *Reading {
	body = skill.Canonical(body)
	r := reader{body: body[:min(len(body), maxBodyBytes)], found: map[*sentence][]Instruction{}, told: map[*sentence][]command{}}
	r.sentences = outline(r.body)
	if need := ReadNeed(description, nil); need != nil && need.Grade == Certain {
		r.files = need.Spec.Writes
	}
	r.english = isEnglish(r.sentences)
	if r.english {
		for _, read := range []func(*sentence){r.readBan, r.readAfterEdit, r.readGuard} {
			for _, s := range r.sentences {
				if r.found[s] == nil && s.namesAnything() {
					read(s)
				}
			}
		}
		r.readSteps()
	}
	for _, s := range r.sentences {
		if s.namesAnything() {
			r.readScripts(s)
			r.readRest(s)
		}
		if r.found[s] == nil && !s.heading && r.english && !s.in.quoted && directive.MatchString(s.clause()) {
			r.note(s, ForAReader, Spec{})
		}
	}
	return r.reading()
}

var word = regexp.MustCompile(`\p{L}+`)

func isEnglish(sentences []*sentence) bool {
	letters, english := 0, 0
	for _, s := range sentences {
		for _, w := range word.FindAllString(strings.ToLower(s.text), -1) {
			letters += len(w)
			if says().English[w] {
				english += len(w)
			}
		}
	}
	return english > 0 && 10*english >= letters
}

// add notes an instruction of a sentence. It is certain only if sure holds.
func (r *reader) add(s *sentence, sure bool, spec Spec) {
	grade := Proposed
	if sure {
		grade = Certain
	}
	r.note(s, grade, spec)
}

func (r *reader) note(s *sentence, grade Grade, spec Spec) {
	spec.Quote = r.quote(s)
	lines := skill.Lines{First: strings.Count(r.body[:s.start], "\n") + 1, Last: strings.Count(r.body[:max(s.start, s.end)], "\n") + 1}
	r.found[s] = append(r.found[s], Instruction{Grade: grade, Lines: lines, Spec: spec})
}

// quote returns the sentence as the body has it. Markup at its ends lies outside the offsets of its words.
func (r *reader) quote(s *sentence) string {
	start, end := s.start, max(s.start, s.quoteEnd)
	start, end = len(strings.TrimRight(r.body[:start], "`*_[")), len(r.body)-len(strings.TrimLeft(r.body[end:], "`*_"))
	letters := []rune(strings.Join(strings.Fields(r.body[start:end]), " "))
	return strings.ToValidUTF8(string(letters[:min(len(letters), maxQuote)]), "")
}

// reading puts the instructions in order, and names and compiles them. Of two that ask the same, the first stands.
func (r *reader) reading() *Reading {
	reading, ids, asked := &Reading{}, map[string]int{}, map[string]bool{}
	for _, s := range r.sentences {
		for _, in := range r.found[s] {
			if in.Grade == ForAReader {
				reading.Instructions = append(reading.Instructions, in)
				continue
			}
			key := in.Spec.key() + string(in.Grade)
			if asked[key] || len(asked) == maxRules {
				continue
			}
			asked[key], in.Spec.ID = true, in.Spec.name(in.Grade)
			ids[in.Spec.ID]++
			if ids[in.Spec.ID] > 1 {
				in.Spec.ID += fmt.Sprint("-", ids[in.Spec.ID])
			}
			in.Rule = in.Spec.compile()
			if in.Rule == nil {
				continue
			}
			reading.Instructions = append(reading.Instructions, in)
			if in.Grade == Certain {
				reading.Certain = append(reading.Certain, in.Rule)
			}
		}
	}
	return reading
}

// label is a word or two before a colon or a dash, such as "IMPORTANT:" or "Step 2 -".
var label = regexp.MustCompile(`^(?:[^\p{L}‹]+|[^:‹.]{1,40}(?::| [-–—]) )+`)

// clause returns the sentence without a label or a sign before it.
func (s *sentence) clause() string {
	if rest := label.ReplaceAllString(s.text, ""); rest != "" && !says().Before.MatchString(s.text[:len(s.text)-len(rest)]+" ") {
		return rest
	}
	return s.text
}

// hedged reports whether words set a condition, leave a choice or are in another language. That a check must pass is no condition.
func hedged(words string) bool {
	words = says().MustPass.ReplaceAllString(words, "")
	return words != "" && says().Conditional.MatchString(words) || foreign.MatchString(words)
}

var foreign = regexp.MustCompile(`[^\P{L}a-zA-Z]`)

// excuses reports whether anything in a step or a section lets the agent leave it out.
func excuses(in *scope) bool {
	return slices.ContainsFunc(in.sentences, func(s *sentence) bool {
		return says().Escape.MatchString(says().NoEscape.ReplaceAllString(says().MustPass.ReplaceAllString(s.text, ""), ""))
	})
}

// aside reports whether the sentence stands where nothing is a duty: in set-up, a reference, an example, a quote or a table.
// A first-level heading is the skill's name, and says nothing of that.
func (s *sentence) aside() bool {
	return slices.ContainsFunc(s.scopes(), func(in *scope) bool {
		return in.traits().aside
	})
}

var example = regexp.MustCompile(`(?i)\b(?:examples?|e\.g|options|one of|alternatives|bad|wrong)\b`)

// underCondition reports whether a heading, a list's introduction or an enclosing item limits when the sentence holds.
func (s *sentence) underCondition() bool {
	return slices.ContainsFunc(s.scopes(), func(in *scope) bool {
		t := in.traits()
		return t.hedgedTitle || t.hedgedLead && (in.list || in.sentences[0] != s) || t.opensWithCondition && in.sentences[1] != s
	})
}

// traits are what a scope's own wording says of all within it.
type traits struct {
	aside, hedgedTitle, hedgedLead, opensWithCondition bool
}

func (in *scope) traits() *traits {
	if in.known == nil {
		section, lead := in.level > 1, inOrder.ReplaceAllString(in.lead, "")
		if in.list && !strings.HasSuffix(lead, ":") && !opening.MatchString(lead) {
			// The sentence only happens to stand before the list.
			lead = ""
		}
		in.known = &traits{
			aside:       in.quoted || !in.step && (section && says().Aside.MatchString(in.title) || example.MatchString(in.lead)),
			hedgedTitle: section && hedged(in.title), hedgedLead: hedged(lead),
			opensWithCondition: section && len(in.sentences) > 1 && opening.MatchString(in.sentences[1].clause()),
		}
	}
	return in.known
}

// namesAnything spares the search for rules in plain prose, which most of a text is.
func (s *sentence) namesAnything() bool {
	return s.fenced != nil || strings.Contains(s.text, "‹") || strings.Contains(s.text, "/")
}

var alarm = regexp.MustCompile(`(?i)^\W*(?:important|critical|warning|caution|note|rule|required|mandatory|remember)?\W*$`)

// labelled reports whether the sentence has a label that may name a case, as "On a new branch:" does. A step's title is none.
func (s *sentence) labelled() bool {
	title := s.in.step && s.in.sentences[0] == s
	return !title && !alarm.MatchString(s.text[:len(s.text)-len(s.clause())])
}

// inOrder introduces a list of steps by the skill's own purpose, which is no further condition.
var inOrder = regexp.MustCompile(`(?i)^follow these steps\b.*|^when (?:this skill is )?invoked\b`)

var opening = regexp.MustCompile(`(?i)^(?:if|when|only|unless|for|in case|use this)\b|\bonly (?:if|when|for)\b`)

// mustPass reports whether the sentence, or what follows it in its step or paragraph, says that its command has to succeed.
func (r *reader) mustPass(s *sentence) bool {
	near := s.in.sentences[slices.Index(s.in.sentences, s):]
	if s.in.step || s.in.level == 0 && s.in.parent != nil {
		near = s.in.sentences
	}
	for i, other := range near {
		if other != s && other.start > s.start && (i > 3 || len(other.commands(other.text))+len(other.fenced) > 0) && !says().MustPass.MatchString(other.text) {
			break
		}
		if says().MustPass.MatchString(other.text) && (other == s || len(other.commands(other.text))+len(other.fenced) == 0) {
			return true
		}
	}
	return slices.ContainsFunc(s.scopes(), func(in *scope) bool { return !in.step && says().MustPass.MatchString(in.lead) })
}

// demand returns the rule that asks for a command.
func (r *reader) demand(s *sentence, head string) Spec {
	if r.mustPass(s) {
		return Spec{Mode: rule.Require, Calls: Match{Commands: []string{head}}}
	}
	return Spec{Mode: rule.Step, Calls: Match{Commands: []string{head}}}
}

var negated = regexp.MustCompile(`(?i)\b(?:not|never|don't|no need|avoid|without|instead of|rather than)\b`)

// told returns the commands that a part of the sentence tells the agent to run, with those of its code block.
func (s *sentence) told(part string) []command {
	if s.fenced == nil && !strings.Contains(part, "‹") {
		return nil
	}
	part = says().MustPass.ReplaceAllString(part, "")
	if at := negated.FindStringIndex(aside.ReplaceAllStringFunc(part, blank)); at != nil {
		return s.commands(aside.ReplaceAllString(part[:at[0]], ""))
	}
	return append(s.commands(aside.ReplaceAllString(part, "")), s.fenced...)
}

// aside is a remark in brackets.
var aside = regexp.MustCompile(`\([^()]*\)`)

func blank(text string) string { return strings.Repeat(" ", len(text)) }
