package ingest

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/triage"
)

// Progress is how far re-judging has got.
type Progress struct {
	// Skills have changes that their verdicts do not show yet.
	Skills []string
	// Done and Total count the runs of the pass under way. Total is 0 while they are being found.
	Done, Total     int
	busy, upgrading bool
}

// Concerns reports whether the skill's verdicts may still change.
func (p Progress) Concerns(skill string) bool { return p.upgrading || slices.Contains(p.Skills, skill) }

// Left is the number of runs still to judge. It is 0 only once every accepted change shows in the verdicts.
func (p Progress) Left() int {
	if !p.busy {
		return 0
	}
	return max(p.Total-p.Done, 1)
}

// jobBoard holds the skills that wait to be judged again, and the state of the pass that is doing some of them.
type jobBoard struct {
	mu      sync.Mutex
	waiting store.Jobs
	// running is the pass's jobs, and cancel ends it.
	running     store.Jobs
	cancel      context.CancelFunc
	done, total int
	wake        chan struct{}
}

func newJobBoard() jobBoard { return jobBoard{waiting: store.Jobs{}, wake: make(chan struct{}, 1)} }

// Progress reports on re-judging.
func (w *Writer) Progress() Progress {
	b := &w.jobs
	b.mu.Lock()
	defer b.mu.Unlock()
	_, upgrading := b.waiting[store.UpgradeJob]
	return Progress{upgrading: upgrading, Skills: skillsOf(b.waiting), Done: b.done, Total: b.total, busy: len(b.waiting) > 0}
}

func skillsOf(jobs store.Jobs) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(jobs)), func(name string) bool { return name == store.HintsJob || name == store.UpgradeJob })
}

func (w *Writer) loadJobs(ctx context.Context) error {
	jobs, err := w.store.Jobs(ctx)
	for skill, seq := range jobs {
		w.jobs.post(skill, seq)
	}
	if w.judgedBy != triage.Version {
		w.jobs.post(store.UpgradeJob, w.seq)
	}
	return err
}

// post notes a change to a skill. A pass that is judging by its old state ends, and starts again with the new.
func (b *jobBoard) post(skill string, seq store.Seq) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting[skill] = seq
	if _, ok := b.running[skill]; ok {
		b.cancel()
	}
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// interrupt ends the pass under way, because runs that it has read may have changed unnoticed. Its jobs stay.
func (b *jobBoard) interrupt() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running != nil {
		b.cancel()
	}
}

// begin returns all waiting jobs as one pass, which cancel ends.
func (b *jobBoard) begin(cancel context.CancelFunc) store.Jobs {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running, b.cancel = maps.Clone(b.waiting), cancel
	return b.running
}

func (b *jobBoard) advance(done, total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.done, b.total = b.done+done, b.total+total
}

// end closes the pass, and reports whether jobs still wait.
func (b *jobBoard) end(finished bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if finished {
		maps.DeleteFunc(b.waiting, func(skill string, seq store.Seq) bool { return b.running[skill] == seq })
	}
	b.running, b.done, b.total = nil, 0, 0
	return len(b.waiting) > 0
}
