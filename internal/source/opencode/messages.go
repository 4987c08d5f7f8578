package opencode

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

var errSubagentExport = errors.New("this is a subagent's export, whose calls belong to a run of its session; import OpenCode's database, which has both")

type sessionInfo struct {
	ID, ParentID, Directory, Version string
	Time                             struct{ Created int64 }
}

type message struct {
	Info  messageInfo
	Parts []part
}

type messageInfo struct {
	ID, Role, ModelID, Finish string
	Time                      struct{ Created source.Time }
	// Summary is true on the model's summary of a conversation that is compacted.
	Summary bool
	Error   *struct{}
}

type part struct {
	Type, Text, Tool   string
	Synthetic, Ignored bool
	State              toolState
	// Prompt is that of a command which runs in a subagent.
	Prompt string
	// TailStartID is the first message that a compaction keeps, and Overflow says that it will repeat the last prompt.
	TailStartID string `json:"tail_start_id"`
	Overflow    bool
}

type toolState struct {
	Status, Output, Error string
	Input                 json.RawMessage
	Time                  struct{ Start, End source.Time }
	Metadata              struct {
		Exit                       source.Number
		Truncated                  bool
		OutputPath, SessionID, Dir string
	}
}

func (m *message) find(kind string) *part {
	if i := slices.IndexFunc(m.Parts, func(p part) bool { return p.Type == kind }); i >= 0 {
		return &m.Parts[i]
	}
	return nil
}

// text leaves out what the runtime wrote.
func (m *message) text() string {
	var texts []string
	for _, p := range m.Parts {
		if p.Type == "text" && !p.Synthetic && !p.Ignored || p.Type == "subtask" {
			texts = append(texts, cmp.Or(p.Text, p.Prompt))
		}
	}
	return strings.Join(texts, "\n")
}

// conversation is the state of reading one session and its subagents' sessions.
type conversation struct {
	*session.Builder
	// created is when the session was made. A fork begins with copies of messages from before then.
	created time.Time
	// outputs is the folder of the long outputs, if that is known.
	outputs string
	// order numbers the messages.
	order map[string]int
	// compacting has, by agent, the compaction that awaits its summary.
	compacting map[string]part
	// repeats says that the runtime is about to send the last prompt again.
	repeats bool
	// delegations are the calls that started each subagent.
	delegations map[string]*session.Call
}

func newConversation(info sessionInfo, path string, out *source.Output) *conversation {
	c := &conversation{
		Builder: session.New(runtime, path, out), created: time.UnixMilli(info.Time.Created),
		order: map[string]int{}, compacting: map[string]part{}, delegations: map[string]*session.Call{},
	}
	c.ID, c.Version, c.Line = info.ID, info.Version, 1
	c.Locate(info.Directory, "")
	return c
}

// take reads the next message. The agent is empty in the person's own session, and else the id of a subagent's.
func (c *conversation) take(m *message, agent string) {
	c.order[m.Info.ID] = len(c.order) + 1
	if call := c.delegations[agent]; call != nil {
		call.CallsMissing = false
	}
	switch compaction := m.find("compaction"); {
	case compaction != nil:
		compaction.TailStartID = cmp.Or(compaction.TailStartID, m.Info.ID)
		c.compacting[agent] = *compaction
	case m.Info.Role == "user" && agent == "":
		c.prompt(m)
	case m.Info.Role == "assistant" && m.Info.Summary:
		c.compact(m, agent)
	case m.Info.Role == "assistant":
		c.assistant(m, agent)
	}
}

func (c *conversation) compact(summary *message, agent string) {
	compaction, found := c.compacting[agent]
	if !found || summary.Info.Finish == "" || summary.Info.Error != nil {
		return
	}
	c.repeats = compaction.Overflow && agent == ""
	c.SetContext(agent, func(id string) session.Presence {
		if c.order[id] < c.order[compaction.TailStartID] {
			return session.Compacted
		}
		return session.Kept
	})
}

// typedSkill matches a skill that was run as a command: its body, its folder and its arguments.
var typedSkill = regexp.MustCompile(`(?s)\A(.*)\nBase directory for this skill: ([^\n]+)\nRelative paths in this skill [^\n]*(.*)\z`)

func (c *conversation) prompt(m *message) {
	text, at := m.text(), m.Info.Time.Created.Time
	repeated := c.repeats
	c.repeats = false
	isSynthetic := text == "" && m.find("text") != nil
	if isSynthetic {
		return
	}
	var load run.Injection
	if typed := typedSkill.FindStringSubmatch(text); typed != nil {
		load = run.Injection{Via: run.ViaUser, Body: typed[1], Dir: typed[2], Arguments: unquote(strings.TrimSpace(typed[3]))}
		// With no arguments after it, placeholders in the text may have taken them.
		load.Name, load.HasArguments = skillfile.Folder(load.Dir+"/"+skillfile.Name), load.Arguments == ""
		text = "/" + load.Name + " " + load.Arguments
	}
	if !repeated {
		c.Prompt(session.Prompt{RunID: m.Info.ID, Time: at, Text: unquote(strings.TrimSpace(text)), Inherited: !at.IsZero() && at.Before(c.created)})
	}
	if load.Name != "" {
		c.Load(session.Load{Injection: load, Message: m.Info.ID})
	}
}

var quoted = regexp.MustCompile(`\A"(?:[^"]|\\")* (?:[^"]|\\")*"\z`)

// unquote takes off the quotes that `opencode run` puts around an argument with a space in it.
func unquote(text string) string {
	if !quoted.MatchString(text) {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], `\"`, `"`)
}

func (c *conversation) assistant(m *message, agent string) {
	// A command that the person ran is written as a call of the model's, in a message that is no step of its.
	if tool := m.find("tool"); tool != nil && runtime.Tools[tool.Tool] == session.Shell && len(m.Parts) == 1 && m.Info.Finish == "" {
		return
	}
	for i := range m.Parts {
		if p := &m.Parts[i]; p.Type == "tool" {
			c.call(p, m.Info.ID, agent)
		}
	}
	if agent != "" {
		return
	}
	c.Model = cmp.Or(m.Info.ModelID, c.Model)
	switch {
	case m.Info.Error != nil:
		c.Stop()
	case m.Info.Finish != "" && m.find("tool") == nil:
		c.Reply(m.text())
	case m.find("tool") == nil:
		c.Continue()
	}
}
