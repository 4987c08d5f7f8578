package claudecode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/source"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// user sorts out the many things that are written as the user's lines. Few of them are prompts.
func (s *session) user(l *line) {
	blocks := l.blocks()
	if slices.ContainsFunc(blocks, func(b block) bool { return b.kind == "tool_result" }) {
		for _, b := range blocks {
			if b.kind == "tool_result" {
				s.answer(l, b)
			}
		}
		return
	}
	texts := l.content.texts()
	if l.injected && s.takeBody(l, texts) {
		return
	}
	text := unwrap(texts)
	switch {
	case strings.HasPrefix(text, "<task-notification>"):
		s.notified(l, text)
	case l.agent != "":
		s.instruct(l, strings.Join(texts, "\n"))
	case strings.HasPrefix(text, "[Request interrupted by user"):
		s.turn.reach(stopped)
	case strings.HasPrefix(text, stopFeedback):
		s.turn.reach(working)
	case l.injected || l.summary:
	case goalOf(text) != "":
		s.prompt(l, "/goal "+goalOf(text))
	case l.machine || isNotice(text):
		s.turn.notice(text)
	default:
		s.prompt(l, text)
	}
}

// goalOf returns the work that a /goal command sets. It is written like a built-in command, but starts a run.
func goalOf(text string) string {
	if !strings.HasPrefix(text, "<command-name>/goal<") {
		return ""
	}
	_, goal := splitArguments(text)
	goal = strings.TrimSpace(goal)
	if slices.Contains([]string{"clear", "stop", "off", "reset", "none", "cancel"}, goal) {
		return ""
	}
	return goal
}

// notice takes a text in the user's place that is no prompt.
func (t *turn) notice(text string) {
	switch {
	case strings.HasPrefix(text, "<local-command-stderr>"):
		t.refuse()
	case strings.HasPrefix(text, "<local-command-stdout>"):
		t.excuse()
		if !t.answered && t.command() != nil {
			t.reach(replied)
		}
	case t.isRun():
	case strings.HasPrefix(text, "<command-name>"):
		_, args := splitArguments(text)
		t.cause = strings.TrimSpace(source.Element(text, "command-name") + " " + args)
	case !isNotice(text):
		t.cause = text
	}
}

// adopt makes a run of work that follows no prompt: what a built-in command or a machine's message began, or else
// what was under way when the transcript begins.
func (s *session) adopt(l *line) {
	t := s.turn
	if t.isRun() || s.dialect == stream || l.agent != "" || t.copied {
		return
	}
	if s.midway && s.isInEarlierFile(l) {
		t.copied = true
		return
	}
	t.record.ID, t.record.Request, t.record.SessionID = s.runID(l), t.cause, s.id
	t.firstID, t.line, t.version = t.record.ID, l.number, s.version
	if t.cause == "" && !s.midway {
		s.midway, s.gap = true, true
	}
}

// isNotice reports whether text is a built-in command or the user's own shell command.
func isNotice(text string) bool {
	return hasAnyPrefix(text, "<command-name>", "<local-command-stdout>", "<local-command-stderr>", "<local-command-caveat>",
		"<bash-input>", "<bash-stdout>", "<bash-stderr>")
}

// unwrap joins a message's texts without the context that editors and hosts put before what a person typed.
// A message that has nothing else is returned whole.
func unwrap(texts []string) string {
	var typed []string
	for _, text := range texts {
		text = dropWrappers(text)
		if text != "" {
			typed = append(typed, text)
		}
	}
	if typed == nil {
		typed = texts
	}
	return strings.Join(typed, "\n")
}

func dropWrappers(text string) string {
	for {
		text = strings.TrimSpace(text)
		if !hasAnyPrefix(text, "<ide_opened_file>", "<ide_selection>", "<system-reminder>", "<system_instruction>") {
			return text
		}
		_, rest, closed := strings.Cut(text, "</"+text[1:strings.IndexByte(text, '>')+1])
		if !closed {
			return text
		}
		text = rest
	}
}

func (s *session) prompt(l *line, text string) {
	names, args := parseCommand(text)
	if names != nil {
		text = strings.TrimSpace("/" + strings.Join(names, " /") + " " + args)
	}
	switch t := s.turn; {
	case s.dialect == stream && t.isRun() && !t.answered:
		t.record.Request, t.loads = text, slices.DeleteFunc(t.loads, (*load).isTyped)
	case names != nil && t.stacks(l):
		t.record.Request += " " + text
	default:
		s.endTurn(l)
		s.beginTurn(s.runID(l), l)
		s.turn.record.Request = text
	}
	s.turn.progress++
	s.turn.size += len(text)
	for _, name := range names {
		s.turn.add(&load{
			Injection: run.Injection{Name: name, Via: run.ViaUser, Arguments: args},
			after:     l.ownUUID, selected: true, awaited: true, owed: s.dialect == transcript,
		})
	}
}

// runID leaves out the session's id if it can, so that a copy of a run in a later session is the same run.
func (s *session) runID(l *line) string {
	return cmp.Or(l.uuid, fmt.Sprintf("%s-%d", cmp.Or(s.id, runtimeName), l.number))
}

// parseCommand returns the skills that a prompt invokes with a slash, and their arguments.
func parseCommand(text string) (names []string, args string) {
	if !strings.HasPrefix(text, "<command-message>") {
		return nil, ""
	}
	head, args := splitArguments(text)
	for _, part := range strings.SplitAfter(head, "</command-name>") {
		if name := skillName(source.Element(part, "command-name")); name != "" {
			names = append(names, name)
		}
	}
	return names, args
}

// splitArguments takes the arguments off a command. They are not escaped, so they may hold tags themselves.
func splitArguments(text string) (head, args string) {
	head, args, _ = strings.Cut(text, "<command-args>")
	if end := strings.LastIndex(args, "</command-args>"); end >= 0 {
		args = args[:end]
	}
	return head, args
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
