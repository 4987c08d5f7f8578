package ingest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	// gatherPause lets a burst of changes, such as one skill's whole history, become one pass.
	gatherPause = 25 * time.Millisecond
	retryPause  = time.Second
	// chunkRuns is how many runs have their verdicts read and written at once. Those runs are scattered over time, so
	// each chunk reads all of the skill's verdicts, and there should be few chunks.
	chunkRuns = 100_000
	// stepRuns is how many runs are read and judged at once. ClickHouse reads whole granules, and so wastes up to two in
	// each part for each step. Smaller steps would take less memory and more time.
	stepRuns = 5_000
	// fewRuns is the most runs whose verdicts are looked up by their times. For more, that reads nearly every granule anyway.
	fewRuns = 4 * stepRuns
	// stepsAtOnce lets one step be read while another is judged, and leaves further cores to the pages.
	stepsAtOnce = 2
)

func (w *Writer) rejudge(ctx context.Context) {
	for pause := gatherPause; ; {
		select {
		case <-ctx.Done():
			return
		case <-w.jobs.wake:
		}
		for waiting := true; waiting; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			passCtx, cancel := context.WithCancel(ctx)
			err := safe.Call(func() error { return w.runPass(passCtx, cancel) })
			pause = gatherPause
			if err != nil && passCtx.Err() == nil {
				w.config.Log.Warn("re-judging failed, and will start again", "error", err)
				pause = retryPause
			}
			waiting = w.jobs.end(err == nil)
			cancel()
		}
	}
}

// pass is the jobs that were waiting at one moment, with what was known of the skills then.
type pass struct {
	jobs    store.Jobs
	catalog *triage.Catalog
}

// BeforePass has notice called before a pass begins to change the verdicts of skills. At that moment, all runs that were
// stored before changedAt still have the verdicts from before the change. If a skill keeps changing, that is the only
// moment at which its rates can be trusted.
func (w *Writer) BeforePass(notice func(ctx context.Context, skills []string, changedAt store.Seq)) {
	w.beforePass.Store(&notice)
}

// runPass judges again every run that the waiting jobs may bear on. It reads and judges without the lock, so ingest
// goes on. It stores nothing for a run that was written meanwhile: that write judged it by the same rules or later ones.
func (w *Writer) runPass(ctx context.Context, cancel context.CancelFunc) error {
	var p pass
	var resumed bool
	err := w.write(ctx, func(context.Context, store.Seq) error {
		p.jobs, resumed = w.jobs.begin(cancel)
		p.catalog, w.touched = w.store.Catalog(), map[string]bool{}
		return nil
	})
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.touched = nil
	}()
	if err != nil || len(p.jobs) == 0 {
		return err
	}
	_, upgrade := p.jobs[store.UpgradeJob]
	if notice := w.beforePass.Load(); notice != nil && !resumed && len(skillsOf(p.jobs)) > 0 {
		first := slices.MinFunc(slices.Collect(maps.Values(p.jobs)), func(a, b store.Job) int { return cmp.Compare(a.First, b.First) })
		(*notice)(ctx, related(p.catalog, skillsOf(p.jobs)), first.First)
	}
	if upgrade {
		err = w.judgeEveryRun(ctx, p)
	} else {
		err = w.judgeReach(ctx, p)
	}
	if err != nil {
		return err
	}
	return w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		for _, name := range skillsOf(p.jobs) {
			if job := p.jobs[name]; !job.All && len(job.Versions) == 0 {
				continue
			}
			if err := w.store.MarkFilledBodies(ctx, seq, name); err != nil {
				return err
			}
		}
		err := w.store.FinishJobs(ctx, p.jobs)
		if upgrade && err == nil {
			w.judgeVersion = triage.Version
		}
		return err
	})
}

func (w *Writer) judgeEveryRun(ctx context.Context, p pass) error {
	err := w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		err := w.store.RecountSightings(ctx, seq)
		p.catalog, w.touched = w.store.Catalog(), map[string]bool{}
		return err
	})
	if err != nil {
		return err
	}
	all, err := w.store.AllRuns(ctx)
	if err != nil {
		return err
	}
	w.jobs.advance(0, len(all))
	return w.judgeRuns(ctx, p, all, nil)
}

// runGroup is runs to judge for some skills or, if none is named, for all of theirs.
type runGroup struct {
	runs   []store.Candidate
	skills []string
}

