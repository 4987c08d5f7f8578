package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/coverage"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// keptLines is the latest runs of a filter with all of a skill's lines judged. No verdict is stored for lines that are only
// proposed or observed, and the runs lie scattered on disk, so after a write only its sessions are judged again.
type keptLines struct {
	catalog *triage.Catalog
	read    store.Revision
	// begun is when the runs were last looked for among all that are stored.
	begun time.Time
	// runs are newest first. If older ones were left out, leftOut is the latest time that one of those may have.
	runs    []judgedLines
	leftOut time.Time
	// firstText is when the oldest text arrived that any of this rests on.
	firstText time.Time
}

// maxLinesAge lets the search for runs, which goes back only so far, move on with time.
const maxLinesAge = time.Hour

// isCurrent reports whether only writes can have changed k.
func (k *keptLines) isCurrent(s *Service) bool {
	textExpired := !k.firstText.IsZero() && k.firstText.Before(s.TextCutoff())
	return k.catalog == s.Catalog() && s.Now().Sub(k.begun) < maxLinesAge && !textExpired
}

type judgedLines struct {
	*coverage.Entry
	session run.SessionKey
}

func newestFirst(a, b judgedLines) int {
	return cmp.Or(b.Time.Compare(a.Time), strings.Compare(b.ID, a.ID))
}

// Coverage judges every line of the text in f's latest runs, also the lines that judge nothing.
func (s *Service) Coverage(ctx context.Context, f api.Filter) (report api.Coverage, err error) {
	f = inUTC(f).Between(f.From, f.To)
	err = withEntry(ctx, s, f, "lines", func(e *entry, kept *keptLines, holds holds) (err error) {
		current := kept.isCurrent(s)
		// A later turn can settle an earlier one's lines, so a write to any day counts.
		if current && !holds(kept.read, time.Time{}, time.Time{}) {
			current, err = s.catchUpLines(ctx, f, kept)
		}
		if !current && err == nil {
			*kept, err = s.judgeLines(ctx, f)
		}
		if err != nil {
			*kept = keptLines{}
			return fmt.Errorf("judge the lines of %q: %w", f.Skill, err)
		}
		for _, r := range kept.runs {
			report.Add(r.Entry)
		}
		report.Cut = !kept.leftOut.IsZero()
		// A run's note on a line takes the room of about 10 counts.
		e.counts.Store(int64(10 * report.Runs * (1 + len(report.Lines))))
		return nil
	})
	return report, err
}

func (s *Service) judgeLines(ctx context.Context, f api.Filter) (keptLines, error) {
	kept := keptLines{catalog: s.Catalog(), read: s.store.Changes.Revision(), begun: s.Now()}
	runs, leftOut, err := s.runsToTry(ctx, f, s.Copy(f).Rules, api.BacktestRuns)
	if err != nil {
		return keptLines{}, err
	}
	for chunk := range slices.Chunk(runs, api.BacktestRuns) {
		inputs, err := s.inputsOf(ctx, chunk)
		if err != nil {
			return keptLines{}, err
		}
		kept.add(inputs, f.Skill)
		if !kept.leftOut.IsZero() {
			return kept, nil
		}
	}
	kept.leftOut = leftOut
	return kept, nil
}

// add judges runs that k does not have, and keeps the newest of all.
func (k *keptLines) add(inputs []store.RunInput, skill string) {
	for _, c := range inputs {
		if !c.FirstText.IsZero() && (k.firstText.IsZero() || c.FirstText.Before(k.firstText)) {
			k.firstText = c.FirstText
		}
		if entry := api.LinesOf(c.Input, k.catalog, skill); entry != nil {
			k.runs = append(k.runs, judgedLines{entry, c.Run.SessionKey()})
		}
	}
	slices.SortFunc(k.runs, newestFirst)
	if len(k.runs) > api.BacktestRuns {
		k.leftOut = k.runs[api.BacktestRuns].Time
		k.runs = slices.Delete(k.runs, api.BacktestRuns, len(k.runs))
	}
}

// catchUpLines judges again the sessions that were written since k was read. If it reports false, that was not
// enough, and k is of no further use.
func (s *Service) catchUpLines(ctx context.Context, f api.Filter, k *keptLines) (bool, error) {
	writes, latest, logged := s.store.Changes.Since(k.read)
	// Any more of a filter is held against stored verdicts.
	if !logged || f.WithSkill("").NarrowsVerdicts() || f.NarrowsRuns() {
		return false, nil
	}
	written, within := k.sessionsOf(writes, f.Skill), f.Within(k.leftOut, f.To)
	inputs, err := s.store.SessionInputs(ctx, slices.Collect(maps.Keys(written)), func(r store.Run) bool {
		return inPeriod(within, r.Time, r.Source, func() map[string]string { return r.Attributes })
	})
	if err != nil {
		return false, err
	}
	// A run that is just moving to one of the sessions is still kept under its old one.
	judgedAgain := map[string]bool{}
	for _, c := range inputs {
		judgedAgain[c.Run.ID] = true
	}
	hadAll, wasFull := k.leftOut.IsZero(), len(k.runs) == api.BacktestRuns
	k.runs, k.read = slices.DeleteFunc(k.runs, func(r judgedLines) bool { return written[r.session] || judgedAgain[r.ID] }), latest
	k.add(inputs, f.Skill)
	// The place of a run that has gone belongs to an older one.
	return hadAll || !wasFull || len(k.runs) == api.BacktestRuns, nil
}

// sessionsOf returns the sessions in which the writes may have changed the skill's lines.
func (k *keptLines) sessionsOf(writes []store.Write, skill string) map[run.SessionKey]bool {
	sessions, retracted := map[run.SessionKey]bool{}, map[string]bool{}
	for _, w := range writes {
		for i := range w.Runs {
			sessions[w.Runs[i].Session] = true
		}
		for i := range w.Verdicts {
			if v := &w.Verdicts[i]; v.Skill == skill && v.N > 0 {
				sessions[v.Session] = true
			} else if v.Skill == skill {
				retracted[v.RunID] = true
			}
		}
	}
	for _, r := range k.runs {
		if retracted[r.ID] {
			sessions[r.session] = true
		}
	}
	return sessions
}
