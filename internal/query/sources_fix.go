package query

// fixFor says how to make a runtime report a field.
func fixFor(runtime string, field Field) string {
	const (
		forkWithoutParent = "A fork refers to its parent's rollout. Import the whole `~/.codex/sessions` folder, so that the parent is found."
		copilotContent    = "Set `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true` for Copilot CLI."
		copilotRoot       = "Copilot CLI sends this on the root span when the request ends. Let it exit normally, so that it exports its last spans."
		adkContent        = "Leave `ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS` unset or true."
	)
	type gap struct {
		runtime string
		field   Field
	}
	switch (gap{runtime, field}) {
	case gap{"claude-code", FieldCandidates}:
		return "Update Claude Code: older versions do not write the list of skills into the transcript."
	case gap{"claude-code", FieldExits}:
		return "Import the transcript again once its commands have ended, or keep `skilltriage import --watch` running."
	case gap{"codex", FieldSelection}, gap{"codex", FieldInjected}:
		return forkWithoutParent
	case gap{"codex", FieldCandidates}:
		return "Codex writes no list if it is older than 0.77 or has no skills. " + forkWithoutParent
	case gap{"codex", FieldIdentity}:
		return "The model read the file among other output, or not all of it came through. Naming the skill as `$name` injects the exact file."
	case gap{"codex", FieldExits}:
		return "Update Codex to 0.148 or later: before that, code mode recorded an exit code only if the script printed it."
	case gap{"github-copilot", FieldIdentity}, gap{"github-copilot", FieldCalls}, gap{"github-copilot", FieldExits}:
		return copilotContent
	case gap{"github-copilot", FieldSelection}, gap{"github-copilot", FieldCandidates}, gap{"github-copilot", FieldInjected}:
		return copilotRoot
	case gap{"google-adk", FieldCandidates}:
		return "ADK shows its skills only in the system prompt or in the result of `list_skills`. " + adkContent
	case gap{"google-adk", FieldIdentity}, gap{"google-adk", FieldCalls}:
		return adkContent
	case gap{"google-adk", FieldExits}:
		return "In Python, set `ADK_EXPERIMENTAL_TELEMETRY=true`. ADK for JavaScript reports no exit code: give the rule `passes_if` or `fails_if`."
	}
	return map[Field]string{
		FieldSelection:  "Send `skill_selection.selected`, as `[]` if none was. Over OTLP, send the `invoke_agent` span, and `gen_ai.skill.name` on the tool span that loads a skill.",
		FieldCandidates: "Send `skill_selection.candidates`. Over OTLP, put `gen_ai.skill.definitions` on the `invoke_agent` span.",
		FieldInjected:   "Send `skills_injected`, as `[]` if none was. Over OTLP, put `gen_ai.skill.name` on the tool span that loads a skill.",
		FieldIdentity:   "Give each injected skill its `body`, `body_sha256` or `version`. Over OTLP, send `gen_ai.tool.call.result` or `gen_ai.skill.version` on the load.",
		FieldCalls:      "Send `tool_calls` with each `command`. Over OTLP, send `execute_tool` spans with `gen_ai.tool.call.arguments`.",
		FieldExits:      "Give each command its `exit`. Over OTLP, set `process.exit.code`.",
	}[field]
}
