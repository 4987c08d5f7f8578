package views

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// filterBar builds the links of a page's filter bar. Each is the page's own address with some parameters changed.
type filterBar struct {
	page   Page
	filter api.Filter
}

// option is one entry of a menu.
type option struct {
	Link
	current bool
	tone    Tone
}

// ofOneSkill names the pages' own parameters that mean nothing for another skill.
var ofOneSkill = []string{"a", "b", "draft", "base", "set", "line", "show"}

// values returns the parameters that show f on this page, with those that are the page's own.
func (b filterBar) values(f api.Filter) url.Values {
	q := b.page.URL.Query()
	maps.DeleteFunc(q, func(name string, v []string) bool {
		return v[0] == "" || api.IsFilterParam(name) || name == "cursor" || name == "saved" || f.Skill != b.filter.Skill && slices.Contains(ofOneSkill, name)
	})
	maps.Copy(q, f.Values())
	if b.onProblemPage() || b.onSkillPage() && !b.page.URL.Query().Has("skill") {
		q.Del("skill")
	}
	return q
}

// onProblemPage reports whether the page is about one problem, which fixes the skill and the outcome.
func (b filterBar) onProblemPage() bool {
	_, ok := api.ProblemPage.Match(&b.page.URL)
	return ok
}

// mistakeIn says what was wrong with any of the named parameters, or nothing.
func (b filterBar) mistakeIn(names ...string) string {
	for _, m := range b.page.Mistakes {
		if slices.Contains(names, m.Name) {
			return capitalized(m.Err.Error()) + "."
		}
	}
	return ""
}

// pathOf parses an address that a route has made.
func pathOf(address string) url.URL {
	u, _ := url.Parse(address)
	return *u
}

func (b filterBar) onSkillPage() bool { return strings.HasPrefix(b.page.URL.Path, "/skills/") }

func (b filterBar) path() string { return b.page.URL.EscapedPath() }

func (b filterBar) url(f api.Filter) string { return pageURL(b.path(), b.values(f)) }

// without returns the page's parameters less the named ones.
func (b filterBar) without(names ...string) url.Values {
	q := b.values(b.filter)
	for _, name := range names {
		q.Del(name)
	}
	return q
}

// permalink shows the same runs tomorrow.
func (b filterBar) permalink() string {
	q := b.values(b.filter.Absolute())
	if cursor := b.page.URL.Query().Get("cursor"); cursor != "" {
		q.Set("cursor", cursor)
	}
	return pageURL(b.path(), q)
}

func (b filterBar) saveURL() string {
	return api.NewPostmortemPage.URL(url.Values{"view": {b.url(b.filter.Absolute())}})
}

// skills leads from the overview to a skill's page and back.
func (b filterBar) skills(names []string) []option {
	return options("All skills", names, b.filter.Skill, func(name string) string {
		f := b.filter.ForSkill(name)
		switch {
		case !b.onSkillPage() && b.path() != api.OverviewPage.Path():
			return b.url(f)
		case name == "":
			return api.OverviewURL(f)
		}
		return api.SkillURL(name, f)
	})
}

func (b filterBar) versions(labels []string) []option {
	f := b.filter
	f.Current = ""
	return options("All versions", labels, b.filter.Version, func(v string) string { return b.url(f.WithVersion(v)) })
}

func options(all string, values []string, current string, link func(string) string) []option {
	var out []option
	for _, v := range append([]string{""}, values...) {
		out = append(out, option{Link: Link{cmp.Or(v, all), link(v)}, current: v == current})
	}
	return out
}

func (b filterBar) ranges() []option {
	var out []option
	for _, r := range []api.Range{"24h", "7d", api.DefaultRange, "90d", "365d", api.AllTime} {
		out = append(out, option{Link: Link{rangeTitle(r), b.url(b.filter.Last(r))}, current: r == b.filter.Range})
	}
	return out
}

