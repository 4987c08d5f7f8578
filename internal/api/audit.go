package api

import (
	"cmp"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/hub"
)

// Audit is what a filter's runs executed from registries.
type Audit struct {
	At time.Time `json:"at"`
	// Runs counts those with registry fields, and Mismatches those of them in which one differs from the registry.
	Runs       int64 `json:"runs"`
	Mismatches int64 `json:"mismatches"`
	// Controls are the authors' declarations. They are left out when the filter has audit terms.
	Controls []DeclaredControl `json:"declared_controls"`
	Versions []AuditedVersion  `json:"versions"`
	// Unlisted are the versions that runs name and that no registry has listed to us.
	Unlisted   []UnlistedVersion `json:"unlisted"`
	Configured []string          `json:"configured_registries"`
	Listings   []hub.Listing     `json:"skills"`
}

// DeclaredControl is a control that some version's author declared, with the runs that executed such a version.
type DeclaredControl struct {
	Key    string   `json:"control"`
	Title  string   `json:"title"`
	Skills []string `json:"skills"`
	Runs   int64    `json:"runs"`
}

// AuditedVersion is a version in a registry, with the runs that executed it.
type AuditedVersion struct {
	hub.Listing
	Record     hub.Record `json:"version"`
	Runs       int64      `json:"runs"`
	Mismatches int64      `json:"mismatches"`

	// InstalledAs is the name that the skill has in a runtime, if runs use one.
	InstalledAs string `json:"-"`
}

// Skill is the name under which the version's runs know the skill.
func (v *AuditedVersion) Skill() string { return cmp.Or(v.InstalledAs, v.Listing.Skill()) }

// UnlistedVersion is what some runs recorded, and why it leads to no version.
type UnlistedVersion struct {
	Skill     string `json:"skill"`
	Registry  string `json:"registry"`
	Label     string `json:"version"`
	VersionID string `json:"version_id"`
	Reason    string `json:"reason"`
	Runs      int64  `json:"runs"`
	Mismatch  bool   `json:"mismatch"`
}

// RegistrySnapshot is a version as its registry published it, with the runs of all time and sources that executed it.
type RegistrySnapshot struct {
	AuditedVersion
	At     time.Time    `json:"at"`
	Latest []RunSummary `json:"latest_runs"`
}

// Filter picks the runs that executed the version.
func (v *AuditedVersion) Filter() Filter {
	return Filter{Source: AllSources, Range: AllTime}.WithAudit(AuditTerms{Registry: v.Registry, VersionID: v.Record.IDText()})
}
