package views

import (
	"net/url"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/query"
)

// Placeholder is the path segment that stands for a name given as a parameter instead: id for a run, skill for a skill.
// Browsers collapse the segments "." and "..", even when they are escaped.
const Placeholder = "-"

func segment(name, param string, q url.Values) string {
	if name == "." || name == ".." || name == Placeholder {
		q.Set(param, name)
		return Placeholder
	}
	return url.PathEscape(name)
}

func pageURL(path string, q url.Values) string {
	if len(q) == 0 {
		return path
	}
	return path + "?" + q.Encode()
}

// OverviewURL links to the overview.
func OverviewURL(f query.Filter) string { return pageURL("/", f.Values()) }

// RunsURL links to exactly the runs that f picks.
func RunsURL(f query.Filter) string { return pageURL("/runs", f.Values()) }

// SessionURL lists all the turns of a run's session.
func SessionURL(r *run.Record) string {
	return RunsURL(query.Filter{Session: r.SessionID, Source: r.Source, Range: query.AllTime})
}

// ChangesURL links to the shifts in the rates.
func ChangesURL(f query.Filter) string { return pageURL("/changes", f.Values()) }

// CompareURL links to the comparison page.
func CompareURL(f query.Filter) string { return pageURL("/compare", f.Values()) }

// RunURL is a run's permalink. The zone may be nil.
func RunURL(id string, zone *time.Location) string {
	return runSubURL(id, "", query.Filter{Zone: zone}.Values())
}

// runSubURL links to a page or action under a run, such as "/similar".
func runSubURL(id, suffix string, q url.Values) string {
	return pageURL("/runs/"+segment(id, "id", q)+suffix, q)
}

// skillSubURL links to a page or action under a skill, such as "/rules".
func skillSubURL(name, suffix string, q url.Values) string {
	q.Del("skill")
	return pageURL("/skills/"+segment(name, "skill", q)+suffix, q)
}

// SkillURL links to a skill's page.
func SkillURL(name string, f query.Filter) string { return skillSubURL(name, "", f.Values()) }

// RulesURL links to a skill's rules editor.
func RulesURL(name string, f query.Filter) string { return skillSubURL(name, "/rules", f.Values()) }

// VersionsURL links to the list of a skill's versions.
func VersionsURL(name string, f query.Filter) string {
	return skillSubURL(name, "/versions", f.Values())
}

// DiffURL links to the diff from version a of a skill to version b, each given by its label.
func DiffURL(name, a, b string) string {
	return skillSubURL(name, "/diff", url.Values{"a": {a}, "b": {b}})
}
