// Package otlp makes run records from OpenTelemetry traces. Extract cuts spans down to what a record needs, and
// Assemble builds a trace's runs from whichever of its spans have arrived.
package otlp

import (
	"github.com/skilltriage/skilltriage/internal/core/redact"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Kind is the part that a span plays in a run.
type Kind string

// The kinds. A span of any other kind only links its children to their ancestors.
const (
	Workflow Kind = "workflow"
	Agent    Kind = "agent"
	Model    Kind = "model"
	Tool     Kind = "tool"
	// Outcome is a span below a tool's, whose Call says only how that ended.
	Outcome Kind = "outcome"
)

// Trace is some or all of the spans that share a trace id.
type Trace struct {
	// ID is lower-case hex.
	ID    string
	Spans []Span
}

// Span is what a run record needs of one span.
type Span struct {
	ID uint64
	// Parent is zero for a root.
	Parent uint64
	// Remote says that the parent is in another process, which may send its spans elsewhere.
	Remote bool
	// Start and End are in Unix nanoseconds.
	Start, End int64
	Kind       Kind

	// Runtime names the program that sent the span.
	Runtime string
	Session string
	// TurnIDs are ids by which the runtime's own log names the turn too.
	TurnIDs   []string
	AgentName string
	// Subagent names the agent in which the span took place, if that has no span of its own.
	Subagent  string
	ModelName string
	// Cwd is the agent's working directory, and Checkout the root of the repository that holds it.
	Cwd, Checkout string
	Request       string
	Response      string
	// RequestKey is set by Redact if it changed the request, so that labels still find the run.
	RequestKey uint64
	// Failed is set on an agent's span that ended in an error.
	Failed bool
	// Unfinished is set on a model's span that asked for tools or failed, and AtTerminal on one of an interactive session.
	Unfinished, AtTerminal bool
	// TellsLoads is set on an agent's span under conventions that have a way to report a skill's load.
	TellsLoads bool
	Candidates []run.Candidate

	// Call is set on a tool's span, and Load too if the call put a skill into the context.
	Call *run.Call
	Load *run.Injection
	// Writes says that the call changes the file at its path, and Delegates that it starts a subagent.
	Writes    bool
	Delegates bool
	// Mentions are what else the span says about skills.
	Mentions []Mention
	// Tags may be shared by several spans.
	Tags *Tags
}

// Mention describes a load that a tool's span may report too. If none does and Via is set, it is a load of its own.
type Mention struct {
	run.Injection
	// Time is in Unix nanoseconds.
	Time int64
}

// Tags are what a span or its resource says about the run as a whole.
type Tags struct {
	Attributes map[string]string
	Source     run.Source
	Expected   []string
	Unwanted   []string
	Registry   run.Registry
}

// Redact removes secrets from the span's texts. Bodies keep the hashes that they had.
func (s *Span) Redact() {
	if clean := redact.Text(s.Request); clean != s.Request {
		s.Request, s.RequestKey = clean, run.RequestKey(s.Request)
	}
	s.Response, s.Cwd, s.Checkout = redact.Text(s.Response), redact.Text(s.Cwd), redact.Text(s.Checkout)
	if s.Call != nil {
		s.Call.Redact()
	}
	(&run.Selection{Candidates: s.Candidates}).Redact()
	if s.Load != nil {
		s.Load.Redact()
	}
	for i := range s.Mentions {
		s.Mentions[i].Redact()
	}
	if s.Tags != nil {
		(&run.Record{Attributes: s.Tags.Attributes}).Redact()
		s.Tags.Registry.URL = redact.Text(s.Tags.Registry.URL)
	}
}
