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
func (a *author) write(p plan) run.Record {
	a.changeSubject(p.at)
	request, reply := "{request}", "{reply}"
	if s := p.skill; s != nil {
		request, reply = pick(a, s.Requests), pick(a, s.Replies)
	}
	if p.conduct == stops {
		reply = "{stopped}"
	}
	if p.typed {
		request = "/" + p.skill.Name + " " + request
	}
	r := run.Record{
		ID: a.id("r"), Time: p.at, Request: a.say(request), Response: new(a.say(reply)),
		Attributes: a.attributes(p.place, p.at), Selection: a.selection(p), Injected: []run.Injection{},
	}
	t := a.transcript(p.place.runtime)
	for _, name := range r.Selection.Selected {
		a.load(&r, t, p, a.byName[name])
	}
	t.perform(p)
	r.Calls = t.calls
	if p.conduct == forgets {
		r.Injected[0].LostAt = new(t.forgotAt)
	}
	switch p.place.runtime {
	case claudeCode:
		r.SessionID = a.id("s")
	case helpdesk:
		a.obscure(&r)
	}
	return r
}

func (a *author) selection(p plan) *run.Selection {
	selected := []string{}
	switch s := p.skill; {
	case s == nil:
	case p.routing == losesToReleaseNotes:
		selected = append(selected, rivalSkill)
	case p.routing == losesToRival:
		selected = append(selected, s.Rival)
	case p.routing == loads && s.Companion != "" && a.chance(0.4):
		selected = append(selected, s.Name, s.Companion)
	case p.routing == loads || p.routing == failsToLoad:
		selected = append(selected, s.Name)
	}
	list := a.shortlist
	if p.place.runtime == claudeCode {
		list = a.listing
	}
	return &run.Selection{Candidates: list(p, selected), Selected: selected, Selector: p.place.runtime.selector}
}

// shortlist gives the best few skills by score. Those above one half were selected.
func (a *author) shortlist(p plan, selected []string) []run.Candidate {
	const length = 4
	names := slices.Clone(selected)
	add := func(s *script) {
		if !slices.Contains(names, s.Name) && (s != p.skill || p.routing != notListed) {
			names = append(names, s.Name)
		}
	}
	if p.skill != nil {
		add(p.skill)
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
func (a *author) listing(p plan, _ []string) []run.Candidate {
	candidates := make([]run.Candidate, 0, len(a.scripts))
	for _, s := range a.scripts {
		switch {
		case s == p.skill && p.routing == notListed:
		case s == p.skill && p.routing == listedByName || s.Requests == nil:
			candidates = append(candidates, run.Candidate{Name: s.Name, Listing: run.ListedNameOnly})
		default:
			candidates = append(candidates, run.Candidate{Name: s.Name})
		}
	}
	return append(candidates, a.unused...)
}

func (a *author) load(r *run.Record, t *transcript, p plan, s *script) {
	in, fails := a.injection(s, p.place.worker, p.at), s == p.skill && p.routing == failsToLoad
	switch {
	case p.typed && s == p.skill:
		in.Position, in.Via = "user", run.ViaUser
	case p.place.runtime == claudeCode:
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
	p := plan{at: previous.Time.Add(time.Duration(a.between(240, 1100)) * time.Second), place: where}
	t := a.transcript(where.runtime)
	t.perform(p)
	r := run.Record{
		ID: a.id("r"), SessionID: previous.SessionID, Time: p.at, Request: a.say("{follow_up}"), Response: new(a.say("{reply}")),
		Attributes: maps.Clone(previous.Attributes), Selection: a.selection(p), Injected: []run.Injection{}, Calls: t.calls,
	}
	for _, in := range previous.Injected {
		if in.LostAt == nil {
			in.Via, in.At = run.ViaCarried, nil
			r.Injected = append(r.Injected, in)
		}
	}
	return r
}
