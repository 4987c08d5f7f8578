package triage

import (
	"fmt"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Account tells how a rule ended, as a clause such as "make preflight exited 2 at call 14, and ./deploy.sh prod ran at call 16".
func Account(o *rule.Outcome) string {
	if o.Remembered {
		return fmt.Sprintf("an earlier form of the rule ended as “%s”, and the text that it read has since expired", o.Result.Title())
	}
	return o.Result.Sentence(account{o}.evidence)
}

type account struct{ *rule.Outcome }

// evidence gives the words for the names in the sentences of the causes in which a rule can end.
func (a account) evidence(name string) string {
	switch name {
	case "required":
		return named(a.Of.Calls)
	case "guarded":
		return named(a.Of.Before)
	case "action":
		return Happened(a.Action, a.Turn)
	case "before_it":
		if a.Of.Before != nil {
			return " before it"
		}
	case "end":
		return turnName(a.Action, a.Turn, "this turn")
	case "attempt":
		return a.Attempt.What()
	case "attempt_at":
		return where(a.Attempt, a.Turn)
	case "attempt_done":
		return a.done()
	case "attempt_ended":
		return a.Attempt.What() + " " + a.ending() + where(a.Attempt, a.Turn)
	case "exit":
		if exit := a.Attempt.Call.Exit; exit != nil && *exit != 0 {
			return fmt.Sprintf(" (exit %d)", *exit)
		}
	case "since":
		return a.Since.What()
	case "since_at":
		return where(a.Since, a.Turn)
	case "uncertain":
		return a.Uncertain.What()
	case "uncertain_at":
		return where(a.Uncertain, a.Turn)
	case "met":
		return a.met()
	case "not_applicable":
		return a.notApplicable()
	}
	return ""
}

// done tells of an attempt that did what the rule asks.
func (a account) done() string {
	if a.Attempt.IsCommand() && a.Of.Mode == rule.Require && !a.Attempt.OnlyLooks() && a.Result == cause.Met {
		return a.Attempt.What() + " passed" + where(a.Attempt, a.Turn)
	}
	return Happened(a.Attempt, a.Turn)
}

func (a account) met() string {
	switch {
	case a.Of.Mode == rule.Forbid:
		return "the agent kept away from " + named(a.Of.Calls)
	case a.Attempt.Call == nil:
		return "the reply in " + turnName(a.Action, a.Turn, "this turn") + " says what the rule requires"
	case a.Action.Call == nil:
		return a.done()
	case a.Attempt.Gates(a.Action) && !a.Attempt.OnlyLooks():
		return a.Action.What() + " could run" + where(a.Action, a.Turn) + " only once " + a.Attempt.What() + " had passed"
	}
	return a.done() + ", before " + Happened(a.Action, a.Turn)
}

func (a account) notApplicable() string {
	switch {
	case a.Of.Before != nil && a.Of.If != nil:
		return "the run did not get to " + named(a.Of.Before) + " after " + named(a.Of.If)
	case a.Of.Before != nil:
		return "the run did not get to " + named(a.Of.Before)
	case a.Elsewhere:
		return "the rule is settled once for each use, on the run that loaded the skill"
	case a.Of.If != nil:
		return "the rule applies only once there has been " + named(a.Of.If)
	case a.Of.Mode == rule.Forbid:
		return "the agent kept away from " + named(a.Of.Calls)
	}
	return "the agent did not run " + named(a.Of.Calls)
}

// ending says how an attempt that did not pass ended.
func (a account) ending() string {
	switch call := a.Attempt.Call; {
	case call.Status == run.Denied:
		return "was denied"
	case a.Result == cause.Unfinished && call.Status == run.Timeout:
		return "timed out"
	case a.Result == cause.Unfinished && call.Status == run.Interrupted:
		return "was interrupted"
	case a.Result == cause.Unfinished:
		return "was left running"
	case call.Exit == nil || *call.Exit != 0 && !a.Attempt.ExitIsOwn():
		return "printed a failure"
	case *call.Exit == 0:
		return "printed a failure but exited 0"
	}
	return fmt.Sprintf("exited %d", *a.Attempt.Call.Exit)
}

// Happened tells of an event as seen from a turn. One with no call stands for the end of its turn.
func Happened(e rule.Event, from int) string {
	switch {
	case e.Call == nil:
		return turnName(e, from, "the run") + " ended"
	case e.IsCommand():
		return e.What() + " ran" + where(e, from)
	}
	return e.What() + " came" + where(e, from)
}

func turnName(e rule.Event, from int, own string) string {
	if e.Run() == nil || e.Turn() == from {
		return own
	}
	return fmt.Sprintf("turn %d", e.Turn()+1)
}

func where(e rule.Event, from int) string {
	switch atStart := e.Call != nil && e.Call.I == 0 && e.Call.Name == "" && e.Call.Skill != ""; {
	case e.Call == nil:
		return ""
	case atStart && e.Turn() == from:
		return " at the start"
	case atStart:
		return " in " + turnName(e, from, "")
	case e.Turn() == from:
		return fmt.Sprintf(" at call %d", e.Call.I)
	}
	return fmt.Sprintf(" at call %d of turn %d", e.Call.I, e.Turn()+1)
}

func named(matchers rule.Matchers) string { return rule.Clip(matchers.Describe().String()) }
