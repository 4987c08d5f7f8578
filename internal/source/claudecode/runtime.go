package claudecode

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

const runtimeName = "claude-code"

const fromTranscripts = "Import whole transcripts. Traces have no skill's text, and cannot show that a skill was not loaded."

var bookkeeping = regexp.MustCompile(`/agent-[^/]+\.meta\.json$|/projects/[^/]+/(?:memory|sessions-index\.json)$`)

// Runtime describes Claude Code.
func Runtime() source.Runtime {
	return source.Runtime{
		Name:    runtimeName,
		Title:   "Claude Code",
		Formats: []source.Format{Format(), StreamFormat()},
		Logs: func(home source.Home) []string {
			return []string{filepath.Join(home.Folder("CLAUDE_CONFIG_DIR", ".claude"), "projects")}
		},
		Skills: func(home source.Home) []string {
			return []string{filepath.Join(home.Folder("CLAUDE_CONFIG_DIR", ".claude"), "skills")}
		},
		// These hold long outputs, a log of the compactions, notes on subagents and the agent's memory.
		Ignores: func(file string) bool {
			return path.Base(file) == "tool-results" || strings.HasSuffix(file, "/subagents/model-calls") ||
				bookkeeping.MatchString(file)
		},
		Recipe:     "Transcripts, with their subagents and long outputs. They are deleted after 30 days.",
		Unrecorded: "a skill's frontmatter",
		Advice: map[run.Field]string{
			run.FieldCandidates: "Import the transcripts, since traces have no list of skills. If you did, update Claude Code: older versions do not write it.",
			run.FieldSelection:  fromTranscripts,
			run.FieldInjected:   fromTranscripts,
			run.FieldIdentity:   fromTranscripts,
			run.FieldCalls:      "Import the transcripts or, for traces, set `OTEL_LOG_TOOL_DETAILS=1` and `OTEL_LOG_TOOL_CONTENT=1`.",
			run.FieldExits:      "Import the transcript again once its commands have ended, or keep `skilltriage import --watch` running.",
		},
	}
}
