// Package runtimes is the one list of the runtimes that skilltriage knows.
package runtimes

import (
	"cmp"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/adk"
	"github.com/skilltriage/skilltriage/internal/source/claudecode"
	"github.com/skilltriage/skilltriage/internal/source/codex"
	"github.com/skilltriage/skilltriage/internal/source/copilot"
	"github.com/skilltriage/skilltriage/internal/source/cursor"
	"github.com/skilltriage/skilltriage/internal/source/gemini"
	"github.com/skilltriage/skilltriage/internal/source/opencode"
	"github.com/skilltriage/skilltriage/internal/source/pi"
)

// All returns the runtimes, in the order in which they are shown and their formats are tried.
func All() []source.Runtime {
	return []source.Runtime{
		claudecode.Runtime(),
		codex.Runtime(),
		copilot.Runtime(),
		gemini.Runtime(),
		opencode.Runtime(),
		pi.Runtime(),
		cursor.Runtime(),
		adk.Runtime(),
	}
}

// Logs returns every file and folder in which a runtime would keep its sessions. They need not exist.
func Logs(home source.Home) (paths []string) {
	for _, r := range All() {
		if r.Logs != nil {
			paths = append(paths, r.Logs(home)...)
		}
	}
	return paths
}

// Skills returns, once each, the folders from which a runtime would load a person's own skills. They need not exist.
func Skills(home source.Home) (dirs []string) {
	for _, r := range All() {
		if r.Skills != nil {
			dirs = append(dirs, r.Skills(home)...)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// Advice says how to make the runtime of that name report a field. It has code between backticks.
func Advice(name string, field run.Field) string {
	for _, r := range All() {
		if r.Name == name {
			return cmp.Or(r.Advice[field], generalAdvice[field])
		}
	}
	return generalAdvice[field]
}

// generalAdvice is for a runtime whose maker can change what it sends.
var generalAdvice = map[run.Field]string{
	run.FieldSelection:  "Send `skill_selection.selected`, as `[]` if none was. Over OTLP, send the `invoke_agent` span, and `gen_ai.skill.name` on the tool span that loads a skill.",
	run.FieldCandidates: "Send `skill_selection.candidates`. Over OTLP, put `gen_ai.skill.definitions` on the `invoke_agent` span.",
	run.FieldInjected:   "Send `skills_injected`, as `[]` if none was. Over OTLP, put `gen_ai.skill.name` on the tool span that loads a skill.",
	run.FieldIdentity:   "Give each injected skill its `body`, `body_sha256` or `version`. Over OTLP, send `gen_ai.tool.call.result` or `gen_ai.skill.version` on the load.",
	run.FieldCalls:      "Send `tool_calls` with each `command`. Over OTLP, send `execute_tool` spans with `gen_ai.tool.call.arguments`.",
	run.FieldExits:      "Give each command its `exit`. Over OTLP, set `process.exit.code`.",
}
