package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Problems groups f's failures, and returns the groups that affect the most runs first. A problem that someone has
// resolved or ignored is there also if it has no failure in the range.
func (s *Service) Problems(ctx context.Context, f api.Filter) ([]api.Problem, error) {
	ctx = s.ForPage(ctx)
	problems, err := s.countProblems(ctx, f)
	if err != nil {
		return nil, fmt.Errorf("group failures into problems: %w", err)
	}
	var group safe.Group
	group.SetLimit(3)
	for i := range problems {
		if problems[i].Resolution != nil {
			group.Go(func() error { return s.assess(ctx, &problems[i], time.Time{}) })
		}
	}
	return problems, group.Wait()
}

func (s *Service) countProblems(ctx context.Context, f api.Filter) ([]api.Problem, error) {
	timeline, err := s.emptyTimeline(ctx, f)
	if err != nil {
		return nil, err
	}
	var c counts[api.VerdictKind]
	if len(timeline.Periods) > 0 {
		c, err = s.verdictCounts(ctx, f, grainOf(timeline.Step))
		if err != nil {
			return nil, err
		}
	}
	problems := s.problemsAmong(f, c)
	// For each kind, the problem that it is a failure of and those that it could have been one of.
	fails, couldFail := make([]*api.Problem, len(c.kinds)), make([][]*api.Problem, len(c.kinds))
	bySkill := map[string][]*api.Problem{}
	for i := range problems {
		p := &problems[i]
		bySkill[p.Skill] = append(bySkill[p.Skill], p)
		for _, period := range timeline.Periods {
			p.Trend = append(p.Trend, api.TrendPoint{From: period.From, To: period.To})
		}
	}
	matches, activates, complies := f.Matcher(), f.AnyOutcome().ForRate(api.Activation).Matcher(), f.AnyOutcome().Matcher()
	for i := range c.kinds {
		k := &c.kinds[i]
		own, _ := problemOf(k)
		inScope := map[api.Metric]bool{api.Activation: activates(k), api.Compliance: complies(k)}
		for _, p := range bySkill[k.Skill] {
			if p.Key == own && matches(k) {
				fails[i] = p
			}
			if inScope[p.Metric()] && couldHaveFailed(p.Key, k) {
				couldFail[i] = append(couldFail[i], p)
			}
		}
	}
	for _, period := range c.periods {
		at := placeIn(timeline, period.start)
		for _, one := range period.counts {
			if p := fails[one.kind]; p != nil {
				p.First, p.Last = cmp.Or(p.First, period.start), period.start
				p.Runs += one.n
				p.Trend[at].Failures.K += one.n
			}
			for _, p := range couldFail[one.kind] {
				p.Of += one.n
				p.Trend[at].Failures.N += one.n
			}
		}
	}
	slices.SortFunc(problems, func(a, b api.Problem) int {
		return cmp.Or(cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.Of, b.Of), cmp.Compare(a.Title, b.Title), cmp.Compare(a.ID, b.ID))
	})
	return problems, nil
}

// problemsAmong returns the problems that f picks, with nothing counted yet.
func (s *Service) problemsAmong(f api.Filter, c counts[api.VerdictKind]) []api.Problem {
	keys, matches := map[problem.Key]bool{}, f.Matcher()
	for i, total := range c.totals() {
		if key, failed := problemOf(&c.kinds[i]); failed && total > 0 && matches(&c.kinds[i]) {
			keys[key] = true
		}
	}
	for _, r := range s.store.Problems() {
		own := api.VerdictKind{Skill: r.Skill, Bucket: r.Bucket, Cause: r.Cause, Rule: r.Rule, Rival: r.Rival}
		inSource := r.Resolution == nil || f.Source == api.AllSources || r.Resolution.Source == cmp.Or(f.Source, run.Production)
		if r.State != problem.Open && matches(&own) && inSource && len(f.Attrs) == 0 && inRollups(f) {
			keys[r.Key] = true
		}
	}
	problems := []api.Problem{}
	for key := range keys {
		problems = append(problems, s.newProblem(key))
	}
	return problems
}

func (s *Service) newProblem(key problem.Key) api.Problem {
	return api.Problem{ID: key.ID(), Record: s.store.Problem(key), Title: key.Title()}
}

func problemOf(k *api.VerdictKind) (problem.Key, bool) {
	return problem.KeyOf(k.Skill, k.Bucket, k.Cause, k.Rule, k.Rival)
}

func isFailureOf(key problem.Key, k *api.VerdictKind) bool {
	own, _ := problemOf(k)
	return own == key
}

// couldHaveFailed reports whether a verdict of the problem's skill counts in the problem's rate, as a failure or not.
// One that broke the rule in the same way, and was filed under something else, shows neither.
func couldHaveFailed(key problem.Key, k *api.VerdictKind) bool {
	switch {
	case isFailureOf(key, k):
		return true
	case k.Cause == cause.Disputed:
		return false
	case key.Bucket == triage.NeverLoaded:
		return rateOf(k.Activation).N > 0 || key.Cause == cause.LoadFailed && k.Loaded
	case !k.Loaded || k.Bucket == triage.NeverLoaded:
		return false
	case key.Rule == "":
		return true
	}
	result := resultOf(key.Rule, k)
	return result.Kept() || result.Broken() && result != key.Cause || key.Cause == cause.Forbidden && result == cause.NotApplicable
}

// ProblemKey returns the problem with an id, or ErrNotFound.
func (s *Service) ProblemKey(ctx context.Context, id string) (problem.Key, error) {
	if r, ok := s.store.Problems()[id]; ok {
		return r.Key, nil
	}
	kinds, err := s.verdictKinds(ctx, api.Filter{Source: api.AllSources, Bucket: api.AnyFailure})
	for _, k := range kinds {
		if key, _ := problemOf(k.VerdictKind); key.ID() == id {
			return key, nil
		}
	}
	return problem.Key{}, cmp.Or(err, fmt.Errorf("problem %.64q: %w", id, ErrNotFound))
}

// Problem counts one problem under what f asks of runs.
func (s *Service) Problem(ctx context.Context, f api.Filter, key problem.Key) (api.Problem, error) {
	problems, err := s.countProblems(ctx, f.AnyOutcome().WithProblem(key))
	p := s.newProblem(key)
	if i := slices.IndexFunc(problems, func(other api.Problem) bool { return other.Key == key }); i >= 0 {
		p = problems[i]
	}
	if err != nil || p.Resolution == nil {
		return p, err
	}
	err = s.assess(ctx, &p, time.Time{})
	return p, err
}

// SaidOfProblems returns, by id, the problems that someone has said something about. The caller must not change them.
func (s *Service) SaidOfProblems() map[string]problem.Record { return s.store.Problems() }
