package api

import (
	"errors"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/hub"
)

// minDigestDigits is the shortest beginning of a digest that is searched for.
const minDigestDigits = 6

// AuditFilter picks runs by the registry records of their skills.
type AuditFilter struct {
	AuditTerms
	// Pins are the elements of run_index.pins that meet the terms. Service.Resolve finds them.
	Pins []string
}

// AuditTerms must all hold for one skill of a run.
type AuditTerms struct {
	// Control is "standard:id", or either part alone, in any letter case.
	Control   string
	VersionID string
	// Digest is a compliance or package digest, or its beginning.
	Digest string
	// Registry is a base URL. Version ids are unique only within one.
	Registry string
	// Mismatch asks for a version id or digest that differs from the registry's.
	Mismatch bool
}

// WithAudit returns f with other audit terms. It must be resolved again before it is queried.
func (f Filter) WithAudit(t AuditTerms) Filter {
	f.Audit = AuditFilter{AuditTerms: t}
	return f
}

// Any reports whether the terms ask for anything.
func (t AuditTerms) Any() bool { return t != AuditTerms{} }

// normalize checks the terms as a URL gave them, and gives the registry its one spelling.
func (t *AuditTerms) normalize() (err error) {
	if t.Digest != "" && len(bareDigest(t.Digest)) < minDigestDigits {
		return &ParamError{"digest", errors.New("want at least its first six digits")}
	}
	if t.Registry == "" {
		return nil
	}
	t.Registry, err = hub.BaseURL(t.Registry)
	if err != nil {
		return &ParamError{"registry", err}
	}
	return nil
}

// MetBy reports whether the terms hold for a skill of a run.
func (t AuditTerms) MetBy(check *hub.Check) bool {
	return (!t.Mismatch || check.Mismatch()) && t.Describe(check.Registry, check.Executed())
}

// Describe reports whether the terms, Mismatch aside, fit a version of a registry.
func (t AuditTerms) Describe(registry string, e hub.Executed) bool {
	return (t.Registry == "" || t.Registry == registry) &&
		(t.VersionID == "" || t.VersionID == e.VersionID) &&
		(t.Digest == "" || slices.ContainsFunc(e.Digests, t.beginsDigest)) &&
		(t.Control == "" || slices.ContainsFunc(e.Controls, t.namesControl))
}

func (t AuditTerms) beginsDigest(digest string) bool {
	return strings.HasPrefix(bareDigest(digest), bareDigest(t.Digest))
}

func (t AuditTerms) namesControl(c hub.Control) bool {
	return slices.ContainsFunc([]string{c.Key(), c.Standard + " " + c.ID, c.Standard, c.ID}, func(name string) bool {
		return strings.EqualFold(name, t.Control)
	})
}

func bareDigest(digest string) string { return strings.TrimPrefix(strings.ToLower(digest), "sha256:") }
