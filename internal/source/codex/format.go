// Package codex makes run records from the rollout files of Codex CLI, one for each turn.
package codex

import (
	"bytes"
	"context"
	"errors"
	"regexp"

	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

var (
	rolloutType = regexp.MustCompile(`"type"\s*:\s*"(?:session_meta|response_item|event_msg|turn_context)"`)
	execEvent   = regexp.MustCompile(`(?m)^\{\s*"type"\s*:\s*"(?:thread\.started|turn\.started|item\.started|item\.completed)"`)
)

// Format reads rollouts in both history modes, legacy and paginated.
func Format() source.Format {
	return source.Format{Name: "Codex rollout", Detect: isRollout, Read: read}
}

// ExecFormat recognises what `codex exec --json` prints, only to say which file to import instead.
func ExecFormat() source.Format {
	return source.Format{
		Name:   "codex exec --json output",
		Detect: func(head []byte) bool { return execEvent.Match(source.FirstLines(head)) },
		Read: func(context.Context, source.Input, *source.Output) error {
			return errors.New("this is the output of `codex exec --json`, which has no request, skills or times; " +
				"import the session's rollout instead: ~/.codex/sessions/YYYY/MM/DD/rollout-*-THREAD_ID.jsonl")
		},
	}
}

func isRollout(head []byte) bool {
	head = source.FirstLines(head)
	return bytes.Contains(head, []byte(`"payload"`)) && rolloutType.Match(head)
}

func read(ctx context.Context, in source.Input, out *source.Output) error {
	r := &rollout{ctx: ctx, path: in.Path, out: out, memory: &memory{work: skillfile.Work{}}}
	return r.read(in)
}
