package store

import (
	"context"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/clickhouse"
	"github.com/skilltriage/skilltriage/internal/rule"
	"github.com/skilltriage/skilltriage/internal/triage"
)

// Jobs holds, for each skill whose verdicts may be out of date, the seq of its latest change.
type Jobs map[string]Seq

// HintsJob is the key of the job that concerns no one skill, and only HintedRuns.
const HintsJob = ""

// UpgradeJob is the key of the job that judges every run again for a new triage.Version. No skill's name has a line break.
const UpgradeJob = "\n"

type jobRow struct {
	Skill string `ch:"skill"`
	Seq   Seq    `ch:"seq"`
}

// Jobs returns the skills that have changed since they were last judged.
func (s *Store) Jobs(ctx context.Context) (Jobs, error) {
	var rows []jobRow
	err := s.db.Select(ctx, &rows, `
		SELECT skill, max(changed) AS seq FROM (
			SELECT skill, seq AS changed, 0 AS done FROM versions
			UNION ALL SELECT skill, seq, 0 FROM rule_sets
			UNION ALL SELECT skill, seq, 0 FROM labels
			UNION ALL SELECT skill, seq, 0 FROM sightings WHERE job
			UNION ALL SELECT '', seq, 0 FROM token_counts
			UNION ALL SELECT skill, 0, seq FROM judged)
		GROUP BY skill HAVING max(changed) > max(done)`, nil)
	if err != nil {
		return nil, fmt.Errorf("read jobs: %w", err)
	}
	jobs := Jobs{}
	for _, row := range rows {
		jobs[row.Skill] = row.Seq
	}
	return jobs, nil
}

// FinishJobs records that the verdicts show the jobs' changes.
func (s *Store) FinishJobs(ctx context.Context, jobs Jobs) error {
	var rows []jobRow
	for skill, seq := range jobs {
		rows = append(rows, jobRow{skill, seq})
	}
	return clickhouse.Insert(ctx, s.db, "judged", rows)
}

// Candidate is a run to judge again.
type Candidate struct {
	Thread Thread
	ID     string
}

// Candidates returns, by thread, the runs that have or could have a verdict for one of the skills: those that name it,
// have a verdict, mark or label for it, or hold a literal of one of its guarded actions, and the other turns of their
// sessions, into which a load can be carried. It leaves out HintedRuns.
func (s *Store) Candidates(ctx context.Context, skills []triage.Skill) ([]Candidate, error) {
	if len(skills) == 0 {
		return nil, nil
	}
	var names []string
	var triggers []rule.Matchers
	for _, k := range skills {
		names, triggers = append(names, k.Name), append(triggers, s.DerivedTriggers(k.Name)...)
		for _, set := range k.RuleSets() {
			triggers = append(triggers, set.Triggers()...)
		}
	}
	where := `hasAny(skills, {skills:Array(String)})
		OR request_key IN (SELECT request_key FROM labels WHERE skill IN {skills:Array(String)})
		OR run_id GLOBAL IN (
			SELECT run_id FROM verdicts WHERE skill IN {skills:Array(String)} AND NOT selected AND NOT loaded
			UNION ALL SELECT run_id FROM marks WHERE skill IN {skills:Array(String)})`
	params := clickhouse.Params{"skills": names}
	where += ` OR ` + MayHoldAction(triggers, params)
	return s.candidates(ctx, `NOT has_hints AND thread IN (SELECT thread FROM runs WHERE `+where+`)`, params)
}

// HintedRuns returns, by thread, the runs whose loads are recovered from token counts or sentinels. One skill's new
// version can make a count ambiguous for another, so any change may alter any of their verdicts.
func (s *Store) HintedRuns(ctx context.Context) ([]Candidate, error) {
	return s.candidates(ctx, `has_hints`, nil)
}

// AllRuns returns every run, by thread.
func (s *Store) AllRuns(ctx context.Context) ([]Candidate, error) {
	return s.candidates(ctx, `true`, nil)
}

// JudgedAnewThrough returns the time of the newest run that was stored when the skill's rules or labels, or the way of
// judging, last changed. Its rates up to then may have moved for that reason alone. The time is zero if there was no such run.
func (s *Store) JudgedAnewThrough(ctx context.Context, skill string) (time.Time, error) {
	var newest *time.Time
	err := s.db.Get(ctx, `SELECT maxOrNull(ts) FROM run_index WHERE seq <= (SELECT max(seq) FROM (
		SELECT seq FROM rule_sets WHERE skill = {skill:String} UNION ALL SELECT seq FROM labels WHERE skill = {skill:String}
		UNION ALL SELECT seq FROM judged WHERE skill = {upgrade:String}))`, clickhouse.Params{"skill": skill, "upgrade": UpgradeJob}, &newest)
	if err != nil || newest == nil {
		return time.Time{}, err
	}
	return *newest, nil
}

func (s *Store) candidates(ctx context.Context, where string, params clickhouse.Params) ([]Candidate, error) {
	var found []Candidate
	var c Candidate
	err := s.db.Each(ctx, `SELECT thread, run_id FROM runs WHERE `+where+` ORDER BY thread, run_id`, params, func(scan clickhouse.Scan) error {
		err := scan(&c.Thread, &c.ID)
		if len(found) == 0 || found[len(found)-1] != c {
			found = append(found, c)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("find runs to judge again: %w", err)
	}
	return found, nil
}
