// Package adk describes Google's Agent Development Kit, which writes no files: its runs arrive as traces.
package adk

import (
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

// Runtime describes ADK.
func Runtime() source.Runtime {
	const content = "Leave `ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS` unset or true."
	return source.Runtime{
		Name:  "google-adk",
		Title: "Google ADK",
		Advice: map[run.Field]string{
			run.FieldCandidates: "ADK shows its skills only in the system prompt or in the result of `list_skills`. " + content,
			run.FieldIdentity:   content,
			run.FieldCalls:      content,
			run.FieldExits:      "In Python, set `ADK_EXPERIMENTAL_TELEMETRY=true`. ADK for JavaScript reports no exit code: give the rule `passes_if` or `fails_if`.",
		},
	}
}
