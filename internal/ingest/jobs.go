package ingest

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// Progress is how far re-judging has got.
type Progress struct {
	// Skills have changes that their verdicts do not show yet.
	Skills []string
	// Done and Total count the runs of the pass under way. Total is 0 while they are being found.
	Done, Total int
	// busy says that there are jobs, and general that any skill's verdicts may change.
	busy, general bool
}

// Concerns reports whether the skill's verdicts may still change.
func (p Progress) Concerns(skill string) bool { return p.general || slices.Contains(p.Skills, skill) }

// Left is the number of runs still to judge. It is 0 only once every accepted change shows in the verdicts.
func (p Progress) Left() int {
	if !p.busy {
		return 0
	}
	return max(p.Total-p.Done, 1)
}

// jobQueue holds the changes that verdicts do not show yet. A change never ends the pass under way: it waits for the next.
type jobQueue struct {
	mu               sync.Mutex
	waiting, running store.Jobs
	// resumed says that an earlier pass may have done part of the waiting jobs.
	resumed bool
	// cancel ends the pass under way.
	cancel      context.CancelFunc
	done, total int
	wake        chan struct{}
}

func newJobQueue() jobQueue { return jobQueue{waiting: store.Jobs{}, wake: make(chan struct{}, 1)} }

// Progress reports on re-judging.
func (w *Writer) Progress() Progress {
	q := &w.jobs
	q.mu.Lock()
	jobs := maps.Clone(q.waiting)
	maps.Copy(jobs, q.running)
	p := Progress{Done: q.done, Total: q.total, busy: len(jobs) > 0}
	q.mu.Unlock()
	_, upgrading := jobs[store.UpgradeJob]
	p.Skills, p.general = related(w.store.Catalog(), skillsOf(jobs)), upgrading || w.Restoring()
	return p
}

func skillsOf(jobs store.Jobs) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(jobs)), func(name string) bool { return name == store.HintsJob || name == store.UpgradeJob })
}

// related returns, in order, the skills with all the names that their verdicts may have.
func related(catalog *triage.Catalog, skills []string) (names []string) {
	for _, name := range skills {
		names = append(names, catalog.Related(name)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (w *Writer) loadJobs(ctx context.Context) error {
	jobs, err := w.store.Jobs(ctx)
	if err != nil {
		return err
	}
	if w.judgeVersion != triage.Version {
		jobs.Add(store.UpgradeJob, store.NewCriteriaJob(w.seq, store.Reach{All: true}))
	}
	w.jobs.mu.Lock()
	w.jobs.resumed = w.jobs.resumed || len(jobs) > 0
	w.jobs.mu.Unlock()
	for skill, job := range jobs {
		w.jobs.post(skill, job)
	}
	return nil
}

// post notes a change to a skill.
func (q *jobQueue) post(skill string, job store.Job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting.Add(skill, job)
	signal(q.wake)
}

// interrupt ends the pass under way, because runs that it has read may have changed unnoticed. Its jobs stay.
func (q *jobQueue) interrupt() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.running != nil {
		q.cancel()
	}
}

// clear ends the pass under way, and drops all jobs.
func (q *jobQueue) clear() {
	q.interrupt()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting, q.running = store.Jobs{}, nil
}

// begin makes all waiting jobs one pass, which cancel ends.
func (q *jobQueue) begin(cancel context.CancelFunc) (jobs store.Jobs, resumed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	resumed = q.resumed
	q.running, q.waiting, q.cancel, q.resumed = q.waiting, store.Jobs{}, cancel, false
	return q.running, resumed
}

func (q *jobQueue) advance(done, total int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.done, q.total = q.done+done, q.total+total
}

// end closes the pass, and reports whether jobs still wait.
func (q *jobQueue) end(finished bool) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !finished {
		for skill, job := range q.running {
			q.waiting.Add(skill, job)
			q.resumed = true
		}
	}
	q.running, q.done, q.total = nil, 0, 0
	return len(q.waiting) > 0
}
