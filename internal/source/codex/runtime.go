package codex

import (
	"path/filepath"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

const runtimeName = "codex"

// Runtime describes Codex CLI.
func Runtime() source.Runtime {
	const forkWithoutParent = "A fork refers to its parent's rollout. Import the whole `~/.codex/sessions` folder, so that the parent is found."
	return source.Runtime{
		Name:    runtimeName,
		Title:   "Codex",
		Formats: []source.Format{Format(), ExecFormat()},
		Logs: func(home source.Home) []string {
			own := home.Folder("CODEX_HOME", ".codex")
			return []string{filepath.Join(own, "sessions"), filepath.Join(own, "archived_sessions")}
		},
		Skills: func(home source.Home) []string {
			return []string{filepath.Join(home.Folder("CODEX_HOME", ".codex"), "skills"), filepath.Join(home.Dir, ".agents", "skills")}
		},
		Recipe:     "Rollouts of any version, compressed or not.",
		Unrecorded: "a subagent's task in readable form",
		Advice: map[run.Field]string{
			run.FieldSelection:  forkWithoutParent,
			run.FieldInjected:   forkWithoutParent,
			run.FieldCandidates: "Codex writes no list if it is older than 0.77 or has no skills. " + forkWithoutParent,
			run.FieldIdentity:   "The model read the file among other output, or not all of it came through. Naming the skill as `$name` injects the exact file.",
			run.FieldExits:      "Update Codex to 0.148 or later: before that, code mode recorded an exit code only if the script printed it.",
		},
	}
}
