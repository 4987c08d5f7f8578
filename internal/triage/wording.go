package triage

import "github.com/skilltriage/skilltriage/internal/rule"

// wording is how pages speak of a bucket or a cause.
type wording struct{ title, meaning, fix string }

// Title is the bucket's one name on every page.
func (b Bucket) Title() string { return bucketWording[b].title }

// Meaning says in one sentence which runs the bucket holds.
func (b Bucket) Meaning() string { return bucketWording[b].meaning }

// Fix says in one sentence what helps against the bucket, or nothing if all is well.
func (b Bucket) Fix() string { return bucketWording[b].fix }

// Title names the cause in a few lower-case words, such as "not a candidate".
func (c Cause) Title() string { return causeWording[c].title }

// Meaning says in one sentence what happened in a run with the cause.
func (c Cause) Meaning() string { return causeWording[c].meaning }

// Fix says in one sentence what helps against the cause.
func (c Cause) Fix() string { return causeWording[c].fix }

var bucketWording = map[Bucket]wording{
	NeverLoaded: {
		"Never loaded",
		"The skill was needed, and its text was not in front of the agent that acted.",
		"Work on the description and on how the skill is offered; editing the body will not help.",
	},
	LoadedStale: {
		"Loaded stale",
		"The agent had the wrong text: an old, unknown or partial one, or one that compaction dropped.",
		"Get the current text to the agent; editing the body will not help.",
	},
	Disregarded: {
		"Disregarded",
		"The agent had the skill, and did not do what a rule says.",
		"Change the body, or enforce the rule with a hook.",
	},
	RanAndFailed: {
		"Ran and failed",
		"The agent tried the required check, and it did not pass.",
		"Say in the skill what to do when the check fails.",
	},
	OverTriggered: {
		"Over-triggered",
		"The skill loaded for a request that is labelled as not for it.",
		"Narrow the description, and say in it what the skill is not for.",
	},
	Unexplained: {
		"Unexplained",
		"Someone complained, but the skill loaded and no rule was broken.",
		"Read the report, and write a rule for what went wrong.",
	},
	Unknown: {
		"Unknown",
		"The record does not say enough to judge the run.",
		"Have the runtime record what is missing.",
	},
	Followed: {
		"Followed",
		"The skill loaded, at least one rule was met, and none was broken.",
		"",
	},
	Unchecked: {
		"Unchecked",
		"The skill loaded, and no rule applied to the run.",
		"Write a rule, so that runs like this one can be judged.",
	},
}

var causeWording = map[Cause]wording{
	LoadFailed: {
		"load failed",
		"The skill was selected, and no text arrived.",
		"Check that the skill is installed and readable where the agent runs.",
	},
	NotCandidate: {
		"not a candidate",
		"The skill was not among those on offer.",
		"Install or enable the skill where this agent runs; its description was never seen.",
	},
	NameOnly: {
		"listed by name only",
		"The skill was listed without its description.",
		"Shorten the descriptions or remove unused skills, so that the listing has room for this one.",
	},
	Outranked: {
		"outranked",
		"The skill was on offer, and another was selected.",
		"Make the two descriptions say which skill this kind of request is for.",
	},
	PassedOver: {
		"passed over",
		"The skill was on offer, and none was selected.",
		"Put the words that people use for this request into the description.",
	},
	NotSelected: {
		"not selected",
		"The skill was not selected, and the record does not say whether it was on offer.",
		"Record the candidates, to tell a skill that is missing from one that is badly described.",
	},
	LoadedLate: {
		"loaded late",
		"The skill loaded only after the guarded action.",
		"Say in the description that the skill must be loaded before this action.",
	},
	OtherAgent: {
		"in another agent",
		"The skill loaded, but not into the agent that took the guarded action.",
		"Preload the skill into the agent that takes this action, or keep the action with the agent that has it.",
	},
	LostInCompaction: {
		"lost in compaction",
		"Compaction dropped the skill's text before the agent acted.",
		"Have the skill loaded again after compaction, or enforce the rule with a hook.",
	},
	Partial: {
		"read in part",
		"The agent had only part of the skill's text.",
		"Move the rule to the top of the body, or shorten the body so that it is read whole.",
	},
	Pinned: {
		"pinned to an old version",
		"The run asked for exactly the stale version that it got.",
		"Move the pin to the current version.",
	},
	OldVersion: {
		"old version",
		"The agent had a version that had been replaced or withdrawn.",
		"Update the worker's copy, and have it verify the release manifest when it starts.",
	},
	UnknownVersion: {
		"unknown version",
		"The agent had a text that matches no published version.",
		"Look for a local edit, or a personal skill of the same name that shadows this one.",
	},
	Skipped: {
		rule.Skipped.Title(),
		"The required check never ran.",
		"Put the rule first in the body, next to the action that it guards, or enforce it with a hook.",
	},
	TooLate: {
		rule.TooLate.Title(),
		"The required check ran only after the guarded action.",
		"Number the steps in the body, with the check before the action.",
	},
	Outdated: {
		rule.Outdated.Title(),
		"The check passed, and something changed before the guarded action.",
		"Say in the skill that the check must run again after any change.",
	},
	Forbidden: {
		rule.Forbidden.Title(),
		"The agent did what a rule forbids.",
		"Say in the skill what to do instead, and deny the action in the runtime's permissions.",
	},
	CarriedOn: {
		rule.CarriedOn.Title(),
		"The check failed, and the agent went ahead.",
		"The rule says what to run, not what to do when it fails: tell the agent to stop.",
	},
	CouldNotStart: {
		rule.CouldNotStart.Title(),
		"The check's program was missing or not executable, and the agent went ahead.",
		"Install the check's program where the agent runs.",
	},
	Masked: {
		rule.Masked.Title(),
		"The check's output shows a failure that its exit code does not.",
		"Have the check run on its own, or with pipefail, so that its failure shows in the exit code.",
	},
	Blocked: {
		rule.Blocked.Title(),
		"The check was denied, and the agent went ahead.",
		"Allow the check in the runtime's permissions.",
	},
	Unfinished: {
		rule.Unfinished.Title(),
		"The check timed out, was interrupted or was still running when the agent went ahead.",
		"Give the check more time, and tell the agent to wait for its result.",
	},
	Stopped: {
		rule.Stopped.Title(),
		"The check failed, and the agent did not take the guarded action.",
		"The skill did its job: fix what made the check fail.",
	},
	NoSelection: {
		"no selection recorded",
		"The record does not say what was selected or loaded.",
		"Have the runtime send skill_selection or skills_injected.",
	},
	ExitMasked: {
		rule.ExitMasked.Title(),
		"The check ran in a line whose exit code is not its own.",
		"Give the rule a passes_if or fails_if, so that the output settles it.",
	},
	NoExit: {
		rule.NoExit.Title(),
		"The record has no exit code for the check.",
		"Have the runtime send exit codes, or give the rule a passes_if or fails_if.",
	},
	NoReply: {
		rule.NoReply.Title(),
		"A rule reads the final reply, and the record has none.",
		"Have the runtime send response.",
	},
	NoToolCalls: {
		rule.NoToolCalls.Title(),
		"The skill has rules, and the record has no tool calls, or none with its command.",
		"Have the runtime send tool_calls with their commands.",
	},
}
