package demo

import (
	"math"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

const (
	// YearDays is the number of days in a Year.
	YearDays = 365
	// MainSkill is the skill of the demo's story, and the one that a quarter of a Year's runs are about.
	MainSkill = "deploy-release"
	// usualCalls is the mean number of tool calls in a run.
	usualCalls = 31
)

// Year is a team with any number of runs over a year, each of 31 calls, for benchmarks.
type Year struct {
	*Team
	// before[i] is the number of runs before day i.
	before [YearDays + 1]int
}

// NewYear invents a year with the given number of runs. Options.Scale has no effect.
func NewYear(options Options, runs int) (*Year, error) {
	// At this pace all of MainSkill's rules are in force all year, and it still gets new versions.
	team, err := newTeam(options, 10*day)
	if err != nil {
		return nil, err
	}
	// Their descriptions would be a large part of each record, and the benchmark is about runs.
	team.unused = nil
	y := &Year{Team: team}
	var work [YearDays + 1]float64
	for i := range YearDays {
		work[i+1] = work[i] + busyness(team.date(YearDays-i))
	}
	for i := range work {
		y.before[i] = int(math.Round(float64(runs) * work[i] / work[YearDays]))
	}
	return y, nil
}

// Day returns the runs of one day, counted from 0, oldest first. Days can be asked for in any order.
func (y *Year) Day(i int) []run.Record {
	a, date, n := y.author(uint64(i)), y.date(YearDays-i), y.before[i+1]-y.before[i]
	a.fixedLength = true
	deploys := y.before[i+1]/4 - y.before[i]/4
	runs := slices.Grow(a.sessions(date, n-deploys), deploys)
	for range deploys {
		runs = append(runs, a.write(a.deploy(a.timeOn(date))))
	}
	slices.SortStableFunc(runs, byTime)
	return runs
}

// Rules returns a skill's rules as YAML.
func (t *Team) Rules(skill string) string { return t.byName[skill].Rules }
