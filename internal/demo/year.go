package demo

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

const (
	// YearDays is the number of days in a Year.
	YearDays = 365
	// MainSkill is the skill of the demo's story, and the one that a quarter of a Year's runs are about.
	MainSkill = "deploy-release"
	// usualCalls is the mean number of tool calls in a run.
	usualCalls = 31
	// longSession is the most turns that a session of a Year has.
	longSession = 10
)

// Year is a team with any number of runs over a year, for benchmarks. Each run has 31 calls, and its commands print
// something. Sessions on laptops have up to longSession turns, and list 70 skills in each.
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
	err = team.installPlugins()
	if err != nil {
		return nil, errors.Join(err, team.Close())
	}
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

// installPlugins adds to the skills that the laptops list and never load.
func (t *Team) installPlugins() error {
	var file struct {
		Plugins  []string
		Jobs     map[string]string
		Specific []run.Candidate
	}
	if err := readYAML("plugins.yaml", &file); err != nil {
		return err
	}
	t.unused = append(t.unused, file.Specific...)
	for _, plugin := range file.Plugins {
		for _, job := range slices.Sorted(maps.Keys(file.Jobs)) {
			c := run.Candidate{Name: plugin + ":" + job, Description: strings.ReplaceAll(file.Jobs[job], "{}", plugin)}
			if c.Description == "" {
				c.Listing = run.ListedNameOnly
			}
			t.unused = append(t.unused, c)
		}
	}
	return nil
}

// Day returns the runs of one day, counted from 0, oldest first. Days can be asked for in any order.
func (y *Year) Day(i int) []run.Record {
	a, date, n := y.author(uint64(i)), y.date(YearDays-i), y.before[i+1]-y.before[i]
	a.forYear = true
	runs := make([]run.Record, 0, n)
	for deploys := y.before[i+1]/4 - y.before[i]/4; len(runs) < n; {
		var p plan
		if deploys > 0 {
			p = a.deploy(a.timeOn(date))
			deploys--
		} else {
			p = a.everyday(a.anySkill(), a.timeOn(date), a.anyPlace())
		}
		r := a.write(p)
		a.complain(&r, p)
		runs = append(runs, r)
		for turn := 1; p.place.interactive() && turn < longSession && len(runs)+deploys < n && a.chance(0.65); turn++ {
			r = a.followUp(&r, p.place)
			runs = append(runs, r)
		}
	}
	slices.SortStableFunc(runs, byTime)
	return runs
}

// NextVersion returns a new text of a skill, and the start of the year's last day, at which to publish it.
func (y *Year) NextVersion(skill string) (body string, at time.Time) {
	return y.byName[skill].versionAt(y.options.End).body + "- Tell the release channel when it is done.\n", y.date(1)
}

// Rules returns a skill's rules as YAML.
func (t *Team) Rules(skill string) string { return t.byName[skill].Rules }
