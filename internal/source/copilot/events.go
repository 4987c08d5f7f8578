package copilot

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

// event is a line of the log. Its data has the fields of every type of event that matters.
type event struct {
	Type, ID, AgentID string
	Timestamp         source.Time
	Data              struct {
		place
		Context                   place
		SessionID, CopilotVersion string

		Role, Content, Source, Delivery, InteractionID, Model, Summary string
		IsAutopilotContinuation                                        bool
		ToolRequests                                                   []struct{}

		ToolCallID, ParentToolCallID, ToolName string
		Arguments                              json.RawMessage
		Success                                bool
		Result                                 struct{ Content, Kind string }
		Error                                  struct{ Message, Code string }
		ShellExecution                         struct{ ExitCode source.Number }
		Kind                                   struct {
			Type, ShellID string
			ExitCode      source.Number
		}

		Name, Path, ContentID, PluginVersion, Trigger string
	}
}

type place struct{ Cwd, GitRoot, Repository string }

// agent is empty for the main agent. Early releases know a subagent only by the call that started it.
func (e *event) agent() string { return cmp.Or(e.AgentID, e.Data.ParentToolCallID) }

// log is the state of reading one session.
type log struct {
	*session.Builder
	calls map[string]*call
	// shells are the commands that were left running.
	shells map[shellKey]*shell
	// working counts the subagents that have yet to finish.
	working int
	skills  skills
}

func newLog(b *session.Builder) log {
	return log{Builder: b, calls: map[string]*call{}, shells: map[shellKey]*shell{}, skills: skills{texts: map[string]string{}}}
}

func read(ctx context.Context, in source.Input, out *source.Output) error {
	l := newLog(session.New(runtime, in.Path, out))
	return session.ReadLines(ctx, l.Builder, in, l.take)
}

func (l *log) take(e *event) {
	switch e.Type {
	case "tool.execution_start":
		l.startCall(e)
	case "tool.execution_complete":
		l.finishCall(e)
	case "permission.completed":
		if c := l.calls[e.Data.ToolCallID]; c != nil {
			c.denied = strings.HasPrefix(e.Data.Result.Kind, "denied") || e.Data.Result.Kind == "cancelled"
		}
	case "system.notification":
		l.notify(e)
	case "subagent.started":
		l.working++
		if c := l.calls[e.Data.ToolCallID]; c != nil {
			c.CallsMissing = false
		}
	case "subagent.completed", "subagent.failed":
		l.working = max(0, l.working-1)
	case "skill.invoked", "skill.invoked_ref":
		l.invoke(e)
	case "session.compaction_start", "session.compaction_complete":
		l.compact(e)
	default:
		if e.agent() == "" {
			l.takeFromMainAgent(e)
		}
	}
}

func (l *log) takeFromMainAgent(e *event) {
	switch e.Type {
	case "session.start":
		if l.Begin(e.Data.SessionID) {
			*l = newLog(l.Builder)
		}
		l.Version = e.Data.CopilotVersion
		l.locate(e.Data.Context)
	case "session.resume":
		l.working = 0
		l.locate(e.Data.Context)
		l.resume()
	case "session.context_changed":
		l.locate(e.Data.place)
	case "session.context_cleared":
		l.clear()
	case "system.message":
		if listed := source.AvailableSkills(e.Data.Content); listed != nil {
			l.List(listed)
		}
	case "user.message":
		l.prompt(e)
	case "assistant.message":
		l.Model = cmp.Or(e.Data.Model, l.Model)
		if len(e.Data.ToolRequests) == 0 {
			l.reply(e.Data.Content)
		} else {
			l.Continue()
		}
	case "session.task_complete":
		l.reply(e.Data.Summary)
	case "abort", "session.error":
		l.working = 0
		l.Stop()
	}
}

// reply leaves the turn open while a subagent has yet to wake the main agent.
func (l *log) reply(text string) {
	l.Reply(text)
	if l.working > 0 {
		l.Continue()
	}
}

func (l *log) locate(p place) {
	if p.GitRoot != "" && p.Repository != "" {
		l.Locate(p.GitRoot, "host:"+p.Repository)
	} else {
		l.Locate(p.GitRoot, "")
	}
	l.Locate(p.Cwd, "")
}

func (l *log) prompt(e *event) {
	origin, _, _ := strings.Cut(e.Data.Source, "-")
	if e.Data.IsAutopilotContinuation || origin == "skill" || origin == "agent" || origin == "system" {
		l.Continue()
		return
	}
	l.ID = cmp.Or(l.ID, e.ID)
	if e.Data.Delivery == "steering" {
		l.AddToRequest(e.Data.Content, e.Timestamp.Time)
	} else {
		l.Prompt(session.Prompt{RunID: e.ID, Time: e.Timestamp.Time, Text: e.Data.Content, TurnID: e.Data.InteractionID})
		l.skills.latestAtPrompt, l.skills.asked = l.skills.latest, nil
	}
	l.loadTyped(e.Data.Content)
}
