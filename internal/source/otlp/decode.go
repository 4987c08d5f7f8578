package otlp

import (
	"errors"
	"fmt"
	"regexp"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

// base64ID finds an id written as protobuf's own JSON mapping has it, which OTLP departs from.
var base64ID = regexp.MustCompile(`"(?:trace|span)(?:Id|_id)"\s*:\s*"[\w+/-]+=`)

// DecodeProtobuf reads an export request in the binary encoding.
func DecodeProtobuf(data []byte) (Batch, error) {
	if err := new(gauge).protobuf(data, exportRequest, 0); err != nil {
		return Batch{}, fmt.Errorf("not a usable OTLP trace export in protobuf: %w", err)
	}
	traces, err := (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces(data)
	if err != nil {
		return Batch{}, fmt.Errorf("not an OTLP trace export in protobuf: %w", err)
	}
	return Extract(traces), nil
}

// DecodeJSON reads an export request in the JSON encoding. Its errors never quote the input, which may hold secrets.
func DecodeJSON(data []byte) (Batch, error) {
	if err := new(gauge).json(data); err != nil {
		return Batch{}, err
	}
	traces, err := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces(data)
	switch {
	case err != nil && base64ID.Match(data):
		return Batch{}, errors.New("trace and span ids are in base64, and OTLP JSON has them in hex")
	case err != nil:
		return Batch{}, errors.New("not an OTLP trace export: a field has the wrong type, or an id is not hex of the right length")
	case tempoStart.Match(data):
		return Batch{}, errors.New(`a Tempo export: OTLP JSON has "resourceSpans" and hex ids where this has "batches" and base64`)
	}
	return Extract(traces), nil
}
