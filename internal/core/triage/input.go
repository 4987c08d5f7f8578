package triage

import (
	"iter"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Input is a run with everything about it that bears on its verdicts.
type Input struct {
	Run *run.Record
	// Session has Run at the index Turn. It may be nil for a run that stands alone.
	Session *Session
	Turn    int
	Marks   []Mark
	// Bodies holds, by hash, the bodies that came with Run and have not expired.
	Bodies map[string]string
	// Memories are those of the run's stored verdicts, by skill. They are given only when some of the session's text is gone.
	Memories map[string]Memory
	// MemoryImplied says that they are from a release which did not note the rules that it had tried.
	MemoryImplied bool
	// Only, unless it is nil, names the skills to judge. Their verdicts are the same as without it.
	Only []string
	// AllLines asks for Verdict.Lines. A run that has such lines and no verdict then gives a Verdict with no bucket.
	AllLines bool
}

// Earlier returns the session's earlier runs, oldest first.
func (c Input) Earlier() []*run.Record { return c.Turns()[:c.Turn] }

// Later returns the session's later runs, oldest first.
func (c Input) Later() []*run.Record { return c.Turns()[c.Turn+1:] }

// Turns returns all the runs of the session, oldest first.
func (c Input) Turns() []*run.Record {
	if c.Session == nil {
		return []*run.Record{c.Run}
	}
	return c.Session.runs
}

// Loads returns the run's loads under the skills' present names, with those that it carries from earlier turns.
func (c Input) Loads(catalog *Catalog) []run.Injection {
	if c.Session == nil {
		return c.Run.Injected
	}
	c.Session.prepare(catalog)
	if c.Session.failure != nil {
		return c.Run.Injected
	}
	return c.Session.turns[c.Turn].loads
}

// BodyHashes yields the hash of each body that came with the run, or with a turn that it carries loads from.
func (c Input) BodyHashes(catalog *Catalog) iter.Seq[string] {
	loads := c.Run.Injected
	if c.Run.CarriesLoads {
		loads = c.Loads(catalog)
	}
	return func(yield func(string) bool) {
		for i := range loads {
			if in := &loads[i]; in.BodySeen && !yield(in.BodySHA256) {
				return
			}
		}
	}
}

// MarkKind is what a person said about a run.
type MarkKind string

// The kinds of mark.
const (
	MarkReport   MarkKind = "report"
	MarkUnwanted MarkKind = "unwanted"
	MarkNote     MarkKind = "note"
	// MarkDispute says that a verdict is wrong.
	MarkDispute MarkKind = "dispute"
)

// Mark is a person's word on a run. A report with no skill is about every skill that has a verdict in the run.
type Mark struct {
	// ID is derived from the run, kind, skill, note and verdict, so the same mark sent twice is one mark.
	ID     string    `json:"id"`
	RunID  string    `json:"run_id"`
	Kind   MarkKind  `json:"kind"`
	Skill  string    `json:"skill,omitzero"`
	Note   string    `json:"note,omitzero"`
	Author string    `json:"author,omitzero"`
	At     time.Time `json:"at"`
	// Verdict is, for a dispute, the Claim of the verdict that it calls wrong.
	Verdict string `json:"verdict,omitzero"`
}
