package stats_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/skilltriage/skilltriage/internal/core/stats"
)

const (
	simDays    = 60
	simPerDay  = 40
	simTrials  = 200
	simSteadys = 2000
)

// simRun is one needed run of a simulated skill.
type simRun struct {
	hit                          bool
	version, rival, cause        string
	model, worker, user, project string
}

// world is a simulated skill whose rate goes from before to after on day at. Every world has the decoys: an innocent
// release 3 to 12 days away, a rival that always wins some misses, an attribute with 200 values, a project whose runs
// were always worse, a worker image that is replaced 3 to 12 days away, and a worker that is stuck on an old version
// and always fails.
type world struct {
	rng                   *rand.Rand
	before, after         float64
	at, release, newImage int
	// plant gives a run what was planted, and returns its chance of a hit.
	plant func(w *world, r *simRun, shifted bool) float64
}

func (w *world) level(shifted bool) float64 {
	if shifted {
		return w.after
	}
	return w.before
}

func (w *world) nearby() int { return w.at + (3+w.rng.IntN(10))*(1-2*w.rng.IntN(2)) }

func (w *world) run(day int) simRun {
	r := simRun{
		version: fmt.Sprint("v", count(day >= w.release)), worker: fmt.Sprint("image-", count(day >= w.newImage)),
		model: []string{"small", "medium", "large"}[w.rng.IntN(3)], user: fmt.Sprint("user-", w.rng.IntN(200)), project: "shop",
	}
	miss := 1 - w.plant(w, &r, day >= w.at)
	if w.rng.IntN(5) == 0 {
		r.project = "legacy"
		miss += 0.8 * (1 - w.before)
	} else {
		miss -= 0.2 * (1 - w.before)
	}
	luck := w.rng.Float64()
	r.hit = luck >= miss
	if luck < 0.03 {
		r.version, r.worker = "stuck", "image-stuck"
	}
	switch {
	case luck < 0.4*(1-w.before):
		r.rival, r.cause = "bystander", "outranked"
	case luck < 1-w.before || r.rival == "":
		r.rival, r.cause = "", "passed_over"
	default:
		r.cause = "outranked"
	}
	return r
}

