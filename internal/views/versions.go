package views

import (
	"net/url"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/query"
)

// recentVersions is how many versions the history shows unfolded, besides those that have runs.
const recentVersions = 10

// VersionsData is all that the versions page shows.
type VersionsData struct {
	History  query.VersionHistory
	Adoption Fetched[query.Timeline]
	Holdouts Fetched[query.Holdouts]
	// Attributes are those by which the holdouts can be split.
	Attributes []string
}

// ChangeURL links to the diff that a version of a skill made to the one before it.
func ChangeURL(name, label string) string {
	return skillSubURL(name, "/diff", url.Values{"b": {label}})
}

func holdoutsURL(f query.Filter, attribute string) string {
	q := f.Values()
	q.Set("by", attribute)
	return skillSubURL(f.Skill, "/versions", q) + "#holdouts"
}

func holdoutRuns(f query.Filter, attribute string, h query.Holdout) query.Filter {
	f = f.AnyOutcome()
	f.Stale, f.Loaded = true, true
	return f.WithAttr(attribute, h.Value).WithVersion(h.Version)
}

// foldVersions splits off the old versions that have no runs in the period.
func foldVersions(all []query.VersionInfo) (shown, folded []query.VersionInfo) {
	for i, v := range all {
		if i < recentVersions || v.Runs > 0 || v.Current {
			shown = append(shown, v)
		} else {
			folded = append(folded, v)
		}
	}
	return shown, folded
}

// sameTextAs returns the latest earlier version whose body is that of v, as after a revert or an edit to the description.
func sameTextAs(h query.VersionHistory, v query.VersionInfo) string {
	i := slices.IndexFunc(h.Published, func(o query.VersionInfo) bool {
		return o.CanonicalHash == v.CanonicalHash && o.PublishedAt.Before(v.PublishedAt)
	})
	if i < 0 || v.CanonicalHash == "" {
		return ""
	}
	return h.Published[i].Label
}

// currentRef is empty if every version is withdrawn.
func currentRef(h query.VersionHistory) string {
	if i := slices.IndexFunc(h.Published, func(v query.VersionInfo) bool { return v.Current }); i >= 0 {
		return h.Published[i].Ref
	}
	return ""
}

func originTitle(v query.VersionInfo) string {
	switch v.Origin {
	case skill.FromGit:
		return "Git"
	case skill.FromRegistry:
		return registryName(v.Registry)
	case query.Observed:
		return "Seen in runs"
	}
	return "API"
}

// versionOption names a version in a menu.
func versionOption(v query.VersionInfo, zone *time.Location) string {
	return v.Ref + " · " + formatDate(v.PublishedAt, zone)
}

// formatSpan writes a long duration in its largest unit, such as "9 days".
func formatSpan(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return formatCountOf(d/(24*time.Hour), "day")
	case d >= time.Hour:
		return formatCountOf(d/time.Hour, "hour")
	}
	return formatCountOf(d/time.Minute, "minute")
}

func longestOverdue(rows []query.Holdout) float64 {
	longest := time.Minute
	for _, h := range rows {
		longest = max(longest, h.Overdue())
	}
	return float64(longest)
}
