package postmortem

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"

	"github.com/skilltriage/skilltriage/internal/query"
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
)

// View is a page of the dashboard with its filters.
type View struct {
	Kind Kind
	// RunID is set for a run's page.
	RunID  string
	Filter query.Filter
	// Own holds the parameters that are the page's and not the filter's.
	Own url.Values

	path string
}

var viewPath = regexp.MustCompile(`^/(?:(runs|rates|changes|compare|audit)|runs/([^/]+)|skills/([^/]+)(?:/(versions|diff|rules|text))?)?$`)

// ParseView reads the path and query of a page. Parameters that no page has are dropped.
func ParseView(address string) (View, error) {
	u, err := url.ParseRequestURI(address)
	var m []string
	if err == nil && u.Scheme == "" {
		m = viewPath.FindStringSubmatch(u.EscapedPath())
	}
	if m == nil {
		return View{}, &query.ParamError{Name: "view", Err: fmt.Errorf("%.64q is not the path of a page that can be saved, such as /skills/deploy", address)}
	}
	q := u.Query()
	v := View{Kind: cmp.Or(Kind(m[1]), Overview), Own: url.Values{}, path: m[0]}
	switch {
	case m[2] != "":
		v.Kind, v.RunID = Run, named(m[2], q.Get("id"))
	case m[3] != "":
		v.Kind = cmp.Or(Kind(m[4]), Skill)
		q.Set("skill", named(m[3], q.Get("skill")))
	}
	for _, name := range []string{"id", "a", "b", "a_from", "a_to", "b_from", "b_to", "by", "step"} {
		if value := q.Get(name); value != "" {
			v.Own.Set(name, value)
		}
	}
	v.Filter, err = query.ParseFilter(q)
	return v, err
}

// named decodes a path segment. The segment "-" stands for the name in a parameter.
func named(segment, param string) string {
	if segment == "-" && param != "" {
		return param
	}
	// The segment is part of a path that was parsed, so its escapes are valid.
	name, _ := url.PathUnescape(segment)
	return name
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
func (v View) withoutRun() View { return View{Kind: Runs, Filter: v.Filter, path: "/runs"} }
