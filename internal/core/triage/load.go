package triage

import (
	"cmp"
	"math"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// load is one time that the skill's text entered a context.
type load struct {
	*run.Injection
	// place is its index among the run's injections.
	place int
	// assumed marks a stand-in for a skill that was selected in a run which does not list its injections.
	assumed bool
	hinted  *skill.Version
}

// moment is where in a session an agent acted.
type moment struct {
	// ahead counts the turns from the one being judged.
	ahead, call int
	agent       string
}

// momentOf returns when an event took place. One with no call stands for the main agent at the end of a turn.
func (j *judge) momentOf(e rule.Event) moment {
	m := moment{call: math.MaxInt}
	if e.Run() != nil {
		m.ahead = e.Turn() - j.Turn
	}
	if e.Call != nil {
		m.call, m.agent = e.Call.I, e.Call.Agent
	}
	return m
}

// inTime reports whether the text had arrived by m. It has not if the acting call itself loaded it,
// since text arrives only when a call is over.
func (l load) inTime(m moment) bool { return m.ahead > 0 || l.At == nil || *l.At < m.call }
func (l load) lost(m moment) bool   { return l.LostAt != nil && (m.ahead > 0 || *l.LostAt <= m.call) }
func (l load) covers(m moment) bool { return l.inTime(m) && l.Agent == m.agent }

// findLoads returns the skill's loads, and whether the record says enough to know them.
func (j *judge) findLoads() (loads []load, known bool) {
	r := j.Run
	for i := range j.turn.loads {
		if j.turn.loads[i].Name == j.skill.Name {
			loads = append(loads, load{Injection: &j.turn.loads[i], place: i})
		}
	}
	if loads == nil && r.LoadsMissing {
		return nil, false
	}
	if loads != nil || r.Injected != nil && (len(r.PromptChecked) == 0 || slices.Contains(r.PromptChecked, j.skill.Name)) {
		return loads, true
	}
	if j.turn.selected != nil && !j.isSelected() {
		return nil, true
	}
	if i := slices.IndexFunc(j.hints, func(found hint) bool { return found.skill == j.skill.Name }); i >= 0 {
		found := j.hints[i]
		recovered := &run.Injection{Name: found.skill, Tokens: found.tokens, Recovered: found.method}
		return []load{{Injection: recovered, hinted: found.version}}, true
	}
	if j.turn.selected != nil {
		return []load{{Injection: &run.Injection{Name: j.skill.Name}, assumed: true}}, true
	}
	return nil, false
}

// missed says why the acting agent did not have the skill at m, or nothing if it did.
func (j *judge) missed(m moment) cause.Cause {
	switch {
	case slices.ContainsFunc(j.loads, func(l load) bool { return l.covers(m) }):
		return ""
	case slices.ContainsFunc(j.loads, func(l load) bool { return l.Agent == m.agent }),
		!slices.ContainsFunc(j.loads, func(l load) bool { return l.inTime(m) }):
		return cause.LoadedLate
	}
	return cause.OtherAgent
}

// loadAt returns the load that an agent went by at m: its own, in time, not lost, whole, and then the latest.
func (j *judge) loadAt(m moment) load {
	rank := func(l load) (rank int) {
		for _, good := range [...]bool{l.covers(m), l.Agent == m.agent, !l.lost(m), !l.Partial} {
			rank *= 2
			if good {
				rank++
			}
		}
		return rank
	}
	best := j.loads[0]
	for _, l := range j.loads[1:] {
		if rank(l) > rank(best) || rank(l) == rank(best) && l.start() >= best.start() {
			best = l
		}
	}
	return best
}

// start orders loads by when they entered the context.
func (l load) start() int {
	switch {
	case l.At != nil:
		return *l.At
	case l.Via == run.ViaCarried:
		return math.MinInt
	}
	return -1
}

// findUse returns the use of the skill that the run is part of, or nil if the skill was not loaded.
func (j *judge) findUse() *rule.Use {
	if j.loads == nil {
		return nil
	}
	var repeated bool
	j.use, repeated = j.Session.useAt(j.skill.Name, j.Turn)
	u := &rule.Use{First: j.Turn, Held: j.Turn, Last: j.Turn, Carried: !j.loadedHere(), Repeated: repeated}
	// What a subagent loads lasts for its own turn.
	if j.use != nil && (j.use.first == j.Turn || !j.loadedHere()) {
		u.First, u.Held, u.Last, u.Carried = j.use.first, j.Session.held(j.use), j.Session.last(j.use), j.use.carried
	}
	first := slices.MinFunc(j.loads, func(a, b load) int { return cmp.Compare(a.start(), b.start()) })
	if u.First == j.Turn {
		u.After = first.At
	}
	for _, l := range j.loads {
		u.Agents, u.Dir = append(u.Agents, l.Agent), cmp.Or(u.Dir, l.Dir)
	}
	return u
}

// lostBy reports whether compaction had dropped a load by m, in its own turn or in a later one of its use.
func (j *judge) lostBy(l load, m moment) bool {
	if m.ahead == 0 || j.use == nil {
		return l.lost(m)
	}
	turn := j.Turn + m.ahead
	return j.use.lostIn >= 0 && (j.use.lostIn < turn || j.use.lostIn == turn && j.use.lostAt <= m.call)
}
