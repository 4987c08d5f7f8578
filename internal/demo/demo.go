// Package demo invents a team that uses skills: the skills with their histories and rules, and the team's runs.
//
// All of it but the registry's port is a function of the options. It writes runs and never verdicts: what the dashboard shows, the judge and
// the change detector found for themselves.
package demo

import (
	"cmp"
	"iter"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

const (
	day        = 24 * time.Hour
	demoDays   = 90
	runsPerDay = 400
)

// Options say which team to invent.
type Options struct {
	Seed uint64
	// End is the midnight, in UTC, before which the last run takes place. If it is zero, the dates are those of July 2024.
	End time.Time
	// Scale multiplies the runs that are no part of deploy-release's story. At 1 there are 12,000 a month in all.
	Scale float64
}

// Team is an invented team. It is safe for concurrent use.
type Team struct {
	options Options
	// pace is how long one day of the skills' histories takes.
	pace    time.Duration
	scripts []*script
	// broad are those that a runtime may shortlist for any request: all but the ones for certain files.
	broad  []*script
	byName map[string]*script
	words  map[string][]string
	// unused are listed on the laptops, and never loaded.
	unused   []run.Candidate
	registry *http.Server
}

// New invents a team and starts its registry.
func New(options Options) (*Team, error) { return newTeam(options, day) }

func newTeam(options Options, pace time.Duration) (*Team, error) {
	options.End = cmp.Or(options.End, time.Date(2024, time.July, 13, 0, 0, 0, 0, time.UTC)).UTC().Truncate(day)
	t := &Team{options: options, pace: pace, byName: map[string]*script{}}
	var err error
	t.scripts, err = readScripts(t.edited)
	if err != nil {
		return nil, err
	}
	for _, s := range t.scripts {
		t.byName[s.Name] = s
		if s.Edits == "" {
			t.broad = append(t.broad, s)
		}
	}
	if err := readYAML("words.yaml", &t.words); err != nil {
		return nil, err
	}
	if err := readYAML("unused.yaml", &t.unused); err != nil {
		return nil, err
	}
	return t, t.openRegistry()
}

// edited returns the time of an edit to a skill, which is early in its day.
func (t *Team) edited(daysAgo int) time.Time {
	return t.options.End.Add(-time.Duration(daysAgo)*t.pace + time.Hour + 12*time.Minute)
}

func (t *Team) date(daysAgo int) time.Time { return t.options.End.AddDate(0, 0, -daysAgo) }

// Runs yields the runs of the last 90 days, a day at a time and oldest first.
func (t *Team) Runs() iter.Seq[[]run.Record] {
	return func(yield func([]run.Record) bool) {
		story := t.story()
		for daysAgo := demoDays; daysAgo > 0; daysAgo-- {
			a, date := t.author(uint64(daysAgo)), t.date(daysAgo)
			n := math.Round((runsPerDay - deploysPerDay) * busyness(date) * t.options.Scale)
			runs := slices.Concat(story[daysAgo], a.sessions(date, int(n)), a.evals(daysAgo))
			slices.SortStableFunc(runs, byTime)
			if len(runs) > 0 && !yield(runs) {
				return
			}
		}
	}
}

func byTime(a, b run.Record) int { return a.Time.Compare(b.Time) }

// busyness is a day's work over that of an average day.
func busyness(date time.Time) float64 {
	return [...]float64{0.25, 1.25, 1.4, 1.4, 1.35, 1.1, 0.25}[date.Weekday()]
}
