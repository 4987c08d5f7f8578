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
