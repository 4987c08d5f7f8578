package hub

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Status is where a version stands in the registry's review.
type Status string

// The statuses of a version that was published at some time. The others are steps on the way there.
const (
	Published Status = "PUBLISHED"
	Yanked    Status = "YANKED"
)

// Version is one version of a skill in a registry. A label can be used again, but always with a new id.
type Version struct {
	ID          int64     `json:"id"`
	Label       string    `json:"version"`
	Status      Status    `json:"status"`
	Changelog   string    `json:"changelog,omitzero"`
	FileCount   int       `json:"fileCount"`
	PublishedAt time.Time `json:"publishedAt"`
	// Snapshot is nil for a version that is older than the registry's compliance feature.
	Snapshot *Snapshot `json:"complianceSnapshot"`
	// Fingerprint is the package digest. A list of versions leaves it empty.
	Fingerprint string `json:"fingerprint,omitzero"`
}

// IDText is the version's id as runs record it.
func (v *Version) IDText() string { return strconv.FormatInt(v.ID, 10) }

// ComplianceDigest is the digest of the version's snapshot, or empty if it has none.
func (v *Version) ComplianceDigest() string {
	if v.Snapshot == nil {
		return ""
	}
	return v.Snapshot.Digest
}

// Controls returns the controls that the author declared.
func (v *Version) Controls() []Control {
	if v.Snapshot == nil {
		return nil
	}
	return v.Snapshot.Controls
}

// Fingerprint returns the package digest of the files with the given hashes, which are keyed by path.
func Fingerprint(hashes map[string]string) string {
	// The registry sorts as Java does, by UTF-16 code unit.
	paths := slices.SortedFunc(maps.Keys(hashes), func(a, b string) int {
		return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
	})
	var list strings.Builder
	for _, path := range paths {
		list.WriteString(path + ":" + hashes[path] + "\n")
	}
	return "sha256:" + skill.Sum(list.String())
}

// SameDigest reports whether a and b are one SHA-256, whatever their prefix and letter case.
func SameDigest(a, b string) bool {
	a, whole := skill.ParseHash(a)
	b, _ = skill.ParseHash(b)
	return whole && a == b
}
