package otlp_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/skilltriage/skilltriage/internal/source/otlp"
)

func exportProtobuf(spans ...span) []byte {
	data, err := (&ptrace.ProtoMarshaler{}).MarshalTraces(export(nil, spans...))
	must(err)
	return data
}

func TestBothEncodingsGiveTheSameSpans(t *testing.T) {
	spans := []span{agent(1, 0, "main", input, said("user", "go")), tool(2, 1, "bash", "process.exit.code", 2)}
	fromProtobuf, err := otlp.DecodeProtobuf(exportProtobuf(spans...))
	must(err)
	fromJSON, err := otlp.DecodeJSON([]byte(exportJSON(spans...)))
	must(err)
	if diff := cmp.Diff(fromProtobuf, fromJSON); diff != "" || len(fromJSON.Traces[0].Spans) != 2 {
		t.Errorf("got %+v\n%s", fromJSON, diff)
	}
}

func TestARequestPastALimitIsRefusedBeforeItIsDecoded(t *testing.T) {
	var nested any
	for range 100 {
		nested = []any{nested}
	}
	deep := agent(1, 0, "main", input, nested)
	const many = 2_000_001
	emptySpans := protowire.AppendBytes([]byte{0x0a}, protowire.AppendBytes([]byte{0x12}, bytes.Repeat([]byte{0x12, 0}, many)))
	for _, c := range []struct {
		decode func([]byte) (otlp.Batch, error)
		body   []byte
		want   string
	}{
		{otlp.DecodeProtobuf, exportProtobuf(deep), "nested"},
		{otlp.DecodeJSON, []byte(exportJSON(deep)), "nested"},
		{otlp.DecodeProtobuf, emptySpans, "smaller batches"},
		{otlp.DecodeJSON, []byte(`{"resourceSpans":[` + strings.Repeat("{},", many) + "{}]}"), "smaller batches"},
	} {
		if _, err := c.decode(c.body); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %v, want %q", c.body, err, c.want)
		}
	}
}

func FuzzProtobuf(f *testing.F) {
	f.Add(exportProtobuf(agent(1, 0, "main", input, said("user", "go")), tool(2, 1, "skill", skillName, "deploy")))
	f.Fuzz(func(t *testing.T, data []byte) {
		batch, _ := otlp.DecodeProtobuf(data)
		for _, trace := range batch.Traces {
			for _, r := range otlp.Assemble(trace) {
				if !strings.HasPrefix(r.ID, trace.ID) || r.Revision < 1 {
					t.Errorf("trace %s gave the run %s at revision %d", trace.ID, r.ID, r.Revision)
				}
			}
		}
	})
}
