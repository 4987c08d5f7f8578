package web_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// sentSpan has the span with the id 1 as its parent, unless it is that span. Its attrs are pairs of key and value.
type sentSpan struct {
	trace, id uint64
	attrs     []string
}

func otlpTraceID(trace uint64) string { return fmt.Sprintf("%032x", trace) }

func agentSpan(trace uint64, more ...string) sentSpan {
	return sentSpan{trace, 1, append(more, "gen_ai.operation.name", "invoke_agent",
		"gen_ai.input.messages", `[{"role":"user","parts":[{"type":"text","content":"ship to Zanzibar with password=hunter2hunter2"}]}]`)}
}

func loadSpan(trace, id uint64) sentSpan {
	return sentSpan{trace, id, []string{"gen_ai.operation.name", "execute_tool", "gen_ai.tool.name", "load_skill", "gen_ai.skill.name", "ship"}}
}

func commandSpan(trace, id uint64, command string, more ...string) sentSpan {
	return sentSpan{trace, id, append(more, "gen_ai.operation.name", "execute_tool", "gen_ai.tool.name", "bash", "process.exit.code", "0",
		"gen_ai.tool.call.arguments", fmt.Sprintf(`{"command":%q}`, command), "gen_ai.tool.call.result", "done in Zanzibar")}
}

func otlpExport(spans ...sentSpan) ptrace.Traces {
	traces := ptrace.NewTraces()
	list := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans()
	for _, s := range spans {
		raw := list.AppendEmpty()
		raw.SetTraceID(pcommon.TraceID(binary.BigEndian.AppendUint64(make([]byte, 8), s.trace)))
		raw.SetSpanID(pcommon.SpanID(binary.BigEndian.AppendUint64(nil, s.id)))
		if s.id != 1 {
			raw.SetParentSpanID(pcommon.SpanID{7: 1})
		}
		raw.SetStartTimestamp(pcommon.NewTimestampFromTime(time.Unix(1718289667+int64(s.trace*100+s.id), 0)))
		for i := 0; i < len(s.attrs); i += 2 {
			raw.Attributes().PutStr(s.attrs[i], s.attrs[i+1])
		}
	}
	return traces
}

func otlpJSON(spans ...sentSpan) []byte {
	body, _ := (&ptrace.JSONMarshaler{}).MarshalTraces(otlpExport(spans...))
	return body
}

func otlpProtobuf(spans ...sentSpan) []byte {
	body, _ := (&ptrace.ProtoMarshaler{}).MarshalTraces(otlpExport(spans...))
	return body
}

func postSpans(t *testing.T, s *apptest.Server, spans ...sentSpan) {
	t.Helper()
	if reply := s.Do(http.MethodPost, "/v1/traces", otlpJSON(spans...)); reply.Status != http.StatusOK || reply.Body != "{}" {
		t.Errorf("POST /v1/traces: %d %s", reply.Status, reply.Body)
	}
}

func TestTheGoSDKExportsToTheServer(t *testing.T) {
	for _, way := range []string{"HTTP", "gRPC to the same port", "gRPC to its own port"} {
		t.Run(way, func(t *testing.T) {
			s := apptest.New(t, withTokens, withGRPCPort)
			t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", s.URL)
			t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Bearer%20"+s.Config.Access.IngestToken)
			t.Setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
			exporter := otlptracegrpc.NewUnstarted()
			switch way {
			case "HTTP":
				exporter = otlptracehttp.NewUnstarted()
			case "gRPC to its own port":
				t.Setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "none")
				exporter = otlptracegrpc.NewUnstarted(otlptracegrpc.WithEndpoint(s.GRPCAddress))
			}
			followTheRecipe(t, s, exporter)
		})
	}
}

