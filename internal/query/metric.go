package query

import (
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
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

// WithTally returns f for the verdicts that count towards m as t.
func (f Filter) WithTally(m Metric, t triage.Tally) Filter {
	if m == Activation {
		return f.WithActivation(t)
	}
	return f.WithCompliance(t)
}

// AnyOutcome returns f without its conditions on how a run turned out. A rate among the failures, or among the runs
// that someone reported, says nothing about the skill, so pages take rates over this filter.
func (f Filter) AnyOutcome() Filter {
	f.Bucket, f.Cause, f.Rival, f.Rule, f.Result, f.Via = "", "", "", "", "", ""
	f.Reported, f.Stale, f.Loaded = false, false, false
	f.Activation, f.Compliance = "", ""
	return f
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

func (r Rates) add(o Rates) Rates {
	return Rates{r.Activation.Add(o.Activation), r.Compliance.Add(o.Compliance), r.Undecided + o.Undecided, r.Unchecked + o.Unchecked, r.NotJudged.Add(o.NotJudged)}
}

// ratesColumns aggregates verdicts into the values that Rates.targets takes.
const ratesColumns = `
	sumIf(n, activation = 'hit') AS activation_k, activation_k + sumIf(n, activation = 'miss') AS activation_n,
	sumIf(n, compliance = 'hit') AS compliance_k, compliance_k + sumIf(n, compliance = 'miss') AS compliance_n,
	sumIf(n, compliance = 'undecided') AS undecided, sumIf(n, bucket = 'unchecked') AS unchecked,
	sumIf(n, bucket = 'unknown') AS not_judged, sum(n) AS total`

// targets returns where to scan a row's keys and then its ratesColumns.
func (r *Rates) targets(keys ...any) []any {
	return append(keys, &r.Activation.K, &r.Activation.N, &r.Compliance.K, &r.Compliance.N, &r.Undecided, &r.Unchecked, &r.NotJudged.K, &r.NotJudged.N)
}
