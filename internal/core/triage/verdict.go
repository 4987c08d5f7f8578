// Package triage says why a skill did or did not do its job in a run. It does no I/O.
//
// Judge takes an Input, which is one run with its session, and a Catalog of what is known of the skills. For each skill
// that the run loaded or needed, it finds the loads (load.go), traces them to a published version (version.go), checks the
// skill's own rules (judge.go) and those derived from its text (text.go), and then picks the bucket and cause (decide.go).
package triage

import (
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Tally is how a verdict counts towards a rate.
type Tally string

// The tallies. Undecided is left out of a rate and shown beside it.
const (
	NotCounted Tally = ""
	Hit        Tally = "hit"
	Miss       Tally = "miss"
	Undecided  Tally = "undecided"
)

// ObservedPrefix starts the label of a body that was seen only in runs. The first 12 digits of its hash follow.
const ObservedPrefix = "seen:"

// Answer is a yes or no that the record may leave open.
type Answer string

// The answers.
const (
	NotKnown Answer = ""
	Yes      Answer = "yes"
	No       Answer = "no"
)

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// Resolution is how a load was traced to a published version.
type Resolution string

// The resolutions, from the surest down.
const (
	Unresolved   Resolution = ""
	ByHash       Resolution = "hash"
	ByTemplate   Resolution = "template"
	ByRegistryID Resolution = "registry_id"
	ByLabel      Resolution = "label"
	// ByLikeness is a version whose text arrived garbled.
	ByLikeness Resolution = "likeness"
	// ByHint is a version that a token count or a sentinel points to.
	ByHint Resolution = "hint"
)

// Verified reports whether the text itself was compared with the version, and not only a name for it.
func (r Resolution) Verified() bool { return r == ByHash || r == ByTemplate }

// Need is why a skill should have loaded.
type Need string

// The needs. Of several, a verdict has the first.
const (
	NotNeeded      Need = ""
	NeededByAction Need = "action"
	NeededByLabel  Need = "label"
	NeededByReport Need = "report"
)

// Verdict is what happened to one skill in one run.
type Verdict struct {
	Skill  string
	Bucket Bucket
	Cause  cause.Cause
	// Rule is the rule that decided, and Call the number of the call to look at, or 0. The call is one of the run
	// CallRun if that is set, and otherwise of the run that was judged.
	Rule    string
	Call    int
	CallRun string
	// Project names the copy of the skill that the run was judged by.
	Project string
	// Rival is the skill that was selected instead.
	Rival string
	// Version labels the loaded version, or the current one where the skill did not load.
	Version  string
	Stale    bool
	Loaded   bool
	Reported bool
	Via      run.Via
	Need     Need

	Activation, Compliance Tally
	// Outcomes says how each rule ended, in the order of the file.
	Outcomes []rule.Outcome
	// Injection is the load that was judged, perhaps a recovered one, or nil.
	Injection *run.Injection
	// Had is the published version that the agent had, and Current the one that it should have had. Either may be nil.
	Had, Current *skill.Version
	// Resolution is how Had was found.
	Resolution Resolution
	// UnknownVersion says that the skill had published versions, and the loaded text is none of them.
	UnknownVersion bool
	// QuoteSeen says whether the first broken rule's quote was in the text that the agent had when it acted.
	QuoteSeen Answer

	// Disputed is the verdict as it was before someone called it wrong, or nil.
	Disputed *Verdict
	// Failure is the panic behind a verdict whose cause is cause.JudgeFailed. It is for the log.
	Failure error

	Facts  Facts
	Memory Memory

	// Candidate is the skill's entry in the run's listing, or nil.
	Candidate *run.Candidate
	// Rules are the skill's own, and Reading is what its text asks for. Either may be nil.
	Rules   *rule.Set
	Reading *derive.Reading
	// NeedQuote is the sentence of the description by which the skill was needed, if it was that.
	NeedQuote string
	// BeginsUse says that the run loaded the skill, and NeededByWork that the skill's own needed_when matched.
	BeginsUse, NeededByWork bool
	Lines                   []Line

	circumstances
	// textExpired says that the verdict is remembered from rules in a text that has expired.
	textExpired bool
	// turn is the run's index in its session.
	turn int
	// action is the guarded action that made the skill needed: the first one taken without it, if there is one.
	action rule.Event
}

// Facts are the plain columns of the run_records view, as of the run's time.
type Facts struct {
	// Selected is true for a skill that was selected or loaded.
	Selected bool
	// InjectedSHA and CurrentSHA are canonical hashes where the version is known, and empty where nothing is.
	InjectedSHA, CurrentSHA string
	// CallPresent and CallExit describe the mandated call. With no mandated call, CallPresent is true.
	CallPresent bool
	CallExit    *int
}

// Memory holds what a verdict learned from text that expires, such as whether a regexp matched a call's output.
// It is stored with the verdict and handed back in the Input, so that the verdict outlives the text.
type Memory []uint64

// Outcome returns how the rule named by v.Rule ended, or nil if the verdict rests on no rule.
func (v *Verdict) Outcome() *rule.Outcome {
	return v.first(func(o *rule.Outcome) bool { return v.Rule != "" && o.Rule == v.Rule })
}

// SettledIn returns the turn that settled the verdict: its own or, for a rule that spans a use, a later one.
func (v *Verdict) SettledIn() int {
	o := v.Outcome()
	switch {
	case o == nil:
		return v.turn
	case o.Result.Kept():
		return max(v.turn, o.Attempt.Turn())
	}
	return max(v.turn, o.Attempt.Turn(), o.Action.Turn())
}

// NeededAt returns the action that made the skill needed, which has no Call if none did.
func (v *Verdict) NeededAt() rule.Event { return v.action }

// Broken returns the first broken rule's outcome, or nil.
func (v *Verdict) Broken() *rule.Outcome {
	return v.first(func(o *rule.Outcome) bool { return o.Result.Broken() })
}

func (v *Verdict) ended(result cause.Cause) *rule.Outcome {
	return v.first(func(o *rule.Outcome) bool { return o.Result == result })
}

func (v *Verdict) first(fits func(*rule.Outcome) bool) *rule.Outcome {
	for i := range v.Outcomes {
		if fits(&v.Outcomes[i]) {
			return &v.Outcomes[i]
		}
	}
	return nil
}

// CurrentLabel labels the version that was current, whichever one was loaded. It is empty if none was.
func (v *Verdict) CurrentLabel() string {
	if v.Current == nil {
		return ""
	}
	return v.Current.Label
}
