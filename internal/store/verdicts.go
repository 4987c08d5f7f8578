package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// VerdictRow is a row of the verdicts table.
type VerdictRow struct {
	Seq Seq  `ch:"seq"`
	N   int8 `ch:"n"`
	verdictValues
	Time       time.Time `ch:"ts"`
	Outcomes   []string  `ch:"outcomes"`
	LoadedWith []string  `ch:"loaded_with"`
	CallExit   *int64    `ch:"call_exit"`
	Memory     []uint64  `ch:"memory"`
	// Session is not stored, and is zero in a row that was read.
	Session run.SessionKey `ch:"-"`
}

// verdictValues are the columns that == can compare.
type verdictValues struct {
	Skill       string `ch:"skill"`
	RunID       string `ch:"run_id"`
	Source      string `ch:"source"`
	Bucket      string `ch:"bucket"`
	Cause       string `ch:"cause"`
	Rule        string `ch:"rule"`
	Call        int32  `ch:"call"`
	Rival       string `ch:"rival"`
	Version     string `ch:"version"`
	Current     string `ch:"current_version"`
	Stale       bool   `ch:"stale"`
	Selected    bool   `ch:"selected"`
	Loaded      bool   `ch:"loaded"`
	Reported    bool   `ch:"reported"`
	Via         string `ch:"via"`
	Activation  string `ch:"activation"`
	Compliance  string `ch:"compliance"`
	Attrs       string `ch:"attrs"`
	InjectedSHA string `ch:"injected_sha"`
	CurrentSHA  string `ch:"current_sha"`
	CallPresent bool   `ch:"call_present"`
	NotesTried  bool   `ch:"notes_tried"`
}

// VerdictRows returns the rows for r's verdicts.
func VerdictRows(r *run.Record, verdicts []triage.Verdict) []VerdictRow {
	if len(verdicts) == 0 {
		return nil
	}
	attrs, session := attrsJSON(r.Attributes), r.SessionKey()
	rows := make([]VerdictRow, len(verdicts))
	for i := range verdicts {
		v := &verdicts[i]
		rows[i] = VerdictRow{N: 1, Time: r.Time, Memory: v.Memory, Session: session, verdictValues: verdictValues{
			Skill: v.Skill, RunID: r.ID, Source: string(r.Source), Bucket: string(v.Bucket), Cause: string(v.Cause),
			Rule: v.Rule, Rival: v.Rival, Version: v.Version, Current: v.CurrentLabel(),
			Stale: v.Stale, Selected: v.Facts.Selected, Loaded: v.Loaded, Reported: v.Reported, Via: string(v.Via),
			Activation: string(v.Activation), Compliance: string(v.Compliance), Attrs: attrs,
			InjectedSHA: v.Facts.InjectedSHA, CurrentSHA: v.Facts.CurrentSHA, CallPresent: v.Facts.CallPresent, NotesTried: true,
		}}
		if v.CallRun == "" {
			rows[i].Call = int32(v.Call)
		}
		if exit := v.Facts.CallExit; exit != nil {
			rows[i].CallExit = new(int64(*exit))
		}
		for _, outcome := range v.Outcomes {
			rows[i].Outcomes = append(rows[i].Outcomes, string(outcome.Result)+":"+outcome.Rule)
		}
		rows[i].LoadedWith = slices.DeleteFunc(loadedSkills(r), func(name string) bool { return name == v.Skill })
	}
	return rows
}