// followTheRecipe sends the spans of the recipe in docs/otlp.md.
func followTheRecipe(t *testing.T, s *apptest.Server, exporter *otlptrace.Exporter) {
	s.PutRules("ship", preflightRules)
	if err := exporter.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter))
	start := func(ctx context.Context, operation string, attrs ...attribute.KeyValue) (context.Context, trace.Span) {
		return provider.Tracer("agent").Start(ctx, operation, trace.WithAttributes(append(attrs, attribute.String("gen_ai.operation.name", operation))...))
	}

	ctx, agent := start(t.Context(), "invoke_agent",
		attribute.String("gen_ai.input.messages", `[{"role":"user","parts":[{"type":"text","content":"ship it"}]}]`),
		attribute.String("gen_ai.skill.definitions", `[{"name":"ship","description":"Ship a release"}]`))
	_, load := start(ctx, "execute_tool", attribute.String("gen_ai.tool.name", "load_skill"),
		attribute.String("gen_ai.skill.name", "ship"), attribute.String("gen_ai.tool.call.result", "Run make preflight."))
	load.End()
	for _, command := range []string{"make preflight", "./deploy.sh prod"} {
		_, call := start(ctx, "execute_tool", attribute.String("gen_ai.tool.name", "bash"),
			attribute.String("gen_ai.tool.call.arguments", fmt.Sprintf(`{"command":%q}`, command)), attribute.Int("process.exit.code", 2))
		call.End()
	}
	agent.End()
	if err := provider.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}

	id := agent.SpanContext().TraceID().String()
	wantStored(t, s, 1, id+" ship ran_and_failed carried_on")
	c, _, err := s.Store.RunInput(t.Context(), id)
	if err != nil || c.Run.Request != "ship it" || len(c.Run.Selection.Candidates) != 1 || !c.Run.Injected[0].BodySeen {
		t.Errorf("got %+v, %v", c.Run, err)
	}
}

func TestSpansInAnyOrderSideBySideAndAcrossARestartGiveOneWholeRun(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("ship", preflightRules)
	// Until the root names the session, the run lies in another thread.
	spans := []sentSpan{agentSpan(1, "gen_ai.conversation.id", "c"), loadSpan(1, 2), commandSpan(1, 3, "ls"), commandSpan(1, 5, "./deploy.sh prod")}
	spans = append(spans, spans...)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(spans), func(i, j int) { spans[i], spans[j] = spans[j], spans[i] })
	postSpans(t, s, commandSpan(1, 6, "ls"))
	var senders sync.WaitGroup
	for _, span := range spans {
		senders.Go(func() { postSpans(t, s, span) })
	}
	senders.Wait()
	wantStored(t, s, 1, otlpTraceID(1)+" ship loaded_disregarded skipped")

	s.Restart()
	postSpans(t, s, commandSpan(1, 4, "make preflight"))
	wantStored(t, s, 1, otlpTraceID(1)+" ship followed")
	if c, _, err := s.Store.RunInput(t.Context(), otlpTraceID(1)); err != nil || len(c.Run.Calls) != 5 {
		t.Errorf("got %+v, %v, want 5 calls", c.Run, err)
	}

	// The next turn loads nothing, and still has the skill.
	postSpans(t, s, agentSpan(2, "gen_ai.conversation.id", "c"), commandSpan(2, 2, "./deploy.sh prod"))
	wantStored(t, s, 2, otlpTraceID(1)+" ship followed", otlpTraceID(2)+" ship followed")
}

func TestOTLPAnswers(t *testing.T) {
	s := apptest.New(t)
	const asJSON, asProtobuf = "application/json", "application/x-protobuf"
	good, noID := loadSpan(1, 2), loadSpan(1, 0)
	const badSpan = "a span has no trace id, no span id or no start time"
	for _, c := range []struct {
		path, contentType string
		body              []byte
		status            int
		want              string
	}{
		{"traces", asProtobuf, otlpProtobuf(good), 200, ""},
		{"traces", asProtobuf, nil, 200, ""},
		{"traces", asJSON + "; charset=utf-8", []byte("{}"), 200, "{}"},
		{"traces", asJSON, otlpJSON(good, noID), 200, `{"partialSuccess":{"rejectedSpans":"1","errorMessage":"` + badSpan + `"}}`},
		{"traces", asProtobuf, otlpProtobuf(good, noID), 200, "\x0a\x37\x12\x33" + badSpan + "\x08\x01"},
		{"traces", asJSON, otlpJSON(agentSpan(2, "skilltriage.source", "test"), loadSpan(2, 2)), 200,
			`{"partialSuccess":{"rejectedSpans":"2","errorMessage":"source: want \"production\" or \"eval\", got \"test\""}}`},
		{"traces", asJSON, otlpJSON(sentSpan{3, 1, nil}), 200,
			`{"partialSuccess":{"errorMessage":"a trace has no invoke_agent or execute_tool span (attribute gen_ai.operation.name)"}}`},
		{"traces", asJSON, []byte("{}{}"), 400, `{"message":"not a single, whole JSON document"}`},
		{"traces", asProtobuf, []byte("\x0a\x05"), 400, "\x12\x3anot a usable OTLP trace export in protobuf: unexpected EOF"},
		{"traces", "text/plain", nil, 415, `{"message":"OTLP/HTTP has the Content-Type application/x-protobuf or application/json."}`},
		{"metrics", asJSON, []byte(`{"resourceMetrics":[]}`), 200, "{}"},
		{"logs", asProtobuf, nil, 200, ""},
	} {
		reply := s.Do(http.MethodPost, "/v1/"+c.path, c.body, "Content-Type", c.contentType)
		if reply.Status != c.status || reply.Body != c.want || (reply.Header.Get("Content-Type") == asProtobuf) != (c.contentType == asProtobuf) {
			t.Errorf("%s %q: got %d %q as %s, want %d %q", c.path, c.body, reply.Status, reply.Body, reply.Header.Get("Content-Type"), c.status, c.want)
		}
	}
	wantStored(t, s, 1, otlpTraceID(1)+" ship unchecked")
}

