package query

import (
	"context"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// skillVersion is a version of a skill, or the whole skill.
type skillVersion struct{ skill, version string }

// points returns, for each skill or for each of its versions, the hours or days that have verdicts, in order.
//
// A version's activation is that of all runs while it was current, whichever text they loaded. A miss cannot say which
// text it missed, so the hits must not either: else a worker on an old text would give its hits to that, and its misses
// to the new one.
func (s *Service) points(ctx context.Context, f api.Filter, step api.Step, byVersion bool) (map[skillVersion][]api.Point, error) {
	c, err := s.verdictCounts(ctx, f, step)
	// share is what one verdict of a kind adds to a series.
	type share struct {
		to    *[]api.Point
		rates api.Rates
	}
	series, shares := map[skillVersion]*[]api.Point{}, make([][]share, len(c.kinds))
	give := func(kind int, version string, rates api.Rates) {
		key := skillVersion{skill: c.kinds[kind].Skill}
		if byVersion {
			key.version = version
		}
		if series[key] == nil {
			series[key] = new([]api.Point)
		}
		shares[kind] = append(shares[kind], share{series[key], rates})
	}
	matches, activates := f.Matcher(), f.ForRate(api.Activation).Matcher()
	for i := range c.kinds {
		k := &c.kinds[i]
		if matches(k) {
			give(i, k.Version, ratesOf(k))
		}
		if rate := rateOf(k.Activation); rate.N > 0 && activates(k) {
			give(i, k.Current, api.Rates{Activation: rate})
		}
	}
	for _, p := range c.periods {
		empty := api.Point{T: p.start, End: step.Next(p.start)}
		for _, one := range p.counts {
			for i := range shares[one.kind] {
				addTo(shares[one.kind][i].to, &empty, &shares[one.kind][i].rates, one.n)
			}
		}
	}
	points := map[skillVersion][]api.Point{}
	for key, list := range series {
		if len(*list) > 0 {
			points[key] = *list
		}
	}
	return points, err
}

// addTo adds n times the rates to a series, in the period of the empty point.
func addTo(series *[]api.Point, empty *api.Point, r *api.Rates, n int64) {
	if len(*series) == 0 || !(*series)[len(*series)-1].T.Equal(empty.T) {
		*series = append(*series, *empty)
	}
	times := func(r stats.Rate) stats.Rate { return stats.Rate{K: n * r.K, N: n * r.N} }
	p := &(*series)[len(*series)-1]
	p.Activation, p.Compliance = p.Activation.Add(times(r.Activation)), p.Compliance.Add(times(r.Compliance))
	p.Undecided, p.Unchecked, p.NotJudged = p.Undecided+n*r.Undecided, p.Unchecked+n*r.Unchecked, p.NotJudged.Add(times(r.NotJudged))
}

// ratesOf returns what one verdict adds to the rates, its activation aside.
func ratesOf(k *api.VerdictKind) api.Rates {
	return api.Rates{
		Compliance: rateOf(k.Compliance), NotJudged: stats.Rate{K: oneIf(k.Bucket == triage.Unknown), N: 1},
		Undecided: oneIf(k.Compliance == triage.Undecided), Unchecked: oneIf(k.Bucket == triage.Unchecked),
	}
}

func rateOf(t triage.Tally) stats.Rate {
	return stats.Rate{K: oneIf(t == triage.Hit), N: oneIf(t == triage.Hit || t == triage.Miss)}
}

func oneIf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// skillPoints is points for whole skills.
func (s *Service) skillPoints(ctx context.Context, f api.Filter, step api.Step) (map[string][]api.Point, error) {
	points, err := s.points(ctx, f, step, false)
	skills := make(map[string][]api.Point, len(points))
	for key, list := range points {
		skills[key.skill] = list
	}
	return skills, err
}

// firstDay returns the start of the day on which f's range begins, or zero if that is open.
func firstDay(f api.Filter) time.Time {
	if f.From.IsZero() {
		return f.From
	}
	return api.Day.Start(f.From.In(f.Location()))
}
