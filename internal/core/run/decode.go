package run

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// Decode reads one record as a sender wrote it, and normalizes it. The warnings are for the sender.
// An error names the field at fault. The record does not refer to data.
func Decode(data []byte) (Record, []string, error) {
	if len(data) > MaxRecordBytes {
		return Record{}, nil, errTooBig
	}
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\ufffd"))
	}
	var (
		d decoder
		r Record
	)
	if err := d.decode(data, &r); err != nil {
		return Record{}, nil, err
	}
	if err := r.normalize(&d.warnings); err != nil {
		return Record{}, nil, err
	}
	return r, d.warnings, nil
}

// DecodeStored reads back what AppendJSON wrote, with the fields that only the server may set, and does not normalize it.
func DecodeStored(data []byte) (Record, error) {
	var r Record
	d := decoder{stored: true}
	err := d.decode(data, &r)
	return r, err
}

// UnmarshalJSON is DecodeStored.
func (r *Record) UnmarshalJSON(data []byte) (err error) {
	if string(data) != "null" {
		*r, err = DecodeStored(data)
	}
	return err
}

type decoder struct {
	values
	// stored admits the fields that the server derives, which a sender could otherwise forge.
	stored   bool
	warnings warnings
}

func (d *decoder) decode(data []byte, r *Record) error {
	d.reset(data)
	if err := d.object(func(key []byte) error { return d.recordField(r, key) }); err != nil {
		return within("", err)
	}
	if d.json.Next() != jx.Invalid || !errors.Is(d.json.Skip(), io.EOF) {
		return errors.New("not valid JSON: more follows the record")
	}
	return nil
}

func (d *decoder) recordField(r *Record, key []byte) error {
	v := &d.values
	switch string(key) {
	case "run_id":
		return text(v, &r.ID)
	case "revision":
		return integer(v, &r.Revision)
	case "session_id":
		return text(v, &r.SessionID)
	case "ts":
		return d.timestamp(r)
	case "request":
		return text(v, &r.Request)
	case "response":
		return v.optionalText(&r.Response)
	case "source":
		return text(v, &r.Source)
	case "attributes":
		return d.attributes(r)
	case "workdir":
		return text(v, &r.Workdir)
	case "ended":
		return text(v, &r.Ended)
	case "starts_midway":
		return v.boolean(&r.StartsMidway)
	case "recorded_from":
		return text(v, &r.Origin)
	case "turn_ids":
		return v.texts(&r.TurnIDs)
	case "skill_selection":
		return d.selection(r)
	case "skills_injected":
		return list(v, &r.Injected, 0, MaxListItems, d.injection)
	case "tool_calls":
		return list(v, &r.Calls, d.expectObjects(key, "}]"), MaxCalls, d.call)
	case "carries_loads":
		return v.boolean(&r.CarriesLoads)
	case "loads_missing":
		return v.boolean(&r.LoadsMissing)
	case "expected_skills":
		return v.texts(&r.Expected)
	case "unwanted_skills":
		return v.texts(&r.Unwanted)
	case "reported_failure":
		return d.reported(&r.Reported)
	case "rendered_prompt":
		return text(v, &r.RenderedPrompt)
	case "prompt_block_tokens":
		return list(v, &r.BlockTokens, 0, MaxListItems, func(n *int) error { return integer(v, n) })
	case "sentinels":
		return v.texts(&r.Sentinels)
	case "prompt_checked":
		if d.stored {
			return v.texts(&r.PromptChecked)
		}
	case "copy_of":
		if d.stored {
			return text(v, &r.CopyOf)
		}
	case "text_expired":
		if d.stored {
			return v.boolean(&r.TextExpired)
		}
	}
	return d.registryField(&r.Registry, key)
}

// expectObjects guesses how many objects the list under key holds, so that it is allocated once. It counts up to end.
func (d *decoder) expectObjects(key []byte, end string) int {
	const smallObjectBytes = 16
	at, inInput := d.offsetOf(key)
	if !inInput {
		return 0
	}
	list, _, _ := bytes.Cut(d.data[at:min(len(d.data), at+maxSharedBytes)], []byte(end))
	return min(bytes.Count(list, []byte("{")), len(list)/smallObjectBytes)
}

func (d *decoder) timestamp(r *Record) error {
	s, err := d.scalar("a time")
	if err != nil || s == "" {
		return err
	}
	r.Time, err = ParseTime(s)
	if err != nil {
		return &fieldError{err: err}
	}
	return nil
}

func (d *decoder) attributes(r *Record) error {
	if d.json.Next() == jx.Object {
		r.Attributes = map[string]string{}
	}
	return d.object(func(key []byte) error {
		switch d.json.Next() {
		case jx.Null:
			return d.json.Null()
		case jx.Object, jx.Array:
			d.warnings.add("attributes.%s: ignored, because attributes are flat", excerpt(string(key)))
			return d.skip()
		}
		if len(r.Attributes) > MaxAttributes {
			return d.skip()
		}
		value, err := d.scalar("text")
		r.Attributes[d.keep(key)] = value
		return err
	})
}

