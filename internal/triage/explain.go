package triage

import (
	"cmp"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/rule"
	"github.com/skilltriage/skilltriage/internal/run"
)

// Explanation says in one sentence what happened, starting with the bucket's title.
// It holds nothing of the request, the reply or any output, so it may be kept after those expire.
func (v *Verdict) Explanation() string { return v.Bucket.Title() + ": " + v.Finding() }

// Finding is the Explanation without the bucket's title.
func (v *Verdict) Finding() string { return v.finding() + "." }

// Fix says in one sentence what to do about it, or nothing if all is well.
func (v *Verdict) Fix() string {
	switch {
	case v.Bucket == Followed, v.Bucket == Unchecked && v.Outcomes != nil:
		return ""
	case v.Cause == Outranked:
		return fmt.Sprintf("Make the descriptions of %s and %s say which of them this kind of request is for.", v.Skill, v.Rival)
	}
	return cmp.Or(v.Cause.Fix(), v.Bucket.Fix())
}

func (v *Verdict) finding() string {
	o := v.Outcome()
	switch {
	case v.Bucket == NeverLoaded || v.Cause == NoSelection:
		return v.absence()
	case v.Bucket == OverTriggered:
		return v.Skill + " loaded for a request that is labelled as not for it"
	case v.Bucket == LoadedStale && o == nil:
		return v.wrongText() + ", and the run was reported"
	case v.Bucket == LoadedStale:
		return v.wrongText() + "; " + Account(o)
	case o != nil:
		return Account(o)
	case v.Cause == NoToolCalls:
		return "the record does not say what the agent ran, so the rules of " + v.Skill + " cannot be checked"
	case v.Bucket == Unexplained:
		return "the run was reported, but " + v.Skill + " loaded and no rule of it was broken"
	case v.Outcomes == nil:
		return v.Skill + " loaded, and has no rules to check the run against"
	}
	return v.Skill + " loaded, and none of its rules applied to this run"
}

// absence says why the skill was needed and why it was not there.
func (v *Verdict) absence() string {
	why := ""
	switch v.Cause {
	case NoSelection:
		why = "the record does not say whether " + v.Skill + " was selected or loaded"
	case LoadFailed:
		why = v.Skill + " was selected and its text never arrived"
	case NotCandidate:
		why = v.Skill + " was not among the candidates"
	case NameOnly:
		why = v.Skill + " was listed without its description and not selected"
	case Outranked:
		why = v.Rival + " was selected instead of " + v.Skill
	case PassedOver:
		why = v.Skill + " was on offer and no skill was selected"
	case NotSelected:
		why = v.Skill + " was not selected"
	case LoadedLate:
		why = v.Skill + " loaded only afterwards"
		if at := v.Injection.At; at != nil {
			why = fmt.Sprintf("%s loaded only at call %d", v.Skill, *at)
		}
	case OtherAgent:
		why = v.Skill + " was not loaded into " + agentName(v.action.Call.Agent) + ", which ran it"
	}
	switch v.Need {
	case NeededByAction:
		return happened(v.action) + ", but " + why
	case NeededByLabel:
		return "a label says that the request needs this skill, but " + why
	case NeededByReport:
		return "the run was reported, and " + why
	}
	return why
}

func agentName(agent string) string {
	if agent == "" {
		return "the main agent"
	}
	return "the agent " + rule.Clip(agent)
}

func (v *Verdict) wrongText() string {
	text := ""
	switch v.Cause {
	case LostInCompaction:
		return fmt.Sprintf("compaction dropped the text of %s before call %d", v.Skill, *v.Injection.LostAt)
	case Partial:
		text = "the agent had only part of " + v.Skill
	case Pinned:
		text = fmt.Sprintf("%s was current, but the run was pinned to %s", v.Current.Label, v.Had.Label)
	case OldVersion:
		text = fmt.Sprintf("%s was current, but the agent had %s", v.Current.Label, v.Had.Label)
	default:
		text = "the agent had a text of " + v.Skill + " that was never published"
	}
	if v.QuoteSeen == No {
		text += ", without the rule"
	}
	return text
}

