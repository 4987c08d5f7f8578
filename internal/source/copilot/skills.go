package copilot

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/session"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// skills follows a session's loads. The messages that hold them are numbered in order.
type skills struct {
	// texts are the bodies so far, by the id with which a later load refers to one.
	texts map[string]string
	// asked are the turn's calls whose text has yet to come, and typed the loads whose prompt has.
	asked []*request
	typed []run.Injection

	messages int
	// latest is the main agent's last load, and latestAtPrompt what that was when the turn began.
	latest, latestAtPrompt int
	// compactedTo is the last message that the last compaction took, and latestThen the last load before it.
	compactedTo, latestThen int
	// compacting is what those will be once the compaction under way has succeeded.
	compacting struct{ to, latest int }
	clearedTo  int
}

// request is a call of the skill tool. Its receipt and the event with the text come in either order.
type request struct {
	call *session.Call
	load *run.Injection
}

func (s *skills) nextMessage() string {
	s.messages++
	return strconv.Itoa(s.messages)
}

func (l *log) load(injection run.Injection, c *session.Call) *run.Injection {
	added := l.Load(session.Load{Injection: injection, Call: c, Message: l.skills.nextMessage()})
	if added.Agent == "" {
		l.skills.latest = l.skills.messages
	}
	return added
}

// answer takes the receipt of a skill call. It stands for the load until the text comes, which early releases do not record.
func (l *log) answer(c *session.Call, succeeded bool) {
	switch i := slices.IndexFunc(l.skills.asked, func(r *request) bool { return r.call == c }); {
	case i < 0:
	case succeeded:
		l.skills.asked[i].load = l.load(run.Injection{Name: c.Skill, Via: run.ViaModel}, c)
	default:
		l.skills.asked = slices.Delete(l.skills.asked, i, i+1)
	}
}

// invoke takes the event that has a skill's text, or refers to an earlier one's.
func (l *log) invoke(e *event) {
	d := &e.Data
	if d.Content != "" {
		l.skills.texts[fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(d.Content)))] = d.Content
	}
	load := run.Injection{Name: d.Name, Body: cmp.Or(d.Content, l.skills.texts[d.ContentID]), Version: d.PluginVersion, Agent: e.agent()}
	if d.Path != "" {
		load.Dir = skillfile.Dir(d.Path)
	}
	switch asked := l.skills.claim(load, d.Trigger); {
	case asked != nil && asked.load != nil:
		asked.load.Body, asked.load.Version, asked.load.Dir = load.Body, load.Version, load.Dir
	case asked != nil:
		load.Name, load.Via = asked.call.Skill, run.ViaModel
		l.load(load, asked.call)
	case d.Trigger == "agent-invoked":
		load.Via = run.ViaModel
		l.load(load, nil)
	case d.Trigger != "context-load":
		load.Via = run.ViaUser
		l.skills.typed = append(l.skills.typed, load)
	case load.Agent == "":
		load.Via = run.ViaPreload
		l.skills.typed = append(l.skills.typed, load)
	default:
		load.Via = run.ViaPreload
		l.load(load, nil)
	}
}

// claim returns the call that asked for a load, if one did. A plugin's skill may be asked for with its prefix.
func (s *skills) claim(load run.Injection, trigger string) *request {
	i := slices.IndexFunc(s.asked, func(r *request) bool {
		return r.call.Agent == load.Agent && (strings.HasSuffix(":"+r.call.Skill, ":"+load.Name) || strings.HasSuffix(load.Name, ":"+r.call.Skill))
	})
	if i < 0 || trigger != "" && trigger != "agent-invoked" {
		return nil
	}
	asked := s.asked[i]
	s.asked = slices.Delete(s.asked, i, i+1)
	return asked
}

// loadTyped adds the loads that were written before their prompt.
func (l *log) loadTyped(prompt string) {
	for _, load := range l.skills.typed {
		if args, found := strings.CutPrefix(prompt, "/"+load.Name+" "); found {
			load.Arguments = args
		}
		l.load(load, nil)
	}
	l.skills.typed = nil
}

// compact follows a compaction, which runs beside the agent's work and takes only what came before its start.
// The summary has the text of the latest skill again: the latest when the turn began, unless the person asked for it.
func (l *log) compact(e *event) {
	switch s := &l.skills; {
	case e.Type == "session.compaction_start" && e.agent() == "":
		s.compacting.to, s.compacting.latest = s.messages, s.latest
	case !e.Data.Success:
	case e.agent() != "":
		l.SetContext(e.agent(), func(string) session.Presence { return session.Compacted })
	case e.Data.Trigger == "manual":
		s.compactedTo, s.latestThen = s.compacting.to, s.compacting.latest
		l.restore(s.latestThen)
	default:
		s.compactedTo, s.latestThen = s.compacting.to, s.compacting.latest
		l.restore(s.latestAtPrompt)
	}
}

// resume follows the runtime as it builds the summary anew from the log, with the skill that really was the latest.
func (l *log) resume() { l.restore(l.skills.latestThen) }

func (l *log) clear() {
	l.skills.clearedTo = l.skills.messages
	l.restore(0)
}

// restore leaves in the main agent's context one load, and all that came after the last compaction.
func (l *log) restore(load int) {
	l.SetContext("", func(message string) session.Presence {
		switch n, _ := strconv.Atoi(message); {
		case n <= l.skills.clearedTo:
			return session.Undone
		case n == load || n > l.skills.compactedTo:
			return session.Kept
		}
		return session.Compacted
	})
}
