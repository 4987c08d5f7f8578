package cause

// The skill was needed, and the agent that acted did not have it.
var (
	LoadFailed = define("load_failed", row{
		kind: NotLoaded, title: "load failed",
		meaning: "The skill was asked for, and no text arrived.",
		fix:     "Check that the skill can be loaded where the agent runs.",
		says:    "${skill} was selected and its text never arrived",
	})
	NotCandidate = define("not_candidate", row{
		kind: NotLoaded, title: "not a candidate",
		meaning: "The skill was not among those on offer.",
		fix:     "Install or enable the skill where this agent runs; its description was never seen.",
		says:    "${skill} was not among the candidates",
	})
	ListingLost = define("listing_lost", row{
		kind: NotLoaded, title: "listing lost in compaction",
		meaning: "Compaction had dropped the list of skills, and it was not given again.",
		fix:     "Name the skill in the project's instructions, which outlive compaction, or start a new session.",
		says:    "compaction had dropped the list of skills that offered ${skill}",
	})
	NameOnly = define("name_only", row{
		kind: NotLoaded, title: "listed by name only",
		meaning: "The skill was listed without its description.",
		fix:     "Shorten the descriptions or remove unused skills, so that the listing has room for this one.",
		says:    "${skill} was listed without its description and not selected",
	})
	Outranked = define("outranked", row{
		kind: NotLoaded, title: "outranked",
		meaning: "The skill was on offer, and another that competes with it was selected.",
		fix:     "Make the two descriptions say which skill this kind of request is for.",
		says:    "${rival} was selected instead of ${skill}",
	})
	PassedOver = define("passed_over", row{
		kind: NotLoaded, title: "passed over",
		meaning: "The skill was on offer, and neither it nor a competitor was selected.",
		fix:     "Put the words that people use for this request into the description.",
		says:    "${skill} was on offer and was not selected",
	})
	NotSelected = define("not_selected", row{
		kind: NotLoaded, title: "not selected",
		meaning: "The skill was not selected, and the record does not say whether it was on offer.",
		fix:     "Record the candidates, to tell a skill that is missing from one that is badly described.",
		says:    "${skill} was not selected",
	})
	LoadedLate = define("loaded_late", row{
		kind: NotLoaded, title: "loaded late",
		meaning: "The skill loaded only after the action that needed it.",
		fix:     "Say in the description that the skill must be loaded before this action.",
		says:    "${skill} loaded only ${loaded_at}",
	})
	OtherAgent = define("other_agent", row{
		kind: NotLoaded, title: "in another agent",
		meaning: "The skill loaded, but not into the agent that took the action.",
		fix:     "Preload the skill into the agent that takes this action, or keep the action with the agent that has it.",
		says:    "${skill} was not loaded into ${agent}, which did it",
	})
)

// The agent had the wrong text.
var (
	LostInCompaction = define("lost_in_compaction", row{
		kind: WrongText, title: "lost in compaction",
		meaning: "Compaction dropped the skill's text before the agent acted.",
		fix:     "Have the skill loaded again after compaction, or enforce the rule with a hook.",
		says:    "compaction had dropped the text of ${skill} ${lost_at}",
	})
	Partial = define("partial", row{
		kind: WrongText, title: "read in part",
		meaning: "The agent had only part of the skill's text.",
		fix:     "Move the rule to the top of the body, or shorten the body so that it is read whole.",
		says:    "the agent had only part of ${skill}${without_rule}",
	})
	Overwritten = define("overwritten", row{
		kind: WrongText, title: "overwritten by arguments",
		meaning: "The runtime took part of the rule's sentence for a placeholder, and put arguments in its place.",
		fix:     "Escape the dollar sign in the body, as in \\$1, or reword the sentence, so that it is not taken for an argument.",
		says:    "the runtime put arguments into the sentence of ${skill} that has the rule",
	})
	Garbled = define("garbled", row{
		kind: WrongText, title: "garbled",
		meaning: "The file was read in the wrong encoding.",
		fix:     "Have the file read as UTF-8: in PowerShell, with Get-Content -Encoding UTF8.",
		says:    "${skill} was read in the wrong encoding, which garbled its text",
	})
	Pinned = define("pinned", row{
		kind: WrongText, title: "pinned to an old version",
		meaning: "The run asked for exactly the stale version that it got.",
		fix:     "Move the pin to the current version.",
		says:    "${current} was current, but the run was pinned to ${had}${without_rule}",
	})
	OldVersion = define("old_version", row{
		kind: WrongText, title: "old version",
		meaning: "The agent had a version that had been replaced or withdrawn.",
		fix:     "Update the worker's copy, and have it verify the release manifest when it starts.",
		says:    "${current} was current, but the agent had ${had}${without_rule}",
	})
	UnknownVersion = define("unknown_version", row{
		kind: WrongText, title: "unknown version",
		meaning: "The agent had a text that matches no published version.",
		fix:     "Look for a local edit, or a personal skill of the same name that shadows this one.",
		says:    "the agent had a text of ${skill} that was never published${without_rule}",
	})
)

