package views

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/query"
)

// Comparisons is what the compare page shows. Versions is nil unless two versions of one skill were compared.
type Comparisons struct {
	Contrast query.Contrast
	// Labels are the versions to choose from.
	Labels   []string
	Versions *query.Comparison
	Periods  query.Comparison
}

// fewRuns is the size of a group below which finding nothing that sets it apart means little.
const fewRuns = 30

// traitCard is the leading values of one kind of trait.
type traitCard struct {
	kind   string
	shares []query.TraitShare
}

// traitCards groups traits by kind, each kind in the place of its strongest value. The values that set the runs apart
// are followed by the most common ones.
func traitCards(traits []query.TraitShare) (apart, alike []traitCard) {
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
		if i := slices.IndexFunc(c.shares, func(t query.TraitShare) bool { return !t.SetsApart }); i >= 0 {
			slices.SortStableFunc(c.shares[i:], func(a, b query.TraitShare) int { return cmp.Compare(b.InGroup.K, a.InGroup.K) })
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
		kinds = append(kinds, traitKind(c.kind))
	}
	return strings.Join(kinds, ", ")
}

// groupName names the runs that are set against the followed ones.
func groupName(group query.Filter) string {
	switch {
	case group.Cause != "":
		return "“" + group.Cause.Title() + "”"
	case group.Activation == triage.Miss:
		return "Activation misses"
	case group.Compliance == triage.Miss:
		return "Compliance misses"
	case group.Bucket == query.AnyFailure:
		return "Failures"
	case group.Bucket != "":
		return group.Bucket.Title()
	}
	return "These runs"
}

func groupTone(group query.Filter) Tone {
	if group.Bucket == "" || group.Bucket == query.AnyFailure {
		return ToneBad
	}
	return bucketTone(group.Bucket)
}

// ContrastSentence says in plain text what sets the runs apart most, or why nothing does.
func ContrastSentence(c query.Contrast) string {
	switch {
	case c.Runs == 0:
		return "There are no such runs in this period."
	case c.Followed == 0:
		return "There are no followed runs to set these against. A run is followed when it meets a rule, from the skill's text or its rules file."
	case len(c.Traits) > 0 && c.Traits[0].SetsApart:
		t := c.Traits[0]
		subject := traitKind(t.Kind) + " " + t.Value
		if t.Kind == query.KindWith {
			subject = t.Value + " loaded too"
		}
		return fmt.Sprintf("%s of these runs had %s, against %s of the followed ones.", formatRate(t.InGroup), subject, formatRate(t.InFollowed))
	case min(c.Runs, c.Followed) < fewRuns:
		return fmt.Sprintf("Too few runs to tell: %s against %s followed.", formatCount(c.Runs), formatCount(c.Followed))
	}
	return "Nothing sets these runs apart: every difference is slight, or within what chance explains."
}

// groupTabs switches between the failure buckets, and keeps the page's other parameters.
func groupTabs(b filterBar) []tab {
	group, _ := b.filter.ContrastGroups()
	var tabs []tab
	for _, bucket := range append([]triage.Bucket{query.AnyFailure}, triage.Failures()...) {
		tabs = append(tabs, tab{Link{bucketTitle(bucket), b.url(b.filter.AnyOutcome().WithBucket(bucket))}, bucket == group.Bucket})
	}
	return tabs
}

// formValues are the page's parameters that a form with the named fields must keep.
func formValues(p Page, f query.Filter, fields ...string) url.Values {
	return filterBar{p, f}.without(fields...)
}

func sideName(f query.Filter, s query.Side) string {
	if s.Version != "" {
		return s.Version
	}
	return formatPeriod(s.From, s.To, f.Location())
}

func measureName(m query.Measure) string {
	if m.Metric != "" {
		return m.Metric.Title()
	}
	return m.Bucket.Title()
}

func measureURL(f query.Filter, side query.Side, m query.Measure) string {
	if m.Metric != "" {
		return rateURL(side.Runs(f), m.Metric)
	}
	return RunsURL(side.Runs(f).WithBucket(m.Bucket))
}

// measureReading says what the difference means: more of a rate is better, and more of a bucket is worse.
func measureReading(m query.Measure) (string, Tone) {
	switch reading := m.Difference.Reading; {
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
func differenceScale(c query.Comparison) func(float64) string {
	reach := 2 * stats.Margin
	for _, m := range c.Measures {
		if m.A.N > 0 && m.B.N > 0 {
			reach = max(reach, -m.Difference.Low, m.Difference.High)
		}
	}
	return func(d float64) string { return pct(50 + 50*d/reach) }
}
