package codex

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/project"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// heldTurns is how many turns are kept back, and so how long a command may outlive its turn and still get its exit code.
const heldTurns = 8

// rollout is the state of reading one file.
type rollout struct {
	ctx  context.Context
	path string
	out  *source.Output
	*memory
	// base is set while a parent's file is read for what a fork inherits.
	base *baseLimit

	meta    sessionMeta
	created time.Time
	// now is the latest time that a line has had; line and ordinal are those of the current one.
	now     time.Time
	line    int
	ordinal int64

	cwd, model string
	// checkout is that of the last turn that was emitted.
	checkout project.Checkout
	// calls counts those of all turns.
	calls int
	// turns are those not yet emitted, oldest first, and begun counts all.
	turns []*turn
	begun int
	// waiting are the changes to the context since the last turn ended.
	waiting []*step
}

// memory is what a thread's model knows of skills, and what a fork takes over.
type memory struct {
	list *skillList
	// listLost says that compaction has dropped the list, and it has not been given again.
	listLost bool
	loads    source.Loads
	work     skillfile.Work
	// files are the paths of the skills that were injected, listed or not.
	files []listedSkill
	// gap says that the thread began with a context that is not on record.
	gap bool
}

func (r *rollout) read(in io.Reader) error {
	err := source.EachLine(r.ctx, in, r.out, r.visit)
	if errors.Is(err, errBaseEnds) {
		err = nil
	}
	// A file that breaks off, as a cut archive does, still has its turns up to there.
	err = cmp.Or(err, r.flush(0))
	r.prepare(r.waiting)
	return err
}

func (r *rollout) visit(line []byte, number int) error {
	e, err := parseEnvelope(line)
	if err != nil {
		return err
	}
	if r.base != nil && e.ordinal >= r.base.end {
		return errBaseEnds
	}
	r.line, r.ordinal = number, e.ordinal
	if e.time.After(r.now) {
		r.now = e.time
	}
	switch e.kind {
	case "session_meta":
		r.beginThread(decode[sessionMeta](e.payload))
	case "turn_context":
		r.setContext(decode[turnContext](e.payload))
	case "world_state":
		if skills := decode[worldState](e.payload).State.Skills; skills.Body != "" && (skills.Shown == nil || *skills.Shown) {
			r.setList(parseList(skills.Body, r.list))
		}
	case "compacted":
		r.compact(decode[compaction](e.payload))
	case "response_item":
		r.response(e)
	case "event_msg":
		r.event(e)
	}
	return r.flush(heldTurns)
}

// beginThread takes the first session_meta. A later one is the parent's, replayed.
func (r *rollout) beginThread(meta sessionMeta) {
	if r.meta.ID != "" {
		return
	}
	r.meta, r.created, r.cwd = meta, r.now, meta.Cwd
	if meta.HistoryBase != nil && !r.inherit(meta.ForkedFrom, meta.HistoryBase.End) {
		r.gap = true
	}
}

func (r *rollout) setContext(c turnContext) {
	r.cwd, r.model = cmp.Or(c.Cwd, r.cwd), cmp.Or(c.Model, r.model)
	if t := r.last(); t != nil && !t.ended && (t.fresh() || t.model == "") {
		t.cwd, t.model = r.cwd, r.model
	}
}

func (r *rollout) setList(list *skillList) {
	if list == nil {
		return
	}
	r.list, r.listLost = list, false
	if t := r.last(); t != nil && t.id != "" && !t.ended && (t.fresh() || t.list == nil || t.listLost) {
		t.list, t.listLost = list, false
	}
}

func (r *rollout) compact(c compaction) {
	if t := r.last(); t != nil && t.marked && !t.ended {
		// The model's last message was the summary.
		t.reply = nil
	}
	r.change(&step{compacts: true})
	// Without the new history on record, nothing shows that the list is gone.
	r.listLost = r.list != nil && c.History != nil
	for _, kept := range c.History {
		if kept.Type == "message" {
			r.instructions(kept, run.ViaCarried)
		}
	}
}

// instructions takes the skills list and the skills' texts from a message to the model.
func (r *rollout) instructions(message responseItem, via run.Via) {
	if message.Role == "assistant" {
		return
	}
	for _, text := range message.Content {
		if load, file, ok := parseBlock(text); ok {
			load.Via = via
			r.remember(listedSkill{name: load.Name, file: file})
			r.change(&step{load: &load})
		} else {
			r.setList(findList(message.Role, text, r.list))
		}
	}
}

// change notes a load or a compaction in the turn under way, or else keeps it for the next.
func (r *rollout) change(s *step) {
	t := r.last()
	if t == nil || t.ended {
		r.waiting = append(r.waiting, s)
		return
	}
	if t.calls > 0 {
		s.start = r.now
	}
	r.touch(t)
	t.steps = append(t.steps, s)
}