// Account tells how a rule ended, as a clause such as "make preflight exited 2 at call 14, and ./deploy.sh prod ran at call 16".
func Account(o *rule.Outcome) string {
	attempt, action := o.Evidence.Attempt, happened(o.Evidence.Action)
	switch o.Result {
	case rule.NotInForce:
		return "the rule was not in force for this run"
	case rule.NoToolCalls:
		return "the record does not say what the agent ran"
	case rule.NoReply:
		return "the rule requires " + named(o.Of.Require) + ", and the record has no reply"
	case rule.Forbidden:
		return action + ", which the skill forbids"
	case rule.Skipped:
		if o.Of.Before == nil {
			return "the run ended without " + named(o.Of.Require)
		}
		return action + " without " + named(o.Of.Require) + " before it"
	case rule.TooLate:
		return action + ", and " + attempt.What() + " only afterwards," + where(attempt)
	case rule.Outdated:
		return attempt.What() + " passed" + where(attempt) + ", but " + o.Evidence.Since.What() + " followed" + where(o.Evidence.Since) + " before " + action
	case rule.Stopped:
		return attempt.What() + " " + ending(attempt.Call) + where(attempt) + ", and the agent stopped short of " + named(o.Of.Before)
	case rule.Met, rule.NotApplicable:
		return uneventful(o)
	case rule.ExitMasked:
		return happened(attempt) + " in a line whose exit code is not its own, and " + action
	case rule.NoExit:
		return happened(attempt) + " with no exit code recorded, and " + action
	}
	return attempt.What() + " " + ending(attempt.Call) + where(attempt) + ", and " + action
}

// uneventful tells of a rule that was met or did not apply.
func uneventful(o *rule.Outcome) string {
	attempt, action := o.Evidence.Attempt, o.Evidence.Action
	switch {
	case o.Of.Forbid != nil:
		return "the agent kept away from " + named(o.Of.Forbid)
	case o.Result == rule.NotApplicable && o.Of.Before == nil:
		return "the rule applies only in a run that loads the skill"
	case o.Result == rule.NotApplicable:
		return "the run did not get to " + named(o.Of.Before)
	case attempt.Call == nil:
		return "the reply says what the rule requires"
	case attempt.Call == action.Call:
		return action.What() + " could run" + where(action) + " only once " + attempt.What() + " had passed"
	}
	return attempt.What() + " passed" + where(attempt) + ", before " + happened(action)
}

// ending says how an attempt that did not pass ended.
func ending(call *run.Call) string {
	switch {
	case call.Status == run.Denied:
		return "was denied"
	case call.Status == run.Timeout:
		return "timed out"
	case call.Status == run.Interrupted:
		return "was interrupted"
	case call.Status == run.Running:
		return "was left running"
	case call.Exit == nil:
		return "printed a failure"
	case *call.Exit == 0:
		return "printed a failure but exited 0"
	case *call.Exit == 126 || *call.Exit == 127:
		return fmt.Sprintf("could not start (exit %d)", *call.Exit)
	}
	return fmt.Sprintf("exited %d", *call.Exit)
}

// happened tells of an event. One that did not take place stands for the end of the run.
func happened(e rule.Event) string {
	if e.Call == nil {
		return "the run ended"
	}
	return e.What() + " ran" + where(e)
}

func where(e rule.Event) string {
	switch {
	case e.EarlierRun != "":
		return " in an earlier turn"
	case e.Call.I == 0 && e.Call.Name == "" && e.Call.Skill != "":
		return " at the start"
	}
	return fmt.Sprintf(" at call %d", e.Call.I)
}

func named(matchers rule.Matchers) string { return rule.Clip(matchers.Describe().String()) }