func TestASenderIsToldToRepeatWhatWasNotStored(t *testing.T) {
	s := apptest.New(t)
	wantRefused := func(why string, trace uint64) {
		t.Helper()
		if reply := s.Do(http.MethodPost, "/v1/traces", otlpJSON(loadSpan(trace, 2))); reply.Status != 503 || reply.Header.Get("Retry-After") == "" {
			t.Errorf("%s: got %d %v", why, reply.Status, reply.Header)
		}
	}
	allow := refuseInserts(t, s, "spans")
	wantRefused("without spans", 1)
	allow()
	postSpans(t, s, loadSpan(1, 2), agentSpan(1))
	s.Settle()

	// Spans that are on disk are never sent again, but no more are taken while their runs cannot be stored.
	allow = refuseInserts(t, s, "runs")
	postSpans(t, s, loadSpan(2, 2), agentSpan(2))
	if err := s.Writer.Traces.Flush(t.Context()); err == nil {
		t.Error("runs were stored in a table that refuses them")
	}
	wantRefused("without runs", 3)
	allow()
	wantStored(t, s, 2, otlpTraceID(1)+" ship unchecked", otlpTraceID(2)+" ship unchecked")
}

func TestSpansThatLandedDespiteAnErrorGetTheirRun(t *testing.T) {
	s := apptest.New(t)
	// A view is fed after its table, so one that fails leaves the rows stored.
	const failing = `CREATE MATERIALIZED VIEW failing TO assembled AS SELECT throwIf(seq > 0) AS seq FROM spans`
	if err := s.DB.Exec(t.Context(), failing, nil); err != nil {
		t.Fatal(err)
	}
	if reply := s.Do(http.MethodPost, "/v1/traces", otlpJSON(agentSpan(1), loadSpan(1, 2))); reply.Status != http.StatusServiceUnavailable {
		t.Fatalf("got %d %s", reply.Status, reply.Body)
	}
	wantStored(t, s, 1, otlpTraceID(1)+" ship unchecked")
}

func TestStagedSpansAreRedactedAndGoWithTheirText(t *testing.T) {
	s := apptest.New(t)
	s.Must(http.MethodPost, "/api/v1/labels", `{"skill":"ship","request":"ship to Zanzibar with password=hunter2hunter2","wanted":true}`)
	send := func(trace uint64) { postSpans(t, s, agentSpan(trace), commandSpan(trace, 2, "ls")) }
	wantNowhere := func(text, when string) {
		t.Helper()
		if tables := tablesHolding(t, s, text); tables != "" {
			t.Errorf("%s, %s is in %s", when, text, tables)
		}
	}
	send(1)
	wantNowhere("hunter2", "on arrival")
	s.Must(http.MethodDelete, "/api/v1/runs/"+otlpTraceID(1), nil)
	send(1)
	wantNowhere("Zanzibar", "after deletion")

	send(2)
	s.Advance(31 * oneDay)
	send(2)
	wantNowhere("Zanzibar", "after expiry")
	wantStored(t, s, 1, otlpTraceID(2)+" ship never_loaded not_selected")
}

