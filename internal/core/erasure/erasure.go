// Package erasure says what an erasure takes away. It does no I/O.
package erasure

import "github.com/skilltriage/skilltriage/internal/core/run"

// Selection is what to erase.
type Selection struct {
	// Sessions go whole, with any turn that arrives later.
	Sessions []run.SessionKey
	Runs     []string
	// Traces have spans that belong to no run, or to none of the above.
	Traces []string
	// Attributes are further values to take out of postmortems, unless a stored run still has them.
	Attributes map[string]string
}

// Erased says what must leave the postmortems.
type Erased struct {
	Run func(id string) bool
	// Session holds for the sessions that are erased whole, and Touched also for those that lose a turn.
	Session, Touched func(run.SessionKey) bool
	// Value holds for an attribute's value that only erased runs had.
	Value func(name, value string) (bool, error)
}
