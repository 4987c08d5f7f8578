package run

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Normalize puts a record in the one form that is judged and stored, and checks it against the limits.
// It returns warnings for the sender. Normalizing twice changes nothing.
func (r *Record) Normalize() ([]string, error) {
	var w warnings
	err := r.normalize(&w)
	return w, err
}

func (r *Record) normalize(w *warnings) error {
	for _, step := range [...]func(*Record, *warnings) error{
		(*Record).normalizeIdentity,
		(*Record).normalizeAttributes,
		(*Record).normalizeSelection,
		(*Record).normalizeCalls,
		(*Record).normalizeInjected,
	} {
		if err := step(r, w); err != nil {
			return err
		}
	}
	w.cut("workdir", &r.Workdir, MaxValueBytes)
	oneOf(w, "ended", &r.Ended, Finished, Open, Stopped, Waiting)
	oneOf(w, "recorded_from", &r.Origin, origins...)
	for i := range r.TurnIDs {
		w.cut("turn_ids", &r.TurnIDs[i], MaxIDBytes)
	}
	w.cut("request", &r.Request, MaxTextBytes)
	if r.Response != nil {
		w.cut("response", r.Response, MaxTextBytes)
	}
	if r.Request != "" {
		r.RequestKey = RequestKey(r.Request)
	}
	return nil
}

func (r *Record) normalizeIdentity(w *warnings) (err error) {
	r.Registry.normalize(w)
	r.ID = cmp.Or(r.ID, r.TraceID)
	for i := range r.Injected {
		r.Injected[i].Registry.normalize(w)
		r.ID = cmp.Or(r.ID, r.Injected[i].TraceID)
	}
	r.ID, r.SessionID = validText(r.ID), validText(r.SessionID)
	r.Source = Source(strings.ToLower(cmp.Or(strings.TrimSpace(string(r.Source)), string(Production))))
	switch {
	case r.ID == "":
		return mistake("run_id: required")
	case len(r.ID) > MaxIDBytes:
		return within("run_id", tooLong())
	case len(r.SessionID) > MaxIDBytes:
		return within("session_id", tooLong())
	case r.Revision < 0:
		return mistake("revision: want 0 or more, got %d", r.Revision)
	case r.Source != Production && r.Source != Eval:
		return mistake(`source: want "production" or "eval", got %q`, excerpt(string(r.Source)))
	case r.Time.IsZero():
		return mistake("ts: required")
	}
	r.Time, err = normalTime(r.Time)
	if err != nil {
		return &fieldError{"ts", err}
	}
	return nil
}

func tooLong() error { return mistake("longer than %d bytes", MaxIDBytes) }

func (r *Record) normalizeAttributes(w *warnings) error {
	if len(r.Attributes) > MaxAttributes {
		return within("attributes", tooMany(MaxAttributes))
	}
	for name, value := range r.Attributes {
		switch {
		case len(name) > MaxIDBytes:
			return mistake("attributes: a name is longer than %d bytes", MaxIDBytes)
		case name == rawCompliance:
			w.rawCompliance()
			delete(r.Attributes, name)
		case name == "" || name != validText(name):
			w.add("attributes: ignored the name %q", name)
			delete(r.Attributes, name)
		default:
			kept := value
			w.cut("attributes", &kept, MaxValueBytes)
			if kept != value {
				r.Attributes[name] = kept
			}
		}
	}
	return nil
}

// place is an item of one of the record's lists.
type place struct {
	list  string
	index int
}

// mentions yields the skill names in the selection, the labels and the report.
func (r *Record) mentions() iter.Seq2[place, *string] {
	return func(yield func(place, *string) bool) {
		s := r.Selection
		if s == nil {
			s = new(Selection)
		}
		for i := range s.Candidates {
			if !yield(place{"skill_selection.candidates", i}, &s.Candidates[i].Name) {
				return
			}
		}
		each := func(list string, names []string) bool {
			for i := range names {
				if !yield(place{list, i}, &names[i]) {
					return false
				}
			}
			return true
		}
		_ = each("skill_selection.selected", s.Selected) && each("expected_skills", r.Expected) &&
			each("unwanted_skills", r.Unwanted) && each("reported_failure", r.Reported.Skills)
	}
}

func (r *Record) normalizeSelection(w *warnings) error {
	if r.Reported.All {
		r.Reported.Skills = nil
	}
	for at, name := range r.mentions() {
		if at.index >= MaxListItems {
			return within(at.list, tooMany(MaxListItems))
		}
		if err := normalizeName(name); err != nil {
			return within(at.list+index(at.index), err)
		}
	}
	if s := r.Selection; s != nil {
		w.label("skill_selection.selector", &s.Selector)
		for i := range s.Candidates {
			c := &s.Candidates[i]
			oneOf(w, "skill_selection.candidates[].listing", &c.Listing, ListedFull, ListedCut, ListedNameOnly)
			w.cut("skill_selection.candidates[].description", &c.Description, MaxValueBytes)
			if c.Score != nil && (math.IsNaN(*c.Score) || math.IsInf(*c.Score, 0)) {
				c.Score = nil
			}
		}
	}
	return nil
}

func normalizeName(name *string) error {
	*name = strings.TrimSpace(validText(*name))
	switch {
	case *name == "":
		return mistake("want a skill's name, got none")
	case len(*name) > MaxIDBytes:
		return tooLong()
	}
	return nil
}

