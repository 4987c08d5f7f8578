// Package copilot describes GitHub Copilot CLI.
package copilot

import (
	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

// Runtime describes Copilot CLI.
func Runtime() source.Runtime {
	const (
		content = "Set `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true` for Copilot CLI."
		root    = "Copilot CLI sends this on the root span when the request ends. Let it exit normally, so that it exports its last spans."
	)
	return source.Runtime{
		Name:  "github-copilot",
		Title: "Copilot CLI",
		Advice: map[run.Field]string{
			run.FieldSelection: root, run.FieldCandidates: root, run.FieldInjected: root,
			run.FieldIdentity: content, run.FieldCalls: content, run.FieldExits: content,
		},
	}
}
