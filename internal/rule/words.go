package rule

import (
	"strings"
)

// clipAt is the most characters of a command or path that a sentence shows.
const clipAt = 80

// Phrase is a piece of a sentence: plain words, or code such as a command or a path.
type Phrase struct {
	Text string
	Code bool
}

// Sentence is a description whose code a page can set apart.
type Sentence []Phrase

// String returns the sentence as plain text.
func (s Sentence) String() string {
	var text strings.Builder
	for _, phrase := range s {
		text.WriteString(phrase.Text)
	}
	return text.String()
}

func (s Sentence) words(text string) Sentence { return append(s, Phrase{Text: text}) }
func (s Sentence) code(text string) Sentence  { return append(s, Phrase{Text: text, Code: true}) }

// Describe says the rule in words, such as "Requires make preflight before ./deploy.sh prod."
func (r *Rule) Describe() Sentence {
	var s Sentence
	switch {
	case r.Forbid != nil:
		s = append(s.words("Forbids "), r.Forbid.Describe()...)
	case r.Before != nil:
		s = append(append(s.words("Requires "), r.Require.Describe()...).words(" before "), r.Before.Describe()...)
	default:
		s = append(s.words("Requires "), r.Require.Describe()...).words(" before the run ends")
	}
	if r.Since != nil {
		s = append(s.words(", and again after "), r.Since.Describe()...)
	}
	lead := ", in runs where "
	for _, c := range r.When {
		s, lead = s.words(lead+c.Attribute+" is ").code(strings.Join(c.Values, " or ")), " and "
	}
	s = s.words(".")
	if r.FailsIf != nil {
		s = s.words(" It fails if its output matches ").code(r.FailsIf.String()).words(".")
	}
	if r.PassesIf != nil {
		s = s.words(" It passes if its output matches ").code(r.PassesIf.String()).words(".")
	}
	return s
}

var kindLeads = map[Kind]string{
	Regex: "a command matching ",
	Write: "a write to ",
	Read:  "a read of ",
	Tool:  "the tool ",
	Skill: "the skill ",
	Reply: "a reply matching ",
}

// Describe names what the matchers match, such as "make test or a write to src/**".
func (ms Matchers) Describe() Sentence {
	var s Sentence
	or := ""
	for _, m := range ms {
		s, or = s.words(or+kindLeads[m.Kind]).code(m.Pattern), " or "
	}
	return s
}

// What names what happened, such as "make preflight" or "a write to src/api.go". It holds no output and no reply.
func (e Event) What() string {
	switch {
	case e.matcher == nil:
		return ""
	case e.matcher.Kind == Regex:
		return Clip(e.subject)
	case e.subject != "":
		return kindLeads[e.matcher.Kind] + Clip(e.subject)
	}
	return kindLeads[e.matcher.Kind] + Clip(e.matcher.Pattern)
}

// Clip puts text on one line and shortens it to fit in a sentence.
func Clip(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if runes := []rune(text); len(runes) > clipAt {
		return string(runes[:clipAt-1]) + "…"
	}
	return text
}
