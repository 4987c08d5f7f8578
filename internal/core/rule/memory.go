package rule

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Memory keeps facts learned from text that expires. A fact is the hash of the words that state it,
// so the same fact about many runs is the same number.
type Memory struct {
	// Known are the facts from when the run was last judged.
	Known []uint64
	// Implied says that the facts were stored by a release that did not note which rules it had tried.
	Implied bool
	// Used are the facts that this judging rests on.
	Used []uint64
}

// Learn notes a fact.
func (m *Memory) Learn(fact ...string) { m.use(hashFact(fact)) }

// Recall reports whether a fact was known, and keeps it if so.
func (m *Memory) Recall(fact ...string) bool {
	if len(m.Known) == 0 {
		return false
	}
	hash := hashFact(fact)
	known := slices.Contains(m.Known, hash)
	if known {
		m.use(hash)
	}
	return known
}

// Holds answers a question about a text that is mostly answered with no, so that only a yes has to be remembered.
func (m *Memory) Holds(there bool, read func() bool, question ...string) bool {
	if !there {
		return m.Recall(question...)
	}
	yes := read()
	if yes {
		m.Learn(question...)
	}
	return yes
}

// Ask answers a question about a text: by reading it if it is there, and otherwise from memory, where it may not be.
func (m *Memory) Ask(there bool, read func() bool, question ...string) (yes, known bool) {
	asked := strings.Join(question, "\x00")
	switch {
	case !there:
		yes = m.Recall(asked, "yes")
		return yes, yes || m.Recall(asked, "no")
	case read():
		m.Learn(asked, "yes")
		return true, true
	}
	m.Learn(asked, "no")
	return false, true
}

func (m *Memory) use(hash uint64) {
	if !slices.Contains(m.Used, hash) {
		m.Used = append(m.Used, hash)
	}
}

func hashFact(fact []string) uint64 { return xxhash.Sum64String(strings.Join(fact, "\x00")) }
