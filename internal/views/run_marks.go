package views

import (
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// MarkForm is the form for reports and notes as it was sent, if it had a mistake.
type MarkForm struct{ Note, NoteMistake, SkillMistake string }

// carried returns the skills that stayed loaded from an earlier turn.
func (r RunView) carried() []string {
	var names []string
	for _, in := range r.Loads(r.Catalog) {
		if in.Via == run.ViaCarried && !slices.Contains(names, in.Name) {
			names = append(names, in.Name)
		}
	}
	return names
}

// mark returns the mark of a kind that names the skill, or nil.
func (r RunView) mark(kind triage.MarkKind, skill string) *triage.Mark {
	if i := slices.IndexFunc(r.Marks, func(m triage.Mark) bool { return m.Kind == kind && m.Skill == skill }); i >= 0 {
		return &r.Marks[i]
	}
	return nil
}

func markTitle(m triage.Mark) string {
	switch {
	case m.Kind == triage.MarkUnwanted:
		return m.Skill + " should not have loaded"
	case m.Kind == triage.MarkDispute:
		return "The verdict on " + m.Skill + " is wrong"
	case m.Kind == triage.MarkNote:
		return "Note"
	case m.Skill == "":
		return "Run reported"
	}
	return m.Skill + " reported"
}

// sentMarks returns what the record itself says of the kind that people say with marks. Only a new record can undo it.
func sentMarks(r *run.Record) []string {
	var said []string
	if r.Reported.All {
		said = append(said, "Run reported")
	}
	for _, name := range r.Reported.Skills {
		said = append(said, name+" reported")
	}
	for _, name := range r.Expected {
		said = append(said, name+" should load")
	}
	for _, name := range r.Unwanted {
		said = append(said, name+" should not load")
	}
	return said
}

// absentSkills returns the candidates and known skills that did not load and that nobody has reported yet.
func (r RunView) absentSkills() []string {
	var names []string
	for _, s := range r.Catalog.Skills() {
		names = append(names, s.Name)
	}
	for _, c := range r.candidates() {
		names = append(names, c.Name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !r.canMiss(name) })
}

// canMiss reports whether a person can still say that the skill should have loaded.
func (r RunView) canMiss(name string) bool {
	v := r.Verdict(name)
	return (v == nil || !v.Loaded) && r.mark(triage.MarkReport, name) == nil &&
		!slices.ContainsFunc(r.Loads(r.Catalog), func(in run.Injection) bool { return in.Name == name })
}

// reportable returns the skills that can be reported as failed here: the leading one, and those that the run only carries.
func (r RunView) reportable() (names []string) {
	if r.Lead != nil && !r.Lead.Reported {
		names = append(names, r.Lead.Skill)
	}
	return append(names, slices.DeleteFunc(r.carried(), func(name string) bool { return r.Verdict(name) != nil })...)
}

// dispute returns the mark that has taken the leading verdict out of the rates, or nil.
func (r RunView) dispute() *triage.Mark {
	i := slices.IndexFunc(r.Marks, func(m triage.Mark) bool {
		return r.Lead.Disputed != nil && m.Kind == triage.MarkDispute && m.Skill == r.Lead.Skill && m.Verdict == r.Lead.Claim()
	})
	if i < 0 {
		return nil
	}
	return &r.Marks[i]
}
