// Package copilot makes run records from the event logs of GitHub Copilot CLI.
package copilot

import (
	"path/filepath"
	"regexp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

var runtime = session.Runtime{
	Name: "github-copilot",
	Tools: map[string]session.Kind{
		"bash": session.Shell, "powershell": session.Shell, "view": session.Read, "grep": session.Search, "rg": session.Search,
		"glob": session.Search, "create": session.Write, "edit": session.Write, "apply_patch": session.Patch,
		"skill": session.Skill, "task": session.Delegate, "ask_user": session.Ask,
	},
	SkillFolders: []string{".github", ".copilot", ".agents", ".claude"},
}

// besideTheLog matches all that a session's folder holds. Only its events.jsonl is read.
var besideTheLog = regexp.MustCompile(`/session-state/[^/]+/[^/]+$`)

// Runtime describes Copilot CLI.
func Runtime() source.Runtime {
	const (
		content = "Import its event logs or, for traces, set `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true`."
		root    = "In traces, this is on the root span, which comes when the request ends. Let Copilot CLI exit normally, or import its event logs."
	)
	return source.Runtime{
		Name:    runtime.Name,
		Title:   "Copilot CLI",
		Formats: []source.Format{{Name: "Copilot CLI event log", Detect: isEventLog, Read: read}},
		Logs: func(home source.Home) []string {
			return []string{filepath.Join(home.Folder("COPILOT_HOME", ".copilot"), "session-state")}
		},
		Skills: func(home source.Home) []string {
			return []string{filepath.Join(home.Folder("COPILOT_HOME", ".copilot"), "skills")}
		},
		Ignores:    func(file string) bool { return besideTheLog.MatchString(file) && filepath.Base(file) != "events.jsonl" },
		Recipe:     "Event logs, with their subagents.",
		Unrecorded: "a skill's frontmatter, or more than the start of an output over 20 KB once it has exited",
		Advice: map[run.Field]string{
			run.FieldSelection: root, run.FieldInjected: root,
			run.FieldCandidates: "Update Copilot CLI: older releases do not write the list of skills into their logs. " + root,
			run.FieldIdentity:   content, run.FieldCalls: content, run.FieldExits: content,
		},
	}
}

var eventType = regexp.MustCompile(`"type"\s*:\s*"(?:session|user|assistant|tool|system)\.\w+"`)

func isEventLog(head []byte) bool {
	return source.HasKeys(head, "type", "data") && eventType.Match(source.FirstLines(head))
}