func (r *Record) normalizeCalls(w *warnings) error {
	if len(r.Calls) > MaxCalls {
		return within("tool_calls", tooMany(MaxCalls))
	}
	// A sender that counts from 0 keeps its numbers, which its "at" and "lost_at" refer to.
	fromZero := len(r.Calls) > 1 && r.Calls[0].I == 0 && r.Calls[1].I == 1
	previous, ordered := 0, true
	for i := range r.Calls {
		c := &r.Calls[i]
		if c.I == 0 && (i > 0 || !fromZero) {
			c.I = max(i, previous) + 1
		}
		if c.I < 0 || c.I > math.MaxInt32 {
			return mistake("tool_calls[%d].i: want a number from 0 to %d, got %d", i, math.MaxInt32, c.I)
		}
		previous, ordered = c.I, ordered && c.I >= previous
		c.normalize(w)
	}
	if !ordered {
		orderCalls(r.Calls)
	}
	return nil
}

// orderCalls sorts calls by number. If a number repeats, as when each agent counts its own calls,
// the numbers do not give the order, and the list's order stands.
func orderCalls(calls []Call) {
	sorted := slices.SortedFunc(slices.Values(calls), func(a, b Call) int { return cmp.Compare(a.I, b.I) })
	if len(slices.CompactFunc(sorted, func(a, b Call) bool { return a.I == b.I })) == len(calls) {
		copy(calls, sorted)
	}
}

func (c *Call) normalize(w *warnings) {
	w.cut("tool_calls[].name", &c.Name, MaxIDBytes)
	w.cut("tool_calls[].command", &c.Command, MaxTextBytes)
	w.cut("tool_calls[].path", &c.Path, MaxValueBytes)
	c.Skill = strings.TrimSpace(c.Skill)
	w.cut("tool_calls[].skill", &c.Skill, MaxIDBytes)
	w.cut("tool_calls[].agent", &c.Agent, MaxIDBytes)
	oneOf(w, "tool_calls[].status", &c.Status, Denied, Timeout, Interrupted, Running)
	w.cut("tool_calls[].dir", &c.Dir, MaxValueBytes)
	c.Overlaps = min(max(c.Overlaps, 0), math.MaxInt32)
	if c.Input != "" {
		c.SetInput(validText(c.Input))
	}
	if c.Output != "" {
		c.SetOutput(validText(c.Output))
	}
}

func (r *Record) normalizeInjected(w *warnings) error {
	for i := range r.Injected {
		r.Injected[i].Name = strings.TrimSpace(r.Injected[i].Name)
	}
	r.attachRegistry(w)
	r.qualifyNames()
	if len(r.Injected) > MaxListItems {
		return within("skills_injected", tooMany(MaxListItems))
	}
	for i := range r.Injected {
		in := &r.Injected[i]
		if err := normalizeName(&in.Name); err != nil {
			return within("skills_injected"+index(i)+".name", err)
		}
		in.normalize(w)
	}
	return nil
}

func (in *Injection) normalize(w *warnings) {
	w.label("skills_injected[].version", &in.Version)
	w.label("skills_injected[].body_sha256", &in.BodySHA256)
	w.label("skills_injected[].position", &in.Position)
	w.cut("skills_injected[].agent", &in.Agent, MaxIDBytes)
	w.cut("skills_injected[].arguments", &in.Arguments, MaxInputBytes)
	w.cut("skills_injected[].dir", &in.Dir, MaxValueBytes)
	oneOf(w, "skills_injected[].via", &in.Via, ViaModel, ViaUser, ViaPreload, ViaRead, ViaCarried)
	in.Version = cmp.Or(in.Version, in.ResolvedVersion)
	in.BodySHA256, _ = skill.ParseHash(in.BodySHA256)
	in.Body = validText(in.Body)
	// A body that was hashed before may have been redacted since, and keeps its hash.
	if in.Body != "" && !in.BodySeen {
		in.BodySHA256, in.BodySeen = skill.CanonicalSum(in.Body), true
	}
	if len(in.Body) > MaxTextBytes {
		w.add("skills_injected[].body: longer than %d bytes, so only its hash is kept", MaxTextBytes)
		in.Body = ""
	}
	in.checkPin(w, in.Name)
}

// warnings are messages for the sender about a record that was kept. Each is given once.
type warnings []string

const maxWarnings = 20

func (w *warnings) add(format string, args ...any) {
	if len(*w) == maxWarnings {
		return
	}
	if message := fmt.Sprintf(format, args...); !slices.Contains(*w, message) {
		*w = append(*w, message)
	}
}

func (w *warnings) rawCompliance() {
	w.add("%s: ignored, because the registry is the only source of compliance declarations", rawCompliance)
}

// cut makes s valid text of at most limit bytes.
func (w *warnings) cut(field string, s *string, limit int) {
	if *s != "" {
		w.cutText(field, s, limit)
	}
}

// cutText is apart so that cut, which mostly meets absent fields, is inlined.
func (w *warnings) cutText(field string, s *string, limit int) {
	*s = validText(*s)
	if len(*s) > limit {
		*s = cutMiddle(*s, limit)
		w.add("%s: longer than %d bytes, so its middle was cut", field, limit)
	}
}

// label is cut for a short value in which surrounding space means nothing.
func (w *warnings) label(field string, s *string) {
	*s = strings.TrimSpace(*s)
	w.cut(field, s, MaxValueBytes)
}

// oneOf turns a value that is not allowed into unknown.
func oneOf[T ~string](w *warnings, field string, value *T, allowed ...T) {
	if *value == "" {
		return
	}
	given := string(*value)
	*value = T(strings.ToLower(strings.TrimSpace(given)))
	if !slices.Contains(allowed, *value) {
		*value = ""
		w.add("%s: ignored %q, want one of %q", field, excerpt(given), slices.Clone(allowed))
	}
}
