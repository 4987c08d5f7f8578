package triage

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/rule"
	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/skill"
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

// moment is where in a run an agent acted.
type moment struct {
	call  int
	agent string
}

// momentOf returns when an event took place. One that did not stands for the main agent at the end of the run.
func momentOf(e rule.Event) moment {
	if e.Call == nil {
		return moment{call: math.MaxInt}
	}
	return moment{e.Call.I, e.Call.Agent}
}

// inTime is false also for a load in the acting call itself, whose text arrives only when that call is over.
func (l load) inTime(m moment) bool { return l.At == nil || *l.At < m.call }
func (l load) lost(m moment) bool   { return l.LostAt != nil && *l.LostAt <= m.call }
func (l load) covers(m moment) bool { return l.inTime(m) && l.Agent == m.agent }

// injections returns a run's loads. If its record leaves out what it carries from earlier turns, that is added.
func injections(c Case) []run.Injection {
	loads := slices.Clip(c.Run.Injected)
	if !c.Run.CarriesLoads {
		return loads
	}
	settled := map[string]bool{}
	for _, earlier := range slices.Backward(c.Earlier) {
		for _, in := range slices.Backward(earlier.Injected) {
			if in.Agent != "" || settled[in.Name] {
				continue
			}
			if settled[in.Name] = true; in.LostAt == nil {
				in.Via, in.At = run.ViaCarried, nil
				loads = append(loads, in)
			}
		}
	}
	return loads
}

// findLoads returns the skill's loads, and whether the record says enough to know them.
func (h *hearing) findLoads() (loads []load, known bool) {
	r := h.Run
	for i := range h.injected {
		if h.injected[i].Name == h.skill.Name {
			loads = append(loads, load{Injection: &h.injected[i], place: i})
		}
	}
	if loads != nil || r.Injected != nil && (len(r.PromptChecked) == 0 || slices.Contains(r.PromptChecked, h.skill.Name)) {
		return loads, true
	}
	if h.selected != nil && !h.isSelected() {
		return nil, true
	}
	if i := slices.IndexFunc(h.hints, func(found hint) bool { return found.skill == h.skill.Name }); i >= 0 {
		found := h.hints[i]
		recovered := &run.Injection{Name: found.skill, Tokens: found.tokens, Recovered: found.method}
		return []load{{Injection: recovered, hinted: found.version}}, true
	}
	if h.selected != nil {
		return []load{{Injection: &run.Injection{Name: h.skill.Name}, assumed: true}}, true
	}
	return nil, false
}

// missed says why the acting agent did not have the skill at m, or nothing if it did.
func (h *hearing) missed(m moment) Cause {
	switch {
	case slices.ContainsFunc(h.loads, func(l load) bool { return l.covers(m) }):
		return ""
	case slices.ContainsFunc(h.loads, func(l load) bool { return l.Agent == m.agent }),
		!slices.ContainsFunc(h.loads, func(l load) bool { return l.inTime(m) }):
		return LoadedLate
	}
	return OtherAgent
}

