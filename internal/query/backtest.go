package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/backtest"
	"github.com/skilltriage/skilltriage/internal/rule"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/triage"
)

// The bounds of a backtest, which has to answer while someone types.
const (
	// BacktestRuns is the most runs that it judges.
	BacktestRuns = 500
	// BacktestSearch is the most runs that it searches for a new guarded action.
	BacktestSearch = 20_000
)

// Backtest is a report with how its runs were chosen.
type Backtest struct {
	*backtest.Report
	// Cut says that the filter has older runs, which were left out.
	Cut bool
	// Searched says that runs with no verdict today were searched for the draft's guarded actions.
	Searched bool
}

type datedRun struct {
	ID   string    `ch:"run_id"`
	Time time.Time `ch:"ts"`
}

// Backtest judges f's latest runs by a draft of its skill's rules: those with a verdict, and those that may gain one.
func (s *Service) Backtest(ctx context.Context, f Filter, draft *rule.Set) (Backtest, error) {
	catalog := s.store.Catalog()
	// A filter on verdicts leaves no room for runs that have none yet.
	b := Backtest{Searched: guardsAnew(catalog.Skill(f.Skill).Rules, draft) && !f.WithSkill("").narrowsVerdicts()}
	runs, err := s.latestOf(ctx, s.verdictRows(f))
	if err == nil && b.Searched {
		var more []datedRun
		more, err = s.latestOf(ctx, s.mayHoldAction(f.WithSkill(""), draft))
		runs = append(runs, more...)
	}
	if err != nil {
		return b, fmt.Errorf("find runs to backtest %q on: %w", f.Skill, err)
	}
	slices.SortFunc(runs, func(a, b datedRun) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(b.ID, a.ID)) })
	runs = slices.CompactFunc(runs, func(a, b datedRun) bool { return a.ID == b.ID })
	b.Cut = len(runs) > BacktestRuns

	cases, err := s.casesOf(ctx, runs[:min(len(runs), BacktestRuns)])
	if err != nil {
		return b, err
	}
	b.Report = backtest.Run(cases, catalog, f.Skill, draft)
	return b, nil
}

// guardsAnew reports whether the draft could make a run need the skill that the rules in use do not.
func guardsAnew(inUse, draft *rule.Set) bool {
	guard := func(r rule.Rule) string { return fmt.Sprintf("%q %q %q", r.Before.Describe(), r.Quotes, r.When) }
	return slices.ContainsFunc(draft.All(), func(r rule.Rule) bool {
		return r.Before != nil && !slices.ContainsFunc(inUse.All(), func(old rule.Rule) bool { return guard(old) == guard(r) })
	})
}

// mayHoldAction scopes those of f's latest runs whose calls have a literal of one of the draft's guarded actions.
func (s *Service) mayHoldAction(f Filter, draft *rule.Set) scope {
	sc := s.runRows(f)
	sc.params["searched"] = BacktestSearch
	literals, ok := draft.Literals()
	sc.conditions = append(sc.conditions, `run_id IN (
		SELECT run_id FROM runs
		PREWHERE thread IN (SELECT thread FROM run_keys WHERE run_id IN (
			SELECT run_id`+sc.from()+`AND n > 0 ORDER BY ts DESC, run_id DESC LIMIT {searched:UInt32}))
		WHERE `+store.MayHoldAction(literals, ok, sc.params)+`)`)
	return sc
}

// latestOf returns one run more than a backtest takes, if the scope has so many.
func (s *Service) latestOf(ctx context.Context, sc scope) (runs []datedRun, err error) {
	sc.params["limit"] = BacktestRuns + 1
	err = s.db.Select(ctx, &runs, `SELECT run_id, ts`+sc.fromFinal()+`ORDER BY ts DESC, run_id DESC LIMIT {limit:UInt32}`, sc.params)
	return runs, err
}

func (s *Service) casesOf(ctx context.Context, runs []datedRun) ([]triage.Case, error) {
	ids := make([]string, len(runs))
	for i, r := range runs {
		ids[i] = r.ID
	}
	stored, err := s.store.Cases(ctx, ids)
	cases := make([]triage.Case, len(stored))
	for i := range stored {
		cases[i] = stored[i].Case
	}
	return cases, err
}
