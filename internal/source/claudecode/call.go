package claudecode

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/run"
)

// call is a tool call and its result. Either may be written first.
type call struct {
	run.Call
	id string
	// task is the id of the background task or subagent that the call started.
	task string
	turn *turn
	// place orders the call among those of other agents.
	place          place
	started, ended time.Time
	// declared and answered say that the call and its result have been seen.
	declared, answered bool
	failed             bool
	// detached says that the call asked to run in the background, and windowed that it asked for part of a file.
	detached, windowed bool
	// load is the skill that the call asks for or reads.
	load *load
	// file is what a read returned, until the call tells whether it is a SKILL.md.
	file *fileRead
}

// pending reports whether a later line may still say how the call ended.
func (c *call) pending() bool { return c.declared && (!c.answered || c.Status == run.Running) }

func (s *session) callByID(id string) *call {
	c := s.calls[id]
	if c == nil {
		s.makeRoom()
		c = &call{id: id, turn: s.turn}
		s.turn.calls = append(s.turn.calls, c)
		s.turn.size += callOverhead
		if id != "" {
			s.calls[id] = c
		}
	}
	c.turn.progress++
	return c
}

func (s *session) declare(l *line, b block) {
	if known := s.calls[b.id]; known != nil && known.declared {
		if known.turn == s.turn {
			s.out.Skip("repeated tool calls", l.number)
			return
		}
		delete(s.calls, b.id)
	}
	c := s.callByID(b.id)
	c.declared, c.Name, c.Agent, c.started = true, b.name, l.agent, l.time
	c.turn.enter(c)
	name, args := c.readInput(b.input)
	c.turn.size += len(c.Command) + len(c.Path)
	switch {
	case name != "":
		s.askFor(c, name, args)
	case isSkillFile(c.Path) && isWriter(c.Name):
		s.edited[slashed(c.Path)] = true
	}
	s.loadFromRead(c)
}

// readInput keeps what rules can match of a call's input, and returns the skill that it asks for, if any.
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
		}
	})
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

func isWriter(tool string) bool { return tool == "Edit" || tool == "MultiEdit" || tool == "Write" }

func (s *session) answer(l *line, b block) {
	c := s.callByID(b.id)
	text := strings.Join(b.content.texts(), "\n")
	result := readResult(l.result)
	c.answered, c.failed, c.ended = true, b.isError, l.time
	if c.failed {
		c.Status, c.Exit = failure(text, l.denied)
	} else {
		s.succeed(c, text, result)
	}
	if c.keepsOutput() {
		s.keepOutput(c, text, l.number)
	}
	if result.agent != "" {
		s.agents.link(result.agent, c)
	}
	if result.forked {
		c.asked().Agent = result.agent
	}
	if !c.failed && (!c.declared || isSkillFile(c.Path)) {
		c.file = readFile(l.result, text)
		c.turn.size += len(c.file.content)
		s.loadFromRead(c)
	}
	s.finishTask(l, result.polled)
}

// keepsOutput is false where the output is the user's files, which no rule asks about, or just an acknowledgement.
func (c *call) keepsOutput() bool {
	return c.failed || c.Path == "" && c.Skill == "" && c.Name != "Glob" && c.Name != "Grep"
}

func (s *session) keepOutput(c *call, text string, line int) {
	if c.turn.outputSize > maxOutputSize {
		s.out.Skip("tool outputs past the first "+strconv.Itoa(maxOutputSize>>20)+" MB of a run", line)
		return
	}
	c.SetOutput(text)
	c.turn.outputSize += len(c.Output)
}

// result is what a toolUseResult adds to the text of a result.
type result struct {
	present bool
	// task is set when the call has only been started.
	task, agent string
	// harmless stands for an exit of 1 that was not called an error, as from grep or test.
	harmless, forked bool
	// polled is what the call found out about a background task.
	polled notice
}

func readResult(v value) result {
	r := result{present: v.is('{')}
	var async bool
	v.walk(func(key []byte, field value) {
		switch string(key) {
		case "backgroundTaskId":
			r.task = field.text()
		case "returnCodeInterpretation":
			r.harmless = field.text() != ""
		case "agentId":
			r.agent = field.text()
		case "status":
			async, r.forked = async || field.text() == "async_launched", field.text() == "forked"
		case "background":
			async = async || field.isTrue()
		case "task":
			r.polled = readPoll(field.field("task_id"), field)
		case "shellId":
			r.polled = readPoll(field, v)
		}
	})
	if async {
		r.task = r.agent
	}
	return r
}

// startedTask finds the task's id in subagents' files, whose results have only their text.
var startedTask = regexp.MustCompile(`\ACommand [^\n]{0,100}background[^\n]{0,40}ID: ([\w-]+)`)

func (s *session) succeed(c *call, text string, r result) {
	if !r.present {
		if m := startedTask.FindStringSubmatch(text); m != nil {
			r.task = strings.Clone(m[1])
		}
	}
	switch {
	case r.task != "":
		c.task, c.Status, s.tasks[r.task] = r.task, run.Running, c
	case c.detached && !r.present && c.Command != "":
		c.Status = run.Running
	case r.harmless:
		c.Exit = new(1)
	default:
		c.Exit = new(0)
	}
}

var exitCode = regexp.MustCompile(`\A(?:Error: )?Exit code (-?\d{1,10})\b`)

// failure tells from the text of an error how a call ended. With neither status nor exit it failed in some other way.
func failure(text string, denied bool) (run.Status, *int) {
	var exit *int
	if m := exitCode.FindStringSubmatch(text); m != nil {
		exit, text = value(m[1]).number(), strings.TrimSpace(text[len(m[0]):])
	}
	reason, refused := strings.CutPrefix(text, "<tool_use_error>")
	// The runtime's own remark is the first line after the code, or the last.
	remark := func(start string) bool {
		return strings.HasPrefix(text, start) || exit != nil && strings.HasPrefix(text[strings.LastIndexByte(text, '\n')+1:], start)
	}
	switch {
	case remark("Command timed out after"):
		return run.Timeout, exit
	case remark("[Request interrupted by user"):
		return run.Interrupted, exit
	case exit != nil:
		return "", exit
	case denied,
		refused && hasAnyPrefix(reason, "Sibling tool call errored", "Cancelled: parallel tool call", "Blocked:", "InputValidationError"), //nolint:misspell // The runtime's spelling.
		hasAnyPrefix(reason, "The user doesn't want to proceed", "The user doesn't want to take this action",
			"Permission to use", "Permission for this action was denied", "This command requires approval", "Claude requested permissions"):
		return run.Denied, nil
	}
	return "", nil
}

// finished returns the call as the record has it.
func (c *call) finished() run.Call {
	done := c.Call
	// Only commands have exit codes. Any other tool either works or fails, which is 0 or 1.
	if c.failed && done.Exit == nil && done.Status == "" && done.Command == "" {
		done.Exit = new(1)
	}
	if !c.keepsOutput() {
		done.Output = ""
	}
	if elapsed := c.ended.Sub(c.started); !c.started.IsZero() && elapsed >= 0 && done.Status != run.Running {
		done.MS = new(int(elapsed.Milliseconds()))
	}
	return done
}
