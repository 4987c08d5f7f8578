package gemini

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

// chat turns the messages of a session and its subagents into runs. A load is known by the id of its call.
type chat struct {
	*session.Builder
	ctx  context.Context
	path string
	// isSubagent says that the file is a subagent's, which makes no runs.
	isSubagent bool
	prompts    int
	// typed is the call by which the next prompt loaded a skill.
	typed    *toolCall
	presence map[string]session.Presence
	// subagents are those whose files have been read.
	subagents map[string]bool
}

func newChat(ctx context.Context, in source.Input, out *source.Output) *chat {
	return &chat{
		Builder: session.New(runtime, in.Path, out), ctx: ctx, path: in.Path,
		presence: map[string]session.Presence{}, subagents: map[string]bool{},
	}
}

func (c *chat) begin(h *header) {
	c.Begin(h.SessionID)
	c.isSubagent, c.prompts = h.Kind == "subagent", 0
	c.IsRoot = func(dir string) bool { return fmt.Sprintf("%x", sha256.Sum256([]byte(dir))) == h.ProjectHash }
	if c.path == "" {
		return
	}
	if root, err := os.ReadFile(filepath.Join(filepath.Dir(c.path), "..", ".project_root")); err == nil {
		c.Locate(strings.TrimSpace(string(root)), "")
	}
}

func (c *chat) close(l *log, err error) error {
	if c.isSubagent {
		return source.ErrOrphan
	}
	l.finish()
	return cmp.Or(err, c.Close())
}

var workspace = regexp.MustCompile(`(?s)\A<session_context>.*?(?:Workspace Directories:\*\*\s+- |working in the directory: )([^\n]+)`)

func (c *chat) play(m *message, agent string) {
	switch text := textOf(m.Content); {
	case c.isSubagent:
		return
	case !slices.Contains([]string{"user", "gemini", "info", "error", "warning"}, m.Type):
		c.SkipUnknown(m.Type)
	case agent != "":
	case m.isPrompt():
		c.prompt(m)
	case m.Type == "user":
		if dir := workspace.FindStringSubmatch(text); dir != nil {
			c.Locate(strings.TrimSpace(dir[1]), "")
		}
	case m.Type == "error", m.Type == "info" && strings.HasPrefix(text, "Request cancelled"):
		c.Stop()
	case m.Type == "gemini" && (m.Model != "" || len(m.Content) == 1 && m.Content[0].Type != ""):
		// The runtime writes messages in the model's place too, as lists of parts with no model.
		c.Model = cmp.Or(m.Model, c.Model)
		if strings.TrimSpace(text) != "" {
			c.Reply(text)
		}
	}
	if m.offered != nil && agent == "" {
		c.Continue()
		c.List(m.offered)
	}
	for i := range m.ToolCalls {
		c.call(&m.ToolCalls[i], m, agent)
	}
}

func (c *chat) prompt(m *message) {
	c.prompts++
	text := cmp.Or(textOf(m.DisplayContent), textOf(m.Content))
	c.Prompt(session.Prompt{RunID: c.ID + ":" + m.ID, Time: m.Timestamp.Time, Text: text})
	if c.typed == nil {
		return
	}
	if load, loaded := activated(c.typed); loaded {
		load.Via = run.ViaUser
		_, load.Arguments, _ = strings.Cut(text, " ")
		c.Load(session.Load{Injection: load, Message: c.typed.ID})
	}
}

// readSubagent adds a subagent's calls from its own file, and reports whether there is one.
func (c *chat) readSubagent(id string) bool {
	// The ids name files, and so must not lead out of the folder.
	if c.path == "" || c.subagents[id] || filepath.Base(id) != id || filepath.Base(c.ID) != c.ID || c.ID == ".." {
		return false
	}
	c.subagents[id] = true
	file, err := source.Open(filepath.Join(filepath.Dir(c.path), c.ID, id+".jsonl"))
	if err != nil {
		return false
	}
	defer file.Close()
	l, line := newLog(c, id), c.Line
	err = session.EachLine(c.ctx, c.Builder, file, l.take)
	l.finish()
	c.Line = line
	return err == nil
}
