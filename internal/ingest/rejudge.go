package ingest

import (
	"context"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/safe"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/triage"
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
			err := safe.Call(func() error { return w.pass(passCtx, w.jobs.begin(cancel)) })
			if pause = gatherPause; err != nil && passCtx.Err() == nil {
				w.config.Log.Warn("re-judging failed, and will start again", "error", err)
				pause = retryPause
			}
			waiting = w.jobs.end(err == nil)
			cancel()
		}
	}
}

// pass judges again every run that the jobs may bear on. It reads and judges without the lock, so ingest goes on.
func (w *Writer) pass(ctx context.Context, jobs store.Jobs) error {
	if len(jobs) == 0 {
		return nil
	}
	_, upgrade := jobs[store.UpgradeJob]
	names, candidates, hinted, err := w.findRuns(ctx, jobs, upgrade)
	if err != nil {
		return err
	}
	w.jobs.advance(0, len(candidates)+len(hinted))
	for stretch := range slices.Chunk(candidates, stretchRuns) {
		if err := w.judgeStretch(ctx, stretch, names); err != nil {
			return err
		}
	}
	for stretch := range slices.Chunk(hinted, stretchRuns) {
		if err := w.judgeStretch(ctx, stretch, nil); err != nil {
			return err
		}
	}
	return w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		for _, name := range skillsOf(jobs) {
			if err := w.store.MarkFilledBodies(ctx, seq, name); err != nil {
				return err
			}
		}
		if upgrade {
			w.judgedBy = triage.Version
		}
		return w.store.FinishJobs(ctx, jobs)
	})
}

// findRuns returns the runs to judge for the named skills, or for all skills if there are no names, and the hinted runs.
func (w *Writer) findRuns(ctx context.Context, jobs store.Jobs, upgrade bool) (names []string, candidates, hinted []store.Candidate, err error) {
	if upgrade {
		if err := w.write(ctx, w.store.RecountSightings); err != nil {
			return nil, nil, nil, err
		}
		candidates, err = w.store.AllRuns(ctx)
		return nil, candidates, nil, err
	}
	catalog := w.store.Catalog()
	var skills []triage.Skill
	for _, name := range skillsOf(jobs) {
		names = append(names, catalog.Related(name)...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range names {
		skills = append(skills, catalog.Skill(name))
	}
	candidates, err = w.store.Candidates(ctx, skills)
	if err == nil {
		hinted, err = w.store.HintedRuns(ctx)
	}
	return names, candidates, hinted, err
}

// judgeStretch stores nothing for a run that was written meanwhile: that write judged it by the rules of now.
func (w *Writer) judgeStretch(ctx context.Context, stretch []store.Candidate, skills []string) error {
	err := w.write(ctx, func(context.Context, store.Seq) error {
		w.touched = map[string]bool{}
		return nil
	})
	if err != nil {
		return err
	}
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.touched = nil
	}()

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
			found[i] = w.changes(cases, stored, w.store.Catalog(), skills)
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
