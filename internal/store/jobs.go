package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Job is the changes to a skill that its verdicts do not show yet.
type Job struct {
	// First and Last are the seqs of the changes.
	First Seq `ch:"first"`
	Last  Seq `ch:"last"`
	// Criteria is the seq of the first change to the criteria, which are rules, labels and the way of judging, or 0.
	// Such a change can move a rate although no agent did anything different.
	Criteria Seq `ch:"first_anew"`
	Reach
}

// NewJob returns the job of one change to what a skill is, such as a version.
func NewJob(seq Seq, reach Reach) Job { return Job{First: seq, Last: seq, Reach: reach} }

// NewCriteriaJob returns the job of one change to the criteria.
func NewCriteriaJob(seq Seq, reach Reach) Job {
	return Job{First: seq, Last: seq, Criteria: seq, Reach: reach}
}

// Jobs holds jobs by skill.
type Jobs map[string]Job

// Add joins a job to the one that the skill has.
func (jobs Jobs) Add(skill string, job Job) {
	old, has := jobs[skill]
	if has {
		job = Job{
			First: min(old.First, job.First), Last: max(old.Last, job.Last),
			Criteria: min(cmp.Or(old.Criteria, job.Criteria), cmp.Or(job.Criteria, old.Criteria)),
			Reach:    old.join(job.Reach),
		}
	}
	jobs[skill] = job
}

// HintsJob is the key of the job that concerns no one skill, and only the runs with hints.
const HintsJob = ""

// UpgradeJob is the key of the job that judges every run again for a new triage.Version. No skill's name has a line break.
const UpgradeJob = "\n"

type judgedRow struct {
	Skill    string `ch:"skill"`
	Seq      Seq    `ch:"seq"`
	Criteria Seq    `ch:"anew"`
}

const jobsSQL = `
SELECT skill, min(seq) AS first, max(seq) AS last, minIf(seq, kind IN ('rules', 'label')) AS first_anew,
	toBool(max(kind != 'label')) AS whole, groupUniqArrayIf(request_key, kind = 'label') AS requests
FROM (
	SELECT skill, seq, 'label' AS kind, request_key FROM labels
	UNION ALL SELECT skill, seq, 'rules', 0 FROM rule_sets
	UNION ALL SELECT skill, seq, 'version', 0 FROM versions
	UNION ALL SELECT skill, seq, 'sighting', 0 FROM sightings WHERE job
	UNION ALL SELECT '', seq, 'token count', 0 FROM token_counts) AS changes
LEFT JOIN (SELECT skill, max(seq) AS done FROM judged GROUP BY skill) AS progress USING skill
WHERE seq > done GROUP BY skill`

// Jobs returns the skills that have changed since they were last judged. Only a label's reach is stored, so every other
// job reaches all runs.
func (s *Store) Jobs(ctx context.Context) (Jobs, error) {
	var rows []struct {
		Skill string `ch:"skill"`
		Job
	}
	if err := s.db.Select(ctx, &rows, jobsSQL, nil); err != nil {
		return nil, fmt.Errorf("read jobs: %w", err)
	}
	jobs := Jobs{}
	for _, row := range rows {
		jobs[row.Skill] = row.Job
	}
	return jobs, nil
}

// FinishJobs records that the verdicts show the jobs' changes.
func (s *Store) FinishJobs(ctx context.Context, jobs Jobs) error {
	var before, rows []judgedRow
	err := s.db.Select(ctx, &before, `SELECT `+clickhouse.Columns[judgedRow]()+` FROM judged FINAL`, nil)
	if err != nil {
		return fmt.Errorf("read the finished jobs: %w", err)
	}
	criteria := map[string]Seq{}
	for _, row := range before {
		criteria[row.Skill] = row.Criteria
	}
	catalog := s.Catalog()
	for skill, job := range jobs {
		// The name of a skill whose last run was erased meanwhile must not be stored again.
		known := slices.ContainsFunc(catalog.Skills(), func(k triage.Skill) bool { return k.Name == skill })
		if known || catalog.Seen(skill) || skill == HintsJob || skill == UpgradeJob {
			rows = append(rows, judgedRow{skill, job.Last, max(job.Criteria, criteria[skill])})
		}
	}
	return clickhouse.Insert(ctx, s.db, "judged", rows)
}

// NewestRunUnderOldCriteria returns the time of the newest run that was stored before the last change to the skill's rules or
// labels, or to the way of judging, that its verdicts show. Its rates up to then may have moved for that reason alone.
// A run that is dated ahead counts as of its arrival. The time is zero if there was no such run.
func (s *Store) NewestRunUnderOldCriteria(ctx context.Context, skill string) (time.Time, error) {
	return s.timeOrZero(ctx, `SELECT maxOrNull(if(ts > received + 1, toDateTime64(received, 3, 'UTC'), ts)) FROM run_index
		WHERE seq <= (SELECT max(anew) FROM judged WHERE skill IN {skills:Array(String)})`, clickhouse.Params{"skills": []string{skill, UpgradeJob}})
}

// OldestRunSince returns the time of the oldest run that was stored at seq or later, or zero if there is none.
func (s *Store) OldestRunSince(ctx context.Context, seq Seq) (time.Time, error) {
	return s.timeOrZero(ctx, `SELECT minOrNull(ts) FROM run_index WHERE seq >= {seq:UInt64}`, clickhouse.Params{"seq": seq})
}

func (s *Store) timeOrZero(ctx context.Context, sql string, params clickhouse.Params) (time.Time, error) {
	var t *time.Time
	err := s.db.Get(ctx, sql, params, &t)
	if err != nil || t == nil {
		return time.Time{}, err
	}
	return *t, nil
}