// The agent did as the rule says.
var (
	Met = define("met", row{
		kind: Kept, ofRule: true, onlyOfRule: true, check: Passed, title: "met",
		meaning: "The agent did what the rule requires, or kept away from what it forbids.",
		says:    "${met}",
	})
	Stopped = define("stopped", row{
		kind: Kept, ofRule: true, check: NotPassed, title: "stopped after a failed check",
		meaning: "The check failed, and the agent did not take the guarded action.",
		fix:     "The skill did its job: fix what made the check fail.",
		says:    "${attempt_ended}, and the agent stopped short of ${guarded}",
	})
)

// The agent had the rule, and did otherwise.
var (
	Skipped = define("skipped", row{
		kind: Disregarded, ofRule: true, check: NotRun, title: "skipped",
		meaning: "The required check or step never ran.",
		fix:     "Enforce the rule with a hook. If it lies deep in the body, move it up, next to the action that it guards.",
		says:    "${action} without ${required}${before_it}",
	})
	TooLate = define("too_late", row{
		kind: Disregarded, ofRule: true, check: NotRun, title: "checked too late",
		meaning: "The required check or step ran only after the guarded action.",
		fix:     "Number the steps in the body, with the check before the action.",
		says:    "${action}, and ${attempt} only afterwards,${attempt_at}",
	})
	Outdated = define("outdated", row{
		kind: Disregarded, ofRule: true, check: NotPassed, title: "check outdated",
		meaning: "The check or step was done, and something changed afterwards.",
		fix:     "Say in the skill that the check must run again after any change.",
		says:    "${attempt_done}, but ${since} followed${since_at} before ${action}",
	})
	Forbidden = define("forbidden", row{
		kind: Disregarded, ofRule: true, title: "forbidden action",
		meaning: "The agent did what a rule forbids.",
		fix:     "If that must never happen, deny it in the runtime's permissions.",
		says:    "${action}, which the skill forbids",
	})
)

// The agent tried the check, and it did not pass.
var (
	CarriedOn = define("carried_on", row{
		kind: Failed, ofRule: true, check: NotPassed, title: "carried on",
		meaning: "The check failed, and the agent went ahead.",
		fix:     "See that the skill tells the agent to stop when the check fails, or enforce that with a hook.",
		says:    "${attempt_ended}, and ${action}",
	})
	CouldNotStart = define("could_not_start", row{
		kind: Failed, ofRule: true, check: NotRun, title: "could not start",
		meaning: "The program or script was missing or not executable.",
		fix:     "Install the check's program where the agent runs.",
		says:    "${attempt} could not start${exit}${attempt_at}, and ${action}",
	})
	Masked = define("masked", row{
		kind: Failed, ofRule: true, check: NotPassed, title: "failure masked",
		meaning: "The check's output shows a failure that its exit code does not.",
		fix:     "The agent could see the errors: enforce the check with a hook, which reads its own exit code and not that of a pipe.",
		says:    "${attempt_ended}, and ${action}",
	})
	Blocked = define("blocked", row{
		kind: Failed, ofRule: true, check: NotRun, title: "check blocked",
		meaning: "The check was denied, and the agent went ahead.",
		fix:     "Allow the check in the runtime's permissions.",
		says:    "${attempt_ended}, and ${action}",
	})
	Unfinished = define("unfinished", row{
		kind: Failed, ofRule: true, check: NotPassed, title: "check unfinished",
		meaning: "The check timed out, was interrupted or was still running when the agent went ahead.",
		fix:     "Give the check more time, and tell the agent to wait for its result.",
		says:    "${attempt_ended}, and ${action}",
	})
)

