package api

import (
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/stats"
)

// Change is a day on which a skill's rate moved to another level. Its times are in the filter's zone.
type Change struct {
	Skill  string `json:"skill"`
	Metric Metric `json:"metric"`
	// At is the start of the new level's first day. That day lies in [Earliest, Latest] with 95% confidence.
	At       time.Time `json:"at"`
	Earliest time.Time `json:"earliest"`
	Latest   time.Time `json:"latest"`
	// The old level held over [From, At) and the new one over [At, To).
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Lasts is set if no later change of the metric ended the new level.
	Lasts      bool       `json:"lasts"`
	Before     float64    `json:"before"`
	After      float64    `json:"after"`
	BeforeRuns stats.Rate `json:"before_runs"`
	AfterRuns  stats.Rate `json:"after_runs"`
	// P bounds the chance that a steady rate would show so clear a step on some day.
	P float64 `json:"p"`
	// Suspects are strongest first. They were looked for in [NearFrom, NearTo).
	Suspects []Suspect `json:"suspects"`
	NearFrom time.Time `json:"near_from"`
	NearTo   time.Time `json:"near_to"`
}

// Fell reports whether the change is a drop.
func (c Change) Fell() bool { return c.After < c.Before }

// Runs narrows the filter under which c was found to the runs that count towards its metric in [from, to).
func (c Change) Runs(f Filter, from, to time.Time) Filter {
	return f.AnyOutcome().WithSkill(c.Skill).WithTally(c.Metric, Counted).Between(from, to)
}

// Suspect is something that goes with a change. That does not make it the cause.
type Suspect struct {
	Trait
	Clue stats.Clue `json:"clue"`
	// Score is how well the suspect tells hits from misses, where 1 is as well as the date does.
	Score float64 `json:"score"`
	// For a version or attribute, With is the metric in its runs over [At, NearTo). Without is that of the other runs:
	// over the same days for the clue "contrast", and over [NearFrom, At) for "timing".
	With    stats.Rate `json:"with,omitzero"`
	Without stats.Rate `json:"without,omitzero"`
	// For a rival or cause, these are its share of the misses at the old level and at the new one.
	MissesBefore stats.Rate `json:"misses_before,omitzero"`
	MissesAfter  stats.Rate `json:"misses_after,omitzero"`
}

// Sentence says in plain text what moved and when, and then what the strongest suspect did.
func (c Change) Sentence() string {
	if lead := c.Lead(); lead != "" {
		return c.Headline() + " " + lead
	}
	return c.Headline()
}

// Headline says what moved, and when.
func (c Change) Headline() string {
	verb := "rose"
	if c.Fell() {
		verb = "fell"
	}
	return fmt.Sprintf("%s %s from %s to %s on %s.", c.Metric.Title(), verb, format.Percent(c.Before), format.Percent(c.After), dayName(c.At))
}

// dayName writes "4 June", in t's own zone.
func dayName(t time.Time) string { return t.Format("2 January") }

// Lead is the sentence about the strongest suspect, or empty if there is none.
func (c Change) Lead() string {
	if len(c.Suspects) == 0 {
		return ""
	}
	s := c.Suspects[0]
	when, share := "From then on", s.MissesAfter
	if !c.Fell() {
		when, share = "Until then", s.MissesBefore
	}
	switch {
	case s.Kind == KindRival:
		return fmt.Sprintf("%s %s won %s of the misses.", when, s.Value, format.Rate(share))
	case s.Kind == KindCause:
		return fmt.Sprintf("%s %s of the misses were “%s”.", when, format.Rate(share), s.ValueTitle())
	case s.Clue == stats.Timing:
		return fmt.Sprintf("That is when %s %s came into use.", s.KindTitle(), s.Value)
	}
	return fmt.Sprintf("Runs with %s %s were then at %s, and the others at %s.", s.KindTitle(), s.ValueTitle(), format.Rate(s.With), format.Rate(s.Without))
}
