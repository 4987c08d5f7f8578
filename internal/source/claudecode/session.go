package claudecode

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/project"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// conversation is what a session's turns hand on to each other.
type conversation struct {
	checkout project.Checkout
	// cwd is the main agent's working directory, and away says that it is not in the checkout.
	cwd  string
	away bool
	// begun says that a line has had an id, at beganAt. With midway, there were earlier ones, and no run has said so yet.
	// With gap, the skills that those loaded may still be in the context.
	begun, midway, gap bool
	beganAt            time.Time

	listing listing
	carried source.Loads
	// readFrom gives the file of each carried skill that the agent has only because it read that file.
	readFrom map[string]string
	// skillDirs are the folders that the runtime has loaded skills from.
	skillDirs map[string]bool
	work      skillfile.Work
}

func newConversation() conversation {
	return conversation{skillDirs: map[string]bool{}, work: skillfile.Work{}}
}

// session is the state of reading one file.
type session struct {
	ctx     context.Context
	dialect dialect
	in      source.Input
	out     *source.Output

	id, version, model string
	// opened is the file's first timestamp, and clock the main agent's latest.
	opened, clock time.Time
	// seen and seenEarlier hold the hashes of the latest lines' ids, since some files repeat lines.
	seen, seenEarlier map[uint64]bool
	// spoken says that the main agent has a line in the file.
	spoken, hasSubagentLines bool

	conversation
	// links are the pull requests in the file, and nil until it has been searched for them.
	links []pullRequest

	// turn is never nil: what comes before the first prompt goes into one that is not a run.
	turn *turn
	// waiting are the finished turns that have not been emitted, in order.
	waiting []*turn
	// calls and tasks find the calls of those turns and this one, by the id of the call and of its background task.
	calls, tasks map[string]*call
	unanswered   map[callKey][]*call
	// declared counts the calls.
	declared int
	agents   subagents
	// failure is the first error from out.Emit.
	failure error
}

func newSession(ctx context.Context, d dialect, in source.Input, out *source.Output) *session {
	return &session{
		ctx: ctx, dialect: d, in: in, out: out,
		seen: map[uint64]bool{}, conversation: newConversation(),
		calls: map[string]*call{}, tasks: map[string]*call{}, unanswered: map[callKey][]*call{},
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
	s.endTurn(nil)
	s.release(true)
	if !s.spoken && s.hasSubagentLines {
		return source.ErrOrphan
	}
	return cmp.Or(s.failure, err)
}

func (s *session) take(l *line) {
	if s.opened.IsZero() {
		s.opened = l.time
	}
	s.begin(l)
	if l.kind == "progress" {
		s.progress(l)
		return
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
		if !l.isBookkeeping() {
			s.out.Skip(fmt.Sprintf("lines of the unknown type %.40q", l.kind), l.number)
		}
	}
	if t := s.turn; l.agent == "" && l.cwd != "" {
		t.cwd, t.stayed = cmp.Or(t.cwd, s.cwd), t.stayed || !s.away
	}
	if s.turn.record.Time.IsZero() {
		s.turn.record.Time = l.time
	}
}

// begin tells from the first line of the conversation whether the transcript lacks earlier ones.
func (s *session) begin(l *line) {
	if s.begun || l.ownUUID == "" || l.agent != "" || isBookkeeping(l.kind) {
		return
	}
	s.begun, s.beganAt = true, l.time
	compacted := l.summary || l.subtype == "compact_boundary"
	s.midway, s.gap = compacted || l.parent != "", !compacted && l.parent != ""
}

func (s *session) repeats(l *line) bool {
	if l.uuid == "" {
		return false
	}
	key := xxhash.Sum64String(l.uuid)
	if s.seen[key] || s.seenEarlier[key] {
		// Some versions repeat a subagent's line with each piece of progress.
		if !l.relayed {
			s.out.Skip("repeated lines", l.number)
		}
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
		s.endTurn(l)
		s.conversation, s.model = newConversation(), ""
		s.begin(l)
		s.beginTurn("", l)
	}
	s.spoken = true
	s.id, s.version = cmp.Or(l.session, s.id), cmp.Or(l.version, s.version)
	// A call's line may be written once it has run, with the directory that it changed to.
	if l.kind != "assistant" || s.cwd == "" {
		s.visit(l.cwd)
	}
	if !l.time.IsZero() {
		s.clock = l.time
	}
}

func (s *session) assistant(l *line) {
	s.joinStream(l)
	// The runtime writes notices of its own, such as API errors, as a model called <synthetic>.
	synthetic, blocks := l.model == "<synthetic>", l.blocks()
	speaks := l.agent == "" && !synthetic
	t := s.turn
	t.progress++
	t.answered = true
	switch {
	case speaks:
		s.adopt(l)
		s.noteReply(l)
		s.model = cmp.Or(l.model, s.model)
		t.reach(phaseAfter(l, blocks))
	case l.agent == "" && l.isAPIError():
		t.reach(stopped)
	}
	if !synthetic {
		t.stopAwaiting(l)
	}
	for _, b := range blocks {
		switch {
		case b.kind == "tool_use":
			s.declare(l, b)
		case b.kind == "text" && speaks:
			s.turn.reply(l.messageID, b.text.text())
		}
	}
}

// noteReply keeps the ids of the model's first reply each time that it is woken. The stream, the transcript and the
// traces of a turn all have those, and share no other id.
func (s *session) noteReply(l *line) {
	origin, r := run.FromTranscript, &s.turn.record
	if s.dialect == stream {
		origin = run.FromStream
	}
	// A message that begins with a text may look finished until its next line, which has the same id.
	if r.TurnIDs == nil || s.turn.phase != working && l.messageID != s.turn.replyID {
		r.NoteTurnID(origin, l.messageID)
		r.NoteTurnID(origin, l.requestID)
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
		s.compact(l)
	case "local_command":
		content := l.raw.field("content").text()
		s.launchFork(content)
		s.turn.notice(content)
	case "stop_hook_summary", "turn_duration":
		// A model may end its turn with no text at all.
		if l.agent == "" && s.turn.phase == working && s.turn.answered && !l.raw.field("hookErrors").hasItems() {
			s.turn.reach(replied)
		}
	case "init":
		s.beginStream(l)
	case "task_notification":
		field := func(name string) string { return l.raw.field(name).text() }
		s.finishTask(l, notice{task: field("task_id"), call: field("tool_use_id"), status: field("status"), summary: field("summary")})
	}
}
