package session

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// Load is a skill's text entering an agent's context. The Builder sets its At and LostAt.
type Load struct {
	run.Injection
	// Call is the one that asked for the skill, if any.
	Call *Call
	// Message is the id by which SetContext knows the text.
	Message string
}

// Presence is whether a message is in an agent's context.
type Presence int

// A message is Kept, or Compacted away, or Undone, as when the person goes back to an earlier point.
const (
	Kept Presence = iota
	Compacted
	Undone
)

// load is a Load and what became of it.
type load struct {
	Load
	presence Presence
	// file and reading are set if the text was only read.
	file    string
	reading *skillfile.Reading
}

// entry is a load as one run has it.
type entry struct {
	*load
	carried bool
	// lostAt is the number of the agent's first call without the text.
	lostAt *int
}

// List sets the skills that the main agent is offered. With nil, they are unknown.
func (b *Builder) List(skills []source.Listed) {
	b.listing = skills
	if b.turn != nil && b.turn.phase == working {
		b.turn.offer(skills)
	}
}

// ListFromNextPrompt is List for a change that the turn under way did not see.
func (b *Builder) ListFromNextPrompt(skills []source.Listed) { b.listing = skills }

func (t *turn) offer(skills []source.Listed) {
	if skills == nil {
		return
	}
	t.events++
	t.record.Selection.Candidates = source.Candidates(skills)
}

// Load adds a load to the turn under way. Its text may be filled in later in the turn, through the result.
func (b *Builder) Load(l Load) *run.Injection {
	added := &load{Load: l}
	b.add(added)
	return &added.Injection
}

// maxHistory is how many loads of one skill are remembered, for when the latest are undone.
const maxHistory = 8

func (b *Builder) add(l *load) {
	if l.Name == "" {
		return
	}
	t := b.current(time.Time{})
	switch {
	case l.Call != nil:
		l.At, l.Agent = new(l.Call.I), l.Call.Agent
	case len(t.calls) > 0:
		l.At = new(len(t.calls))
	case l.Agent == "":
		// The agent never acted on the copy that this one supersedes.
		t.loads = slices.DeleteFunc(t.loads, func(e *entry) bool { return e.carried && e.Name == l.Name })
	}
	b.seekRoot(l.Dir)
	_, version := skillfile.Plugin(l.Dir)
	l.Version, l.Call = cmp.Or(l.Version, version), nil
	t.loads = append(t.loads, &entry{load: l})
	if l.Agent == "" {
		earlier := b.history[l.Name]
		b.history[l.Name] = append(earlier[max(0, len(earlier)-maxHistory+1):], l)
	}
}

// SetContext says anew which messages are in an agent's context. A text that is gone is lost from the agent's next call on.
func (b *Builder) SetContext(agent string, presence func(message string) Presence) {
	if agent == "" {
		for _, loads := range b.history {
			for _, l := range loads {
				l.presence = presence(l.Message)
			}
		}
	}
	if b.turn == nil {
		return
	}
	for _, e := range b.turn.loads {
		if e.Agent == agent {
			e.presence = presence(e.Message)
		}
	}
}

// Drop takes one message out of the main agent's context.
func (b *Builder) Drop(message string) {
	for _, loads := range b.history {
		for _, l := range loads {
			if l.Message == message && l.presence == Kept {
				l.presence = Compacted
			}
		}
	}
}

// markLost notes the texts that an agent makes a call without.
func (t *turn) markLost(c *Call) {
	for _, e := range t.loads {
		if e.presence != Kept && e.lostAt == nil && e.Agent == c.Agent {
			e.lostAt = new(c.I)
		}
	}
}

// carry starts a turn with the listing, and with the best load of each skill that the earlier turns left.
func (b *Builder) carry() {
	t := b.turn
	t.record.Selection = &run.Selection{Selected: []string{}, Selector: "model"}
	t.offer(b.listing)
	for _, name := range slices.Sorted(maps.Keys(b.history)) {
		var best *load
		for _, l := range b.history[name] {
			if l.presence != Undone && (best == nil || l.worth() >= best.worth()) {
				best = l
			}
		}
		if best == nil {
			continue
		}
		e := &entry{load: best, carried: true}
		if best.presence == Compacted {
			e.lostAt = new(1)
		}
		t.loads = append(t.loads, e)
	}
}

// worth ranks the loads of a skill: one that is still there, then a whole one, then one that is more than a look at the file.
func (l *load) worth() (worth int) {
	for _, good := range [...]bool{l.presence == Kept, !l.Partial, l.reading == nil} {
		worth *= 2
		if good {
			worth++
		}
	}
	return worth
}

// settleLoads writes the selection and the loads into the record.
func (b *Builder) settleLoads(t *turn) {
	b.settleReads(t)
	r := &t.record
	r.Injected = make([]run.Injection, len(t.loads))
	for i, e := range t.loads {
		r.Injected[i] = e.Injection
		r.Injected[i].LostAt = e.lostAt
		switch {
		case e.carried:
			r.Injected[i].Via, r.Injected[i].At, r.Injected[i].Arguments = run.ViaCarried, nil, ""
		case e.Via == run.ViaUser:
			r.Selection.Selector = "user"
			t.choose(e.Name)
		case e.Via != run.ViaPreload:
			t.choose(e.Name)
		}
	}
	for _, c := range t.calls {
		// A name that is neither listed nor loaded may be the model's own invention.
		if c.kind == Skill && c.answered && b.isListed(c.Skill) {
			t.choose(c.Skill)
		}
	}
}

func (t *turn) choose(name string) {
	if selection := t.record.Selection; !slices.Contains(selection.Selected, name) {
		selection.Selected = append(selection.Selected, name)
	}
}

func (b *Builder) isListed(name string) bool {
	return slices.ContainsFunc(b.listing, func(s source.Listed) bool { return s.Name == name })
}
