package runtimes

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/source"
)

func TestLogsFollowTheRuntimesOwnVariables(t *testing.T) {
	usual := []string{"/h/.claude/projects", "/h/.codex/sessions", "/h/.codex/archived_sessions", "/h/.copilot/session-state",
		"/h/.gemini/tmp", "/h/.local/share/opencode/opencode.db", "/h/.pi/agent/sessions", "/h/.cursor/projects"}
	moved := []string{"/CLAUDE_CONFIG_DIR/projects", "/CODEX_HOME/sessions", "/CODEX_HOME/archived_sessions", "/COPILOT_HOME/session-state",
		"/GEMINI_CLI_HOME/.gemini/tmp", "/OPENCODE_DB", "/PI_CODING_AGENT_SESSION_DIR", "/CURSOR_DATA_DIR/projects"}
	everySet := func(name string) string { return "/" + name }
	if diff := cmp.Diff(usual, Logs(source.Home{Dir: "/h"})) + cmp.Diff(moved, Logs(source.Home{Dir: "/h", Getenv: everySet})); diff != "" {
		t.Error(diff)
	}
}
