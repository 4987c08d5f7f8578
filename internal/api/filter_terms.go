package api

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Term is a field that a filter has set.
type Term struct {
	Field
	// Value is as a URL spells it.
	Value string
	// Stored are the values of the column that meet it. There are none if another term takes this one in.
	Stored []string
}

// Terms returns the fields that f has set, in the order of their table.
func (f Filter) Terms() []Term {
	var terms []Term
	for _, d := range fields {
		value := d.get(&f)
		switch {
		case value == "":
		case d.means != nil:
			terms = append(terms, Term{d, value, d.means(f)})
		default:
			terms = append(terms, Term{d, value, []string{value}})
		}
	}
	return terms
}

// Title puts the term's value into words.
func (t Term) Title() string {
	if t.title == nil {
		return t.Value
	}
	return t.title(t.Value)
}

// Has reports whether f has set a field for which is holds.
func (f Filter) Has(is func(Field) bool) bool {
	return slices.ContainsFunc(fields, func(d Field) bool { return is(d) && d.get(&f) != "" })
}

// Without returns f with the fields cleared for which is holds.
func (f Filter) Without(is func(Field) bool) Filter {
	for _, d := range fields {
		if is(d) {
			// Every field takes the empty value.
			_ = d.set(&f, "")
		}
	}
	return f
}

// OfVerdict reports whether the field asks something of a verdict.
func (d Field) OfVerdict() bool { return d.Subject == AboutSkill || d.Subject == AboutOutcome }

// AnyOutcome returns f without its conditions on how a run turned out. A rate among the failures, or among the runs
// that someone reported, says nothing about the skill, so pages take rates over this filter.
func (f Filter) AnyOutcome() Filter {
	return f.Without(func(d Field) bool { return d.Subject == AboutOutcome })
}

// RunsOnly returns f without what it asks of a verdict, the skill included.
func (f Filter) RunsOnly() Filter { return f.Without(Field.OfVerdict) }

// ForSkill returns f for another skill, without what belongs to the skill that it had.
func (f Filter) ForSkill(name string) Filter {
	if name == f.Skill {
		return f
	}
	return f.Without(func(d Field) bool { return d.OfOneSkill }).WithSkill(name)
}

// NarrowsVerdicts reports whether f asks anything of a verdict.
func (f Filter) NarrowsVerdicts() bool { return f.Has(Field.OfVerdict) }

// NarrowsRuns reports whether f asks something of a run that its verdicts do not hold.
func (f Filter) NarrowsRuns() bool { return f.Has(func(d Field) bool { return d.Subject == AboutRun }) }

// CountsVerdicts reports whether a count under f is of verdicts, of which a run may have several, and not of runs.
func (f Filter) CountsVerdicts() bool { return f.Skill == "" && f.NarrowsVerdicts() }

// VerdictKind is what the verdicts have in common that a rollup counts together.
type VerdictKind struct {
	Skill, Rival, Rule string
	// Version is the one that was loaded or, where none was, the Current one.
	Version, Current        string
	Bucket                  triage.Bucket
	Cause                   cause.Cause
	Via                     run.Via
	Stale, Loaded, Reported bool
	Activation, Compliance  triage.Tally
	// Outcomes has "result:rule" for each rule that applied.
	Outcomes []string
}

// Matcher returns a test for the kinds of verdict that meet those of f's fields that the rollups have.
func (f Filter) Matcher() func(*VerdictKind) bool {
	terms := slices.DeleteFunc(f.Terms(), func(t Term) bool { return !t.InRollups() || t.Stored == nil })
	return func(k *VerdictKind) bool {
		return !slices.ContainsFunc(terms, func(t Term) bool { return !t.metBy(k) })
	}
}

func (t Term) metBy(k *VerdictKind) bool {
	switch value := t.kind(k).(type) {
	case string:
		return slices.Contains(t.Stored, value)
	case []string:
		return slices.ContainsFunc(value, func(outcome string) bool {
			return outcome == t.Stored[0] || t.AnyRule() && strings.HasPrefix(outcome, t.Stored[0])
		})
	default:
		return value == true
	}
}

// AnyRule reports whether a term with the test HasOutcome names no rule.
func (t Term) AnyRule() bool { return t.Stored[0] == t.Value+":" }

func (d Field) get(f *Filter) string {
	if text, ok := d.in(f).(*string); ok {
		return *text
	}
	if *d.in(f).(*bool) {
		return "true"
	}
	return ""
}

func (d Field) set(f *Filter, value string) error {
	text, isText := d.in(f).(*string)
	switch {
	case !isText:
		on, err := strconv.ParseBool(cmp.Or(value, "false"))
		if err != nil {
			return fmt.Errorf("%.64q is not true or false", value)
		}
		*d.in(f).(*bool) = on
	case value != "" && d.allowed != nil && !slices.Contains(d.allowed, value):
		return fmt.Errorf("%.64q is not one of %s", value, strings.Join(d.allowed, ", "))
	case d.Test == IsSession:
		// An id is taken as it is.
		*text = value
	default:
		*text = strings.TrimSpace(value)
	}
	return nil
}
