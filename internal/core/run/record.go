// Package run defines the run record: what one agent run was asked, which skills it had and what it did.
//
// Missing is not empty. Throughout the record a nil slice or pointer means that the sender did not say,
// and an empty slice means none.
package run

import "time"

// Source tells real use from test suites. The two never mix unless a filter asks for it.
type Source string

// The sources of a run.
const (
	Production Source = "production"
	Eval       Source = "eval"
)

// Record is one run: one request from a person and all that the agent did about it.
type Record struct {
	ID         string            `json:"run_id"`
	Revision   int64             `json:"revision,omitzero"`
	SessionID  string            `json:"session_id,omitzero"`
	Time       time.Time         `json:"ts"`
	Request    string            `json:"request,omitzero"`
	Response   *string           `json:"response,omitzero"`
	Source     Source            `json:"source,omitzero"`
	Attributes map[string]string `json:"attributes,omitzero"`
	// Workdir is the root of the checkout in which the agent worked.
	Workdir string `json:"workdir,omitzero"`
	// Ended is how the turn ended. Read it through Ending.
	Ended Ending `json:"ended,omitzero"`
	// StartsMidway says that the session had earlier calls, which no record holds.
	StartsMidway bool `json:"starts_midway,omitzero"`
	// Origin is the kind of output that the record was made from. Runs of one session that have different origins and
	// share one of TurnIDs are copies of one turn.
	Origin  Origin   `json:"recorded_from,omitzero"`
	TurnIDs []string `json:"turn_ids,omitzero"`
	// CopyOf is set on a stored run that does not count, because the run with that id is a fuller copy of its turn.
	CopyOf string `json:"copy_of,omitzero"`

	Selection *Selection  `json:"skill_selection,omitzero"`
	Injected  []Injection `json:"skills_injected,omitzero"`
	Calls     []Call      `json:"tool_calls,omitzero"`
	// CarriesLoads says that the runtime keeps skills loaded from turn to turn, but Injected has only this turn's loads.
	CarriesLoads bool `json:"carries_loads,omitzero"`
	// LoadsMissing says that skills may have been loaded besides those in Injected, in ways that leave no trace.
	LoadsMissing bool `json:"loads_missing,omitzero"`

	// Registry holds the fields given at the top level. Normalize copies them to the skill that they describe.
	Registry

	Expected []string `json:"expected_skills,omitzero"`
	Unwanted []string `json:"unwanted_skills,omitzero"`
	Reported Reported `json:"reported_failure,omitzero"`

	// RenderedPrompt, BlockTokens and Sentinels come from a runtime that cannot say what it loaded.
	RenderedPrompt string   `json:"rendered_prompt,omitzero"`
	BlockTokens    []int    `json:"prompt_block_tokens,omitzero"`
	Sentinels      []string `json:"sentinels,omitzero"`
	// PromptChecked names the skills whose bodies were looked for in RenderedPrompt before it was dropped.
	PromptChecked []string `json:"prompt_checked,omitzero"`

	// RequestKey is the hash of the normalised request, by which labels find the run after its text is gone.
	RequestKey uint64 `json:"-"`
	// TextExpired is set on a stored run whose request, reply and tool output have passed their retention.
	TextExpired bool `json:"text_expired,omitzero"`
}

// Project returns the repository in which the run took place, or nothing.
func (r *Record) Project() string { return r.Attributes["project"] }

// Selection is the runtime's decision about which skills to load.
type Selection struct {
	Candidates []Candidate `json:"candidates,omitzero"`
	Selected   []string    `json:"selected,omitzero"`
	Selector   string      `json:"selector,omitzero"`
	// ListingLost says that compaction had dropped the list of candidates before the run, and it was not given again.
	ListingLost bool `json:"listing_lost,omitzero"`
}

// Listing is how much of a candidate's description the selector saw.
type Listing string

// The listings. The empty one is unknown.
const (
	ListedFull     Listing = "full"
	ListedCut      Listing = "cut"
	ListedNameOnly Listing = "name_only"
)

// Candidate is a skill that was on offer.
type Candidate struct {
	Name    string   `json:"name"`
	Score   *float64 `json:"score,omitzero"`
	Rank    int      `json:"rank,omitzero"`
	Listing Listing  `json:"listing,omitzero"`
	// Description is what the selector was shown.
	Description string `json:"description,omitzero"`
}

// Via is the way a skill's text got into the context.
type Via string

// The ways in. The empty one is unknown.
const (
	ViaModel   Via = "model"
	ViaUser    Via = "user"
	ViaPreload Via = "preload"
	ViaRead    Via = "read"
	ViaCarried Via = "carried"
)

// Recovery is how a load was inferred when the runtime did not report it, from most to least trustworthy.
type Recovery string

