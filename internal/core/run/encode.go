package run

import (
	"maps"
	"slices"
	"time"

	"github.com/go-faster/jx"
)

// MarshalJSON is AppendJSON.
func (r Record) MarshalJSON() ([]byte, error) { return r.AppendJSON(nil), nil }

// AppendJSON appends the record as one line of JSON, without the line end. What is unknown is left out,
// and equal records give equal bytes.
func (r Record) AppendJSON(dst []byte) []byte {
	e := encoder{jx.Writer{Buf: dst}}
	e.ObjStart()
	e.key("run_id")
	e.Str(r.ID)
	e.number("revision", r.Revision)
	e.text("session_id", r.SessionID)
	if !r.Time.IsZero() {
		e.key("ts")
		e.Buf = append(r.Time.UTC().AppendFormat(append(e.Buf, '"'), time.RFC3339Nano), '"')
	}
	e.text("request", r.Request)
	if r.Response != nil {
		e.key("response")
		e.Str(*r.Response)
	}
	e.text("source", string(r.Source))
	e.attributes(r.Attributes)
	e.text("workdir", r.Workdir)
	e.text("ended", string(r.Ended))
	e.flag("starts_midway", r.StartsMidway)
	e.text("recorded_from", string(r.Origin))
	e.texts("turn_ids", r.TurnIDs)
	e.text("copy_of", r.CopyOf)
	e.selection(r.Selection)
	writeList(&e, "skills_injected", r.Injected, e.injection)
	writeList(&e, "tool_calls", r.Calls, e.call)
	e.flag("carries_loads", r.CarriesLoads)
	e.flag("loads_missing", r.LoadsMissing)
	e.registry(&r.Registry)
	e.texts("expected_skills", r.Expected)
	e.texts("unwanted_skills", r.Unwanted)
	e.flag("reported_failure", r.Reported.All)
	if !r.Reported.All {
		e.texts("reported_failure", r.Reported.Skills)
	}
	e.text("rendered_prompt", r.RenderedPrompt)
	writeList(&e, "prompt_block_tokens", r.BlockTokens, func(n *int) { e.Int(*n) })
	e.texts("sentinels", r.Sentinels)
	e.texts("prompt_checked", r.PromptChecked)
	e.flag("text_expired", r.TextExpired)
	e.ObjEnd()
	return e.Buf
}

type encoder struct{ jx.Writer }

// key starts a field whose name needs no escaping.
func (e *encoder) key(name string) {
	e.separate()
	e.Buf = append(append(append(e.Buf, '"'), name...), '"', ':')
}

// separate writes the comma that all but the first member of an object or list needs.
func (e *encoder) separate() {
	if last := e.Buf[len(e.Buf)-1]; last != '{' && last != '[' {
		e.Buf = append(e.Buf, ',')
	}
}

func (e *encoder) text(name, s string) {
	if s != "" {
		e.key(name)
		e.Str(s)
	}
}

func (e *encoder) number(name string, n int64) {
	if n != 0 {
		e.key(name)
		e.Int64(n)
	}
}

func (e *encoder) optionalInt(name string, n *int) {
	if n != nil {
		e.key(name)
		e.Int(*n)
	}
}

func (e *encoder) flag(name string, set bool) {
	if set {
		e.key(name)
		e.True()
	}
}

func (e *encoder) texts(name string, items []string) {
	writeList(e, name, items, func(s *string) { e.Str(*s) })
}

func writeList[T any](e *encoder, name string, items []T, write func(*T)) {
	if items == nil {
		return
	}
	e.key(name)
	e.ArrStart()
	for i := range items {
		e.separate()
		write(&items[i])
	}
	e.ArrEnd()
}

func (e *encoder) attributes(attributes map[string]string) {
	if attributes == nil {
		return
	}
	names := slices.AppendSeq(make([]string, 0, 8), maps.Keys(attributes))
	slices.Sort(names)
	e.key("attributes")
	e.ObjStart()
	for _, name := range names {
		e.separate()
		e.FieldStart(name)
		e.Str(attributes[name])
	}
	e.ObjEnd()
}

func (e *encoder) selection(s *Selection) {
	if s == nil {
		return
	}
	e.key("skill_selection")
	e.ObjStart()
	writeList(e, "candidates", s.Candidates, e.candidate)
	e.texts("selected", s.Selected)
	e.text("selector", s.Selector)
	e.flag("listing_lost", s.ListingLost)
	e.ObjEnd()
}

func (e *encoder) candidate(c *Candidate) {
	if *c == (Candidate{Name: c.Name}) {
		e.Str(c.Name)
		return
	}
	e.ObjStart()
	e.text("name", c.Name)
	if c.Score != nil {
		e.key("score")
		e.Float64(*c.Score)
	}
	e.number("rank", int64(c.Rank))
	e.text("listing", string(c.Listing))
	e.text("description", c.Description)
	e.ObjEnd()
}

func (e *encoder) injection(in *Injection) {
	e.ObjStart()
	e.text("name", in.Name)
	e.text("version", in.Version)
	e.text("body_sha256", in.BodySHA256)
	e.number("tokens", int64(in.Tokens))
	e.text("position", in.Position)
	e.text("body", in.Body)
	e.flag("body_seen", in.BodySeen)
	e.flag("has_arguments", in.HasArguments)
	e.text("arguments", in.Arguments)
	e.text("dir", in.Dir)
	e.text("via", string(in.Via))
	e.optionalInt("at", in.At)
	e.optionalInt("lost_at", in.LostAt)
	e.flag("partial", in.Partial)
	e.text("agent", in.Agent)
	e.text("recovered", string(in.Recovered))
	e.registry(&in.Registry)
	e.ObjEnd()
}

func (e *encoder) registry(reg *Registry) {
	for _, field := range reg.fields() {
		e.text(field.key, *field.value)
	}
}

func (e *encoder) call(c *Call) {
	e.ObjStart()
	e.key("i")
	e.Int(c.I)
	e.text("name", c.Name)
	e.text("command", c.Command)
	e.text("path", c.Path)
	e.text("skill", c.Skill)
	e.optionalInt("exit", c.Exit)
	e.optionalInt("ms", c.MS)
	e.text("status", string(c.Status))
	e.text("dir", c.Dir)
	e.text("input", c.Input)
	e.flag("input_cut", c.InputCut)
	e.text("output", c.Output)
	e.flag("output_cut", c.OutputCut)
	e.flag("failures_kept", c.FailuresKept)
	e.number("overlaps", int64(c.Overlaps))
	e.flag("calls_missing", c.CallsMissing)
	e.text("agent", c.Agent)
	e.ObjEnd()
}
