package claudecode

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

// settle fills in all of the turn's record but the outcomes of its calls, and queues it.
func (s *session) settle() {
	t := s.turn
	s.numberCalls(t)
	s.settleLoads(t)
	if t.record.Time.IsZero() {
		t.record.Time = s.fallbackTime()
	}
	t.record.Attributes = map[string]string{"runtime": "claude-code", "runtime_version": t.version, "model": s.model, "project": s.project}
	maps.DeleteFunc(t.record.Attributes, func(_, value string) bool { return value == "" })
	if t.record.Selection.Candidates != nil {
		t.progress++
	}
	if t.record.Response != nil {
		t.size += len(*t.record.Response)
	}
	s.waiting = append(s.waiting, t)
	s.turn = &turn{record: run.Record{ID: t.record.ID}, answered: t.answered}
	s.release(false)
}

// fallbackTime dates a run that has no timestamp, as in early streams: by the line before it, or else by the file.
func (s *session) fallbackTime() time.Time {
	if !s.clock.IsZero() {
		return s.clock
	}
	if info, err := os.Stat(s.in.Path); err == nil {
		return info.ModTime()
	}
	return time.Now()
}

func (s *session) numberCalls(t *turn) {
	t.calls = slices.DeleteFunc(t.calls, func(c *call) bool {
		if !c.declared {
			s.forget(c)
			s.out.Skip("tool results without a call", t.line)
		}
		return !c.declared
	})
	slices.SortFunc(t.calls, func(a, b *call) int {
		return cmp.Or(a.place.time.Compare(b.place.time), cmp.Compare(a.place.index, b.place.index), cmp.Compare(a.I, b.I))
	})
	for i, c := range t.calls {
		c.I = i + 1
		if c.pending() {
			t.open = append(t.open, c)
		}
	}
}

// settleLoads writes the selection and the loads into the record, and works out what the next turn starts with.
func (s *session) settleLoads(t *turn) {
	r := &t.record
	r.Selection = &run.Selection{Candidates: s.listing.candidates(), Selected: []string{}, Selector: "model"}
	r.Injected = []run.Injection{}
	s.carried, s.readFrom = source.Loads{}, map[string]string{}
	for _, l := range t.loads {
		s.identify(l)
		if l.selected && !slices.Contains(r.Selection.Selected, l.Name) {
			r.Selection.Selected = append(r.Selection.Selected, l.Name)
		}
		if l.arrived() && !s.edited[l.file] {
			s.inject(r, l)
		}
	}
	if t.command() != nil && !slices.ContainsFunc(t.loads, func(l *load) bool { return l.call != nil }) {
		r.Selection.Selector = "user"
	}
	t.loads = nil
}

// identify gives a load its final name, text and version. This waits for the end of the turn,
// because the first listing comes after the first prompt.
func (s *session) identify(l *load) {
	l.separateArguments()
	if l.Via != run.ViaCarried || l.dir != "" || l.Partial {
		l.Name = l.name(s.listing.fold)
	}
	if l.call != nil {
		l.call.Skill = l.Name
	}
	_, version := pluginOf(l.dir)
	if plugin, _, found := strings.Cut(l.Name, ":"); found {
		version = cmp.Or(version, s.listing.plugins[plugin])
	}
	l.Version = cmp.Or(l.Version, version)
}

func (s *session) inject(r *run.Record, l *load) {
	_, held := s.carried.Held(l.Name)
	// A look at the file of a skill that was loaded properly does not take that load's place.
	looked := l.file != "" && held && s.readFrom[l.Name] == ""
	if l.dropped || looked || l.Agent != "" {
		r.Injected = append(r.Injected, l.Injection)
		return
	}
	s.carried.Add(r, l.Injection)
	s.readFrom[l.Name] = l.file
}

func (s *session) emit(t *turn) {
	r := &t.record
	r.Calls = make([]run.Call, len(t.calls))
	for i, c := range t.calls {
		r.Calls[i] = c.finished()
		s.forget(c)
	}
	t.calls, t.open, t.last = nil, nil, nil
	switch {
	case !t.isRun():
		for range r.Calls {
			s.out.Skip("tool calls that follow no prompt", max(t.line, 1))
		}
	case s.failure == nil:
		r.Revision = revision(t.progress, s.opened.Sub(r.Time), r.SessionID)
		s.failure = s.out.Emit(r, t.line)
	}
	*r = run.Record{}
}

func (s *session) forget(c *call) {
	if s.calls[c.id] == c {
		delete(s.calls, c.id)
	}
	if s.tasks[c.task] == c {
		delete(s.tasks, c.task)
	}
}

// revision ranks the copies of a run, so that the same one wins in whatever order they are imported. The copy that
// knows most comes first; then the one in the file begun longest after the run, since that session goes on from it;
// then the session's id decides. The number has 53 bits, which every JSON reader keeps.
func revision(progress int, age time.Duration, session string) int64 {
	minutes := min(max(int64(age.Minutes()), 0), 1<<16-1)
	return min(int64(progress), 1<<21-1)<<32 | minutes<<16 | int64(xxhash.Sum64String(session)>>48)
}
