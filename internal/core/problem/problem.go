// Package problem groups the failures that one change would fix, and holds what people have said about each group.
// It does no I/O.
package problem

import (
	"fmt"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Key is what the failures of one problem have in common.
type Key struct {
	Skill  string        `json:"skill"`
	Bucket triage.Bucket `json:"bucket"`
	Cause  cause.Cause   `json:"cause"`
	// Rule is the one that was broken. It is empty where the agent lacked the right text, since bringing that back helps every rule.
	Rule string `json:"rule"`
	// Rival is the skill that was selected instead.
	Rival string `json:"rival,omitzero"`
}

// KeyOf returns the problem that a verdict belongs to. It reports false for one that is no failure.
func KeyOf(skill string, bucket triage.Bucket, why cause.Cause, rule, rival string) (Key, bool) {
	if bucket == triage.NeverLoaded || bucket == triage.LoadedStale {
		rule = ""
	}
	return Key{skill, bucket, why, rule, rival}, bucket.Failed()
}

// ID names the problem in links and in the table of records, so the way in which it is made must never change.
func (k Key) ID() string {
	return skill.Sum(fmt.Sprintf("%q %q %q %q %q", k.Skill, k.Bucket, k.Cause, k.Rule, k.Rival))[:12]
}

// Title says in a few words what goes wrong, such as "release: preflight skipped".
func (k Key) Title() string {
	switch {
	case k.Rival != "":
		return k.Skill + " does not load: outranked by " + k.Rival
	case k.Bucket == triage.NeverLoaded:
		return k.Skill + " does not load: " + k.Cause.Title()
	case k.Rule == "":
		return k.Skill + ": " + k.Cause.Title()
	case k.Cause == cause.Skipped, k.Cause == cause.TooLate, k.Cause == cause.CouldNotStart:
		return k.Skill + ": " + k.Rule + " " + k.Cause.Title()
	}
	return k.Skill + ": " + k.Rule + ", " + k.Cause.Title()
}

// IsOldText reports whether running an old text is itself the failure, and so no excuse for one.
func (k Key) IsOldText() bool {
	return k.Cause == cause.OldVersion || k.Cause == cause.Pinned || k.Cause == cause.UnknownVersion
}

// State is where the work on a problem stands.
type State string

// The states. People set the first three, and the runs since a fix set the last.
const (
	Open      State = "open"
	Resolved  State = "resolved"
	Ignored   State = "ignored"
	Regressed State = "regressed"
)

// States returns the states in the order in which pages show them.
func States() []State { return []State{Open, Regressed, Resolved, Ignored} }

// NeedsWork reports whether a problem in this state waits for someone.
func (s State) NeedsWork() bool { return s == Open || s == Regressed }
