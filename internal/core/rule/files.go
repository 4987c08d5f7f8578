package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/shell"
)

var patchHeader = regexp.MustCompile(`(?m)^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b/|--- a/)([^\t\r\n]+)`)

// Runtimes name their file tools as they like (Edit, MultiEdit, write_file, view), so a tool is known by its verb.
var (
	writeVerbs = []string{"write", "edit", "patch", "create", "replace", "insert", "append", "update", "delete", "move", "save"}
	readVerbs  = []string{"read", "view", "open", "get_file"}
)

func (m *Matcher) matchReads(events []Event, t *turn, place int) []Event {
	events = m.matchFileTool(events, t, place)
	for step, c := range t.commands(place) {
		events = m.appendFile(events, t, place, step, c.Reads)
	}
	return events
}

func (m *Matcher) matchWrites(events []Event, t *turn, place int) []Event {
	call := &t.run.Calls[place]
	if isPatch(call) {
		return m.appendFile(events, t, place, wholeCall, patchedFiles(call.Command))
	}
	events = m.matchFileTool(events, t, place)
	commands := t.commands(place)
	for step := range commands {
		c, found := &commands[step], len(events)
		events = m.appendFile(events, t, place, step, append(patchedFiles(patchOf(c)), c.Writes...))
		if len(events) == found && c.MayWrite && m.mentionedBy(c) {
			events = t.appendStep(events, m, place, step, m.Pattern, shell.Maybe)
		}
	}
	return events
}

// mentionedBy reports whether a command that may change files which it does not list has anything of the glob in it.
func (m *Matcher) mentionedBy(c *shell.Command) bool {
	return strings.Contains(strings.ToLower(strings.Join(c.Words, " ")+c.Input), m.literal)
}

func (m *Matcher) matchFileTool(events []Event, t *turn, place int) []Event {
	call := &t.run.Calls[place]
	if fileAccess(call) != m.Kind {
		return events
	}
	return m.appendFile(events, t, place, wholeCall, []shell.File{{Path: call.Path, Whole: true}})
}

// appendFile adds an event for each of the files that fits. One is enough unless their texts matter.
func (m *Matcher) appendFile(events []Event, t *turn, place, step int, files []shell.File) []Event {
	for i := range files {
		fit, found := m.fitsFile(&files[i], t.run, t.run.Calls[place].Dir), len(events)
		switch {
		case fit == shell.No:
		case step == wholeCall:
			events = append(events, t.event(m, place, step))
		default:
			events = t.appendStep(events, m, place, step, "", fit)
		}
		if len(events) == found {
			continue
		}
		events[found].subject, events[found].file = files[i].Path, &files[i]
		if fit == shell.Yes && !m.narrowedByText() {
			break
		}
	}
	return events
}

// fileAccess returns Write or Read for a call to a file tool.
func fileAccess(call *run.Call) Kind {
	if call.Path == "" {
		return ""
	}
	name := strings.ToLower(call.Name)
	named := func(verb string) bool { return strings.Contains(name, verb) }
	switch {
	case slices.ContainsFunc(writeVerbs, named):
		return Write
	case slices.ContainsFunc(readVerbs, named):
		return Read
	}
	return ""
}

// isPatch reports whether a call's command is a patch, and so no shell line.
func isPatch(call *run.Call) bool {
	text := strings.TrimSpace(call.Command)
	return strings.HasPrefix(text, "*** ") || strings.HasPrefix(text, "--- ") || strings.HasPrefix(text, "diff --git ")
}

// patchOf returns the patch that a shell command applies, if it is one that does.
func patchOf(c *shell.Command) string {
	words := c.Innermost()
	switch program := shell.BaseName(words[0]); {
	case program == "apply_patch" || program == "applypatch":
		return c.Input + "\n" + strings.Join(words[1:], "\n")
	case program == "patch", program == "git" && slices.Contains(words, "apply") && !slices.Contains(words, "--check"):
		return c.Input
	}
	return ""
}

// patchedFiles returns the files that a patch names, each with the lines that it adds if the patch has more than headers.
func patchedFiles(patch string) (files []shell.File) {
	if patch == "" {
		return nil
	}
	hasLines := strings.Contains(patch, "\n+") || strings.Contains(patch, "\n@@")
	for name, section := range sections(patch) {
		var added strings.Builder
		for line := range strings.Lines(section) {
			if text, ok := strings.CutPrefix(line, "+"); ok {
				added.WriteString(text)
			}
		}
		files = append(files, shell.File{Path: name, Whole: true, Text: added.String(), TextKnown: hasLines})
	}
	return files
}

// sections yields each file of a patch with the text between its header and the next.
func sections(patch string) func(yield func(name, text string) bool) {
	return func(yield func(name, text string) bool) {
		headers := patchHeader.FindAllStringSubmatchIndex(patch, -1)
		for i, header := range headers {
			end := len(patch)
			if i+1 < len(headers) {
				end = headers[i+1][0]
			}
			if !yield(strings.TrimSpace(patch[header[2]:header[3]]), patch[header[1]:end]) {
				return
			}
		}
	}
}
