package runtimes

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/source"
)

func TestLogsFollowTheRuntimesOwnVariables(t *testing.T) {
	usual := []string{"/h/.claude/projects", "/h/.codex/sessions", "/h/.codex/archived_sessions"}
	moved := []string{"/CLAUDE_CONFIG_DIR/projects", "/CODEX_HOME/sessions", "/CODEX_HOME/archived_sessions"}
	everySet := func(name string) string { return "/" + name }
	if diff := cmp.Diff(usual, Logs(source.Home{Dir: "/h"})) + cmp.Diff(moved, Logs(source.Home{Dir: "/h", Getenv: everySet})); diff != "" {
		t.Error(diff)
	}
}
