package api

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/core/stats"
)

// Metric names one of the two rates. It is also the column and the filter parameter that hold a verdict's tally.
type Metric string

// The metrics.
const (
	Activation Metric = "activation"
	Compliance Metric = "compliance"
)

// Metrics returns both metrics in the order in which pages show them.
func Metrics() []Metric { return []Metric{Activation, Compliance} }

// Title is the metric's name at the start of a sentence.
func (m Metric) Title() string {
	if m == Activation {
		return "Activation"
	}
	return "Compliance"
}

// Rates are the two rates of some verdicts, and what was left out of them.
type Rates struct {
	Activation stats.Rate `json:"activation"`
	Compliance stats.Rate `json:"compliance"`
	// Undecided counts the verdicts that are left out of compliance because a rule could not be decided.
	Undecided int64 `json:"undecided"`
	// Unchecked counts the verdicts to which no rule applied.
	Unchecked int64 `json:"unchecked"`
	// NotJudged is the verdicts in the bucket unknown, out of all verdicts.
	NotJudged stats.Rate `json:"not_judged"`
}

// Of returns the metric's rate.
func (r Rates) Of(m Metric) stats.Rate {
	if m == Activation {
		return r.Activation
	}
	return r.Compliance
}

// Verdicts counts all verdicts, whether or not they count towards a rate.
func (r Rates) Verdicts() int64 { return r.NotJudged.N }

// Add returns the rates of both sets of verdicts together.
func (r Rates) Add(o Rates) Rates {
	return Rates{r.Activation.Add(o.Activation), r.Compliance.Add(o.Compliance), r.Undecided + o.Undecided, r.Unchecked + o.Unchecked, r.NotJudged.Add(o.NotJudged)}
}

// VersionRates are the rates of the runs that loaded a version, or that loaded none while it was current.
// Its activation is that of all runs while it was current.
type VersionRates struct {
	// Version is empty for the runs whose version is not known.
	Version string `json:"version"`
	// First and Last are the first and the last hour or day with such a run.
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
	Rates
}

// SkillVersionRates are the rates of one version of a skill.
type SkillVersionRates struct {
	Skill string `json:"skill"`
	VersionRates
}

// Point is the rates of the period [T, End).
type Point struct {
	T   time.Time `json:"t"`
	End time.Time `json:"end"`
	Rates
}

// Series is rates over time. A period with no verdict has no point, and one in which a rate has no runs has N = 0 for
// it. Both are gaps.
type Series struct {
	Step Step `json:"step"`
	// From and To are the filter's bounds or, where it has none, those of the points.
	From   time.Time `json:"from,omitzero"`
	To     time.Time `json:"to,omitzero"`
	Total  Rates     `json:"total"`
	Points []Point   `json:"points"`
}

// Clip returns the part of a point's period that lies within the series' range, and so is all that the point counts.
func (s Series) Clip(from, to time.Time) (time.Time, time.Time) {
	within := Filter{From: s.From, To: s.To}.Within(from, to)
	return within.From, within.To
}
