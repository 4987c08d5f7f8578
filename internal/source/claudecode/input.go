package claudecode

import (
	"cmp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/shell"
	"github.com/skilltriage/skilltriage/internal/source"
)

// readInput keeps the command and the path of a call's input, and returns the skill that it asks for, if any.
func (c *call) readInput(input value) (name, args string) {
	input.walk(func(key []byte, v value) {
		switch string(key) {
		case "command":
			c.Command = v.text()
		case "file_path", "notebook_path", "path":
			c.Path = cmp.Or(c.Path, v.text())
		case "skill":
			name = v.text()
		case "args":
			args = v.text()
		case "run_in_background":
			c.detached = v.isTrue()
		case "offset", "limit":
			c.windowed = true
		case "task_id", "bash_id", "shell_id":
			c.polls = v.text()
		}
	})
	c.polls = cmp.Or(c.polls, taskOfFile(c.Path), taskOfFile(c.Command))
	if c.Name != "Skill" && c.Name != "SlashCommand" {
		return "", ""
	}
	if name == "" {
		// The first versions of both tools took a command line.
		name, args, _ = strings.Cut(c.Command, " ")
	}
	c.Command = ""
	return skillName(name), args
}

// keepInput keeps what a call was given besides its command and its path.
func (s *session) keepInput(c *call, input value, line int) {
	switch {
	case c.isShell() || !input.isSet():
		return
	case c.turn.inputSize > maxInputSize:
		c.InputCut = true
		s.out.Skip(pastLimit("tool inputs", maxInputSize), line)
		return
	case c.writes():
		c.SetInput(source.WrittenText(newTexts(input)...))
	case c.Name == "Task" || c.Name == "Agent":
		c.SetInput(source.SubagentInput(cmp.Or(input.field("subagent_type").text(), "general-purpose"), input.field("description").text()))
	default:
		c.SetInput(source.CompactJSON(input))
	}
	c.turn.inputSize += len(c.Input)
}

// newTexts returns the texts that a writing tool puts into its file.
func newTexts(input value) (texts []string) {
	input.walk(func(key []byte, v value) {
		switch string(key) {
		case "content", "new_string", "new_source":
			texts = append(texts, v.text())
		case "edits":
			for edit := range v.items() {
				texts = append(texts, edit.field("new_string").text())
			}
		}
	})
	return texts
}

func (c *call) isShell() bool { return c.Name == "Bash" || c.Name == "PowerShell" }

func (c *call) dialect() shell.Dialect {
	if c.Name == "PowerShell" {
		return shell.PowerShell
	}
	return shell.Bash
}

func (c *call) writes() bool {
	return c.Name == "Edit" || c.Name == "MultiEdit" || c.Name == "Write" || c.Name == "NotebookEdit"
}

// showsFiles reports whether what the tool returns is the user's files or their names.
func (c *call) showsFiles() bool {
	return c.Name == "Read" || c.Name == "NotebookRead" || c.Name == "Grep" || c.Name == "Glob" || c.Name == "LS"
}
