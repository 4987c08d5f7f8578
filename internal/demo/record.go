package demo

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// write turns a plan into the record that its runtime would send.
func (a *author) write(sc scene) run.Record {
	a.changeSubject(sc.at)
	request, reply := "{request}", "{reply}"
	if s := sc.skill; s != nil {
		request, reply = pick(a, s.Requests), pick(a, s.Replies)
	}
	if sc.conduct == stops {
		reply = "{stopped}"
	}
	if sc.typed {
		request = "/" + sc.skill.Name + " " + request
	}
	r := run.Record{
		ID: a.id("r"), Time: sc.at, Request: a.say(request), Response: new(a.say(reply)),
		Attributes: a.attributes(sc.place, sc.at), Selection: a.selection(sc), Injected: []run.Injection{},
	}
	t := a.transcript(sc.place.runtime)
	for _, name := range r.Selection.Selected {
		a.load(&r, t, sc, a.byName[name])
	}
	t.perform(sc)
	r.Calls = t.calls
	if sc.conduct == forgets {
		r.Injected[0].LostAt = new(t.forgotAt)
	}
	switch sc.place.runtime {
	case claudeCode:
		r.SessionID = a.id("s")
	case helpdesk:
		a.obscure(&r)
	}
	return r
}

func (a *author) selection(sc scene) *run.Selection {
	selected := []string{}
	switch s := sc.skill; {
	case s == nil:
	case sc.routing == losesToReleaseNotes:
		selected = append(selected, rivalSkill)
	case sc.routing == losesToRival:
		selected = append(selected, s.Rival)
	case sc.routing == loads && s.Companion != "" && a.chance(0.4):
		selected = append(selected, s.Name, s.Companion)
	case sc.routing == loads || sc.routing == failsToLoad:
		selected = append(selected, s.Name)
	}
	list := a.shortlist
	if sc.place.runtime == claudeCode {
		list = a.listing
	}
	return &run.Selection{Candidates: list(sc, selected), Selected: selected, Selector: sc.place.runtime.selector}
}

// shortlist gives the best few skills by score. Those above one half were selected.
func (a *author) shortlist(sc scene, selected []string) []run.Candidate {
	const length = 4
	names := slices.Clone(selected)
	add := func(s *script) {
		if !slices.Contains(names, s.Name) && (s != sc.skill || sc.routing != notListed) {
			names = append(names, s.Name)
		}
	}
	if sc.skill != nil {
		add(sc.skill)
	}
	for len(names) < length {
		add(pick(a, a.broad))
	}
	candidates, score := make([]run.Candidate, len(names)), 1.0
	for i, name := range names {
		score *= 0.78 + 0.18*a.Float64()
		if i == len(selected) {
			score = 0.38 + 0.11*a.Float64()
		}
		candidates[i] = run.Candidate{Name: name, Score: new(math.Round(score*100) / 100)}
	}
	return candidates
}

// listing gives every installed skill, as a runtime does that leaves the choice to the model.
func (a *author) listing(sc scene, _ []string) []run.Candidate {
	candidates := make([]run.Candidate, 0, len(a.scripts))
	for _, s := range a.scripts {
		switch {
		case s == sc.skill && sc.routing == notListed:
		case s == sc.skill && sc.routing == listedByName || s.Requests == nil:
			candidates = append(candidates, run.Candidate{Name: s.Name, Listing: run.ListedNameOnly})
		default:
			candidates = append(candidates, run.Candidate{Name: s.Name})
		}
	}
	return append(candidates, a.unused...)
}

func (a *author) load(r *run.Record, t *transcript, sc scene, s *script) {
	in, fails := a.injection(s, sc.place.worker, sc.at), s == sc.skill && sc.routing == failsToLoad
	switch {
	case sc.typed && s == sc.skill:
		in.Position, in.Via = "user", run.ViaUser
	case sc.place.runtime == claudeCode:
		call := t.add(run.Call{Name: "Skill", Skill: s.Name}, 20)
		if fails {
			call.Exit, call.Output = new(1), "Unknown skill: "+s.Name
		}
		in.Position, in.Via, in.At = "user", run.ViaModel, new(call.I)
	}
	if !fails {
		r.Injected = append(r.Injected, in)
	}
}

func (t *Team) injection(s *script, worker string, at time.Time) run.Injection {
	v := s.versionAt(t.checkout(worker, at))
	in := run.Injection{Name: s.Name, Version: v.label, BodySHA256: v.hash, Tokens: v.tokens, Position: "system", Registry: v.pin}
	if s.Name == repackagedSkill && worker == stuckWorker {
		in.PackageDigest = "sha256:" + skill.Sum("repackaged "+v.hash)
	}
	return in
}

// obscure leaves only the traces of the loads that a runtime without a selection event has.
func (a *author) obscure(r *run.Record) {
	loaded := r.Injected
	r.Selection, r.Injected = nil, nil
	method := a.IntN(4)
	if method == 0 {
		r.RenderedPrompt = "You are the help desk's agent.\n\n"
	}
	for _, in := range loaded {
		switch s := a.byName[in.Name]; {
		case s.inRegistry():
			// Its body may not have been fetched yet, and a prompt is matched only on arrival.
			r.RenderedPrompt = ""
			return
		case method == 0:
			r.RenderedPrompt += skill.Canonical(s.versionAt(r.Time).body) + "\n\n"
		case s.Sentinel != "":
			r.Sentinels = append(r.Sentinels, s.Sentinel)
		case method == 1:
			r.BlockTokens = append(r.BlockTokens, in.Tokens)
		}
	}
}

// followUp writes the next turn of a session, which still has the skills of the turn before.
func (a *author) followUp(previous *run.Record, where place) run.Record {
	sc := scene{at: previous.Time.Add(time.Duration(a.between(240, 1100)) * time.Second), place: where}
	t := a.transcript(where.runtime)
	t.perform(sc)
	r := run.Record{
		ID: a.id("r"), SessionID: previous.SessionID, Time: sc.at, Request: a.say("{follow_up}"), Response: new(a.say("{reply}")),
		Attributes: maps.Clone(previous.Attributes), Selection: a.selection(sc), Injected: []run.Injection{}, Calls: t.calls,
	}
	for _, in := range previous.Injected {
		if in.LostAt == nil {
			in.Via, in.At = run.ViaCarried, nil
			r.Injected = append(r.Injected, in)
		}
	}
	return r
}
