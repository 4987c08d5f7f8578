package gemini

import (
	"cmp"
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

// log follows the changes that a chat file is made of, and hands on each message once, in its last and fullest copy.
type log struct {
	chat *chat
	// agent is empty in the main agent's file.
	agent string
	// steps are what has happened since the last prompt. They wait, since a message is written again as its calls end.
	steps []step
	// unsure are new messages that no change of the header has followed. Compaction writes its summary and copies of
	// what it keeps in this way, with new ids, and then removes the originals.
	unsure []*message
	// reopened says that the last change of the header opened the session anew, as compaction begins by doing.
	reopened bool
	// context has the ids of the messages that the model has, in order, and results the calls that each message answers.
	context []string
	results map[string][]string
}

// step is a message, or else something to do at its place among them.
type step struct {
	*message
	do func()
}

func newLog(c *chat, agent string) *log {
	return &log{chat: c, agent: agent, results: map[string][]string{}}
}

func readLog(ctx context.Context, in source.Input, out *source.Output) error {
	c := newChat(ctx, in, out)
	l := newLog(c, "")
	err := session.EachLine(ctx, c.Builder, in, l.take)
	return c.close(l, err)
}

func readObject(ctx context.Context, in source.Input, out *source.Output) error {
	c := newChat(ctx, in, out)
	l := newLog(c, "")
	err := source.EachDocument(in, func(r *record) error {
		l.take(r)
		return cmp.Or(c.Err(), ctx.Err())
	})
	return c.close(l, err)
}

func (l *log) take(r *record) {
	switch {
	case r.SessionID != "":
		l.begin(&r.header)
	case r.Set != nil:
		l.set(r.Set)
	case r.Patch != nil && r.Patch.RemoveIDs != nil:
		l.replace(r.Patch.RemoveIDs)
	case r.RewindTo != "":
		l.confirm()
		if i := slices.Index(l.context, r.RewindTo); i >= 0 {
			l.remove(slices.Clone(l.context[i:]), session.Undone)
		}
	case r.ID != "":
		l.put(&r.message)
	}
}

func (l *log) begin(h *header) {
	if l.agent == "" && h.SessionID != l.chat.ID {
		l.finish()
		*l = *newLog(l.chat, "")
		l.chat.begin(h)
	}
	for _, m := range h.Messages {
		l.put(m)
	}
	l.confirm()
}

func (l *log) set(h *header) {
	l.confirm()
	l.reopened = h.SessionID != ""
	if l.reopened && l.agent == "" {
		// The skills may have changed since the session was last open.
		l.steps = append(l.steps, step{do: func() { l.chat.ListFromNextPrompt(nil) }})
	}
	if h.Messages == nil {
		return
	}
	// A new list of messages is the chat itself only if nothing has been asked yet.
	begun := l.chat.prompts > 0 || slices.ContainsFunc(l.steps, func(s step) bool { return s.message != nil && s.isPrompt() })
	listed := map[string]bool{}
	for _, m := range h.Messages {
		if m == nil {
			continue
		}
		listed[m.ID] = true
		if l.results[m.ID] == nil {
			l.put(m)
		}
	}
	if begun {
		l.replace(slices.DeleteFunc(slices.Clone(l.context), func(id string) bool { return listed[id] }))
	}
	l.confirm()
}

// put takes a new message, or a fuller copy of one.
func (l *log) put(m *message) {
	if m == nil {
		return
	}
	_, known := l.results[m.ID]
	l.results[m.ID], m.line, m.offered = append([]string{}, m.results()...), l.chat.Line, offeredIn(m)
	if !known {
		l.context, l.unsure = append(l.context, m.ID), append(l.unsure, m)
		return
	}
	l.confirm()
	for _, s := range slices.Backward(l.steps) {
		if s.message != nil && s.ID == m.ID {
			m.line = s.line
			if m.offered == nil {
				m.offered = s.offered
			}
			*s.message = *m
			return
		}
	}
}

// confirm takes the unsure messages for what they seem.
func (l *log) confirm() {
	for _, m := range l.unsure {
		if l.agent == "" && m.isPrompt() {
			l.playTurn(m)
		}
		l.steps = append(l.steps, step{message: m})
	}
	l.unsure = nil
}

// replace takes the unsure messages for copies, which stand in for those that are removed.
func (l *log) replace(removed []string) {
	// What the model itself said is no copy.
	l.unsure = slices.DeleteFunc(l.unsure, func(m *message) bool { return m.Model == "" && m.ToolCalls == nil })
	l.confirm()
	l.remove(removed, session.Compacted)
}

// remove takes messages out of the context, and with them the results of which no copy is left.
func (l *log) remove(ids []string, how session.Presence) {
	removed, gone := map[string]bool{}, map[string]bool{}
	for _, id := range ids {
		removed[id] = true
		for _, call := range l.results[id] {
			gone[call] = true
		}
	}
	l.context = slices.DeleteFunc(l.context, func(id string) bool { return removed[id] })
	for _, id := range l.context {
		for _, call := range l.results[id] {
			delete(gone, call)
		}
	}
	l.steps = append(l.steps, step{do: func() {
		for call := range gone {
			l.chat.presence[call] = how
		}
		l.chat.SetContext(l.agent, func(call string) session.Presence { return l.chat.presence[call] })
	}})
}

// playTurn tells the chat of the steps so far. The prompt that comes next may be nil.
func (l *log) playTurn(next *message) {
	typed := l.takeTypedSkill(next)
	steps, line := l.steps, l.chat.Line
	l.steps = nil
	for _, s := range steps {
		if s.do != nil {
			s.do()
			continue
		}
		l.chat.Line = s.line
		l.chat.play(s.message, l.agent)
	}
	l.chat.Line, l.chat.typed = line, typed
}

// finish plays what is left at the end of the file.
func (l *log) finish() {
	if l.reopened {
		// A compaction may be half written.
		l.replace(nil)
	}
	l.confirm()
	l.playTurn(nil)
}