func rangeTitle(r api.Range) string {
	switch d := r.Duration(); {
	case d == 0:
		return "All time"
	case strings.HasSuffix(string(r), "h"):
		return "Last " + format.CountOf(d/time.Hour, "hour")
	default:
		return "Last " + format.CountOf(d/(24*time.Hour), "day")
	}
}

func (b filterBar) timeTitle() string {
	f := b.filter
	if f.Range != "" {
		return rangeTitle(f.Range) + " · " + f.Location().String()
	}
	return format.Period(f.From, f.To, f.Location()) + " · " + f.Location().String()
}

// localField writes a bound as the value of a datetime-local input.
func (b filterBar) localField(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(b.filter.Location()).Format("2006-01-02T15:04")
}

func commonZones() []string {
	return []string{
		"UTC", "America/Los_Angeles", "America/Denver", "America/Chicago", "America/New_York", "America/Sao_Paulo",
		"Europe/London", "Europe/Berlin", "Europe/Kyiv", "Africa/Lagos", "Asia/Dubai", "Asia/Kolkata", "Asia/Singapore",
		"Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland",
	}
}

func sourceTitle(s run.Source) string {
	switch s {
	case run.Eval:
		return "Evals"
	case api.AllSources:
		return "Production and evals"
	}
	return "Production"
}

func (b filterBar) sources() []option {
	var out []option
	for _, s := range []run.Source{"", run.Eval, api.AllSources} {
		out = append(out, option{Link: Link{sourceTitle(s), b.sourceURL(s)}, current: s == b.filter.Source})
	}
	return out
}

func (b filterBar) sourceURL(s run.Source) string {
	f := b.filter
	f.Source = s
	return b.url(f)
}

// afresh returns the filter without the rival, rule and the like that came with the last bucket or cause. They would leave
// no run under another.
func (b filterBar) afresh() api.Filter {
	f := b.filter.AnyOutcome()
	f.Reported = b.filter.Reported
	return f
}

func (b filterBar) buckets() []option {
	var out []option
	for _, bucket := range append([]triage.Bucket{"", api.AnyFailure}, triage.Buckets()...) {
		link := Link{api.BucketTitle(bucket), b.url(b.afresh().WithBucket(bucket))}
		out = append(out, option{link, bucket == b.filter.Bucket, bucketTone(bucket)})
	}
	return out
}

func (b filterBar) causes(causes []cause.Cause) []option {
	out := []option{{Link: Link{"All causes", b.url(b.afresh().WithBucket(b.filter.Bucket))}, current: b.filter.Cause == ""}}
	for _, c := range causes {
		out = append(out, option{Link: Link{c.Title(), b.url(b.afresh().WithBucket(b.filter.Bucket).WithCause(c))}, current: c == b.filter.Cause})
	}
	return out
}

func (b filterBar) attribute(a api.AttributeChoice) []option {
	var out []option
	for _, v := range a.Values {
		out = append(out, option{Link: Link{v, b.url(b.filter.WithAttr(a.Name, v))}, current: v == b.filter.Attrs[a.Name]})
	}
	return out
}

func (b filterBar) toggleReported() string {
	f := b.filter
	f.Reported = !f.Reported
	return b.url(f)
}

// chip is a filter in force, with the link that removes it.
type chip struct{ name, value, href string }

// chips returns the filters that the bar's buttons do not already spell out.
func (b filterBar) chips() []chip {
	var out []chip
	for _, name := range slices.Sorted(maps.Keys(b.filter.Attrs)) {
		out = append(out, chip{name, cmp.Or(b.filter.Attrs[name], "not set"), pageURL(b.path(), b.without(api.AttrPrefix+name))})
	}
	for _, t := range b.filter.Terms() {
		if t.Label != "" {
			out = append(out, chip{t.Label, t.Title(), pageURL(b.path(), b.without(t.Param))})
		}
	}
	return out
}

// clearURL keeps the skill and the period.
func (b filterBar) clearURL() string { return b.url(b.filter.Period().WithSkill(b.filter.Skill)) }

func pageURL(path string, q url.Values) string {
	if len(q) == 0 {
		return path
	}
	return path + "?" + q.Encode()
}
