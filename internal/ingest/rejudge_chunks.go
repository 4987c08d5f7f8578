package ingest

import (
	"context"
	"slices"
	"sync"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	// chunkRuns is how many runs have their verdicts read and written at once. Those runs are scattered over time, so
	// each chunk reads all of the skill's verdicts, and there should be few chunks.
	chunkRuns = 100_000
	// stepRuns is how many runs are read at once. ClickHouse reads whole granules, and so wastes up to two in
	// each part for each step. Smaller steps would take less memory and more time.
	stepRuns = 5_000
	// partRuns is how many of a step's runs are unpacked and judged at once, so that they stay in a core's cache.
	partRuns = 200
	// fewRuns is the most runs whose verdicts are looked up by their times. For more, that reads nearly every granule anyway.
	fewRuns = 20_000
	// stepsAtOnce lets one step be read while another is judged, and leaves further cores to the pages.
	stepsAtOnce = 2
)

// chunk is runs that are being judged again: for some skills or, if none is named, for all of theirs.
type chunk struct {
	catalog *triage.Catalog
	skills  []string
	// stored is nil for few runs. Each step then looks up its own verdicts.
	stored store.Verdicts

	mu      sync.Mutex
	changes []store.VerdictRow
}

// judgeRuns brings the runs' verdicts up to date: those of the skills, or all if none is named.
func (w *Writer) judgeRuns(ctx context.Context, p pass, runs []store.Candidate, skills []string) error {
	for some := range slices.Chunk(runs, chunkRuns) {
		c := chunk{catalog: p.catalog, skills: skills}
		if err := w.judgeChunk(ctx, &c, some); err != nil {
			return err
		}
		err := w.write(ctx, func(ctx context.Context, seq store.Seq) error {
			return w.putVerdicts(ctx, seq, slices.DeleteFunc(c.changes, func(row store.VerdictRow) bool { return w.touched[row.RunID] }))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) judgeChunk(ctx context.Context, c *chunk, runs []store.Candidate) (err error) {
	if len(runs) > fewRuns {
		scope := store.Scope{Skills: c.skills, IDs: make([]string, len(runs))}
		for i := range runs {
			scope.IDs[i] = runs[i].ID
		}
		if c.stored, err = w.store.Verdicts(ctx, scope); err != nil {
			return err
		}
		// A verdict that changes is retracted and written anew.
		c.changes = make([]store.VerdictRow, 0, 2*len(c.stored))
	}
	judging, ctx := safe.WithContext(ctx)
	judging.SetLimit(stepsAtOnce)
	// Even a few runs are split, so that they are judged side by side.
	for step := range slices.Chunk(runs, min(stepRuns, max(minRunsApart, (len(runs)+1)/stepsAtOnce))) {
		judging.Go(func() error { return w.judgeStep(ctx, c, step) })
	}
	return judging.Wait()
}

func (w *Writer) judgeStep(ctx context.Context, c *chunk, step []store.Candidate) error {
	sessions := make([]run.SessionKey, len(step))
	wanted := make(map[store.Candidate]bool, len(step))
	for i, candidate := range step {
		sessions[i], wanted[candidate] = candidate.Session, true
	}
	packed, err := w.store.PackedSessions(ctx, sessions)
	if err != nil {
		return err
	}
	size := partRuns
	if c.stored == nil {
		// Each part costs a query then.
		size = stepRuns
	}
	for _, part := range packed.Split(size) {
		runs, err := w.store.Unpack(ctx, part)
		if err != nil {
			return err
		}
		inputs := w.store.InputsOf(store.Sessions(runs), func(r store.Run) bool {
			return wanted[store.Candidate{Session: r.SessionKey(), ID: r.ID}]
		})
		if err := w.judgePart(ctx, c, inputs); err != nil {
			return err
		}
	}
	w.jobs.advance(len(step), 0)
	return nil
}

func (w *Writer) judgePart(ctx context.Context, c *chunk, inputs []store.RunInput) (err error) {
	stored := c.stored
	if stored == nil {
		scope := store.ScopeOf(recordsOf(inputs))
		scope.Skills = c.skills
		if stored, err = w.store.Verdicts(ctx, scope); err != nil {
			return err
		}
	}
	if err := w.store.Complete(ctx, inputs, stored, nil); err != nil {
		return err
	}
	changes := w.changes(inputs, stored, c.catalog, c.skills)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changes = append(c.changes, changes...)
	return nil
}
