package claudecode

import (
	"cmp"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// call is a tool call and its result. Either may be written first.
type call struct {
	run.Call
	id, messageID string
	// sum is the hash of its input.
	sum  uint64
	turn *turn
	cwd  string
	// place orders the call among those of other agents, and number counts the session's calls as they are read.
	place          place
	number         int
	started, ended time.Time
	// declared and answered say that the call and its result have been seen.
	declared, answered bool
	failed             bool
	// detached says that the call asked to run in the background, and windowed that it asked for part of a file.
	detached, windowed bool

	// task is the id of the background task or subagent that the call started, and polls that of one that it asks after.
	task, polls string
	// endedIn is the turn in which the task was reported to have ended, after the call numbered endedAfter.
	endedIn    *turn
	endedAfter int
	delegation delegation

	// load is the skill that the call asks for, and relayed says that the call is known only from a progress line.
	load    *load
	relayed bool
	// shown is what the call returned, until the call tells whether that is a SKILL.md.
	shown *shown
}

// pending reports whether a later line may still say how the call ended, or what happened before it did.
func (c *call) pending() bool {
	return c.declared && (!c.answered || c.Status == run.Running || c.endedIn != nil && !c.endedIn.settled)
}

// callKey finds the calls that await a result. Some gateways give every call the same id, and then order pairs them.
type callKey struct{ agent, id string }

func (s *session) newCall(id string) *call {
	c := &call{id: id, turn: s.turn}
	s.turn.calls = append(s.turn.calls, c)
	s.turn.size += callOverhead
	s.turn.progress++
	if id != "" {
		s.calls[id] = c
	}
	return c
}

// callByID returns the latest call with that id, or else a new one that has yet to be declared.
func (s *session) callByID(id string) *call {
	if c := s.calls[id]; c != nil {
		c.turn.progress++
		return c
	}
	s.makeRoom()
	return s.newCall(id)
}

// isCopy reports whether a line repeats the call, and does not make another with the same id.
func (c *call) isCopy(l *line, b block, sum uint64) bool {
	return c.Name == b.name && c.sum == sum && c.Agent == l.agent && c.messageID == l.messageID && (!c.answered || c.started.Equal(l.time))
}

func (s *session) declare(l *line, b block) {
	sum := xxhash.Sum64(b.input)
	if known := s.calls[b.id]; known != nil && known.declared {
		if known.turn == s.turn && known.isCopy(l, b, sum) {
			s.out.Skip("repeated tool calls", l.number)
			return
		}
		delete(s.calls, b.id)
	}
	c := s.callByID(b.id)
	s.declared++
	c.declared, c.Name, c.Agent, c.started, c.number = true, b.name, l.agent, l.time, s.declared
	c.messageID, c.sum, c.relayed = l.messageID, sum, l.relayed
	c.cwd = s.cwd
	if l.agent != "" {
		c.cwd = cmp.Or(l.cwd, s.cwd)
	}
	c.turn.enter(c)
	s.await(c)
	if c.Agent != "" {
		s.agents.get(c.Agent).calls++
	}
	name, args := c.readInput(b.input)
	s.keepInput(c, b.input, l.number)
	c.turn.size += len(c.Command) + len(c.Path)
	switch {
	case name != "":
		s.askFor(c, name, args)
	case c.writes():
		s.work.Add(c.cwd, c.Path)
	case c.isShell():
		s.work.AddShell(c.Command, c.cwd, c.dialect())
	}
	s.loadFromRead(c)
}

// await queues a call for its result. The results of one message all come before the next, or never.
func (s *session) await(c *call) {
	key := callKey{c.Agent, c.id}
	queue := s.unanswered[key]
	if len(queue) > 0 && (queue[0].messageID != c.messageID || queue[0].turn != c.turn) {
		queue = nil
	}
	if !c.answered {
		s.unanswered[key] = append(queue, c)
	}
}

// answeredBy returns the call that a result belongs to.
func (s *session) answeredBy(l *line, b block) *call {
	key := callKey{l.agent, b.id}
	queue := s.unanswered[key]
	if len(queue) == 0 {
		return s.callByID(b.id)
	}
	s.unanswered[key] = queue[1:]
	if len(queue) == 1 {
		delete(s.unanswered, key)
	}
	queue[0].turn.progress++
	return queue[0]
}

func (s *session) answer(l *line, b block) {
	c := s.answeredBy(l, b)
	text := strings.Join(b.content.texts(), "\n")
	result := readResult(l.result)
	if !result.present {
		result = resultFromText(c, text)
	}
	c.answered, c.failed, c.ended = true, b.isError, l.time
	if c.failed {
		c.Status, c.Exit = failure(text, l.denial != "")
	} else {
		s.succeed(c, result)
	}
	if c.keepsOutput() {
		s.keepOutput(c, text, result.start, l.number)
	}
	if l.agent == "" && c.failed && (c.Status == run.Interrupted || l.denial == "user-rejected" || strings.HasPrefix(text, refusal)) {
		s.turn.reach(stopped)
	}
	s.delegate(c, result)
	s.launch(c, text, result)
	if !c.declared || c.polls != "" || skillfile.Is(c.Path) || strings.Contains(c.Command, skillfile.Name) {
		c.shown = show(l.result, text)
		c.turn.size += len(c.shown.text)
		s.takePoll(l, c)
		s.loadFromRead(c)
	}
	s.finishTask(l, result.polled)
}

// finished returns the call as the record has it.
func (c *call) finished() run.Call {
	done := c.Call
	// Only commands have exit codes. Any other tool either works or fails, which is 0 or 1.
	if c.failed && done.Exit == nil && done.Status == "" && done.Command == "" {
		done.Exit = new(1)
	}
	if !c.keepsOutput() {
		done.Output, done.OutputCut, done.FailuresKept = "", c.showsFiles() && c.answered, false
	}
	if done.Status == run.Running {
		done.OutputCut, done.FailuresKept = true, false
	}
	if elapsed := c.ended.Sub(c.started); !c.started.IsZero() && elapsed >= 0 && done.Status != run.Running {
		done.MS = new(int(elapsed.Milliseconds()))
	}
	return done
}
