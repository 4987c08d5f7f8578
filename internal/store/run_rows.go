package store

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Run is a stored run.
type Run struct {
	*run.Record
	// Received is when the run first arrived.
	Received time.Time
	// Listing is nil unless the candidates are stored apart.
	Listing *Listing
}

type runRow struct {
	Session     run.SessionKey `ch:"thread"`
	ID          string         `ch:"run_id"`
	Seq         Seq            `ch:"seq"`
	Moved       bool           `ch:"moved"`
	Received    time.Time      `ch:"received"`
	Record      string         `ch:"record"`
	Skills      []string       `ch:"skills"`
	RequestKey  uint64         `ch:"request_key"`
	HasHints    bool           `ch:"has_hints"`
	Commands    string         `ch:"call_commands"`
	Targets     string         `ch:"call_targets"`
	Results     string         `ch:"call_results"`
	Notes       string         `ch:"call_notes"`
	Listing     string         `ch:"descriptions"`
	TextRefs    []string       `ch:"text_refs"`
	HasTextRefs bool           `ch:"has_text_refs"`
}

// newRunRow packs in w, which it leaves empty.
func newRunRow(r Run, seq Seq, w *fieldWriter) runRow {
	row := runRow{
		Session: r.SessionKey(), ID: r.ID, Seq: seq, Received: r.Received,
		Skills: namedSkills(r.Record), RequestKey: r.RequestKey, HasHints: r.BlockTokens != nil || r.Sentinels != nil,
	}
	rest := *r.Record
	rest.Request, rest.Response, rest.TextExpired, rest.Calls = "", nil, false, rest.Calls[:0]
	rest.Selection = r.storedSelection()
	if r.Listing != nil {
		row.Listing = r.Listing.Body.Hash
	}
	row.TextRefs, row.HasTextRefs = packTextRefs(r.Record, w), true
	if hasArguments(r.Record) {
		rest.Injected = slices.Clone(r.Injected)
		for i := range rest.Injected {
			rest.Injected[i].Arguments = ""
		}
	}
	*w = rest.AppendJSON(*w)
	row.Record = w.take()
	for i := range r.Calls {
		w.text(r.Calls[i].Command)
	}
	row.Commands = w.take()
	for i := range r.Calls {
		c := &r.Calls[i]
		w.text(c.Name)
		w.text(c.Path)
		w.text(c.Skill)
	}
	row.Targets = w.take()
	for i := range r.Calls {
		c := &r.Calls[i]
		w.number(c.I - i)
		w.optionalNumber(c.Exit)
		w.optionalNumber(c.MS)
		w.text(string(c.Status))
		w.text(c.Agent)
	}
	row.Results = w.take()
	row.Notes = packNotes(r.Calls, w)
	return row
}

func hasArguments(r *run.Record) bool {
	return slices.ContainsFunc(r.Injected, func(in run.Injection) bool { return in.Arguments != "" })
}

// flagsOf returns a call's flags in the order of their bits in call_notes.
func flagsOf(c *run.Call) [4]*bool {
	return [...]*bool{&c.InputCut, &c.OutputCut, &c.FailuresKept, &c.CallsMissing}
}

func packNotes(calls []run.Call, w *fieldWriter) string {
	for i := range calls {
		c, flags := &calls[i], 0
		for bit, set := range flagsOf(c) {
			if *set {
				flags |= 1 << bit
			}
		}
		if flags != 0 || c.Overlaps != 0 || c.Dir != "" {
			w.number(i)
			w.number(flags)
			w.number(c.Overlaps)
			w.text(c.Dir)
		}
	}
	return w.take()
}

func unpackNotes(notes fieldReader, calls []run.Call) {
	for place, ok := notes.number(); ok && place < len(calls); place, ok = notes.number() {
		c := &calls[place]
		flags, _ := notes.number()
		for bit, set := range flagsOf(c) {
			*set = flags&(1<<bit) != 0
		}
		c.Overlaps, _ = notes.number()
		c.Dir = notes.text()
	}
}

