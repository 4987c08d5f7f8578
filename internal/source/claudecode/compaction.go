package claudecode

import (
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// compact marks what an agent has loaded as lost from its next call on, but for the latest lines, which may be kept.
func (s *session) compact(ln *line) {
	t := s.turn
	t.progress++
	kept := ln.raw.field("compactMetadata").field("preservedMessages").field("uuids").texts()
	for _, l := range t.loads {
		if l.Agent == ln.agent && l.arrived() && !slices.Contains(kept, l.line) {
			l.dropped = true
		}
	}
	if ln.agent == "" {
		s.listing.lost, s.gap = s.listing.complete, false
	}
}

// reattach takes a skill that the runtime put back after compaction. A text that it cut is no version, and is not kept.
func (s *session) reattach(ln *line, name, text string) {
	t := s.turn
	t.progress++
	l := &load{Injection: run.Injection{Name: skillName(name), Via: run.ViaCarried, Agent: ln.agent, At: t.lastCall(ln.agent)}}
	earlier := t.latest(l, &s.listing)
	switch {
	case strings.Contains(text, "[... skill content truncated for compaction"):
		l.Partial = true
		if earlier != nil {
			l.Version, l.Dir = earlier.Version, earlier.Dir
		}
	case earlier != nil && earlier.LostAt == nil:
		earlier.dropped = false
		return
	default:
		// The call that had the arguments is gone, so a suffix cannot be told from the text.
		t.fill(l, text)
		l.HasArguments = strings.Contains(text, "\n\nARGUMENTS: ")
	}
	t.add(l)
}
