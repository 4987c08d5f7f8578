package views

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// auditOfAllRuns links to what the terms find among the runs of all time and sources.
func auditOfAllRuns(terms api.AuditTerms, zone *time.Location) string {
	return api.AuditURL(api.Filter{Source: api.AllSources, Range: api.AllTime, Zone: zone}.WithAudit(terms))
}

// runsOfVersion narrows f to the runs that executed a registry's version.
func runsOfVersion(f api.Filter, registry, id string) api.Filter {
	terms := f.Audit.AuditTerms
	terms.Registry, terms.VersionID = registry, id
	return f.WithAudit(terms)
}

// mismatching narrows f to the runs that differ from their registry.
func mismatching(f api.Filter) api.Filter {
	terms := f.Audit.AuditTerms
	terms.Mismatch = true
	return f.WithAudit(terms)
}

type namedFinding struct {
	name string
	hub.Finding
}

func findingsOf(c hub.Comparison) []namedFinding {
	return []namedFinding{{"Version id", c.VersionID}, {"Compliance digest", c.ComplianceDigest}, {"Package digest", c.PackageDigest}}
}

func (f namedFinding) badge() (Tone, string) {
	switch f.Result {
	case hub.Matches:
		return ToneGood, "✓ Matches"
	case hub.Differs:
		return ToneBad, "≠ Differs"
	}
	return ToneNeutral, "Cannot be checked"
}

// formatAge writes how long before now something happened, such as "3 minutes ago".
func formatAge(t, now time.Time) string {
	if now.Sub(t) < time.Minute {
		return "less than a minute ago"
	}
	return humanize.RelTime(t, now, "ago", "")
}

// shortDigest keeps enough of a digest to search for it.
func shortDigest(digest string) string {
	hash, _ := skill.ParseHash(digest)
	return shortHash(hash)
}

// registryName is a registry's address without its scheme.
func registryName(base string) string {
	_, name, _ := strings.Cut(base, "://")
	return name
}

// isWebAddress reports whether an author's evidence may be made a link.
func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// shortHash returns the first 12 characters of a hash.
func shortHash(hash string) string { return fmt.Sprintf("%.12s", hash) }
