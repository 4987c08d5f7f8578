// Package pi makes run records from the session files of the Pi coding agent.
package pi

import (
	"cmp"
	"path/filepath"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

var runtime = session.Runtime{
	Name: "pi",
	Tools: map[string]session.Kind{
		"bash": session.Shell, "powershell": session.Shell, "read": session.Read, "grep": session.Search, "find": session.Search,
		"ls": session.Search, "write": session.Write, "edit": session.Write,
		// Extensions add this one, and keep its calls elsewhere.
		"subagent": session.Delegate,
	},
	SkillFolders: []string{".pi", ".pi/agent", ".agents"},
}

// Runtime describes Pi.
func Runtime() source.Runtime {
	return source.Runtime{
		Name:    runtime.Name,
		Title:   "Pi",
		Formats: []source.Format{{Name: "Pi session", Detect: isSession, Read: read}},
		Logs: func(home source.Home) []string {
			usual := filepath.Join(home.Folder("PI_CODING_AGENT_DIR", ".pi", "agent"), "sessions")
			return []string{cmp.Or(home.Variable("PI_CODING_AGENT_SESSION_DIR"), usual)}
		},
		Skills: func(home source.Home) []string {
			return []string{filepath.Join(home.Folder("PI_CODING_AGENT_DIR", ".pi", "agent"), "skills")}
		},
		Recipe:     "Sessions, with all their branches.",
		Unrecorded: "its own version, or the calls of an extension's subagents",
		Advice: map[run.Field]string{
			run.FieldCandidates: "Update Pi: older releases do not write the system prompt, which lists the skills, into the session.",
			run.FieldIdentity:   "The model read the file among other output, or not all of it. Naming the skill as `/skill:NAME` injects its text.",
			run.FieldExits:      "Pi records no exit code for a command that timed out or was stopped.",
		},
	}
}

func isSession(head []byte) bool {
	return source.HasKeys(head, "type=session", "id", "cwd") || source.HasKeys(head, "type", "id", "parentId", "message")
}
