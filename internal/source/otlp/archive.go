package otlp

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// archive keeps the spans of the files that have been read, by trace, since a collector starts a new file in the
// middle of one. Few traces are ever asked for again, so they are kept compressed.
type archive map[string][]byte

// complete returns a trace with the spans that earlier files had of it, and keeps them all for later files.
func (a archive) complete(trace Trace) (Trace, error) {
	if packed := a[trace.ID]; packed != nil {
		earlier, err := unpack(packed)
		if err != nil {
			return trace, fmt.Errorf("recall trace %s: %w", trace.ID, err)
		}
		given := make(map[uint64]bool, len(trace.Spans))
		for _, span := range trace.Spans {
			given[span.ID] = true
		}
		trace.Spans = append(slices.DeleteFunc(earlier, func(span Span) bool { return given[span.ID] }), trace.Spans...)
	}
	text, err := json.Marshal(trace.Spans)
	if err != nil {
		return trace, fmt.Errorf("keep trace %s: %w", trace.ID, err)
	}
	a[trace.ID] = slices.Clone(zstd.EncodeTo(nil, text))
	return trace, nil
}

func unpack(packed []byte) (spans []Span, err error) {
	text, err := zstd.DecodeTo(nil, packed)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &spans)
	return spans, err
}