// judgeReach judges the runs that the jobs reach: most for the changed skills alone, and a few for all their skills.
func (w *Writer) judgeReach(ctx context.Context, p pass) error {
	groups, err := w.findReach(ctx, p)
	if err != nil {
		return err
	}
	for _, group := range groups {
		w.jobs.advance(0, len(group.runs))
	}
	for _, group := range groups {
		if err := w.judgeRuns(ctx, p, group.runs, group.skills); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) findReach(ctx context.Context, p pass) ([]runGroup, error) {
	var requests []uint64
	everywhere, inSessions := store.Jobs{}, store.Jobs{}
	for name, job := range p.jobs {
		if job.All {
			everywhere[name] = job
			continue
		}
		requests = append(requests, job.Requests...)
		if job.HasSessions() {
			inSessions[name] = job
		}
	}
	labelled, err := w.store.RunsWithRequests(ctx, requests)
	if err != nil {
		return nil, err
	}
	sessions, err := w.store.SessionsReached(ctx, p.catalog, inSessions)
	if err != nil {
		return nil, err
	}
	var wide, narrow []runGroup
	if len(everywhere) > 0 {
		wide, err = w.findRunsOf(ctx, p, skillsOf(everywhere), nil)
	}
	if len(sessions) > 0 && err == nil {
		narrow, err = w.findRunsOf(ctx, p, skillsOf(inSessions), sessions)
	}
	return slices.Concat(wide, narrow, []runGroup{{runs: labelled}}), err
}

// findRunsOf returns the runs that a change to the skills bears on, within the sessions unless those are nil. Runs with
// hints are judged for all skills, since one skill's new version can make a token count ambiguous for another.
func (w *Writer) findRunsOf(ctx context.Context, p pass, changed []string, sessions []run.SessionKey) ([]runGroup, error) {
	names := related(p.catalog, changed)
	skills := make([]triage.Skill, len(names))
	for i, name := range names {
		skills[i] = p.catalog.Skill(name)
	}
	candidates, err := w.store.Candidates(ctx, skills, sessions)
	if err != nil {
		return nil, err
	}
	hinted, err := w.store.RunsWithHints(ctx, sessions)
	return []runGroup{{candidates, names}, {runs: hinted}}, err
}

// judgeRuns brings the runs' verdicts up to date: those of the skills, or all if none is named.
func (w *Writer) judgeRuns(ctx context.Context, p pass, runs []store.Candidate, skills []string) error {
	for chunk := range slices.Chunk(runs, chunkRuns) {
		if err := w.judgeChunk(ctx, p, chunk, skills); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) judgeChunk(ctx context.Context, p pass, chunk []store.Candidate, skills []string) error {
	storedVerdicts, err := w.verdictReader(ctx, chunk, skills)
	if err != nil {
		return err
	}
	// Even a few runs are split, so that they are judged side by side.
	steps := slices.Collect(slices.Chunk(chunk, min(stepRuns, max(minRunsApart, (len(chunk)+1)/stepsAtOnce))))
	found := make([][]store.VerdictRow, len(steps))
	judging, stepCtx := safe.WithContext(ctx)
	judging.SetLimit(stepsAtOnce)
	for i, step := range steps {
		judging.Go(func() error {
			inputs, err := w.readInputs(stepCtx, step)
			if err != nil {
				return err
			}
			stored, err := storedVerdicts(stepCtx, inputs)
			if err == nil {
				err = w.store.Complete(stepCtx, inputs, stored, nil)
			}
			if err != nil {
				return err
			}
			found[i] = w.changes(inputs, stored, p.catalog, skills)
			w.jobs.advance(len(step), 0)
			return nil
		})
	}
	if err := judging.Wait(); err != nil {
		return err
	}
	changes := slices.Concat(found...)
	return w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		return w.putVerdicts(ctx, seq, slices.DeleteFunc(changes, func(row store.VerdictRow) bool { return w.touched[row.RunID] }))
	})
}

// verdictReader returns how each step of a chunk gets its stored verdicts. Those of a large chunk are read at once.
func (w *Writer) verdictReader(ctx context.Context, chunk []store.Candidate, skills []string) (func(context.Context, []store.RunInput) (store.Verdicts, error), error) {
	if len(chunk) <= fewRuns {
		return func(ctx context.Context, inputs []store.RunInput) (store.Verdicts, error) {
			scope := store.ScopeOf(recordsOf(inputs))
			scope.Skills = skills
			return w.store.Verdicts(ctx, scope)
		}, nil
	}
	scope := store.Scope{Skills: skills}
	for _, c := range chunk {
		scope.IDs = append(scope.IDs, c.ID)
	}
	stored, err := w.store.Verdicts(ctx, scope)
	return func(context.Context, []store.RunInput) (store.Verdicts, error) { return stored, nil }, err
}

func (w *Writer) readInputs(ctx context.Context, candidates []store.Candidate) ([]store.RunInput, error) {
	sessions := make([]run.SessionKey, len(candidates))
	wanted := make(map[store.Candidate]bool, len(candidates))
	for i, c := range candidates {
		sessions[i], wanted[c] = c.Session, true
	}
	runs, err := w.store.SessionRuns(ctx, sessions)
	if err != nil {
		return nil, err
	}
	return w.store.InputsOf(store.Sessions(runs), func(r store.Run) bool {
		return wanted[store.Candidate{Session: r.SessionKey(), ID: r.ID}]
	}), nil
}
