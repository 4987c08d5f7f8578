package triage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
)

// Session is the turns of one conversation, with what judging has worked out about them so far. A turn that is added
// costs the same however many came before. A Session is not safe for concurrent use.
type Session struct {
	runs []*run.Record

	// The rest holds for one catalog, since that says which names are one skill.
	catalog *Catalog
	turns   []turn
	trace   rule.Trace
	// uses holds each skill's uses, in order.
	uses map[string][]*use
	// failure is the panic that kept a turn from being read. No turn can be judged then, since it may rest on that one.
	failure error
}

// turn is what a run says about skills, under the names that they have today.
type turn struct {
	loads []run.Injection
	// selected is nil when the record does not say.
	selected []string
}

// use is one load of a skill, followed through the turns.
type use struct {
	first int
	// lostIn is the turn in which compaction dropped the text, or -1, and lostAt the number of the first call without it.
	lostIn, lostAt int
	// next is the turn of the next load, or -1.
	next    int
	carried bool
}

// NewSession returns the session of runs, which come oldest first.
func NewSession(runs ...*run.Record) *Session { return &Session{runs: runs} }

// Runs returns the turns, oldest first. The caller must not change them.
func (s *Session) Runs() []*run.Record { return s.runs }

// Replace puts runs in place of the turns from the one at index n on.
func (s *Session) Replace(n int, runs []*run.Record) {
	s.runs = append(s.runs[:n], runs...)
	if s.failure != nil {
		s.forget()
	}
	if n >= len(s.turns) {
		return
	}
	s.turns = s.turns[:n]
	s.trace.Truncate(n)
	for name, uses := range s.uses {
		for len(uses) > 0 && uses[len(uses)-1].first >= n {
			uses = uses[:len(uses)-1]
		}
		for _, u := range slices.Backward(uses) {
			if u.next >= 0 && u.next < n {
				break
			}
			u.next = -1
			if u.lostIn >= n {
				u.lostIn = -1
			}
		}
		s.uses[name] = uses
	}
}

