package views

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Comparisons is what the compare page shows.
type Comparisons struct {
	Contrast api.Contrast
	Versions TwoVersions
	Periods  api.Comparison
}

// TwoVersions is the versions to choose from and, unless there are too few, the comparison of two.
type TwoVersions struct {
	Labels     []string
	Comparison *api.Comparison
}

// fewRuns is the size of a group below which finding nothing that sets it apart means little.
const fewRuns = 30

// traitCard is the leading values of one kind of trait.
type traitCard struct {
	kind   string
	shares []api.TraitShare
}

// traitCards groups traits by kind, each kind in the place of its strongest value. The values that set the runs apart
// are followed by the most common ones.
func traitCards(traits []api.TraitShare) (apart, alike []traitCard) {
	const most = 4
	var cards []traitCard
	for _, t := range traits {
		i := slices.IndexFunc(cards, func(c traitCard) bool { return c.kind == t.Kind })
		if i < 0 {
			i, cards = len(cards), append(cards, traitCard{kind: t.Kind})
		}
		cards[i].shares = append(cards[i].shares, t)
	}
	for _, c := range cards {
		if i := slices.IndexFunc(c.shares, func(t api.TraitShare) bool { return !t.SetsApart }); i >= 0 {
			slices.SortStableFunc(c.shares[i:], func(a, b api.TraitShare) int { return cmp.Compare(b.InGroup.K, a.InGroup.K) })
		}
		c.shares = c.shares[:min(most, len(c.shares))]
		if c.shares[0].SetsApart {
			apart = append(apart, c)
		} else {
			alike = append(alike, c)
		}
	}
	return apart, alike
}

func cardKinds(cards []traitCard) string {
	var kinds []string
	for _, c := range cards {
		kinds = append(kinds, (api.Trait{Kind: c.kind}).KindTitle())
	}
	return strings.Join(kinds, ", ")
}

// groupName names the runs that are set against the followed ones.
func groupName(group api.Filter) string {
	switch {
	case group.Cause != "":
		return "“" + group.Cause.Title() + "”"
	case group.Activation == triage.Miss:
		return "Activation misses"
	case group.Compliance == triage.Miss:
		return "Compliance misses"
	case group.Bucket == api.AnyFailure:
		return "Failures"
	case group.Bucket != "":
		return group.Bucket.Title()
	}
	return "These runs"
}

func groupTone(group api.Filter) Tone {
	if group.Bucket == "" || group.Bucket == api.AnyFailure {
		return ToneBad
	}
	return bucketTone(group.Bucket)
}

// ContrastSentence says in plain text what sets the runs apart most, or why nothing does.
func ContrastSentence(c api.Contrast) string {
	switch {
	case c.Runs == 0:
		return "There are no such runs in this period."
	case c.Followed == 0:
		return "There are no followed runs to set these against. A run is followed when it meets a rule, from the skill's text or its rules file."
	case len(c.Traits) > 0 && c.Traits[0].SetsApart:
		t := c.Traits[0]
		subject := t.KindTitle() + " " + t.Value
		if t.Kind == api.KindWith {
			subject = t.Value + " loaded too"
		}
		return fmt.Sprintf("%s of these runs had %s, against %s of the followed ones.", format.Rate(t.InGroup), subject, format.Rate(t.InFollowed))
	case min(c.Runs, c.Followed) < fewRuns:
		return fmt.Sprintf("Too few runs to tell: %s against %s followed.", format.Count(c.Runs), format.Count(c.Followed))
	}
	return "Nothing sets these runs apart: every difference is slight, or within what chance explains."
}

// groupTabs switches between the failure buckets, and keeps the page's other parameters.
func groupTabs(b filterBar) []tab {
	group, _ := b.filter.ContrastGroups()
	var tabs []tab
	for _, bucket := range append([]triage.Bucket{api.AnyFailure}, triage.Failures()...) {
		tabs = append(tabs, tab{Link{api.BucketTitle(bucket), b.url(b.filter.AnyOutcome().WithBucket(bucket))}, bucket == group.Bucket})
	}
	return tabs
}

// formValues are the page's parameters that a form with the named fields must keep.
func formValues(p Page, f api.Filter, fields ...string) url.Values {
	return filterBar{p, f}.without(fields...)
}

func sideName(f api.Filter, s api.Side) string {
	if s.Version != "" {
		return s.Version
	}
	return format.Period(s.From, s.To, f.Location())
}

func measureName(m api.Measure) string {
	if m.Metric != "" {
		return m.Metric.Title()
	}
	return m.Bucket.Title()
}

func measureURL(f api.Filter, side api.Side, m api.Measure) string {
	return api.RunsURL(m.Over(f, side).WithBucket(m.Bucket))
}

// measureReading says what the difference means: more of a rate is better, and more of a bucket is worse.
func measureReading(m api.Measure) (string, Tone) {
	switch reading := m.Difference.Reading; {
	case reading == stats.TooFew && m.Mixed:
		return "Cannot tell: older versions ran too", ToneNeutral
	case reading == stats.TooFew:
		return "Too few runs to tell", ToneNeutral
	case reading == stats.Same:
		return fmt.Sprintf("The same, within %.0f points", 100*stats.Margin), ToneNeutral
	case (reading == stats.Higher) == (m.Metric != ""):
		return "B is better", ToneGood
	}
	return "B is worse", ToneBad
}

// formatPoints writes a difference of 0.27 as "+27", and one of less than a point with a decimal.
func formatPoints(d float64) string {
	text := fmt.Sprintf("%+.0f", 100*d)
	switch size := math.Abs(100 * d); {
	case size < 0.05:
		return "0"
	case size < 0.95:
		text = fmt.Sprintf("%+.1f", 100*d)
	}
	return strings.Replace(text, "-", "−", 1)
}

// differenceScale returns where a difference lies in a plot that holds all of c's intervals, with nought in the middle.
func differenceScale(c api.Comparison) func(float64) string {
	reach := 2 * stats.Margin
	for _, m := range c.Measures {
		if m.A.N > 0 && m.B.N > 0 {
			reach = max(reach, -m.Difference.Low, m.Difference.High)
		}
	}
	return func(d float64) string { return pct(50 + 50*d/reach) }
}
