package triage

import (
	"cmp"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Explanation says what happened, starting with the bucket's title, and quotes the error that the runtime gave.
func (v *Verdict) Explanation() string {
	text := v.Bucket.Title() + ": " + v.Finding()
	if quote := v.DerivedFrom(); quote != "" {
		text += " The skill's text says: “" + quote + "”"
	}
	if quote := v.RuntimeError(); quote != "" {
		text += " The runtime said: “" + quote + "”"
	}
	return text
}

// DerivedFrom returns the sentence of the skill's text on which the verdict rests, if it rests on no rule of the skill's own.
func (v *Verdict) DerivedFrom() string {
	if o := v.Outcome(); o != nil && o.Of.Derived && len(o.Of.Quotes) > 0 {
		return o.Of.Quotes[0]
	}
	if v.Rule == "" && v.Bucket.Failed() && v.Need == NeededByAction {
		return v.NeedQuote
	}
	return ""
}

// Finding says in one sentence what happened. It holds nothing of the request, the reply or any output,
// so it may be kept after those expire.
func (v *Verdict) Finding() string { return v.finding() + "." }

func (v *Verdict) finding() string {
	o := v.Outcome()
	switch {
	case v.Disputed != nil:
		return "someone said that this verdict is wrong. It was “" + v.Disputed.Bucket.Title() + "”: " + v.Disputed.finding()
	case v.textExpired:
		return "so the rules in the text of " + v.Skill + " found, before that text expired with the arguments in it"
	case v.Bucket == NeverLoaded || !v.Loaded || v.Failure != nil:
		return v.needed(v.action) + v.Cause.Sentence(v.evidence)
	case v.Bucket == OverTriggered:
		return v.Skill + " loaded for a request that is labelled as not for it"
	case v.Bucket == LoadedStale && o != nil:
		return v.Cause.Sentence(v.evidence) + "; " + Account(o)
	case v.Bucket == LoadedStale && v.neededAfterLoss.Call != nil:
		return v.needed(v.neededAfterLoss) + v.Cause.Sentence(v.evidence)
	case v.Bucket == LoadedStale:
		return v.Cause.Sentence(v.evidence) + ", and the run was reported"
	case o != nil:
		return Account(o)
	case v.Cause == cause.NoToolCalls:
		return "the record does not say what the agent ran, so the rules of " + v.Skill + " cannot be checked"
	case v.Bucket == Unexplained:
		return "the run was reported, but " + v.Skill + " loaded and no rule of it was broken"
	case v.Need == NeededByAction && v.first(func(o *rule.Outcome) bool { return o.Elsewhere }) != nil:
		return v.Skill + " was loaded when " + Happened(v.action, v.turn) + ", and what it asks is judged on the run that loaded it"
	case v.Outcomes != nil && v.first(func(o *rule.Outcome) bool {
		return o.Result != cause.NotInForce || o.Of.Quotes == nil || o.Of.When != nil
	}) == nil:
		return v.Skill + " loaded in a text that has none of the sentences that its rules quote"
	case v.Need == NeededByAction:
		return v.Skill + " was loaded when " + Happened(v.action, v.turn) + ", and no rule about what it asks applied"
	case v.Outcomes == nil:
		return v.Skill + " loaded, but the run was not checked: no rule was at hand, from its text or from a rules file"
	}
	return v.Skill + " loaded, and none of its rules applied to this run"
}

// needed says why the skill was needed, as the start of a sentence.
func (v *Verdict) needed(action rule.Event) string {
	switch v.Need {
	case NeededByAction:
		return Happened(action, v.turn) + ", but "
	case NeededByLabel:
		return "a label says that the request needs this skill, but "
	case NeededByReport:
		return "the run was reported, and "
	}
	return ""
}

// evidence gives the words for the names in the sentences of the causes that are about loading.
func (v *Verdict) evidence(name string) string {
	switch name {
	case "skill":
		return v.Skill
	case "rival":
		return v.Rival
	case "agent":
		if agent := v.action.Call.Agent; agent != "" {
			return "the agent " + rule.Clip(agent)
		}
		return "the main agent"
	case "loaded_at":
		if v.Injection == nil || v.Injection.At == nil {
			return "afterwards"
		}
		return fmt.Sprintf("at call %d", *v.Injection.At)
	case "lost_at":
		return v.lostAt()
	case "had":
		if v.oldRelease() {
			return "release " + v.Injection.Version
		}
		return v.Version
	case "current":
		if v.oldRelease() {
			return "release " + v.Current.Package
		}
		return v.Current.Label
	case "without_rule":
		if v.QuoteSeen == No {
			return ", without the rule"
		}
	}
	return ""
}

func (v *Verdict) oldRelease() bool {
	return v.Injection != nil && v.Current.Supersedes(v.Injection.Version)
}

func (v *Verdict) lostAt() string {
	switch {
	case v.lostInTurn > v.turn:
		return fmt.Sprintf("by turn %d", v.lostInTurn+1)
	case v.Injection.Via == run.ViaCarried && *cmp.Or(v.Injection.LostAt, new(0)) <= 1:
		return "before this turn"
	}
	return fmt.Sprintf("before call %d", *cmp.Or(v.Injection.LostAt, new(0)))
}