func (d *decoder) selection(r *Record) error {
	if d.json.Next() == jx.Object {
		r.Selection = new(Selection)
	}
	s, v := r.Selection, &d.values
	return d.object(func(key []byte) error {
		switch string(key) {
		case "candidates":
			// Bare names may stand among the objects.
			expected := d.expectObjects(key, "]")
			expected += expected / 4
			return list(v, &s.Candidates, expected, MaxListItems, d.candidate)
		case "selected":
			return v.texts(&s.Selected)
		case "selector":
			return text(v, &s.Selector)
		case "listing_lost":
			return v.boolean(&s.ListingLost)
		}
		return d.skip()
	})
}

func (d *decoder) candidate(c *Candidate) error {
	v := &d.values
	if d.json.Next() != jx.Object {
		return text(v, &c.Name)
	}
	return d.object(func(key []byte) error {
		switch string(key) {
		case "name":
			return text(v, &c.Name)
		case "score":
			return v.optionalFloat(&c.Score)
		case "rank":
			return integer(v, &c.Rank)
		case "listing":
			return text(v, &c.Listing)
		case "description":
			return text(v, &c.Description)
		}
		return d.skip()
	})
}

func (d *decoder) injection(in *Injection) error {
	if d.json.Next() == jx.String {
		return text(&d.values, &in.Name)
	}
	return d.object(func(key []byte) error { return d.injectionField(in, key) })
}

func (d *decoder) injectionField(in *Injection, key []byte) error {
	v := &d.values
	switch string(key) {
	case "name":
		return text(v, &in.Name)
	case "version":
		return text(v, &in.Version)
	case "body_sha256":
		return text(v, &in.BodySHA256)
	case "tokens":
		return integer(v, &in.Tokens)
	case "position":
		return text(v, &in.Position)
	case "body":
		return text(v, &in.Body)
	case "has_arguments":
		return v.boolean(&in.HasArguments)
	case "arguments":
		return text(v, &in.Arguments)
	case "dir":
		return text(v, &in.Dir)
	case "via":
		return text(v, &in.Via)
	case "at":
		return v.optionalInt(&in.At, refuseFraction)
	case "lost_at":
		return v.optionalInt(&in.LostAt, refuseFraction)
	case "partial":
		return v.boolean(&in.Partial)
	case "agent":
		return text(v, &in.Agent)
	case "body_seen":
		if d.stored {
			return v.boolean(&in.BodySeen)
		}
	case "recovered":
		if d.stored {
			return text(v, &in.Recovered)
		}
	}
	return d.registryField(&in.Registry, key)
}

func (d *decoder) registryField(reg *Registry, key []byte) error {
	if field := reg.Field(string(key)); field != nil {
		return text(&d.values, field)
	}
	if string(key) == rawCompliance {
		d.warnings.rawCompliance()
	}
	return d.skip()
}

func (d *decoder) call(c *Call) error {
	v := &d.values
	return d.object(func(key []byte) error {
		switch string(key) {
		case "i":
			return integer(v, &c.I)
		case "name":
			return text(v, &c.Name)
		case "command":
			return text(v, &c.Command)
		case "path":
			return text(v, &c.Path)
		case "skill":
			return text(v, &c.Skill)
		case "exit":
			return v.optionalInt(&c.Exit, refuseFraction)
		case "ms":
			return v.optionalInt(&c.MS, roundFraction)
		case "status":
			return text(v, &c.Status)
		case "dir":
			return text(v, &c.Dir)
		case "input":
			return d.input(&c.Input)
		case "input_cut":
			return v.boolean(&c.InputCut)
		case "output":
			return text(v, &c.Output)
		case "output_cut":
			return v.boolean(&c.OutputCut)
		case "failures_kept":
			return v.boolean(&c.FailuresKept)
		case "overlaps":
			return integer(v, &c.Overlaps)
		case "calls_missing":
			return v.boolean(&c.CallsMissing)
		case "agent":
			return text(v, &c.Agent)
		}
		return d.skip()
	})
}

// input takes a tool's arguments as text, or as the JSON that they are.
func (d *decoder) input(dst *string) error {
	if next := d.json.Next(); next != jx.Object && next != jx.Array {
		return text(&d.values, dst)
	}
	raw, err := d.json.Raw()
	if err != nil {
		return syntaxError(err)
	}
	*dst = string(raw)
	return nil
}

func (d *decoder) reported(r *Reported) error {
	if d.json.Next() == jx.Array {
		return d.texts(&r.Skills)
	}
	s, err := d.scalar("a list of skills, or true")
	switch strings.ToLower(s) {
	case "true", "1":
		r.All = true
	case "false", "0", "":
	default:
		r.Skills = []string{s}
	}
	return err
}
