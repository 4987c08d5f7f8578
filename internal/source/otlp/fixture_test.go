package otlp_test

import (
	"cmp"
	"encoding/binary"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/otlp"
)

const (
	traceID = "01000000000000000000000000000000"
	body    = "# Deploy\n\nRun make check."
	offer   = "Use <available_skills>.\n<available_skills>\n<skill><name>deploy</name><description>a &amp; b</description></skill>\n" +
		"<skill>\n<name>\nnotes\n</name></skill></available_skills>"
)

var began = time.Date(2026, 10, 1, 9, 0, 0, 0, time.UTC)

type attrs = map[string]any

// span starts as many seconds after began as its id, and takes half a second.
type span struct {
	id, parent uint64
	attrs      attrs
	failed     bool
	// invoked are the attributes of a Copilot CLI event.
	invoked attrs
	// printed are the attributes of Claude Code's event with a tool's content.
	printed attrs
	// took replaces the half second.
	took time.Duration
}

func operation(name string, id, parent uint64, pairs []any) span {
	s := span{id: id, parent: parent, attrs: attrs{"gen_ai.operation.name": name}}
	for i := 0; i < len(pairs); i += 2 {
		s.attrs[pairs[i].(string)] = pairs[i+1]
	}
	return s
}

func agent(id, parent uint64, name string, pairs ...any) span {
	return operation("invoke_agent", id, parent, append(pairs, "gen_ai.agent.name", name))
}

func tool(id, parent uint64, name string, pairs ...any) span {
	return operation("execute_tool", id, parent, append(pairs, "gen_ai.tool.name", name))
}

const (
	input, arguments, result = "gen_ai.input.messages", "gen_ai.tool.call.arguments", "gen_ai.tool.call.result"
	skillName                = "gen_ai.skill.name"
)

// said is a structured list of one message.
func said(role, text string) []any {
	return []any{attrs{"role": role, "parts": []any{attrs{"type": "text", "content": text}}}}
}

func export(resource attrs, spans ...span) ptrace.Traces {
	traces := ptrace.NewTraces()
	holder := traces.ResourceSpans().AppendEmpty()
	must(holder.Resource().Attributes().FromRaw(resource))
	list := holder.ScopeSpans().AppendEmpty().Spans()
	for _, s := range spans {
		raw, start := list.AppendEmpty(), began.Add(time.Duration(s.id)*time.Second)
		raw.SetTraceID(pcommon.TraceID{1})
		raw.SetSpanID(pcommon.SpanID(binary.BigEndian.AppendUint64(nil, s.id)))
		raw.SetParentSpanID(pcommon.SpanID(binary.BigEndian.AppendUint64(nil, s.parent)))
		raw.SetStartTimestamp(pcommon.NewTimestampFromTime(start))
		raw.SetEndTimestamp(pcommon.NewTimestampFromTime(start.Add(cmp.Or(s.took, time.Second/2))))
		must(raw.Attributes().FromRaw(s.attrs))
		if s.failed {
			raw.Status().SetCode(ptrace.StatusCodeError)
		}
		if s.printed != nil {
			event := raw.Events().AppendEmpty()
			event.SetName("tool.output")
			must(event.Attributes().FromRaw(s.printed))
		}
		if s.invoked != nil {
			event := raw.Events().AppendEmpty()
			event.SetName("github.copilot.skill.invoked")
			event.SetTimestamp(raw.EndTimestamp())
			must(event.Attributes().FromRaw(s.invoked))
		}
	}
	return traces
}

func exportJSON(spans ...span) string {
	data, err := (&ptrace.JSONMarshaler{}).MarshalTraces(export(nil, spans...))
	must(err)
	return string(data)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func assemble(spans ...span) []*run.Record {
	return otlp.Assemble(otlp.Extract(export(nil, spans...)).Traces[0])
}

func onlyRun(t *testing.T, spans ...span) *run.Record {
	t.Helper()
	records := assemble(spans...)
	if len(records) != 1 {
		t.Fatalf("got %d runs, want 1", len(records))
	}
	return records[0]
}
