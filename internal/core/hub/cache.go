package hub

import (
	"cmp"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Cache is our copy of the registries at one moment. Pages are answered from it, and never wait for a registry.
type Cache struct {
	At time.Time
	// Configured holds the base URLs of the registries that may be called.
	Configured []string
	Listings   []Listing
}

// RegistryOf returns the base URL of the registry that a run names. One that names none means the only one that is
// configured. It returns "" if that leads to no address.
func RegistryOf(pin run.Registry, configured []string) string {
	if pin.URL == "" && len(configured) == 1 {
		return configured[0]
	}
	base, _ := BaseURL(pin.URL)
	return base
}

// Check is what the cache says about one skill's registry fields in a run.
type Check struct {
	Skill string       `json:"skill"`
	Pin   run.Registry `json:"recorded"`
	At    time.Time    `json:"checked_at"`
	// Listing names the registry and the skill, and says how fresh the copy is. It has no records.
	Listing
	Configured bool `json:"configured"`
	// Version is nil if the copy has none that fits.
	Version *Record `json:"version"`
	Comparison
}

// Check compares the registry fields of the named skill with the version that they name.
func (c *Cache) Check(skill string, pin run.Registry) Check {
	check := Check{Skill: skill, Pin: pin, At: c.At, Comparison: Compare(pin, nil)}
	check.Registry, check.Coordinate = RegistryOf(pin, c.Configured), CoordinateOf(pin)
	check.Configured = slices.Contains(c.Configured, check.Registry)
	i := slices.IndexFunc(c.Listings, func(l Listing) bool {
		// An id is unique in its registry, so it finds the skill of a run that has no slug.
		return l.Registry == check.Registry && (l.Coordinate == check.Coordinate || pin.Slug == "" && l.Find(pin.VersionID) != nil)
	})
	if i < 0 {
		return check
	}
	check.Coordinate, check.Reading = c.Listings[i].Coordinate, c.Listings[i].Reading
	check.Version = Locate(pin, c.Listings[i].Records)
	if check.Version != nil {
		check.Comparison = Compare(pin, &check.Version.Version)
	}
	return check
}

// Find returns the version with the id, or nil.
func (l *Listing) Find(id string) *Record { return findID(l.Records, id) }

// Obstacle says in a sentence why no version was found, and is empty if one was.
func (c *Check) Obstacle() string {
	switch {
	case c.Version != nil:
		return ""
	case c.Pin.URL == "" && c.Registry == "":
		return "The run does not say which registry it used."
	case !c.Configured:
		return "This registry is not configured with --skillhub, so it is never called."
	case c.Pin.Slug == "":
		return "The run has no skillSlug, and a registry cannot be asked by version id."
	case !c.Valid():
		return "No registry can hold a skill of this name."
	case c.ReadAt.IsZero():
		return "The registry has not been read yet."
	case c.Pin.VersionID == "" && c.Pin.ResolvedVersion == "":
		return "The run names no exact version."
	}
	return "The registry has never listed this version to us. It may have been yanked before we first looked."
}

// Executed is what a run executed, as an auditor would ask for it.
type Executed struct {
	VersionID string
	Digests   []string
	Controls  []Control
}

// Executed returns what the run recorded, with the registry's values in the gaps.
// A version whose id differs is not the one that ran, so it fills no gap, and its controls count only if their digest matches.
func (c *Check) Executed() Executed {
	e := Executed{VersionID: c.Pin.VersionID, Digests: []string{c.Pin.ComplianceDigest, c.Pin.PackageDigest}}
	if c.Version == nil {
		return e
	}
	e.VersionID = cmp.Or(e.VersionID, c.Version.IDText())
	if e.VersionID == c.Version.IDText() {
		e.Digests = []string{cmp.Or(e.Digests[0], c.Version.ComplianceDigest()), cmp.Or(e.Digests[1], c.Version.Fingerprint)}
	}
	if e.VersionID == c.Version.IDText() || c.ComplianceDigest.Result == Matches {
		e.Controls = c.Version.Controls()
	}
	return e
}
