package otlp

import (
	"cmp"
	"encoding/binary"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Batch is what one export request holds.
type Batch struct {
	// Traces are in the order of their first spans.
	Traces []Trace
	// Rejected counts, by runtime, the spans that were left out for the reason BadSpan.
	Rejected map[string]int
}

// BadSpan is why Extract leaves a span out.
const BadSpan = "a span has no trace id, no span id or no start time"

// UnnamedRuntime stands for a sender that does not say what it is.
const UnnamedRuntime = "otlp"

const adkRuntime = "google-adk"

// Extract cuts the spans of an export request down to what run records need, and groups them by trace.
func Extract(traces ptrace.Traces) Batch {
	e := extractor{batch: Batch{Rejected: map[string]int{}}, places: map[pcommon.TraceID]int{}}
	for _, resource := range traces.ResourceSpans().All() {
		attrs := attributes{resource.Resource().Attributes()}
		e.tags, e.cwd = attrs.resourceTags(), attrs.text(workingDirectoryKey)
		for _, scope := range resource.ScopeSpans().All() {
			e.runtime = runtimeName(attrs, scope.Scope().Name())
			for _, span := range scope.Spans().All() {
				e.add(span)
			}
		}
	}
	return e.batch
}

type extractor struct {
	batch  Batch
	places map[pcommon.TraceID]int
	// runtime, cwd and tags are those of the spans being read.
	runtime, cwd string
	tags         *Tags
	// Every call of a model repeats the system prompt, so what the last one said is remembered.
	instructions string
	prompt       systemPrompt
}

func runtimeName(resource attributes, scope string) string {
	switch service := resource.text("service.name"); {
	case scope == "github.copilot":
		return "github-copilot"
	case scope == claudeScope:
		return claudeRuntime
	case scope == "gcp.vertex.agent":
		return adkRuntime
	case service == "" || strings.HasPrefix(service, "unknown_service"):
		return UnnamedRuntime
	default:
		return service
	}
}

func (e *extractor) add(raw ptrace.Span) {
	if raw.TraceID().IsEmpty() || raw.SpanID().IsEmpty() || int64(raw.StartTimestamp()) <= 0 {
		e.batch.Rejected[e.runtime]++
		return
	}
	place, ok := e.places[raw.TraceID()]
	if !ok {
		place = len(e.batch.Traces)
		e.places[raw.TraceID()] = place
		e.batch.Traces = append(e.batch.Traces, Trace{ID: raw.TraceID().String()})
	}
	trace := &e.batch.Traces[place]
	trace.Spans = append(trace.Spans, e.span(raw))
}

// remoteParentFlag is SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK. Older SDKs never set it, and only the span's kind tells.
const remoteParentFlag = 0x200

func (e *extractor) span(raw ptrace.Span) Span {
	attrs := attributes{raw.Attributes()}
	s := Span{
		ID:      spanID(raw.SpanID()),
		Parent:  spanID(raw.ParentSpanID()),
		Remote:  raw.Flags()&remoteParentFlag != 0 || raw.Kind() == ptrace.SpanKindServer || raw.Kind() == ptrace.SpanKindConsumer,
		Start:   int64(raw.StartTimestamp()),
		End:     int64(raw.EndTimestamp()),
		Kind:    kindOf(attrs),
		Runtime: e.runtime,
		Session: attrs.text("gen_ai.conversation.id", "session.id", "gcp.vertex.agent.session_id"),
	}
	if e.runtime == claudeRuntime {
		readClaudeSpan(&s, raw)
		s.Cwd, s.Tags = e.cwd, attrs.tags(e.tags, run.Registry{})
		return s
	}
	about := attrs.skill()
	switch s.Kind {
	case Tool:
		readTool(&s, raw, about)
	case Workflow, Agent, Model:
		e.readConversation(&s, attrs)
		about.Via, s.Failed = run.ViaPreload, s.Kind != Model && raw.Status().Code() == ptrace.StatusCodeError
	}
	switch {
	case s.Load != nil:
		about.Registry = run.Registry{}
	case about.Name != "":
		s.Mentions = append(s.Mentions, Mention{about, s.Start})
		about.Registry = run.Registry{}
	}
	s.Cwd = cmp.Or(s.Cwd, e.cwd)
	s.Tags = attrs.tags(e.tags, about.Registry)
	s.Mentions = append(s.Mentions, invocations(raw.Events())...)
	return s
}

func spanID(id pcommon.SpanID) uint64 { return binary.BigEndian.Uint64(id[:]) }

func kindOf(attrs attributes) Kind {
	switch attrs.text("gen_ai.operation.name") {
	case "invoke_workflow":
		return Workflow
	case "invoke_agent":
		return Agent
	case "chat", "generate_content", "text_completion":
		return Model
	case "execute_tool":
		// ADK sums up parallel calls in one more span.
		if attrs.text("gen_ai.tool.name") == "(merged tools)" {
			return ""
		}
		return Tool
	}
	switch attrs.text("openinference.span.kind") {
	case "CHAIN":
		return Workflow
	case "AGENT":
		return Agent
	case "LLM":
		return Model
	case "TOOL":
		return Tool
	}
	if _, ok := attrs.Get("gcp.vertex.agent.llm_request"); ok {
		return Model
	}
	return ""
}

func (e *extractor) readConversation(s *Span, attrs attributes) {
	s.ModelName = attrs.text("gen_ai.request.model", "gen_ai.response.model", "llm.model_name")
	if s.Kind == Agent {
		s.AgentName = attrs.text("gen_ai.agent.name", "agent.name", "gen_ai.agent.id")
		s.TellsLoads = attrs.text("gen_ai.operation.name") != ""
	}
	talk := readMessages(attrs, s.Kind)
	s.Request, s.Response = talk.request(), talk.reply()
	if instructions := attrs.text("gen_ai.system_instructions"); instructions != e.instructions {
		e.instructions, e.prompt = instructions, readSystemPrompt(partsText(instructions))
	}
	s.Candidates = union(declaredSkills(attrs), e.prompt.listed, listing(talk.system()))
	s.Cwd, s.Checkout = cmp.Or(attrs.text(workingDirectoryKey), e.prompt.cwd), e.prompt.root
	if id := attrs.text("github.copilot.interaction_id"); id != "" {
		s.TurnIDs = []string{id}
	}
}

// invocations reads the events with which Copilot CLI reports a skill's text.
func invocations(events ptrace.SpanEventSlice) []Mention {
	var mentions []Mention
	for _, event := range events.All() {
		if event.Name() != "github.copilot.skill.invoked" {
			continue
		}
		attrs := attributes{event.Attributes()}
		load := attrs.skill()
		switch trigger := attrs.text("github.copilot.skill.invocation_trigger"); {
		case strings.HasPrefix(trigger, "agent"):
			load.Via = run.ViaModel
		case strings.HasPrefix(trigger, "user"):
			load.Via = run.ViaUser
		default:
			load.Via = run.ViaPreload
		}
		if load.Name != "" {
			mentions = append(mentions, Mention{load, int64(event.Timestamp())})
		}
	}
	return mentions
}

// setBody hashes a body at once, because it is redacted before its run is built.
func setBody(load *run.Injection, body string) {
	if strings.TrimSpace(body) != "" {
		load.Body, load.BodySHA256, load.BodySeen = body, skill.CanonicalSum(body), true
	}
}

// describe adds to load what other says about the same text.
func describe(load *run.Injection, other run.Injection) {
	if !load.BodySeen && (other.BodySeen || load.BodySHA256 == "") {
		load.Body, load.BodySHA256, load.BodySeen = other.Body, other.BodySHA256, other.BodySeen
	}
	load.Version, load.Dir = cmp.Or(load.Version, other.Version), cmp.Or(load.Dir, other.Dir)
	load.Registry = cmp.Or(load.Registry, other.Registry)
}
