package views

import (
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// recentVersions is how many versions the history shows unfolded, besides those that have runs.
const recentVersions = 10

// VersionsData is all that the versions page shows.
type VersionsData struct {
	History  api.VersionHistory
	Adoption Fetched[api.Timeline]
	Holdouts Fetched[api.Holdouts]
	// Attributes are those by which the holdouts can be split.
	Attributes []string
}

func holdoutsURL(f api.Filter, attribute string) string {
	q := f.Values()
	q.Set("by", attribute)
	return api.VersionsPage.URL(q, f.Skill) + "#holdouts"
}

func holdoutRuns(f api.Filter, attribute string, h api.Holdout) api.Filter {
	f = f.AnyOutcome()
	f.Stale, f.Loaded = true, true
	return f.WithAttr(attribute, h.Value).WithVersion(h.Version)
}

// foldVersions splits off the old versions that have no runs in the period.
func foldVersions(all []api.VersionInfo) (shown, folded []api.VersionInfo) {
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
func sameTextAs(h api.VersionHistory, v api.VersionInfo) string {
	i := slices.IndexFunc(h.Published, func(o api.VersionInfo) bool {
		return o.CanonicalHash == v.CanonicalHash && o.PublishedAt.Before(v.PublishedAt)
	})
	if i < 0 || v.CanonicalHash == "" {
		return ""
	}
	return h.Published[i].Label
}

// currentRef is empty if every version is withdrawn.
func currentRef(h api.VersionHistory) string {
	if i := slices.IndexFunc(h.Published, func(v api.VersionInfo) bool { return v.Current }); i >= 0 {
		return h.Published[i].Ref
	}
	return ""
}

func originTitle(v api.VersionInfo) string {
	switch v.Origin {
	case skill.FromGit:
		return "Git"
	case skill.FromRegistry:
		return registryName(v.Registry)
	case api.Observed:
		return "Seen in runs"
	}
	return "API"
}

// versionOption names a version in a menu.
func versionOption(v api.VersionInfo, zone *time.Location) string {
	return v.Ref + " · " + format.Date(v.PublishedAt, zone)
}

// formatSpan writes a long duration in its largest unit, such as "9 days".
func formatSpan(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return format.CountOf(d/(24*time.Hour), "day")
	case d >= time.Hour:
		return format.CountOf(d/time.Hour, "hour")
	}
	return format.CountOf(d/time.Minute, "minute")
}

func longestOverdue(rows []api.Holdout) float64 {
	longest := time.Minute
	for _, h := range rows {
		longest = max(longest, h.Overdue())
	}
	return float64(longest)
}
