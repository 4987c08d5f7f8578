// Package claudecode makes run records from what Claude Code writes: session transcripts, with their subagents'
// files, and the output of `claude -p --output-format stream-json`. A run is one human prompt up to the next.
package claudecode

import (
	"bytes"
	"context"

	"github.com/skilltriage/skilltriage/internal/source"
)

// Format reads session transcripts.
func Format() source.Format {
	return source.Format{
		Name:   "Claude Code transcript",
		Detect: func(head []byte) bool { return dialectOf(head) == transcript },
		Read: func(ctx context.Context, in source.Input, out *source.Output) error {
			return newSession(ctx, transcript, in, out).read()
		},
		Parent: parentOf,
	}
}

// StreamFormat reads stream-json, which the Agent SDK writes too.
func StreamFormat() source.Format {
	return source.Format{
		Name:   "Claude Code stream-json",
		Detect: func(head []byte) bool { return dialectOf(head) == stream },
		Read: func(ctx context.Context, in source.Input, out *source.Output) error {
			return newSession(ctx, stream, in, out).read()
		},
	}
}

type dialect int

const (
	foreign dialect = iota
	transcript
	stream
)

// dialectOf goes by the first line that shows whose it is. The line may be cut off.
func dialectOf(head []byte) dialect {
	likely := foreign
	for raw := range bytes.Lines(head) {
		keys := map[string]value{}
		whole := value(bytes.TrimSpace(raw)).walk(func(key []byte, v value) { keys[string(key)] = v })
		has := func(key string) bool { _, ok := keys[key]; return ok }
		kind := keys["type"].text()
		speaks := kind == "user" || kind == "assistant"
		switch {
		case has("run_id"):
			return foreign
		case has("parentUuid"), has("isSidechain"), speaks && has("sessionId"):
			return transcript
		case has("parent_tool_use_id"), kind == "system" && has("session_id") && has("subtype"):
			return stream
		case speaks && !whole && has("message"), (isBookkeeping(kind) || kind == "progress") && (has("sessionId") || has("leafUuid") || has("messageId")):
			likely = transcript
		}
	}
	return likely
}
