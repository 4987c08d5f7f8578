package rule

import (
	"cmp"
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

var modeLeads = map[Mode]string{Require: "Requires ", Step: "Requires the step ", Forbid: "Forbids ", Starts: "Requires, if it is run, that "}

// Describe says the rule in words, such as "Requires make preflight before ./deploy.sh prod."
func (r *Rule) Describe() Sentence {
	opening := modeLeads[r.Mode]
	if r.Mode == Step && r.Calls[0].kind.lead != "" {
		opening = modeLeads[Require]
	}
	s := append(Sentence{}.words(opening), r.Calls.Describe()...)
	switch {
	case r.Before != nil:
		s = append(s.words(" before "), r.Before.Describe()...)
	case r.Mode == Starts:
		s = s.words(" can start")
	case r.Demands() && r.Reach == "":
		s = s.words(" while the skill is in use")
	}
	if r.If != nil {
		s = append(s.words(", once there has been "), r.If.Describe()...)
	}
	if r.Since != nil {
		s = append(s.words(", and again after "), r.Since.Describe()...)
	}
	s = s.words(map[Reach]string{InUse: ", for an agent that has the skill", Once: ", on the first pass through the skill"}[r.Reach])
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

// DescribeNeed says when the skill is needed, or nothing if the set does not say.
func (s *Set) DescribeNeed() Sentence {
	if s == nil || s.NeededWhen == nil {
		return nil
	}
	return append(Sentence{}.words("The skill is needed for "), s.NeededWhen.Describe()...).words(".")
}

// Describe names what the matchers match, such as "make test or a write to src/**".
func (ms Matchers) Describe() Sentence {
	var s Sentence
	for i, m := range ms {
		switch {
		case i == 0:
			s = s.words(m.kind.lead)
		case m.Kind == ms[i-1].Kind && ms[i-1].Narrowing == Narrowing{}:
			s = s.words(" or ")
		default:
			s = s.words(" or " + m.kind.lead)
		}
		s = s.code(m.Pattern)
		if m.Exact {
			s = s.words(" with no further arguments")
		}
		for _, key := range textKeys {
			if pattern := *key.field(&m.Narrowing); pattern != nil {
				s = s.words(key.lead).code(pattern.String())
			}
		}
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
	case e.file != nil:
		return e.matcher.kind.lead + Clip(e.shortPath())
	}
	return e.matcher.kind.lead + Clip(cmp.Or(e.subject, e.matcher.Pattern))
}

// shortPath returns the event's path from the root of the checkout on, if it lies there.
func (e Event) shortPath() string {
	if e.in.run.Workdir == "" {
		return e.subject
	}
	return strings.TrimPrefix(slashed(e.subject), slashed(e.in.run.Workdir)+"/")
}

// IsCommand reports whether the event is a command that ran, and not a read, a write, a tool or a load.
func (e Event) IsCommand() bool {
	return e.matcher != nil && (e.matcher.Kind == Command || e.matcher.Kind == Regex)
}

// Clip puts text on one line and shortens it to fit in a sentence.
func Clip(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if runes := []rune(text); len(runes) > clipAt {
		return string(runes[:clipAt-1]) + "…"
	}
	return text
}
