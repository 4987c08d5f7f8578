// Package cursor makes run records from Cursor's agent transcripts, which have the calls but not their results.
package cursor

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

var runtime = session.Runtime{
	Name: "cursor",
	Tools: map[string]session.Kind{
		"Shell": session.Shell, "Bash": session.Shell, "Read": session.Read, "ReadFile": session.Read, "Grep": session.Search,
		"Glob": session.Search, "Write": session.Write, "StrReplace": session.Write, "Delete": session.Write,
		"ApplyPatch": session.Patch, "Task": session.Delegate, "Subagent": session.Delegate, "Agent": session.Delegate,
	},
	SkillFolders: []string{".cursor", ".agents", ".claude", ".codex"},
	NoResults:    true,
}

const transcripts = "agent-transcripts"

// besideTheTranscripts matches all that a project's folder holds.
var besideTheTranscripts = regexp.MustCompile(`/\.cursor/projects/[^/]+/[^/]+$`)

// Runtime describes Cursor.
func Runtime() source.Runtime {
	return source.Runtime{
		Name:    runtime.Name,
		Title:   "Cursor",
		Formats: []source.Format{{Name: "Cursor transcript", Detect: isTranscript, Read: read, Parent: parentOf}},
		Logs: func(home source.Home) []string {
			return []string{filepath.Join(home.Folder("CURSOR_DATA_DIR", ".cursor"), "projects")}
		},
		Skills: func(home source.Home) []string {
			return []string{filepath.Join(home.Dir, ".cursor", "skills")}
		},
		Ignores: func(file string) bool {
			return besideTheTranscripts.MatchString(file) && !strings.HasSuffix(file, "/"+transcripts)
		},
		Recipe:     "Agent transcripts in JSON Lines, with their subagents.",
		Unrecorded: "outputs, exit codes, the model, which skills were on offer, compaction, or the text of a skill that the model chose",
		Advice: map[run.Field]string{
			run.FieldCandidates: "Cursor does not record which skills were on offer.",
			run.FieldIdentity:   "Cursor records a skill's text only when the person attaches it with `/name`.",
			run.FieldExits:      "Cursor records no results. A rule with `step` in place of `require` only asks that the command ran.",
		},
	}
}

func isTranscript(head []byte) bool {
	return source.HasKeys(head, "role=user", "message") || source.HasKeys(head, "role=assistant", "message") ||
		source.HasKeys(head, "type=turn_ended")
}

func isSubagent(path string) bool { return filepath.Base(filepath.Dir(path)) == "subagents" }

// parentOf finds the transcript ID/ID.jsonl, or ID.jsonl, of one in ID/subagents.
func parentOf(path string, _ []byte) string {
	if !isSubagent(path) {
		return ""
	}
	folder := filepath.Dir(filepath.Dir(path))
	for _, parent := range []string{filepath.Join(folder, filepath.Base(folder)+".jsonl"), folder + ".jsonl"} {
		if _, err := os.Stat(parent); err == nil {
			return parent
		}
	}
	return ""
}
