package triage

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/run"
)

// Case is a run with everything about it that bears on its verdicts.
type Case struct {
	Run *run.Record
	// Earlier holds the session's earlier runs, oldest first.
	Earlier []*run.Record
	Marks   []Mark
	// Bodies holds, by hash, the bodies that came with Run and have not expired.
	Bodies map[string]string
	// Memory joins the memories of the run's stored verdicts, and is given only when some of its text is gone.
	Memory Memory
	// Only, unless it is nil, names the skills to judge. Their verdicts are the same as without it.
	Only []string
}

// MarkKind is what a person said about a run.
type MarkKind string

// The kinds of mark.
const (
	MarkReport   MarkKind = "report"
	MarkUnwanted MarkKind = "unwanted"
	MarkNote     MarkKind = "note"
)

// Mark is a person's word on a run. A report with no skill is about every skill that has a verdict in the run.
type Mark struct {
	// ID is derived from the run, kind, skill and note, so the same mark sent twice is one mark.
	ID     string    `json:"id"`
	RunID  string    `json:"run_id"`
	Kind   MarkKind  `json:"kind"`
	Skill  string    `json:"skill,omitzero"`
	Note   string    `json:"note,omitzero"`
	Author string    `json:"author,omitzero"`
	At     time.Time `json:"at"`
}
