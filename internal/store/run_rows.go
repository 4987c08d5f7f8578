package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/run"
)

// Run is a stored run.
type Run struct {
	*run.Record
	// Received is when the run first arrived.
	Received time.Time
}

// Thread is the key under which the turns of a session lie together.
type Thread = uint64

// ThreadOf returns r's thread. A run without a session has one to itself.
func ThreadOf(r *run.Record) Thread { return xxhash.Sum64String(cmp.Or(r.SessionID, r.ID)) }

type runRow struct {
	Thread     Thread    `ch:"thread"`
	ID         string    `ch:"run_id"`
	Seq        Seq       `ch:"seq"`
	Moved      bool      `ch:"moved"`
	Received   time.Time `ch:"received"`
	Record     string    `ch:"record"`
	Skills     []string  `ch:"skills"`
	RequestKey uint64    `ch:"request_key"`
	HasHints   bool      `ch:"has_hints"`
	Commands   string    `ch:"call_commands"`
	Targets    string    `ch:"call_targets"`
	Results    string    `ch:"call_results"`
}

// newRunRow packs in w, which it leaves empty.
func newRunRow(r Run, seq Seq, w *fieldWriter) runRow {
	row := runRow{
		Thread: ThreadOf(r.Record), ID: r.ID, Seq: seq, Received: r.Received,
		Skills: namedSkills(r.Record), RequestKey: r.RequestKey, HasHints: r.BlockTokens != nil || r.Sentinels != nil,
	}
	rest := *r.Record
	rest.Request, rest.Response, rest.TextExpired, rest.Calls = "", nil, false, rest.Calls[:0]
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
	return row
}

func (row *runRow) run() (Run, error) {
	r, err := run.DecodeStored([]byte(row.Record))
	if err != nil {
		return Run{}, fmt.Errorf("stored run %q: %w", row.ID, err)
	}
	r.RequestKey = row.RequestKey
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
		r.Calls[i] = run.Call{
			I: i + ahead, Command: commands.text(), Name: targets.text(), Path: targets.text(), Skill: targets.text(),
			Exit: optional(), MS: optional(), Status: run.Status(results.text()), Agent: results.text(),
		}
	}
	return Run{&r, row.Received}, nil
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
	slices.Sort(names)
	return slices.Compact(names)
}

type textRow struct {
	Thread   Thread    `ch:"thread"`
	ID       string    `ch:"run_id"`
	Seq      Seq       `ch:"seq"`
	Received time.Time `ch:"received"`
	Request  string    `ch:"request"`
	Response *string   `ch:"response"`
	Outputs  string    `ch:"outputs"`
}

// newTextRow packs in w, which it leaves empty.
func newTextRow(r Run, seq Seq, w *fieldWriter) textRow {
	for i := range r.Calls {
		w.text(r.Calls[i].Output)
	}
	return textRow{
		Thread: ThreadOf(r.Record), ID: r.ID, Seq: seq, Received: r.Received,
		Request: r.Request, Response: r.Response, Outputs: w.take(),
	}
}

// fill takes any number of outputs: after a crash the text can be that of another revision, until the sender tries again.
func (row *textRow) fill(r *run.Record) {
	r.Request, r.Response = row.Request, row.Response
	outputs := fieldReader(row.Outputs)
	for i := range r.Calls {
		r.Calls[i].Output = outputs.text()
	}
}

// Key finds a run by its id.
type Key struct {
	ID       string    `ch:"run_id"`
	Seq      Seq       `ch:"seq"`
	Thread   Thread    `ch:"thread"`
	Received time.Time `ch:"received"`
	Deleted  bool      `ch:"deleted"`
}
