package api

import (
	"net/url"
	"time"
)

// OverviewURL links to the overview.
func OverviewURL(f Filter) string { return OverviewPage.URL(f.Values()) }

// RunsURL links to exactly the runs that f picks.
func RunsURL(f Filter) string { return RunsPage.URL(f.Values()) }

// RatesURL links to the rates over time and by version.
func RatesURL(f Filter) string { return RatesPage.URL(f.Values()) }

// ChangesURL links to the shifts in the rates.
func ChangesURL(f Filter) string { return ChangesPage.URL(f.Values()) }

// CompareURL links to the comparison page.
func CompareURL(f Filter) string { return ComparePage.URL(f.Values()) }

// AuditURL links to the registry versions and runs that f picks.
func AuditURL(f Filter) string { return AuditPage.URL(f.Values()) }

// RunURL is a run's permalink. The zone may be nil.
func RunURL(id string, zone *time.Location) string { return VerdictURL(id, Filter{Zone: zone}) }

// VerdictURL links to a run's page, led by the verdict of f's skill and in f's time zone.
func VerdictURL(id string, f Filter) string {
	return RunPage.URL(Filter{Zone: f.Zone, Skill: f.Skill}.Values(), id)
}

// SkillURL links to a skill's page.
func SkillURL(name string, f Filter) string { return SkillPage.URL(f.Values(), name) }

// TextURL links to a skill's text.
func TextURL(name string, f Filter) string { return TextPage.URL(f.Values(), name) }

// RulesURL links to a skill's rules editor.
func RulesURL(name string, f Filter) string { return RulesPage.URL(f.Values(), name) }

// VersionsURL links to the list of a skill's versions.
func VersionsURL(name string, f Filter) string { return VersionsPage.URL(f.Values(), name) }

// DiffURL links to the diff from version a of a skill to version b, each given by its label.
func DiffURL(name, a, b string) string { return DiffPage.URL(url.Values{"a": {a}, "b": {b}}, name) }

// EditURL links to the diff that a version of a skill made to the one before it.
func EditURL(name, label string) string { return DiffPage.URL(url.Values{"b": {label}}, name) }

// SnapshotURL links to the page of a registry's version.
func SnapshotURL(registry, id string, zone *time.Location) string {
	return SnapshotPage.URL(Filter{Zone: zone}.WithAudit(AuditTerms{Registry: registry}).Values(), id)
}
