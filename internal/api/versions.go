package api

import (
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/diff"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Holdouts are the values of an attribute, such as the workers, that loaded a stale version of a skill.
type Holdouts struct {
	Attribute string `json:"attribute"`
	// Values counts the attribute's values, Stale those that loaded a stale version, and Behind those that still do.
	Values int `json:"values"`
	Stale  int `json:"stale"`
	Behind int `json:"behind"`
	// Rows begins with those that are still behind, the longest first.
	Rows []Holdout `json:"rows"`
}

// Holdout is the last stale version that the runs with one value loaded.
type Holdout struct {
	// Value is empty for the runs that lack the attribute.
	Value   string `json:"value"`
	Version string `json:"version"`
	Runs    int64  `json:"runs"`
	// Since is when the version stopped being current, and Last when it was last loaded.
	Since time.Time `json:"since"`
	Last  time.Time `json:"last"`
	// Behind says that no later run with the value is known to have loaded a current version. Unclear adds that some
	// loaded a text which is none of the published ones, or do not say which.
	Behind  bool `json:"behind"`
	Unclear bool `json:"unclear,omitzero"`
}

// Overdue is how long after it was superseded the version still ran.
func (h Holdout) Overdue() time.Duration { return h.Last.Sub(h.Since) }

// VersionDiff is how one version of a skill became another.
type VersionDiff struct {
	History VersionHistory
	// Before is nil when After is the skill's first version.
	Before *VersionInfo
	After  VersionInfo
	// Diff is nil if either text is unknown. The lines that the skill's rules quote are marked.
	Diff *diff.Diff
}

const (
	// Observed is the origin of a version that is known only from runs.
	Observed skill.Origin = "observed"
	// MaxObserved is the most observed versions that a history holds. Arguments pasted into a body make one per run.
	MaxObserved = 200
)

// VersionHistory is the versions of a skill, each kind newest first.
type VersionHistory struct {
	Skill     string        `json:"skill"`
	Published []VersionInfo `json:"versions"`
	Observed  []VersionInfo `json:"observed"`
}

// VersionInfo is one version, with the runs that a filter picks.
type VersionInfo struct {
	Label string `json:"version"`
	// Ref is the label or, where a later version has that label too, "label@registry id" or "label@project".
	Ref    string       `json:"ref"`
	Origin skill.Origin `json:"origin"`
	// PublishedAt is, for an observed version, the hour in which it first ran.
	PublishedAt   time.Time `json:"published_at"`
	WithdrawnAt   time.Time `json:"withdrawn_at,omitzero"`
	Current       bool      `json:"current"`
	FileHash      string    `json:"file_sha256,omitzero"`
	CanonicalHash string    `json:"body_sha256,omitzero"`
	HasBody       bool      `json:"has_body"`
	Registry      string    `json:"registry,omitzero"`
	RegistryID    string    `json:"registry_id,omitzero"`
	Project       string    `json:"project,omitzero"`
	Package       string    `json:"package_version,omitzero"`
	Aliases       []string  `json:"aliases,omitempty"`
	Notes         []string  `json:"notes,omitempty"`
	// Runs and Rates go by label, so versions that share one have theirs on the latest.
	Runs  int64 `json:"runs"`
	Rates Rates `json:"rates"`

	Body string `json:"-"`
}

// All returns both kinds of version together, newest first.
func (h VersionHistory) All() []VersionInfo {
	all := slices.Concat(h.Observed, h.Published)
	slices.SortStableFunc(all, func(a, b VersionInfo) int { return b.PublishedAt.Compare(a.PublishedAt) })
	return all
}

// InSeveralProjects reports whether the published versions belong to more than one copy of the skill.
func (h VersionHistory) InSeveralProjects() bool {
	return slices.ContainsFunc(h.Published, func(v VersionInfo) bool { return v.Project != h.Published[0].Project })
}
