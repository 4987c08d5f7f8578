package claudecode

import (
	"cmp"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// settle fills in all of the turn's record but the outcomes of its calls, and queues it.
func (s *session) settle() {
	t := s.turn
	s.numberCalls(t)
	s.matchStrays(t)
	s.locate(t)
	s.settleLoads(t)
	if t.isRun() {
		t.record.StartsMidway, s.midway = s.midway, false
	}
	t.settled = true
	if t.record.Time.IsZero() {
		t.record.Time = s.fallbackTime()
	}
	t.record.Attributes = map[string]string{"runtime": runtimeName, "runtime_version": t.version, "model": s.model, "project": s.checkout.Name}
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
	r.Selection.ListingLost = t.listingLost && s.listing.lost
	r.Injected = []run.Injection{}
	s.carried, s.readFrom = source.Loads{}, map[string]string{}
	for _, l := range t.loads {
		s.identify(l)
	}
	surveyors := s.surveyors(t)
	for _, l := range t.loads {
		if l.arrived() && (l.file == "" || s.isFollowed(l, surveyors[l.Agent])) {
			s.inject(r, l)
		}
	}
	for _, l := range t.loads {
		exists := !l.guessed || s.listing.has(l.Name) ||
			slices.ContainsFunc(r.Injected, func(in run.Injection) bool { return in.Name == l.Name && in.Via != run.ViaCarried })
		if l.selected && exists && !slices.Contains(r.Selection.Selected, l.Name) {
			r.Selection.Selected = append(r.Selection.Selected, l.Name)
		}
	}
	if s.gap && len(r.Injected)+len(r.Selection.Selected) == 0 {
		// Any skill may have come from the lines that are missing.
		r.Selection.Selected, r.Injected = nil, nil
	}
	if t.command() != nil && !slices.ContainsFunc(t.loads, func(l *load) bool { return l.call != nil }) {
		r.Selection.Selector = "user"
	}
	t.loads = nil
}

// isFollowed reports whether a file that was read is a skill in use, and not source that is worked on, surveyed or peeked at.
func (s *session) isFollowed(l *load, surveyed bool) bool {
	return !s.work.Has(l.file) && (l.reading == nil || !surveyed && !l.reading.IsPeek() && s.isInstalled(l))
}

// identify gives a load its final name, text and version. This waits for the end of the turn,
// because the first listing comes after the first prompt.
func (s *session) identify(l *load) {
	l.separateArguments()
	if !l.named {
		l.Name = s.listing.nameOf(l)
	}
	if l.call != nil {
		l.call.Skill = ""
		if l.selected {
			l.call.Skill = l.Name
		}
	}
	if l.reading != nil {
		l.Body, l.Partial = l.reading.Body(), !l.reading.Whole()
	} else if l.file == "" && l.Dir != "" {
		s.skillDirs[skillfile.Slashed(l.Dir)] = true
	}
	_, version := skillfile.Plugin(l.Dir)
	if plugin, _, found := strings.Cut(l.Name, ":"); found {
		version = cmp.Or(version, s.listing.plugins[plugin])
	}
	l.Version = cmp.Or(l.Version, version)
}

func (s *session) inject(r *run.Record, l *load) {
	if l.At == nil && l.Agent == "" && l.Via != run.ViaCarried {
		// The agent never acted without the text that it had lost.
		r.Injected = slices.DeleteFunc(r.Injected, func(old run.Injection) bool {
			return old.Name == l.Name && old.Via == run.ViaCarried && old.LostAt != nil
		})
	}
	r.Injected = append(r.Injected, l.Injection)
	_, held := s.carried.Held(l.Name)
	switch {
	case l.Agent != "":
	case held && (l.dropped || l.file != "" && s.readFrom[l.Name] == ""):
		// Neither a copy that was dropped nor a look at the file takes the place of a proper load.
	case l.dropped:
		s.carried.Lose(l.Injection)
		s.readFrom[l.Name] = l.file
	default:
		s.carried.Hold(l.Injection)
		s.readFrom[l.Name] = l.file
	}
}

// callsAfter yields the calls that follow one in the records: the rest of its turn's, and those of the turns that wait.
func (s *session) callsAfter(rest []*call) iter.Seq[*call] {
	return func(yield func(*call) bool) {
		for i := -1; i < len(s.waiting); i++ {
			if i >= 0 {
				rest = s.waiting[i].calls
			}
			for _, c := range rest {
				if !yield(c) {
					return
				}
			}
		}
	}
}

func (s *session) emit(t *turn) {
	r := &t.record
	r.Calls = make([]run.Call, len(t.calls))
	for i, c := range t.calls {
		if c.endedIn != nil {
			c.Overlaps = c.overlaps(s.callsAfter(t.calls[i+1:]))
		}
		c.CallsMissing = s.callsMissing(c)
		if c.CallsMissing && !t.copied {
			s.out.Skip("subagents whose calls are not on record", t.line)
		}
		r.Calls[i] = c.finished()
		s.forget(c)
	}
	t.calls, t.open, t.last = nil, nil, nil
	switch {
	case t.copied:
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
	if key := (callKey{c.Agent, c.id}); len(s.unanswered[key]) > 0 && s.unanswered[key][0] == c {
		delete(s.unanswered, key)
	}
	if s.tasks[c.task] == c {
		delete(s.tasks, c.task)
	}
}

// revision ranks the copies of a run, so that the same one wins in whatever order they are imported. The copy that
// knows most comes first; then the one in the file begun longest after the run, since that session goes on from it;
// then the session's id decides.
func revision(progress int, age time.Duration, session string) int64 {
	const minuteBits, sessionBits = 15, 10
	const progressBits = source.RankBits - minuteBits - sessionBits
	minutes := min(max(int64(age.Minutes()), 0), 1<<minuteBits-1)
	rank := min(int64(progress), 1<<progressBits-1)<<minuteBits | minutes
	return source.Revision(rank<<sessionBits | int64(xxhash.Sum64String(session)>>(64-sessionBits)))
}