// StillOpen returns the turns before the one at index n whose verdicts that turn and later ones can change:
// those in which a use began that was still going on.
func (s *Session) StillOpen(n int, catalog *Catalog) []int {
	s.prepare(catalog)
	turns := map[int]bool{}
	for i := 0; s.failure != nil && i < n; i++ {
		turns[i] = true
	}
	for _, uses := range s.uses {
		for _, u := range slices.Backward(uses) {
			if u.next >= 0 && u.next < n {
				break
			}
			if u.first < n {
				turns[u.first] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(turns))
}

func (s *Session) prepare(catalog *Catalog) {
	if s.catalog != catalog {
		*s = Session{runs: s.runs, catalog: catalog}
	}
	if s.failure == nil && len(s.turns) < len(s.runs) {
		s.failure = safe.Call(s.readRest)
	}
}

// forget drops all that was worked out, which a panic may have left half done.
func (s *Session) forget() { *s = Session{runs: s.runs} }

func (s *Session) readRest() error {
	for i := len(s.turns); i < len(s.runs); i++ {
		s.turns = append(s.turns, s.read(i))
		s.trace.Append(s.runs[i], s.turns[i].loads)
		if len(s.runs) > 1 || s.runs[i].SessionID != "" {
			s.follow(i)
		}
	}
	return nil
}

// read renames what a run selected and loaded. If its record leaves out what it carries from earlier turns, that is added.
func (s *Session) read(i int) turn {
	r := s.runs[i]
	t := turn{loads: slices.Clip(r.Injected)}
	for j := range r.Injected {
		if name := s.catalog.NameToday(r.Injected[j].Name, r); name != t.loads[j].Name {
			t.loads = slices.Clone(t.loads)
			t.loads[j].Name = name
		}
	}
	if r.Selection != nil {
		t.selected = s.renamed(r.Selection.Selected, r)
	}
	if !r.CarriesLoads || i == 0 {
		return t
	}
	settled := map[string]bool{}
	for _, in := range slices.Backward(s.turns[i-1].byTime()) {
		if in.Agent != "" || settled[in.Name] {
			continue
		}
		settled[in.Name] = true
		if in.LostAt != nil {
			in.LostAt = new(0)
		}
		in.Via, in.At = run.ViaCarried, nil
		t.loads = append(t.loads, in)
	}
	return t
}

// byTime returns the loads in the order in which they entered the context.
func (t turn) byTime() []run.Injection {
	return slices.SortedStableFunc(slices.Values(t.loads), func(a, b run.Injection) int {
		return cmp.Compare(load{Injection: &a}.start(), load{Injection: &b}.start())
	})
}

func (s *Session) renamed(names []string, r *run.Record) []string {
	today := names
	for i, name := range names {
		name = s.catalog.NameToday(name, r)
		if name != today[i] {
			today = slices.Clone(today)
			today[i] = name
		}
	}
	return today
}

// follow begins a use for each skill that the main agent loaded in turn i, and notes the uses that compaction ended.
func (s *Session) follow(i int) {
	r, loads := s.runs[i], s.turns[i].loads
	if r.Injected == nil {
		for _, name := range s.turns[i].selected {
			loads = append(slices.Clip(loads), run.Injection{Name: name})
		}
	}
	var names []string
	for _, in := range loads {
		if in.Agent == "" && !slices.Contains(names, in.Name) {
			names = append(names, in.Name)
			s.followSkill(i, in.Name, loads)
		}
	}
}

func (s *Session) followSkill(i int, name string, loads []run.Injection) {
	fresh, held, lost, lostAt := false, false, true, 0
	for _, in := range loads {
		if in.Name != name || in.Agent != "" {
			continue
		}
		fresh = fresh || in.Via != run.ViaCarried
		held = held || !lostFromStart(&in, s.runs[i])
		lost = lost && in.LostAt != nil
		if lost {
			lostAt = max(lostAt, *in.LostAt)
		}
	}
	uses := s.uses[name]
	if fresh || held && (len(uses) == 0 || uses[len(uses)-1].lostIn >= 0) {
		if len(uses) > 0 {
			uses[len(uses)-1].next = i
		}
		uses = append(uses, &use{first: i, lostIn: -1, next: -1, carried: !fresh})
	}
	if len(uses) == 0 {
		return
	}
	if last := uses[len(uses)-1]; lost && last.lostIn < 0 {
		last.lostIn, last.lostAt = i, lostAt
	}
	if s.uses == nil {
		s.uses = map[string][]*use{}
	}
	s.uses[name] = uses
}

func lostFromStart(in *run.Injection, r *run.Record) bool {
	return in.Via == run.ViaCarried && in.LostAt != nil && (len(r.Calls) == 0 || *in.LostAt <= r.Calls[0].I)
}

// useAt returns the main agent's use of a skill that holds in a turn, or nil, and whether another came before it.
func (s *Session) useAt(name string, turn int) (u *use, repeated bool) {
	uses := s.uses[name]
	i, _ := slices.BinarySearchFunc(uses, turn+1, func(u *use, limit int) int { return u.first - limit })
	if i == 0 || s.held(uses[i-1]) < turn {
		return nil, i > 0
	}
	return uses[i-1], i > 1
}

// last returns the last turn of a use: the one before the skill was loaded again, or else the session's last.
func (s *Session) last(u *use) int {
	if u.next >= 0 {
		return u.next - 1
	}
	return len(s.runs) - 1
}

// held returns the last turn of a use in which the agent had the text for any of its calls.
func (s *Session) held(u *use) int {
	if u.lostIn < 0 {
		return s.last(u)
	}
	if calls := s.runs[u.lostIn].Calls; u.lostIn > u.first && (len(calls) == 0 || u.lostAt <= calls[0].I) {
		return u.lostIn - 1
	}
	return u.lostIn
}
