package store

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// spanFormat numbers the form of the column spans.spans. Format 1, of schema 8, is the bare list.
const spanFormat = 2

// Span is a span as it is stored until its trace expires: what a run record needs of it, with parts in the record's own
// JSON. Fields may be added, but none may change its name or meaning. Times are in Unix nanoseconds.
type Span struct {
	ID     uint64 `json:"id"`
	Parent uint64 `json:"parent,omitzero"`
	Remote bool   `json:"remote,omitzero"`
	Start  int64  `json:"start,omitzero"`
	End    int64  `json:"end,omitzero"`
	// Kind is "workflow", "agent", "model", "tool", "outcome" or empty.
	Kind string `json:"kind,omitzero"`

	Runtime    string   `json:"runtime,omitzero"`
	Session    string   `json:"session,omitzero"`
	TurnIDs    []string `json:"turn_ids,omitzero"`
	AgentName  string   `json:"agent,omitzero"`
	Subagent   string   `json:"subagent,omitzero"`
	ModelName  string   `json:"model,omitzero"`
	Cwd        string   `json:"cwd,omitzero"`
	Checkout   string   `json:"checkout,omitzero"`
	Request    string   `json:"request,omitzero"`
	Response   string   `json:"response,omitzero"`
	RequestKey uint64   `json:"request_key,omitzero"`

	Failed     bool `json:"failed,omitzero"`
	Unfinished bool `json:"unfinished,omitzero"`
	AtTerminal bool `json:"at_terminal,omitzero"`
	TellsLoads bool `json:"tells_loads,omitzero"`
	Writes     bool `json:"writes,omitzero"`
	Delegates  bool `json:"delegates,omitzero"`

	Candidates []run.Candidate `json:"candidates,omitzero"`
	Call       *run.Call       `json:"call,omitzero"`
	Load       *run.Injection  `json:"load,omitzero"`
	Mentions   []SpanMention   `json:"mentions,omitzero"`
	Tags       *SpanTags       `json:"tags,omitzero"`
}

// SpanMention is what a span says about a skill, and when.
type SpanMention struct {
	run.Injection
	Time int64 `json:"time"`
}

// SpanTags are what a span says about its run as a whole.
type SpanTags struct {
	Attributes map[string]string `json:"attributes,omitzero"`
	Source     run.Source        `json:"source,omitzero"`
	Expected   []string          `json:"expected,omitzero"`
	Unwanted   []string          `json:"unwanted,omitzero"`
	Registry   run.Registry      `json:"registry,omitzero"`
}

type spanList struct {
	Format int    `json:"format"`
	Spans  []Span `json:"spans"`
}

func encodeSpans(spans []Span) ([]byte, error) { return json.Marshal(spanList{spanFormat, spans}) }

func decodeSpans(text []byte) ([]Span, error) {
	if bytes.HasPrefix(text, []byte("[")) {
		return decodeFirstFormat(text)
	}
	var list spanList
	err := json.Unmarshal(text, &list)
	if err == nil && list.Format != spanFormat {
		err = fmt.Errorf("the spans have format %d, and this release knows only up to %d", list.Format, spanFormat)
	}
	return list.Spans, err
}

// decodeFirstFormat marks the outputs that may be incomplete, since that format did not tell a missing or cut one.
func decodeFirstFormat(text []byte) (spans []Span, err error) {
	err = json.Unmarshal(text, &spans)
	for _, s := range spans {
		if s.Call != nil && s.Load == nil && (s.Call.Output == "" || len(s.Call.Output) > unmarkedCutBytes) {
			s.Call.OutputCut = true
		}
	}
	return spans, err
}
