package source

import (
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Loads follows which skills' texts are in an agent's context from turn to turn, and which compaction has dropped.
// The zero value is an empty context.
type Loads struct {
	// carried has each skill once, as the next turn starts with it.
	carried []run.Injection
}

// Carried returns what a turn starts with. The loads keep their bodies, since a filled-in template can be matched to
// its version only by its text. One that compaction dropped is lost from the first call on.
func (l *Loads) Carried() []run.Injection {
	carried := append(make([]run.Injection, 0, len(l.carried)), l.carried...)
	for i := range carried {
		if carried[i].LostAt != nil {
			carried[i].LostAt = new(1)
		}
	}
	return carried
}

// Hold keeps a load for later turns, unless it went into a subagent.
// It replaces what was carried of the skill, except that a part does not replace a whole that is still there.
func (l *Loads) Hold(load run.Injection) {
	held, isHeld := l.Held(load.Name)
	if !isHeld || held.Partial || !load.Partial {
		l.carry(load, nil)
	}
}

// Lose remembers that compaction dropped a load, unless another of the same skill is still there.
func (l *Loads) Lose(load run.Injection) {
	if _, held := l.Held(load.Name); !held {
		l.carry(load, new(1))
	}
}

func (l *Loads) carry(load run.Injection, lostAt *int) {
	load.Via, load.At, load.LostAt, load.Arguments = run.ViaCarried, nil, lostAt, ""
	switch i := l.index(load.Name); {
	case load.Agent != "":
	case i < 0:
		l.carried = append(l.carried, load)
	default:
		l.carried[i] = load
	}
}

// Held returns what the main agent still has of the named skill, as a carried load.
func (l *Loads) Held(name string) (run.Injection, bool) {
	if i := l.index(name); i >= 0 && l.carried[i].LostAt == nil {
		return l.carried[i], true
	}
	return run.Injection{}, false
}

// Compact drops all that the main agent has.
func (l *Loads) Compact() {
	for i := range l.carried {
		l.carried[i].LostAt = new(1)
	}
}

// Clone returns a context that changes apart from this one.
func (l *Loads) Clone() *Loads { return &Loads{carried: slices.Clone(l.carried)} }

func (l *Loads) index(name string) int {
	return slices.IndexFunc(l.carried, func(load run.Injection) bool { return load.Name == name })
}