// loadedSkills goes by the record alone, so that a verdict does not depend on what is known of other skills.
func loadedSkills(r *run.Record) []string {
	var names []string
	if r.Injected == nil && r.Selection != nil {
		names = slices.Clone(r.Selection.Selected)
	}
	for i := range r.Injected {
		names = append(names, r.Injected[i].Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a *VerdictRow) same(b *VerdictRow) bool {
	return a.verdictValues == b.verdictValues && a.Time.Equal(b.Time) &&
		(a.CallExit == b.CallExit || a.CallExit != nil && b.CallExit != nil && *a.CallExit == *b.CallExit) &&
		slices.Equal(a.Outcomes, b.Outcomes) && slices.Equal(a.LoadedWith, b.LoadedWith) && slices.Equal(a.Memory, b.Memory)
}

// AppendChanges appends the rows that turn a run's stored verdicts into the wanted ones: none where they agree.
func AppendChanges(changes, stored, wanted []VerdictRow) []VerdictRow {
	for _, row := range stored {
		if i := slices.IndexFunc(wanted, func(w VerdictRow) bool { return w.same(&row) }); i >= 0 {
			wanted = slices.Delete(wanted, i, i+1)
			continue
		}
		row.N = -row.N
		changes = append(changes, row)
	}
	return append(changes, wanted...)
}

// Verdicts are stored verdict rows by run id.
type Verdicts map[string][]VerdictRow

// Apply makes v what is stored once PutVerdicts has been given the changes and seq.
func (v Verdicts) Apply(changes []VerdictRow, seq Seq) {
	for _, row := range changes {
		if row.Seq == 0 {
			row.Seq = seq
			v[row.RunID] = append(v[row.RunID], row)
		} else {
			v[row.RunID] = slices.DeleteFunc(v[row.RunID], func(old VerdictRow) bool { return old.Seq == row.Seq && old.Skill == row.Skill })
		}
	}
}

// Scope picks the rows of some runs from the tables that are ordered by time.
type Scope struct {
	IDs []string
	// Times are the runs' times in Unix milliseconds. Without them the whole table is searched.
	Times []uint64
	// Skills narrows verdicts to these skills, unless it is empty.
	Skills []string
}

// ScopeOf returns the scope of runs that are stored as given.
func ScopeOf(runs []*run.Record) Scope {
	var scope Scope
	for _, r := range runs {
		scope.IDs, scope.Times = append(scope.IDs, r.ID), append(scope.Times, uint64(r.Time.UnixMilli()))
	}
	return scope
}

func (s Scope) prewhere() (string, clickhouse.Params) {
	sql, params := ` PREWHERE run_id IN ids`, clickhouse.Params{"ids": clickhouse.Set[string](s.IDs)}
	if s.Times != nil {
		sql += ` AND ts IN (SELECT fromUnixTimestamp64Milli(toInt64(value), 'UTC') FROM times)`
		params["times"] = clickhouse.Set[uint64](s.Times)
	}
	if s.Skills != nil {
		sql += ` AND skill IN {skills:Array(String)}`
		params["skills"] = s.Skills
	}
	return sql, params
}

// Verdicts returns the stored verdicts in scope.
func (s *Store) Verdicts(ctx context.Context, scope Scope) (Verdicts, error) {
	if len(scope.IDs) == 0 {
		return nil, nil
	}
	prewhere, params := scope.prewhere()
	rows := make([]VerdictRow, 0, len(scope.IDs))
	if err := s.db.Select(ctx, &rows, `SELECT `+clickhouse.Columns[VerdictRow]()+` FROM verdicts FINAL`+prewhere, params); err != nil {
		return nil, fmt.Errorf("read verdicts: %w", err)
	}
	verdicts := make(Verdicts, len(scope.IDs))
	for _, row := range rows {
		verdicts[row.RunID] = append(verdicts[row.RunID], row)
	}
	return verdicts, nil
}

// PutVerdicts stores what AppendChanges gave, as one block, so that no reader sees a verdict twice or not at all.
func (s *Store) PutVerdicts(ctx context.Context, seq Seq, changes []VerdictRow) error {
	for i := range changes {
		if changes[i].Seq == 0 {
			changes[i].Seq = seq
		}
	}
	s.verdictsWritten.Add(int64(len(changes)))
	return s.Changes.record(Write{Verdicts: changes}, func() error { return clickhouse.Insert(ctx, s.db, "verdicts", changes) })
}

// VerdictsWritten counts the rows that PutVerdicts was given since the store opened.
func (s *Store) VerdictsWritten() int64 { return s.verdictsWritten.Load() }
