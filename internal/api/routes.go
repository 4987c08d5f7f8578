package api

import (
	"cmp"
	"maps"
	"net/url"
	"strings"
)

// Route is the path of a page or of the API, in which a segment such as ":id" stands for a name.
type Route string

// The pages, and what their forms post to.
const (
	OverviewPage Route = "/"
	RatesPage    Route = "/rates"
	ChangesPage  Route = "/changes"
	ComparePage  Route = "/compare"
	SourcesPage  Route = "/sources"
	AuditPage    Route = "/audit"
	SnapshotPage Route = "/audit/versions/:id"

	ProblemsPage    Route = "/problems"
	ProblemPage           = ProblemsPage + "/:id"
	ProblemMarkdown       = ProblemPage + "/markdown"
	SessionPage     Route = "/sessions/:id"

	RunsPage      Route = "/runs"
	RunsCSV       Route = "/runs.csv"
	RunPage       Route = "/runs/:id"
	CallPage            = RunPage + "/call"
	SimilarPage         = RunPage + "/similar"
	MarkForm            = RunPage + "/marks"
	UnmarkForm          = RunPage + "/marks/remove"
	DeleteRunForm       = RunPage + "/delete"

	SkillPage         Route = "/skills/:skill"
	TextPage                = SkillPage + "/text"
	HighlightsPart          = TextPage + "/highlights"
	RulesPage               = SkillPage + "/rules"
	BacktestForm            = RulesPage + "/backtest"
	RulesProgressPart       = RulesPage + "/progress"
	VersionsPage            = SkillPage + "/versions"
	DiffPage                = SkillPage + "/diff"

	PostmortemsPage      Route = "/postmortems"
	NewPostmortemPage          = PostmortemsPage + "/new"
	PostmortemPage             = PostmortemsPage + "/:id"
	PostmortemMarkdown         = PostmortemPage + "/markdown"
	EditPostmortemForm         = PostmortemPage + "/edit"
	DeletePostmortemForm       = PostmortemPage + "/delete"

	SignInPage  Route = "/login"
	SignOutForm Route = "/logout"
)

// The routes for programs that lie outside the API.
const (
	HealthRoute       Route = "/healthz"
	ActiveHealthRoute       = HealthRoute + "/active"
	MetricsRoute      Route = "/metrics"
	OTLPPrefix        Route = "/v1/"
	TracesRoute             = OTLPPrefix + "traces"
)

// Prefix begins every route of the API.
const Prefix Route = "/api/v1"

// The routes of the API. docs/api.md describes them.
const (
	StatusRoute     = Prefix + "/status"
	SourcesRoute    = Prefix + "/sources"
	RejectionsRoute = Prefix + "/rejections"
	LabelsRoute     = Prefix + "/labels"
	ReportsRoute    = Prefix + "/reports"
	BackupRoute     = Prefix + "/backup"
	RestoreRoute    = Prefix + "/restore"
	ErasureRoute    = Prefix + "/erasure"
	SessionRoute    = Prefix + "/sessions/:id"

	RunsRoute           = Prefix + "/runs"
	RunRoute            = RunsRoute + "/:id"
	RegistryChecksRoute = RunRoute + "/registry"
	ReportRoute         = RunRoute + "/reports/:report"

	ProblemsRoute = Prefix + "/problems"
	ProblemRoute  = ProblemsRoute + "/:id"

	FindingsRoute        = Prefix + "/findings"
	BucketsRoute         = Prefix + "/buckets"
	RatesRoute           = Prefix + "/rates"
	VersionRatesRoute    = RatesRoute + "/versions"
	MissesRoute          = RatesRoute + "/misses"
	ChangesRoute         = Prefix + "/changes"
	CompareTraitsRoute   = Prefix + "/compare/traits"
	CompareVersionsRoute = Prefix + "/compare/versions"
	ComparePeriodsRoute  = Prefix + "/compare/periods"
	AuditRoute           = Prefix + "/audit"
	SnapshotRoute        = AuditRoute + "/versions/:id"

	VersionsRoute = Prefix + "/skills/:skill/versions"
	HoldoutsRoute = Prefix + "/skills/:skill/holdouts"
	RulesRoute    = Prefix + "/skills/:skill/rules"
	BacktestRoute = RulesRoute + "/backtest"
)

// Placeholder is the path segment that stands for a name given as a parameter instead, such as id for ":id".
// Browsers collapse the segments "." and "..", even when they are escaped.
const Placeholder = "-"

// URL returns the route's path with a query, which may be nil. The names take the places of its named segments, and of
// any parameters that are called the same.
func (r Route) URL(q url.Values, names ...string) string {
	params := url.Values{}
	maps.Copy(params, q)
	segments := strings.Split(string(r), "/")
	for i, segment := range segments {
		param, named := strings.CutPrefix(segment, ":")
		if !named {
			continue
		}
		params.Del(param)
		segments[i] = url.PathEscape(names[0])
		if names[0] == "." || names[0] == ".." || names[0] == Placeholder {
			segments[i] = Placeholder
			params.Set(param, names[0])
		}
		names = names[1:]
	}
	if len(params) == 0 {
		return strings.Join(segments, "/")
	}
	return strings.Join(segments, "/") + "?" + params.Encode()
}

// Path is URL with no query.
func (r Route) Path(names ...string) string { return r.URL(nil, names...) }

// Match reports whether u is an address of the route, and returns the name in its last named segment.
func (r Route) Match(u *url.URL) (name string, ok bool) {
	want, got := strings.Split(string(r), "/"), strings.Split(u.EscapedPath(), "/")
	if len(want) != len(got) {
		return "", false
	}
	for i, segment := range want {
		param, named := strings.CutPrefix(segment, ":")
		switch {
		case !named && got[i] != segment, named && got[i] == "":
			return "", false
		case named && got[i] == Placeholder:
			name = cmp.Or(u.Query().Get(param), Placeholder)
		case named:
			// The path was parsed, so its escapes are valid.
			name, _ = url.PathUnescape(got[i])
		}
	}
	return name, true
}
