package claudecode

import (
	"cmp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// beginStream starts a run at an init line, which stands for the prompt that a stream leaves out.
func (s *session) beginStream(l *line) {
	if s.turn.answered || !s.turn.isRun() {
		s.openStream(l)
	}
	s.model = cmp.Or(l.raw.field("model").text(), s.model)
	s.listing.announce(l.raw.field("skills"), l.raw.field("plugins"))
	s.turn.progress++
	// A stream has no trace of a skill that the prompt invoked with a slash.
	if words := strings.Fields(s.turn.record.Request); len(words) > 0 && words[0][0] == '/' && s.turn.command() == nil {
		if name := s.listing.fold(skillName(words[0])); s.listing.has(name) {
			args := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(s.turn.record.Request), words[0]))
			s.turn.add(&load{Injection: run.Injection{Name: name, Via: run.ViaUser, Arguments: args}, selected: true})
		}
	}
}

// joinStream starts a run for the main agent's line in a stream that has no init line before it.
func (s *session) joinStream(l *line) {
	if s.dialect == stream && l.agent == "" && (!s.turn.isRun() || s.turn.closed) {
		s.openStream(l)
	}
}

func (s *session) openStream(l *line) {
	s.endTurn(l)
	s.beginTurn(s.runID(l), l)
	s.turn.record.Request = s.in.Request
}

func (s *session) endStream(l *line) {
	t := s.turn
	t.progress++
	t.answered, t.closed, t.phase = true, true, replied
	if l.raw.field("is_error").isTrue() || strings.HasPrefix(l.subtype, "error") {
		t.phase = stopped
	}
	if reply := l.raw.field("result").text(); reply != "" && !l.raw.field("is_error").isTrue() {
		t.record.Response = &reply
	}
	for denial := range l.raw.field("permission_denials").items() {
		if c := s.calls[denial.field("tool_use_id").text()]; c != nil {
			c.Status, c.Exit = run.Denied, nil
		}
	}
}
