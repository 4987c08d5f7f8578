package store

import (
	"cmp"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

func isLesserCopy(r Run) bool { return r.CopyOf != "" }

// copiesAmong returns those of a session's runs that tell of the same turn as the one with the id, which is among them.
// The run that counts comes first.
func copiesAmong(runs []Run, id string) []Run {
	if i := slices.IndexFunc(runs, func(r Run) bool { return r.ID == id }); i >= 0 {
		id = cmp.Or(runs[i].CopyOf, id)
	}
	copies := slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.ID != id && r.CopyOf != id })
	slices.SortFunc(copies, func(a, b Run) int { return cmp.Compare(a.CopyOf, b.CopyOf) })
	return copies
}

// turnKeys returns the ids that are forbidden when r is erased, so that no other copy of its turn is stored later.
func turnKeys(r *run.Record) []string {
	if !r.HasTurnIDs() {
		return nil
	}
	keys := make([]string, len(r.TurnIDs))
	for i, id := range r.TurnIDs {
		keys[i] = "turn\x1f" + r.SessionID + "\x1f" + id
	}
	return keys
}
