package demo

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// outcome is something that happens in a run. It steers what is written, and is not sent.
type outcome int

// What becomes of the skill when skills are chosen.
const (
	loads outcome = iota
	notListed
	listedByName
	losesToRival
	losesToReleaseNotes
	passedOver
	failsToLoad
)

// What the agent then does about the skill's rule.
const (
	complies outcome = iota + failsToLoad + 1
	stops
	skips
	checksLate
	editsAfterCheck
	carriesOn
	cannotStart
	ignoresOutput
	isRefused
	pipesCheck
	forgets
	hasOldText
)

// mix says how many times each outcome comes up.
type mix []struct {
	outcome outcome
	times   int
}

// deal draws from m as from a shuffled deck, so that a few hundred runs already show its proportions.
func (a *author) deal(m *mix) outcome {
	deck := a.decks[m]
	if len(deck) == 0 {
		for _, card := range *m {
			for range card.times {
				deck = append(deck, card.outcome)
			}
		}
		a.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	}
	a.decks[m] = deck[1:]
	return deck[0]
}

var (
	usualMisses = mix{{notListed, 5}, {listedByName, 2}, {losesToRival, 7}, {passedOver, 5}, {failsToLoad, 1}}
	usualLapses = mix{{skips, 9}, {checksLate, 2}, {carriesOn, 4}, {cannotStart, 1}, {ignoresOutput, 1}, {isRefused, 1}, {forgets, 2}}
)

// plan is the plan of one run.
type plan struct {
	at time.Time
	// skill is what the request calls for, or nil.
	skill            *script
	routing, conduct outcome
	place            place
	// typed says that the user asked for the skill by name.
	typed bool
}

// everyday plans a run that goes as that skill's runs always go.
func (a *author) everyday(s *script, at time.Time, where place) plan {
	p := plan{at: at, skill: s, routing: loads, conduct: complies, place: where}
	switch {
	case s == nil:
	case s.Check == "":
		if a.chance(0.02) {
			p.routing = failsToLoad
		} else if !a.chance(s.Compliance) {
			p.conduct = skips
		}
	case !a.chance(s.Activation):
		p.routing, p.conduct = a.deal(&usualMisses), a.unguided()
	case !a.chance(s.Compliance):
		p.conduct = a.deal(&usualLapses)
	case a.chance(0.04):
		p.conduct = stops
	case a.chance(0.03):
		p.conduct = pipesCheck
	}
	p.typed = s != nil && where.runtime == claudeCode && p.routing == loads && a.chance(0.2)
	return p
}

// unguided is what an agent does that has not read the rule.
func (a *author) unguided() outcome {
	if a.chance(0.15) {
		return complies
	}
	return skips
}

// anySkill picks what a session is about, which may be no skill.
func (a *author) anySkill() *script {
	n := a.Float64() * 100
	for _, s := range a.scripts {
		n -= s.Share
		if n < 0 {
			return s
		}
	}
	return nil
}

// sessions writes n runs of everyday work.
func (a *author) sessions(date time.Time, n int) []run.Record {
	runs := make([]run.Record, 0, n)
	for len(runs) < n {
		p := a.everyday(a.anySkill(), a.timeOn(date), a.anyPlace())
		r := a.write(p)
		a.complain(&r, p)
		runs = append(runs, r)
		for turn := 1; p.place.interactive() && turn < 4 && len(runs) < n && a.chance(0.5); turn++ {
			r = a.followUp(&r, p.place)
			runs = append(runs, r)
		}
	}
	return runs
}

// complain lets people notice some of what goes wrong, and at times be unhappy with a run that did as it was told.
func (a *author) complain(r *run.Record, p plan) {
	if p.skill == nil || p.skill.Rules == "" {
		return
	}
	wentWrong := p.routing != loads || p.conduct != complies
	switch {
	case wentWrong && a.chance(0.06) || a.chance(0.002):
		r.Reported.Skills = []string{p.skill.Name}
	case len(r.Injected) > 1 && a.chance(0.01):
		r.Unwanted = []string{r.Injected[1].Name}
	}
}
