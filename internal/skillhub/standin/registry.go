// Package standin is a small SkillHub registry in memory, for the demo and for tests.
// It answers the read routes as the real server does.
package standin

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// The tokens that a Registry accepts. A member sees private skills, and a manager yanked versions too.
const (
	MemberToken  = "sk_member"
	ManagerToken = "sk_manager"
)

// Version is a version to publish.
type Version struct {
	// Namespace is "global" if empty.
	Namespace, Slug, Label string
	PublishedAt            time.Time
	Changelog              string
	// Files maps each path of the package, SKILL.md among them, to its content.
	Files map[string]string
	// Controls are the declarations. The hashes of the packaged files that they cite are filled in.
	Controls []hub.Control
	// NoSnapshot makes the version older than the compliance feature.
	NoSnapshot bool
	// Private hides the skill from anonymous callers.
	Private bool
}

// Registry is an http.Handler that can be changed while it serves.
type Registry struct {
	mu     sync.Mutex
	lastID int64
	rows   []row
}

type row struct {
	hub.Version
	skill   hub.Coordinate
	files   map[string]string
	private bool
}

// New returns a registry that has published versions, in that order. The same versions always get the same ids.
func New(versions ...Version) *Registry {
	r := &Registry{lastID: 4100}
	for _, v := range versions {
		r.Publish(v)
	}
	return r
}

// Publish adds a version with a new id, in place of any that has its label.
func (r *Registry) Publish(v Version) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastID++
	added := row{
		Version: hub.Version{
			ID: r.lastID, Label: v.Label, Status: hub.Published, Changelog: v.Changelog,
			FileCount: len(v.Files), PublishedAt: v.PublishedAt.UTC(),
		},
		skill: coordinate(v.Namespace, v.Slug), files: v.Files, private: v.Private,
	}
	if !v.NoSnapshot {
		added.Snapshot = hub.NewSnapshot(withHashes(v.Controls, added.hashes()))
	}
	r.rows = append(slices.DeleteFunc(r.rows, func(o row) bool { return o.skill == added.skill && o.Label == v.Label }), added)
}

// Yank withdraws a version, which then vanishes for all but a manager.
func (r *Registry) Yank(namespace, slug, label string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.find(namespace, slug, label).Status = hub.Yanked
}

// Pin returns what a runtime records on installing a version from this registry, when it is served at base.
func (r *Registry) Pin(base, namespace, slug, label string) run.Registry {
	r.mu.Lock()
	defer r.mu.Unlock()
	v := r.find(namespace, slug, label)
	return run.Registry{
		URL: base, Namespace: v.skill.Namespace, Slug: slug, RequestedVersion: "latest", ResolvedVersion: label,
		VersionID: v.IDText(), ComplianceDigest: v.ComplianceDigest(), PackageDigest: hub.Fingerprint(v.hashes()),
	}
}

// find panics if the version was never published, which is a mistake in the caller's fixture.
func (r *Registry) find(namespace, slug, label string) *row {
	skill := coordinate(namespace, slug)
	i := slices.IndexFunc(r.rows, func(o row) bool { return o.skill == skill && o.Label == label })
	if i < 0 {
		panic("standin: " + skill.String() + " has no version " + label)
	}
	return &r.rows[i]
}

func coordinate(namespace, slug string) hub.Coordinate {
	return hub.Coordinate{Namespace: cmp.Or(namespace, "global"), Slug: slug}
}

func (r *row) hashes() map[string]string {
	hashes := make(map[string]string, len(r.files))
	for path, content := range r.files {
		hashes[path] = skill.Sum(content)
	}
	return hashes
}

func withHashes(controls []hub.Control, hashes map[string]string) []hub.Control {
	controls = slices.Clone(controls)
	for i := range controls {
		evidence := append([]hub.Evidence{}, controls[i].Evidence...)
		for j := range evidence {
			evidence[j].SHA256 = hashes[evidence[j].Path]
		}
		controls[i].Evidence = evidence
	}
	return controls
}
