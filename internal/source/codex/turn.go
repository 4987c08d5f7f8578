package codex

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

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

	cwd, model string
	list       *skillList
	requests   []string
	reply      *string

	// before are the changes to the context since the turn before ended.
	before, steps []*step
	calls         int
	// awaited is what takes the outputs and events of each call id, of each running process and of each script's cell.
	awaited map[string]awaited
}

// fresh reports whether the model has yet to act.
func (t *turn) fresh() bool { return t.calls == 0 && t.reply == nil }

// add keeps one call more than a record may have, so that the run is refused and not cut short in silence.
func (t *turn) add(s *step) {
	if t.calls++; t.calls <= run.MaxCalls+1 {
		t.steps = append(t.steps, s)
	}
}

// record builds the turn's run, and brings the context up to the turn's end.
func (r *rollout) record(t *turn) *run.Record {
	record := r.describe(t)
	r.prepare(t.before)
	loads, gap := &r.loads, r.gap
	if t.undone {
		loads = r.copyLoads()
	}
	loads.Begin(record)
	w := skillWatch{record: record, loads: loads, cwd: t.cwd, files: r.files, selected: []string{}}
	if t.list != nil {
		w.files, w.listed = slices.Concat(t.list.files, r.files), true
	}
	slices.SortStableFunc(t.steps, func(a, b *step) int { return a.start.Compare(b.start) })
	for _, s := range t.steps {
		switch {
		case s.compacts:
			w.compact()
			r.gap = false
		case s.load != nil:
			w.inject(*s.load)
		case s.tookPlace(r.meta.HistoryMode == "paginated"):
			record.Calls = append(record.Calls, s.finish(len(record.Calls)+1, t.aborted))
			w.inspect(s)
		}
	}
	w.close()
	record.Selection = &run.Selection{Selected: w.selected}
	if t.list != nil {
		record.Selection.Candidates = slices.Clone(t.list.candidates)
	}
	if gap && len(record.Injected)+len(w.selected) == 0 {
		// Any skill may have come from the parent's turns.
		record.Selection.Selected, record.Injected = nil, nil
	}
	return record
}

func (r *rollout) describe(t *turn) *run.Record {
	if r.meta.ID == "" {
		// The first line is missing. The time at which the file begins is as constant as an id.
		r.meta.ID = "codex-" + t.start.UTC().Format("20060102T150405.000")
	}
	record := &run.Record{
		ID:         r.meta.ID + ":" + t.key,
		Revision:   2 * int64(t.lines),
		SessionID:  cmp.Or(r.meta.SessionID, r.meta.parentThread(), r.meta.ID),
		Time:       t.start,
		Request:    strings.TrimSpace(strings.Join(t.requests, "\n\n")),
		Response:   t.reply,
		Attributes: map[string]string{"runtime": "codex"},
		Calls:      []run.Call{},
	}
	if !r.gap {
		// A fork that was read with its parent outranks the same lines read alone.
		record.Revision++
	}
	if t.model != "" {
		record.Attributes["model"] = t.model
	}
	if t.cwd != "" {
		record.Attributes["project"] = path.Base(slashed(t.cwd))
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
			m.loads.Compact(nil, 0)
			m.gap = false
		} else {
			m.loads.Add(&run.Record{}, *s.load)
		}
	}
}

func (m *memory) copyLoads() *source.Loads {
	var held run.Record
	var loads source.Loads
	m.loads.Begin(&held)
	for _, load := range held.Injected {
		loads.Add(&run.Record{}, load)
	}
	return &loads
}
