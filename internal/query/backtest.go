package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/backtest"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	// backtestSearch is how many runs a backtest searches for those that would gain a verdict, for each api.BacktestRuns.
	backtestSearch = 20_000
	// backtestLooks is how many of the runs found it judges, for each that it takes.
	backtestLooks = 5
	// backtestDisputes is how many disputed verdicts it takes.
	backtestDisputes = 200
)

// Draft is rules to try in place of those of a project or, if that is empty, of all projects.
type Draft struct {
	Rules   *rule.Set
	Project string
	// Runs is how many runs to take, or 0 for BacktestRuns.
	Runs int
}

type datedRun struct {
	ID   string    `ch:"run_id"`
	Time time.Time `ch:"ts"`
}

// Backtest judges f's latest runs by a draft of its skill's rules: those with a verdict, and those that may gain one.
func (s *Service) Backtest(ctx context.Context, f api.Filter, draft Draft) (api.Backtest, error) {
	wanted := cmp.Or(draft.Runs, api.BacktestRuns)
	runs, leftOut, err := s.runsToTry(ctx, f, draft.Rules, wanted)
	if err != nil {
		return api.Backtest{}, fmt.Errorf("find runs to backtest %q on: %w", f.Skill, err)
	}
	test := backtest.New(s.store.Catalog(), f.Skill, draft.Project, draft.Rules)
	if err := s.tryDisputes(ctx, f, test); err != nil {
		return api.Backtest{}, fmt.Errorf("find the disputed verdicts of %q: %w", f.Skill, err)
	}
	for chunk := range slices.Chunk(runs, api.BacktestRuns) {
		inputs, err := s.inputsOf(ctx, chunk)
		if err != nil {
			return api.Backtest{}, err
		}
		for _, c := range inputs {
			if test.Runs() == wanted {
				return api.Backtest{Report: test.Report(), Cut: true}, nil
			}
			test.Try(c.Input)
		}
	}
	return api.Backtest{Report: test.Report(), Cut: !leftOut.IsZero()}, nil
}

// tryDisputes gives the test the latest disputed verdicts of any time, since they are few and each took someone's thought.
func (s *Service) tryDisputes(ctx context.Context, f api.Filter, test *backtest.Test) error {
	disputed := api.Filter{Skill: f.Skill, Source: f.Source, Attrs: f.Attrs, Cause: cause.Disputed}
	runs, err := s.latestOf(ctx, s.verdictRows(disputed), backtestDisputes, 0)
	if err != nil {
		return err
	}
	inputs, err := s.inputsOf(ctx, runs)
	for _, input := range inputs {
		test.TryDispute(input.Input)
	}
	return err
}

// runsToTry returns, newest first, all runs that have or may gain a verdict back to some time. If it leaves older ones
// out, it returns the latest time that one of those may have.
func (s *Service) runsToTry(ctx context.Context, f api.Filter, draft *rule.Set, wanted int) (runs []datedRun, leftOut time.Time, err error) {
	limit := backtestLooks * wanted
	runs, err = s.latestOf(ctx, s.verdictRows(f), limit+1, 0)
	// A filter on verdicts leaves no room for runs that have none yet.
	if all := f.WithSkill(""); err == nil && !all.NarrowsVerdicts() {
		runs, leftOut, err = s.addPossible(ctx, runs, f, draft, wanted)
	}
	slices.SortFunc(runs, func(a, b datedRun) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(b.ID, a.ID)) })
	runs = slices.CompactFunc(runs, func(a, b datedRun) bool { return a.ID == b.ID })
	if len(runs) > limit {
		runs, leftOut = runs[:limit], runs[limit].Time
	}
	return runs, leftOut, err
}

// addPossible adds the runs that may gain a verdict: the turns of sessions that name the skill, and the runs whose calls
// have a literal of one of its triggers. It drops the runs that lie further back than it searched.
func (s *Service) addPossible(ctx context.Context, runs []datedRun, f api.Filter, draft *rule.Set, wanted int) (_ []datedRun, leftOut time.Time, err error) {
	all := f.WithSkill("")
	searched := backtestSearch * max(1, wanted/api.BacktestRuns)
	if len(runs) > wanted {
		// The search may stop where the runs with a verdict are already enough.
		all.From, all.Range = runs[wanted].Time, ""
	}
	sc := s.runRows(all)
	triggers := append(draft.Triggers(), s.store.DerivedTriggers(f.Skill)...)
	sc.params["names"], sc.params["searched"] = s.store.Catalog().Related(f.Skill), searched
	latest := `SELECT thread` + sc.from() + `AND n > 0 ORDER BY ts DESC, run_id DESC LIMIT {searched:UInt32}`
	inRange := `SELECT thread` + sc.from()
	sc.conditions = append(sc.conditions, `(thread GLOBAL IN (SELECT thread FROM runs PREWHERE thread GLOBAL IN (`+inRange+`) WHERE hasAny(skills, {names:Array(String)}))
		OR run_id GLOBAL IN (SELECT run_id FROM runs PREWHERE thread GLOBAL IN (`+latest+`) WHERE `+store.MayHoldAction(triggers, sc.params)+`))`)
	more, err := s.latestOf(ctx, sc, backtestLooks*wanted+1, 0)
	if err != nil || triggers == nil {
		return append(runs, more...), leftOut, err
	}
	beyond, err := s.latestOf(ctx, s.runRows(all), 1, searched)
	if len(beyond) > 0 {
		leftOut = beyond[0].Time
	}
	return slices.DeleteFunc(append(runs, more...), func(r datedRun) bool { return !r.Time.After(leftOut) }), leftOut, err
}

func (s *Service) latestOf(ctx context.Context, sc scope, limit, offset int) (runs []datedRun, err error) {
	sc.params["limit"], sc.params["offset"] = limit, offset
	err = s.db.Select(ctx, &runs, `SELECT run_id, ts`+sc.fromFinal()+`ORDER BY ts DESC, run_id DESC LIMIT {limit:UInt32} OFFSET {offset:UInt32}`, sc.params)
	return runs, err
}

func (s *Service) inputsOf(ctx context.Context, runs []datedRun) ([]store.RunInput, error) {
	ids := make([]string, len(runs))
	for i, r := range runs {
		ids[i] = r.ID
	}
	return s.store.RunInputs(ctx, ids)
}
