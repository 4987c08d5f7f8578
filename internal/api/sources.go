package api

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Runtime is what one runtime has sent, over all the runs that are kept.
type Runtime struct {
	// Name is the runtime attribute, and empty for the runs that lack it.
	Name string `json:"runtime"`
	// Runs includes EvalRuns.
	Runs     int64 `json:"runs"`
	EvalRuns int64 `json:"eval_runs"`
	// LastSeen is the start of the hour in which a new run last arrived.
	LastSeen time.Time `json:"last_seen,omitzero"`
	// With counts the runs that have each field.
	With     map[run.Field]int64 `json:"with"`
	Gaps     []Gap               `json:"gaps"`
	Rejected int64               `json:"rejected"`
	// Rejections are the latest reasons that have not expired, and so may add up to less than Rejected.
	Rejections []Rejection `json:"rejections"`
}

// Gap is a field that some of a runtime's runs lack. A run that lacks a field is not counted again for its detail.
type Gap struct {
	Field run.Field `json:"field"`
	Runs  int64     `json:"runs"`
	// LastSeen is the start of the hour in which such a run last arrived.
	LastSeen time.Time `json:"last_seen"`
	// Fix says what to turn on, with code between backticks. It is not stored, and the caller fills it in.
	Fix string `json:"fix"`
}

// Rejection counts what was turned away for one reason.
type Rejection struct {
	Reason string    `json:"reason" ch:"reason"`
	Count  int64     `json:"count" ch:"times"`
	Last   time.Time `json:"last_seen" ch:"latest"`
}

// RefusalReason says what was wrong with a request's token.
type RefusalReason string

// The reasons for a refusal.
const (
	NoToken    RefusalReason = "no_token"
	WrongToken RefusalReason = "wrong_token"
	// NotAllowed is a valid token that may not use the route.
	NotAllowed RefusalReason = "not_allowed"
)

// Sender is what is known of a request that was refused.
type Sender struct {
	Address string `json:"address"`
	// Client is its User-Agent.
	Client string        `json:"client"`
	Route  string        `json:"route"`
	Reason RefusalReason `json:"reason"`
}

// RefusedSender counts the like requests that were refused.
type RefusedSender struct {
	Sender
	Count    int64     `json:"count"`
	LastSeen time.Time `json:"last_seen"`
}
