package ingest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	// gatherPause lets a burst of changes, such as one skill's whole history, become one pass.
	gatherPause = 25 * time.Millisecond
	retryPause  = time.Second
	// A stretch is the runs whose verdicts are read and written at once. Its runs are scattered over time, so each
	// stretch reads all of the skill's verdicts, and there should be few.
	stretchRuns = 100_000
	// A step is the runs held in memory at once. Each read wastes up to two granules of every part, so small steps cost more.
	stepRuns = 5_000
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
			if pause = gatherPause; err != nil && passCtx.Err() == nil {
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

// BeforePass has notice called before the verdicts of skills begin to change. At that moment the runs that were stored
// before the seq are all judged as they were, which under a stream of changes is true at no other time.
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
			if !p.jobs[name].All {
				continue
			}
			if err := w.store.MarkFilledBodies(ctx, seq, name); err != nil {
				return err
			}
		}
		err := w.store.FinishJobs(ctx, p.jobs)
		if upgrade && err == nil {
			w.judgedBy = triage.Version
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

// judgeReach judges the runs that the jobs reach: most for the changed skills alone, and a few for all their skills.
func (w *Writer) judgeReach(ctx context.Context, p pass) error {
	var requests []uint64
	reachAll := store.Jobs{}
	for name, job := range p.jobs {
		if job.All {
			reachAll[name] = job
		} else {
			requests = append(requests, job.Requests...)
		}
	}
	names := related(p.catalog, skillsOf(reachAll))
	skills := make([]triage.Skill, len(names))
	for i, name := range names {
		skills[i] = p.catalog.Skill(name)
	}
	candidates, err := w.store.Candidates(ctx, skills)
	if err != nil {
		return err
	}
	whole, err := w.store.RunsToJudgeWhole(ctx, requests, len(reachAll) > 0)
	if err != nil {
		return err
	}
	w.jobs.advance(0, len(candidates)+len(whole))
	if err := w.judgeRuns(ctx, p, candidates, names); err != nil {
		return err
	}
	return w.judgeRuns(ctx, p, whole, nil)
}

// judgeRuns brings the runs' verdicts up to date: those of the skills, or all if none is named.
func (w *Writer) judgeRuns(ctx context.Context, p pass, runs []store.Candidate, skills []string) error {
	for stretch := range slices.Chunk(runs, stretchRuns) {
		if err := w.judgeStretch(ctx, p, stretch, skills); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) judgeStretch(ctx context.Context, p pass, stretch []store.Candidate, skills []string) error {
	scope := store.Scope{Skills: skills}
	for _, c := range stretch {
		scope.IDs = append(scope.IDs, c.ID)
	}
	stored, err := w.store.Verdicts(ctx, scope)
	if err != nil {
		return err
	}
	steps := slices.Collect(slices.Chunk(stretch, stepRuns))
	found := make([][]store.VerdictRow, len(steps))
	judging, stepCtx := safe.WithContext(ctx)
	judging.SetLimit(stepsAtOnce)
	for i, step := range steps {
		judging.Go(func() error {
			cases, err := w.readCases(stepCtx, step, stored)
			if err != nil {
				return err
			}
			found[i] = w.changes(cases, stored, p.catalog, skills)
			w.jobs.advance(len(step), 0)
			return nil
		})
	}
	if err := judging.Wait(); err != nil {
		return err
	}
	changes := slices.Concat(found...)
	return w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		return w.store.PutVerdicts(ctx, seq, slices.DeleteFunc(changes, func(row store.VerdictRow) bool { return w.touched[row.RunID] }))
	})
}

func (w *Writer) readCases(ctx context.Context, candidates []store.Candidate, stored store.Verdicts) ([]store.Case, error) {
	threads := make([]store.Thread, len(candidates))
	wanted := make(map[store.Candidate]bool, len(candidates))
	for i, c := range candidates {
		threads[i], wanted[c] = c.Thread, true
	}
	runs, err := w.store.Threads(ctx, threads)
	if err != nil {
		return nil, err
	}
	cases := w.store.CasesOf(store.Sessions(runs), func(r store.Run) bool {
		return wanted[store.Candidate{Thread: store.ThreadOf(r.Record), ID: r.ID}]
	})
	return cases, w.store.Complete(ctx, cases, stored, nil)
}
