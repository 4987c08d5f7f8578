package pi

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// entry is a line of a session file.
type entry struct {
	Type, ID  string
	ParentID  *string
	Timestamp source.Time
	// Cwd and ParentSession are the header's.
	Cwd, ParentSession string

	Message, SystemMessage     message
	FirstKeptEntryID, TargetID string
	FirstKeptEntryIndex        int
}

type message struct {
	Role, Model, StopReason, ToolCallID string
	Timestamp                           source.Time
	Content                             source.Blocks[block]
	// Sections are the parts of the system prompt that a system message changes. A null one is removed.
	Sections    map[string]*string
	IsError     bool
	NestedCalls *nestedCalls
}

type block struct {
	Type, Text, ID, Name string
	Arguments            json.RawMessage
}

func (m *message) text() string {
	var texts []string
	for _, b := range m.Content {
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// file is the state of reading one session.
type file struct {
	*session.Builder
	tree
	calls map[string]*session.Call
	// forkedAt is when the session was made from another, whose entries it begins with.
	forkedAt time.Time
	// prompts counts those of each millisecond.
	prompts map[int64]int
}

func newFile(b *session.Builder) file {
	return file{Builder: b, tree: tree{nodes: map[string]*node{}}, calls: map[string]*session.Call{}, prompts: map[int64]int{}}
}

func read(ctx context.Context, in source.Input, out *source.Output) error {
	f := newFile(session.New(runtime, in.Path, out))
	return session.ReadLines(ctx, f.Builder, in, f.take)
}

func (f *file) take(e *entry) {
	if e.Type == "session" {
		f.begin(e)
		return
	}
	if branched := f.add(e); branched {
		f.SetContext("", f.presence())
		f.ListFromNextPrompt(f.leaf.listing)
	}
	switch e.Type {
	case "compaction":
		f.leaf.firstKept = cmp.Or(e.FirstKeptEntryID, strconv.Itoa(e.FirstKeptEntryIndex))
		f.SetContext("", f.presence())
		f.system(&e.SystemMessage)
	case "context_edit":
		f.leaf.edits = e.TargetID
		f.Drop(e.TargetID)
	case "message":
		f.message(e)
	case "model_change", "thinking_level_change", "usage", "branch_summary", "custom", "custom_message", "label", "session_info":
	default:
		f.SkipUnknown(e.Type)
	}
}

func (f *file) begin(header *entry) {
	if f.Begin(header.ID) {
		*f = newFile(f.Builder)
	}
	f.Locate(header.Cwd, "")
	if header.ParentSession != "" {
		f.forkedAt = header.Timestamp.Time
	}
}

func (f *file) message(e *entry) {
	switch m := &e.Message; m.Role {
	case "system":
		f.system(m)
	case "user":
		f.prompt(e)
	case "assistant":
		f.assistant(e)
	case "toolResult":
		f.result(e)
	case "bashExecution", "custom", "hookMessage", "branchSummary", "compactionSummary":
	default:
		f.SkipUnknown(m.Role)
	}
}

// system follows the list of skills. A message with the preamble has the whole prompt, and any other only what changed.
func (f *file) system(m *message) {
	section, changed := m.Sections["skills"]
	if !changed && (m.Sections["preamble"] == nil || f.leaf.listing != nil) {
		return
	}
	f.leaf.listing = []source.Listed{}
	if section != nil {
		f.leaf.listing = source.AvailableSkills(*section)
	}
	f.List(f.leaf.listing)
}

var typedSkill = regexp.MustCompile(`(?s)\A<skill name="([^"]+)" location="([^"]*)">\n[^\n]*\n\n(.*?)\n</skill>(?:\n\n(.*))?\z`)

// prompt names a run by its time, since Pi gives the entries of an old file new ids when it opens one.
func (f *file) prompt(e *entry) {
	at := cmp.Or(e.Message.Timestamp, e.Timestamp).Time
	p := session.Prompt{Time: at, Text: e.Message.text(), Inherited: at.Before(f.forkedAt)}
	f.prompts[at.UnixMilli()]++
	p.RunID = fmt.Sprintf("%s:%d-%d", cmp.Or(f.ID, runtime.Name), at.UnixMilli(), f.prompts[at.UnixMilli()])
	typed := typedSkill.FindStringSubmatch(p.Text)
	if typed == nil {
		f.Prompt(p)
		return
	}
	load := run.Injection{Name: typed[1], Dir: skillfile.Dir(typed[2]), Body: typed[3], Arguments: typed[4], Via: run.ViaUser}
	p.Text = "/skill:" + load.Name + " " + load.Arguments
	f.Prompt(p)
	f.Load(session.Load{Injection: load, Message: f.leaf.id})
}

func (f *file) assistant(e *entry) {
	m := &e.Message
	f.Model = cmp.Or(m.Model, f.Model)
	if m.StopReason == "aborted" || m.StopReason == "error" {
		// The calls of a message that broke off are not made.
		f.Stop()
		return
	}
	f.Reply(m.text())
	for _, b := range m.Content {
		if b.Type == "toolCall" {
			f.calls[b.ID] = f.Call(session.Use{Tool: b.Name, Arguments: b.Arguments, Time: e.Timestamp.Time})
		}
	}
}