// The recovery methods. The empty one means that the runtime reported the load.
const (
	FromPrompt   Recovery = "rendered_prompt"
	FromTokens   Recovery = "token_count"
	FromSentinel Recovery = "sentinel"
)

// Injection is one skill's text entering the context.
type Injection struct {
	Name    string `json:"name"`
	Version string `json:"version,omitzero"`
	// BodySHA256 is bare lower-case hex when it is a whole hash, and otherwise as it was sent.
	BodySHA256 string `json:"body_sha256,omitzero"`
	Tokens     int    `json:"tokens,omitzero"`
	Position   string `json:"position,omitzero"`
	// Body is the text itself. It is stored apart under BodySHA256, so a stored run has only BodySeen.
	Body string `json:"body,omitzero"`
	// BodySeen says that BodySHA256 was computed here from a body, and is not just the sender's claim.
	BodySeen bool `json:"body_seen,omitzero"`
	// HasArguments says that the runtime pasted the user's arguments into Body, which makes it user text.
	HasArguments bool `json:"has_arguments,omitzero"`
	// Arguments are what the skill was called with. Unless HasArguments is set, the model saw them after Body.
	Arguments string `json:"arguments,omitzero"`
	// Dir is the folder that the skill was loaded from.
	Dir string `json:"dir,omitzero"`
	Via Via    `json:"via,omitzero"`
	// At is the number of the call that loaded the skill, and nil when it was there from the start.
	At *int `json:"at,omitzero"`
	// LostAt is the number of the first call after compaction dropped the text.
	LostAt    *int     `json:"lost_at,omitzero"`
	Partial   bool     `json:"partial,omitzero"`
	Agent     string   `json:"agent,omitzero"`
	Recovered Recovery `json:"recovered,omitzero"`
	Registry
}

// Registry is what a runtime recorded about a skill that it installed from SkillHub.
type Registry struct {
	// URL is data, never an address to fetch: only registries that the operator configured are called.
	URL              string `json:"registryUrl,omitzero"`
	Namespace        string `json:"namespace,omitzero"`
	Slug             string `json:"skillSlug,omitzero"`
	RequestedVersion string `json:"requestedVersion,omitzero"`
	ResolvedVersion  string `json:"resolvedVersion,omitzero"`
	VersionID        string `json:"skillVersionId,omitzero"`
	ComplianceDigest string `json:"complianceSnapshotDigest,omitzero"`
	PackageDigest    string `json:"packageDigest,omitzero"`
	TraceID          string `json:"runtimeTraceId,omitzero"`
	// InstalledAs is the skill's name in the runtime, if it is to keep that and not be named by its namespace and slug.
	InstalledAs string `json:"installedAs,omitzero"`
}

// Status is how a call ended when it did not run to an exit.
type Status string

// The statuses. The empty one is a call that ran to its end.
const (
	Denied      Status = "denied"
	Timeout     Status = "timeout"
	Interrupted Status = "interrupted"
	Running     Status = "running"
)

// Call is one tool call.
type Call struct {
	I    int    `json:"i"`
	Name string `json:"name,omitzero"`
	// Command is a shell line or, for apply_patch, the patch's file headers ("*** Update File: PATH"), one a line.
	Command string `json:"command,omitzero"`
	Path    string `json:"path,omitzero"`
	// Skill is the skill that the call asked for, when the tool is one that loads skills.
	Skill  string `json:"skill,omitzero"`
	Exit   *int   `json:"exit,omitzero"`
	MS     *int   `json:"ms,omitzero"`
	Status Status `json:"status,omitzero"`
	// Dir is where a shell line started, if that is not the run's Workdir.
	Dir string `json:"dir,omitzero"`
	// Input is what the call was given besides Command and Path. Set it with SetInput.
	Input    string `json:"input,omitzero"`
	InputCut bool   `json:"input_cut,omitzero"`
	// Output is what the call printed. Set it with SetOutput.
	Output    string `json:"output,omitzero"`
	OutputCut bool   `json:"output_cut,omitzero"`
	// FailuresKept says that an output which was cut still has every line that mentions a failure.
	FailuresKept bool `json:"failures_kept,omitzero"`
	// Overlaps counts the session's later calls that began before this one ended, in the background or beside them.
	Overlaps int `json:"overlaps,omitzero"`
	// CallsMissing says that the call started a subagent whose own calls are not in the record.
	CallsMissing bool `json:"calls_missing,omitzero"`
	// Agent is empty for the main agent.
	Agent string `json:"agent,omitzero"`
}

// Reported names the skills that someone complained about.
type Reported struct {
	// All stands for every skill that has a verdict in the run.
	All    bool
	Skills []string
}
