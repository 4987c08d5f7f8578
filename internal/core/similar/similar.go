// Package similar measures how much two runs resemble each other. It does no I/O.
package similar

import (
	"strings"
	"unicode"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Score holds, for each side of a run, the share of features that two runs have in common, from 0 to 1.
type Score struct{ Request, Calls, Attributes float64 }

// Total weighs what was asked and what was done above where it ran.
func (s Score) Total() float64 { return 0.4*s.Request + 0.4*s.Calls + 0.2*s.Attributes }

type features map[string]bool

// Profile is a run's features.
type Profile struct{ request, calls, attributes features }

// ProfileOf returns the features of r: the words of its request, the kinds of its calls, and its attributes.
func ProfileOf(r *run.Record) Profile {
	p := Profile{features{}, features{}, attributeFeatures(r.Attributes)}
	for word := range strings.FieldsFuncSeq(strings.ToLower(r.Request), func(c rune) bool { return !unicode.IsLetter(c) }) {
		p.request[word] = true
	}
	for i := range r.Calls {
		p.calls[CallKind(&r.Calls[i])] = true
	}
	return p
}

// Compare scores two profiles. What either run did not record adds nothing.
func (p Profile) Compare(other Profile) Score {
	return Score{overlap(p.request, other.request), overlap(p.calls, other.calls), overlap(p.attributes, other.attributes)}
}

// Attributes scores two runs by their attributes alone.
func Attributes(a, b map[string]string) float64 {
	return overlap(attributeFeatures(a), attributeFeatures(b))
}

func attributeFeatures(attributes map[string]string) features {
	f := features{}
	for name, value := range attributes {
		f[name+"\x00"+value] = true
	}
	return f
}

// CallKind is equal for calls that do the same but for a number, such as a version or a ticket.
func CallKind(c *run.Call) string {
	words := strings.Fields(c.Command + " " + c.Path + " " + c.Skill)
	for i, word := range words {
		if i > 0 && strings.ContainsFunc(word, unicode.IsDigit) {
			words[i] = "#"
		}
	}
	return strings.ToLower(c.Name) + " " + strings.Join(words, " ")
}

// overlap is the Jaccard index.
func overlap(a, b features) float64 {
	shared := 0
	for feature := range a {
		if b[feature] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(a)+len(b)-shared))
}
