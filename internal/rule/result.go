package rule

import "github.com/skilltriage/skilltriage/internal/run"

// Result is how a rule ended in one run.
type Result string

// The results. A broken or undecided one has the name of the cause that it gives a verdict.
const (
	NotInForce    Result = "not_in_force"
	NotApplicable Result = "not_applicable"

	Met     Result = "met"
	Stopped Result = "stopped"

	Skipped   Result = "skipped"
	TooLate   Result = "too_late"
	Outdated  Result = "outdated"
	Forbidden Result = "forbidden"

	CarriedOn     Result = "carried_on"
	CouldNotStart Result = "could_not_start"
	Masked        Result = "masked"
	Blocked       Result = "blocked"
	Unfinished    Result = "unfinished"

	ExitMasked  Result = "exit_masked"
	NoExit      Result = "no_exit"
	NoReply     Result = "no_reply"
	NoToolCalls Result = "no_tool_calls"
)

// Results returns every result: the kept ones, the broken ones, the undecided ones, and those that judge nothing.
func Results() []Result {
	return []Result{
		Met, Stopped, Skipped, TooLate, Outdated, Forbidden, CarriedOn, CouldNotStart, Masked, Blocked, Unfinished,
		ExitMasked, NoExit, NoReply, NoToolCalls, NotApplicable, NotInForce,
	}
}

// Is reports whether other is r. As a method value it is a predicate, like Broken and Undecided.
func (r Result) Is(other Result) bool { return r == other }

// Kept reports whether the agent did as the rule says, which includes stopping after a failed check.
func (r Result) Kept() bool { return r == Met || r == Stopped }

// Disregarded reports whether the agent did not do what the rule says.
func (r Result) Disregarded() bool {
	return r == Skipped || r == TooLate || r == Outdated || r == Forbidden
}

// Broken reports whether the agent disregarded the rule, or went on after a check that did not pass.
func (r Result) Broken() bool {
	return r.Disregarded() || r == CarriedOn || r == CouldNotStart || r == Masked || r == Blocked || r == Unfinished
}

// Undecided reports whether the record leaves the result open.
func (r Result) Undecided() bool {
	return r == ExitMasked || r == NoExit || r == NoReply || r == NoToolCalls
}

var resultTitles = map[Result]string{
	NotInForce:    "not in force",
	NotApplicable: "did not apply",
	Met:           "met",
	Stopped:       "stopped after a failed check",
	Skipped:       "skipped",
	TooLate:       "checked too late",
	Outdated:      "check outdated",
	Forbidden:     "forbidden action",
	CarriedOn:     "carried on",
	CouldNotStart: "could not start",
	Masked:        "failure masked",
	Blocked:       "check blocked",
	Unfinished:    "check unfinished",
	ExitMasked:    "exit code masked",
	NoExit:        "no exit code",
	NoReply:       "no reply recorded",
	NoToolCalls:   "no tool calls recorded",
}

// Title names the result in a few lower-case words.
func (r Result) Title() string { return resultTitles[r] }

// Outcome is a rule's result with the calls that decided it.
type Outcome struct {
	// Rule is the id of the rule Of.
	Rule   string
	Of     *Rule
	Result Result
	// Attempt, Action and Since are the numbers of the check, of the guarded or forbidden action, and of the call
	// that voided a pass. Each is 0 if there is none, or if it was in an earlier run.
	Attempt, Action, Since int
	// Evidence holds those three in full, wherever in the session they were.
	Evidence Evidence
}

// Evidence is the events on which an outcome rests. One that did not take place has no Call.
type Evidence struct{ Attempt, Action, Since Event }

// Event is a place in a session where a matcher matched.
type Event struct {
	// Call is the tool call. For a skill that loaded without one it is a stand-in, numbered 0 if it was from the start.
	Call *run.Call
	// EarlierRun is the id of the run that made the call, or empty if it is the run being judged.
	EarlierRun string

	matcher *Matcher
	// subject is the command or path that matched, where the matcher's own pattern does not name it.
	subject string
	turn    *turn
	// place is the call's index in its run, and step the simple command's in its line.
	place, step int
	carried     bool
}

// Number returns the number of the event's call, or 0 if there is none in the run being judged.
func (e Event) Number() int {
	if e.Call == nil || e.EarlierRun != "" {
		return 0
	}
	return e.Call.I
}
