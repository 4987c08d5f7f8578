package run

// Field is something that a run may or may not say.
type Field string

// The three fields of a record, each followed by the detail that makes it useful.
const (
	FieldSelection  Field = "skill_selection"
	FieldCandidates Field = "candidates"
	FieldInjected   Field = "skills_injected"
	FieldIdentity   Field = "body_or_version"
	FieldCalls      Field = "tool_calls"
	FieldExits      Field = "exit_codes"
)
