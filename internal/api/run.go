package api

import (
	"cmp"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/similar"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// JudgedRun is a stored run, judged at the moment of asking, so that its verdicts have all their detail.
type JudgedRun struct {
	triage.Input
	Received time.Time
	// Verdicts are ordered by skill.
	Verdicts []triage.Verdict
	// Catalog is what the run was judged against.
	Catalog *triage.Catalog
	// Settles are the verdicts of earlier turns that rest on this one. Only Run fills them in.
	Settles []SettledVerdict
}

// SettledVerdict is the verdict of the turn that loaded a skill, seen from the later turn that settled it.
type SettledVerdict struct {
	triage.Verdict
	RunID string
	Turn  int
}

// WorstFirst returns the verdicts in the order of their buckets, failures first. Within a bucket, reported ones lead.
func (r JudgedRun) WorstFirst() []triage.Verdict {
	rank := func(v triage.Verdict) int {
		rank := 2 * slices.Index(triage.Buckets(), v.Bucket)
		if !v.Reported {
			rank++
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(r.Verdicts), func(a, b triage.Verdict) int { return cmp.Compare(rank(a), rank(b)) })
}

// Verdict returns the skill's verdict, or nil.
func (r JudgedRun) Verdict(skill string) *triage.Verdict {
	if i := slices.IndexFunc(r.Verdicts, func(v triage.Verdict) bool { return v.Skill == skill }); i >= 0 {
		return &r.Verdicts[i]
	}
	return nil
}

// Lead returns the skill's verdict if it has one, and otherwise the worst. It is nil for a run with no verdict.
func (r JudgedRun) Lead(skill string) *triage.Verdict {
	if v := r.Verdict(skill); v != nil || len(r.Verdicts) == 0 {
		return v
	}
	return &r.WorstFirst()[0]
}

// Alike is the runs in which a skill had the same bucket and cause as in a given run, that one included.
type Alike struct {
	Filter Filter
	Runs   int64
}

// SkillText is a skill's text with the label of its version. Its Body is empty where the text is not known.
type SkillText struct {
	Label, Body string
	// Observed says that the text was seen in a run, which records no frontmatter.
	Observed bool
}

// Texts is the text that an agent had, and those to compare it with.
type Texts struct {
	Had, Current SkillText
	// Previous is the body that runs had before this one first appeared. It is looked for only if no version was current.
	Previous SkillText
}

// Match is a run in which a skill did its job, with how much it resembles one in which it did not.
type Match struct {
	JudgedRun
	Score similar.Score
	// SameRule says that it kept the rule on which the other run's verdict rests.
	SameRule bool
}

// WentRight reports whether the skill loaded, broke no rule and was not complained about.
func WentRight(v *triage.Verdict) bool {
	return v.Bucket == triage.Followed || v.Bucket == triage.Unchecked
}
