package cursor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// line is a message, or the end of a turn.
type line struct {
	Role, Type, Status string
	Message            struct{ Content source.Blocks[block] }
}

type block struct {
	Type, Text, Name string
	Input            json.RawMessage
}

func (l *line) text() string {
	var texts []string
	for _, b := range l.Message.Content {
		if b.Text != "" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// transcript is the state of reading one chat. Nothing in it has an id, so a run is named by its place.
type transcript struct {
	*session.Builder
	ctx     context.Context
	path    string
	prompts int
	// subagents is nil until their files have been read.
	subagents []subagent
}

func read(ctx context.Context, in source.Input, out *source.Output) error {
	if isSubagent(in.Path) {
		return source.ErrOrphan
	}
	t := &transcript{Builder: session.New(runtime, in.Path, out), ctx: ctx, path: in.Path}
	if name, _, _ := strings.Cut(filepath.Base(in.Path), "."); chatID.MatchString(name) {
		t.ID = name
	}
	t.locate()
	return session.ReadLines(ctx, t.Builder, in, t.take)
}

var chatID = regexp.MustCompile(`\A[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\z`)

func (t *transcript) take(l *line) {
	if t.ID == "" {
		// A file that was renamed is known by how it begins.
		t.ID = fmt.Sprintf("cursor-%016x", xxhash.Sum64String(l.text()))
	}
	switch {
	case l.Role == "user":
		t.prompt(l.text())
	case l.Role == "assistant":
		// Cursor writes this in place of the model's reasoning.
		t.Reply(strings.TrimSpace(strings.ReplaceAll(l.text(), "[REDACTED]", "")))
		t.calls(l, "")
	case l.Type == "turn_ended" && l.Status == "success":
		t.Reply("")
	case l.Type == "turn_ended":
		t.Stop()
	default:
		t.SkipUnknown(cmp.Or(l.Type, l.Role))
	}
}

var (
	// ownPrompt matches what Cursor says in the person's place to keep the agent going.
	ownPrompt = regexp.MustCompile(`\A(?:Briefly inform the user about the task result|Perform any necessary follow-up actions|` +
		`The beginning of the above subagent result|Your previous response was interrupted|<system_(?:notification|reminder)>)`)
	wrapper  = regexp.MustCompile(`(?s)<timestamp>.*?</timestamp>|<manually_attached_skills>.*</manually_attached_skills>`)
	attached = regexp.MustCompile(`(?m)^Skill Name: *([^\r\n]+)\r?\nPath: *([^\r\n]*)\r?\n(?:SKILL\.md content:\r?\n)?`)
)

// query returns what was asked, without what Cursor puts around it.
func query(text string) string {
	text = wrapper.ReplaceAllString(text, "")
	return strings.TrimSpace(cmp.Or(source.Element(text, "user_query"), text))
}

func (t *transcript) prompt(text string) {
	if ownPrompt.MatchString(query(text)) {
		t.Continue()
		return
	}
	t.prompts++
	t.Prompt(session.Prompt{RunID: t.ID + ":" + strconv.Itoa(t.prompts), Time: timeOf(source.Element(text, "timestamp")), Text: query(text)})
	t.attach(text, "")
}

// attach loads the skills that came with a prompt.
func (t *transcript) attach(text, agent string) {
	block := source.Element(text, "manually_attached_skills")
	headers := attached.FindAllStringSubmatchIndex(block, -1)
	for i, h := range headers {
		end := len(block)
		if i+1 < len(headers) {
			end = headers[i+1][0]
		}
		load := run.Injection{Name: strings.TrimSpace(block[h[2]:h[3]]), Dir: skillfile.Dir(block[h[4]:h[5]]), Via: run.ViaUser, Agent: agent}
		// What stands between two skills is not known, so only the last one's text is sure to be exact.
		if strings.Contains(block[h[0]:h[1]], "SKILL.md content:") && end == len(block) {
			load.Body = block[h[1]:end]
		}
		t.Load(session.Load{Injection: load})
	}
}

var timestamp = regexp.MustCompile(`\A\w+, (\w+ \d+, \d+, \d+:\d\d).([AP]M) \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)`)

// timeOf reads a time such as "Monday, Aug 24, 2026, 3:01 PM (UTC-5)". It is zero for any other.
func timeOf(text string) time.Time {
	m := timestamp.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return time.Time{}
	}
	offset, _ := time.ParseDuration(m[3] + cmp.Or(m[4], "0") + "h" + cmp.Or(m[5], "0") + "m")
	at, _ := time.ParseInLocation("Jan 2, 2006, 3:04PM", m[1]+m[2], time.FixedZone("", int(offset.Seconds())))
	return at
}

func (t *transcript) calls(l *line, agent string) {
	for _, b := range l.Message.Content {
		if b.Type != "tool_use" {
			continue
		}
		call := t.Call(session.Use{Tool: b.Name, Arguments: b.Input, Agent: agent})
		args, _ := source.Parse[struct{ Prompt, ToolName string }](b.Input)
		switch {
		case call.Kind() == session.Delegate:
			call.CallsMissing = !t.playSubagent(args.Prompt)
		case runtime.Tools[args.ToolName] == session.Delegate:
			// The model reached the tool through another, whose arguments are not known.
			call.CallsMissing = true
		}
	}
}

// subagent is a subagent's transcript. Only its prompt says which call started it.
type subagent struct {
	id    string
	lines []*line
}

// playSubagent adds the calls of the subagent that was given a prompt, and reports whether there is one.
func (t *transcript) playSubagent(prompt string) bool {
	if t.subagents == nil {
		t.subagents = t.readSubagents()
	}
	i := slices.IndexFunc(t.subagents, func(s subagent) bool { return query(s.lines[0].text()) == strings.TrimSpace(prompt) })
	if i < 0 {
		return false
	}
	found := t.subagents[i]
	t.subagents = slices.Delete(t.subagents, i, i+1)
	t.attach(found.lines[0].text(), found.id)
	for _, l := range found.lines {
		t.calls(l, found.id)
	}
	return true
}
