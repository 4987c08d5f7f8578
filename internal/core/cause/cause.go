// Package cause is the one table of the reasons that a verdict can give, and of the ways in which a rule can end.
package cause

import (
	"os"
	"slices"
)

// Cause says why a verdict is in its bucket, or how a rule ended. The empty one says nothing.
type Cause string

// Kind groups the causes that lead to the same bucket.
type Kind int

// The kinds.
const (
	// Idle causes judge nothing.
	Idle Kind = iota
	NotLoaded
	WrongText
	Disregarded
	Failed
	Undecided
	Kept
)

// Progress is how far the required call is known to have got.
type Progress int

// The stages of a required call.
const (
	NotKnown Progress = iota
	NotRun
	Ran
	NotPassed
	Passed
)

// row is all that is said about a cause.
type row struct {
	kind Kind
	// ofRule marks the ways in which a rule can end, and onlyOfRule those among them that no verdict repeats.
	ofRule, onlyOfRule bool
	check              Progress
	title, meaning     string
	fix                string
	// says tells what happened in one run. Its ${names} stand for the evidence: see Sentence.
	says string
}

var (
	rows    = map[Cause]row{}
	inOrder []Cause
)

func define(c Cause, r row) Cause {
	rows[c], inOrder = r, append(inOrder, c)
	return c
}

// OfVerdicts returns the causes that a verdict can have.
func OfVerdicts() []Cause {
	return slices.DeleteFunc(slices.Clone(inOrder), func(c Cause) bool { return rows[c].onlyOfRule })
}

// OfRules returns the ways in which a rule can end.
func OfRules() []Cause {
	return slices.DeleteFunc(slices.Clone(inOrder), func(c Cause) bool { return !rows[c].ofRule })
}

// Kind returns the cause's kind.
func (c Cause) Kind() Kind { return rows[c].kind }

// Kept reports whether the agent did as the rule says, which includes stopping after a failed check.
func (c Cause) Kept() bool { return c.Kind() == Kept }

// Broken reports whether the agent disregarded a rule, or went on after a check that did not pass.
func (c Cause) Broken() bool { return c.Kind() == Disregarded || c.Kind() == Failed }

// Undecided reports whether the record leaves the question open.
func (c Cause) Undecided() bool { return c.Kind() == Undecided }

// Check says how far the required call got under a rule that ended this way.
func (c Cause) Check() Progress { return rows[c].check }

// Title names the cause in a few lower-case words, such as "not a candidate".
func (c Cause) Title() string { return rows[c].title }

// Meaning says in one sentence what happened in a run with the cause.
func (c Cause) Meaning() string { return rows[c].meaning }

// Fix says in one sentence what usually helps against the cause.
func (c Cause) Fix() string { return rows[c].fix }

// Sentence tells what happened in one run, asking evidence for the words that stand for each name in the cause's row.
func (c Cause) Sentence(evidence func(name string) string) string {
	return os.Expand(rows[c].says, evidence)
}