func TestATraceIsNotRebuiltAfterALaterTurnWasDeleted(t *testing.T) {
	s := apptest.New(t)
	ask := func(id uint64, request string) sentSpan {
		return sentSpan{1, id, []string{"gen_ai.operation.name", "invoke_agent",
			"gen_ai.input.messages", `[{"role":"user","parts":[{"type":"text","content":"` + request + `"}]}]`}}
	}
	postSpans(t, s, sentSpan{1, 1, nil}, ask(2, "hello"), ask(3, "ship to Zanzibar"))
	s.Must(http.MethodDelete, "/api/v1/runs/"+otlpTraceID(1)+"-2", nil)
	postSpans(t, s, ask(3, "ship to Zanzibar"))
	wantStored(t, s, 1)
	if tables := tablesHolding(t, s, "Zanzibar"); tables != "" {
		t.Errorf("the deleted turn is in %s", tables)
	}
}

func TestSamplingDecidesOnATraceWhoseRootIsElsewhere(t *testing.T) {
	s := apptest.New(t, func(c *app.Config) { c.Sample = 0.999 })
	for i, enter := range []func(ptrace.Span){
		func(ptrace.Span) {},
		func(span ptrace.Span) { span.SetFlags(0x300) },
		func(span ptrace.Span) { span.SetKind(ptrace.SpanKindServer) },
	} {
		export := otlpExport(agentSpan(uint64(i+1)), loadSpan(uint64(i+1), 2))
		agent := export.ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0)
		agent.SetParentSpanID(pcommon.SpanID{9})
		enter(agent)
		body, _ := (&ptrace.JSONMarshaler{}).MarshalTraces(export)
		s.Must(http.MethodPost, "/v1/traces", body)
	}
	wantStored(t, s, 2, otlpTraceID(2)+" ship unchecked", otlpTraceID(3)+" ship unchecked")
}

func TestSamplingKeepsASessionsSpansWholeOrNotAtAll(t *testing.T) {
	s := apptest.New(t, func(c *app.Config) { c.Sample = 0.5 })
	const traces = 20
	var early, named, late []sentSpan
	for trace := uint64(1); trace <= traces; trace++ {
		early, late = append(early, commandSpan(trace, 2, "ls")), append(late, agentSpan(trace))
		named = append(named, commandSpan(trace, 3, "ls", "gen_ai.conversation.id", fmt.Sprint("session ", trace)))
	}
	for _, spans := range [][]sentSpan{early, named, late} {
		postSpans(t, s, spans...)
	}
	s.Settle()
	column := func(sql string) []string {
		values, err := clickhouse.Column[string](t.Context(), s.DB, sql, nil)
		if err != nil {
			t.Fatal(err)
		}
		return values
	}
	kept := column(`SELECT run_id FROM run_index FINAL ORDER BY run_id`)
	whole := column(`SELECT run_id FROM run_index FINAL WHERE call_count = 2 ORDER BY run_id`)
	staged := column(`SELECT DISTINCT trace_id FROM spans ORDER BY trace_id`)
	if len(kept) == 0 || len(kept) == traces || !cmp.Equal(kept, whole) || !cmp.Equal(kept, staged) {
		t.Errorf("kept %v\nwhole %v\nstaged %v", kept, whole, staged)
	}
}

// BenchmarkOTLP is one client that sends 25 runs of 31 calls a request.
func BenchmarkOTLP(b *testing.B) {
	const runs, calls = 25, 31
	s := apptest.New(b)
	s.PutRules("ship", preflightRules)
	for trace := uint64(0); b.Loop(); {
		b.StopTimer()
		var spans []sentSpan
		for range runs {
			trace++
			spans = append(spans, agentSpan(trace), loadSpan(trace, 2))
			for call := range uint64(calls - 1) {
				spans = append(spans, commandSpan(trace, 3+call, fmt.Sprint("go test ./", strings.Repeat("pkg/", int(call%4)), trace)))
			}
		}
		body := otlpProtobuf(spans...)
		b.StartTimer()
		s.Must(http.MethodPost, "/v1/traces", body, "Content-Type", "application/x-protobuf")
	}
	b.ReportMetric(float64(b.N*runs)/b.Elapsed().Seconds(), "runs/s")
}
