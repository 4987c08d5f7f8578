package skill

import (
	"regexp"
	"strings"
	"time"
)

// Origin is where a version became known.
type Origin string

// The origins of a published version.
const (
	FromAPI      Origin = "api"
	FromGit      Origin = "git"
	FromRegistry Origin = "registry"
)

// Version is one published text of a skill. It is identified by Skill, Project, Label, Registry and RegistryID,
// because a registry can use a label twice.
type Version struct {
	Skill string
	// Project is the repository that has this copy of the skill, or empty for a version that holds in any.
	Project     string
	Label       string
	PublishedAt time.Time
	// WithdrawnAt is zero while the version stands.
	WithdrawnAt time.Time
	// Body is the whole SKILL.md, or empty when only a hash is known.
	Body string
	// FileHash and CanonicalHash are taken before redaction. A version sent as a bare hash has it in both.
	FileHash      string
	CanonicalHash string
	Origin        Origin
	// Registry is the base URL of the registry that published the version, and RegistryID its id there.
	Registry   string
	RegistryID string
	// Sentinel is the marker that the body asks an agent to echo.
	Sentinel string
	// Tokens are the lengths that the body is known to have, one for each tokenizer.
	Tokens []int
	// Package is the version of the plugin that the skill came in.
	Package string
	// Aliases are other names of the skill, such as those that its folder once had.
	Aliases []string
	// Notes say what in the skill's folder may keep a runtime from listing it. Those on the file itself come from FileNotes.
	Notes []string
}

// NewVersion returns the version whose whole SKILL.md is body, with its hashes and the sentinel that it declares.
func NewVersion(skill, label string, publishedAt time.Time, body string) Version {
	return Version{
		Skill: skill, Label: label, PublishedAt: publishedAt, Body: body,
		FileHash: Sum(body), CanonicalHash: CanonicalSum(body), Sentinel: ReadFrontmatter(body).Sentinel,
	}
}

// SameVersion reports whether a and b are records of one version.
func SameVersion(a, b Version) bool {
	return a.Skill == b.Skill && a.Project == b.Project && a.Label == b.Label && a.Registry == b.Registry && a.RegistryID == b.RegistryID
}

// HasHash reports whether hash is one of the two by which the version is known.
func (v *Version) HasHash(hash string) bool {
	return hash != "" && (v.CanonicalHash == hash || v.FileHash == hash)
}

// SameText reports whether an agent reads the same in both versions, whatever their labels and frontmatter.
func (v *Version) SameText(other *Version) bool {
	return v == other || v.HasHash(other.CanonicalHash) || v.HasHash(other.FileHash)
}

// Withdrawn reports whether the version had been withdrawn by t.
func (v *Version) Withdrawn(t time.Time) bool {
	return !v.WithdrawnAt.IsZero() && !v.WithdrawnAt.After(t)
}

// Stale reports whether v was the wrong text at t, when current was the right one. A later version is not stale.
func (v *Version) Stale(current *Version, t time.Time) bool {
	return current != nil && !v.SameText(current) && (v.PublishedAt.Before(current.PublishedAt) || v.Withdrawn(t))
}

var releaseNumber = regexp.MustCompile(`^v?\d+(?:\.\d+)+`)

// Supersedes reports whether v came in a later release of its plugin than the one with the given version.
func (v *Version) Supersedes(release string) bool {
	own, other := releaseNumber.FindString(v.Package), releaseNumber.FindString(release)
	return own != "" && other != "" && compareNumbered(strings.TrimPrefix(other, "v"), strings.TrimPrefix(own, "v")) < 0
}
