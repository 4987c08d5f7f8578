package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/demo"
)

const (
	runsPerExport = 25
	// Each server first gets warmUpExports that are not timed, and then as many as take it some seconds.
	warmUpExports = 4
	ourExports    = 400
	mlflowExports = 12
)

func (b *bench) otlp(ctx context.Context) error {
	const work = "OTLP ingest, one client"
	exports, err := b.exports(ourExports)
	if err != nil {
		return err
	}
	before, err := b.server.countRuns(ctx)
	if err != nil {
		return err
	}
	ours, err := b.server.export(ctx, exports, func() error { return b.server.expectRuns(ctx, before+len(exports)*runsPerExport) })
	switch {
	case err != nil:
		return err
	case b.MLflow == "":
		b.table.addAlone(work, rate(ours), noMLflow)
	default:
		b.table.add(work, rate(ours), "MLflow: "+rate(b.base.mlflowRate), ours/b.base.mlflowRate, atLeast(100))
	}
	return nil
}

// export sends the requests one after another, and returns the runs a second after the warm-up.
// The time runs until stored has seen every run.
func (p *process) export(ctx context.Context, exports [][]byte, stored func() error) (float64, error) {
	header := http.Header{"Content-Type": {"application/x-protobuf"}, "X-Mlflow-Experiment-Id": {"0"}}
	var start time.Time
	for i, body := range exports {
		if i == warmUpExports {
			start = time.Now()
		}
		if _, err := p.request(ctx, http.MethodPost, "/v1/traces", header, bytes.NewReader(body)); err != nil {
			return 0, err
		}
	}
	err := stored()
	return perSecond((len(exports)-warmUpExports)*runsPerExport, time.Since(start)), err
}

// exports turns the year's latest runs into the warm-up requests and up to n more. Each run is a new trace.
func (b *bench) exports(n int) ([][]byte, error) {
	var runs []run.Record
	want := min(warmUpExports+n, b.Runs/runsPerExport) * runsPerExport
	for day := demo.YearDays - 1; len(runs) < want; day-- {
		runs = append(b.year.Day(day), runs...)
	}
	var exports [][]byte
	for batch := range slices.Chunk(runs[len(runs)-want:], runsPerExport) {
		traces := ptrace.NewTraces()
		resource := traces.ResourceSpans().AppendEmpty()
		resource.Resource().Attributes().PutStr("service.name", "bench")
		spans := resource.ScopeSpans().AppendEmpty().Spans()
		for i := range batch {
			appendTrace(spans, &batch[i])
		}
		body, err := new(ptrace.ProtoMarshaler).MarshalTraces(traces)
		if err != nil {
			return nil, err
		}
		exports = append(exports, body)
	}
	return exports, nil
}

// appendTrace writes a run in the GenAI conventions: a span for the agent, and one for each load and each call.
func appendTrace(spans ptrace.SpanSlice, r *run.Record) {
	id, at, count := sha256.Sum256([]byte(r.ID)), r.Time, uint64(0)
	var root pcommon.SpanID
	add := func(operation, subject string, ms int) ptrace.Span {
		span := spans.AppendEmpty()
		count++
		span.SetName(operation + " " + subject)
		span.SetTraceID(pcommon.TraceID(id[:16]))
		span.SetSpanID(pcommon.SpanID(binary.BigEndian.AppendUint64(nil, binary.BigEndian.Uint64(id[16:])+count)))
		span.SetParentSpanID(root)
		span.SetStartTimestamp(pcommon.NewTimestampFromTime(at))
		at = at.Add(time.Duration(ms) * time.Millisecond)
		span.SetEndTimestamp(pcommon.NewTimestampFromTime(at))
		span.Attributes().PutStr("gen_ai.operation.name", operation)
		return span
	}
	agent := add("invoke_agent", r.Attributes["runtime"], 1)
	describeAgent(agent.Attributes(), r)
	root = agent.SpanID()
	for _, in := range r.Injected {
		attributes := add("execute_tool", "load_skill", 10).Attributes()
		attributes.PutStr("gen_ai.tool.name", "load_skill")
		attributes.PutStr("gen_ai.skill.name", in.Name)
		attributes.PutStr("gen_ai.skill.version", in.Version)
	}
	for _, call := range r.Calls {
		if call.Skill == "" {
			describeCall(add("execute_tool", call.Name, *call.MS).Attributes(), call)
		}
	}
	agent.SetEndTimestamp(pcommon.NewTimestampFromTime(at))
}

func describeAgent(attributes pcommon.Map, r *run.Record) {
	message := func(role, text string) string {
		return `[{"role":"` + role + `","parts":[{"type":"text","content":` + quote(text) + `}]}]`
	}
	attributes.PutStr("gen_ai.request.model", r.Attributes["model"])
	attributes.PutStr("gen_ai.input.messages", message("user", r.Request))
	attributes.PutStr("gen_ai.output.messages", message("assistant", *r.Response))
}

func describeCall(attributes pcommon.Map, call run.Call) {
	arguments := `{"command":` + quote(call.Command) + `}`
	if call.Path != "" {
		arguments = `{"path":` + quote(call.Path) + `}`
	}
	attributes.PutStr("gen_ai.tool.name", call.Name)
	attributes.PutStr("gen_ai.tool.call.arguments", arguments)
	if call.Exit != nil {
		attributes.PutInt("process.exit.code", int64(*call.Exit))
	}
	if call.Output != "" {
		attributes.PutStr("gen_ai.tool.call.result", call.Output)
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