// loadAt returns the load that an agent went by at m: its own, in time, not lost, whole, and then the latest.
func (h *hearing) loadAt(m moment) load {
	rank := func(l load) (rank int) {
		for _, good := range [...]bool{l.covers(m), l.Agent == m.agent, !l.lost(m), !l.Partial} {
			rank *= 2
			if good {
				rank++
			}
		}
		return rank
	}
	best := h.loads[0]
	for _, l := range h.loads[1:] {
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

// resolve traces a load to a published version.
func (h *hearing) resolve(l load) (*skill.Version, Resolution) {
	history, at := h.skill.History, h.Run.Time
	if l.hinted != nil {
		return l.hinted, ByHint
	}
	if v := history.Find(at, func(v *skill.Version) bool { return v.HasHash(l.BodySHA256) }); v != nil {
		return v, ByHash
	}
	if l.BodySeen {
		if v := h.sameFile(l); v != nil {
			return v, ByHash
		}
		if v := h.filledIn(l); v != nil {
			return v, ByTemplate
		}
		return nil, Unresolved
	}
	if v := history.Find(at, func(v *skill.Version) bool { return l.VersionID != "" && v.RegistryID == l.VersionID }); v != nil {
		return v, ByRegistryID
	}
	if v := history.Find(at, func(v *skill.Version) bool { return l.Version != "" && v.Label == l.Version }); v != nil {
		return v, ByLabel
	}
	return nil, Unresolved
}

// sameFile returns the version that is known only by the hash of the whole file that came with a load.
func (h *hearing) sameFile(l load) *skill.Version {
	return h.skill.History.Find(h.Run.Time, func(v *skill.Version) bool {
		return v.Body == "" && v.HasHash(skill.Sum(h.Bodies[l.BodySHA256]))
	})
}

// filledIn returns the version of which a load's body is the filled-in form, or was before the body expired.
func (h *hearing) filledIn(l load) *skill.Version {
	place := strconv.Itoa(l.place)
	body, there := h.Bodies[l.BodySHA256]
	if !there {
		return h.skill.History.Find(h.Run.Time, func(v *skill.Version) bool {
			return h.memory.Recall("filled in", place, v.CanonicalHash)
		})
	}
	v := h.skill.History.FilledIn(body, h.Run.Time)
	if v != nil {
		h.memory.Learn("filled in", place, v.CanonicalHash)
	}
	return v
}

// identify fills in which text the agent had.
func (h *hearing) identify(l load) {
	v := &h.verdict
	if !l.assumed {
		v.Injection = l.Injection
	}
	v.Via = l.Via
	if v.Had, v.Resolution = h.resolve(l); v.Had != nil {
		v.Version, v.Stale = v.Had.Label, v.Had.Stale(v.Current, h.Run.Time)
		v.Facts.InjectedSHA = v.Had.CanonicalHash
		if v.Current != nil && v.Had.SameText(v.Current) {
			v.Facts.InjectedSHA = v.Current.CanonicalHash
		}
		return
	}
	v.Version = l.Version
	if hash, whole := skill.ParseHash(l.BodySHA256); whole {
		v.Facts.InjectedSHA = hash
		v.UnknownVersion = !l.Partial && h.skill.History.Published(h.Run.Time)
		if l.Version == "" || h.labelled(l.Version, func(*skill.Version) bool { return true }) {
			v.Version = ObservedPrefix + hash[:12]
		}
	}
}

// labelled reports whether a published version that has the label fits.
func (h *hearing) labelled(label string, fits func(*skill.Version) bool) bool {
	return h.skill.History.Find(h.Run.Time, func(v *skill.Version) bool { return v.Label == label && fits(v) }) != nil
}

// wrongText says what was wrong with the text that the agent had at m, or nothing.
func (h *hearing) wrongText(l load, m moment) Cause {
	switch v := &h.verdict; {
	case l.lost(m):
		return LostInCompaction
	case l.Partial:
		return Partial
	case v.Stale && h.labelled(l.RequestedVersion, v.Had.SameText):
		return Pinned
	case v.Stale:
		return OldVersion
	case v.UnknownVersion:
		return UnknownVersion
	}
	return ""
}

// quoteSeen says whether the quote of the rule at index i was in any text that the acting agent had at m.
func (h *hearing) quoteSeen(i int, m moment) Answer {
	seen := No
	for _, l := range h.loads {
		if !l.covers(m) || l.lost(m) {
			continue
		}
		switch h.quoteIn(l, i) {
		case Yes:
			return Yes
		case NotKnown:
			seen = NotKnown
		}
	}
	return seen
}

func (h *hearing) quoteIn(l load, i int) Answer {
	r := &h.skill.Rules.Rules[i]
	had, resolution := h.resolve(l)
	published := h.skill.quotes(had, i)
	switch {
	case r.Quotes == nil:
		return NotKnown
	case l.BodySeen && (resolution != ByHash || published == NotKnown):
		body, there := h.Bodies[l.BodySHA256]
		read := func() bool { return r.QuotedIn(skill.Fold(body)) }
		if yes, known := h.memory.Ask(there, read, "quote", strconv.Itoa(l.place), strings.Join(r.Quotes, "\n")); known {
			return answer(yes)
		}
	case l.Partial && published == Yes:
		// The version has the quote, but nothing says which part of it was read.
		return NotKnown
	}
	return published
}
