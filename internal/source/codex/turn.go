package codex

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/project"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// maxInputSize bounds the inputs of a run's calls.
const maxInputSize = 8 << 20

// turn is what has been read of one request and the work on it.
type turn struct {
	// id is Codex's, if the file has such ids, and key stands for the turn in the run's id.
	id, key string
	line    int
	// lines counts those that added to the turn, and latest is the time of the last.
	lines         int
	start, latest time.Time
	// marked says that an event began the turn, so that one should end it.
	marked, ended, aborted, undone, inherited bool
	// closed says that an event did end it, failed that an error did, and working that its last word is not a reply.
	closed, failed, working bool
	// final says that the model marked its last message as its answer. A hook runs between that and the closing event.
	final    bool
	listLost bool

	cwd, model string
	list       *skillList
	requests   []string
	reply      *string

	// before are the changes to the context since the turn before ended.
	before, steps    []*step
	calls, inputSize int
	// awaited is what takes the outputs and events of each call id, of each running process and of each script's cell.
	awaited map[string]awaited
}

// fresh reports whether the model has yet to act.
func (t *turn) fresh() bool { return t.calls == 0 && t.reply == nil }

// add keeps one call more than a record may have, so that the run is refused and not cut short in silence.
func (r *rollout) add(t *turn, s *step) {
	r.calls++
	t.calls++
	s.number, t.working = r.calls, true
	if t.inputSize > maxInputSize && s.call.Input != "" {
		s.call.Input, s.call.InputCut = "", true
	}
	t.inputSize += len(s.call.Input)
	if t.calls <= run.MaxCalls+1 {
		t.steps = append(t.steps, s)
	}
}

// ending is empty for a turn that the model brought to its end, since only the reply tells whether that is a question.
func (t *turn) ending() run.Ending {
	switch {
	case t.aborted, t.failed && (t.closed || t.working):
		return run.Stopped
	case t.closed, !t.working && (t.final || !t.marked):
		return ""
	case slices.ContainsFunc(t.steps, func(s *step) bool { return s.call.Name == "request_user_input" && !s.answered }):
		return run.Waiting
	case t.ended:
		return run.Stopped
	}
	return run.Open
}

// record builds the turn's run, and brings the context up to the turn's end.
func (r *rollout) record(t *turn) *run.Record {
	record := r.describe(t)
	r.prepare(t.before)
	loads, gap := &r.loads, r.gap
	if t.undone {
		loads = r.loads.Clone()
	}
	record.Injected = loads.Carried()
	w := skillWatch{record: record, loads: loads, cwd: t.cwd, files: slices.Clone(r.files), work: r.work, selected: []string{}}
	if t.list != nil {
		w.files = slices.Concat(t.list.files, r.files)
	}
	t.steps = slices.DeleteFunc(t.steps, func(s *step) bool { return !r.tookPlace(s) })
	slices.SortStableFunc(t.steps, func(a, b *step) int { return a.start.Compare(b.start) })
	w.survey(t.steps)
	for i, s := range t.steps {
		switch {
		case s.compacts:
			w.compact()
			r.gap = false
		case s.load != nil:
			w.inject(*s.load)
		default:
			s.call.Dir, s.call.Overlaps = r.startedIn(t, s), r.overlaps(s, t.steps[i+1:])
			record.Calls = append(record.Calls, s.finish(len(record.Calls)+1, t.aborted))
			w.inspect(s)
		}
	}
	w.close()
	record.Selection = &run.Selection{Selected: w.selected}
	if t.list != nil {
		record.Selection.Candidates, record.Selection.ListingLost = slices.Clone(t.list.candidates), t.listLost
	}
	if gap && len(record.Injected)+len(w.selected) == 0 {
		// Any skill may have come from the parent's turns.
		record.Selection.Selected, record.Injected = nil, nil
	}
	return record
}

func (r *rollout) tookPlace(s *step) bool { return s.tookPlace(r.meta.HistoryMode == "paginated") }

// startedIn returns the folder in which a command or a patch began, unless that is the checkout's root.
func (r *rollout) startedIn(t *turn, s *step) string {
	dir := skillfile.Resolve(t.cwd, s.dir)
	if !s.isCommand() && s.call.Name != patchTool || !path.IsAbs(dir) && !skillfile.IsDrivePath(dir) || project.Same(dir, r.checkout.Root) {
		return ""
	}
	return dir
}

// overlaps counts the calls that began while a command ran on, in the rest of its turn and in the turns after it.
func (r *rollout) overlaps(s *step, rest []*step) (n int) {
	if s.outlasted == 0 {
		return 0
	}
	lists := [][]*step{rest}
	for _, t := range r.turns {
		lists = append(lists, t.steps)
	}
	for _, steps := range lists {
		for _, later := range steps {
			if later.number > s.outlasted {
				return n
			}
			if later.number > 0 && r.tookPlace(later) {
				n++
			}
		}
	}
	return n
}

// locate follows the thread to another checkout when it is resumed there. The remote is that of the first only.
func (r *rollout) locate(cwd string) {
	if r.checkout.Root == "" {
		r.checkout = project.Locate(cmp.Or(r.meta.Cwd, cwd), r.meta.Git.Remote)
	}
	if cwd != "" && !r.checkout.Holds(cwd) {
		r.checkout = r.checkout.MovedTo(cwd)
	}
}

func (r *rollout) describe(t *turn) *run.Record {
	if r.meta.ID == "" {
		// The first line is missing. The time at which the file begins is as constant as an id.
		r.meta.ID = "codex-" + t.start.UTC().Format("20060102T150405.000")
	}
	r.locate(t.cwd)
	rank := 2 * int64(t.lines)
	if !r.gap {
		// A fork that was read with its parent outranks the same lines read alone.
		rank++
	}
	record := &run.Record{
		ID:         r.meta.ID + ":" + t.key,
		Revision:   source.Revision(rank),
		Workdir:    r.checkout.Root,
		Ended:      t.ending(),
		SessionID:  cmp.Or(r.meta.SessionID, r.meta.parentThread(), r.meta.ID),
		Time:       t.start,
		Request:    strings.TrimSpace(strings.Join(t.requests, "\n\n")),
		Response:   t.reply,
		Attributes: map[string]string{"runtime": runtimeName},
		Calls:      []run.Call{},
	}
	if t.model != "" {
		record.Attributes["model"] = t.model
	}
	if r.checkout.Name != "" {
		record.Attributes["project"] = r.checkout.Name
	}
	if r.meta.Source.Subagent != nil {
		record.Attributes["subagent"] = cmp.Or(r.meta.AgentRole, decode[string](r.meta.Source.Subagent), "default")
	}
	return record
}

// prepare applies the changes to the context that belong to no run.
func (m *memory) prepare(changes []*step) {
	for _, s := range changes {
		if s.compacts {
			m.loads.Compact()
			m.gap = false
		} else {
			m.loads.Hold(*s.load)
		}
	}
}