func (r *rollout) response(e envelope) {
	switch e.subkind {
	case "message":
		message := decode[responseItem](e.payload)
		r.instructions(message, run.ViaUser)
		if t := r.last(); message.Role == "assistant" && t != nil && !t.ended && len(message.Content) > 0 {
			r.touch(t).reply, t.working = new(message.Content.joined()), message.Phase == "commentary"
			t.final = message.Phase == "final_answer"
		}
	case "agent_message":
		// A subagent's task comes as a message from its parent, and is usually encrypted.
		if t := r.last(); t != nil && !t.ended && len(t.requests) == 0 && t.calls == 0 {
			_, task, _ := strings.Cut(decode[responseItem](e.payload).Content.joined(), "Payload:\n")
			r.touch(t).requests = []string{strings.TrimSpace(task)}
		}
	case "function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call", "image_generation_call":
		r.call(decode[responseItem](e.payload))
	case "function_call_output", "custom_tool_call_output":
		r.output(decode[responseItem](e.payload))
	}
}

func (r *rollout) event(e envelope) {
	switch e.subkind {
	case "task_started", "turn_started":
		if id, t := decode[event](e.payload).TurnID, r.last(); t == nil || id == "" || t.id != id {
			r.beginTurn(id).marked = true
		}
	case "task_complete", "turn_complete", "turn_aborted":
		r.endTurn(decode[event](e.payload))
	case "error":
		if t := r.last(); t != nil && !t.ended {
			r.touch(t).failed = true
		}
	case "user_message":
		r.request(decode[event](e.payload).Message)
	case "thread_rolled_back":
		r.rollBack(decode[event](e.payload).Turns)
	case "exec_command_end", "patch_apply_end", "mcp_tool_call_end":
		ev := decode[event](e.payload)
		r.completed(ev, ev.item)
	case "item_completed":
		if ev := decode[event](e.payload); ev.Item.Type == "UserMessage" {
			r.request(ev.Item.Content.joined())
		} else {
			r.completed(ev, ev.Item)
		}
	}
}

func (r *rollout) beginTurn(id string) *turn {
	if t := r.last(); t != nil && !t.ended {
		t.ended = true
		t.lines++
	}
	r.begun++
	t := &turn{
		id: id, key: cmp.Or(id, strconv.Itoa(r.begun)), line: r.line, start: r.now, inherited: r.replays(id),
		cwd: r.cwd, model: r.model, list: r.list, listLost: r.listLost, working: true,
		before: r.waiting, awaited: map[string]awaited{},
	}
	r.turns, r.waiting = append(r.turns, t), nil
	return r.touch(t)
}

func (r *rollout) endTurn(ev event) {
	t := r.find(ev.TurnID)
	if t == nil || t.ended {
		return
	}
	r.touch(t).ended, t.aborted = true, ev.Type == "turn_aborted"
	t.closed, t.failed = true, ev.Error != "" || t.failed && ev.LastReply == nil
	t.reply = cmp.Or(ev.LastReply, t.reply)
}

// request adds to the turn under way. Where no event marks the turns, each request begins one.
func (r *rollout) request(text string) {
	t := r.last()
	if t == nil || t.ended || !t.marked {
		t = r.beginTurn("")
	}
	if _, typed, ok := strings.Cut(text, "## My request for Codex:"); ok {
		text = typed
	}
	text = strings.TrimSpace(text)
	if len(t.requests) == 0 || t.requests[len(t.requests)-1] != text {
		r.touch(t)
		t.requests = append(t.requests, text)
	}
}

// rollBack takes the last n turns out of the context. They took place all the same, so they remain runs.
func (r *rollout) rollBack(n int) {
	for i := len(r.turns) - 1; i >= 0 && n > 0; i-- {
		if t := r.turns[i]; !t.undone {
			t.undone, t.ended = true, true
			n--
		}
	}
}

func (r *rollout) last() *turn {
	if len(r.turns) == 0 {
		return nil
	}
	return r.turns[len(r.turns)-1]
}

// find returns the held turn with that id, or the last one if no id is given.
func (r *rollout) find(id string) *turn {
	for _, t := range r.turns {
		if id != "" && t.id == id {
			return t
		}
	}
	if t := r.last(); id == "" || (t != nil && t.id == "") {
		return t
	}
	return nil
}

// touch counts the current line as one of the turn's.
func (r *rollout) touch(t *turn) *turn {
	t.lines++
	t.latest = r.now
	return t
}

// flush emits the oldest turns until no more than keep are held.
func (r *rollout) flush(keep int) error {
	for len(r.turns) > keep {
		t := r.turns[0]
		r.turns[0], r.turns = nil, r.turns[1:]
		record := r.record(t)
		if r.isRun(t, record) {
			if err := r.out.Emit(record, t.line); err != nil {
				return err
			}
		}
	}
	return nil
}

// isRun leaves out turns that are another thread's, and those that only compact the context.
func (r *rollout) isRun(t *turn, record *run.Record) bool {
	return r.base == nil && !t.inherited && !r.copiedAtOnce(t) && len(t.requests)+len(record.Calls) > 0
}
