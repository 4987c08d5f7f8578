// Package otlp makes run records from OpenTelemetry traces. Extract cuts spans down to what a record needs, and
// Assemble builds a trace's runs from whichever of its spans have arrived.
package otlp

import (
	"github.com/skilltriage/skilltriage/internal/redact"
	"github.com/skilltriage/skilltriage/internal/run"
)

// Kind is the part that a span plays in a run.
type Kind string

// The kinds. A span of any other kind only links its children to their ancestors.
const (
	Workflow Kind = "workflow"
	Agent    Kind = "agent"
	Model    Kind = "model"
	Tool     Kind = "tool"
)

// Trace is some or all of the spans that share a trace id.
type Trace struct {
	// ID is lower-case hex.
	ID    string
	Spans []Span
}

// Span is what a run record needs of one span. It is stored as JSON until the trace expires.
type Span struct {
	ID uint64 `json:"id"`
	// Parent is zero for a root.
	Parent uint64 `json:"parent,omitzero"`
	// Remote says that the parent is in another process, which may send its spans elsewhere.
	Remote bool `json:"remote,omitzero"`
	// Start is in Unix nanoseconds.
	Start int64 `json:"start,omitzero"`
	Kind  Kind  `json:"kind,omitzero"`

	// Runtime names the program that sent the span.
	Runtime   string `json:"runtime,omitzero"`
	Session   string `json:"session,omitzero"`
	AgentName string `json:"agent,omitzero"`
	ModelName string `json:"model,omitzero"`
	Request   string `json:"request,omitzero"`
	Response  string `json:"response,omitzero"`
	// RequestKey is set by Redact if it changed the request, so that labels still find the run.
	RequestKey uint64 `json:"request_key,omitzero"`
	// Failed is set on an agent's span that ended in an error.
	Failed bool `json:"failed,omitzero"`
	// TellsLoads is set on an agent's span under conventions that have a way to report a skill's load.
	TellsLoads bool            `json:"tells_loads,omitzero"`
	Candidates []run.Candidate `json:"candidates,omitzero"`

	// Call is set on a tool's span, and Load too if the call put a skill into the context.
	Call *run.Call      `json:"call,omitzero"`
	Load *run.Injection `json:"load,omitzero"`
	// Writes says that the call changes the file at its path, and Delegates that it starts a subagent.
	Writes    bool `json:"writes,omitzero"`
	Delegates bool `json:"delegates,omitzero"`
	// Mentions are what else the span says about skills.
	Mentions []Mention `json:"mentions,omitzero"`
	// Tags may be shared by several spans.
	Tags *Tags `json:"tags,omitzero"`
}

// Mention describes a load that a tool's span may report too. If none does and Via is set, it is a load of its own.
type Mention struct {
	run.Injection
	// Time is in Unix nanoseconds.
	Time int64 `json:"time"`
}

// Tags are what a span or its resource says about the run as a whole.
type Tags struct {
	Attributes map[string]string `json:"attributes,omitzero"`
	Source     run.Source        `json:"source,omitzero"`
	Expected   []string          `json:"expected,omitzero"`
	Unwanted   []string          `json:"unwanted,omitzero"`
	Registry   run.Registry      `json:"registry,omitzero"`
}

// Redact removes secrets from the span's texts. Bodies keep the hashes that they had.
func (s *Span) Redact() {
	if clean := redact.Text(s.Request); clean != s.Request {
		s.Request, s.RequestKey = clean, run.RequestKey(s.Request)
	}
	s.Response = redact.Text(s.Response)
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
