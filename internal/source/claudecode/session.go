package claudecode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/source"
)

// session is the state of reading one file.
type session struct {
	ctx     context.Context
	dialect dialect
	in      source.Input
	out     *source.Output

	id, project, version, model string
	// opened is the file's first timestamp, and clock the main agent's latest.
	opened, clock time.Time
	// seen and seenEarlier hold the hashes of the latest lines' ids, since some files repeat lines.
	seen, seenEarlier map[uint64]bool
	// spoken says that the main agent has a line in the file.
	spoken, hasSubagentLines bool

	listing listing
	carried source.Loads
	// readFrom gives the file of each carried skill that the agent has only because it read that file.
	readFrom map[string]string
	// edited holds the SKILL.md files that the session changed. To read one is to work on it, not to follow it.
	edited map[string]bool

	// turn is never nil: what comes before the first prompt goes into one that is not a run.
	turn *turn
	// waiting are the finished turns that have not been emitted, in order.
	waiting []*turn
	// calls and tasks find the calls of those turns and this one, by the id of the call and of its background task.
	calls, tasks map[string]*call
	agents       subagents
	// failure is the first error from out.Emit.
	failure error
}

func newSession(ctx context.Context, d dialect, in source.Input, out *source.Output) *session {
	return &session{
		ctx: ctx, dialect: d, in: in, out: out,
		seen: map[uint64]bool{}, edited: map[string]bool{},
		calls: map[string]*call{}, tasks: map[string]*call{},
		turn: &turn{},
	}
}

func (s *session) read() error {
	err := source.EachLine(s.ctx, s.in, s.out, func(raw []byte, number int) error {
		l, valid := parseLine(raw, number)
		if !valid {
			return source.ErrMalformed
		}
		s.take(l)
		return s.failure
	})
	if s.failure != nil || s.ctx.Err() != nil {
		return cmp.Or(s.failure, s.ctx.Err())
	}
	// A damaged archive still gives the runs that were read before the damage.
	s.endTurn(time.Time{})
	s.release(true)
	if !s.spoken && s.hasSubagentLines {
		return errors.New("this is a subagent's transcript, whose calls belong to a run of its session; " +
			"import the folder that holds the session's own file")
	}
	return cmp.Or(s.failure, err)
}

func (s *session) take(l *line) {
	if s.opened.IsZero() {
		s.opened = l.time
	}
	if isBookkeeping(l.kind) || s.repeats(l) {
		return
	}
	s.follow(l)
	switch l.kind {
	case "user":
		s.user(l)
	case "assistant":
		s.assistant(l)
	case "attachment":
		s.attachment(l)
	case "system":
		s.system(l)
	case "result":
		s.endStream(l)
	default:
		s.out.Skip(fmt.Sprintf("lines of the unknown type %.40q", l.kind), l.number)
	}
	if s.turn.record.Time.IsZero() {
		s.turn.record.Time = l.time
	}
}

func (s *session) repeats(l *line) bool {
	if l.uuid == "" {
		return false
	}
	key := xxhash.Sum64String(l.uuid)
	if s.seen[key] || s.seenEarlier[key] {
		s.out.Skip("repeated lines", l.number)
		return true
	}
	if len(s.seen) == maxSeenLines {
		s.seen, s.seenEarlier = map[uint64]bool{}, s.seen
	}
	s.seen[key] = true
	return false
}

// follow keeps up with what every line says about its session.
func (s *session) follow(l *line) {
	if l.agent != "" {
		s.hasSubagentLines = true
		return
	}
	// Files joined end to end hold several conversations, whose contexts have nothing in common.
	if s.id != "" && l.session != "" && l.session != s.id && (l.root && l.subtype != "compact_boundary" || s.dialect == stream) {
		s.endTurn(l.time)
		s.listing, s.carried, s.project, s.model = listing{}, source.Loads{}, "", ""
		s.beginTurn("", l)
	}
	s.spoken = true
	s.id, s.version = cmp.Or(l.session, s.id), cmp.Or(l.version, s.version)
	if s.project == "" {
		s.project = projectOf(l.cwd)
	}
	if !l.time.IsZero() {
		s.clock = l.time
	}
}

// projectOf names the project of a working directory, the same for each of its worktrees.
func projectOf(cwd string) string {
	root, _, _ := strings.Cut(slashed(cwd), "/.claude/worktrees/")
	return lastSegment(root)
}

func (s *session) assistant(l *line) {
	s.joinStream(l)
	t := s.turn
	t.progress++
	t.answered = true
	t.stopAwaiting(l.agent)
	// The runtime writes notices of its own, such as API errors, as a model called <synthetic>.
	speaks := l.agent == "" && l.model != "<synthetic>"
	if speaks {
		s.model = cmp.Or(l.model, s.model)
	}
	for _, b := range l.blocks() {
		switch {
		case b.kind == "tool_use":
			s.declare(l, b)
		case b.kind == "text" && speaks:
			s.turn.reply(l.messageID, b.text.text())
		}
	}
}

func (s *session) attachment(l *line) {
	switch a := l.attachment; a.field("type").text() {
	case "skill_listing":
		if l.agent == "" {
			s.listing.update(a)
			s.turn.progress++
		}
	case "queued_command":
		s.notified(l, strings.Join(a.field("prompt").texts(), "\n"))
	case "hook_additional_context":
		for _, text := range a.field("content").texts() {
			s.loadFromHook(l, text)
		}
	case "invoked_skills":
		for entry := range a.field("skills").items() {
			s.reattach(l, entry.field("name").text(), entry.field("content").text())
		}
	}
}

func (s *session) system(l *line) {
	switch l.subtype {
	case "compact_boundary":
		s.turn.compact(l.agent)
	case "local_command":
		s.launchFork(l.raw.field("content").text())
	case "init":
		s.beginStream(l)
	case "task_notification":
		field := func(name string) string { return l.raw.field(name).text() }
		s.finishTask(l, notice{task: field("task_id"), call: field("tool_use_id"), status: field("status"), summary: field("summary")})
	}
}
