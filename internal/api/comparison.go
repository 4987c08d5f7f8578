package api

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Side is one of the two things in a comparison: a version, or the period [From, To).
type Side struct {
	Version string    `json:"version,omitempty"`
	From    time.Time `json:"from,omitzero"`
	To      time.Time `json:"to,omitzero"`
}

// Runs narrows the filter of a comparison to the side's runs, whatever their outcome.
func (s Side) Runs(f Filter) Filter {
	if s.Version != "" {
		return f.AnyOutcome().WithVersion(s.Version)
	}
	return f.AnyOutcome().Between(s.From, s.To)
}

// Preceding returns the period of the same length that ends where s begins. It has no start if that is before 1970,
// when there are no runs.
func (s Side) Preceding() Side {
	from := s.From.Add(-s.To.Sub(s.From))
	if from.Unix() < 0 {
		from = time.Time{}
	}
	return Side{From: from, To: s.From}
}

// Comparison puts two versions or periods side by side.
type Comparison struct {
	A        Side      `json:"a"`
	B        Side      `json:"b"`
	Measures []Measure `json:"measures"`
}

// Measure is one line of a comparison: a metric, or a bucket's share of the verdicts. Its difference is B minus A.
type Measure struct {
	Metric     Metric           `json:"metric,omitempty"`
	Bucket     triage.Bucket    `json:"bucket,omitempty"`
	A          stats.Rate       `json:"a"`
	B          stats.Rate       `json:"b"`
	Difference stats.Difference `json:"difference"`
	// Mixed says that a version's figure is much that of older ones, which workers still ran while it was current.
	// A difference is then real, but to find none means little.
	Mixed bool `json:"mixed,omitzero"`
}

// ParseVersions reads the labels a and b. It reports false if neither is given. A mistake is a *ParamError.
func ParseVersions(q url.Values) (a, b Side, given bool, err error) {
	if q.Get("a") == "" && q.Get("b") == "" {
		return a, b, false, nil
	}
	for _, name := range []string{"a", "b"} {
		if q.Get(name) == "" {
			return a, b, true, &ParamError{name, errors.New("want a version's label")}
		}
		if err := CheckText(name, q.Get(name)); err != nil {
			return a, b, true, err
		}
	}
	return Side{Version: q.Get("a")}, Side{Version: q.Get("b")}, true, nil
}

// ParsePeriods reads a_from, a_to, b_from and b_to, of which any may be left open. It reports false if none is given.
// A mistake is a *ParamError.
func ParsePeriods(q url.Values, zone *time.Location) (a, b Side, given bool, err error) {
	a, err = parsePeriod(q, "a_from", "a_to", zone)
	if err != nil {
		return a, b, true, err
	}
	b, err = parsePeriod(q, "b_from", "b_to", zone)
	return a, b, a != Side{} || b != Side{}, err
}

func parsePeriod(q url.Values, from, to string, zone *time.Location) (Side, error) {
	var bounds [2]time.Time
	for i, name := range []string{from, to} {
		if q.Get(name) == "" {
			continue
		}
		var err error
		bounds[i], err = parseBound(q.Get(name), zone)
		if err != nil {
			return Side{}, &ParamError{name, fmt.Errorf("%.64q: %w", q.Get(name), err)}
		}
	}
	if !bounds[1].IsZero() && bounds[1].Before(bounds[0]) {
		return Side{}, &ParamError{to, errors.New("must not be before " + from)}
	}
	return Side{From: bounds[0], To: bounds[1]}, nil
}

// Contrast is what sets a group of runs apart from the followed ones.
type Contrast struct {
	Runs     int64 `json:"runs"`
	Followed int64 `json:"followed"`
	// Traits are the group's most common ones. Those that set it apart come first, by the low end of their interval.
	Traits []TraitShare `json:"traits"`
}

// TraitShare is how common a trait is in a group of runs and among the followed ones.
type TraitShare struct {
	Trait
	InGroup    stats.Rate       `json:"in_group"`
	InFollowed stats.Rate       `json:"in_followed"`
	Difference stats.Difference `json:"difference"`
	// SetsApart is set if the group has it more often than chance explains, given how many traits were tried.
	SetsApart bool `json:"sets_apart"`
}

// ContrastGroups returns the two groups that Contrast compares: f, which means any failure unless it picks an outcome
// itself, and the followed runs.
func (f Filter) ContrastGroups() (group, followed Filter) {
	followed = f.AnyOutcome().WithBucket(triage.Followed)
	if f.Bucket == "" && f.Cause == "" && f.Activation == "" && f.Compliance == "" {
		f.Bucket = AnyFailure
	}
	return f, followed
}

// Runs narrows the filter of a group to those of its runs that have the trait. Only a run that loaded a skill has a version.
func (t TraitShare) Runs(group Filter) Filter {
	group.Loaded = group.Loaded || t.Kind == KindVersion
	return group.WithTrait(t.Trait)
}

// Over narrows the filter of a comparison to the runs over which the measure is taken on one side.
func (m Measure) Over(f Filter, side Side) Filter {
	f = side.Runs(f)
	switch {
	case m.Metric != "":
		return f.WithTally(m.Metric, Counted)
	case m.Bucket == triage.NeverLoaded:
		return f.ForRate(Activation)
	}
	// A run that did not load the skill bears the current version's label, and would dilute that version's shares alone.
	f.Loaded = side.Version != ""
	return f
}
