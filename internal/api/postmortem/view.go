package postmortem

import (
	"fmt"
	"maps"
	"net/url"

	"github.com/skilltriage/skilltriage/internal/api"
)

// Kind names a page of the dashboard.
type Kind string

// The pages that can be saved.
const (
	Overview Kind = "overview"
	Skill    Kind = "skill"
	Runs     Kind = "runs"
	Run      Kind = "run"
	Rates    Kind = "rates"
	Changes  Kind = "changes"
	Compare  Kind = "compare"
	Versions Kind = "versions"
	Diff     Kind = "diff"
	Rules    Kind = "rules"
	Text     Kind = "text"
	Audit    Kind = "audit"
	Problems Kind = "problems"
	Problem  Kind = "problem"
)

// View is a page of the dashboard with its filters.
type View struct {
	Kind Kind
	// RunID is set for a run's page, and ProblemID for a problem's.
	RunID, ProblemID string
	Filter           api.Filter
	// Own holds the parameters that are the page's and not the filter's.
	Own url.Values

	path string
}

// pages has the route of each kind of view.
var pages = map[Kind]api.Route{
	Overview: api.OverviewPage, Runs: api.RunsPage, Run: api.RunPage, Rates: api.RatesPage, Changes: api.ChangesPage,
	Compare: api.ComparePage, Audit: api.AuditPage, Problems: api.ProblemsPage, Problem: api.ProblemPage,
	Skill: api.SkillPage, Versions: api.VersionsPage, Diff: api.DiffPage, Rules: api.RulesPage, Text: api.TextPage,
}

// ParseView reads the path and query of a page. Parameters that no page has are dropped.
func ParseView(address string) (View, error) {
	u, err := url.ParseRequestURI(address)
	if err == nil && u.Scheme == "" {
		for kind, route := range pages {
			if name, ok := route.Match(u); ok {
				return newView(kind, name, u)
			}
		}
	}
	return View{}, &api.ParamError{Name: "view", Err: fmt.Errorf("%.64q is not the path of a page that can be saved, such as /skills/deploy", address)}
}

// newView takes the name that the path of u has, if it has one.
func newView(kind Kind, name string, u *url.URL) (v View, err error) {
	q := u.Query()
	v = View{Kind: kind, Own: url.Values{}, path: u.EscapedPath()}
	switch {
	case kind == Run:
		v.RunID = name
	case kind == Problem:
		v.ProblemID = name
	case name != "":
		q.Set("skill", name)
	}
	for _, name := range []string{"id", "a", "b", "a_from", "a_to", "b_from", "b_to", "by", "step", "state"} {
		if value := q.Get(name); value != "" {
			v.Own.Set(name, value)
		}
	}
	v.Filter, err = api.ParseFilter(q)
	return v, err
}

// String returns the address from which ParseView reads v back.
func (v View) String() string {
	q := v.Filter.Values()
	maps.Copy(q, v.Own)
	if len(q) == 0 {
		return v.path
	}
	return v.path + "?" + q.Encode()
}

// frozen fixes the time range, and drops the search text, which may quote a request.
func (v View) frozen() View {
	v.Filter = v.Filter.Absolute()
	v.Filter.Search = ""
	return v
}

// withoutRun turns a run's page into the list of runs around it.
func (v View) withoutRun() View { return View{Kind: Runs, Filter: v.Filter, path: api.RunsPage.Path()} }
