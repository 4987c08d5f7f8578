package api

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// ErrorReply is the body of every reply that is not a success.
type ErrorReply struct {
	Error string `json:"error"`
}

// Accepted counts what a write took.
type Accepted struct {
	Accepted int `json:"accepted"`
}

// Status says how much is stored, and how much work is left before all of it shows.
type Status struct {
	Runs      int64 `json:"runs"`
	Rejudging int   `json:"rejudging"`
	Erasing   int   `json:"erasing,omitzero"`
}

// RunsReply says what became of each record of a batch. Lines are counted from 1.
type RunsReply struct {
	// Error is set when no record was good.
	Error    string `json:"error,omitzero"`
	Accepted int    `json:"accepted"`
	// SampledOut and Deleted count the accepted records that were not stored.
	SampledOut int            `json:"sampled_out,omitzero"`
	Deleted    int            `json:"deleted,omitzero"`
	Outdated   []OutdatedLine `json:"outdated,omitzero"`
	Rejected   []RejectedLine `json:"rejected"`
	Warnings   []string       `json:"warnings"`
}

// RejectedLine is a record that was turned away.
type RejectedLine struct {
	Line  int    `json:"line"`
	Error string `json:"error"`
}

// OutdatedLine is a copy of a run that was dropped for one with a higher revision.
type OutdatedLine struct {
	Line     int    `json:"line"`
	RunID    string `json:"run_id"`
	Revision int64  `json:"revision"`
	Stored   int64  `json:"stored_revision"`
}

// SentRejection is why a client turned a record away before sending it.
type SentRejection struct {
	Runtime string `json:"runtime"`
	Reason  string `json:"reason"`
}

// Erasure says what erasing by a filter reaches.
type Erasure struct {
	Runs int `json:"runs"`
	// Sessions go whole, and PartialSessions keep some of their turns.
	Sessions        int                `json:"sessions"`
	PartialSessions int                `json:"partial_sessions"`
	Oldest          time.Time          `json:"oldest,omitzero"`
	Newest          time.Time          `json:"newest,omitzero"`
	PendingTraces   int                `json:"pending_traces"`
	Postmortems     []ErasedPostmortem `json:"postmortems"`
}

// ErasedPostmortem names a postmortem that an erasure changes.
type ErasedPostmortem struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// IsEmpty reports whether there is nothing to erase.
func (e Erasure) IsEmpty() bool { return e.Runs+e.PendingTraces+len(e.Postmortems) == 0 }

// BucketsReply counts verdicts.
type BucketsReply struct {
	Buckets map[triage.Bucket]int64 `json:"buckets"`
	// Causes has only the buckets and causes that occur.
	Causes map[triage.Bucket]map[cause.Cause]int64 `json:"causes"`
}

// FindingsReply is Findings with each one put into words.
type FindingsReply struct {
	Findings
	// List takes the place of the embedded one.
	List []FindingReply `json:"findings"`
}

// FindingReply is a finding with its sentence.
type FindingReply struct {
	Finding
	Sentence string `json:"sentence"`
	// URL is the path of the page with the evidence.
	URL string `json:"url"`
}

// ChangesReply lists changes, newest first. More says that older ones were left out.
type ChangesReply struct {
	Changes []ChangeReply `json:"changes"`
	More    bool          `json:"more"`
}

// ChangeReply is a change with its sentence.
type ChangeReply struct {
	Change
	Summary string `json:"summary"`
}

// VersionRatesReply lists a skill's rates by version, newest first.
type VersionRatesReply struct {
	Versions []VersionRates `json:"versions"`
}

// RegistryChecksReply has a check for each of a run's skills that came from a registry.
type RegistryChecksReply struct {
	Checks []hub.Check `json:"checks"`
}

// SourcesReply says who has sent what.
type SourcesReply struct {
	Sources []*Runtime      `json:"sources"`
	Refused []RefusedSender `json:"refused,omitempty"`
}
