package source

import (
	"slices"

	"github.com/skilltriage/skilltriage/internal/run"
)

// Loads follows which skills' texts are in an agent's context, from turn to turn until compaction.
// The zero value is an empty context.
type Loads struct {
	held []run.Injection
}

// Begin starts a run's list of injected skills with those carried from earlier turns. They keep their bodies,
// since a filled-in template can be matched to its version only by its text.
func (l *Loads) Begin(r *run.Record) {
	r.Injected = append(make([]run.Injection, 0, len(l.held)), l.held...)
}

// Add records a load in the run, and holds it for later turns unless it went into a subagent.
// It replaces what was held of the skill, except that a part does not replace the whole.
func (l *Loads) Add(r *run.Record, load run.Injection) {
	r.Injected = append(r.Injected, load)
	if load.Agent != "" {
		return
	}
	load.Via, load.At, load.LostAt = run.ViaCarried, nil, nil
	switch i := l.index(load.Name); {
	case i < 0:
		l.held = append(l.held, load)
	case !load.Partial || l.held[i].Partial:
		l.held[i] = load
	}
}

// Held returns what the main agent has of the named skill, as a carried load.
func (l *Loads) Held(name string) (run.Injection, bool) {
	if i := l.index(name); i >= 0 {
		return l.held[i], true
	}
	return run.Injection{}, false
}

// Compact empties the main agent's context, and marks its loads in r as lost from the call numbered next.
// Between runs r is nil.
func (l *Loads) Compact(r *run.Record, next int) {
	l.held = nil
	if r == nil {
		return
	}
	for i := range r.Injected {
		if load := &r.Injected[i]; load.Agent == "" && load.LostAt == nil {
			load.LostAt = new(next)
		}
	}
}

func (l *Loads) index(name string) int {
	return slices.IndexFunc(l.held, func(held run.Injection) bool { return held.Name == name })
}
