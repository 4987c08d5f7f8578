package api

import "time"

// Where a rule set was saved from.
const (
	RulesFromAPI       = "api"
	RulesFromSync      = "sync"
	RulesFromDashboard = "dashboard"
)

// RuleSet is one saved rules document.
type RuleSet struct {
	// Project is empty for rules that were saved for all projects.
	Project string    `json:"project,omitzero"`
	Source  string    `json:"source"`
	SavedAt time.Time `json:"saved_at"`
	Origin  string    `json:"origin"`
	Author  string    `json:"author,omitzero"`
	// ID tells the set from the skill's others, for the editor.
	ID string `json:"-"`
}

// RulesReply is the rule set in use, with its rules in words and the sets that came before it.
type RulesReply struct {
	RuleSet
	Rules   []RuleReply `json:"rules"`
	Earlier []RuleSet   `json:"earlier"`
}

// RuleReply is a rule in words.
type RuleReply struct {
	ID          string   `json:"id"`
	Quotes      []string `json:"quotes,omitzero"`
	Description string   `json:"description"`
}

// RulesSaved says whether the rules that were sent differ from those in use.
type RulesSaved struct {
	Changed bool `json:"changed"`
}