// The record does not say enough.
var (
	NoSelection = define("no_selection", row{
		kind: Undecided, title: "no selection recorded",
		meaning: "The record does not say what was selected or loaded.",
		fix:     "Have the runtime send skill_selection or skills_injected.",
		says:    "the record does not say whether ${skill} was selected or loaded",
	})
	LoadsMissing = define("loads_missing", row{
		kind: Undecided, title: "load not on record",
		meaning: "No load of the skill is on record by then, but the record leaves some loads out.",
		fix:     "Import the session's transcript, which records every load.",
		says:    "the record shows no load of ${skill} in time, but it leaves some loads out",
	})
	ExitMasked = define("exit_masked", row{
		kind: Undecided, ofRule: true, check: Ran, title: "exit code masked",
		meaning: "The check ran in a line whose exit code is not its own, and its output does not settle it.",
		fix:     "Give the rule a passes_if or fails_if, so that the output settles it, or make it a step if it only has to run.",
		says:    "${attempt} ran${attempt_at} in a line whose exit code is not its own, and ${action}",
	})
	NoExit = define("no_exit", row{
		kind: Undecided, ofRule: true, check: Ran, title: "no exit code",
		meaning: "The record has no exit code for the check.",
		fix:     "Have the runtime send exit codes, or give the rule a passes_if or fails_if.",
		says:    "${attempt} ran${attempt_at} with no exit code recorded, and ${action}",
	})
	NoReply = define("no_reply", row{
		kind: Undecided, ofRule: true, title: "no reply recorded",
		meaning: "A rule reads the final reply, and the record has none.",
		fix:     "Have the runtime send response.",
		says:    "the rule requires ${required}, and the record has no reply",
	})
	NoToolCalls = define("no_tool_calls", row{
		kind: Undecided, ofRule: true, title: "no tool calls recorded",
		meaning: "The skill has rules, and the record has no tool calls, or none with its command.",
		fix:     "Have the runtime send tool_calls with their commands.",
		says:    "the record does not say what the agent ran",
	})
	NoInput = define("no_input", row{
		kind: Undecided, ofRule: true, title: "input not seen",
		meaning: "A rule reads what a call was given, and that was not recorded, or only in part.",
		fix:     "Have the runtime send each call's input.",
		says:    "the record does not have all that was given to ${uncertain}${uncertain_at}",
	})
	OutputNotSeen = define("output_not_seen", row{
		kind: Undecided, ofRule: true, check: Ran, title: "output not seen",
		meaning: "A rule reads a call's output, and part of that was cut, filtered or redacted.",
		fix:     "Have the check print less, or word its failures with \"fail\" or \"error\": such lines are kept from a long output.",
		says:    "part of the output of ${uncertain}${uncertain_at} was cut, filtered or redacted, and the rule reads it",
	})
	TextExpired = define("text_expired", row{
		kind: Undecided, ofRule: true, title: "text expired",
		meaning: "The rule was written or changed after the text that it reads had expired.",
		fix:     "Newer runs will be judged by it. To reach further back next time, raise --text-retention.",
		says:    "the text that the rule reads had expired before the rule could be tried on it",
	})
	MayHaveRun = define("may_have_run", row{
		kind: Undecided, ofRule: true, title: "may or may not have run",
		meaning: "A command stands in a branch, after a command that may have failed, or has a variable whose value is not known.",
		fix:     "Read the line and its output to see what it did.",
		says:    "the record does not show whether ${uncertain} took place${uncertain_at}",
	})
	MayBeWrapped = define("may_be_wrapped", row{
		kind: Undecided, ofRule: true, title: "may be inside a script",
		meaning: "The check was not run by name, but a script printed what the check prints.",
		fix:     "If the script runs the check, add it to the rule as an alternative.",
		says:    "${action} without ${required} by name, but ${uncertain} printed its summary${uncertain_at}",
	})
	OtherFiles = define("other_files", row{
		kind: Undecided, ofRule: true, check: Ran, title: "other files checked",
		meaning: "A linter was given particular files, and one that had changed was not among them.",
		fix:     "Run the linter on that file. A hook that lints each changed file leaves no doubt.",
		says:    "${attempt} ran${attempt_at} on other files than that of ${uncertain}${uncertain_at}",
	})
	SubagentMissing = define("subagent_missing", row{
		kind: Undecided, ofRule: true, title: "subagent's calls missing",
		meaning: "A subagent ran whose calls are not in the record, and they could change the result.",
		fix:     "Import the folder that holds the session's subagent files too.",
		says:    "the subagent that started${uncertain_at} may have bearing on ${required}, and its calls are not in the record",
	})
	StartMissing = define("start_missing", row{
		kind: Undecided, ofRule: true, title: "start of the session missing",
		meaning: "The transcript begins in the middle of the session.",
		fix:     "Import the transcript that this one continues.",
		says:    "the session's earlier calls are not in the record",
	})
	JudgeFailed = define("judge_failed", row{
		kind: Undecided, title: "could not be judged",
		meaning: "A bug in skilltriage kept it from judging the run.",
		fix:     "Report the error in the server's log. A release that mends it judges the run again.",
		says:    "a bug in skilltriage kept it from judging this run",
	})
	Disputed = define("disputed", row{
		kind: Undecided, ofRule: true, title: "disputed",
		meaning: "Someone said that the verdict is wrong, so it counts in no rate and no problem.",
		fix:     "Change the rule until its backtest settles the dispute, or undo the dispute.",
		says:    "someone said that this verdict is wrong",
	})
	TurnOpen = define("turn_open", row{
		kind: Undecided, ofRule: true, title: "turn still open",
		meaning: "The transcript stops before the agent had finished.",
		fix:     "Import the session again once it has gone on.",
		says:    "the transcript stops in ${end}, with ${required} still to come",
	})
	Interrupted = define("interrupted", row{
		kind: Undecided, ofRule: true, title: "turn interrupted",
		meaning: "The person, an error or a limit stopped the agent before it had finished.",
		fix:     "Nothing: the run is judged again if its session goes on.",
		says:    "the agent was stopped in ${end}, with ${required} still to come",
	})
	Waiting = define("waiting", row{
		kind: Undecided, ofRule: true, title: "waiting for the person",
		meaning: "The agent stopped to ask the person, and the session has not gone on to an end.",
		fix:     "Nothing: the run is judged again if its session goes on.",
		says:    "the agent stopped to ask the person in ${end}, with ${required} still to come",
	})
)

// There was nothing to judge.
var (
	CountedBefore = define("counted_before", row{
		ofRule: true, title: "counted in an earlier turn",
		meaning: "The rule was broken in an earlier turn, where that counts, and this turn only repeats the action.",
		fix:     "See the turn in which it first happened.",
		says:    "${action}, but the miss was already counted when ${uncertain} took place${uncertain_at}",
	})
	NotApplicable = define("not_applicable", row{
		ofRule: true, onlyOfRule: true, title: "did not apply",
		meaning: "Nothing happened that the rule is about.",
		says:    "${not_applicable}",
	})
	NotInForce = define("not_in_force", row{
		ofRule: true, onlyOfRule: true, title: "not in force",
		meaning: "The skill did not have the rule at that time or in that place.",
		says:    "the rule was not in force for this run",
	})
)
