package api

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// RunReply is a run with its verdicts.
type RunReply struct {
	Run      *run.Record    `json:"run"`
	Verdicts []VerdictReply `json:"verdicts"`
	Marks    []triage.Mark  `json:"marks"`
	Received time.Time      `json:"received"`
}

// VerdictReply is a verdict with its evidence.
type VerdictReply struct {
	Skill       string        `json:"skill"`
	Bucket      triage.Bucket `json:"bucket"`
	Cause       cause.Cause   `json:"cause"`
	Stale       bool          `json:"stale"`
	Rule        string        `json:"rule"`
	Call        int           `json:"call"`
	Explanation string        `json:"explanation"`

	// StaleKnown is false where Stale is so only because the load, or its version, is not known.
	StaleKnown bool `json:"stale_known"`
	// CallRun is the run that made Call, if a later turn settled the verdict.
	CallRun string `json:"call_run_id,omitzero"`
	// FromText says that the verdict rests on a rule derived from the skill's text.
	FromText       bool           `json:"from_text,omitzero"`
	Project        string         `json:"project,omitzero"`
	Fix            string         `json:"fix,omitzero"`
	Rival          string         `json:"rival,omitzero"`
	Version        string         `json:"version,omitzero"`
	CurrentVersion string         `json:"current_version,omitzero"`
	Loaded         bool           `json:"loaded"`
	Verified       bool           `json:"verified"`
	Recovered      run.Recovery   `json:"recovered,omitzero"`
	Reported       bool           `json:"reported"`
	NeededBy       triage.Need    `json:"needed_by,omitzero"`
	RuleInText     triage.Answer  `json:"rule_in_text,omitzero"`
	Activation     triage.Tally   `json:"activation,omitzero"`
	Compliance     triage.Tally   `json:"compliance,omitzero"`
	Rules          []OutcomeReply `json:"rules"`
}

// OutcomeReply is how one rule ended.
type OutcomeReply struct {
	Rule        string      `json:"rule"`
	Result      cause.Cause `json:"result"`
	Explanation string      `json:"explanation"`
	Attempt     *CallReply  `json:"attempt,omitzero"`
	Action      *CallReply  `json:"action,omitzero"`
	Since       *CallReply  `json:"since,omitzero"`
	Doubt       *CallReply  `json:"doubt,omitzero"`
}

// CallReply names a call. It has a run id only if the call was made in another turn.
type CallReply struct {
	Call  int    `json:"call"`
	RunID string `json:"run_id,omitzero"`
}
