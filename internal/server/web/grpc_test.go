package web_test

import (
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"go.opentelemetry.io/collector/pdata/pmetric/pmetricotlp"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/chtest"
)

func withGRPCPort(c *app.Config) { c.GRPCListen = "127.0.0.1:0" }

func dialGRPC(t *testing.T, address string, options ...grpc.DialOption) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient(strings.TrimPrefix(address, "http://"), append(options, grpc.WithTransportCredentials(insecure.NewCredentials()))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

// exportGRPC sends traces with headers, which are pairs of name and value.
func exportGRPC(t *testing.T, conn *grpc.ClientConn, traces ptrace.Traces, headers ...string) (ptraceotlp.ExportResponse, error) {
	return ptraceotlp.NewGRPCClient(conn).Export(metadata.AppendToOutgoingContext(t.Context(), headers...), ptraceotlp.NewExportRequestFromTraces(traces))
}

func wantCode(t *testing.T, name string, err error, code codes.Code, words string) {
	t.Helper()
	if got := status.Convert(err); got.Code() != code || !strings.Contains(got.Message(), words) {
		t.Errorf("%s: got %v, want %v with %q", name, err, code, words)
	}
}

func TestGRPCTakesTheSameTokens(t *testing.T) {
	s := apptest.New(t, withTokens, withGRPCPort)
	for _, address := range []string{s.URL, s.GRPCAddress} {
		conn := dialGRPC(t, address, grpc.WithUserAgent("shipper/1"))
		for credential, want := range map[string]codes.Code{
			"": codes.Unauthenticated, "Bearer wrong": codes.Unauthenticated, s.Config.Access.Token: codes.Unauthenticated,
			"Bearer " + s.Config.Access.ReadToken: codes.PermissionDenied,
			"Bearer " + s.Config.Access.Token:     codes.OK, "bearer " + s.Config.Access.IngestToken: codes.OK,
			"Bearer%20" + s.Config.Access.IngestToken: codes.OK, "Bearer%20wrong": codes.Unauthenticated,
		} {
			_, err := exportGRPC(t, conn, otlpExport(agentSpan(1+uint64(want))), "authorization", credential)
			wantCode(t, credential, err, want, "")
		}
		_, err := plogotlp.NewGRPCClient(conn).Export(t.Context(), plogotlp.NewExportRequest())
		wantCode(t, "logs", err, codes.Unauthenticated, "token")
	}
	wantStored(t, s, 1)
	wantWords(t, s.Get("/sources"), "gRPC TraceService/Export", "shipper/1")
}

func TestGRPCAnswers(t *testing.T) {
	s := apptest.New(t)
	conn := dialGRPC(t, s.URL)
	reply, err := exportGRPC(t, conn, otlpExport(loadSpan(1, 2), loadSpan(1, 0)))
	if err != nil || reply.PartialSuccess().RejectedSpans() != 1 || !strings.Contains(reply.PartialSuccess().ErrorMessage(), "no span id") {
		t.Errorf("a span with no id: got %v, %v", reply, err)
	}
	_, err = plogotlp.NewGRPCClient(conn).Export(t.Context(), plogotlp.NewExportRequest())
	wantCode(t, "logs", err, codes.OK, "")
	_, err = pmetricotlp.NewGRPCClient(conn).Export(t.Context(), pmetricotlp.NewExportRequest())
	wantCode(t, "metrics", err, codes.OK, "")

	withValue := func(trace uint64, fill func(pcommon.Value)) ptrace.Traces {
		traces := otlpExport(agentSpan(trace))
		fill(traces.ResourceSpans().At(0).Resource().Attributes().PutEmpty("extra"))
		return traces
	}
	_, err = exportGRPC(t, conn, withValue(2, func(v pcommon.Value) { v.SetStr(strings.Repeat("a", 8<<20)) }))
	wantCode(t, "over gRPC's own limit", err, codes.OK, "")
	zipping := dialGRPC(t, s.URL, grpc.WithDefaultCallOptions(grpc.UseCompressor("gzip")))
	_, err = exportGRPC(t, zipping, withValue(3, func(v pcommon.Value) { v.SetStr(strings.Repeat("a", 64<<20)) }))
	wantCode(t, "too large after decompression", err, codes.ResourceExhausted, "67108864")
	_, err = exportGRPC(t, conn, withValue(3, func(v pcommon.Value) {
		for range 100 {
			v = v.SetEmptySlice().AppendEmpty()
		}
	}))
	wantCode(t, "nested too deep", err, codes.InvalidArgument, "nested")
	_, err = exportGRPC(t, dialGRPC(t, s.URL, grpc.WithAuthority("triage.example.com")), otlpExport(agentSpan(3)))
	wantCode(t, "another name", err, codes.PermissionDenied, "only as localhost")

	allow := refuseInserts(t, s, "spans")
	_, err = exportGRPC(t, conn, otlpExport(agentSpan(3)))
	wantCode(t, "spans that were not stored", err, codes.Unavailable, "")
	allow()
	wantStored(t, s, 2, otlpTraceID(1)+" ship unchecked")
	wantWords(t, s.Get("/metrics"), `method="gRPC",route="TraceService/Export",status="14"`)

	// An SDK keeps its connection open, which must not hold up a stop.
	s.Restart()
}

func TestAChosenGRPCAddressMustBeFreeAndSafe(t *testing.T) {
	s := apptest.New(t, withGRPCPort)
	for address, want := range map[string]string{s.GRPCAddress: "--grpc-listen: listen tcp", "0.0.0.0:0": "without sign-in", "4317": "--grpc-listen"} {
		config := s.Config
		config.GRPCListen, config.ClickHouse = address, chtest.DSN(t)
		_, err := app.Start(t.Context(), config, slog.New(slog.DiscardHandler), io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}

func TestTheServerStartsThoughTheUsualGRPCPortIsTaken(t *testing.T) {
	defaults, _ := app.Defaults()
	// If this fails, something else has the port, which serves as well.
	collector, err := net.Listen("tcp", defaults.GRPCListen)
	if err == nil {
		defer collector.Close()
	}
	s := apptest.New(t, func(c *app.Config) { c.GRPCListen = defaults.GRPCListen })
	_, err = exportGRPC(t, dialGRPC(t, s.URL), otlpExport(agentSpan(1)))
	wantCode(t, "the server's own port", err, codes.OK, "")
	wantStored(t, s, 1)
}
