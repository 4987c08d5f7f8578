// Package views draws the dashboard's pages and charts: typed values in, HTML out. A view never fetches.
package views

import (
	"net/url"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
)

// Page is what the layout needs to know about the request.
type Page struct {
	Title string
	// URL holds the path and query that were asked for.
	URL url.URL
	// Origin is the scheme and host by which the browser reached the server, for commands to copy.
	Origin string
	// User is who is signed in, and empty when the server asks nobody to.
	User string
	// CanSignOut is set when the user signed in with a token, and not through a proxy.
	CanSignOut bool
	CanWrite   bool
	// Rejudging is the number of changes that the verdicts do not show yet.
	Rejudging int
	// DiskFull is set while nothing can be stored for lack of space.
	DiskFull bool
	// Mistakes are about the parameters that were left out of the page's filter.
	Mistakes []*api.ParamError
}

// Link is a text that leads somewhere.
type Link struct{ Text, Href string }

// tab is a link in a row of which one is the page being shown.
type tab struct {
	Link
	current bool
}

// nav carries the page's period, time zone, source and attributes along to the pages that have a filter bar.
func (p Page) nav() []tab {
	asked, _ := api.ParsePageFilter(p.URL.Query())
	f := asked.Period()
	f.Attrs = asked.Attrs
	section, _, _ := strings.Cut(strings.TrimPrefix(p.URL.Path, "/"), "/")
	return []tab{
		{Link{"Overview", api.OverviewURL(f)}, section == "" || section == "skills"},
		{Link{"Problems", api.ProblemsURL(f)}, section == "problems"},
		{Link{"Runs", api.RunsURL(f)}, section == "runs" || section == "sessions"},
		{Link{"Rates", api.RatesURL(f)}, section == "rates"},
		{Link{"Changes", api.ChangesURL(f)}, section == "changes"},
		{Link{"Compare", api.CompareURL(f)}, section == "compare"},
		{Link{"Postmortems", api.PostmortemsPage.Path()}, section == "postmortems"},
		{Link{"Audit", api.AuditPage.URL(f.Values())}, section == "audit"},
		{Link{"Sources", api.SourcesPage.Path()}, section == "sources"},
	}
}

// SkillTab names one of a skill's pages.
type SkillTab string

// The tabs of a skill.
const (
	TabSummary  SkillTab = "Summary"
	TabProblems SkillTab = "Problems"
	TabText     SkillTab = "Text"
	TabRuns     SkillTab = "Runs"
	TabRates    SkillTab = "Rates"
	TabRules    SkillTab = "Rules"
	TabVersions SkillTab = "Versions"
	TabChanges  SkillTab = "Changes"
	TabCompare  SkillTab = "Compare"
)

func skillTabs(name string, f api.Filter, current SkillTab) []tab {
	at := func(t SkillTab, href string) tab { return tab{Link{string(t), href}, t == current} }
	all := f.AnyOutcome().WithSkill(name)
	return []tab{
		at(TabSummary, api.SkillURL(name, f)),
		at(TabProblems, api.ProblemsURL(all)),
		at(TabText, api.TextURL(name, f.AnyOutcome())),
		at(TabRuns, api.RunsURL(f.WithSkill(name))),
		at(TabRates, api.RatesURL(all)),
		at(TabChanges, api.ChangesURL(all)),
		at(TabCompare, api.CompareURL(all)),
		at(TabRules, api.RulesURL(name, all)),
		at(TabVersions, api.VersionsURL(name, all)),
	}
}

// Fetched is the answer to one of a page's queries, or why there is none.
type Fetched[T any] struct {
	Value T
	Err   error
}