func count(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// investigate simulates the world and returns the drop found within two days of the true one, and its suspects.
func (w *world) investigate() (found bool, suspects []stats.Suspect) {
	runs, days := make([][]simRun, simDays), make([]stats.Rate, simDays)
	for day := range simDays {
		for range simPerDay {
			r := w.run(day)
			runs[day], days[day] = append(runs[day], r), days[day].Add(stats.Rate{K: count(r.hit), N: 1})
		}
	}
	for _, s := range stats.Shifts(days) {
		if s.At >= w.at-2 && s.At <= w.at+2 && s.After.Value() < s.Before.Value() {
			return true, sceneOf(s, days, runs).Suspects()
		}
	}
	return false, nil
}

func sceneOf(s stats.Shift, days []stats.Rate, runs [][]simRun) stats.Evidence {
	from, to := s.Window(days)
	evidence := stats.Evidence{Before: stats.Sum(days[from:s.At]), After: stats.Sum(days[s.At:to]), Dispersion: s.Dispersion}
	index := map[[2]string]int{}
	for day := from; day < to; day++ {
		for _, r := range runs[day] {
			note := func(role stats.Role, kind, value string) {
				i, ok := index[[2]string{kind, value}]
				if !ok {
					i, index[[2]string{kind, value}] = len(evidence.Factors), len(evidence.Factors)
					evidence.Factors = append(evidence.Factors, stats.Factor{Role: role, Kind: kind, Value: value, First: time.Unix(int64(day), 0)})
				}
				side := &evidence.Factors[i].After
				if day < s.At {
					side = &evidence.Factors[i].Before
				}
				*side = side.Add(stats.Rate{K: count(r.hit), N: 1})
			}
			note(stats.Release, "version", r.version)
			note(stats.Trait, "attr.model", r.model)
			note(stats.Trait, "attr.worker", r.worker)
			note(stats.Trait, "attr.user", r.user)
			note(stats.Trait, "attr.project", r.project)
			if !r.hit {
				note(stats.Symptom, "cause", r.cause)
			}
			if !r.hit && r.rival != "" {
				note(stats.Rival, "rival", r.rival)
			}
		}
	}
	return evidence
}

func TestSimulationFindsDropsAndTheirSuspects(t *testing.T) {
	plants := []struct {
		name, value string
		plant       func(w *world, r *simRun, shifted bool) float64
	}{
		{"a version", "planted", func(w *world, r *simRun, shifted bool) float64 {
			if shifted && (w.release < w.at || r.version == "v0") {
				r.version = "planted"
			}
			return w.level(shifted)
		}},
		{"a rival", "planted", func(w *world, r *simRun, shifted bool) float64 {
			if shifted {
				r.rival = "planted"
			}
			return w.level(shifted)
		}},
		{"a new model in all runs", "planted", func(w *world, r *simRun, shifted bool) float64 {
			if shifted {
				r.model = "planted"
			}
			return w.level(shifted)
		}},
		{"a new model in half the runs", "planted", func(w *world, r *simRun, shifted bool) float64 {
			if !shifted || w.rng.IntN(2) == 0 {
				return w.before
			}
			r.model = "planted"
			return w.before - 2*(w.before-w.after)
		}},
		{"one of three models got worse", "small", func(w *world, r *simRun, shifted bool) float64 {
			if !shifted || r.model != "small" {
				return w.before
			}
			return w.before - 3*(w.before-w.after)
		}},
	}
	for d, drop := range [][2]float64{{0.88, 0.61}, {0.93, 0.71}} {
		for i, p := range plants {
			rng := rand.New(rand.NewPCG(uint64(d), uint64(i)))
			var dated, first, decoys int64
			for range simTrials {
				w := &world{rng: rng, before: drop[0], after: drop[1], at: 10 + rng.IntN(41), plant: p.plant}
				w.release, w.newImage = w.nearby(), w.nearby()
				found, suspects := w.investigate()
				dated += count(found)
				first += count(len(suspects) > 0 && suspects[0].Value == p.value)
				decoys += count(namesDecoy(suspects, p.value))
			}
			t.Logf("%.0f%% to %.0f%%, %-30s dated within two days %d/%d, ranked first %d/%d, a decoy listed at all %d/%d",
				100*drop[0], 100*drop[1], p.name+":", dated, simTrials, first, simTrials, decoys, simTrials)
			if min(dated, first) < simTrials*95/100 || decoys > simTrials*5/100 {
				t.Errorf("%v, %s: misses the target of 95 in 100", drop, p.name)
			}
		}
	}
}

func namesDecoy(suspects []stats.Suspect, planted string) bool {
	for _, s := range suspects {
		if s.Value != planted && s.Role != stats.Symptom {
			return true
		}
	}
	return false
}

func draw(rng *rand.Rand, n int, p float64) stats.Rate {
	return stats.Rate{K: int64(distuv.Binomial{N: float64(n), P: p, Src: rng}.Rand()), N: int64(n)}
}

// wobble draws a day's own rate round p, such that two runs of the day have the correlation rho.
func wobble(rng *rand.Rand, p, rho float64) float64 {
	size := 1/rho - 1
	return math.Min(distuv.Beta{Alpha: p * size, Beta: (1 - p) * size, Src: rng}.Rand(), 0.9999)
}

func TestSimulationLeavesSteadySkillsAlone(t *testing.T) {
	for i, c := range []struct {
		name string
		day  func(rng *rand.Rand, day int, p float64) stats.Rate
	}{
		{"40 runs a day", func(rng *rand.Rand, _ int, p float64) stats.Rate { return draw(rng, simPerDay, p) }},
		{"1 to 5 runs a day", func(rng *rand.Rand, _ int, p float64) stats.Rate { return draw(rng, 1+rng.IntN(5), p) }},
		{"40 a day, days vary threefold", func(rng *rand.Rand, _ int, p float64) stats.Rate {
			return draw(rng, simPerDay, wobble(rng, p, 0.05))
		}},
		{"4,000 a day, days vary 80-fold", func(rng *rand.Rand, _ int, p float64) stats.Rate {
			return draw(rng, 4000, wobble(rng, p, 0.02))
		}},
		{"quiet weekends 15 points worse", func(rng *rand.Rand, day int, p float64) stats.Rate {
			if day%7 < 2 {
				return draw(rng, 100, p-0.15)
			}
			return draw(rng, 400, p)
		}},
	} {
		rng := rand.New(rand.NewPCG(7, uint64(i)))
		var alarms int64
		for range simSteadys {
			shifts := 0
			for _, p := range []float64{0.88, 0.93} {
				days := make([]stats.Rate, simDays)
				for day := range days {
					days[day] = c.day(rng, day, p)
				}
				shifts += len(stats.Shifts(days))
			}
			alarms += count(shifts > 0)
		}
		t.Logf("steady, %-32s a false alarm in either rate %d/%d", c.name+":", alarms, simSteadys)
		if alarms > simSteadys*5/100 {
			t.Errorf("%s: more than 5 false alarms in 100", c.name)
		}
	}
}