func (row *runRow) run() (Run, error) {
	r, err := run.DecodeStored([]byte(row.Record))
	if err != nil {
		return Run{}, fmt.Errorf("stored run %q: %w", row.ID, err)
	}
	r.RequestKey = row.RequestKey
	// Schema 8 stored Claude Code's traces as if they showed every load.
	r.LoadsMissing = r.LoadsMissing || r.ID == r.TraceID && r.Attributes["runtime"] == "claude-code"
	count := strings.Count(row.Commands, string(fieldEnd))
	r.Calls = slices.Grow(r.Calls, count)[:count]
	commands, targets, results := fieldReader(row.Commands), fieldReader(row.Targets), fieldReader(row.Results)
	// One allocation holds every exit code and duration.
	numbers := make([]int, 0, 2*count)
	optional := func() *int {
		n, ok := results.number()
		if !ok {
			return nil
		}
		numbers = append(numbers, n)
		return &numbers[len(numbers)-1]
	}
	for i := range r.Calls {
		ahead, _ := results.number()
		// Schema 8 kept the spaces around a skill's name.
		r.Calls[i] = run.Call{
			I: i + ahead, Command: commands.text(), Name: targets.text(), Path: targets.text(), Skill: strings.TrimSpace(targets.text()),
			Exit: optional(), MS: optional(), Status: run.Status(results.text()), Agent: results.text(),
		}
	}
	unpackNotes(fieldReader(row.Notes), r.Calls)
	return Run{Record: &r, Received: row.Received}, nil
}

// namedSkills returns the skills that r names other than as candidates.
func namedSkills(r *run.Record) []string {
	names := slices.Concat(r.Expected, r.Unwanted, r.Reported.Skills)
	if r.Selection != nil {
		names = append(names, r.Selection.Selected...)
	}
	for i := range r.Injected {
		names = append(names, r.Injected[i].Name)
	}
	for i := range r.Calls {
		if r.Calls[i].Skill != "" {
			names = append(names, r.Calls[i].Skill)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

type textRow struct {
	Session   run.SessionKey `ch:"thread"`
	ID        string         `ch:"run_id"`
	Seq       Seq            `ch:"seq"`
	Received  time.Time      `ch:"received"`
	Request   string         `ch:"request"`
	Response  *string        `ch:"response"`
	Outputs   string         `ch:"outputs"`
	Inputs    string         `ch:"inputs"`
	Arguments string         `ch:"arguments"`
}

// newTextRow packs in w, which it leaves empty.
func newTextRow(r Run, seq Seq, w *fieldWriter) textRow {
	row := textRow{Session: r.SessionKey(), ID: r.ID, Seq: seq, Received: r.Received, Request: r.Request, Response: r.Response}
	for i := range r.Calls {
		w.text(r.Calls[i].Output)
	}
	row.Outputs = w.take()
	for i := range r.Calls {
		w.text(r.Calls[i].Input)
	}
	row.Inputs = w.take()
	for i := range r.Injected {
		w.text(r.Injected[i].Arguments)
	}
	row.Arguments = w.take()
	return row
}

func (row *textRow) fill(r *run.Record) {
	r.Request, r.Response = row.Request, row.Response
	outputs, inputs, arguments := fieldReader(row.Outputs), fieldReader(row.Inputs), fieldReader(row.Arguments)
	for i := range r.Calls {
		c := &r.Calls[i]
		c.Output, c.Input = outputs.text(), inputs.text()
		c.OutputCut = c.OutputCut || row.Inputs == "" && len(c.Output) > unmarkedCutBytes
	}
	for i := range r.Injected {
		r.Injected[i].Arguments = arguments.text()
	}
}

// unmarkedCutBytes tells the outputs that were cut in a row of schema 8, which has no inputs and no flags:
// it kept their last 4 KiB, less what redaction took out.
const unmarkedCutBytes = 4<<10 - 128

// Key finds a run by its id.
type Key struct {
	ID       string         `ch:"run_id"`
	Seq      Seq            `ch:"seq"`
	Session  run.SessionKey `ch:"thread"`
	Received time.Time      `ch:"received"`
	// Deleted is how schema 8 recorded an erasure.
	Deleted bool `ch:"deleted"`
}
