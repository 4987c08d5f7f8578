package views

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
)

func june(day, hour int) time.Time { return time.Date(2024, 6, day, hour, 0, 0, 0, time.UTC) }

func TestFormats(t *testing.T) {
	berlin := time.FixedZone("CEST", 2*3600)
	for _, c := range [][2]string{
		{format.CountOf(1, "run"), "1 run"},
		{format.CountOf(12000, "run"), "12,000 runs"},
		{format.Share(0, 0), "–"},
		{format.Share(0, 5), "0%"},
		{format.Share(1, 1000), "<1%"},
		{format.Share(999, 1000), ">99%"},
		{format.Duration(59999 * time.Millisecond), "59.9 s"},
		{format.Duration(94 * time.Second), "1 min 34 s"},
		{format.Period(june(4, 0), june(5, 0), time.UTC), "4 Jun 2024"},
		{format.Period(june(3, 22), june(10, 22), berlin), "4 Jun – 10 Jun 2024"},
		{format.Period(june(4, 9), june(4, 10), berlin), "4 Jun 2024, 11:00–12:00"},
		{format.Period(time.Time{}, june(4, 10), time.UTC), "Before 4 Jun 2024, 10:00"},
		{axisCount(0) + " " + axisCount(1500), "0 1.5k"},
		{shellQuote("it's; x"), `"it's; x"`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestLinksSurviveAnyName(t *testing.T) {
	for _, c := range [][2]string{
		{api.RunURL("a/b#c?d%e", nil), "/runs/a%2Fb%23c%3Fd%25e"},
		{api.RunURL("..", nil), "/runs/-?id=.."},
		{api.RunURL("-", nil), "/runs/-?id=-"},
		{api.SkillURL("team/deploy", api.Filter{Skill: "other", Version: "1+b"}), "/skills/team%2Fdeploy?version=1%2Bb"},
		{api.DiffURL(".", "a", "b"), "/skills/-/diff?a=a&b=b&skill=."},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestFilterBarKeepsThePagesOwnParameters(t *testing.T) {
	address, _ := url.Parse("/compare?a=v1&attr.model=m&cursor=c&range=7d&stale=false")
	f, _ := api.ParseFilter(address.Query())
	f.From, f.To = june(1, 0), june(8, 0)
	bar := filterBar{Page{URL: *address}, f}
	if got, want := bar.saveURL(), "/postmortems/new?view="+url.QueryEscape("/compare?a=v1&attr.model=m&from=2024-06-01T00%3A00%3A00Z&to=2024-06-08T00%3A00%3A00Z"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	want := []chip{{"model", "m", "/compare?a=v1&range=7d"}}
	if got := bar.chips(); !slices.Equal(got, want) {
		t.Errorf("got chips %q, want %q", got, want)
	}
}

func TestEmptyPeriodIsAGapInTheLine(t *testing.T) {
	var points []LinePoint
	for i, n := range []int64{2, 4, 0, 1} {
		points = append(points, LinePoint{From: june(1+i, 0), To: june(2+i, 0), K: min(n, 1), N: n})
	}
	got := rateFrame(points, nil, 100).linePath(points)
	if want := "M12.5,50 37.5,75 h0M87.5,0 h0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSparklinePoolsDaysButKeepsLongGaps(t *testing.T) {
	day := func(d int, k int64) LinePoint { return LinePoint{From: june(d, 0), To: june(d+1, 0), K: k, N: 2} }
	var got [][2]int64
	for _, p := range pool([]LinePoint{day(1, 2), day(2, 1), day(3, 0), {From: june(4, 0), To: june(8, 0)}, day(8, 2)}, 4) {
		got = append(got, [2]int64{p.K, p.N})
	}
	if diff := cmp.Diff([][2]int64{{3, 4}, {0, 2}, {0, 0}, {2, 2}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAxesHaveFewRoundTicks(t *testing.T) {
	for days, want := range map[int]string{
		1:   "1 Jun|03:00|06:00|09:00|12:00|15:00|18:00|21:00",
		30:  "1 Jun|6 Jun|11 Jun|16 Jun|21 Jun|26 Jun",
		365: "Jun 2024|Aug 2024|Oct 2024|Dec 2024|Feb 2025|Apr 2025",
	} {
		var labels []string
		for _, tick := range (frame{from: june(1, 0), to: june(1+days, 0), zone: time.UTC}).xTicks() {
			labels = append(labels, tick.label)
		}
		if diff := cmp.Diff(want, strings.Join(labels, "|")); diff != "" {
			t.Errorf("%d days: %s", days, diff)
		}
	}
	for most, want := range map[int64]float64{0: 1, 3: 3, 9: 10, 47: 60, 1999: 2000} {
		if step, steps := roundScale(most); step*float64(steps) != want {
			t.Errorf("the scale for %d is %d steps of %g, want it to reach %g", most, steps, step, want)
		}
	}
}
